"""Proofs about integrals, series, limits, derivatives and named laws, each beside a slip that must stay unproved."""

import pytest

from lemmata import Claim
from lemmata.checks.output.explanations import explained

from .searching import certificate_of, verified

NORMAL = ("m in reals", "s > 0", "random X ~ Normal(m, s)")
# A claim, its ranges, and a change that makes it false or undefined.
CLAIMS = [
    ("Var(X) == s^2", NORMAL, ("s^2", "s")),
    ("E(exp(t*X)) == r/(r - t)", ("r > 0", "t < r", "random X ~ Exponential(r)"), ("t < r", "t < 2*r")),
    ("E(1/(X + 1)) == (1 - exp(-r))/r", ("r > 0", "random X ~ Poisson(r)"), ("1 - exp", "2 - exp")),
    ("P(X >= t) <= exp(-r)*(E*r/t)^t", ("r > 0", "t > r", "random X ~ Poisson(r)"), ("t > r", "t > 0")),
    ("P(abs(X - r) >= t) <= r/t^2", ("r, t > 0", "random X ~ Poisson(r)"), ("r/t^2", "r/t^3")),
    ("E(sqrt(X)) <= sqrt(nu)", ("nu > 0", "random X ~ ChiSquared(nu)"), ("<=", ">=")),
    ("integral((x - t)*exp(t), t, 0, x) == exp(x) - 1 - x", ("x in reals",), ("t, 0, x", "t, x, 0")),
    ("integral(1/(t^2 + a*t + a^2)^2, t, -inf, inf) == 4*pi/(3*sqrt(3)*a^3)", ("a > 0",), ("a > 0", "a < 0")),
    ("integral(sqrt(log(1/e)), e, 0, 1) == sqrt(pi)/2", (), ("0, 1", "0, 2")),
    ("integral(log(x^2), x, -1, 1) == -4", (), ("log(x^2)", "1/x - 2")),
    ("integral(exp(-t)/t, t, x, inf) <= exp(-x)/x", ("x > 0",), ("<=", ">=")),
    ("integral(exp(-x^4/s^4), x, 0, inf) <= s", ("s > 0",), ("<= s", "<= 0.9*s")),
    ("integral(sin(t)/t, t, 0, 1) < 0.9461", (), ("0.9461", "0.946")),
    ("sum(k*r^k for k in 1..inf) == r/(1 - r)^2", ("r in (-1, 1)",), ("(-1, 1)", "[-1, 1)")),
    ("sum(1/(k*(k + 2)) for k in 1..inf) == 3/4", (), ("1..inf", "2..inf")),
    ("sum(1/(k*log(k)^2) for k in n + 1..inf) <= 1/log(n)", ("n >= 2 integer",), ("n + 1..", "n..")),
    ("sum(x^(2*k)/factorial(2*k) for k in 0..inf) == cosh(x)", ("x > 0",), ("cosh", "sinh")),
    ("limit((1 + x/n)^n, n, inf) == exp(x)", ("x in reals",), ("exp(x)", "exp(-x)")),
    ("limit(sqrt(x), x, 0, 1) == 0", (), ("0, 1)", "0)")),
    ("limit(abs(x)/x, x, 0, -1) == -1", (), ("0, -1)", "0)")),
    ("derivative(max(x, 0)^2, x) >= 0", ("x in reals",), ("^2", "")),
    ("derivative(x^(3/2), x) >= 0", ("x > 0",), ("x > 0", "x >= 0")),
    ("derivative(x/x, x) == 0", ("x > 0",), ("x > 0", "x in reals")),
    ("derivative(integral(exp(t^2), t, x, 2*x), x) == 2*exp(4*x^2) - exp(x^2)", ("x > 0",), ("== 2*", "== ")),
    (
        "derivative(sum((x - a[i])^2 for i in 1..n), x) == 2*sum(x - a)",
        ("x in reals", "a in reals^n"),
        ("x - a)", "a)"),
    ),
    ("integral(2*t*P(X > t), t, 0, inf) == E(X^2)", ("random X >= 0",), ("X >= 0", "X >= -1")),
]


@pytest.mark.parametrize(("holds", "ranges", "slip"), CLAIMS, ids=[own[0] for own in CLAIMS])
def test_a_claim_is_proved_and_explained_and_its_slip_is_not_proved(holds, ranges, slip):
    claim, wrong = Claim(holds, ranges), Claim(holds.replace(*slip), [own.replace(*slip) for own in ranges])
    assert wrong.statement != claim.statement
    assert explained(verified(certificate_of(claim, work=1_500_000)))
    assert certificate_of(wrong, work=35_000) is None


def test_a_bound_on_every_tail_gives_one_on_the_mean():
    tails = "all(P(X > t) <= exp(-t) for t in (0, inf))"
    assert certificate_of(Claim("E(X^2) <= 2", "random X >= 0", given=tails), work=1_500_000)
    assert not certificate_of(Claim("E(X^2) <= 3/2", "random X >= 0", given=tails), work=60_000)


def test_an_explanation_names_the_antiderivative_and_the_value():
    certificate = certificate_of(Claim("integral(1/(1 + t^2), t, 0, inf) == pi/2"))
    assert explained(verified(certificate)) == [
        "By the antiderivative atan(t), integral(1/(1 + t^2), t, 0, inf) is pi/2."
    ]
