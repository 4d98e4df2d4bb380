"""The floats that lie in the declared ranges."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from flint import fmpq

from lemmata.checks.oracle.specification import Specification
from lemmata.numerics import limits
from lemmata.numerics.core.expressions import Expr, Free
from lemmata.numerics.errors import InputError, located, shorten, suggestion
from lemmata.numerics.evaluation.certified import Certified
from lemmata.numerics.evaluation.evaluate import constant_value
from lemmata.numerics.evaluation.interpreter import Interpreter
from lemmata.numerics.evaluation.values import CONTEXT, Value
from lemmata.numerics.exact.balls import ball
from lemmata.numerics.exact.formats import FORMATS
from lemmata.numerics.exact.signs import as_integer, compare
from lemmata.numerics.exact.simple import of_float
from lemmata.numerics.exact.terms import Failure, Infinity, Real
from lemmata.numerics.formulas.declarations import Interval, Simplex

# The flat entries of one variable; and those of every variable, in the order of `Space.variables`.
Entries = tuple[float, ...]
Point = tuple[Entries, ...]
Shape = tuple[int, ...]


class Space:
    """A variable is known by its place. The sizes come first, and points with the same sizes have one layout."""

    def __init__(self, spec: Specification, dtype: Any) -> None:
        name = str(getattr(dtype, "__name__", dtype)).removeprefix("torch.")
        if name not in FORMATS:
            raise InputError(f"the dtype is {', '.join(FORMATS)}, not '{shorten(name)}'{suggestion(name, FORMATS)}")
        self.spec, self.format = spec, FORMATS[name]
        self.variables, self.sizes = spec.meaning.declared, len(spec.meaning.sizes)
        self.place = {variable.name: place for place, variable in enumerate(self.variables)}
        self.is_law = [isinstance(variable.domain, Simplex) for variable in self.variables]
        self.is_integer = [isinstance(x.domain, Interval) and x.domain.integer for x in self.variables]
        self.reals = [self.place[x.name] for x in spec.declared if not self.is_integer[self.place[x.name]]]
        self._needs = [
            sorted({self.place[name] for node in variable.formulas for name in node.variables})
            for variable in self.variables
        ]
        self._shapes: dict[Point, list[Shape]] = {}
        self._limits: dict[tuple[int, Point], tuple[float, float] | None] = {}
        # The ends of ranges that move when a real variable does.
        self.links: list[Expr] = []
        for place, variable in enumerate(self.variables):
            if any(needed >= self.sizes for needed in self._needs[place]) and place < self.sizes:
                raise InputError(f"the range of the size {variable.name} may only depend on other sizes")
            for end, link in zip(variable.formulas, spec.meaning.in_range(variable)):
                if any(self.place[name] in self.reals for name in end.variables):
                    self.links.append(link)

    def shapes(self, point: Sequence[Entries]) -> list[Shape]:
        layout = tuple(point[: self.sizes])
        if layout not in self._shapes:
            shapes = [tuple(self._length(size, layout) for size in variable.shape) for variable in self.variables]
            self._shapes[layout] = shapes
        return self._shapes[layout]

    def entries(self, point: Sequence[Entries]) -> int:
        return sum(map(math.prod, self.shapes(point)[self.sizes :]))

    def longest(self, point: Point) -> int:
        return max(map(len, point))

    def limits(self, place: int, point: Sequence[Entries]) -> tuple[float, float] | None:
        """The least and greatest value of an entry, given the variables before it; None if it has no value."""
        key = place, tuple(point[needed] for needed in self._needs[place])
        if key not in self._limits:
            self._limits[key] = self._find_limits(place, point)
        return self._limits[key]

    def law_length(self, place: int, point: Sequence[Entries]) -> int:
        domain = self.variables[place].domain
        assert isinstance(domain, Simplex)
        return math.prod(self.shapes(point)[place][-domain.axes :])

    def laws(self, place: int, point: Sequence[Entries]) -> Iterator[Entries]:
        length = self.law_length(place, point)
        return (point[place][start : start + length] for start in range(0, len(point[place]), length))

    def sums_exactly(self, point: Point) -> bool:
        places = [place for place, is_law in enumerate(self.is_law) if is_law]
        return not any(math.fsum((*law, -1)) for place in places for law in self.laws(place, point))

    def fitted(self, point: Sequence[Sequence[float]]) -> Point | None:
        """A point of the ranges near one that may lie outside them, or off the format."""
        done: list[Entries] = []
        for place, entries in enumerate(point):
            if (fit := self.fitted_entries(place, entries, done)) is None:
                return None
            done.append(fit)
        return tuple(done)

    def fitted_entries(self, place: int, entries: Sequence[float], before: Sequence[Entries]) -> Entries | None:
        if (ends := self.limits(place, before)) is None or any(x != x for x in entries):
            return None
        low, high = ends
        rounded = round if self.is_integer[place] else self.format.round
        fit = tuple([rounded(low if x < low else high if x > high else x) for x in entries])
        if not self.is_law[place]:
            return fit
        laws = [self._summing_to_one(list(law), low) for law in self.laws(place, (*before, fit))]
        return tuple(x for law in laws for x in law)

    def _summing_to_one(self, law: list[float], low: float) -> list[float]:
        """Each entry, from the largest down, takes up what the sum lacks, as far as its own spacing lets it.

        That ends at exactly 1, unless the smallest entries are less than the rounding of the others.
        """
        total = math.fsum(law)
        if abs(total - 1) > max(law) / 64:
            law = [max(self.format.round(x / total if total else 1 / len(law)), low) for x in law]
        for place in sorted(range(len(law)), key=law.__getitem__, reverse=True):
            lacking = -math.fsum((*law, -1))
            if not lacking:
                break
            if abs(lacking) <= law[place] / 2:
                law[place] = self.format.round(law[place] + lacking)
        return law

    def with_exact_sums(self, point: Point) -> Point | None:
        """Where a sum misses 1, the entries move to multiples of the spacing below 1, on which sums are exact."""
        if self.sums_exactly(point):
            return point
        unit = self.format.roundoff
        coarse = [
            [max(round(x / unit), x > 0) * unit for x in entries] if is_law else entries
            for entries, is_law in zip(point, self.is_law)
        ]
        fit = self.fitted(coarse)
        return fit if fit and self.sums_exactly(fit) else None

    def named(self, point: Point) -> dict[str, Any]:
        """Each declared variable as a number or as nested lists, with indices from 1."""
        shapes = self.shapes(point)
        places = [self.place[variable.name] for variable in self.spec.declared]
        return {
            self.variables[place].name: np.array(point[place], dtype=object).reshape(shapes[place]).tolist()
            for place in places
        }

    def numbers(self, name: str, value: Any) -> np.ndarray:
        """A user's value for a variable: numbers or formulas, in lists or arrays."""
        if name not in self.place:
            raise InputError(f"{name} is not a declared variable{suggestion(name, self.place)}")
        with located(f"the value of {name}"):
            return self._numbers(value)

    def read(self, values: Mapping[str, np.ndarray], any_sum: bool) -> Point:
        """The point that a user names, with each number rounded to the format."""
        arrays = dict(values)
        for variable in self.variables[self.sizes :]:
            for size, length in zip(variable.shape, np.shape(arrays.get(variable.name, ()))):
                if isinstance(size, Free) and size.name in self.place:
                    arrays.setdefault(size.name, np.array(float(length)))
        point: list[Entries] = []
        for place, variable in enumerate(self.variables):
            if variable.name not in arrays:
                sized = [x.name for x in self.variables if any(variable.name in size.variables for size in x.shape)]
                raise InputError(f"{sized[0]} must be an array" if sized else f"{variable.name} has no value")
            point.append(self._checked(place, arrays[variable.name], point, any_sum))
        self.require_small(point)
        return tuple(point)

    def require_small(self, layout: Sequence[Entries]) -> None:
        if (count := self.entries(layout)) > limits.AUDITED_ENTRIES:
            raise InputError(f"an input has {count:,} entries, past the limit of {limits.AUDITED_ENTRIES:,}")

    def exact(self, node: Expr, point: Sequence[Entries]) -> Real:
        """The value of a formula that uses only the variables which `point` has so far."""
        shapes = self.shapes(point) if len(point) > self.sizes else [()] * len(point)
        values = {
            variable.name: Value(np.array([of_float(x) for x in entries], object).reshape((1,) * CONTEXT + shape))
            for variable, entries, shape in zip(self.variables, point, shapes)
        }
        result = Interpreter(Certified(extended=True), values)(node)
        if result.shape:
            raise InputError(f"{shorten(node.text)} must be a number, not {result.describe()}")
        return result.data.item()

    def _checked(self, place: int, array: np.ndarray, before: list[Entries], any_sum: bool) -> Entries:
        name, shape = self.variables[place].name, self.shapes(before)[place] if place >= self.sizes else ()
        if array.shape != shape:
            raise InputError(f"{name} has the shape {array.shape}, but its range says {shape}")
        entries, ends = array.ravel().tolist(), self.limits(place, before)
        if self.is_integer[place]:
            entries = [int(x) if x.is_integer() else math.nan for x in entries]
        else:
            entries = [self.format.round(x) for x in entries]
        high = self.format.largest if self.is_law[place] and any_sum else ends[1] if ends else 0
        if ends is None or not all(ends[0] <= x <= high for x in entries):
            raise InputError(f"{name} = {shorten(repr(array.tolist()))} is outside its range in {self.format.name}")
        for law in self.laws(place, (*before, tuple(entries))) if self.is_law[place] else ():
            if not any(law) or (abs(math.fsum((*law, -1))) > len(law) * self.format.roundoff and not any_sum):
                hint = "; if the function normalises it, ask for the reading 'normalised'" if any(law) else ""
                raise InputError(f"{name} sums to {math.fsum(law)!r}, not to 1{hint}")
        return tuple(entries)

    def _numbers(self, value: Any) -> np.ndarray:
        array = constant_value(value, self.spec.meaning.scope.library)
        for x in array.data.flat:
            if isinstance(x, Failure | Infinity):
                raise InputError(str(x) if isinstance(x, Failure) else "it must be finite")
        return np.reshape([float(ball(x, 256)) for x in array.data.flat], array.shape)

    def _length(self, size: Expr, layout: Point) -> int:
        length = as_integer(self.exact(size, layout))
        if length is None or length < 1:
            raise InputError(f"the size {size.text} must be a positive integer")
        return length

    def _find_limits(self, place: int, point: Sequence[Entries]) -> tuple[float, float] | None:
        domain = self.variables[place].domain
        if isinstance(domain, Simplex):
            return self.format.smallest if domain.positive else 0.0, 1.0
        low = self._end(domain.low, domain.low_closed, 1, place, point)
        high = self._end(domain.high, domain.high_closed, -1, place, point)
        if domain.integer and low <= high:
            # Past this, a count is no longer exact in the dtype; a finite end is kept, since the user asked for it.
            reach = 2**self.format.bits
            low = min(high, 0) - reach if low == -math.inf else low
            high = max(low, 0) + reach if high == math.inf else high
        return (low, high) if low <= high else None

    def _end(self, node: Expr, closed: bool, inwards: int, place: int, point: Sequence[Entries]) -> float:
        """The number of the format, or the integer, that is nearest to an end on its inner side."""
        kind, is_integer = self.format, self.is_integer[place]
        known = self.place.get(node.name) if isinstance(node, Free) else None
        is_plain = known is not None and not self.variables[known].shape
        end = of_float(point[known][0]) if known is not None and is_plain else self.exact(node, point[:place])
        if isinstance(end, Failure):
            if not self._needs[place]:
                raise InputError(f"the range of {self.variables[place].name} is undefined: {end}")
            return math.nan
        if isinstance(end, Infinity):
            return end.sign * (math.inf if is_integer or end.sign == inwards else kind.largest)
        near = float(ball(end, 256))
        if is_integer:
            x: float = round(min(max(near, -(2.0**62)), 2.0**62))
        else:
            x = kind.round(min(max(near, -kind.largest), kind.largest))
        # In doubt, a step inwards is the safe one.
        side = compare(fmpq(x) if is_integer else of_float(x), end)
        if side == inwards or (side == 0 and closed):
            return x
        return x + inwards if is_integer else kind.step(x, inwards)
