import math

import mpmath
import numpy as np
import pytest

from lemmata import InputError
from lemmata.numerics.batched import divergences
from lemmata.numerics.batched.chernoff import g

ORDERS = (0, 1e-9, 0.3, 0.5, 1 - 1e-12, 1, 1 + 1e-12, 1.5, 2, 30, 1e5, math.inf)
FUNCTIONS = {
    "entropy": lambda p, q: divergences.entropy(p),
    **{name: getattr(divergences, name) for name in ("kl", "chi2", "js", "tv", "hellinger2")},
    **{f"renyi-{a}": lambda p, q, a=a: divergences.renyi(a, p, q) for a in ORDERS},
}
EDGES = [[1, 0, 0], [0, 1, 0], [0.5, 0.5, 0], [0.5, 0.25, 0.25], [1, 1e-200, 1e-250], [0.5, 0.5, 1e-30]]
each_function = pytest.mark.parametrize("name", FUNCTIONS)


def textbook(name, p, q):
    """The plain formula, on laws normalised exactly, with enough bits that nothing cancels."""
    p, q = ([mpmath.mpf(x) / mpmath.fsum(law) for x in law] for law in (p, q))
    pairs, (name, _, order) = [(x, y) for x, y in zip(p, q) if x], name.partition("-")
    a = mpmath.mpf(float(order or 1))
    if name == "entropy":
        return -sum(x * mpmath.log(x) for x in p if x)
    if name == "tv":
        return sum(abs(x - y) for x, y in zip(p, q)) / 2
    if name == "hellinger2":
        return sum((mpmath.sqrt(x) - mpmath.sqrt(y)) ** 2 for x, y in zip(p, q))
    if name == "js":
        return sum(x * mpmath.log(2 * x / (x + y)) for x, y in [*zip(p, q), *zip(q, p)] if x) / 2
    if a >= 1 and not all(y for _, y in pairs):
        return mpmath.inf
    if name == "chi2":
        return sum((x - y) ** 2 / y for x, y in zip(p, q) if y)
    if a == 1:
        return sum(x * mpmath.log(x / y) for x, y in pairs)
    if a == mpmath.inf:
        return mpmath.log(max(x / y for x, y in pairs))
    return mpmath.log(sum(x**a * y ** (1 - a) for x, y in pairs if y)) / (a - 1)


def hard_pairs(count=24):
    random = np.random.default_rng(0)
    pairs = [(p, q) for p in EDGES for q in EDGES]
    for distance in np.geomspace(1e-15, 1, count):
        p = random.dirichlet(np.full(3, 0.5))
        q = (1 - distance) * p + distance * random.dirichlet(np.full(3, 0.5))
        pairs.append([np.diff([0, *np.rint(np.cumsum(law)[:-1] * 2**52), 2**52]) / 2**52 for law in (p, q)])
    return np.array(pairs, dtype=float).transpose(1, 0, 2)


@each_function
def test_agrees_with_the_textbook_formula(name):
    p, q = hard_pairs()
    with mpmath.workprec(1300):
        expected = [float(textbook(name, *pair)) for pair in zip(p.tolist(), q.tolist())]
    found = FUNCTIONS[name](p, q)
    np.testing.assert_allclose(found, expected, rtol=2e-13 if "renyi" in name else 2e-15, atol=1e-320)
    assert not np.signbit(found).any()


@each_function
def test_batch_axes_broadcast_and_float32_is_kept(name):
    laws = np.array(EDGES[:4], dtype=np.float32)
    p, q = np.broadcast_arrays(laws[:, None], laws)
    found = FUNCTIONS[name](p, laws)
    assert (found.shape, found.dtype) == ((4, 4), np.float32)
    assert found[3, 2] == FUNCTIONS[name](p[3, 2], q[3, 2])
    assert FUNCTIONS[name](np.empty((0, 3)), laws[0]).shape == (0,)


def test_each_pair_may_have_its_own_order():
    p, q = EDGES[3], [0.125, 0.125, 0.75]
    assert divergences.renyi(ORDERS, p, q).tolist() == [divergences.renyi(a, p, q) for a in ORDERS]


def test_what_is_not_a_distribution_gives_nan():
    p = np.array([[0.5, 0.5], [0.5, 0.6], [1.5, -0.5], [math.nan, 1]])
    for function in FUNCTIONS.values():
        assert np.isnan(function(p, p[0])).tolist() == [False, True, True, True]
    assert np.isnan(divergences.renyi([-1, math.nan], p[0], p[0])).all()


@pytest.mark.parametrize(
    ("p", "q", "message"),
    [
        ([0.5, 0.5], [1], "one length"),
        (1, 1, "last axis"),
        (np.ones((2, 1)), np.ones((3, 1)), "do not broadcast"),
        (np.ones(1, dtype=np.float16), [1], "not float16"),
        ("half", [1], "not a number"),
    ],
)
def test_malformed_arguments_are_refused(p, q, message):
    with pytest.raises(InputError, match=message):
        divergences.kl(p, q)


def test_g_agrees_with_its_lambert_form():
    deltas = [5e-324, 1e-300, 1e-20, 0.05, 0.5, 0.99, 1 - 1e-9, 1 - 2**-53]
    nus = [1e-200, 1e-3, 1, 7, 1e4, 1e12]
    with mpmath.workdps(80):
        expected = [
            [float(-mpmath.lambertw(-mpmath.exp(2 * mpmath.log(delta) / nu - 1), -1).real * nu / 2) for nu in nus]
            for delta in deltas
        ]
    np.testing.assert_allclose(g(np.array(deltas)[:, None], nus), expected, rtol=5e-16)


def test_g_at_the_ends_of_its_domain():
    np.testing.assert_equal(g([1, 0, 2, 0.5, math.nan], [3, 1, 1, 0, 1]), [1.5, *[math.nan] * 4])


@each_function
def test_torch_gives_numpys_values_and_finite_gradients(name):
    torch = pytest.importorskip("torch")
    p, q = (torch.tensor(side, requires_grad=True) for side in hard_pairs())
    found = FUNCTIONS[name](p, q)
    np.testing.assert_allclose(found.detach().numpy(), FUNCTIONS[name](*hard_pairs()), rtol=2e-13)
    found[found.isfinite()].sum().backward()
    for side in (p,) if name == "entropy" else (p, q):
        # chi2 has slopes of 1e400 on these pairs.
        assert not side.grad.isnan().any() if name == "chi2" else side.grad.isfinite().all()


def test_gradients_match_finite_differences():
    torch = pytest.importorskip("torch")

    def variable(values):
        return torch.tensor(values, dtype=torch.float64, requires_grad=True)

    u, v = variable([[0.1, 1.0, -4.0], [3.0, 0.1, 0.0]]), variable([[0.3, -1.0, 2.0], [3.1, 0.2, -0.3]])
    for function in FUNCTIONS.values():
        assert torch.autograd.gradcheck(
            lambda u, v, f=function: f(u.softmax(-1), v.softmax(-1)), (u, v), fast_mode=True
        )
    p, q = u.detach().softmax(-1), v.detach().softmax(-1)
    assert torch.autograd.gradcheck(lambda a: divergences.renyi(a, p, q), variable([[0.2], [0.5], [1.0], [3.0]]))
    assert torch.autograd.gradcheck(g, (variable([0.01, 0.9]), variable([1.0, 40.0])))


@pytest.mark.parametrize("device", ["meta", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_tensors_stay_on_their_device(device):
    torch = pytest.importorskip("torch")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    p = torch.tensor(EDGES, dtype=torch.float32, device=device)
    for found in (g(p[:, 0], 2), *(FUNCTIONS[name](p, EDGES[3]) for name in list(FUNCTIONS)[:7])):
        assert (found.device.type, found.dtype, found.shape) == (device, torch.float32, (len(EDGES),))
    with pytest.raises(InputError, match="different devices"):
        divergences.kl(p, torch.tensor(EDGES))
