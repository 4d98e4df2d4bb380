"""What a goal does at exact points. Every verdict of the refuter rests on this module."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from flint import arb, fmpq

from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Point
from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.arrays import ShapeError
from lemmata.numerics.evaluation.interpreter import Interpreter
from lemmata.numerics.evaluation.values import CONTEXT, with_rank
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.balls import ball
from lemmata.numerics.exact.operations import apply
from lemmata.numerics.exact.signs import FIRST_PRECISION, as_integer, compare, sign
from lemmata.numerics.exact.terms import Failure, Infinity, Real, Undefined, Unknown
from lemmata.numerics.formulas.declarations import Simplex

# From the most telling to the least. A "tie" is two sides that no precision told apart and no algebra made equal.
KINDS = ("undefined", "violated", "unknown", "tie", "holds", "outside")
_ALLOWED_ORDERS = {"<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}, "==": {0}, "!=": {-1, 1}}


@dataclass(frozen=True)
class Outcome:
    point: Point
    kind: str
    left: Real = None
    right: Real = None
    # The slack as a fraction of the sides' size; infinite if a side is.
    closeness: float = math.inf
    failure: Failure | None = None
    # Which sample, hypothesis or entry decided it.
    where: str = ""

    @property
    def breaks(self) -> bool:
        return self.kind in ("undefined", "violated")


def outcomes(goal: Goal, points: Sequence[Point]) -> list[Outcome]:
    groups = groupby(points, key=lambda point: (point.sizes, id(point.problem), id(point.law)))
    return [outcome for _, group in groups for outcome in _confirmed(goal, list(group))]


def _confirmed(goal: Goal, points: list[Point]) -> list[Outcome]:
    """A point that breaks the goal is evaluated again, alone, so that no other has a say in the verdict."""
    if len(points) > 1:
        with suppress(ShapeError):
            together = _of_one_shape(goal, points)
            return [_of_one_shape(goal, [outcome.point])[0] if outcome.breaks else outcome for outcome in together]
    return [_of_one_shape(goal, [point])[0] for point in points]


def in_domain(goal: Goal, point: Point) -> bool:
    return all(entry is True for entry in _domain_status(goal, goal.exactly([point]), [point]).flat)


def _of_one_shape(goal: Goal, points: list[Point]) -> list[Outcome]:
    value = goal.exactly(points)
    status = _domain_status(goal, value, points)
    inside = [any(entry is not False for entry in row.flat) for row in status]
    if not all(inside):
        kept = iter(outcomes(goal, [point for point, keep in zip(points, inside) if keep]))
        return [next(kept) if keep else Outcome(point, "outside") for point, keep in zip(points, inside)]
    sides = [value(goal.left), value(goal.right)]
    shaped = value.arrays.common([side for side in sides if side.shape] or sides)
    left, right, status = np.broadcast_arrays(
        *[with_rank(x, len(shaped.shape)) for x in (*[s.data for s in sides], status)]
    )
    pointwise = left.shape[1:CONTEXT] != (1, 1)
    places = list(np.ndindex(left.shape[1:]))
    if pointwise and points[0].problem:
        possible = goal.space(points[0].problem).possible[0]
        for axis in (0, 1):
            possible = possible.any(axis=axis, keepdims=True) if left.shape[1 + axis] == 1 else possible
        places = [place for place in places if possible[place[:2]]]
    decided = []
    for row, point in enumerate(points):
        METER.spend(100 + 40 * len(places))
        entries = [(_at(goal, point, status[row][at], left[row][at], right[row][at]), at) for at in places]
        worst, place = min(entries, key=lambda entry: (KINDS.index(entry[0].kind), entry[0].closeness))
        where = _describe(goal, point, place, left.shape[1:], shaped.sequences)
        decided.append(Outcome(point, worst.kind, worst.left, worst.right, worst.closeness, worst.failure, where))
    return decided


def _domain_status(goal: Goal, value: Interpreter, points: list[Point]) -> np.ndarray:
    """For each point, sample and hypothesis: True inside the domain, False outside, or a Failure."""
    status = np.array([_of_right_kind(goal, point) for point in points], dtype=object).reshape(-1, 1, 1)
    for condition in goal.domain_conditions:
        if any(entry is not False for entry in status.flat):
            status = np.frompyfunc(_meet, 2, 1)(status, value.arrays.fold("all", value(condition)).data)
    if points[0].law:
        return np.array([_at_every_outcome(row) for row in status], dtype=object).reshape(-1, 1, 1)
    return status


def _at_every_outcome(status: np.ndarray) -> bool | Failure:
    """A law meets its hypotheses as a whole, whereas those on a learning problem select samples."""
    return min(status.flat, key=lambda entry: (entry is not False, not isinstance(entry, Unknown), entry is True))


def _meet(status: bool | Failure, truth: Real) -> bool | Failure:
    if status is False or terms.is_zero(truth):
        return False
    if type(truth) is fmpq or isinstance(status, Unknown):
        return status
    return truth if isinstance(truth, Failure) else Unknown("precision ran out on a hypothesis")


def _of_right_kind(goal: Goal, point: Point) -> bool:
    if goal.random_variables and not (point.law and is_law(point.law.probabilities)):
        return False
    if point.law and point.law.rows and not goal.suits_iid_rows:
        return False
    for variable in goal.statement.variables:
        array = (point.law.values if point.law and variable.is_random else point.values)[variable.name]
        if isinstance(domain := variable.domain, Simplex):
            METER.spend(2 * array.size)
            if any(sign(x) not in ((1,) if domain.positive else (0, 1)) for x in array.flat):
                return False
            laws = array.reshape(-1, math.prod(array.shape[-domain.axes :])).tolist()
            if any(compare(apply("+", law, extended=False), terms.ONE) != 0 for law in laws):
                return False
        elif domain.integer and any(as_integer(x) is None for x in array.flat):
            return False
    return True


def is_law(probabilities: np.ndarray) -> bool:
    return all(type(x) is fmpq and x > 0 for x in probabilities.flat) and probabilities.sum() == 1


def _at(goal: Goal, point: Point, status: bool | Failure, left: Real, right: Real) -> Outcome:
    if status is False:
        return Outcome(point, "outside")
    failures = [x for x in (status, left, right) if isinstance(x, Failure)]
    if failures:
        # Where a hypothesis is not known to hold, an undefined side is no error.
        failure = failures[0] if failures[0] is status else max(failures, key=lambda x: isinstance(x, Undefined))
        return Outcome(point, "undefined" if isinstance(failure, Undefined) else "unknown", failure=failure)
    if Infinity in (type(left), type(right)):
        order, closeness = compare(left, right), math.inf
    else:
        difference = terms.subtract(left, right)
        order = sign(difference)
        if order:  # This narrows the ball of a side in which much cancels.
            sign(left), sign(right)
        gap, size = ball(difference, FIRST_PRECISION), sum(abs(ball(x, FIRST_PRECISION)) for x in (left, right))
        if order is None and not (gap.is_finite() and gap.rad() < (1 + arb(size).abs_upper()) * 2.0**-50):
            return Outcome(point, "unknown", failure=Unknown("precision ran out on the difference of the sides"))
        closeness = max(float((abs(gap.mid()) / arb(size).abs_upper()).mid()), 1e-300) if order else 0
    if order is None:
        return Outcome(point, "tie", left, right, 0)
    if order in _ALLOWED_ORDERS[goal.operator]:
        return Outcome(point, "holds", left, right, closeness)
    return Outcome(point, "violated", left, right, -closeness)


def _describe(goal: Goal, point: Point, place: tuple[int, ...], shape: tuple[int, ...], sequences: bool) -> str:
    parts, entry = [], [index + 1 for index in place[2:]]
    if point.law and shape[0] > 1:
        parts.append(f"outcome {place[0] + 1}")
    if point.problem:
        rows = goal.space(point.problem).rows
        if shape[0] > 1 or sequences:
            parts.append(
                f"the counts {point.problem._matrix(rows[entry.pop() - 1 if sequences else place[0]]).tolist()}"
            )
        if shape[1] > 1:
            parts.append(f"hypothesis {place[1] + 1}")
    return " and ".join([*parts, f"entry {entry}"] if entry else parts)
