"""The learning problem and the plain values on which a plot shows a claim that is about all of them."""

from __future__ import annotations

import json
from functools import lru_cache

import numpy as np

from lemmata.checks.refuter.instances import Batch
from lemmata.checks.refuter.problems import Problems
from lemmata.checks.refuter.sampling import Choice
from lemmata.numerics.effort import METER
from lemmata.numerics.errors import InputError
from lemmata.numerics.evaluation.float_solvers import stretch
from lemmata.numerics.formulas.declarations import Simplex, Variable
from lemmata.numerics.problems import counts
from lemmata.numerics.problems.problem import Problem

SAMPLE_SIZES = (2, 3, 4, 6, 8, 12, 16, 24, 32)
_MOST_PAIRS = 30_000
_ROWS = (["3/4", "1/4"], ["1/4", "3/4"])
EXAMPLE = Problem(
    [["7/20", "3/20"], ["1/5", "3/10"]],
    [[first, second] for first in _ROWS for second in _ROWS],
    8,
    {"kind": "gibbs", "gamma": "1"},
    name="example",
)


def described(problem: Problem) -> str:
    return f"the problem “{problem.name}”" if problem.name else "the given problem"


def at_size(problem: Problem, n: int) -> Problems | None:
    """The same law, hypotheses and learner for n draws. None if that is too large, or if the learner is a table."""
    if counts.how_many(n, len(problem._cells)) * len(problem._hypotheses) > _MOST_PAIRS:
        return None
    if problem._kind not in ("erm", "gibbs"):
        return None
    return _enumerated(json.dumps(problem.to_dict() | {"n": n}))


def require_any_size(problem: Problem) -> None:
    if problem._kind not in ("erm", "gibbs"):
        raise InputError("the problem of a report is run at many n, so its learner must be erm or gibbs")
    if counts.how_many(8, len(problem._cells)) * len(problem._hypotheses) > _MOST_PAIRS:
        raise InputError(f"the problem of a report is limited to {_MOST_PAIRS:,} count matrices × hypotheses at n = 8")


@lru_cache(maxsize=2 * len(SAMPLE_SIZES))
def _enumerated(text: str) -> Problems:
    # Done once for many claims, so that the first must not pay for it.
    with METER.apart():
        return Problems.of(Problem.from_dict(json.loads(text)), fixed=True)


def plain_values(rng: np.random.Generator) -> Choice:
    """Round numbers, away from the ends of their ranges."""

    def choose(variable: Variable, shape: tuple[int, ...], low: np.ndarray, high: np.ndarray, _: Batch) -> np.ndarray:
        if isinstance(variable.domain, Simplex):
            return rng.integers(1, 6, shape).astype(float)
        odds = rng.choice([1 / 4, 1 / 3, 2 / 3, 1, 3 / 2, 3, 4], size=shape)
        return np.round(stretch(np.log(odds), low, high), 2)

    return choose
