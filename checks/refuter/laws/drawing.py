"""Fresh instances of a family, and neighbours of given ones. Neither need meet the hypotheses yet."""

from __future__ import annotations

import numpy as np

from lemmata.checks.refuter.instances import Batch
from lemmata.checks.refuter.laws.family import LEVELS, WEIGHTS, Family
from lemmata.checks.refuter.sampling import inside
from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.float_solvers import stretch
from lemmata.numerics.formulas.declarations import Simplex

# Of each instance: which threshold is held at an attained value, at which outcome, and on which side (0 for none).
PINS = "#pins"
# Past these, a descent would only chase rounding errors.
_LARGEST, _LEAST_WEIGHT = 1e7, 1e-9


def drawn(family: Family, count: int, like: Batch | None = None) -> Batch:
    """The first third keeps to simple numbers, and holds no threshold. One instance `like` may lend its parameters."""
    rng, design = family.sampler.rng, family.design
    is_plain = (np.arange(count) < count / 3)[:, None]
    batch = family.fixed(like).take([0] * count) if like else Batch(count, design.sizes, {})
    for variable in () if like else family.goal.variables:
        shape = (count, *family.sampler.shape(variable, batch))
        low, high = family.sampler.ends(variable, batch)
        flat_low, flat_high = (np.broadcast_to(end, shape).reshape(count, -1) for end in (low, high))
        numbers = _numbers(family, flat_low, flat_high, is_plain, at_ends=0.08)
        if not isinstance(variable.domain, Simplex) and variable.domain.integer:
            near_end = flat_low + rng.choice([0, 1, 1, 1, 2, 2, 3, 5], size=numbers.shape)
            numbers = np.where(np.isfinite(near_end) & (rng.random(numbers.shape) < 0.7), near_end, numbers)
        numbers = np.where(rng.random((count, 1)) < (1 if design.rows else 0.5), numbers[:, :1], numbers)
        batch = batch.with_values({variable.name: inside(variable, numbers.reshape(shape), low, high)})
    pins = _pins(family, count) * ~is_plain
    return batch.with_values(
        {LEVELS: _levels(family, batch, is_plain), WEIGHTS: _weights(family, is_plain), PINS: pins}
    )


def moved(family: Family, batch: Batch, earlier: Batch) -> Batch:
    """`earlier` is where each instance last came from."""
    rng, count = family.sampler.rng, batch.count
    step = 10.0 ** rng.uniform(-2.3, 0.5, (count, 1))
    numbers = sum(
        min(array[0].size, 1 if family.design.rows else array.size)
        for name, array in batch.values.items()
        if name != PINS
    )
    share = rng.choice([1.2 / numbers, 2.5 / numbers, 0.5, 1], size=(count, 1))
    onwards = np.where(rng.random((count, 1)) < 0.15, 2.0 ** rng.uniform(-1, 2, (count, 1)), 0)

    def nudged(table: str, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        x, previous = (source.values[table].reshape(count, -1) for source in (batch, earlier))
        METER.spend(250 + 0.25 * x.size)
        noise, kind = step * rng.normal(size=x.shape), rng.random(x.shape)
        noise = np.where(rng.random((count, 1)) < 0.15, noise[:, :1], noise)
        # Steps are multiples of the distance to an anchor, so that they suit every scale.
        end = np.where(x - low <= high - x, low, high)
        anchor = np.where(np.isfinite(end), end, 0)
        distance, unit = x - anchor, np.minimum(high - low, np.abs(x).max(axis=1, keepdims=True) + 1e-3)
        other = np.take_along_axis(x, rng.integers(x.shape[1], size=x.shape), axis=1)
        options = [anchor, other, np.rint(x + np.sign(noise)), x + noise * unit]
        near = np.select(
            [kind < 0.05, kind < 0.08, kind < 0.13, kind < 0.4], options, anchor + distance * np.exp(noise)
        )
        ratio = distance / (previous - anchor)
        continued = np.where((ratio > 0) & (ratio < np.inf), anchor + distance * ratio**onwards, x)
        result = np.where(onwards > 0, continued, np.where(rng.random(x.shape) < share, near, x))
        return np.where(np.abs(result - anchor) < 1 / _LARGEST, anchor, np.clip(result, -_LARGEST, _LARGEST))

    result = batch
    for variable in family.goal.variables:
        shape = batch.values[variable.name].shape
        before = batch.values[variable.name].reshape(count, -1)
        after = nudged(variable.name, *family.ends(variable.name, result))
        # An array that is constant mostly stays so.
        is_even = (before == before[:, :1]).all(axis=1) & (rng.random(count) < (1 if family.design.rows else 0.8))
        after = np.where(is_even[:, None], after[:, :1], after)
        ends = family.sampler.ends(variable, family.fixed(result))
        result = result.with_values({variable.name: inside(variable, after.reshape(shape), *ends)})
    (old_low, old_high), (low, high) = family.ends(LEVELS, batch), family.ends(LEVELS, result)
    levels = nudged(LEVELS, old_low, old_high)
    # A level at an end moves with that end.
    levels = np.where(levels <= old_low, low, np.where(levels >= old_high, high, levels))
    weights = batch.values[WEIGHTS]
    if not family.design.is_fair:
        changed = nudged(WEIGHTS, np.zeros(1), np.full(1, np.inf))
        weights = family.design.normalised(np.maximum(np.where(changed > 0, changed, weights / 30), _LEAST_WEIGHT))
    pins = np.where(rng.random((count, 1)) < 0.1, _pins(family, count), batch.values[PINS])
    if rows := family.design.rows:
        pins[:, 1] = np.clip(pins[:, 1] + np.rint(rows * 0.1 * step[:, 0] * rng.normal(size=count)), 0, rows)
    return result.with_values({LEVELS: family.levels_inside(levels, low, high), WEIGHTS: weights, PINS: pins})


def _numbers(family: Family, low: np.ndarray, high: np.ndarray, is_plain: np.ndarray, at_ends: float) -> np.ndarray:
    rng, shape, each = family.sampler.rng, low.shape, (len(low), 1)
    METER.spend(400 + 0.3 * low.size)
    landmarks = family.sampler.landmarks.draw(
        rng, shape, np.nanmin(low, initial=np.inf), np.nanmax(high, initial=-np.inf)
    )
    between = stretch(np.log(rng.choice([1, 1, 2, 1 / 2, 3, 1 / 3], size=shape)), low, high)
    simple = np.where((landmarks >= low) & (landmarks <= high), landmarks, between)
    spread = stretch(rng.choice([0.7, 1.5, 1.5, 4], size=each) * rng.normal(size=shape), low, high)
    end = np.where(rng.random(shape) < 0.5, low, high)
    numbers = np.where(is_plain | (rng.random(shape) < 0.2), simple, spread)
    return np.where(np.isfinite(end) & (rng.random(shape) < at_ends), end, numbers)


def _levels(family: Family, batch: Batch, is_plain: np.ndarray) -> np.ndarray:
    """Extreme laws sit on the ends of a range, and entropy needs values that differ."""
    rng, ranks = family.sampler.rng, family.design.ranks
    low, high = family.ends(LEVELS, batch)
    levels, kind = _numbers(family, low, high, is_plain, at_ends=0.25), rng.random((batch.count, 1))
    floor = np.where(np.isfinite(low), low, np.minimum(-rng.integers(2, size=kind.shape), high - 1))
    ceiling = np.where(np.isfinite(high), high, np.maximum(floor + 1, 1))
    levels = np.where((kind < 0.35) & (ranks < 2), np.where(ranks == 0, floor, ceiling), levels)
    levels = np.where((kind > 0.4) & (kind < np.where(family.whole_levels, 0.9, 0.45)), floor + ranks, levels)
    # With more alternatives than the range has integers, what matters is which of them coincide.
    span = np.minimum(high - floor, 8) + 1
    is_crowded = family.whole_levels & (rng.random(kind.shape) < np.where(ranks.max() >= span, 0.75, 0.15))
    levels = np.where(is_crowded, floor + np.floor(span * rng.random(levels.shape)), levels)
    return family.levels_inside(levels, low, high)


def _weights(family: Family, is_plain: np.ndarray) -> np.ndarray:
    rng, design = family.sampler.rng, family.design
    shape, each = (len(is_plain), len(design.coins)), is_plain.shape
    METER.spend(150 + 0.1 * shape[0] * shape[1])
    small = rng.choice([1.0, 1, 1, 1, 2, 3, 9], size=shape)
    spread = np.exp(rng.choice([0.3, 1, 1, 2, 4], size=each) * rng.normal(size=shape))
    is_even = design.is_fair | (rng.random(each) < np.where(is_plain, 0.4, 0.15))
    return design.normalised(np.where(is_even, 1, np.where(is_plain, small, spread)))


def _pins(family: Family, count: int) -> np.ndarray:
    rng = family.sampler.rng
    choices = rng.integers(60, size=count), rng.integers(family.design.outcomes, size=count)
    return np.column_stack([*choices, rng.choice([-1.0, -1, 0, 1, 1], size=count)])
