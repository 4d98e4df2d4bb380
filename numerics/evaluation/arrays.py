"""Array operations on Values: shapes, subscripts and reductions, in any arithmetic."""

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

import numpy as np

from lemmata.numerics.core.expressions import Shape
from lemmata.numerics.effort import METER, OutOfWork
from lemmata.numerics.errors import InputError
from lemmata.numerics.evaluation.values import CONTEXT, Arithmetic, Data, Evaluator, Space, Value, with_rank
from lemmata.numerics.primitives.binders import REDUCTIONS

# In a batch whose instances disagree on a range or a subscript, larger ones are not evaluated.
LONGEST_VARYING = 200
_LARGEST_KNOWN = 2**256
_ON_RATIONALS: dict[str, Callable[..., Fraction | int | None]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "neg": operator.neg,
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "/": lambda a, b: Fraction(a, b) if b else None,
    "min": min,
    "select": lambda condition, yes, no: yes if condition else no,
}


class ShapeError(InputError):
    """Sizes that do not fit together. The interpreter adds the place."""


class ShapeVaries(ShapeError):
    """A length that is not the same throughout a batch. Each instance alone may still have a value."""


def past_limit(message: str) -> Exception:
    """A search that wanders past a limit just turns back, whereas a user who asks for it is refused."""
    return OutOfWork() if METER.ceiling < math.inf else ShapeError(message)


class Arrays:
    def __init__(self, arithmetic: Arithmetic, space: Space | None) -> None:
        self.arithmetic, self.space, self.xp = arithmetic, space, arithmetic.xp
        self._numbers: dict[int | Fraction | str, Value] = {}
        self.true, self.false = self.number(1), self.number(0)

    def number(self, value: int | Fraction | str) -> Value:
        if value not in self._numbers:
            self._numbers[value] = self._constant(value)
        return self._numbers[value]

    def _constant(self, value: int | Fraction | str) -> Value:
        if isinstance(value, str):
            return Value(self.arithmetic.constant(value))
        is_short = abs(value.numerator) + value.denominator < _LARGEST_KNOWN
        known = value.numerator if value.denominator == 1 else value
        return Value(self.arithmetic.constant(Fraction(value)), known=known if is_short else None)

    def apply(self, op: str, *args: Value) -> Value:
        known = [arg.known for arg in args]
        if None not in known and op in _ON_RATIONALS and (result := _ON_RATIONALS[op](*known)) is not None:
            return self._constant(result + 0)  # Adding 0 makes a number of a truth.
        return self.entrywise(partial(self.arithmetic.apply, op), *args)

    def entrywise(self, function: Callable[..., Data], *args: Value) -> Value:
        arrays = [arg for arg in args if arg.data.ndim > CONTEXT]
        if not arrays:
            return Value(function(*[arg.data for arg in args]))
        first = self.common(arrays)
        return Value(function(*[with_rank(arg.data, len(first.shape)) for arg in args]), first.sequences)

    def common(self, values: Sequence[Value]) -> Value:
        for other in values[1:]:
            if (other.shape, other.sequences) != (values[0].shape, values[0].sequences):
                raise ShapeError(f"{values[0].describe()} does not match {other.describe()}")
        return values[0]

    def compare(self, relation: str, a: Value, b: Value) -> Value:
        if relation == "!=":
            return self.apply("select", self.apply("==", a, b), self.false, self.true)
        return self.apply(relation.replace(">", "<"), *((b, a) if ">" in relation else (a, b)))

    def both(self, a: Value, b: Value) -> Value:
        return self.apply("select", a, b, self.false)

    def decided(self, condition: Value) -> bool | None:
        """The truth value, if every entry certainly has the same one."""
        return self.arithmetic.decided(condition.data) if condition.known is None else bool(condition.known)

    def require(self, condition: Value, value: Value, reason: str) -> Value:
        """Entry by entry, if the condition has the value's shape."""
        condition = condition if condition.shape == value.shape else self.fold("all", condition)
        everywhere = with_rank(condition.data, len(value.shape))
        return Value(self.arithmetic.require(everywhere, value.data, reason), value.sequences)

    def fixed_integer(self, value: Value) -> int | None:
        """The integer that every instance of the batch has here."""
        if isinstance(value.known, int):
            return value.known
        places, whole = self.arithmetic.as_integers(value.data)
        return int(places.flat[0]) if whole.all() and places.min() == places.max() else None

    def unusable(self, role: str, *numbers: Value) -> Value:
        """What stands in for a value that needs these to be integers, where they could not be used."""
        whole = self.fold("all", self.stack([self.compare("==", self.apply("floor", x), x) for x in numbers]))
        unknown = Value(self.arithmetic.unknown(f"{role} are too large, or vary too much"))
        return self.apply("select", whole, unknown, Value(self.arithmetic.undefined(f"{role} must be integers")))

    def spread(self, value: Value, shape: Shape, here: Evaluator) -> Value:
        """A number that stands for an array of that shape, as the array."""
        if value.shape or not shape:
            return value
        sizes = [size and self.fixed_integer(here.value(size)) for size in shape]
        if not all(isinstance(size, int) and size > 0 for size in sizes):
            raise ShapeVaries("an array is needed here, and its size is not known")
        return Value(self.xp.broadcast_to(with_rank(value.data, len(shape)), (*value.data.shape, *sizes)))

    def stack(self, items: Sequence[Value]) -> Value:
        if not items:
            raise ShapeError("an array needs at least one entry")
        sequences = self.common(items).sequences
        return Value(self.concatenated([item.data[:, :, :, None] for item in items]), sequences)

    def concatenated(self, items: Sequence[Data]) -> Data:
        contexts = {tuple(item.shape[:CONTEXT]) for item in items}
        if len(contexts) > 1:
            context = np.broadcast_shapes(*contexts)
            items = [self.xp.broadcast_to(item, (*context, *item.shape[CONTEXT:])) for item in items]
        METER.spend(len(items) * (3 + 0.005 * math.prod(items[0].shape)))
        return self.xp.concat(items, axis=CONTEXT)

    def length(self, array: Value) -> Value:
        if array.sequences:
            raise ShapeError(f"{array.describe()} has no length")
        return self.number(array.shape[0])

    def fold(self, name: str, value: Value) -> Value:
        """Reduce all the entries of an array."""
        record, data = REDUCTIONS[name], value.data
        if value.sequences and self.space:
            if record.gives_index or record.operation == "*":
                raise ShapeError(f"{name} does not apply to {value.describe()}")
            data = self.space.reduce_sequences(record.operation, data)
        if record.gives_index:
            return Value(
                self.arithmetic.reduce("argmax", data if name == "argmax" else self.arithmetic.apply("neg", data))
            )
        return Value(data if data.ndim == CONTEXT else self.arithmetic.reduce(record.operation, Value(data).flat))

    def entry(self, array: Value, subscript: Value) -> Value:
        """Along the first axis, counting from 1."""
        if array.sequences and len(array.shape) == 1:
            raise ShapeError(f"{array.describe()} cannot take this subscript")
        length, rank = array.shape[0], len(array.shape)
        if isinstance(subscript.known, int) and 1 <= subscript.known <= length:
            return Value(array.data[:, :, :, subscript.known - 1], array.sequences)
        if self.arithmetic.on_host:
            places, whole = self.arithmetic.as_integers(subscript.data)
            inside = whole & (places >= 1) & (places <= length)
            if inside.all():
                METER.spend(5 + 0.01 * np.broadcast(with_rank(places, rank - 1), array.data[:, :, :, 0]).size)
                chosen = np.take_along_axis(array.data, with_rank(places - 1, rank), axis=CONTEXT)
                return Value(chosen[:, :, :, 0], array.sequences)
            if self.arithmetic.approximate:
                nearest = self.entry(array, Value(self.arithmetic.integers(np.clip(places, 1, length))))
                return self.require(Value(self.arithmetic.integers(inside.astype(int))), nearest, "")
        outside = with_rank(self.arithmetic.undefined(f"a subscript must be an integer from 1 to {length}"), rank - 1)
        result = Value(self.xp.broadcast_to(outside, (*outside.shape[:CONTEXT], *array.shape[1:])), array.sequences)
        for place in range(length if subscript.known is None else 0):
            is_here = self.compare("==", subscript, self.number(place + 1))
            result = self.apply("select", is_here, Value(array.data[:, :, :, place], array.sequences), result)
        return result

    def is_distribution(self, value: Value, is_law: bool) -> Value:
        """A law is one wherever it is defined, which any comparison shows."""
        if is_law:
            return self.fold("all", self.compare("<", self.number(-1), value))
        nonnegative = self.fold("all", self.compare("<=", self.false, value))
        return self.both(nonnegative, self.compare("==", self.fold("sum", value), self.true))
