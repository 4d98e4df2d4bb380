"""How close each instance of a batch comes to breaking a goal, in floats."""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np

from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Batch
from lemmata.numerics.core.expressions import Compare
from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.arrays import ShapeVaries
from lemmata.numerics.evaluation.interpreter import Interpreter
from lemmata.numerics.evaluation.packed import EPSILON
from lemmata.numerics.evaluation.values import CONTEXT, with_rank

# Of a batch whose instances have arrays of different lengths.
_MOST_ALONE = 40


@dataclass(frozen=True)
class Margins:
    """One entry per instance. `scores` has three measures of the slack, each with the noise counted in its favour."""

    feasible: np.ndarray
    violated: np.ndarray
    unsure: np.ndarray
    undefined: np.ndarray
    counted: np.ndarray
    scores: np.ndarray

    @property
    def relative(self) -> np.ndarray:
        return self.scores[:, 0]

    def take(self, rows: np.ndarray) -> Margins:
        return Margins(*[getattr(self, part.name)[rows] for part in fields(self)])

    @staticmethod
    def joined(parts: list[Margins]) -> Margins:
        return Margins(*[np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Margins)])


def margins(goal: Goal, batch: Batch, interpreter: Interpreter | None = None) -> Margins:
    try:
        return _margins(goal, batch, interpreter or goal.in_floats(batch))
    except ShapeVaries:
        # Floats may not agree even on one instance's lengths, which the exact evaluation then has to settle.
        unsure = np.ones(batch.count, dtype=bool)
        lost = Margins(unsure, ~unsure, unsure, unsure, ~unsure, np.full((batch.count, 3), np.inf))
        if batch.count == 1:
            return lost
        first = [margins(goal, batch.take([row])) for row in range(min(batch.count, _MOST_ALONE))]
        return Margins.joined([*first, lost.take(np.arange(len(first), batch.count))])


def _margins(goal: Goal, batch: Batch, value: Interpreter) -> Margins:
    allowed = np.ones((batch.count, 1, 1), dtype=bool)
    for array in batch.values.values():
        allowed &= np.isfinite(array).reshape(batch.count, 1, 1, -1).all(axis=-1)
    lost, doubtful = np.zeros_like(allowed), np.zeros_like(allowed)
    for condition in (*goal.size_conditions, *goal.givens):
        truth = value.arrays.fold("all", value(condition)).data
        allowed, lost, doubtful = allowed & (truth != 0), lost | np.isnan(truth.real), doubtful | (truth.imag > 0)
    nothing = np.zeros(batch.count, dtype=bool)
    if not allowed.any():
        return Margins(nothing, nothing, nothing, nothing, nothing, np.full((batch.count, 3), np.inf))
    sides = [value(goal.left), value(goal.right)]
    rank = len(value.arrays.common([side for side in sides if side.shape] or sides).shape)
    left, right = (with_rank(side.data, rank) for side in sides)
    if batch.problems and max(data.shape[1:CONTEXT] != (1, 1) for data in (left, right, allowed)):
        allowed = allowed & batch.problems.space.possible
    allowed, lost, doubtful = (with_rank(mask, rank) for mask in (allowed, lost, doubtful))
    METER.spend(150 + 0.06 * np.broadcast(left, right, allowed).size)
    with np.errstate(all="ignore"):
        slack, noise = slack_of(goal, left.real, right.real), 2 * (left.imag + right.imag)
        undefined = np.isnan(left.real) | np.isnan(right.real) | lost
        sure = (np.abs(slack) > noise) | (noise == 0)
        failing = ((slack < 0) | ((slack == 0) & goal.strict)) & sure & ~undefined
        size = np.abs(left.real) + np.abs(right.real)
        agreeing = (goal.operator == "==") & (noise < 1e-6 * (1 + size))
        counted = (
            (sure | agreeing) & ~failing & ~undefined & ~doubtful & np.isfinite(size) & _telling(goal, value, rank)
        )
        padded = slack + noise
        scores = [padded / (size + noise + 1e-300), padded / (noise / EPSILON + 1e-300), padded]
        scores = [np.where(np.isinf(slack) & sure, np.sign(slack), score) for score in scores]
        usable = allowed & (failing | (_telling(goal, value, rank) & ~undefined))

    def anywhere(mask: np.ndarray) -> np.ndarray:
        return (mask & allowed).reshape(batch.count, -1).any(axis=1)

    least = [
        np.where(usable & ~np.isnan(score), score, np.inf).reshape(batch.count, -1).min(axis=1) for score in scores
    ]
    violated = anywhere(failing)
    unsure = anywhere(~sure & ~undefined) | (violated & ~anywhere(failing & ~doubtful))
    return Margins(
        anywhere(allowed), violated, unsure, anywhere(undefined), anywhere(counted) & ~violated, np.stack(least, 1)
    )


def slack_of(goal: Goal, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    difference = np.where(left == right, 0, right - left)
    if goal.operator in ("==", "!="):
        return np.abs(difference) * (-1 if goal.operator == "==" else 1)
    return difference if goal.operator[0] == "<" else -difference


def _telling(goal: Goal, value: Interpreter, rank: int) -> np.ndarray | bool:
    """A bound on a probability says nothing if its level is beyond [0, 1], or if its threshold is infinite."""
    if goal.probability_sides is None:
        return True
    chance, level, above = goal.probability_sides
    height = with_rank(value(level).data.real, rank)
    telling = height < 1 if above else height > 0
    if isinstance(event := chance.parts[0], Compare):
        for side in event.args:
            finite = np.isfinite(value(side).data.real)
            telling = telling & with_rank(finite.reshape(len(finite), 1, 1, -1).any(axis=-1), rank)
    return telling
