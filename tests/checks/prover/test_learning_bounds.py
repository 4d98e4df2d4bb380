"""Bounds over learning problems that the catalogue does not have, each beside a false one that is a little tighter."""

import pytest

from lemmata import Claim
from lemmata.checks.prover.proving import Prover
from lemmata.numerics.effort import deep_recursion

RANGES = ("delta in (0, 1]", "r in open simplex(size)", "a > 1")
MOMENT = "posterior_mean(exp(3*risk))"
BOUNDS = [
    ("prob(gap > (renyi(2, posterior, r) + {}*log(1/delta))/n) <= delta", "2", "0"),
    (f"prob(risk > (log({MOMENT}) + {{}}*log(1/delta))/3) <= delta", "1", "0"),
    ("fresh_mean(exp(n*gap)) == {}", "1", "99/100"),
    ("posterior_mean(risk) <= kl(posterior, r) + log(sum(r*by_hypothesis(exp(risk)))) - {}", "0", "1/100"),
    ("sum(by_hypothesis(fresh_mean(posterior[drawn]^a))^(1/a)) >= {}", "1", "101/100"),
    ("test_mean(hypothesis^2) >= {}*accuracy^2", "1", "101/100"),
]


def is_proved(holds):
    with deep_recursion():
        prover = Prover(Claim(holds, RANGES, over="learning problems").meaning)
        return prover.attempt(0, 600_000) and bool(prover.certificate([0], "bound"))


@pytest.mark.parametrize(("holds", "true", "false"), BOUNDS)
def test_a_bound_is_proved_and_a_tighter_one_is_not(holds, true, false):
    assert is_proved(holds.format(true))
    assert not is_proved(holds.format(false))
