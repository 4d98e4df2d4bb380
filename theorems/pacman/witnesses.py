"""The learning problems at which statements fail. All use ERM, so none needs a table of posteriors."""

from fractions import Fraction
from itertools import combinations

from lemmata.numerics.problems.problem import Problem


def coin(heads: str, *guesses: str, n: int = 1) -> Problem:
    """One input and two labels. The first has probability `heads`, and each guess at that is a hypothesis."""
    return Problem([_binary(heads)], [[_binary(guess)] for guess in guesses], n)


def noiseless(*confidences: str, learner_picks: tuple[str, ...] | None = None) -> Problem:
    """One draw of y = x, uniform on two points. Each hypothesis gives the right label one confidence, so gap = 0."""
    hypotheses = [[_binary(right), _binary(right)[::-1]] for right in confidences]
    rows = [{"counts": counts, "posterior": learner_picks} for counts in ([[1, 0], [0, 0]], [[0, 0], [0, 1]])]
    learner = {"kind": "table", "rows": rows} if learner_picks else {"kind": "erm"}
    return Problem([["1/2", 0], [0, "1/2"]], hypotheses, 1, learner)


def memoriser() -> Problem:
    """Five draws from six inputs, whose label is always the first.

    A sample that shows at most two inputs yields the classifier that is right on just those. Any other yields the
    one that is always right. The confidences are ordered so that ERM makes exactly this choice.
    """
    inputs = range(6)
    hypotheses = [
        [_binary(confidence if x in seen else "1/100") for x in inputs]
        for count, confidence in ((1, "9/10"), (2, "3/4"), (6, "3/5"))
        for seen in combinations(inputs, count)
    ]
    return Problem([["1/6", 0] for _ in inputs], hypotheses, 5)


def _binary(first: str) -> list[Fraction]:
    return [Fraction(first), 1 - Fraction(first)]
