"""The learning problems at which statements fail. All use ERM, so none needs a table of posteriors."""

from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import Any

# The contents of a problem file. The library imports this module, and should not have to load Problem.
ProblemFile = dict[str, Any]
_ERM = {"kind": "erm"}


def coin(heads: str, *guesses: str, n: int = 1) -> ProblemFile:
    """One input and two labels. The first has probability `heads`, and each guess at that is a hypothesis."""
    return {"joint": [_binary(heads)], "hypotheses": [[_binary(guess)] for guess in guesses], "n": n, "learner": _ERM}


def noiseless(*confidences: str, learner_picks: tuple[str, ...] | None = None) -> ProblemFile:
    """One draw of y = x, uniform on two points. Each hypothesis gives the right label one confidence, so gap = 0."""
    hypotheses = [[_binary(right), _binary(right)[::-1]] for right in confidences]
    rows = [{"counts": counts, "posterior": learner_picks} for counts in ([[1, 0], [0, 0]], [[0, 0], [0, 1]])]
    learner = {"kind": "table", "rows": rows} if learner_picks else _ERM
    return {"joint": [["1/2", 0], [0, "1/2"]], "hypotheses": hypotheses, "n": 1, "learner": learner}


def memoriser() -> ProblemFile:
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
    return {"joint": [["1/6", 0] for _ in inputs], "hypotheses": hypotheses, "n": 5, "learner": _ERM}


@cache
def _binary(first: str) -> tuple[Fraction, ...]:
    return Fraction(first), 1 - Fraction(first)
