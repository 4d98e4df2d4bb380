"""From one witness to the worst point near it, or to the limit that it lies on the way to."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import mpmath
import numpy as np
from flint import fmpq
from scipy.optimize import minimize

from lemmata.checks.constants.charts import Chart
from lemmata.checks.constants.family import Family
from lemmata.checks.constants.probes import Failure
from lemmata.checks.constants.thresholds import Thresholds
from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Point
from lemmata.numerics.effort import METER
from lemmata.numerics.exact.simple import of_float

_WORK = 1_200_000
_RESTARTS = 7
_DOUBLINGS = 15
# A coordinate is the sinh of what the search moves, so this reaches distances of exp(-1e39) from an end.
_FARTHEST = 90
_NEGLIGIBLE = fmpq(1, 10**34)
UNBOUNDED = fmpq(10) ** 40


class _Visit(NamedTuple):
    threshold: fmpq
    chart: Chart
    coordinates: list[fmpq]


class _Converged(Exception):
    pass


class Descent:
    """Nelder and Mead's method on the threshold. `trail` holds each point that was the worst so far."""

    def __init__(self, family: Family, failure: Failure, side: int, safe: fmpq) -> None:
        self.link, self.side, self._near = failure.link, side, failure.value
        self.trail: list[_Visit] = []
        # Where the threshold seems to be going as a size grows.
        self.limit: fmpq | None = None
        goal, tried = Goal(family.open, failure.link), None
        for pinned in (True, False):
            with METER.trying(_WORK):
                chart = Chart(family, goal, failure.outcome.point, pinned)
                if chart.entries != tried:
                    tried = chart.entries
                    self._descend(Thresholds(chart, side, safe))
        witness = failure.outcome.point
        for name in witness.sizes if not any(variable.shape for variable in goal.variables) else ():
            self._double(family, goal, witness, name, safe)

    @property
    def threshold(self) -> fmpq | None:
        return self.trail[-1].threshold if self.trail else None

    def points_beyond(self, value: fmpq) -> Iterator[Point]:
        """Likely counterexamples at that value of the constant. The earliest is the least extreme."""
        visits = [visit for visit in self.trail if self.side * (value - visit.threshold) > 0]
        room = abs(value - self.trail[-1].threshold) / 2
        for visit in [earlier for earlier in visits if abs(value - earlier.threshold) >= room][:1] + visits[-1:]:
            yield from visit.chart.roundings(visit.coordinates)

    def worst_points(self) -> Iterator[Point]:
        return self.trail[-1].chart.roundings(self.trail[-1].coordinates)

    def _double(self, family: Family, goal: Goal, witness: Point, name: str, safe: fmpq) -> None:
        """An error like a power of the size is geometric along powers of two, and Shanks's method removes it."""
        levels, before = [], self.threshold
        with METER.trying(2 * _WORK):
            for power in range(1, _DOUBLINGS):
                chart = Chart(family, goal, replace(witness, sizes=witness.sizes | {name: 2**power}), pinned=True)
                levels.append(self._visit(Thresholds(chart, self.side, safe), np.arcsinh(chart.start)))
        known = [level for level in levels if level is not None]
        if len(known) < 5 or known[-1] != self.threshold or known[-1] in (before, known[-2]) or known[-2] == known[-3]:
            return
        if (known[-1] - known[-2]) / (known[-2] - known[-3]) > fmpq(19, 20):
            self.limit = -self.side * UNBOUNDED
            return
        with mpmath.workdps(40):
            row = mpmath.shanks([mpmath.mpf(int(level.p)) / int(level.q) for level in known])[-1]
            limit = of_float(float(row[-1]))
        self.limit = limit if self.side * (known[-1] - limit) > 0 else known[-1]

    def _descend(self, thresholds: Thresholds) -> None:
        place = np.arcsinh(np.clip(np.array(thresholds.chart.start, dtype=float), -1e38, 1e38))
        level = self._visit(thresholds, place)
        idle = 0
        for turn in range(_RESTARTS if len(place) else 0):
            base = self._near if level is None else level
            place, level = self._run(thresholds, place, base, 0.4 if turn % 2 == 0 else -0.02)
            idle = idle + 1 if level is None or abs(level - base) <= abs(base) * _NEGLIGIBLE else 0
            if idle == 2 or (level is not None and not 0 < abs(level) < UNBOUNDED):
                return

    def _run(
        self, thresholds: Thresholds, start: np.ndarray, base: fmpq, step: float
    ) -> tuple[np.ndarray, fmpq | None]:
        """Floats hold only the gain over `base`, so each run adds their digits to those already found."""
        lowest: tuple[float, np.ndarray, fmpq | None] = (math.inf, start, None)
        stale = 0

        def gain(place: np.ndarray) -> float:
            nonlocal lowest, stale
            level = self._visit(thresholds, place)
            gained = math.inf if level is None else float(self.side * (level - base))
            stale = 0 if gained < lowest[0] - max(1e-13 * abs(gained), 1e-36 * abs(float(base))) else stale + 1
            lowest = (gained, place.copy(), level) if gained < lowest[0] else lowest
            if stale > 40 + 30 * len(start):
                raise _Converged
            return gained

        simplex = np.vstack([start, start + step * np.eye(len(start))])
        options = {"initial_simplex": simplex, "xatol": 1e-15, "fatol": math.inf, "adaptive": len(start) > 2}
        with suppress(_Converged):
            minimize(gain, start, method="Nelder-Mead", options=options | {"maxfev": 400 * len(start)})
        return lowest[1:]

    def _visit(self, thresholds: Thresholds, place: np.ndarray) -> fmpq | None:
        METER.spend(80)
        if not (np.abs(place) <= _FARTHEST).all():
            return None
        coordinates = [of_float(float(u)) for u in np.sinh(place)]
        level = thresholds.at(coordinates, self._near)
        if level is not None and (not self.trail or self.side * (level - self.trail[-1].threshold) < 0):
            self.trail.append(_Visit(level, thresholds.chart, coordinates))
            self._near = level
        return level
