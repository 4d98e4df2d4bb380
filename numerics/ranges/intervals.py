"""Intervals held by their ends. Unlike balls they may be unbounded, and [0, 1] does not dip below zero."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from flint import arb, fmpq

from lemmata.numerics.effort import METER
from lemmata.numerics.exact.balls import FUNCTIONS, operand_ball
from lemmata.numerics.exact.terms import Real, Term, is_free, is_integer

ABOVE_ALL, BELOW_ALL = arb("inf"), arb("-inf")
_ZERO, _ONE = arb(0), arb(1)


class NotEnclosed(Exception):
    """The function was not shown to be defined on the whole interval."""


class Interval:
    """The ends are balls of radius zero. An infinite end means no bound: the members are always finite."""

    __slots__ = ("high", "low")

    def __init__(self, low: arb, high: arb) -> None:
        self.low, self.high = low, high

    @staticmethod
    def between(low: arb, high: arb) -> Interval:
        """From the bottom of one ball to the top of another."""
        return Interval(low.lower() if low.is_finite() else BELOW_ALL, high.upper() if high.is_finite() else ABOVE_ALL)

    @staticmethod
    def around(x: arb) -> Interval:
        if not x.is_finite():
            raise NotEnclosed
        return Interval(x.lower(), x.upper())

    @staticmethod
    def of(x: Real) -> Interval:
        return Interval.around(operand_ball(x))

    @property
    def bounded(self) -> bool:
        return self.low.is_finite() and self.high.is_finite()

    @property
    def is_zero(self) -> bool:
        return self.low.is_zero() and self.high.is_zero()

    @property
    def sign(self) -> int:
        """0 if the interval contains zero."""
        return 1 if self.low > 0 else -1 if self.high < 0 else 0

    def ball(self) -> arb:
        if not self.bounded:
            raise NotEnclosed
        return self.low.union(self.high)

    def hull(self, other: Interval) -> Interval:
        return Interval(min(self.low, other.low), max(self.high, other.high))

    def meet(self, other: Interval) -> Interval:
        return Interval(max(self.low, other.low), min(self.high, other.high))

    def __neg__(self) -> Interval:
        return Interval.between(-self.high, -self.low)

    def __add__(self, other: Interval) -> Interval:
        return Interval.between(self.low + other.low, self.high + other.high)

    def __sub__(self, other: Interval) -> Interval:
        return self + -other

    def __mul__(self, other: Interval) -> Interval:
        lows, highs = [], []
        for a in (self.low, self.high):
            for b in (other.low, other.high):
                if a.is_finite() and b.is_finite():
                    product = a * b
                    lows.append(product.lower())
                    highs.append(product.upper())
                else:
                    corner = _ZERO if a.is_zero() or b.is_zero() else ABOVE_ALL if (a > 0) == (b > 0) else BELOW_ALL
                    lows.append(corner)
                    highs.append(corner)
        return Interval(min(lows), max(highs))

    def __abs__(self) -> Interval:
        if self.low >= 0:
            return self
        opposite = -self
        return opposite if self.high <= 0 else Interval(_ZERO, max(self.high, opposite.high))

    def reciprocal(self) -> Interval:
        if not self.sign:
            raise NotEnclosed
        return Interval.between(*[1 / end if end.is_finite() else _ZERO for end in (self.high, self.low)])

    def increasing(self, function: Callable[[arb], arb], least: arb = BELOW_ALL, most: arb = ABOVE_ALL) -> Interval:
        """The image under an increasing function whose values lie in [least, most]."""
        ends = [function(end) if end.is_finite() else end for end in (self.low, self.high)]
        return Interval.between(*ends).meet(Interval(least, most))

    def integer_power(self, exponent: int) -> Interval:
        if exponent <= 0:
            return self.reciprocal().integer_power(-exponent) if exponent else Interval(_ONE, _ONE)
        if exponent % 2:
            return self.increasing(lambda x: x**exponent)
        return abs(self).increasing(lambda x: x**exponent, _ZERO)


def exp(x: Interval) -> Interval:
    return x.increasing(arb.exp, _ZERO)


def log(x: Interval) -> Interval:
    if not x.low > 0:
        raise NotEnclosed
    return x.increasing(arb.log)


def power(base: Interval, exponent: Interval) -> Interval:
    if base.low.is_zero() and exponent.low > 0:
        return base if base.is_zero else exp(exponent * base.increasing(arb.log))
    return exp(exponent * log(base))


def function(name: str, x: Interval) -> Interval:
    match name:
        case "exp":
            return exp(x)
        case "log":
            return log(x)
        case "abs":
            return abs(x)
        case "sinh" | "floor" | "ceil":
            return x.increasing(FUNCTIONS[name])
        case "tanh" | "erf":
            return x.increasing(FUNCTIONS[name], -_ONE, _ONE)
        case "atan":
            return x.increasing(arb.atan, (-arb.pi() / 2).lower(), (arb.pi() / 2).upper())
        case "cosh":
            return abs(x).increasing(arb.cosh, _ONE)
        case "erfc":
            return (-x).increasing(lambda opposite: (-opposite).erfc(), _ZERO, arb(2))
        case "sin" | "cos":
            anywhere = Interval(-_ONE, _ONE)
            return Interval.around(FUNCTIONS[name](x.ball())).meet(anywhere) if x.bounded else anywhere
        case "lambertw0" if x.low > -arb(-1).exp():
            return x.increasing(FUNCTIONS[name], -_ONE)
        case "lambertw-1" if x.low > -arb(-1).exp() and x.high < 0:
            return Interval.between(x.high.lambertw(-1), x.low.lambertw(-1))
        case "lgamma" if x.low >= 2:
            return x.increasing(arb.lgamma)
        case "lgamma" if x.low > 0:
            return function("lgamma", x + Interval(_ONE, _ONE)) - log(x) if x.low < 1 else _by_ball(name, x)
        case "tan":
            return _by_ball(name, x)
    raise NotEnclosed


def _by_ball(name: str, x: Interval) -> Interval:
    return Interval.around(FUNCTIONS[name](x.ball()))


def truth(relation: str, x: Interval) -> Interval:
    """Whether `x relation 0`, as an interval inside [0, 1]."""
    always = {"==": x.is_zero, "<": x.high < 0, "<=": x.high <= 0}[relation]
    never = {"==": bool(x.sign), "<": x.low >= 0, "<=": x.low > 0}[relation]
    return Interval(_ONE if always else _ZERO, _ZERO if never else _ONE)


def combine(term: Term, args: Sequence[Interval | None]) -> Interval:
    """The operation of `term`. None stands for an operand that may be undefined."""
    if term.op == "select" and args[0] and (args[0].sign or args[0].is_zero):
        args = [args[1] if args[0].sign else args[2]] * 3
    known = [arg for arg in (args[:1] if term.op == "test" else args) if arg]
    if len(known) < (1 if term.op == "test" else len(args)):
        raise NotEnclosed
    first, last = known[0], known[-1]
    match term.op:
        case "+":
            return sum(known[1:], first)
        case "*":
            return first.integer_power(2) if term.args[0] is term.args[1] else first * last
        case "/":
            return first * last.reciprocal()
        case "^":
            return first.integer_power(int(term.args[1].p)) if is_integer(term.args[1]) else power(first, last)
        case "max":
            return Interval(max(first.low, last.low), max(first.high, last.high))
        case "min":
            return Interval(min(first.low, last.low), min(first.high, last.high))
        case "test":
            return truth(term.detail, first)
        case "select":
            return known[1].hull(last)
        case "binomial":
            shifted = [function("lgamma", x + Interval(_ONE, _ONE)) for x in (first, last, first - last)]
            return exp(shifted[0] - shifted[1] - shifted[2])
    return function(term.op, first)


class Ranges:
    """The interval of every subterm, while each variable ranges over its own."""

    def __init__(self, order: Sequence[Term], variables: Mapping[str, Interval]) -> None:
        self.found: dict[Term, Interval | None] = {}
        for term in order:
            METER.spend(8 + 2 * len(term.args))
            try:
                args = [self[arg] for arg in term.args]
                self.found[term] = variables[term.detail] if term.op == "variable" else combine(term, args)
            except NotEnclosed:
                self.found[term] = None

    def __getitem__(self, x: Real) -> Interval | None:
        if is_free(x):
            return self.found[x]
        enclosure = operand_ball(x)
        return Interval.around(enclosure) if enclosure.is_finite() else None


def spanning(low: fmpq, high: fmpq) -> Interval:
    return Interval.between(arb(low), arb(high))
