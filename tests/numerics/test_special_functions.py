"""The special functions at large, tiny and awkward arguments. test_records.py has the ordinary ones."""

import random
import re

import mpmath as mp
import numpy as np
import pytest
from flint import arb, ctx, fmpz

from lemmata import UndecidedError, array_function, evaluate
from lemmata.numerics.effort import METER
from lemmata.numerics.primitives.balls import OPERATIONS


@pytest.fixture(autouse=True)
def digits():
    with mp.workdps(80):
        yield


def value_of(formula, digits=40, **at):
    return mp.mpf(evaluate(formula, at=at, digits=digits).value)


def agrees(found, wanted, digits=38):
    return abs(found / wanted - 1) < mp.mpf(10) ** -digits


def integral_from(x, width, log_density):
    """Over 40 widths, in which the density must die away. The integrand is scaled because quad's error is absolute."""
    shape = mp.quad(
        lambda t: mp.exp(log_density(x + t * width) - log_density(x)), range(0, 41, 4), method="gauss-legendre"
    )
    return shape * abs(width) * mp.exp(log_density(x))


def beta_log_density(a, b):
    scale = mp.loggamma(a + b) - mp.loggamma(a) - mp.loggamma(b)
    return lambda x: (a - 1) * mp.log(x) + (b - 1) * mp.log1p(-x) + scale


@pytest.mark.parametrize("size", [10**5, 10**20])
@pytest.mark.parametrize("deviations", [-30, -1, 0, 3])
def test_the_tails_of_narrow_laws(size, deviations):
    side, root = 1 if deviations > 0 else -1, int(size**0.5)
    x = size + deviations * root
    found = value_of("gammaincc(a, x)" if side > 0 else "gammainc(a, x)", a=size, x=x)
    wanted = integral_from(mp.mpf(x), side * root / 2, lambda t: (size - 1) * mp.log(t) - t - mp.loggamma(size))
    assert agrees(found, wanted)
    found = value_of("1 - betainc(a, 3*a, x/(4*a))" if side > 0 else "betainc(a, 3*a, x/(4*a))", a=size, x=x)
    width = side * mp.mpf(root) / (8 * size)
    assert agrees(found, integral_from(mp.mpf(x) / (4 * size), width, beta_log_density(size, 3 * size)))


@pytest.mark.parametrize(("a", "x"), [("1e-30", "1e-30"), ("1e-30", "2"), ("0.5", "1e6"), ("2.5", "300"), ("900", "3")])
def test_both_tails_of_a_gamma_law_keep_their_digits(a, x):
    below, above = (mp.gammainc(mp.mpf(a), *ends, regularized=True) for ends in ((0, mp.mpf(x)), (mp.mpf(x),)))
    assert agrees(value_of(f"gammainc({a}, {x})"), below) and agrees(value_of(f"gammaincc({a}, {x})"), above)


@pytest.mark.parametrize("mistakes", [0, 1, 10, 200])
@pytest.mark.parametrize(("n", "delta"), [(10**4, "0.05"), (10**9, "0.05"), (10**9, "1e-300")])
def test_clopper_and_pearsons_bound_leaves_delta_in_the_binomial_tail(mistakes, n, delta):
    p = value_of(f"betaincinv(k + 1, n - k, 1 - {delta})", k=mistakes, n=n)
    tail = mp.fsum(mp.binomial(n, k) * p**k * (1 - p) ** (n - k) for k in range(mistakes + 1))
    assert agrees(tail, mp.mpf(delta), 35)


def test_many_digits_of_a_narrow_law():
    with mp.workdps(520):
        ways = sum(fmpz.bin_uiui(7999, k) * 2**k * 3 ** (7999 - k) for k in range(3000, 8000))
        assert agrees(value_of("betainc(3000, 5000, 0.4)", 500), int(ways) / mp.mpf(5) ** 7999, 498)
        # By the recurrence in a, which the integration knows nothing of.
        step = value_of("gammainc(1e8, 1e8)", 500) - value_of("gammainc(1e8 + 1, 1e8)", 500)
        assert agrees(step, mp.exp(10**8 * (mp.log(10**8) - 1) - mp.loggamma(10**8 + 1)), 490)


def test_wide_balls_at_low_precision_hold_arbs_own_values():
    chance, finite = random.Random(1), 0
    for _ in range(150):
        a, b = (10 ** chance.uniform(-2, 2.7) for _ in "ab")
        x, y = chance.random() ** chance.choice((1, 8)), a * 10 ** chance.uniform(-1, 1.5)
        with ctx.workprec(200):
            below = arb(x).beta_lower(a, b, regularized=1)
            cases = [
                ("betainc", (a, b, x), below),
                ("gammainc", (a, y), arb(y).gamma_lower(a, regularized=1)),
                ("gammaincc", (a, y), arb(y).gamma_upper(a, regularized=1)),
                *[("betaincinv", (a, b, below), arb(x))] * below.is_finite(),
            ]
        for name, point, wanted in cases:
            with ctx.workprec(chance.choice((2, 5, 12, 30, 64))):
                balls = [own * arb(1, chance.choice((0, 0, 1e-9, 0.1))) for own in map(arb, point)]
                found = OPERATIONS[name](*balls)
            finite += found.is_finite() and wanted.is_finite()
            assert found.overlaps(wanted), (name, point)
    assert finite > 400


@pytest.mark.parametrize(
    ("formula", "wanted"),
    [
        ("kl_inverse(0.1, 1e-300) - 0.1", lambda: mp.sqrt(mp.mpf("0.18e-300"))),
        ("1 - kl_inverse(1/2, 1000)", lambda: mp.exp(-2000) / 4),
        ("zeta(1e30, 2)", lambda: mp.mpf(2) ** -(10**30)),
        ("polygamma(1e30, 1/2)", lambda: -mp.factorial(10**30) * mp.mpf(2) ** (10**30 + 1)),
        ("polygamma(300, -10.25)", lambda: mp.psi(300, -10.25)),
        ("ndtr(-1e10)", lambda: mp.ncdf(-(10**10))),
    ],
)
def test_extreme_arguments(formula, wanted):
    assert agrees(value_of(formula, 20), wanted(), 18)


@pytest.mark.parametrize(
    "zero",
    [
        "gamma(8/7) - gamma(1/7)/7",
        "digamma(4/3) - digamma(1/3) - 3",
        "polygamma(3, 1/3) - polygamma(3, 4/3) - 486",
        "zeta(pi, 2) - zeta(pi) + 1",
        "gammainc(1/2, 2) - erf(sqrt(2))",
    ],
)
def test_a_tie_of_slow_functions_is_given_up_early(zero):
    with pytest.raises(UndecidedError, match="precision ran out") as raised:
        evaluate(zero)
    assert int(re.search(r"at (\d+) bits", str(raised.value))[1]) < 20_000


@pytest.mark.parametrize(
    ("formula", "wanted"),
    [
        ("infimum(gamma(t), t, 0, inf)", lambda: mp.gamma(mp.findroot(mp.digamma, 1.5))),
        ("root(digamma(t) == 0, t, 0, inf)", lambda: mp.findroot(mp.digamma, 1.5)),
        ("infimum(lgamma(t) - (t - 1/2)*log(t) + t, t, 1, inf)", lambda: mp.log(2 * mp.pi) / 2),
        ("infimum(t*(log(t) - digamma(t)), t, 0, inf)", lambda: 0.5),
        ("supremum(t*(log(t) - digamma(t)), t, 0, inf)", lambda: 1),
        ("infimum(lgamma(1 + t)/t, t, 0, 1)", lambda: -mp.euler),
        ("supremum((zeta(3, 2) - zeta(3, 2 + t))/t, t, 0, 1)", lambda: 3 * mp.zeta(4, 2)),
        ("root(zeta(t) == 2, t, 1.1, 5)", lambda: mp.findroot(lambda s: mp.zeta(s) - 2, 1.7)),
    ],
)
def test_optima_and_roots(formula, wanted):
    with METER.allowing(50_000_000):
        assert agrees(value_of(formula, 15), wanted(), 14)


def certified(signature, point):
    return float(value_of(signature, 20, **point))


def on_arrays(signature, point, xp):
    arguments = [xp.asarray(float(x), dtype=xp.float64) for x in point.values()]
    return array_function(signature, *point), arguments


@pytest.mark.parametrize("library", ["numpy", "torch"])
@pytest.mark.parametrize(
    ("signature", "point"),
    [
        ("betaln(a, b)", {"a": 1e6, "b": 0.8}),
        ("betaln(a, b)", {"a": 1e117, "b": 1e81}),
        ("betaln(a, b)", {"a": 15, "b": 16}),
        ("beta(a, b)", {"a": 1e5, "b": 1}),
        ("polygamma(n, x)", {"n": 200, "x": 100}),
        ("polygamma(n, x)", {"n": 100, "x": 2000}),
        ("polygamma(n, x)", {"n": 11, "x": -2.25}),
        ("zeta(s, q)", {"s": 12, "q": 1e25}),
        ("kl_inverse(q, c)", {"q": 2e-308, "c": 1e-307}),
        ("kl_inverse(q, c)", {"q": 3e-198, "c": 5e-199}),
        ("kl_inverse_lower(q, c)", {"q": 0.5, "c": 100}),
        ("betaincinv(a, b, p)", {"a": 2, "b": 1e9, "p": 1e-300}),
        ("betaincinv(a, b, p)", {"a": 3, "b": 98, "p": 1e-200}),
    ],
)
def test_array_values_at_extremes(signature, point, library):
    function, arguments = on_arrays(signature, point, pytest.importorskip(library))
    np.testing.assert_allclose(float(function(*arguments)), certified(signature, point), rtol=2e-13)


@pytest.mark.parametrize(
    ("signature", "point"),
    [
        ("gammainc(a, x)", {"a": 1 - 2**-53, "x": 2}),
        ("betainc(a, b, x)", {"a": 1 + 3e-12, "b": 2, "x": 0.5}),
        ("zeta(s)", {"s": -1e-20}),
        ("zeta(s)", {"s": 1.001}),
        *[(f"{name}(q, c)", {"q": 0.8, "c": c}) for name in ("kl_inverse", "kl_inverse_lower") for c in (1e-40, 1e-12)],
    ],
)
def test_gradients_at_extremes(signature, point):
    torch = pytest.importorskip("torch")
    function, arguments = on_arrays(signature, point, torch)
    slopes = torch.autograd.grad(function(*[x.requires_grad_() for x in arguments]), arguments)
    for name, slope in zip(point, slopes):
        moved = re.sub(rf"\b{name}\b", f"({name} + 1e-60)", signature)
        np.testing.assert_allclose(float(slope), certified(f"({moved} - {signature})*1e60", point), rtol=1e-8)
