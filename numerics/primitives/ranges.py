"""Every operation on intervals. Each raises NotEnclosed unless it is defined and finite on the whole of them."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from operator import add, mul, neg, sub

from flint import arb

from lemmata.numerics.primitives import balls
from lemmata.numerics.primitives.functions import PRIMITIVES
from lemmata.numerics.primitives.interval import Interval, NotEnclosed
from lemmata.numerics.primitives.record import Calculator

_ZERO, _ONE = arb(0), arb(1)


def image(name: str) -> Interval:
    """Holds every value of a primitive."""
    return Interval(*map(arb, PRIMITIVES[name].image))


def function(name: str, *args: Interval) -> Interval:
    record = PRIMITIVES[name]
    if record.domain and not calculate(record.domain, record.named(args)).sign:
        raise NotEnclosed

    def ball(*corner: arb) -> arb:
        value = balls.OPERATIONS[name](*corner)
        if record.domain and not value.is_finite():  # This may be an edge at which it is infinite.
            raise NotEnclosed
        return value

    return record.range(ball, *args).meet(image(name))


def power(base: Interval, exponent: Interval) -> Interval:
    if exponent.low == exponent.high and exponent.low.is_integer() and abs(exponent.low) < balls.LARGEST_INTEGER:
        return base.integer_power(int(exponent.low.unique_fmpz()))
    if base.is_zero and exponent.low > 0:
        return base
    if not (base.low > 0 or (base.low.is_zero() and exponent.low > 0)):
        raise NotEnclosed
    return (exponent * base.increasing(arb.log)).increasing(arb.exp, _ZERO)


def truth(relation: str, x: Interval) -> Interval:
    """Whether `x relation 0`, as an interval inside [0, 1]."""
    always = {"==": x.is_zero, "<": x.high < 0, "<=": x.high <= 0}[relation]
    never = {"==": bool(x.sign), "<": x.low >= 0, "<=": x.low > 0}[relation]
    return Interval(_ONE if always else _ZERO, _ZERO if never else _ONE)


_OPERATORS: dict[str, Callable[..., Interval]] = {
    "+": lambda *args: reduce(add, args),
    "-": sub,
    "neg": neg,
    "*": mul,
    "/": lambda a, b: a * b.reciprocal(),
    "^": power,
    "max": lambda a, b: Interval(max(a.low, b.low), max(a.high, b.high)),
    "min": lambda a, b: Interval(min(a.low, b.low), min(a.high, b.high)),
    "<": lambda a, b: truth("<", a - b),
    "<=": lambda a, b: truth("<=", a - b),
    "==": lambda a, b: truth("==", a - b),
    "select": lambda condition, yes, no: yes if condition.sign else no if condition.is_zero else yes.hull(no),
}


def apply(op: str, *args: Interval) -> Interval:
    return _OPERATORS[op](*args) if op in _OPERATORS else function(op, *args)


def constant(value: Fraction | str) -> Interval:
    return Interval.around(balls.constant(value))


calculate: Calculator[Interval] = Calculator(apply, constant)
