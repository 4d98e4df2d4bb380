"""The public array functions, held against their formulas by the oracle."""

import math

import numpy as np
import pytest

from lemmata import InputError, assert_matches, fast

LAWS, LOGITS = "p, q in simplex", "z in reals^K"
FORMULAS = {
    "entropy": ("entropy", ()),
    **dict.fromkeys(("kl", "chi2", "js", "tv", "hellinger2")),
    "renyi": ("renyi", ["a >= 0", LAWS]),
    "J": ("disgen.J", ()),
    # Its closed form is far cheaper than the infimum that defines it, which has a test of its own.
    "g": ("-nu/2*lambertw(-exp(2*log(delta)/nu - 1), -1)", ["delta in (0, 1]", "nu > 0"]),
    "logsumexp": ("log(sum(exp(z)))", LOGITS),
    "log_softmax": ("log(softmax(z))", LOGITS),
    "cross_entropy": ("-log(softmax(z)[y])", [LOGITS, "y in 1..K"]),
    "zero_one_loss": ("indicator(argmax(z) != y)", [LOGITS, "y in 1..K"]),
    "logistic_loss": ("log(1 + exp(-m))", "m in reals"),
    "binary_cross_entropy": ("y*log(1 + exp(-z)) + (1 - y)*log(1 + exp(z))", ["z in reals", "y in [0, 1]"]),
}


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("device", [None, "cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("name", fast.__all__)
def test_passes_its_audit(name, device, dtype):
    """With numpy in batches, and with torch's gradients."""
    if device and not pytest.importorskip("torch").cuda.is_available() and device == "cuda":
        pytest.skip("no CUDA device")
    options = {"gradient": True, "device": device, "effort": 0.04} if device else {"batch_axis": 0, "effort": 0.06}
    formula, ranges = FORMULAS[name] or (name, LAWS)
    result = assert_matches(getattr(fast, name), formula, ranges, dtype=dtype, reading="normalised", **options)
    assert result.instances > 20


def test_g_passes_against_its_definition():
    assert assert_matches(fast.g, "pacman.g", effort=0.1).instances > 3


def test_renyi_keeps_its_digits_at_a_high_order():
    # The sums of these differ by less than a rounding, yet that difference is the whole answer.
    at = [{"a": a, "p": [1.5e-20, 1], "q": [1.6e-20, 1]} for a in (1e5, 1e18, 1e25, 1e300)]
    assert assert_matches(fast.renyi, "renyi", at=at, reading="normalised", ulps=64).instances == 4


def test_chi2_has_a_gradient_on_subnormals():
    torch = pytest.importorskip("torch")
    p, q = (torch.tensor([1.0, x], dtype=torch.float64, requires_grad=True) for x in (3e-320, 1e-320))
    fast.chi2(p, q).backward()
    assert (p.grad[1].item(), q.grad[1].item()) == pytest.approx((4, -8))


@pytest.mark.parametrize("name", ["kl", "js", "chi2", "hellinger2"])
def test_second_derivatives_and_torch_func_work(name):
    torch = pytest.importorskip("torch")
    z = torch.tensor([[0.1, 1.0, -2.0], [0.3, 0.2, 0.0]], dtype=torch.float64, requires_grad=True)

    def loss(z):
        return getattr(fast, name)(z[0].softmax(-1), z[1].softmax(-1))

    assert torch.autograd.gradgradcheck(loss, z, fast_mode=True)
    assert torch.allclose(torch.func.grad(loss)(z), torch.autograd.grad(loss(z), z)[0])


def test_losses_at_the_edges():
    masked = [[0, -math.inf, 0]] * 3
    np.testing.assert_equal(fast.cross_entropy(masked, [0, 1, 3]), [math.log(2), math.inf, math.nan])
    np.testing.assert_equal(fast.logsumexp([[-math.inf] * 2, [math.inf, 0]]), [-math.inf, math.inf])
    np.testing.assert_equal(fast.J([-0.1, 0, 1, 1.1]), [math.nan, 0, math.log(2), math.nan])
    np.testing.assert_equal(fast.binary_cross_entropy([math.inf, 0], [1, 2]), [0, math.nan])
    with pytest.raises(InputError, match="last axis"):
        fast.logsumexp(1.0)
