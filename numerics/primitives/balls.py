"""Every operation on balls, at the current precision.

A finite ball contains the true value, which is then defined. Whatever is infinite, undefined or undecided at this
precision is a ball that is not finite.
"""

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from flint import arb, fmpq

from lemmata.numerics.effort import METER
from lemmata.numerics.primitives.functions import PRIMITIVES
from lemmata.numerics.primitives.record import Calculator, Function

NO_INFORMATION, FALSE, TRUE = arb("nan"), arb(0), arb(1)
# The constants ±inf, known by identity. They can be compared with, and carry no information in arithmetic.
_ABOVE_ALL, _BELOW_ALL = arb("nan"), arb("nan")
_NAMED: dict[str, Callable[[], arb]] = {"pi": arb.pi, "E": arb.const_e, "inf": lambda: _ABOVE_ALL}
LARGEST_INTEGER = 2**62


def constant(value: Fraction | str) -> arb:
    return _NAMED[value]() if isinstance(value, str) else arb(fmpq(value.numerator, value.denominator))


def integer_power(x: arb, exponent: int) -> arb:
    """Arb's own power has no answer for a ball centred on zero."""
    result = x**exponent
    if result.is_finite() or exponent < 0:
        return result
    return arb(0, (x.abs_upper() ** exponent).upper())


def truth(relation: str, x: arb) -> bool | None:
    """Whether `x relation 0` holds on the whole ball, on none of it, or neither."""
    if relation == "==":
        return True if x.is_zero() else False if x > 0 or x < 0 else None
    if relation == "<":
        return True if x < 0 else False if x >= 0 else None
    return True if x <= 0 else False if x > 0 else None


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
    if exponent.is_integer() and abs(exponent) < LARGEST_INTEGER:
        result = integer_power(base, whole := int(exponent.unique_fmpz()))
        return result if whole % 2 else _signed(result, TRUE)
    if base > 0:
        return base**exponent
    return FALSE if base.is_zero() and exponent > 0 else NO_INFORMATION


def _finite_only(function: Callable[..., arb]) -> Callable[..., arb]:
    """Arb makes nan^0 and sin(nan) finite."""
    return lambda *args: function(*args) if all(map(arb.is_finite, args)) else NO_INFORMATION


def holds(condition: str, record: Function, args: Sequence[arb]) -> bool:
    """Whether a condition of the record certainly holds on the whole of the balls."""
    return not condition or bool(calculate(condition, record.named(args)) > 0)


def _inside_domain(record: Function) -> Callable[..., arb]:
    ball = record.ball
    assert ball

    def checked(*args: arb) -> arb:
        METER.spend(2 * record.cost)
        return ball(*args) if holds(record.domain, record, args) else NO_INFORMATION

    return checked if record.domain else ball


_ON_FINITE_BALLS: dict[str, Callable[..., arb]] = {
    **{name: _inside_domain(record) for name, record in PRIMITIVES.items()},
    "/": operator.truediv,
    "^": _power,
    "sqrt": _sqrt,
    "log": arb.log,  # It is used most of all, and checks its own domain.
}
OPERATIONS: dict[str, Callable[..., arb]] = {
    **{name: _finite_only(function) for name, function in _ON_FINITE_BALLS.items()},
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
calculate: Calculator[arb] = Calculator(lambda op, *args: OPERATIONS[op](*args), constant)
