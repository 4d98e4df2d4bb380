"""The enumeration of a large problem in float balls, on the device, against the same sums in Arb on the host."""

from collections.abc import Iterator

import numpy as np

from lemmata.checks.cross_validation.minimisers import Comparison
from lemmata.checks.cross_validation.problems import PROBLEMS
from lemmata.checks.cross_validation.subjects import Backend, Implementation
from lemmata.numerics.evaluation.evaluate import evaluate_formula
from lemmata.numerics.problems.problem import Problem
from lemmata.numerics.problems.stream import floats_on
from lemmata.theorems.library import library

FORMULAS = ["mean(gap)", "prob(gap > 1/50)", "mean(exp(gap))", "mean(log(1 + train_ce))"]
# Enough count matrices that they are streamed, and so few digits or so many that floats or Arb settle them.
_LARGE = ({**PROBLEMS[0], "n": 30}, {**PROBLEMS[3], "n": 115})
_FLOAT_DIGITS, _ARB_DIGITS = 11, 16


def enumerated_means(backend: Backend, implementation: Implementation) -> Iterator[Comparison]:
    for problem in _LARGE:
        with floats_on(backend.torch_device):
            in_floats = _values(problem, _FLOAT_DIGITS)
        yield Comparison(", ".join(FORMULAS), {"problem": problem}, in_floats, _values(problem, _ARB_DIGITS), 1e-10)


def _values(problem: dict[str, object], digits: int) -> np.ndarray:
    return np.array(evaluate_formula(FORMULAS, {}, Problem.from_dict(problem), digits, library(), None).value, float)
