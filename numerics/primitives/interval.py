"""Intervals held by their ends. Unlike balls they may be unbounded, and [0, 1] does not dip below zero."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from flint import arb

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


EVERYTHING, NOT_NEGATIVE = Interval(BELOW_ALL, ABOVE_ALL), Interval(_ZERO, ABOVE_ALL)


def by_ball(ball: Callable[..., arb], *args: Interval) -> Interval:
    """The range of any function on bounded intervals, loosely."""
    return Interval.around(ball(*[x.ball() for x in args]))


def _corners(directions: Sequence[int], args: Sequence[Interval]) -> tuple[list[arb], list[arb]]:
    """Where a function that rises (1) or falls (−1) in each argument is least, and where it is greatest."""
    lowest = [x.low if direction > 0 else x.high for x, direction in zip(args, directions)]
    highest = [x.high if direction > 0 else x.low for x, direction in zip(args, directions)]
    return lowest, highest


def at_corners(function: Callable[..., arb], directions: Sequence[int], *args: arb) -> arb:
    """A monotone function of balls, from its values at exact points."""
    if not all(map(arb.is_finite, args)):
        return arb("nan")
    if all(map(arb.is_exact, args)):
        return function(*args)
    lowest, highest = _corners(directions, [Interval.around(x) for x in args])
    return function(*lowest).union(function(*highest))


def monotone(*directions: int) -> Callable[..., Interval]:
    """The range of a function that rises (1) or falls (−1) in each argument."""

    def enclose(ball: Callable[..., arb], *args: Interval) -> Interval:
        corners = _corners(directions, args)
        return Interval.between(*[ball(*own) if all(map(arb.is_finite, own)) else ABOVE_ALL for own in corners])

    return enclose
