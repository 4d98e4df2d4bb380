"""Bringing instances onto the hypotheses in floats: centring, scaling and reweighting, or solving for a parameter.

A dial moves some numbers of one table along a line, until one comparison holds. Each number follows the gap at an
outcome that reads it, so one turn centres all the branches of a tree.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import reduce

import numpy as np

from lemmata.checks.refuter.instances import Batch
from lemmata.checks.refuter.laws.comparisons import Comparison, thresholds
from lemmata.checks.refuter.laws.drawing import PINS
from lemmata.checks.refuter.laws.family import LEVELS, WEIGHTS, Family
from lemmata.numerics.core.builtins import MEAN
from lemmata.numerics.core.expressions import Apply, walk
from lemmata.numerics.effort import METER
from lemmata.numerics.formulas.declarations import Interval

_SECANT_STEPS, _FIRST_STEP = 10, 0.125
_MOST_TRIED, _MOST_KEPT = 12, 2
# How far a threshold is held from the value that it is pinned to, relative to its room.
_OFFSET = 1e-7


@dataclass(frozen=True, eq=False)
class Dial:
    table: str
    places: np.ndarray
    # For each place, the outcome whose gap it follows.
    outcomes: np.ndarray
    # "parameter"; for levels "with" or "against" the gap, "spread" or "last"; for weights "tilt".
    motion: str


class Dials:
    """The dials of a family are chosen by trying them on one batch."""

    def __init__(self, family: Family, probe: Batch) -> None:
        self.family = family
        self.chosen: list[tuple[Comparison, list[Dial]]] = []
        for comparison in sorted(family.comparisons, key=lambda comparison: comparison.operator != "=="):
            if comparison.operator != "<":
                probe = self._choose(comparison, probe)
        solved_for = {dial.table for one, dials in self.chosen if one.operator == "==" for dial in dials}
        self.thresholds = [
            (threshold, variable.name)
            for threshold in thresholds(family.goal.left, family.goal.right)
            for variable in family.goal.real_scalars
            if variable.name in threshold.gap.variables - solved_for
        ]

    def on(self, family: Family) -> Dials:
        """The thresholds suit any family; the dials, one with the same tables and no gap that is random."""
        other = copy(self)
        other.family = family
        return other

    def __call__(self, batch: Batch) -> Batch:
        for comparison, dials in self.chosen:
            for dial in dials:
                batch, all_hold = self._turned(batch, comparison, dial)
                if all_hold:
                    break
        return reduce(self._pinned, range(len(self.thresholds)), batch)

    def _choose(self, comparison: Comparison, probe: Batch) -> Batch:
        """Keep the first dials that solve it for more instances, and leave the earlier comparisons as they were."""
        dials: list[Dial] = []
        self.chosen.append((comparison, dials))
        holding = self._holding(probe)
        for dial, _ in zip(self._candidates(comparison, probe), range(_MOST_TRIED)):
            if len(dials) == _MOST_KEPT or holding.mean() > 0.8:
                break
            turned, _ = self._turned(probe, comparison, dial)
            now_holding = self._holding(turned)
            if (now_holding & ~holding).sum() > 0.15 * probe.count and now_holding.sum() > holding.sum():
                dials.append(dial)
                probe, holding = turned, now_holding
        return probe.take(np.resize(np.flatnonzero(holding), probe.count)) if holding.mean() > 0.15 else probe

    def _holding(self, batch: Batch) -> np.ndarray:
        value, holding = self.family.in_floats(batch), np.ones(batch.count, dtype=bool)
        for comparison, _ in self.chosen:
            if not comparison.gap.variables.isdisjoint(self.chosen[-1][0].gap.variables):
                holding &= ~comparison.fails(comparison.at(value)).any(axis=1)
        return holding

    def _candidates(self, comparison: Comparison, probe: Batch) -> Iterator[Dial]:
        family, design = self.family, self.family.design
        read = comparison.rows_read(family.in_floats(probe), probe.sizes)
        zero, columns = np.zeros(1, dtype=int), []
        for variable in reversed(family.goal.variables):
            if isinstance(variable.domain, Interval) and not variable.domain.integer and not comparison.gap.is_random:
                places = np.arange(probe.values[variable.name][0].size).reshape(probe.values[variable.name].shape[1:])
                for row in (row for name, row in read if name == variable.name):
                    for place in _likeliest(_in_row(places, row), comparison.entry):
                        yield Dial(variable.name, zero + place, zero, "parameter")
        for name, row in read:
            if name in design.slots:
                slots = _in_row(np.moveaxis(design.slots[name], 0, -1), row).reshape(-1, design.outcomes)
                columns += [slots[place] for place in _likeliest(np.arange(len(slots)), comparison.entry)]
        on_levels = [
            Dial(LEVELS, *np.unique(column, return_index=True), motion)
            for column in columns
            if not family.whole_levels[column].any()
            for motion in ("against", "spread", "with", "last")
        ]
        on_weights = [self._tilt(column) for column in columns if MEAN in comparison.gap.uses and not design.is_fair]
        # Weights leave the levels on the ends of their range, and levels leave the weights small. Both have their uses.
        if family.sampler.rng.random() < 0.35:
            yield from (*on_weights[:1], *on_levels, *on_weights[1:])
        else:
            yield from (*on_levels[:4], *on_weights, *on_levels[4:])

    def _tilt(self, column: np.ndarray) -> Dial:
        """On the last coin that has a say in these levels."""
        design = self.family.design
        sides = design.factors - design.first_sides[design.coins[design.factors]]
        deciding = 0
        while deciding + 1 < sides.shape[1]:
            so_far = np.unique(sides[:, : deciding + 1], axis=0, return_inverse=True)[1].ravel()
            if len(set(zip(so_far, column))) == so_far.max() + 1:
                break
            deciding += 1
        METER.spend(100 * (deciding + 1))
        places, outcomes = np.unique(design.factors[:, deciding], return_index=True)
        coins = design.coins[places]
        return Dial(WEIGHTS, places, outcomes[np.searchsorted(coins, coins)], "tilt")

    def _turned(self, batch: Batch, comparison: Comparison, dial: Dial) -> tuple[Batch, bool]:
        """An instance that the dial cannot help stays as it was. Also says whether nearly all now hold."""
        table = batch.values[dial.table]
        start = table.reshape(batch.count, -1)[:, dial.places]

        def with_numbers(numbers: np.ndarray) -> Batch:
            changed = table.reshape(batch.count, -1).copy()
            changed[:, dial.places] = numbers
            return batch.with_values({dial.table: changed.reshape(table.shape)})

        def gap_at(numbers: np.ndarray) -> np.ndarray:
            gap = comparison.at(self.family.in_floats(with_numbers(numbers)))
            return np.broadcast_to(gap[:, dial.outcomes % gap.shape[1]], start.shape)

        gap = gap_at(start)
        failing = comparison.fails(gap)
        if not failing.any():
            return batch, True
        low, high = (end[:, dial.places] for end in self.family.ends(dial.table, batch))
        direction = self._direction(dial, start, low, high, gap.real) * failing
        bounds = (low, high) if dial.motion == "parameter" else None
        numbers, solved = _secant(gap_at, start, direction, gap, bounds)
        # An end may be open, so only a number that was there already may stay there.
        fits = ((numbers > low) & (numbers < high)) | (numbers == start)
        helped = ((solved | ~failing) & fits).all(axis=1, keepdims=True)
        return with_numbers(np.where(helped, numbers, start)), helped.mean() > 0.9

    def _direction(self, dial: Dial, x: np.ndarray, low: np.ndarray, high: np.ndarray, gap: np.ndarray) -> np.ndarray:
        match dial.motion:
            case "parameter":
                return _room(x, low, high)
            case "tilt":
                return np.isin(dial.places, self.family.design.first_sides) - x
            case "last":
                ranks = self.family.design.ranks[dial.places]
                return (ranks == ranks.max()) * np.where(x < high, 1.0, -1.0)
            case "spread":
                return x - np.clip(0, low, high)
        # Towards one end, which keeps all the levels in range; if that end is infinite, away from the other.
        end, other = (np.where((gap > 0) == (dial.motion == "with"), *pair) for pair in ((high, low), (low, high)))
        return np.where(np.isfinite(end), end - x, np.where(np.isfinite(other), x - other, np.sign(end)))

    def _pinned(self, batch: Batch, place: int) -> Batch:
        """A bound on a tail is hardest where the threshold only just lets an outcome in, or keeps it out."""
        (threshold, name), (choice, outcome, side) = self.thresholds[place], batch.values[PINS].T[..., None]
        is_pinned = (side != 0) & (choice % len(self.thresholds) == place)
        if not is_pinned.any():
            return batch
        value, (low, high) = self.family.in_floats(batch), self.family.ends(name, batch)
        # A confidence level is solved for in its logarithm, since it may have to be tiny.
        logarithms = [x for x in walk(threshold.gap) if isinstance(x, Apply) and x.op == "log" and not x.is_random]
        in_logs = (low >= 0).all() and any(name in x.variables for x in logarithms)
        forwards, backwards = (np.log, np.exp) if in_logs else (np.positive, np.positive)
        start, low, high = forwards(batch.values[name][:, None]), forwards(low), forwards(high)

        def gap_at(numbers: np.ndarray) -> np.ndarray:
            parameter = self.family.goal.float_value(name, backwards(numbers[:, 0]))
            gap = threshold.at(value.with_values({name: parameter}))
            return np.take_along_axis(gap, outcome.astype(int) % gap.shape[1], axis=1)

        gap = threshold.at(value)  # What does not depend on the parameter is now kept.
        gap = np.take_along_axis(gap, outcome.astype(int) % gap.shape[1], axis=1)
        numbers, solved = _secant(gap_at, start, _room(start, low, high) * is_pinned, gap, (low, high), _OFFSET / 100)
        numbers = numbers + side * _OFFSET * _room(numbers, low, high)
        usable = solved & is_pinned & (numbers > low + _OFFSET) & (numbers < high - _OFFSET) & (backwards(numbers) != 0)
        return batch.with_values({name: np.where(usable[:, 0], backwards(numbers[:, 0]), batch.values[name])})


def _secant(
    gap_at: Callable[[np.ndarray], np.ndarray],
    start: np.ndarray,
    direction: np.ndarray,
    gap: np.ndarray,
    bounds: tuple[np.ndarray, np.ndarray] | None,
    tolerance: float = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """The numbers, and where the gap has vanished. A gap that is linear takes one step."""
    before, turn, is_open = np.zeros(start.shape), np.full(start.shape, _FIRST_STEP), np.ones(start.shape, dtype=bool)
    solved = ~is_open
    for step in range(_SECANT_STEPS):
        METER.spend(60 + 0.05 * start.size)
        numbers = start + turn * direction
        new_gap = gap_at(numbers)
        following = turn - new_gap.real * (turn - before) / (new_gap.real - gap.real)
        is_near = np.abs((following - turn) * direction) < tolerance * np.abs(numbers)
        solved |= (np.abs(new_gap.real) <= new_gap.imag) | is_near
        is_open &= ~solved & np.isfinite(following)
        if bounds:
            # Most of the way to an end, in place of past it.
            least, most = np.sort([(end - start) / direction for end in bounds], axis=0)
            is_open &= ((following > least) & (following < most)) | (step < 3)
            following = np.where(following <= least, least + (turn - least) / 8, following)
            following = np.where(following >= most, most + (turn - most) / 8, following)
        if is_open.mean() < (0.1 if step else 1e-9):
            break
        before, turn, gap = turn, np.where(is_open, following, turn), new_gap
    return numbers, solved & np.isfinite(new_gap.imag)


def _room(x: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """A step on the scale of x that stays in range."""
    room = np.minimum(
        np.minimum(x - low, high - x), np.where(np.isfinite(low) | np.isfinite(high), np.inf, np.abs(x) + 0.1)
    )
    return np.where(room > 0, room, np.minimum(high - low, 1) * np.where(x < high, 1, -1))


def _in_row(array: np.ndarray, row: int | None) -> np.ndarray:
    return array if row is None else array[max(row, 0) : row + 1]


def _likeliest(places: np.ndarray, entry: int) -> list[int]:
    """The place that matches an entry of the comparison, and the last one."""
    flat = places.ravel().tolist()
    return list(dict.fromkeys([*flat[entry : entry + 1], *flat[-1:]]))
