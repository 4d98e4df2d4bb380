"""Holding a randomised learner against the exact law of a learning problem's own.

The samples are drawn here, so each test is conditional on them: given the samples, the hypotheses drawn are
independent, with known probabilities.
"""

from __future__ import annotations

import inspect
import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from lemmata.checks.results import Result
from lemmata.numerics import limits
from lemmata.numerics.errors import InputError, shorten
from lemmata.numerics.problems.learners import Learner
from lemmata.numerics.problems.problem import Problem, as_problem
from lemmata.theorems.verdicts import Verdict

# A sample gets tests of its own once it has been drawn this often.
_FREQUENT = 20
# Pooled tests run within bands of the true probability, so that errors of opposite signs do not cancel.
_BANDS = (0, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1)


class _Event(NamedTuple):
    """It had `trials` chances, and `expected` is the sum of their probabilities."""

    words: str
    hits: int
    trials: int
    expected: float
    sample: int | None = None


class _Wrong(Exception):
    """The learner did what it never may, on the sample of that number."""


def assert_learner_matches(
    learner: Callable[..., Any],
    problem: Problem | Mapping[str, Any] | str | PathLike[str],
    *,
    draws: int = 20_000,
    false_alarm_rate: float = 1e-6,
    seed: int = 0,
) -> Result:
    """Assert that `learner(counts, rng)` draws hypotheses, counted from 0, by the law of the problem's learner.

    A correct learner fails with probability at most `false_alarm_rate`. The second parameter, a numpy Generator, may be
    left out, and a learner that returns probabilities has the draw made for it.

    >>> coin = Problem([["1/2", "1/2"]], [[["1/4", "3/4"]], [["3/4", "1/4"]]], 1)
    >>> assert_learner_matches(lambda counts: int(counts[0, 0]), coin, draws=100).verdict
    'reproduced'
    """
    __tracebackhide__ = True
    start, problem = time.monotonic(), as_problem(problem)
    _require_sane(draws, false_alarm_rate, seed)
    name, call = getattr(learner, "__name__", "the learner"), _with_generator(learner)
    ours, theirs = np.random.default_rng(seed).spawn(2)
    masses = np.array([float(mass) for mass in problem._on_cells(problem._joint)])
    samples, which = np.unique(ours.multinomial(problem.n, masses / masses.sum(), draws), axis=0, return_inverse=True)
    laws, possible = _exact_laws(problem, samples)
    matrices = [problem._matrix(row) for row in samples]
    hits = np.zeros(laws.shape, dtype=np.int64)
    for k in which.ravel().tolist():
        try:
            hits[k, _drawn(call, matrices[k], theirs, ours, possible[k])] += 1
        except _Wrong as wrong:
            raise AssertionError(f"refuted: on the counts {matrices[k].tolist()}, {name} {wrong}") from wrong.__cause__
    events = list(_events(hits, laws))
    # Each of the two tails of each event has an equal share of the rate.
    needed = math.log(2 * max(len(events), 1) / false_alarm_rate)
    test = (
        f"{draws:,} draws, seed {seed}; {len(events):,} Chernoff tests share a false-alarm rate of {false_alarm_rate:g}"
    )
    worst = max(events, key=_surprise, default=None)
    if worst and _surprise(worst) > needed:
        where = "" if worst.sample is None else f"on the counts {matrices[worst.sample].tolist()}, "
        raise AssertionError(
            f"not-reproduced: {where}{name} drew {worst.words} in {worst.hits:,} of {worst.trials:,} draws, a share of "
            f"{worst.hits / worst.trials:.4g} where the exact law gives {worst.expected / worst.trials:.4g} ({test})"
        )
    # By Hoeffding's inequality, an error this large passes the threshold with probability 0.99.
    visible = (math.sqrt(needed) + math.sqrt(math.log(100))) / math.sqrt(2 * draws)
    reason = f"the frequencies agree with the exact law; an error of {visible:.2g} in a hypothesis's share would show"
    return Result(
        id=name,
        verdict=Verdict.REPRODUCED,
        statement=f"{name} has the law of {problem!r}",
        reason=f"{reason} ({test})",
        instances=draws,
        seconds=round(time.monotonic() - start, 3),
    )


def _exact_laws(problem: Problem, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The posteriors [sample, hypothesis] as floats, and which of them are not exactly zero."""
    posteriors = Learner(problem).posteriors(samples)
    laws = np.zeros((len(samples), len(problem._hypotheses)))
    possible = np.zeros(laws.shape, dtype=bool)
    for j in range(laws.shape[1]):
        rows = posteriors.positive(j)
        laws[rows, j], possible[rows, j] = posteriors.floats(j, rows).mid, True
    return laws, possible


def _drawn(call: Callable[..., Any], counts: np.ndarray, theirs: Any, ours: Any, possible: np.ndarray) -> int:
    try:
        answer = call(counts.copy(), theirs)
    except Exception as error:
        raise _Wrong(f"raised {type(error).__name__}: {shorten(str(error), 200)}") from error
    returned = np.asarray(answer.tolist() if hasattr(answer, "tolist") else answer, dtype=object)
    if returned.shape == possible.shape and all(isinstance(x, int | float) for x in returned.tolist()):
        law = returned.astype(float)
        if not ((law >= 0).all() and abs(law.sum() - 1) < 1e-4):
            raise _Wrong(f"returned {shorten(str(law.tolist()))}, which is not a distribution")
        index = int(np.searchsorted(law.cumsum(), ours.random() * law.cumsum()[-1], side="right"))
    elif returned.size == 1 and isinstance(index := returned.item(), int):
        index = int(index)
    else:
        raise InputError(
            f"the learner returned {shorten(repr(answer), 60)}, but must return the index of a hypothesis, or "
            f"{len(possible)} probabilities"
        )
    if not 0 <= index < len(possible):
        raise _Wrong(f"returned {index}, but the hypotheses are numbered from 0 to {len(possible) - 1}")
    if not possible[index]:
        raise _Wrong(f"drew hypothesis {index}, though the exact law allows only {np.flatnonzero(possible).tolist()}")
    return index


def _events(hits: np.ndarray, laws: np.ndarray) -> Iterator[_Event]:
    """Which events are tested depends on the samples alone, never on what the learner did."""
    times, everywhere = hits.sum(axis=1), np.arange(len(laws))

    def pooled(words: str, rows: np.ndarray, columns: Any) -> Iterator[_Event]:
        chances = laws[rows, columns]
        if ((chances > 0) & (chances < 1)).any():
            yield _Event(words, int(hits[rows, columns].sum()), int(times[rows].sum()), float(times[rows] @ chances))

    for k, j in np.argwhere((times[:, None] >= _FREQUENT) & (laws > 0) & (laws < 1)).tolist():
        yield _Event(f"hypothesis {j}", int(hits[k, j]), int(times[k]), times[k] * laws[k, j], k)
    for j, column in enumerate(laws.T):
        yield from pooled(f"hypothesis {j}", everywhere, j)
        for low, high in pairwise(_BANDS):
            rows = np.flatnonzero((column > low) & (column <= high) & (column < 1))
            yield from pooled(f"hypothesis {j}, where its probability is from {low} to {high},", rows, j)
    for rank, columns in enumerate(np.argsort(-laws, axis=1, kind="stable").T[:3], start=1):
        yield from pooled(f"the hypothesis that ranks {rank} in probability", everywhere, columns)


def _surprise(event: _Event) -> float:
    """−log of Chernoff's bound on the tail, which holds for unequal probabilities too (Hoeffding, 1963)."""
    # The mean moves towards the frequency by more than its own rounding, so that rounding raises no alarm.
    slack = 1e-9 * event.trials
    mean = min(max(event.hits, event.expected - slack), event.expected + slack)
    pairs = (event.hits, mean), (event.trials - event.hits, event.trials - mean)
    return sum(seen * math.log(seen / due) for seen, due in pairs if seen)


def _with_generator(learner: Any) -> Callable[..., Any]:
    """The generator goes to a second parameter that has no default, or to one that is named rng."""
    if not callable(learner):
        raise InputError(f"the learner must be a function of the counts, not {shorten(repr(learner), 40)}")
    try:
        signature = inspect.signature(learner)
    except ValueError:  # Compiled functions may have none.
        return lambda counts, rng: learner(counts)
    is_named = "rng" in list(signature.parameters)[1:]
    with suppress(TypeError):
        signature.bind(None, **{"rng": None} if is_named else {})
        return (lambda counts, rng: learner(counts, rng=rng)) if is_named else lambda counts, rng: learner(counts)
    with suppress(TypeError):
        signature.bind(None, None)
        return learner
    raise InputError(f"the learner must take (counts) or (counts, rng), not {signature}")


def _require_sane(draws: Any, rate: Any, seed: Any) -> None:
    if isinstance(draws, bool) or not isinstance(draws, int) or not 1 <= draws <= limits.LEARNER_DRAWS:
        raise InputError(f"draws must be from 1 to the limit of {limits.LEARNER_DRAWS:,}, not {draws!r}")
    if not isinstance(rate, float) or not 0 < rate < 1:
        raise InputError(f"the false-alarm rate must lie strictly between 0 and 1, not {rate!r}")
    if not isinstance(seed, int) or seed < 0:
        raise InputError(f"the seed must be a whole number, not {seed!r}")
