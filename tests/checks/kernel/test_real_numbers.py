"""Proofs about roots, finite ranges, long sums, contact and convexity, each beside a claim that is all but true."""

import pytest

from lemmata import Claim

from .searching import certificate_of

# A true claim, its ranges, and a change to either that makes it false or undefined.
CLAIMS = [
    ("root(t - log(1 + t) == c, t, 0, inf) <= c + sqrt(2*c)", "c > 0", ("2*c", "c")),
    ("root(t^2 == a, t, 0, inf) == sqrt(a)", "a > 0", ("t, 0", "t, -inf")),
    ("0.739 < root(cos(t) == t, t, 0, 1)", "", ("0.739", "0.7391")),
    ("root(exp(t) - 1 == c*t, t, 0, inf) > log(c)", "c > 1", ("c > 1", "c >= 1")),
    ("sum(binomial(n, k)*(k/n)^k*(1 - k/n)^(n - k) for k in 0..n) <= 2*sqrt(n)", "n in 1..30", ("<=", "<")),
    ("sum(binomial(n, k)^2 for k in 0..n) == binomial(2*n, n)", "n in 0..40", ("== ", "== 1e-9 + ")),
    ("sum(binomial(n, i) for i in 0..d) <= n^d + 1", "n in 1..9; d in 1..n", (" + 1", "")),
    ("x*sum(1/k for k in 1..1000) <= 7.486*x", "x >= 0", ("7.486", "7.485")),
    ("sum(x^k for k in 0..500) <= 1/(1 - x)", "x in (0, 1)", ("1/(", "x/(")),
    ("x*exp(x) - log(x) - x >= 1", "x > 0", (">= 1", "> 1")),
    ("cosh(x^2 + y^2 - 1) >= 1 + (x^2 + y^2 - 1)^2/2", "x, y in reals", ("/2", "/1.9")),
    ("sin(x)^2*cos(x) <= 2/(3*sqrt(3))", "x in reals", ("2/", "1.999/")),
    ("exp(x - x^2)*x^2 <= exp((sqrt(17) - 7)/8)*(9 + sqrt(17))/8", "x > 0", ("9 +", "8.999 +")),
    ("(x^2 - a^2)/2 >= a*(log(cosh(x)) - log(cosh(a)))/tanh(a)", "x in reals; a > 0", ("/2", "/3")),
    ("max(0, 1 - (x + y)/2)^2 <= (max(0, 1 - x)^2 + max(0, 1 - y)^2)/2", "x, y in reals", ("^2", "^0.5")),
]


def _claim(holds, ranges):
    return Claim(holds, [part for part in ranges.split("; ") if part])


@pytest.mark.parametrize(("holds", "ranges", "change"), CLAIMS)
def test_a_claim_is_proved_and_its_neighbour_is_not(holds, ranges, change):
    assert certificate_of(_claim(holds, ranges), work=2_000_000)
    assert not certificate_of(_claim(holds.replace(*change), ranges.replace(*change)), work=70_000)
