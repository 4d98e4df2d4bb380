"""True derivatives, along each direction in which the inputs are free to move."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from flint import arb, ctx, fmpq

from lemmata.checks.oracle.reference import GUARD_BITS, PRECISIONS, Nudge, Probe, Reference, Truth, rows_of
from lemmata.checks.oracle.space import Point, Space
from lemmata.numerics.evaluation.jets import Jet, Jets
from lemmata.numerics.exact.terms import Failure
from lemmata.numerics.primitives.balls import FALSE, TRUE

# The steps of difference quotients lie this many bits below the spacing of the input.
_FINENESS = (40, 1_200)


class Direction(NamedTuple):
    """One entry grows. In a distribution, its largest entry `against` shrinks as much, so that the sum stays 1."""

    place: int
    entry: int
    against: int | None


def directions(space: Space, point: Point) -> list[Direction]:
    ways = []
    for place in space.reals:
        if not space.is_law[place]:
            ways += [Direction(place, entry, None) for entry in range(len(point[place]))]
            continue
        for row, law in enumerate(space.laws(place, point)):
            start, top = row * len(law), law.index(max(law))
            ways += [Direction(place, start + k, start + top) for k in range(len(law)) if k != top]
    return ways


class Derivatives:
    """Entries run over the directions, for each entry of the value in turn. One that does not exist is None."""

    def __init__(self, reference: Reference) -> None:
        self.reference, self.space = reference, reference.space

    def truths(self, probes: Sequence[Probe]) -> list[Truth]:
        enclosures: list[Any] = [None] * len(probes)
        for pending in self.reference.by_layout(probes):
            for precision in PRECISIONS:
                chosen = [probes[k] for k in pending]
                ways = [directions(self.space, probe.point) for probe in chosen]
                with ctx.workprec(precision):
                    value = self.reference.evaluate(
                        self.reference.value, chosen, Jets(len(ways[0])), arb, partial(_seed, ways)
                    )
                unsettled = []
                for k, jets in zip(pending, rows_of(value, len(pending))):
                    enclosures[k] = [_slope(jet, way) for jet in jets for way in range(len(ways[0]))]
                    if any(x is not None and not self.reference.is_tight(x) for x in enclosures[k]):
                        unsettled.append(k)
                if not (pending := unsettled) or self.space.spec.is_costly:
                    break
        slopes = [[x if x is not None and self.reference.is_tight(x) else None for x in row] for row in enclosures]
        self._fill_from_quotients(probes, slopes)
        return [tuple(row) for row in slopes]

    def _fill_from_quotients(self, probes: Sequence[Probe], slopes: list[list[arb | None]]) -> None:
        """Where calculus has no rule, as on the seam of a `cases`, the quotients from both sides may still agree."""
        gaps = [
            (k, way, direction, count)
            for k, probe in enumerate(probes)
            if any(x is None for x in slopes[k])
            for ways in [directions(self.space, probe.point)]
            for count in [len(ways)]
            for way, direction in enumerate(ways)
            if any(x is None for x in slopes[k][way::count]) and self._is_interior(probe.point, direction)
        ]
        for fineness in _FINENESS[: 1 if self.space.spec.is_costly else None]:
            steps = [self._step(probes[k].point, direction, fineness) for k, _, direction, _ in gaps]
            around = [
                _moved(probes[k], direction, sign * step)
                for (k, _, direction, _), step in zip(gaps, steps)
                for sign in (-1, 0, 1)
            ]
            values: list[Any] = self.reference.truths(around, guard=fineness + self.space.format.bits + 2 * GUARD_BITS)
            flat: list[tuple[int, int, Direction, int]] = []
            for gap, step, triple in zip(gaps, steps, zip(values[::3], values[1::3], values[2::3])):
                k, way, _, count = gap
                for entry, three in enumerate(() if any(isinstance(x, Failure) for x in triple) else zip(*triple)):
                    if slopes[k][entry * count + way] is None and all(isinstance(x, arb) for x in three):
                        with ctx.workprec(128):
                            both = ((three[1] - three[0]) / step).union((three[2] - three[1]) / step)
                        if self.reference.is_tight(both):
                            slopes[k][entry * count + way] = both
                        elif abs(both) < 2.0**-fineness and gap not in flat[-1:]:  # Perhaps the slope is exactly 0.
                            flat.append(gap)
            gaps = flat

    def _is_interior(self, point: Point, direction: Direction) -> bool:
        ends = self.space.limits(direction.place, point)
        return ends is not None and ends[0] < point[direction.place][direction.entry] < ends[1]

    def _step(self, point: Point, direction: Direction, fineness: int) -> fmpq:
        size = min(abs(point[direction.place][direction.entry]) or 1, 1)
        return fmpq(2) ** (math.frexp(size)[1] - self.space.format.bits - fineness)


def _seed(ways: list[list[Direction]], columns: list[np.ndarray]) -> None:
    for column in columns:
        column.flat[:] = [Jet(x, {}) for x in column.flat]
    for row, of_row in enumerate(ways):
        for way, (place, entry, against) in enumerate(of_row):
            columns[place][row, entry].slopes[way] = TRUE
            if against is not None:
                columns[place][row, against].slopes[way] = -TRUE


def _slope(jet: Jet, way: int) -> arb | None:
    if not jet.value.is_finite():
        return jet.value
    return None if way in jet.rough else jet.slopes.get(way, FALSE)


def _moved(probe: Probe, direction: Direction, step: fmpq) -> Probe:
    place, entry, against = direction
    balance = () if against is None else (Nudge(place, against, -step),)
    return Probe(probe.point, (*probe.nudges, Nudge(place, entry, step), *balance))
