"""The batched learners' posteriors beside the exact learners', at every sample of positive probability."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache

import numpy as np

from lemmata.checks.cross_validation.comparison import DIGITS, DTYPES, Instance, allowed_ulps, exact_text
from lemmata.checks.cross_validation.problems import PROBLEMS, posterior
from lemmata.checks.cross_validation.subjects import Backend, Implementation
from lemmata.checks.values import evaluate
from lemmata.numerics.batched.namespaces import to_numpy
from lemmata.numerics.problems.counts import all_counts

# A Gibbs weight is the exponential of a log-likelihood ratio, here up to 20, whose rounding it magnifies.
ULPS = {"erm": 1, "gibbs": 64}


def posterior_values(backend: Backend, implementation: Implementation) -> Iterator[Instance]:
    for index, problem in enumerate(PROBLEMS):
        samples, lows, highs = _certified(index)
        for dtype in DTYPES:
            computed = to_numpy(posterior(implementation, problem, backend.array(samples, dtype)))
            ulps = allowed_ulps(dtype, ULPS[problem["learner"]["kind"]])
            for row, counts in enumerate(exact_text(samples)):
                witness = {"problem": problem, "counts": counts}
                for j, (low, high) in enumerate(zip(lows[row], highs[row])):
                    yield Instance(f"posterior[{j + 1}]", witness, dtype, float(computed[row, j]), low, high, ulps)


@cache
def _certified(index: int) -> tuple[np.ndarray, list[list[str]], list[list[str]]]:
    problem = PROBLEMS[index]
    possible = np.array([[Fraction(entry) > 0 for entry in row] for row in problem["joint"]])
    rows = all_counts(problem["n"], int(possible.sum()))
    samples = np.zeros((len(rows), *possible.shape), dtype=np.int64)
    samples[:, possible] = rows
    # Read in base n + 1, the counts name their sample by one number.
    weights = (problem["n"] + 1) ** np.arange(possible.size).reshape(possible.shape)
    at = {"names": (samples * weights).sum(axis=(1, 2)), "weights": weights, "name": "sum(counts*weights)"}
    formula = "[mean(cases(name == names[k], posterior, 0))/prob(name == names[k]) for k in 1..len(names)]"
    evaluation = evaluate(formula, at=at, problem=problem, digits=DIGITS)
    return samples, evaluation.low, evaluation.high
