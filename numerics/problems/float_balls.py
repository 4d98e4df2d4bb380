"""Arrays of float64 balls with rigorous radii.

Only IEEE's correctly rounded + × ÷ are trusted. Each result is off by at most ROUNDING times its size, plus UNDERFLOW;
a radius is computed in a few such steps and then inflated to cover them. exp and log are built from these, and every
other function goes through Arb. An entry that is not finite carries no information.

The arrays may be torch's, on a GPU too: there each operation is a kernel of its own, in float64, so none is fused.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from flint import arb

from lemmata.numerics.batched.namespaces import cast, to_numpy
from lemmata.numerics.exact import balls
from lemmata.numerics.exact.terms import Term, is_integer
from lemmata.numerics.placement import Array, beside, library

ROUNDING = 2.0**-53
UNDERFLOW = 2.0**-1000
_INFLATION = 1 + 2.0**-48
_SERIES_TERMS = 17
# A sum on a device is folded in halves until this few terms are left for the host.
_SUMMED_ON_HOST = 2**14


@dataclass(frozen=True)
class FloatBalls:
    mid: Array
    rad: Array

    @staticmethod
    def exactly(values: Array) -> FloatBalls:
        return FloatBalls(_doubles(values), beside(values, 0.0))

    @staticmethod
    def around(enclosures: Sequence[arb]) -> FloatBalls:
        mids = [float(x) if x.is_finite() else math.nan for x in enclosures]
        distances = [(x - arb(mid)).abs_upper() for x, mid in zip(enclosures, mids)]
        radii = [0.0 if distance.is_zero() else float(distance) * _INFLATION + UNDERFLOW for distance in distances]
        return FloatBalls(np.array(mids), np.array(radii))

    def beside(self, x: Array) -> FloatBalls:
        """These balls of the host, on the device of x."""
        return FloatBalls(beside(x, self.mid), beside(x, self.rad))

    @property
    def finite(self) -> Array:
        xp = library(self.mid)
        return xp.isfinite(self.mid) & xp.isfinite(self.rad)

    @property
    def is_zero(self) -> Array:
        return (self.mid == 0) & (self.rad == 0)

    def spread(self, rows: int) -> FloatBalls:
        return FloatBalls(*(library(part).broadcast_to(part, (rows,)) for part in (self.mid, self.rad)))

    def __getitem__(self, rows: Array) -> FloatBalls:
        return FloatBalls(self.mid[rows], library(self.mid).broadcast_to(self.rad, self.mid.shape)[rows])

    def __add__(self, other: FloatBalls) -> FloatBalls:
        mid = self.mid + other.mid  # A sum never underflows inexactly, so an exact zero stays one.
        rad = self.rad + other.rad + abs(mid) * ROUNDING
        return FloatBalls(mid, rad * _INFLATION + UNDERFLOW * _doubles((rad != 0) | (mid != 0)))

    def __mul__(self, other: FloatBalls) -> FloatBalls:
        mid = self.mid * other.mid
        rad = abs(self.mid) * other.rad + (abs(other.mid) + other.rad) * self.rad + abs(mid) * ROUNDING
        return FloatBalls(mid, rad * _INFLATION + UNDERFLOW * _doubles(~(self.is_zero | other.is_zero)))

    def reciprocal(self) -> FloatBalls:
        xp, size = library(self.mid), abs(self.mid)
        mid = xp.where((self.rad < size / 2) & (size > 2.0**-900) & (size < 2.0**900), 1 / self.mid, np.nan)
        return FloatBalls(
            mid, ((self.rad / size + UNDERFLOW) / (size - self.rad) + abs(mid) * ROUNDING) * _INFLATION + UNDERFLOW
        )

    def exp(self) -> FloatBalls:
        """2^k·exp(r), with exp(r) by its series for |r| ≤ 1/2."""
        xp, below_floats = library(self.mid), self.mid + self.rad < -750
        k = xp.round(xp.where(abs(self.mid) < 760, self.mid, np.nan) / math.log(2))
        r = self + FloatBalls.exactly(k) * FloatBalls.around([-arb(2).log()]).beside(k)
        series = FloatBalls(np.zeros(()), np.array(2 / math.factorial(_SERIES_TERMS))).beside(k)  # Lagrange's remainder
        for degree in reversed(range(_SERIES_TERMS)):
            series = series * r + FloatBalls.around([1 / arb.fac_ui(degree)]).beside(k)
        shift = cast(xp.nan_to_num(k), xp.int64)
        mid = xp.where(abs(r.mid) + r.rad < 0.49, scaled(series.mid, shift), np.nan)
        rad = scaled(series.rad, shift) + UNDERFLOW
        return FloatBalls(xp.where(below_floats, 0.0, mid), xp.where(below_floats, UNDERFLOW, rad))

    def log(self) -> FloatBalls:
        """For any guess y, log x = y + log(1 + d) with d = x·exp(−y) − 1, and |log(1 + d) − d| ≤ d² if |d| ≤ 1/2."""
        xp = library(self.mid)
        guess = xp.log(self.mid)
        d = self * FloatBalls.exactly(-guess).exp() + FloatBalls.exactly(beside(guess, -1.0))
        size = (abs(d.mid) + d.rad) * _INFLATION
        remainder = FloatBalls(beside(guess, 0.0), xp.where(size < 0.49, 2 * size * size, np.nan))
        return FloatBalls.exactly(guess) + d + remainder

    def total(self) -> arb:
        """math.fsum rounds once."""
        rest, odd = self.spread(len(self.mid)), []
        while library(self.mid) is not np and (count := len(rest.mid)) > _SUMMED_ON_HOST:
            odd.append(rest[count - count % 2 :])
            rest = rest[: count // 2] + rest[count // 2 : count - count % 2]
        mid, rad = (
            math.fsum(np.concatenate([to_numpy(getattr(part, side)) for part in (rest, *odd)]).tolist())
            for side in ("mid", "rad")
        )
        return arb(mid, (rad + 2 * ROUNDING * abs(mid)) * _INFLATION + UNDERFLOW)


def scaled(x: Array, shift: Array) -> Array:
    """x·2^shift for shifts of at most 2,000 either way, which is exact but for overflow and underflow."""
    xp = library(x)
    if xp is np:
        return np.ldexp(x, shift)
    # torch's ldexp may go through pow, which promises no exact result. These two powers are built from their bits.
    first, second = (((part + 1023) * 2**52).view(xp.float64) for part in (shift // 2, shift - shift // 2))
    return x * first * second


def _doubles(values: Array) -> Array:
    """torch would take the product of a Python float and a mask in float32."""
    return cast(values, library(values).float64)


def combine(term: Term, args: list[FloatBalls]) -> FloatBalls:
    """The operation of `term`. A condition that a ball does not decide gives nan."""
    x, xp = args[0], library(args[0].mid)
    match term.op:
        case "+":
            return reduce(FloatBalls.__add__, args)
        case "*":
            return x * args[1]
        case "/":
            return x * args[1].reciprocal()
        case "^" if is_integer(term.args[1]) and 0 < term.args[1] <= 8:
            return reduce(FloatBalls.__mul__, [x] * int(term.args[1].p))
        case "^" if ((x.mid > x.rad) | (x.is_zero & (args[1].mid > args[1].rad))).all():
            power = (args[1] * x.log()).exp()
            return FloatBalls(xp.where(x.is_zero, 0, power.mid), xp.where(x.is_zero, 0, power.rad))
        case "exp":
            return x.exp()
        case "log":
            return x.log()
        case "abs":
            return FloatBalls(abs(x.mid), x.rad)
        case "max" | "min":
            return FloatBalls(
                (xp.maximum if term.op == "max" else xp.minimum)(*_mids(args)), xp.maximum(x.rad, args[1].rad)
            )
        case "test":
            decided = x.finite & ((abs(x.mid) > x.rad) | (x.rad == 0))
            holds = {"<": x.mid < 0, "<=": x.mid <= 0, "==": x.mid == 0}[term.detail]
            return FloatBalls.exactly(xp.where(decided, _doubles(holds), np.nan))
        case "select":
            mid = xp.where(x.finite & (x.rad == 0), xp.where(x.mid != 0, args[1].mid, args[2].mid), np.nan)
            return FloatBalls(mid, xp.where(x.mid != 0, args[1].rad, args[2].rad))
    return _through_arb(term, args)


def _mids(args: list[FloatBalls]) -> list[Array]:
    return [library(arg.mid).where(arg.finite, arg.mid, np.nan) for arg in args]


def _through_arb(term: Term, args: list[FloatBalls]) -> FloatBalls:
    """Once for each distinct operand."""
    columns = np.stack(np.broadcast_arrays(*[to_numpy(part) for arg in args for part in (arg.mid, arg.rad)]), axis=1)
    keys = np.ascontiguousarray(columns).view(f"V{columns.shape[1] * 8}").ravel()
    _, first, places = np.unique(keys, return_index=True, return_inverse=True)
    results = [
        balls.combine(term, [arb(mid, rad) for mid, rad in zip(row[::2], row[1::2])])
        if math.isfinite(sum(row))
        else balls.NO_INFORMATION
        for row in columns[first].tolist()
    ]
    return FloatBalls.around(results)[places].beside(args[0].mid)
