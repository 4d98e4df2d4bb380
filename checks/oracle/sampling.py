"""Inputs that hurt. All chance comes from one function, and its value 0 gives the plainest input."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

from lemmata.checks.oracle import landmarks
from lemmata.checks.oracle.space import Entries, Point, Space
from lemmata.numerics.effort import METER

Item = TypeVar("Item")
_USUAL_SIZES = (2, 3, 2, 4, 3, 2, 5, 4, 1, 8, 3, 6)
_LONG_SIZES = (7, 10, 17, 40, 130)
_PLAIN = (0.5, 1.0, 0.0, 2.0, -1.0, 0.25)


class Sampler:
    """`chance` gives a number in [0, 1). `constants` are sizes at which the formula or the code may switch."""

    def __init__(self, space: Space, chance: Callable[[], float], constants: Sequence[float] = ()) -> None:
        self.space, self.format, self.chance = space, space.format, chance
        self.constants = list(constants)
        self.derived = [*landmarks.format_landmarks(self.format), *landmarks.around(constants)]
        self._gaps = landmarks.logit_gaps(self.format)

    def pick(self, items: Sequence[Item]) -> Item:
        return items[int(self.chance() * len(items))]

    def between(self, low: float, high: float) -> float:
        share = self.chance()
        return low * (1 - share) + high * share

    def sign(self) -> int:
        return 1 if self.chance() < 0.5 else -1

    def small(self) -> float:
        """A relative distance: of any scale from 1 down to the last bit, or near a threshold."""
        if self.constants and self.chance() > 0.85 and (threshold := self.pick(self.constants)) < 1:
            return threshold * self.between(0.3, 1.1)
        return 2 ** -self.between(0, self.format.bits + 1)

    def layout(self, long: bool = False) -> Point | None:
        """Values for the sizes."""
        sizes: list[Entries] = []
        for place in range(self.space.sizes):
            if (ends := self.space.limits(place, sizes)) is None:
                return None
            low, high = ends
            is_array = self.space.variables[place].name in self.space.spec.array_sizes
            low, size = max(low, 1) if is_array else low, self.pick(_USUAL_SIZES)
            if long and (place == self.space.sizes - 1 or not is_array):
                named = [int(x) + more for x in self.constants if 5 < x <= 256 and not x % 1 for more in (0, 1)]
                size = self.pick(self.pick((_LONG_SIZES, named or _LONG_SIZES)))
                size = size if is_array or self.chance() < 0.3 else round(2 ** self.between(4, 11))
            elif not is_array and self.chance() > 0.6:
                top = [int(high)] * 4 if high <= 200 else []
                size = self.pick((0, *range(7, 21), *top))
            if low > high:
                return None
            sizes.append((size if low <= size <= high else min(low + size % 5, high) if size < low else high,))
        return tuple(sizes)

    def point(self, layout: Point, fixed: tuple[int, float] | None = None, plain: bool = False) -> Point | None:
        """`fixed` is the place of a variable, and the value of its first entry."""
        space, point = self.space, list(layout)
        shapes = space.shapes(layout)
        for place in range(space.sizes, len(space.variables)):
            if (ends := space.limits(place, point)) is None:
                return None
            count = math.prod(shapes[place])
            METER.spend(10 + (10 if space.is_law[place] else 4) * count)
            alike = [point[k] for k in range(space.sizes, place) if shapes[k] == shapes[place] and k in space.reals]
            if plain:
                entries = [self._plain(place, *ends) for _ in range(count)]
            elif space.is_integer[place]:
                entries = [self.integer(*ends, point) for _ in range(count)]
            elif alike and self.chance() > 0.55:
                entries = self.near(self.pick(alike), space.is_law[place])
            elif space.is_law[place]:
                length = space.law_length(place, point)
                entries = [x for _ in range(count // length) for x in self.law(length)]
            else:
                entries = self.vector(count, *ends) if count > 1 else [self.number(*ends)]
            if fixed and fixed[0] == place:
                entries[0] = fixed[1]
                if space.is_law[place]:  # The others make room, or normalising would move it.
                    length = space.law_length(place, point)
                    rest = math.fsum(entries[1:length]) or 1
                    entries[1:length] = [x / rest * (1 - fixed[1]) for x in entries[1:length]]
            if (fit := space.fitted_entries(place, entries, point)) is None:
                return None
            point.append(fit)
        return tuple(point)

    def number(self, low: float, high: float) -> float:
        """Mostly inside the range; what falls outside is moved to its end by whoever fits it."""
        ways = (self._round, self._even, self._even, self._moderate, self._moderate, self._any_scale, self._any_scale)
        for _ in range(4):
            x = self.pick((*ways, self._near_end, self._near_landmark, self._near_landmark))(low, high)
            if low <= x <= high or low <= (x := -x) <= high:
                return x
        return self._even(low, high)

    def integer(self, low: float, high: float, before: Sequence[Entries]) -> float:
        start = min(max(0, low), high)
        match self.pick((0, 1, 1, 2, 2, 3, 4)) if high - low > 16 else 1:
            case 0:
                return start + self.pick((1, 0, 2, 3, -1, 10))
            case 1:
                return math.floor(self.between(max(low, start - 200), min(high, start + 200) + 1))
            case 2:
                return start + (self.sign() if low < start else 1) * 2 ** self.between(0, math.log2(high - low))
            case 3:
                earlier = [entries[0] for entries in before if isinstance(entries[0], int)]
                return self.pick([*earlier, *self.constants, low]) + self.pick((0, 1, -1))
        return self.pick((low, high, (low + high) // 2))

    def vector(self, count: int, low: float, high: float) -> list[float]:
        centre = self.pick((0.0, 0.0, self.number(low, high), self.number(low, high)))
        centre = centre if low <= centre <= high else self.number(low, high)
        match self.pick(range(8)):
            case 0 | 1:
                width = self.pick((1, 4, 10, 50))
                entries = [self.between(max(low, -width), min(high, width)) for _ in range(count)]
            case 2:
                entries = [self.number(low, high) for _ in range(count)]
            case 3:
                entries = self.near([centre] * count, False)
            case 4:
                scale = self.number(low, high)
                entries = [scale * self.between(-(low < 0), 1) for _ in range(count)]
            case 5:
                entries = [centre + self.between(-3, 3) for _ in range(count)]
            case _:  # Logits, one far ahead of the others or far behind.
                gap, direction = self._gap(), self.pick((-1, -1, 1))
                entries = [
                    centre + direction * self.pick((gap, gap + self.chance(), self._gap())) for _ in range(count)
                ]
                entries[self.pick(range(count))] = centre
        return [x if low <= x <= high else self.number(low, high) for x in entries]

    def law(self, length: int) -> list[float]:
        kind = self.format
        match style := self.pick(range(9)):
            case 0:
                weights = [float(self.pick((1, 1, 2, 3))) for _ in range(length)]
            case 1 | 2 | 3 | 4:
                weights = [-math.log(1 - self.chance()) + 2**-10 for _ in range(length)]
            case 5:
                weights = [self.small() for _ in range(length)]
            case _:  # Nearly all the mass on one entry.
                rest = self.small()
                weights = [rest * self.between(0.1, 1) for _ in range(length)]
                weights[self.pick(range(length))] = 1.0
        top = weights.index(max(weights))
        if style == 4 or self.chance() > 0.8:
            weights = [0.0 if k != top and self.chance() < 0.5 else x for k, x in enumerate(weights)]
        total = math.fsum(weights)
        law = [x / total for x in weights]
        if length > 1 and self.chance() > 0.8:
            tiny = self.pick(
                (kind.smallest, self._any_scale(0, kind.smallest_normal), self._any_scale(0, kind.roundoff))
            )
            place = (top + 1 + self.pick(range(length - 1))) % length
            law[top], law[place] = law[top] + law[place], tiny
        return law

    def near(self, entries: Sequence[float], is_law: bool) -> list[float]:
        """A copy that differs in late digits, in one entry, in order, or not at all."""
        distance, copy = self.small(), list(entries)
        match self.pick(range(10)):
            case 0:
                return copy
            case 1 if not is_law:
                return [self.pick((-x, 1 - x, x + self.sign() * distance, x + self.sign() * self._gap())) for x in copy]
            case 1:
                return copy[::-1]
            case 2:
                return [self.format.step(self.format.round(x), self.pick((1, -1, 2, 0, -3))) if x else x for x in copy]
            case 3:
                place = self.pick(range(len(copy)))
                copy[place] *= self.pick((1 + distance, 1 - distance, self.between(0.3, 3), distance))
                return copy
        moved = [x * (1 + distance * self.between(-1, 1)) for x in copy]
        total = (math.fsum(moved) / (math.fsum(copy) or 1) if is_law else 1) or 1
        return [x / total for x in moved]

    def neighbour(self, point: Point) -> Point | None:
        """For climbing: a step of any length, in one entry or in many."""
        space, moved = self.space, [list(entries) for entries in point]
        free = range(space.sizes, len(point))
        if not free:
            return None
        METER.spend(20 + 5 * sum(map(len, point)))
        place = self.pick(free)
        entry, ends = self.pick(range(len(point[place]))), space.limits(place, point) or (0, 0)
        x, stride = point[place][entry], self.sign() * 2 ** -self.pick((self.between(0, 6), self.between(0, 24)))
        others = [k for k in space.reals if k != place and len(point[k]) == len(point[place])]
        match self.pick(range(8)):
            case _ if space.is_integer[place]:
                moved[place][entry] = self.pick(
                    (x + self.sign(), x * (1 + stride), x * 2.0, self.integer(ends[0], ends[1], point))
                )
            case 0:
                moved[place][entry] = self.number(*ends)
            case 1:
                moved[place][entry] = x * 2 ** (stride * 40)
            case 2:  # Nearer to what it is near, or farther from it.
                anchor = min((*ends, 1.0, -1.0, *self.constants), key=lambda mark: abs(mark - x) or math.inf)
                moved[place][entry] = anchor + (x - anchor) * 2 ** (stride * 8)
            case 3 if others:
                factor = 2 ** (stride * 12)
                moved[place] = [a + (b - a) * factor for a, b in zip(point[self.pick(others)], point[place])]
            case 4 if others:
                for k in (place, *others):
                    moved[k][entry] *= 1 + stride
            case 5:
                moved[place] = self.near(point[place], space.is_law[place])
            case _:
                moved[place][entry] = x * (1 + stride) if x else self.sign() * self.small()
        return space.fitted(moved)

    def _plain(self, place: int, low: float, high: float) -> float:
        if self.space.is_law[place]:
            return self.pick((1.0, 2.0, 3.0))
        inside = [x for x in _PLAIN if low < x < high and not (self.space.is_integer[place] and x % 1)]
        return self.pick(inside) if inside else self._even(low, high)

    def _round(self, low: float, high: float) -> float:
        return self.pick(
            (self.pick(_PLAIN), float(f"{self._moderate(low, high):.0e}"), float(self.pick(range(-9, 41))))
        )

    def window(self, low: float, high: float, width: float) -> tuple[float, float]:
        """The part of a range that is within `width` of its point nearest to 0."""
        start = min(max(0, low), high)
        width *= max(1, abs(start))
        return max(low, start - width), min(high, start + width)

    def _even(self, low: float, high: float) -> float:
        whole = math.inf if max(-low, high) < self.format.largest else 3
        return self.between(*self.window(low, high, self.pick((1, 10, 50, 1_000, whole, whole))))

    def _moderate(self, low: float, high: float) -> float:
        return self.sign() * 10 ** self.between(*self.pick(((-3, 3), (-9, 3), (-20, 20))))

    def _any_scale(self, low: float, high: float) -> float:
        kind = self.format
        return kind.at_rank(round(self.between(kind.rank(low), kind.rank(high))))

    def _near_end(self, low: float, high: float) -> float:
        end, inwards = self.pick(((low, 1), (high, -1)))
        return end + inwards * self.pick((0, 1, 1, 1)) * self.small() * min(abs(end) or 1, high - low)

    def _near_landmark(self, low: float, high: float) -> float:
        mark = self.pick(self.pick(([1.0, 1.0, 0.5, 2.0], self.constants or [1.0], self.derived)))
        return self.sign() * mark * (1 + self.pick((0, 1, 1, 1, -1, -1, -1)) * self.small())

    def _gap(self) -> float:
        threshold = self.pick(self._gaps) + self.between(-1, 3)
        return self.pick((threshold, threshold, self.between(0, 1.5 * self._gaps[0]), 10 ** self.between(0, 5)))
