"""Vectors and matrices that chance seldom gives: symmetric, semidefinite, orthogonal, projecting, or of norm 1.

Each is a small matrix of integers over one denominator, so that rounding finds the exact one again.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Batch
from lemmata.checks.refuter.sampling import Sampler
from lemmata.checks.refuter.shapes import Layout
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.effort import METER
from lemmata.numerics.formulas.declarations import Interval, Variable

_WORDS = frozenset({"psd", "det", "inv", "trace", "transpose", "matmul", "dot", "norm", "p_norm"})
_LONGEST_AXIS, _OF_EACH_KIND, _REDRAWS = 8, 24, 4


def suit(goal: Goal, layout: Layout) -> bool:
    is_small = not layout.problem and all(size <= _LONGEST_AXIS for size in layout.sizes.values())
    return is_small and not goal.claim.problem and any(given.uses & _WORDS for given in goal.givens)


def draw(sampler: Sampler, layout: Layout, count: int) -> Batch:
    return sampler.filled(Batch(count, layout.sizes, {}), partial(_meeting_hypotheses, sampler))


def _meeting_hypotheses(
    sampler: Sampler, variable: Variable, shape: tuple[int, ...], low: np.ndarray, high: np.ndarray, before: Batch
) -> np.ndarray:
    """A few draws for each instance, until one meets the hypotheses that need no later variable."""
    goal, rng, name = sampler.goal, sampler.rng, variable.name
    known = {name, *before.sizes, *before.values}
    givens = [given for given in goal.givens if name in given.variables and given.variables <= known]
    is_special = isinstance(variable.domain, Interval) and 1 < len(shape) < 4 and max(shape[1:]) <= _LONGEST_AXIS
    if is_special:
        METER.spend(2_000)
        pool, own = _special(shape[1:]), [given for given in givens if given.variables.isdisjoint(before.values)]
        fitting = pool[_meet(goal, own, Batch(len(pool), before.sizes, {name: pool}))]
        pool = fitting if len(fitting) else pool

    def drawn() -> np.ndarray:
        if not is_special:
            return sampler.fresh(variable, shape, low, high, before, plain=True)
        values = pool[rng.integers(len(pool), size=shape[0])]
        # A hypothesis on two arrays is often about their difference.
        for other in [other for other in before.values.values() if other.shape == shape and givens][-1:]:
            sign = rng.choice([0, 0, 0, 1, 1, -1], size=(shape[0], *[1] * (len(shape) - 1)))
            values = np.where(sign, other + sign * values, values)
        return values

    values = drawn()
    for _ in range(_REDRAWS if givens else 0):
        if (met := _meet(goal, givens, before.with_values({name: values}))).all():
            break
        values = np.where(met.reshape(-1, *[1] * (len(shape) - 1)), values, drawn())
    return values


def _meet(goal: Goal, givens: list[Expr], batch: Batch) -> np.ndarray:
    value, met = goal.in_floats(batch), np.ones(batch.count, dtype=bool)
    for given in givens:
        truth = value.arrays.fold("all", value(given)).data[:, 0, 0]
        met &= (truth != 0) & ~np.isnan(truth.real)
    return met


@cache
def _special(shape: tuple[int, ...]) -> np.ndarray:
    rng = np.random.default_rng(shape)
    kinds = _vectors if len(shape) == 1 else _matrices
    return np.array([array for _ in range(_OF_EACH_KIND) for array in kinds(rng, *shape)]) + 0.0


def _integers(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Not all 0."""
    found = rng.choice([0, 0, 1, 1, -1, 2, -2, 3][: rng.choice([4, 5, 8])], size=shape)
    found.flat[rng.integers(found.size)] += not found.any()
    return found


def _orthogonal(rng: np.random.Generator, size: int) -> tuple[np.ndarray, int]:
    """Its numerators and their denominator: a reflection, with its rows in any order and of any signs."""
    v = _integers(rng, size)
    reflection = v @ v * np.eye(size, dtype=int) - 2 * np.outer(v, v)
    return rng.permutation(reflection) * rng.choice([1, 1, -1], size=(size, 1)), v @ v


def _vectors(rng: np.random.Generator, size: int) -> Iterator[np.ndarray]:
    v, (rows, denominator) = _integers(rng, size), _orthogonal(rng, size)
    yield from (v, v, v / np.abs(v).sum(), v / np.abs(v).max(), rows[0] / denominator)
    yield np.eye(size)[rng.integers(size)]


def _matrices(rng: np.random.Generator, rows: int, columns: int) -> Iterator[np.ndarray]:
    plain, (turn, denominator) = _integers(rng, rows, columns), _orthogonal(rng, max(rows, columns))
    yield from (plain, turn[:rows, :columns] / denominator)
    if rows != columns:
        return
    factor, u, v, identity = (
        _integers(rng, rows, int(rng.integers(rows)) + 1),
        _integers(rng, rows),
        _integers(rng, rows),
        np.eye(rows, dtype=int),
    )
    gram = factor @ factor.T
    yield from (plain + plain.T, plain - plain.T, np.diag(u), np.triu(plain, 1), np.outer(u, u))
    yield from (gram, gram + identity, gram / np.trace(gram), np.diag(u * u))
    # Projections: onto a line, onto what is perpendicular to it, and aslant.
    yield from (np.outer(u, u) / (u @ u), (u @ u * identity - np.outer(u, u)) / (u @ u), np.outer(u, v) / (u @ v or 1))
