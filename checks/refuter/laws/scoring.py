"""How close each law of a batch comes to breaking a goal, in floats."""

from __future__ import annotations

import numpy as np

from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Batch
from lemmata.checks.refuter.laws.family import Family
from lemmata.checks.refuter.margins import Margins, slack_of
from lemmata.numerics.core import expressions as ex
from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.interpreter import Interpreter
from lemmata.numerics.evaluation.packed import EPSILON
from lemmata.numerics.evaluation.values import with_rank

MEASURES = 3
# The last measure, which compares exponents in a bound on a probability, and is the plain slack in any other.
OF_TAILS = 2
# The hypotheses hold only to within rounding, so a violation must stand well clear of it.
_CLEARANCE = 1e4
_MOST_NOISE = 1e-8


def scored(family: Family, goal: Goal, batch: Batch) -> Margins:
    """`goal` is the family's own, or another on the same domain."""
    value = family.in_floats(batch)
    feasible, lost = _meets_hypotheses(family, value, batch)
    if not feasible.any():
        return unscored(batch.count)
    sides = [value(goal.left), value(goal.right)]
    rank = len(value.arrays.common([side for side in sides if side.shape] or sides).shape)
    left, right = (
        np.broadcast_to(data, (batch.count, *data.shape[1:])).reshape(batch.count, -1)
        for data in np.broadcast_arrays(*[with_rank(side.data, rank) for side in sides])
    )
    METER.spend(250 + 0.15 * left.size)
    slack, noise = slack_of(goal, left.real, right.real), _CLEARANCE * (left.imag + right.imag)
    size, padded = np.abs(left.real) + np.abs(right.real), slack + noise
    undefined = lost | np.isnan(size).any(axis=1)
    sure = (np.abs(slack) > noise) | (noise == 0)
    violated = (((slack < 0) | ((slack == 0) & goal.strict)) & sure).any(axis=1) & ~undefined
    telling = np.isfinite(size) & np.isfinite(noise) & _says_something(goal, left.real, right.real)
    # Two sides near 1 may be far apart as exponents, which is what a bound on a tail is about.
    exponents = np.abs(np.log(np.abs(left.real))) + np.abs(np.log(np.abs(right.real)))
    ratio = np.sign(padded) * np.log1p(np.abs(padded) / np.minimum(np.abs(left.real), np.abs(right.real)))
    relative = padded / (size + noise + 1e-300)
    third = ratio / (exponents + 1e-9) if _tail_side(goal) else padded
    measures = relative, padded / (noise / _CLEARANCE / EPSILON + 1e-300), third
    # Where the sides agree to within rounding there is nothing to descend on.
    usable = (feasible & ~undefined)[:, None] & telling & sure & ((slack != 0) | goal.strict)
    scores = np.stack([np.where(usable & ~np.isnan(x), x, np.inf).min(axis=1) for x in measures], axis=1)
    counted = feasible & ~undefined & ~violated & (telling & (sure | (noise < 1e-6 * (1 + size)))).any(axis=1)
    return Margins(feasible, violated & feasible, ~sure.all(axis=1) & feasible, undefined & feasible, counted, scores)


def unscored(count: int) -> Margins:
    """Of instances outside the domain."""
    nothing = np.zeros(count, dtype=bool)
    return Margins(nothing, nothing, nothing, nothing, nothing, np.full((count, MEASURES), np.inf))


def _meets_hypotheses(family: Family, value: Interpreter, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
    """Also where one of them is undefined."""
    feasible, lost = np.ones(batch.count, dtype=bool), np.zeros(batch.count, dtype=bool)
    for array in batch.values.values():
        feasible &= np.isfinite(array).reshape(batch.count, -1).all(axis=1)
    for comparison in family.comparisons:
        gap = comparison.at(value)
        feasible &= ~(comparison.fails(gap) | (gap.imag > _MOST_NOISE)).any(axis=1)
        lost |= np.isnan(gap.real).any(axis=1)
    for condition, indices in family.other_conditions:
        if feasible.any():
            truth = value(condition, indices).data
            # Two sides that agree to within rounding may be equal, but then they do not differ.
            holds = truth.real != 0 if _has_inequation(condition) else truth != 0
            feasible &= holds.reshape(len(truth), -1).all(axis=1)
            lost |= np.isnan(truth.real).reshape(len(truth), -1).any(axis=1)
    return feasible, lost


def _has_inequation(condition: ex.Expr) -> bool:
    return any(isinstance(x, ex.Compare) and {"<", ">", "!="} & {*x.operators} for x in ex.walk(condition))


def _tail_side(goal: Goal) -> ex.Expr | None:
    """The smaller side, if it is a probability."""
    side = goal.left if goal.operator[0] == "<" else goal.right if goal.operator[0] == ">" else None
    return side if isinstance(side, ex.Mean) and side.args[0].sort.is_condition else None


def _says_something(goal: Goal, left: np.ndarray, right: np.ndarray) -> np.ndarray | bool:
    """No probability is above 1."""
    side = _tail_side(goal)
    return True if side is None else (right if side is goal.left else left) < 1
