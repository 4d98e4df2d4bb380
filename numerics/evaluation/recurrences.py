"""The entries and rows of indexed definitions, computed when they are asked for."""

import numpy as np

from lemmata.numerics import limits
from lemmata.numerics.core.expressions import Line, Recur, Sequence
from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.arrays import LONGEST_VARYING, Arrays, ShapeError, past_limit
from lemmata.numerics.evaluation.values import Evaluator, Value


class Recurrences:
    def __init__(self, top: Evaluator, arrays: Arrays) -> None:
        self.top, self.arrays = top, arrays
        # None marks a part that is being computed.
        self.parts: dict[tuple[Sequence, tuple[int, ...]], Value | None] = {}

    def at(self, recur: Recur, here: Evaluator) -> Value:
        """A subscript that differs across the batch takes each of its values in turn."""
        arrays, subscripts = self.arrays, [here.value(arg) for arg in recur.args]
        lengths = [{arrays.fixed_integer(here.value(length)) for length in extent} for extent in recur.extents]
        if any(len(options) > 1 or None in options for options in lengths):
            raise ShapeError(f"the length of {recur.sequence.name} is not clear here; give all its subscripts")
        row_lengths = [options.pop() or 0 for options in lengths]

        def beyond(places: tuple[int, ...]) -> Value:
            if len(places) == len(subscripts):
                return self._part(recur.sequence, places, row_lengths)
            subscript = subscripts[len(places)]
            if (place := arrays.fixed_integer(subscript)) is not None:
                return beyond((*places, place))
            taken, is_whole = arrays.arithmetic.as_integers(subscript.data)
            result = arrays.unusable("subscripts", subscript)
            for place in np.unique(taken[is_whole & (np.abs(taken) <= LONGEST_VARYING)]).tolist():
                is_here = arrays.compare("==", subscript, arrays.number(place))
                result = arrays.apply("select", is_here, beyond((*places, place)), result)
            return arrays.spread(result, recur.shape, here)

        return beyond(())

    def _part(self, sequence: Sequence, places: tuple[int, ...], lengths: list[int]) -> Value:
        """An entry or, with the `lengths` of the subscripts that are left out, the array of them."""
        key = (sequence, places)
        if key not in self.parts:
            METER.spend(30)
            self.parts[key] = None
            try:
                row = [self._part(sequence, (*places, k + 1), lengths[1:]) for k in range(lengths[0] if lengths else 0)]
                part = self.arrays.stack(row) if lengths else self._entry(sequence, places)
            finally:
                del self.parts[key]
            self.parts[key] = part
        value = self.parts[key]
        if value is None:
            raise ShapeError(f"{sequence.name}{list(places)} is defined in terms of itself")
        return value

    def _entry(self, sequence: Sequence, places: tuple[int, ...]) -> Value:
        if max(places) > limits.RECURRENCE_STEPS:
            raise past_limit(f"{sequence.name} has a subscript past the limit of {limits.RECURRENCE_STEPS:,}")
        for line in sorted(sequence.lines, key=lambda line: len(line.indices)):
            if (indices := _match(sequence, line, places)) is not None:
                bound = {line.indices[name]: self.arrays.number(k) for name, k in indices.items()}
                value = self.top.binding(bound).value(line.body)
                break
        else:
            value = Value(self.arrays.arithmetic.undefined(f"no line defines {sequence.name}{list(places)}"))
        return self.arrays.spread(value, sequence.entry_shape, self.top)


def _first_index(sequence: Sequence, axis: int) -> int:
    """1, or 0 if some line gives that subscript as 0."""
    subscripts = [line.subscripts[axis] for line in sequence.lines]
    return min([1, *[subscript.offset for subscript in subscripts if subscript.index is None]])


def _match(sequence: Sequence, line: Line, places: tuple[int, ...]) -> dict[str, int] | None:
    indices: dict[str, int] = {}
    for axis, (subscript, place) in enumerate(zip(line.subscripts, places)):
        value = place - subscript.offset
        if subscript.index is None:
            if value:
                return None
        elif value < _first_index(sequence, axis) or indices.setdefault(subscript.index, value) != value:
            return None
    return indices
