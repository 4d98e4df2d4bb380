"""Ball arithmetic at the current precision, for many points at once. It is rigorous, and far faster than exact terms.

Where a ball is not finite, raise the precision, or ask the certified arithmetic why.
"""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial, reduce
from typing import Any

import numpy as np
from flint import arb, ctx

from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.values import CONTEXT, Arithmetic, Data
from lemmata.numerics.primitives.balls import LARGEST_INTEGER, NO_INFORMATION, OPERATIONS, TRUE, constant

_CHEAP = frozenset({"+", "-", "*", "/", "neg", "select", "max", "min", "abs", "<", "<=", "=="})


class Enclosures(Arithmetic):
    operations: Mapping[str, Callable[..., Any]] = OPERATIONS
    # The work of one operation, against that on a plain ball.
    weight = 1.0

    def entry(self, x: arb) -> Any:
        """A ball as an entry of this arithmetic's arrays."""
        return x

    def ball(self, entry: Any) -> arb:
        return entry

    def constant(self, value: Fraction | str) -> Data:
        return self._single(constant(value))

    def integers(self, values: np.ndarray) -> Data:
        return np.frompyfunc(lambda x: self.entry(arb(x)), 1, 1)(values.astype(object))

    def apply(self, op: str, *args: Data) -> Data:
        result = np.frompyfunc(self.operations[op], len(args), 1)(*args)
        length = ctx.prec / 1_000
        METER.spend(self.weight * result.size * (0.6 + length / 2 if op in _CHEAP else 2 + 12 * length * (1 + length)))
        return result

    def reduce(self, op: str, data: Data) -> Data:
        METER.spend(10 + self.weight * data.size)
        fold = self._argmax if op == "argmax" else partial(reduce, self.operations[op])
        result = np.empty(data.shape[:-1], dtype=object)
        result.flat[:] = [fold(row) for row in data.reshape(-1, data.shape[-1]).tolist()]
        return result

    def as_integers(self, data: Data) -> tuple[np.ndarray, np.ndarray]:
        balls = [self.ball(x) for x in data.flat]
        valid = [x.is_integer() and abs(x) < LARGEST_INTEGER for x in balls]
        found = [int(x.unique_fmpz()) if fits else 0 for x, fits in zip(balls, valid)]
        return np.reshape(found, data.shape), np.reshape(valid, data.shape)

    def decided(self, condition: Data) -> bool | None:
        truths = {False if x.is_zero() else True if x > 0 else None for x in map(self.ball, condition.flat)}
        return truths.pop() if len(truths) == 1 else None

    def undefined(self, reason: str) -> Data:
        return self._single(NO_INFORMATION)

    def require(self, condition: Data, value: Data, reason: str) -> Data:
        failure = self.entry(NO_INFORMATION)
        return np.frompyfunc(lambda test, x: x if self.ball(test) > 0 else failure, 2, 1)(condition, value)

    def solve(self, kind: str, name: str, function: Callable[[Data], Data], low: Data, high: Data) -> Data:
        return self._single(NO_INFORMATION)

    def augustin(self, order: Data, weights: Data, channel: Data) -> Data:
        return self._single(NO_INFORMATION)

    def _single(self, x: arb) -> Data:
        data = np.empty((1,) * CONTEXT, dtype=object)
        data.flat[0] = self.entry(x)
        return data

    def _argmax(self, row: list[Any]) -> Any:
        select, less, greater = (self.operations[op] for op in ("select", "<", "max"))
        best, place = row[0], self.entry(TRUE if self.ball(row[0]).is_finite() else NO_INFORMATION)
        for index, x in enumerate(row[1:], start=2):
            place, best = select(less(best, x), self.entry(arb(index)), place), greater(best, x)
        return place
