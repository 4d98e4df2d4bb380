"""Coordinates around a witness in which every end of a range is infinitely far, so that limits can be followed."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from flint import arb, ctx, fmpq

from lemmata.checks.constants.family import Family
from lemmata.checks.refuter.exact_moves import meeting_equations
from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Point
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.balls import ball, exact_rational
from lemmata.numerics.exact.operations import apply
from lemmata.numerics.exact.simple import simplest_between
from lemmata.numerics.exact.terms import HALF, ONE, ZERO, Real, Term
from lemmata.numerics.formulas.declarations import Interval, Simplex, Variable

_BITS = 4_096
_MOST_COORDINATES = 14
# Where an entry that sits on an end starts, once it is set free.
_NEAR_AN_END = 5.0
_ROUNDINGS = (1, 2, 3, 4, 6, 8, 11, 14, 18, 24, 40, 80)


class _Entry(NamedTuple):
    variable: Variable
    place: int


class Chart:
    """A coordinate is the logarithm of a distance to an end, or of a weight in a distribution.

    With `pinned`, entries that sit on an end stay there. `start` is at the witness, or next to it.
    """

    def __init__(self, family: Family, goal: Goal, witness: Point, pinned: bool) -> None:
        self.family, self.goal, self.witness = family, goal, witness.with_value(family.name, ZERO)
        self.variables = [variable for variable in goal.variables if variable.name != family.name]
        starts = {}
        if sum(array.size for array in witness.values.values()) <= 3 * _MOST_COORDINATES:
            with ctx.workprec(_BITS):
                starts = dict(pair for variable in self.variables for pair in self._coordinates(variable))
        starts = {entry: u for entry, u in starts.items() if math.isfinite(u) or not (pinned or math.isnan(u))}
        self.entries = list(starts)[:_MOST_COORDINATES]
        self.start = [u if math.isfinite(u) else math.copysign(_NEAR_AN_END, u) for u in starts.values()]
        del self.start[_MOST_COORDINATES:]

    def point(self, coordinates: Sequence[Real]) -> Point:
        """The coordinates may be free variables."""
        point, chosen = self.witness, dict(zip(self.entries, coordinates))
        for variable in self.variables:
            array = point.values[variable.name].copy()
            moved = {entry.place: u for entry, u in chosen.items() if entry.variable is variable}
            if isinstance(variable.domain, Simplex) and moved:
                for number, row in enumerate(rows := _laws(variable, array)):
                    top = _largest(row)
                    weights = [
                        applied("exp", moved[place]) if place in moved else terms.divide(x, row[top])
                        for place, x in enumerate(row, start=number * rows.shape[1])
                    ]
                    total = applied("+", *weights)
                    row[:] = [applied("/", weight, total) for weight in weights]
            elif moved:
                lows, highs = self._ends(variable, point)
                for place, u in moved.items():
                    x = _placed(u, lows[place], highs[place])
                    array.flat[place] = applied("floor", applied("+", x, HALF)) if _is_integer(variable) else x
            point = point.with_value(variable.name, array)
        return point if any(map(terms.is_free, coordinates)) else meeting_equations(self.goal, point)

    def roundings(self, coordinates: Sequence[fmpq]) -> Iterator[Point]:
        """Exact points near that one, the simplest first. None has a value for the constant."""
        point = self.point(coordinates)
        candidates = (self._rounded(point, digits, snap) for digits in _ROUNDINGS for snap in (True, False))
        yield from map(self._without_constant, (meeting_equations(self.goal, rounded) for rounded in candidates))
        yield self._without_constant(point)

    def _without_constant(self, point: Point) -> Point:
        return Point(point.sizes, {name: value for name, value in point.values.items() if name != self.family.name})

    def _rounded(self, point: Point, digits: int, snap: bool) -> Point:
        for variable in self.variables:
            array = point.values[variable.name].copy()
            if isinstance(variable.domain, Simplex):
                for row in _laws(variable, array):
                    top = _largest(row)
                    row[:] = [_simple(x, ZERO, None, digits, snap) for x in row]
                    row[top] = terms.subtract(ONE, terms.total([*row[:top], *row[top + 1 :]]))
            else:
                ends = zip(array.flat, *self._ends(variable, point))
                array.flat[:] = [x if terms.is_integer(x) else _simple(x, a, b, digits, snap) for x, a, b in ends]
            point = point.with_value(variable.name, array)
        return point

    def _ends(self, variable: Variable, point: Point) -> list[list[Real]]:
        """None stands for an end that is infinite, or that moves with the constant."""
        value, shape = self.goal.exactly([point]), point.values[variable.name].shape
        return [
            [
                x if type(x) in (fmpq, Term) and not self.family.occurs_in(end) else None
                for x in np.broadcast_to(value(end).data[0, 0, 0, ...], shape).flat
            ]
            for end in variable.formulas[:2]
        ]

    def _coordinates(self, variable: Variable) -> Iterator[tuple[_Entry, float]]:
        array = self.witness.values[variable.name]
        if isinstance(variable.domain, Simplex):
            for number, row in enumerate(rows := _laws(variable, array)):
                top = _largest(row)
                for place, x in enumerate(row):
                    if place != top:
                        yield _Entry(variable, number * rows.shape[1] + place), _log(x) - _log(row[top])
            return
        for place, (x, low, high) in enumerate(zip(array.flat, *self._ends(variable, self.witness))):
            if _is_integer(variable) and low is not None and high is not None and _log(terms.subtract(high, low)) < 3:
                continue  # The refuter tries each of so few, and they may be subscripts.
            if low is None and high is None:
                yield _Entry(variable, place), float(ball(x, _BITS).asinh())
            else:
                above = 0 if low is None else _log(terms.subtract(x, low))
                yield _Entry(variable, place), above - (0 if high is None else _log(terms.subtract(high, x)))


def applied(op: str, *args: Real) -> Real:
    return apply(op, args, extended=False)


def _is_integer(variable: Variable) -> bool:
    return isinstance(variable.domain, Interval) and variable.domain.integer


def _laws(variable: Variable, array: np.ndarray) -> np.ndarray:
    """A view with one distribution in each row."""
    assert isinstance(variable.domain, Simplex)
    return array.reshape(-1, math.prod(array.shape[-variable.domain.axes :]))


def _largest(row: np.ndarray) -> int:
    return max(range(len(row)), key=lambda place: float(ball(row[place], 64)))


def _log(x: Real) -> float:
    enclosure = ball(x, _BITS)
    return float(enclosure.log()) if enclosure > 0 else -math.inf


def _placed(u: Real, low: Real, high: Real) -> Real:
    if low is None:
        return applied("sinh", u) if high is None else applied("-", high, applied("exp", terms.negate(u)))
    if high is None:
        return applied("+", low, applied("exp", u))
    return applied("+", low, applied("/", applied("-", high, low), applied("+", ONE, applied("exp", terms.negate(u)))))


def _simple(x: Real, low: Real, high: Real, digits: int, snap: bool) -> Real:
    """x with that many digits of its distance from the nearer end. With `snap`, the end itself if that is so near."""
    ends = [end for end in (low, high) if end is not None] or [ZERO]
    end = min(ends, key=lambda nearer: abs(ball(terms.subtract(x, nearer), _BITS)).mid())
    distance = ball(terms.subtract(x, end), _BITS).mid()
    if distance.is_zero() or (snap and abs(distance) < arb(10) ** -digits):
        return end
    if not distance.is_finite() or abs(float(abs(distance).log())) > 1_000:
        return x
    offset = exact_rational(distance)
    if not 1e-3 < abs(float(distance)) < 1e6:
        unit = fmpq(10) ** (math.floor(float(abs(distance).log()) / math.log(10)) + 1 - digits)
        return terms.add(end, (offset / unit + HALF).floor() * unit)
    room = abs(offset) / 10**digits
    return terms.add(end, simplest_between(offset - room, offset + room))
