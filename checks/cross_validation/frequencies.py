"""How often events happen when samples and hypotheses are drawn, against their exact probabilities."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from lemmata.checks.cross_validation.problems import PROBLEMS, posterior
from lemmata.checks.cross_validation.subjects import Backend, Implementation, MakeResult
from lemmata.checks.experiments.intervals import frequency
from lemmata.checks.results import Result
from lemmata.checks.values import evaluate
from lemmata.numerics.batched.namespaces import to_numpy
from lemmata.theorems.verdicts import Verdict

SEED = 0
DRAWS = 100_000
# The chance that correct code fails anywhere in a run, which makes these comparisons with numpy and with torch.
FALSE_ALARM_RATE = 1e-6
_BACKENDS = 2
# A gap is the logarithm of an algebraic number, so it equals no rational but 0.
GAP_LEVELS = ("-1/10", "1/20", "1/4")
# An event, from the counts [draw, x, y] and the indices of the hypotheses drawn.
Event = Callable[[np.ndarray, np.ndarray], np.ndarray]


def compare_frequencies(result: MakeResult, backend: Backend, implementation: Implementation) -> Result:
    comparisons = sum(len(_events(problem)) for problem in PROBLEMS)
    rate = FALSE_ALARM_RATE / (_BACKENDS * comparisons)
    test = (
        f"{DRAWS:,} draws a problem with {backend}, seed {SEED}; Clopper–Pearson intervals with a false-alarm rate of "
        f"{FALSE_ALARM_RATE:g} for the whole run, shared by {_BACKENDS * comparisons} comparisons"
    )
    worst = 0.0
    for problem, event, hits, low, high in _observations(backend, implementation):
        _, least, most = frequency(hits, DRAWS, rate)
        if high < Fraction(least) or Fraction(most) < low:
            reason = (
                f"prob({event}) is {float(low):.6g}, but the frequency is {hits / DRAWS:.6g}, "
                f"in [{least:.6g}, {most:.6g}] ({test})"
            )
            return result(verdict=Verdict.NOT_REPRODUCED, reason=reason, witness={"problem": problem})
        worst = max(worst, abs(hits / DRAWS - float(low)))
    reason = f"{comparisons} frequencies agree with the exact probabilities, the worst within {worst:.2g} ({test})"
    return result(verdict=Verdict.REPRODUCED, reason=reason, instances=comparisons)


def _observations(
    backend: Backend, implementation: Implementation
) -> Iterator[tuple[dict[str, Any], str, int, Fraction, Fraction]]:
    """Each event with its problem, how often it happened, and the certified bounds on its probability."""
    sampler = implementation.sampler(SEED)
    for index, problem in enumerate(PROBLEMS):
        counts = sampler.counts(backend.array(_floats(problem["joint"]), "float64"), problem["n"], DRAWS)
        drawn = sampler.hypotheses(posterior(implementation, problem, counts))
        outcome = to_numpy(counts), to_numpy(drawn)
        for (text, event), low, high in zip(_events(problem).items(), *_certified(index)):
            yield problem, text, int(event(*outcome).sum()), Fraction(low), Fraction(high)


def _events(problem: dict[str, Any]) -> dict[str, Event]:
    """Each in the claim language, and on arrays."""
    joint, tables, n = _floats(problem["joint"]), _floats(problem["hypotheses"]), problem["n"]
    test_losses = -np.log((joint * tables).sum(axis=(1, 2)))

    def is_drawn(j: int) -> Event:
        return lambda counts, drawn: drawn == j

    def exceeds(x: int, y: int, count: int) -> Event:
        return lambda counts, drawn: counts[:, x, y] > count

    def gap_exceeds(level: float) -> Event:
        return lambda counts, drawn: (
            test_losses[drawn] + np.einsum("sxy,sxy->s", counts, np.log(tables)[drawn]) / n > level
        )

    usual = {cell: int(n * chance) for cell, chance in np.ndenumerate(joint)}
    return {
        **{f"drawn == {j + 1}": is_drawn(j) for j in range(len(tables))},
        **{f"counts[{x + 1}, {y + 1}] > {count}": exceeds(x, y, count) for (x, y), count in usual.items()},
        **{f"gap > {level}": gap_exceeds(float(Fraction(level))) for level in GAP_LEVELS},
    }


def _floats(table: Any) -> np.ndarray:
    return np.vectorize(lambda entry: float(Fraction(entry)))(table)


@cache
def _certified(index: int) -> tuple[list[str], list[str]]:
    evaluation = evaluate([f"prob({event})" for event in _events(PROBLEMS[index])], problem=PROBLEMS[index], digits=12)
    return evaluation.low, evaluation.high
