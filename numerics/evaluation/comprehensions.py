"""The terms of a comprehension and their reductions. Its range and its condition may differ across a batch."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from lemmata.numerics import limits
from lemmata.numerics.core.expressions import Bind
from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.arrays import LONGEST_VARYING, Arrays, ShapeError, ShapeVaries, past_limit
from lemmata.numerics.evaluation.values import CONTEXT, Data, Evaluator, Value, with_rank
from lemmata.numerics.primitives.binders import REDUCTIONS


@dataclass(frozen=True)
class Terms:
    """The first axis of `values` runs over `indices`. `kept` says where each term counts, if not everywhere."""

    indices: list[int]
    values: Value | None = None
    kept: Value | None = None
    # Where the range can be used, and the failure that stands in elsewhere.
    trouble: tuple[Value, Value] | None = None


class Comprehensions:
    def __init__(self, arrays: Arrays, spare_axes: tuple[int, ...]) -> None:
        """An index may run along a spare axis of the context, so that its body is evaluated only once."""
        self.arrays, self.arithmetic, self.spare_axes = arrays, arrays.arithmetic, spare_axes

    def array(self, loop: Bind, here: Evaluator) -> Value:
        terms = self._terms(loop, here)
        if terms.values is None or terms.kept or terms.trouble:
            raise ShapeVaries("an array needs at least one entry, and a length that is the same everywhere")
        return terms.values

    def reduce(self, loop: Bind, here: Evaluator) -> Value:
        terms = self._terms(loop, here)
        result = self.arrays.spread(self._fold(loop.kind, terms), loop.shape, here)
        return self.arrays.apply("select", terms.trouble[0], result, terms.trouble[1]) if terms.trouble else result

    def _fold(self, name: str, terms: Terms) -> Value:
        arrays, arithmetic, kept, record = self.arrays, self.arithmetic, terms.kept, REDUCTIONS[name]
        none = Value(arithmetic.undefined(f"{name} of no terms"))
        neutral = (
            arrays.apply("neg", arrays.number("inf")) if record.neutral == "-inf" else arrays.number(record.neutral)
        )
        if terms.values is None:
            return none if record.needs_terms else neutral
        data, rank = terms.values.data, len(terms.values.shape)
        if kept:
            data = arithmetic.apply("select", with_rank(kept.data, rank), data, with_rank(neutral.data, rank))
        if record.gives_index:
            place = arrays.fold(name, Value(data))
            if kept:  # A term that does not count can only win a tie at infinity.
                place = arrays.apply("select", arrays.entry(kept, place), place, arrays.fold("argmax", kept))
            result = arrays.entry(Value(arithmetic.integers(np.array(terms.indices)[None, None, None])), place)
        else:
            reduced = arithmetic.reduce(record.operation, arrays.xp.moveaxis(data, CONTEXT, -1))
            result = Value(reduced, terms.values.sequences)
        return arrays.apply("select", arrays.fold("any", kept), result, none) if kept and record.needs_terms else result

    def _terms(self, loop: Bind, here: Evaluator) -> Terms:
        low, high = (here.value(end) for end in loop.args[:2])
        first, last, trouble = self._range(low, high)
        if not first.size:
            return Terms([], trouble=trouble)
        indices, shared = range(int(first.min()), int(last.max()) + 1), range(int(first.max()), int(last.min()) + 1)
        if len(indices) > limits.LOOP_LENGTH:
            raise past_limit(f"the range is longer than the limit of {limits.LOOP_LENGTH:,} terms")
        # Along an axis, the terms that are left out are only masked, which an array cannot be.
        is_filtered_array = loop.kind == "array" and loop.shape[0] is None
        if self.spare_axes and len(indices) > 2 and "recurrence" not in loop.uses and not is_filtered_array:
            with suppress(ShapeError):  # A shape may depend on the index.
                along = self._along_axis(loop, here, indices, (low, high) if shared != indices else None)
                return Terms(along.indices, along.values, along.kept, trouble)
        METER.spend(10 * len(indices))
        parts = []
        for index in indices:
            position = self.arrays.number(index)
            part = self._at(loop, here, position, None if index in shared else (low, high))
            if part.values:
                parts.append(Terms([index] * len(part.indices), part.values, part.kept))
        return self._joined(parts, trouble)

    def _along_axis(self, loop: Bind, here: Evaluator, indices: range, ends: tuple[Value, Value] | None) -> Terms:
        spare = self.spare_axes
        axis, self.spare_axes = spare[0], spare[1:]
        try:
            position = np.moveaxis(np.arange(indices.start, indices.stop)[None, None], -1, axis)
            part = self._at(loop, here, Value(self.arithmetic.integers(position)), ends)
        finally:
            self.spare_axes = spare
        if part.values is None:
            return part

        def unrolled(data: Data) -> Data:
            data = np.broadcast_to(data, (*data.shape[:axis], len(indices), *data.shape[axis + 1 :]))
            METER.spend(0.005 * data.size)
            data = np.expand_dims(np.moveaxis(data, axis, CONTEXT - 1), axis)
            return data.reshape(*data.shape[:CONTEXT], -1, *data.shape[CONTEXT + 2 :])

        repeated = np.repeat(indices, len(part.indices)).tolist()
        return Terms(
            repeated, Value(unrolled(part.values.data)), Value(unrolled(part.kept.data)) if part.kept else None
        )

    def _at(self, loop: Bind, here: Evaluator, position: Value, ends: tuple[Value, Value] | None) -> Terms:
        """The terms for one value of the index: just one, unless a second index follows."""
        arrays, inner, body = self.arrays, here.binding({loop.variable: position}), loop.args[2]
        tests = [arrays.compare("<=", ends[0], position), arrays.compare("<=", position, ends[1])] if ends else []
        tests += [inner.value(condition) for condition in loop.args[3:]]
        kept = None
        for test in tests:
            kept = arrays.both(kept, test) if kept else test
        truth = arrays.decided(kept) if kept else True
        if truth is False:
            return Terms([])
        if loop.continued and isinstance(body, Bind):
            part = self._terms(body, inner)
            if part.trouble:
                usable, failure = part.trouble
                failures = arrays.stack([arrays.spread(failure, body.shape[body.kind == "array" :], inner)])
                unusable = arrays.stack([arrays.compare("==", usable, arrays.false)])
                part = self._joined([*[part] * bool(part.values), Terms([0], failures, unusable)], None)
        else:
            value = inner.value(body)
            part = Terms([0], Value(value.data[:, :, :, None], value.sequences))
        if truth or kept is None or part.values is None:
            return part
        return Terms(part.indices, part.values, arrays.both(kept, self._kept(part)))

    def _kept(self, terms: Terms) -> Value:
        return terms.kept or Value(self.arithmetic.integers(np.ones((1, 1, 1, len(terms.indices)), dtype=int)))

    def _joined(self, parts: list[Terms], trouble: tuple[Value, Value] | None) -> Terms:
        values = [part.values for part in parts if part.values]
        if not values:
            return Terms([], trouble=trouble)
        sequences = self.arrays.common([Value(value.data[:, :, :, 0], value.sequences) for value in values]).sequences
        kept = None
        if any(part.kept for part in parts):
            kept = Value(self.arrays.concatenated([self._kept(part).data for part in parts]))
        indices = [index for part in parts for index in part.indices]
        return Terms(
            indices, Value(self.arrays.concatenated([value.data for value in values]), sequences), kept, trouble
        )

    def _range(self, low: Value, high: Value) -> tuple[np.ndarray, np.ndarray, tuple[Value, Value] | None]:
        """The first and the last index of each instance whose range can be used."""
        if isinstance(low.known, int) and isinstance(high.known, int):
            return np.array([low.known]), np.array([high.known]), None
        (first, low_whole), (last, high_whole) = (self.arithmetic.as_integers(end.data) for end in (low, high))
        first, last, usable = np.broadcast_arrays(first, last, low_whole & high_whole)
        if len(usable) > 1 and (np.ptp(first) or np.ptp(last)) and self.arithmetic.on_host:
            usable = usable & (np.maximum(np.abs(first), np.abs(last)) <= LONGEST_VARYING)
        if usable.all():
            return first, last, None
        failure = self.arrays.unusable("the ends of a range", low, high)
        return first[usable], last[usable], (Value(self.arithmetic.integers(usable.astype(int))), failure)
