"""Confidence intervals. All are two-sided, at 95%; those that one verdict rests on share the 5% equally."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from scipy.special import betainccinv, betaincinv, stdtrit

RATE = 0.05
REDRAWS = 4_000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        value, low, high = (format(x, spec or ".3g") for x in self)
        return f"{value} [{low}, {high}]"


def mean_of(values: Any, among: int = 1) -> Estimate:
    """Student's interval, as one of `among`."""
    mean = float(np.mean(values))
    reach = float(stdtrit(len(values) - 1, 1 - RATE / among / 2) * _standard_error(values))
    return Estimate(mean, mean - reach, mean + reach)


def frequency(hits: int, draws: int, rate: float = RATE) -> Estimate:
    """The exact interval of Clopper and Pearson, which misses the true probability with chance at most `rate`."""
    low = betaincinv(hits, draws - hits + 1, rate / 2) if hits else 0
    high = betainccinv(hits + 1, draws - hits, rate / 2) if hits < draws else 1
    return Estimate(hits / draws, float(low), float(high))


def errors_of_means(runs: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Draws `[draw, ...]` of how far the means over the last axis may be off, by Student's law.

    Resampling the runs themselves would give intervals that are too short, since there are so few.
    """
    return _standard_error(runs) * random.standard_t(runs.shape[-1] - 1, (REDRAWS, *runs.shape[:-1]))


def from_draws(value: Any, draws: np.ndarray, among: int = 1) -> Estimate:
    low, high = np.quantile(draws, [RATE / among / 2, 1 - RATE / among / 2])
    return Estimate(float(value), float(low), float(high))


def _standard_error(values: Any) -> Any:
    return np.std(values, axis=-1, ddof=1) / np.sqrt(np.shape(values)[-1])
