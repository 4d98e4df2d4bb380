import math
from fractions import Fraction

import numpy as np
import pytest

from lemmata import InputError, evaluate
from lemmata.checks.array_functions import array_function
from lemmata.numerics.batched.chernoff import g
from lemmata.theorems.library import library

NUMBERS = [2**-10, 0.125, 0.25, 0.5, 1, 1.5, 2, 3, 20]
VECTORS = [[0.5, 0.375, 0.125], [0.125, 0.25, 0.625], [0.25, 0.75, 0], [1, 1.5, 2], [2, 1, 1.25]]
MATRICES = [[VECTORS[0], VECTORS[3]], [[0.125, 0.25, 0], [0.25, 0.125, 0.25]], VECTORS[:2]]
FORMULAS = [
    ("sin(x) + cos(x)*tan(x) - atan(x)/sinh(x) + cosh(x)^tanh(x)", "x"),
    ("erf(x) - erfc(x)*lgamma(x) + log2(x) + floor(x) - ceil(x)*abs(pi - E*x)", "x"),
    ("cases(x < 1 and not y >= 2 or x == y, xlogy(x, y), clip(x, 1, y)) + indicator(1 < x <= y)", "x", "y"),
    ("lambertw(x) + lambertw(-x/60, -1)", "x"),
    ("sum(binomial(n, k)*x^k for k in 0..n if k != 1)", "n", "x"),
    ("log(sum(p*exp(-eta*l)))/eta", "p", "l", "eta"),
    ("sum(p[i]*p[j]*x for i in 1..len(p) for j in 1..i if i != j) + x", "p", "x"),
    ("prod(1 + p)*argmin(p) + argmax(p[i] for i in 2..len(p)) + indicator(any(p == 0))", "p"),
    ("softmax(x)", "x"),
    ("sqrt(kl(p, q)/2) - tv(p, q) + renyi(a, p, q) + js(p, q)*hellinger2(p, q) + entropy(p)", "a", "p", "q"),
    ("sibson_information(a, P) + conditional_entropy(P)", "a", "P"),
    ("second_marginal(P)", "P"),
    ("root(kl(bernoulli(p), bernoulli(q)) == c, q, p, 1)", "p", "c"),
    ("supremum(x*t - exp(t), t, -inf, inf)", "x"),
]
PAPERS = [(name,) for name in library() if "." in name and not name.startswith("_")]


def arguments_in_domain(function, count):
    """Rows of arguments at which the function is finite."""
    random = np.random.default_rng(0)
    pools = [np.array((NUMBERS, VECTORS, MATRICES)[rank], dtype=float) for rank in function.ranks.values()]
    args = [random.choice(pool, 500) for pool in pools]
    rows = np.flatnonzero(np.isfinite(function(*args)).reshape(500, -1).all(axis=1))[:count]
    assert len(rows) == count
    return [arg[rows] for arg in args]


@pytest.mark.parametrize("written", FORMULAS + PAPERS, ids=lambda written: written[0])
def test_agrees_with_the_certified_value(written):
    function = array_function(*written)
    args = arguments_in_domain(function, 3)
    formula = written[0] if written[1:] else f"{written[0]}({', '.join(function.ranks)})"
    for found, *point in zip(function(*args), *args):
        at = {name: np.frompyfunc(Fraction, 1, 1)(x) for name, x in zip(function.ranks, point)}
        expected = np.array(evaluate(f"1000 + ({formula})", at=at, digits=18).value, dtype=float)
        # The offset spares the certified side from deciding that a value is exactly 0.
        np.testing.assert_allclose(1000 + found, expected, rtol=1e-13)


@pytest.mark.parametrize("written", FORMULAS + PAPERS, ids=lambda written: written[0])
def test_torch_gives_numpys_values(written):
    torch = pytest.importorskip("torch")
    function = array_function(*written)
    args = arguments_in_domain(function, 3)
    found = function(*[torch.tensor(arg, dtype=torch.float32) for arg in args])
    assert found.dtype == torch.float32
    np.testing.assert_allclose(found.numpy(), function(*args), rtol=1e-6, atol=1e-12)


def test_a_definition_takes_its_own_parameters_and_is_nan_outside_its_given():
    found = array_function("pacman.g")(np.array([[1], [0.5], [1e-300], [2], [0]]), nu=[1, 30, -1])
    np.testing.assert_allclose(found, g([[1], [0.5], [1e-300], [2], [0]], [1, 30, -1]), rtol=1e-14)
    assert np.isnan(array_function("disgen.J")([0, 1, -0.5, 1.5])).tolist() == [False, False, True, True]


def test_a_large_batch_is_searched_as_well_as_a_small_one():
    deltas = np.geomspace(1e-300, 1, 3000)
    np.testing.assert_allclose(
        array_function("infimum((-log(1 - t) + log(1/d))/t, t, 0, 1)", "d")(deltas), g(deltas, 2), rtol=1e-14
    )


@pytest.mark.parametrize(
    ("formula", "x", "expected"),
    [
        ("log(1 + x) + (1 - exp(-x)) + xlogy(1, 1 - x)", 1e-30, 1e-30),
        ("cases(x > 0, log(x), 0)", -1, 0),
        ("cases(log(x) > 0, 1, 0)", -1, math.nan),
        ("sqrt(x)^0", -1, math.nan),
        ("[1, 2][x]", 3, math.nan),
        ("sum(k for k in 1..x)", 0, 0),
        ("sum(k for k in 1..x)", 2.5, math.nan),
        ("max(k for k in 1..3 if k > x)", 3, math.nan),
        ("x*kl([1, 0], [0, 1])", 0, 0),
        ("infimum((1 + x)/2*max(0, 1 - u) + (1 - x)/2*max(0, 1 + u), u, -inf, inf)", 0.25, 0.75),
        ("infimum(supremum(s*t - t^2 + (s - x)^2, t, -inf, inf), s, -inf, inf)", 1, 0.2),
        ("infimum(t + supremum(x*s - s^2, s, 0, 9), t, 1, 2)", 2, 2),
        ("infimum(t, t, x, 1)", 2, math.nan),
        ("root(t == x, t, 0, 1)", 1e-200, 1e-200),
        ("root(t^2 == x, t, 0, inf)", 2, math.sqrt(2)),
        ("root(t^2 == x, t, -inf, inf)", 2, math.nan),
        ("root(t^2 == x, t, 0, 1)", 2, math.nan),
        ("root(1/(t - x), t, 0, 1)", 0.3, math.nan),
    ],
)
def test_edges(formula, x, expected):
    np.testing.assert_allclose(array_function(formula, "x")([x, x]), [expected] * 2, rtol=1e-12)


def test_rounding_noise_near_an_end_is_not_taken_for_a_minimum():
    # As t tends to 0 the true value falls to the mean, while the computed one jumps about and ends at 0.
    chernoff = array_function("infimum(log(sum(p*exp(t*x)))/t, t, 0, inf)", "p", "x")
    assert chernoff([0.25, 0.75], [1, 3]) == pytest.approx(2.5, abs=1e-6)


def test_vectors_are_inferred_or_marked():
    assert array_function("disgen.logistic_excess").ranks == {"p": 1, "w": 1, "e2B": 0}
    assert array_function("sum(p^a)/a", "p", "a").ranks == {"p": 1, "a": 0}
    p = [[1, 2], [3, 4]]
    assert array_function("sum(p^a)", "p", "a")(p, 2).tolist() == [5, 25]
    assert array_function("sum(p^a)", "p", "a")(p, [1, 2]).tolist() == [5, 19]
    assert array_function("sum(p^a)", "p[]", "a")(p, [1, 2]).tolist() == [3, 25]


def test_the_result_has_the_shape_of_the_batch_and_is_a_new_array():
    x = np.zeros((2, 3))
    assert array_function("1/2", "x")(x).shape == (2, 3)
    assert not np.shares_memory(array_function("x", "x")(x), x)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (("prob(gap > x)", "x"), "'prob'.*learning problems"),
        (("augustin_information",), "augustin.*cannot be computed on arrays"),
        (("x + y", "x"), "'y' is not declared"),
        (("pacman.gg",), "did you mean 'pacman.g'"),
        (("x", "x", "x"), "given twice"),
        (("x", "x + 1"), "must be a name"),
    ],
)
def test_what_cannot_be_translated_is_refused_when_built(written, message):
    with pytest.raises(InputError, match=message):
        array_function(*written)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (([1, 2],), "one argument for each"),
        (([1, 2], [1, 2, 3]), "cannot be combined"),
        (([[1]] * 2, [[1]] * 3), "broadcast"),
    ],
)
def test_malformed_arguments_are_refused(args, message):
    with pytest.raises(InputError, match=message):
        array_function("sum(p*q)", "p", "q")(*args)


@pytest.mark.parametrize(
    ("formula", "x", "slope"),
    [
        ("cases(x > 0, sqrt(x), x)", [4, -1], [0.25, 1]),
        ("sum(cases(x > 0, x*log(x), 0))", [1, 0], [1, 0]),
        ("supremum(x*t - t^2/2, t, -inf, inf)", [3, -2], [3, -2]),
        ("infimum(t^2, t, x, inf)", [3, -2], [6, 0]),
        ("root(t^2 == x, t, 0, inf)", [4, 1], [0.25, 0.5]),
    ],
)
def test_gradients_pass_through_branches_and_searches(formula, x, slope):
    torch = pytest.importorskip("torch")
    x = torch.tensor(x, dtype=torch.float64, requires_grad=True)
    array_function(formula, "x")(x).sum().backward()
    assert x.grad.tolist() == pytest.approx(slope, abs=1e-6)


@pytest.mark.parametrize("device", ["meta", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_tensors_stay_on_their_device(device):
    torch = pytest.importorskip("torch")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    x = torch.full((4, 2), 0.5, device=device)
    formula = "infimum(t*p[argmax(p)], t, 0, c) + sum(p[i] for i in 1..len(p)) + entropy(p) + disgen.J(c)"
    found = array_function(formula, "p", "c")(x, 0.5)
    assert (found.device.type, found.shape) == (device, (4,))


def test_a_papers_function_with_stable_array_code_uses_it():
    assert array_function("2*disgen.J(t)", "t")(1e-20) == pytest.approx(1e-40, rel=1e-15, abs=0)
