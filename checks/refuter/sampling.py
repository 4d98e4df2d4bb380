"""Drawing instances: at landmarks and ends, on every scale, near diagonals, and as structured arrays."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from lemmata.checks.refuter import problems
from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Batch
from lemmata.checks.refuter.landmarks import Landmarks
from lemmata.checks.refuter.shapes import Layout
from lemmata.numerics.effort import METER
from lemmata.numerics.errors import InputError
from lemmata.numerics.evaluation.float_solvers import stretch
from lemmata.numerics.evaluation.values import CONTEXT
from lemmata.numerics.formulas.declarations import Interval, Simplex, Variable

LARGEST, SMALLEST = 1e300, 1e-300
# Given a variable, the shape of its values, its ends, and the variables before it.
Choice = Callable[[Variable, tuple[int, ...], np.ndarray, np.ndarray, Batch], np.ndarray]


class NoSuchShape(Exception):
    """An array would have no entries at these sizes."""


class Sampler:
    def __init__(self, goal: Goal, rng: np.random.Generator, tame: bool = False) -> None:
        """`tame` keeps to moderate scales. Among many variables, one would else nearly always be extreme."""
        self.goal, self.rng, self.tame = goal, rng, tame
        self.landmarks = Landmarks(goal)
        self.fixed = problems.Problems.of(goal.claim.problem, fixed=True) if goal.claim.problem else None
        self._constant_ends: dict[str, tuple[np.ndarray, np.ndarray]] = {}

    def draw(self, layout: Layout, count: int, plain: bool = False) -> Batch:
        """`plain` keeps to landmarks and ends."""
        drawn = problems.draw(layout.problem, count, self.rng, plain) if layout.problem else self.fixed
        return self.filled(Batch(count, layout.sizes, {}, drawn), partial(self.fresh, plain=plain and count > 8))

    def filled(self, batch: Batch, choose: Choice) -> Batch:
        """Give each variable in turn the chosen values, brought inside its range."""
        done = Batch(batch.count, batch.sizes, {}, batch.problems)
        for variable in self.goal.variables:
            known = batch.values.get(variable.name)
            shape = (batch.count, *self.shape(variable, done)) if known is None else known.shape
            METER.spend(600 + 0.55 * math.prod(shape))
            low, high = self.ends(variable, done)
            with np.errstate(all="ignore"):
                done = done.with_values(
                    {variable.name: inside(variable, choose(variable, shape, low, high, done), low, high)}
                )
        return done

    def shape(self, variable: Variable, batch: Batch) -> tuple[int, ...]:
        if not variable.shape:
            return ()
        value = self.goal.in_floats(Batch(batch.count, batch.sizes, {}, batch.problems))
        lengths = [value.arithmetic.as_integers(value(size).data) for size in variable.shape]
        if not all(whole.all() and length.size == 1 for length, whole in lengths):
            raise InputError(f"the size of {variable.name} is not a fixed integer")
        shape = tuple(length.item() for length, _ in lengths)
        if min(shape) < 1:
            raise NoSuchShape
        METER.spend(0.01 * batch.count * math.prod(shape))  # Before any memory is asked for.
        return shape

    def ends(self, variable: Variable, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        """Shaped to broadcast against the variable's values."""
        domain = variable.domain
        if isinstance(domain, Simplex):
            return np.zeros(1), np.full(1, np.inf)
        if variable.name in self._constant_ends:
            return self._constant_ends[variable.name]
        value = self.goal.in_floats(batch)
        ends = [value(end).data.real for end in (domain.low, domain.high)]
        if any(end.shape[1:CONTEXT] != (1, 1) or end.ndim - CONTEXT not in (0, len(variable.shape)) for end in ends):
            raise InputError(f"an end of the range of {variable.name} is random, or an array of another shape")
        low, high = (end.reshape(len(end), *(end.shape[CONTEXT:] or [1] * len(variable.shape))) for end in ends)
        if not any(end.variables or end.uses_problem for end in (domain.low, domain.high)):
            self._constant_ends[variable.name] = low, high
        return low, high

    def fresh(
        self,
        variable: Variable,
        shape: tuple[int, ...],
        low: np.ndarray,
        high: np.ndarray,
        before: Batch,
        plain: bool = False,
    ) -> np.ndarray:
        rng, each = self.rng, (shape[0], *[1] * (len(shape) - 1))
        simplex = isinstance(variable.domain, Simplex)
        values = self._weights(shape, plain) if simplex else self._numbers(shape, low, high, plain)
        if len(shape) > 1:
            values = self._structured(values, low, high, plain)
        kin = [
            before.values[other.name]
            for other in self.goal.variables
            if other.name in before.values and before.values[other.name].shape == shape
            if isinstance(other.domain, Simplex) == simplex
        ]
        if kin:
            near = self._near(kin[rng.integers(len(kin))] if len(shape) > 1 else _one_of(kin, rng), simplex, plain)
            values = np.where((rng.random(each) < 0.3) & (near >= low) & (near <= high), near, values)
        others = [array for array in before.values.values() if array.shape == shape]
        if others and len(shape) > 1:
            following = self._following(others[rng.integers(len(others))], low, high, simplex, plain)
            values = np.where((rng.random(each) < 0.2) & np.isfinite(following), following, values)
        if before.problems and len(shape) > 1:
            values = self._matched(values, low, high, before.problems, simplex)
        return values

    def _following(
        self, other: np.ndarray, low: np.ndarray, high: np.ndarray, simplex: bool, plain: bool
    ) -> np.ndarray:
        """Rising or falling with another array, across the whole range: weights that follow a law, say."""
        rng, each = self.rng, (len(other), *[1] * (other.ndim - 1))
        least, most = other.min(axis=-1, keepdims=True), other.max(axis=-1, keepdims=True)
        share = (other - least) / (most - least)
        share = np.clip(0.5 + (share - 0.5) * rng.choice([1, 1, 2, 50, -1, -50], size=each), 0, 1)
        if not plain:
            share = np.abs(share - rng.random(other.shape) * 10.0 ** -rng.uniform(0.5, 4, each))
        if simplex:
            return share
        return np.where(np.isfinite(high - low), low + (high - low) * share, stretch(6 * share - 3, low, high))

    def _matched(
        self, values: np.ndarray, low: np.ndarray, high: np.ndarray, drawn: problems.Problems, simplex: bool
    ) -> np.ndarray:
        """For some instances, and always the first: the uniform prior, or the loss that the hypotheses suggest."""
        chosen = self.rng.random((len(values), *[1] * (values.ndim - 1)))
        chosen[0] = 0
        if simplex:
            return np.where(chosen < 0.25, 1, values)
        tables = drawn.hypotheses
        if values.shape[1:] != tables.shape[1:] or not np.isfinite(high - low).all():
            return values
        loss = np.where(chosen < 0.3, tables < tables.max(axis=-1, keepdims=True), 1 - tables)
        return np.where(chosen < 0.45, low + (high - low) * loss, values)

    def _numbers(self, shape: tuple[int, ...], low: np.ndarray, high: np.ndarray, plain: bool) -> np.ndarray:
        rng, each = self.rng, (shape[0], *[1] * (len(shape) - 1))
        end = np.where(rng.random(shape) < 0.5, low, high)
        landmark = self.landmarks.draw(rng, shape, np.nanmin(low, initial=np.inf), np.nanmax(high, initial=-np.inf))
        between = stretch(np.log(rng.choice([1, 1, 1, 2, 1 / 2, 3, 1 / 3, 9, 1 / 9], size=shape)), low, high)
        landmark = np.where((landmark >= low) & (landmark <= high), landmark, between)
        anchor = np.where(
            np.isfinite(end) & (rng.random(shape) < rng.choice([0.15, 0.15, 0.9], size=each)), end, landmark
        )
        if plain:
            return anchor
        reach = rng.choice([0.5, 1, 1, 2, 5] if self.tame else [1, 2, 2, 5, 12, 40, 150, 690], size=each)
        spread = stretch(reach * rng.uniform(-1, 1, shape) * np.where(reach < 3, 2, 1), low, high)
        unit = np.where(anchor == 0, np.minimum(high - low, 1), np.minimum(np.abs(anchor), high - low))
        digits = (
            rng.choice([4, 4, 8, 14], size=each)
            * rng.random(shape)
            * np.where(anchor == 0, rng.choice([1, 1, 1, 20], size=each), 1)
        )
        offset = (
            unit
            * 10.0**-digits
            * np.where(anchor >= high, -1, np.where(anchor <= low, 1, rng.choice([-1, 1], size=shape)))
        )
        mode = np.where(rng.random(each) < 0.5, rng.random(each), rng.random(shape))
        return np.select([mode < 0.2, mode < 0.5], [anchor, anchor + offset], spread)

    def _weights(self, shape: tuple[int, ...], plain: bool) -> np.ndarray:
        rng, each = self.rng, (shape[0], *[1] * (len(shape) - 1))
        small = rng.choice([0, 0, 1, 1, 1, 1, 2, 2, 3, 4, 9], size=shape).astype(float)
        if plain:
            return small
        spread = np.exp(rng.choice([0.01, 0.3, 1, 1, 2, 4, 12, 60], size=each) * rng.normal(size=shape))
        return np.where(
            rng.random(each) < 0.2, small, spread * (rng.random(shape) > rng.choice([0, 0, 0, 0.3], size=each))
        )

    def _structured(self, values: np.ndarray, low: np.ndarray, high: np.ndarray, plain: bool) -> np.ndarray:
        """Along each axis: constant, a spike, two or three levels, alternating, sorted, or a power or geometric law."""
        rng, count = self.rng, len(values)
        for axis, length in enumerate(values.shape[1:], start=1):
            place = np.arange(length)
            first, second = (rng.integers(0, length + 1, (count, 1)) for _ in range(2))
            patterns = [
                0 * place,
                place > 0,
                place >= first,
                place >= length // 2,
                (place >= first) * 1 + (place >= second),
                place % 2,
            ]
            kind = rng.integers(0, 2 * len(patterns) - 2 * (length > 4), (count, 1))
            chosen = np.select(
                [kind == k for k in range(len(patterns))], [np.minimum(p, length - 1) for p in patterns], place
            )
            along = [count if k == 0 else length if k == axis else 1 for k in range(values.ndim)]
            each = (count, *[1] * (values.ndim - 1))
            values = np.take_along_axis(values, chosen.reshape(along), axis=axis)
            values = np.where(rng.random(each) < 0.1, np.sort(values, axis=axis), values)
            if not plain:
                course = np.where(rng.random((count, 1)) < 0.5, np.log1p(place), place * min(1, 40 / length))
                slope = rng.choice([-2, -1, -0.5, 0.5, 1, 2], size=(count, 1))
                values = np.where(rng.random(each) < 0.08, stretch((slope * course).reshape(along), low, high), values)
        return values

    def _near(self, other: np.ndarray, simplex: bool, plain: bool) -> np.ndarray:
        rng, each = self.rng, (len(other), *[1] * (other.ndim - 1))
        kind = rng.random(each)
        images = [np.flip(other, -1), np.roll(other, 1, -1)] if simplex else [-other, 1 - other, 1 / other, 2 * other]
        other = np.select([kind < 0.08 * (k + 1) for k in range(len(images))], images, other)
        if plain:
            return other
        noise = np.where(rng.random(each) < 0.5, rng.normal(size=other.shape), rng.choice([-1, 1], size=other.shape))
        step = 10.0 ** -(rng.choice([3, 3, 6, 12], size=each) * rng.random(each)) * noise * (rng.random(each) < 0.95)
        return np.abs(other * (1 + step)) if simplex else other + step * np.where(rng.random(each) < 0.6, other, 1)


def _one_of(options: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    return np.stack(options)[rng.integers(len(options), size=len(options[0])), np.arange(len(options[0]))]


def inside(variable: Variable, values: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The nearest values in the range; nan where the range is empty."""
    domain = variable.domain
    if not isinstance(domain, Interval):
        axes = tuple(range(-domain.axes, 0))
        weights = np.clip(np.nan_to_num(values), 0, LARGEST)
        weights = np.where(weights.sum(axis=axes, keepdims=True) > 0, weights, 1)
        weights = weights / weights.max(axis=axes, keepdims=True)
        weights = np.where(weights > 0, np.maximum(weights, 1e-200), 1e-3 * domain.positive)
        return weights / weights.sum(axis=axes, keepdims=True)
    if domain.integer:
        low = np.ceil(low) if domain.low_closed else np.floor(low) + 1
        high = np.floor(high) if domain.high_closed else np.ceil(high) - 1
        values = np.rint(values)
    else:
        room = np.minimum(high - low, np.maximum(np.abs(values), 1)) / 100
        if not domain.low_closed:  # A landmark on an open end becomes a plain number beside it.
            values, low = (
                np.where(values <= low, low + room, values),
                low + np.maximum(4 * np.abs(np.spacing(np.nan_to_num(low, neginf=0))), SMALLEST),
            )
        if not domain.high_closed:
            values, high = (
                np.where(values >= high, high - room, values),
                high - np.maximum(4 * np.abs(np.spacing(np.nan_to_num(high, posinf=0))), SMALLEST),
            )
    values = np.clip(np.clip(np.nan_to_num(values), -LARGEST, LARGEST), low, high)
    return np.where(low <= high, values, np.nan)
