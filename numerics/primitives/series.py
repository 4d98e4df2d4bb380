"""Every operation on power series, whose coefficients are balls.

Each raises NotEnclosed unless it is analytic on the whole of the constant terms.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from operator import add, mul, neg, sub

from flint import arb_series, ctx

from lemmata.numerics.effort import METER
from lemmata.numerics.primitives import balls
from lemmata.numerics.primitives.functions import PRIMITIVES
from lemmata.numerics.primitives.interval import NotEnclosed
from lemmata.numerics.primitives.record import Calculator, Function


@contextmanager
def of_length(length: int) -> Iterator[None]:
    """All work on series needs this. Past Arb's cap on their length, coefficients would read as exact zeros."""
    previous, ctx.cap = ctx.cap, length
    try:
        yield
    finally:
        ctx.cap = previous


def inverse(x: arb_series) -> arb_series:
    if not (x[0] > 0 or x[0] < 0):
        raise NotEnclosed
    return x.inv()


def integer_power(x: arb_series, exponent: int) -> arb_series:
    """Arb's own power is nan around zero."""
    base, remaining, result = x if exponent >= 0 else inverse(x), abs(exponent), arb_series([1], prec=x.prec)
    while remaining:
        result, remaining = result * base if remaining % 2 else result, remaining // 2
        base = base * base if remaining else base
    return result


def _power(base: arb_series, exponent: arb_series) -> arb_series:
    if exponent.length() < 2 and exponent[0].is_integer() and abs(exponent[0]) < balls.LARGEST_INTEGER:
        return integer_power(base, int(exponent[0].unique_fmpz()))
    return function("exp", exponent * function("log", base))


def function(name: str, *args: arb_series) -> arb_series:
    record, centre = PRIMITIVES[name], [arg[0] for arg in args]
    value = balls.OPERATIONS[name](*centre)
    if not value.is_finite() or not balls.holds(record.smooth, record, centre):
        raise NotEnclosed
    if record.series and all(arg.length() < 2 for arg in args[1:]):
        return record.series(args[0], *centre[1:])
    return _integrated(record, args) + value


def _integrated(record: Function, args: tuple[arb_series, ...]) -> arb_series:
    """Without its constant term: the integral of the derivative, for which one coefficient fewer is enough."""
    length = min(arg.prec for arg in args)
    if all(arg.length() < 2 for arg in args):
        return arb_series([], prec=length)
    METER.spend(10 * length)
    shorter = [arb_series(arg.coeffs()[: length - 1], prec=length - 1) for arg in args]
    moving = [(formula, arg) for formula, arg in zip(record.derivative, args) if arg.length() > 1]
    names = record.named(shorter)
    if any(formula and "value" in formula for formula, _ in moving):
        names["value"] = function(record.name, *shorter)
    slope = arb_series([], prec=length - 1)
    for formula, arg in moving:
        if formula is None:
            raise NotEnclosed
        slope += calculate(formula, names) * arg.derivative()
    return slope.integral()


_OPERATORS: dict[str, Callable[..., arb_series]] = {
    "+": lambda *args: reduce(add, args),
    "-": sub,
    "neg": neg,
    "*": mul,
    "/": lambda a, b: a * inverse(b),
    "^": _power,
    "xlogy": lambda x, y: x * function("log", y),
}


def apply(op: str, *args: arb_series) -> arb_series:
    centre = [arg[0] for arg in args]
    if op in ("<", "<=", "==") and (centre[0] < centre[1] or centre[0] > centre[1]):
        return arb_series([balls.OPERATIONS[op](*centre)], prec=args[0].prec)
    if op == "select" and centre[0].is_exact():
        return args[2] if centre[0].is_zero() else args[1]
    if op in ("<", "<=", "==", "select", "max", "min"):
        raise NotEnclosed
    return _OPERATORS[op](*args) if op in _OPERATORS else function(op, *args)


calculate: Calculator[arb_series] = Calculator(apply, lambda value: arb_series([balls.constant(value)]))
