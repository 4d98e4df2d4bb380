import random

import mpmath
import pytest
from flint import arb, ctx, fmpq

from lemmata import InputError, UndecidedError, evaluate
from lemmata.numerics.analysis.gauss import gauss
from lemmata.numerics.effort import METER, OutOfWork
from lemmata.numerics.primitives.interval import NotEnclosed

mp = mpmath.mp.clone()
mp.dps = 50

# A formula in a and b, and the same by mpmath.
FAMILY = {
    "integral(exp(-a*t^2)*cos(b*t), t, -inf, inf)": lambda a, b: (
        2 * mp.quad(lambda t: mp.exp(-a * t**2) * mp.cos(b * t), [0, 4, 8, 20])
    ),
    "integral(log(1 + a*t)/(b + t^2), t, 0, 2)": lambda a, b: mp.quad(lambda t: mp.log(1 + a * t) / (b + t**2), [0, 2]),
    "integral(t^(a - 1)*exp(-b*t)*log(t), t, 0, inf)": lambda a, b: mp.diff(lambda s: mp.gamma(s) / b**s, a),
    "integral(t^(a/4 - 1)*(1 - t)^(b/4 - 1)*exp(t), t, 0, 1)": lambda a, b: (
        mp.beta(a / 4, b / 4) * mp.hyp1f1(a / 4, (a + b) / 4, 1)
    ),
    "integral(abs(t - a)/(b + t^4), t, 0, 3)": lambda a, b: mp.quad(lambda t: abs(t - a) / (b + t**4), [0, a, 3]),
    "integral(max(t - a, 0)^2*exp(-b*(t - 1)^2), t, -inf, inf)": lambda a, b: mp.quad(
        lambda t: (t - a) ** 2 * mp.exp(-b * (t - 1) ** 2), [a, a + 4, a + 25]
    ),
    "sum(1/(a + k + b*k^2) for k in 0..inf)": lambda a, b: mp.nsum(lambda k: 1 / (a + k + b * k**2), [0, mp.inf]),
    "sum((-1)^k/(k + a)^b for k in 0..inf)": lambda a, b: (mp.zeta(b, a / 2) - mp.zeta(b, (a + 1) / 2)) / 2**b,
    "sum(log(k + 1)/(k + 1)^(1 + a) for k in 0..inf)": lambda a, b: -mp.zeta(1 + a, derivative=1),
    "sum(sqrt(k + b)*a^k/factorial(k) for k in 0..inf)": lambda a, b: mp.fsum(
        mp.sqrt(k + b) * a**k / mp.factorial(k) for k in range(80)
    ),
}


@pytest.mark.parametrize("formula", FAMILY)
def test_forty_digits_agree_with_mpmath(formula):
    draw = random.Random(formula)
    a, b = (draw.choice([k for k in range(21, 300) if k % 100]) for _ in "ab")
    found = evaluate(formula, at={"a": f"{a}/100", "b": f"{b}/100"}, digits=40)
    assert mp.mpf(found.low) <= FAMILY[formula](mp.mpf(a) / 100, mp.mpf(b) / 100) <= mp.mpf(found.high)
    assert abs(mp.mpf(found.high) / mp.mpf(found.low) - 1) < 1e-38


@pytest.mark.parametrize(
    ("formula", "function", "ends", "truth"),
    [
        ("exp(-((t - 1/3)*1e9)^4)", lambda t: mpmath.exp(-(((t - 1 / 3) * 1e9) ** 4)), (0, 1), "2e-9*gamma(5/4)"),
        ("1/(1 + t^1.01)", lambda t: 1 / (1 + t**1.01), (0, "inf"), "pi/1.01/sin(pi/1.01)"),
        ("cos(t)/(1 + t^2)", lambda t: mpmath.cos(t) / (1 + t**2), (0, "inf"), "pi/(2*E)"),
        ("sin(2000*t)", lambda t: mpmath.sin(2000 * t), (0, 1), "(1 - cos(2000))/2000"),
        ("exp(-(t - 100)^4)", lambda t: mpmath.exp(-((t - 100) ** 4)), ("-inf", "inf"), "2*gamma(5/4)"),
    ],
)
def test_it_is_right_where_sampling_is_wrong(formula, function, ends, truth):
    expected = evaluate(truth, digits=12)
    assert evaluate(f"integral({formula}, t, {ends[0]}, {ends[1]})", digits=12).value == expected.value
    assert abs(mpmath.quad(function, list(map(mpmath.mpf, ends))) / float(expected) - 1) > 1e-4


@pytest.mark.parametrize(
    ("formula", "closed_form"),
    [
        ("integral(1/(1 + t^2), t, 1, 0)", "-pi/4"),
        ("integral(log(sin(t)), t, 0, pi)", "-pi*log(2)"),
        ("integral(sqrt(log(1/t)), t, 0, 1)", "sqrt(pi)/2"),
        ("integral(1/(t*log(t)^2), t, 2, inf)", "1/log(2)"),
        ("integral(sin(t)^2/t^2, t, 0, inf)", "pi/2"),
        ("integral(t*exp(-t - exp(-t)), t, -inf, inf)", "-digamma(1)"),
        ("integral(floor(t)*exp(-t), t, 0, inf)", "1/(E - 1)"),
        ("integral(indicator(t < cos(t)), t, 0, 1)", "root(t == cos(t), t, 0, 1)"),
        ("integral(min(1, 20*exp(-t^2)), t, 0, inf)", "sqrt(log(20)) + 10*sqrt(pi)*erfc(sqrt(log(20)))"),
        ("integral(abs(t)^-0.5*exp(-t^2), t, -inf, inf)", "gamma(1/4)"),
        ("integral(t^2.5*exp(-3*t), t, 2, 5)", "gamma(3.5)*(gammainc(3.5, 15) - gammainc(3.5, 6))/3^3.5"),
        ("integral(t^-0.9*(2 - 2*t)^0.3, t, 0, 1/2)", "2^0.3*beta(0.1, 1.3)*betainc(0.1, 1.3, 1/2)"),
        ("integral(erfc(t), t, 0, inf)", "1/sqrt(pi)"),
        ("sum(sin(k)/k for k in 1..inf)", "(pi - 1)/2"),
        ("sum((-1)^k*2^(2*k + 1)/factorial(2*k + 1) for k in 0..inf)", "sin(2)"),
        ("sum(1/k - log(1 + 1/k) for k in 1..inf)", "-digamma(1)"),
        ("sum(binomial(2*k, k)/4^k/(k + 1) for k in 0..inf)", "2"),
        ("sum(3^k/factorial(k) for k in 0..inf if k >= 5)", "exp(3)*gammainc(5, 3)"),
        ("sum(1/(k^2 + 1) for k in -3..inf)", "4/5 + (1 + pi/tanh(pi))/2"),
    ],
)
def test_known_values(formula, closed_form):
    assert evaluate(formula, digits=12).value == evaluate(closed_form, digits=12).value


@pytest.mark.parametrize(
    ("formula", "exact"),
    [
        ("integral(t^2 - t, t, 2, -1)", "-3/2"),
        ("integral(log(-1), t, 2, 2)", "0"),
        ("integral(t^4*exp(-t^2/2)/sqrt(2*pi), t, -inf, inf)", "3"),
        ("integral(abs(t - 1)*t, t, 0, 2)", "1"),
        ("integral(1/(1 + 2*t)^3, t, 0, inf)", "1/4"),
        ("integral(tanh(t)*exp(-t^2), t, -inf, inf)", "0"),
        ("sum(k^2*(1/3)^(k - 1) for k in 2..inf)", "7/2"),
        ("sum(k^2*exp(-3)*3^k/factorial(k) for k in 0..inf)", "12"),
        ("sum(1/k^2 for k in 1..inf)", "pi^2/6"),
    ],
)
def test_closed_forms_are_exact(formula, exact):
    assert evaluate(formula, digits=5).exact == exact


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("integral(1/t, t, -1, 1)", "does not converge absolutely at t = 0"),
        ("integral(t/(1 + t^2), t, -inf, inf)", "does not converge absolutely"),
        ("integral(sin(t)/t, t, 0, inf)", "does not converge absolutely at t = inf"),
        ("integral(tan(t), t, 0, 2)", "at t = 1.57"),
        ("integral(1/(exp(t) - 1 - t), t, -1, 2)", "at t = 0"),
        ("integral(1/(t*log(t)), t, 2, inf)", "does not converge"),
        ("integral(exp(2*t)*exp(-t), t, 0, inf)", "does not converge"),
        ("integral(1, t, 0, inf)", "does not converge"),
        ("integral(sqrt(cos(t) + t/9), t, 0, 3)", "negative number at every point"),
        ("sum(1/k for k in 1..inf)", "does not converge"),
        ("sum((-1)^k for k in 0..inf)", "does not converge"),
        ("sum((-1)^k/sqrt(k) + 1/k for k in 1..inf)", "does not converge"),
        ("sum(1/(k - 100)^2 for k in 1..inf)", "division by zero at k = 100"),
        ("sum(k/k^3 for k in 0..inf)", "at k = 0"),
        ("sum(2^-k for k in 1/2..inf)", "starts at an integer"),
    ],
)
def test_what_diverges_is_undefined(formula, reason):
    with pytest.raises(InputError, match=reason):
        evaluate(formula, digits=5)


@pytest.mark.parametrize(
    "formula",
    [
        "integral(sin(t^2), t, 0, inf)",
        # Its terms alternate and vanish, yet it diverges.
        "sum((-1)^k/(sqrt(k) + (-1)^k) for k in 2..inf)",
        "sum(exp(-k/1e9)/k for k in 1..inf)",
        "sum(sum(1/j for j in 1..k)/2^k for k in 1..inf)",
    ],
)
def test_without_a_bound_there_is_no_answer(formula):
    with pytest.raises(UndecidedError):
        evaluate(formula, digits=5)


def test_the_meter_stops_it_and_a_bell_is_cheap():
    with pytest.raises(OutOfWork), METER.allowing(50_000):
        evaluate("integral(sin(1e6*t), t, 0, 1)")
    with METER.allowing(300_000):
        assert evaluate("integral(exp(-t^2/2)*cos(t), t, -inf, inf)").value == evaluate("sqrt(2*pi/E)").value


def test_gauss_s_error_term_is_exact_for_a_power():
    """With two nodes the rule alone is wrong for t⁴, and a false coefficient shows."""

    def fourth_power(leading):
        unbounded = arb(0, "inf")
        return gauss(lambda t: t**4, [unbounded] * 4 + [leading], fmpq(1), fmpq(3), arb(1e-9))

    with ctx.workprec(64):
        assert abs(fourth_power(arb(1)) - fmpq(242, 5)) < 1e-15
        assert abs(fourth_power(arb(0)) - fmpq(242, 5)) > 0.1
        with pytest.raises(NotEnclosed):
            fourth_power(arb(0, 1))
