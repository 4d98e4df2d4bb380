"""Ball arithmetic at the current precision, for many points at once. It is rigorous, and far faster than exact terms.

A finite ball contains the true value, which is then defined. Whatever is infinite, undefined or undecided at this
precision is a ball that is not finite: raise the precision, or ask the certified arithmetic why.
"""

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial, reduce
from typing import Any

import numpy as np
from flint import arb, ctx

from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.values import CONTEXT, Data
from lemmata.numerics.exact.balls import FUNCTIONS, NO_INFORMATION, integer_power, truth
from lemmata.numerics.exact.terms import rational

FALSE, TRUE = arb(0), arb(1)
# The constants ±inf, known by identity. They can be compared with, and carry no information in arithmetic.
_ABOVE_ALL, _BELOW_ALL = arb("nan"), arb("nan")
_NAMED: dict[str, Callable[[], arb]] = {"pi": arb.pi, "E": arb.const_e, "inf": lambda: _ABOVE_ALL}
_CHEAP = frozenset({"+", "-", "*", "/", "neg", "select", "max", "min", "abs", "<", "<=", "=="})
_LARGEST_INTEGER = 2**62


class _NotNegative(arb):
    """A ball that reaches below 0 around a number that does not, such as a sum of squares. It has a square root."""

    def __add__(self, other: arb) -> arb:
        return _signed(arb.__add__(self, other), other)

    def __mul__(self, other: arb) -> arb:
        return _signed(arb.__mul__(self, other), other)

    def __truediv__(self, other: arb) -> arb:
        return _signed(arb.__truediv__(self, other), other)

    __radd__, __rmul__ = __add__, __mul__


def _signed(result: arb, operand: arb) -> arb:
    return _NotNegative(result) if not result >= 0 and (operand >= 0 or type(operand) is _NotNegative) else result


def _sqrt(x: arb) -> arb:
    if x >= 0:
        return x.sqrt()
    return FALSE.union(x.abs_upper().sqrt()) if type(x) is _NotNegative else NO_INFORMATION


def _finite_only(function: Callable[..., arb]) -> Callable[..., arb]:
    """Arb makes nan^0 and sin(nan) finite."""
    return lambda *args: function(*args) if all(map(arb.is_finite, args)) else NO_INFORMATION


def difference(a: arb, b: arb) -> arb:
    """A ball with the sign of a − b."""
    if (gap := a - b).is_finite() or not (a.is_finite() or b.is_finite()):
        return gap
    return TRUE if a is _ABOVE_ALL or b is _BELOW_ALL else -TRUE if a is _BELOW_ALL or b is _ABOVE_ALL else gap


def _test(relation: str, a: arb, b: arb) -> arb:
    gap = difference(a, b)
    holds = truth(relation, gap) if gap.is_finite() else None
    return NO_INFORMATION if holds is None else TRUE if holds else FALSE


def _extreme(sign: int, a: arb, b: arb) -> arb:
    if not (gap := sign * difference(a, b)).is_finite():
        return NO_INFORMATION
    return a if gap >= 0 else b if gap <= 0 else a.max(b) if sign > 0 else a.min(b)


def _select(condition: arb, yes: Any, no: Any) -> Any:
    return no if condition.is_zero() else yes if condition > 0 else NO_INFORMATION


def _power(base: arb, exponent: arb) -> arb:
    if exponent.is_integer() and abs(exponent) < _LARGEST_INTEGER:
        result = integer_power(base, whole := int(exponent.unique_fmpz()))
        return result if whole % 2 else _signed(result, TRUE)
    if base > 0:
        return base**exponent
    return FALSE if base.is_zero() and exponent > 0 else NO_INFORMATION


def _binomial(n: arb, k: arb) -> arb:
    if n.is_integer() and k.is_integer() and n >= 0 and (k < 0 or k > n):
        return FALSE
    if k.is_integer() and 0 <= k <= 200:
        return n.bin(int(k.unique_fmpz()))
    if n > -1 and k > -1 and n - k > -1:
        return ((n + 1).lgamma() - (k + 1).lgamma() - (n - k + 1).lgamma()).exp()
    return NO_INFORMATION


_GUARDED: dict[str, Callable[..., arb]] = {
    **FUNCTIONS,
    "/": operator.truediv,
    "^": _power,
    "sqrt": _sqrt,
    "xlogy": lambda x, y: FALSE if x.is_zero() and y >= 0 else x * y.log(),
    "lgamma": lambda x: x.lgamma() if x > 0 else NO_INFORMATION,
    "binomial": _binomial,
}
OPERATIONS: dict[str, Callable[..., arb]] = {
    **{name: _finite_only(function) for name, function in _GUARDED.items()},
    **{relation: partial(_test, relation) for relation in ("<", "<=", "==")},
    "max": partial(_extreme, 1),
    "min": partial(_extreme, -1),
    # These never make a finite ball out of one that is not.
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "neg": lambda x: _BELOW_ALL if x is _ABOVE_ALL else -x,
    "select": _select,
}


class Enclosures:
    approximate = False
    operations: Mapping[str, Callable[..., Any]] = OPERATIONS
    # The work of one operation, against that on a plain ball.
    weight = 1.0

    def __init__(self) -> None:
        self.place: Callable[[], str] = str

    def entry(self, x: arb) -> Any:
        """A ball as an entry of this arithmetic's arrays."""
        return x

    def ball(self, entry: Any) -> arb:
        return entry

    def constant(self, value: Fraction | str) -> Data:
        return self._single(_NAMED[value]() if isinstance(value, str) else arb(rational(value)))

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
        valid = [x.is_integer() and abs(x) < _LARGEST_INTEGER for x in balls]
        found = [int(x.unique_fmpz()) if fits else 0 for x, fits in zip(balls, valid)]
        return np.reshape(found, data.shape), np.reshape(valid, data.shape)

    def decided(self, condition: Data) -> bool | None:
        truths = {False if x.is_zero() else True if x > 0 else None for x in map(self.ball, condition.flat)}
        return truths.pop() if len(truths) == 1 else None

    def undefined(self, reason: str) -> Data:
        return self._single(NO_INFORMATION)

    unknown = undefined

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
