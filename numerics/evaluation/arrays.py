"""Array operations on Values: shapes, subscripts and reductions, in any arithmetic."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from lemmata.numerics.effort import METER, OutOfWork
from lemmata.numerics.errors import InputError
from lemmata.numerics.evaluation.values import CONTEXT, Arithmetic, Data, Space, Value, stacked, with_rank

FOLDS = {"sum": "+", "prod": "*", "max": "max", "min": "min", "all": "min", "any": "max"}


class ShapeError(InputError):
    """Sizes that do not fit together. The interpreter adds the place."""


def past_limit(message: str) -> Exception:
    """A search that wanders past a limit just turns back, whereas a user who asks for it is refused."""
    return OutOfWork() if METER.ceiling < math.inf else ShapeError(message)


class Arrays:
    def __init__(self, arithmetic: Arithmetic, space: Space | None) -> None:
        self.arithmetic, self.space = arithmetic, space
        self._numbers: dict[int | Fraction | str, Value] = {}
        self.true, self.false = self.number(1), self.number(0)

    def number(self, value: int | Fraction | str) -> Value:
        if value not in self._numbers:
            self._numbers[value] = Value(self.arithmetic.constant(value if isinstance(value, str) else Fraction(value)))
        return self._numbers[value]

    def apply(self, op: str, *args: Value) -> Value:
        arrays = [arg for arg in args if arg.data.ndim > CONTEXT]
        if not arrays:
            return Value(self.arithmetic.apply(op, *[arg.data for arg in args]))
        first = self.common(arrays)
        data = [with_rank(arg.data, len(first.shape)) for arg in args]
        return Value(self.arithmetic.apply(op, *data), first.sequences)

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

    def require(self, condition: Value, value: Value, reason: str) -> Value:
        """Entry by entry, if the condition has the value's shape."""
        condition = condition if condition.shape == value.shape else self.fold("all", condition)
        everywhere = with_rank(condition.data, len(value.shape))
        return Value(self.arithmetic.require(everywhere, value.data, reason), value.sequences, value.law)

    def scalar(self, value: Value, role: str) -> Data:
        if value.shape:
            raise ShapeError(f"{role} must be a number, not {value.describe()}")
        return value.data

    def fixed_integer(self, value: Value) -> int | None:
        """The integer that every instance of the batch has here."""
        places, whole = self.arithmetic.as_integers(self.scalar(value, "a subscript"))
        return int(places.flat[0]) if whole.all() and places.min() == places.max() else None

    def stack(self, items: Sequence[Value]) -> Value:
        return Value(stacked([item.data for item in items], CONTEXT), self.common(items).sequences)

    def fold(self, name: str, value: Value) -> Value:
        """Reduce all the entries of an array."""
        data = value.data
        if value.sequences and self.space:
            if name not in FOLDS or name == "prod":
                raise ShapeError(f"{name} does not apply to {value.describe()}")
            data = self.space.reduce_sequences(FOLDS[name], data)
        if name in FOLDS:
            flat = data.reshape(*data.shape[:CONTEXT], -1)
            return Value(data if data.ndim == CONTEXT else self.arithmetic.reduce(FOLDS[name], flat))
        if len(value.shape) != 1:
            raise ShapeError(f"{name} takes a vector, not {value.describe()}")
        return Value(self.arithmetic.reduce("argmax", data if name == "argmax" else self.arithmetic.apply("neg", data)))

    def entry(self, array: Value, subscript: Value) -> Value:
        """Along the first axis, counting from 1."""
        if not array.shape or (array.sequences and len(array.shape) == 1):
            raise ShapeError(f"{array.describe()} cannot take this subscript")
        length, rank = array.shape[0], len(array.shape)
        places, whole = self.arithmetic.as_integers(self.scalar(subscript, "a subscript"))
        if (whole & (places >= 1) & (places <= length)).all():
            if places.size == 1:
                return Value(array.data[:, :, :, places.item() - 1], array.sequences)
            METER.spend(20 + 0.01 * np.broadcast(with_rank(places, rank - 1), array.data[:, :, :, 0]).size)
            chosen = np.take_along_axis(array.data, with_rank(places - 1, rank), axis=CONTEXT)
            return Value(chosen[:, :, :, 0], array.sequences)
        if self.arithmetic.approximate:
            nearest = self.entry(array, Value(self.arithmetic.integers(np.clip(places, 1, length))))
            inside = Value(self.arithmetic.integers((whole & (places >= 1) & (places <= length)).astype(int)))
            return self.require(inside, nearest, "")
        outside = self.arithmetic.undefined(f"a subscript must be an integer from 1 to {length}")
        result = Value(np.broadcast_to(with_rank(outside, rank - 1), outside.shape + array.shape[1:]), array.sequences)
        for place in range(length if places.size > 1 or not whole.all() else 0):
            is_here = self.compare("==", subscript, self.number(place + 1))
            result = self.apply("select", is_here, Value(array.data[:, :, :, place], array.sequences), result)
        return result

    def is_distribution(self, value: Value) -> Value:
        if not value.shape:
            raise ShapeError("a distribution is an array such as [1/2, 1/2], not a number")
        if value.law:
            return self.true
        nonnegative = self.fold("all", self.compare("<=", self.false, value))
        return self.both(nonnegative, self.compare("==", self.fold("sum", value), self.true))
