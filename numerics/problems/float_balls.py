"""Arrays of float64 balls with rigorous radii.

Only IEEE's correctly rounded + × ÷ are trusted. Each result is off by at most ROUNDING times its size, plus UNDERFLOW;
a radius is computed in a few such steps and then inflated to cover them. exp and log are built from these, and every
other function goes through Arb. An entry that is not finite carries no information.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from flint import arb

from lemmata.numerics.exact import balls
from lemmata.numerics.exact.terms import Term, is_integer

ROUNDING = 2.0**-53
UNDERFLOW = 2.0**-1000
_INFLATION = 1 + 2.0**-48
_SERIES_TERMS = 17


@dataclass(frozen=True)
class FloatBalls:
    mid: np.ndarray
    rad: np.ndarray

    @staticmethod
    def exactly(values: np.ndarray) -> FloatBalls:
        return FloatBalls(np.asarray(values, dtype=float), np.zeros(()))

    @staticmethod
    def around(enclosures: Sequence[arb]) -> FloatBalls:
        mids = [float(x) if x.is_finite() else math.nan for x in enclosures]
        distances = [(x - arb(mid)).abs_upper() for x, mid in zip(enclosures, mids)]
        radii = [0.0 if distance.is_zero() else float(distance) * _INFLATION + UNDERFLOW for distance in distances]
        return FloatBalls(np.array(mids), np.array(radii))

    @property
    def finite(self) -> np.ndarray:
        return np.isfinite(self.mid) & np.isfinite(self.rad)

    @property
    def is_zero(self) -> np.ndarray:
        return (self.mid == 0) & (self.rad == 0)

    def spread(self, rows: int) -> FloatBalls:
        return FloatBalls(np.broadcast_to(self.mid, rows), np.broadcast_to(self.rad, rows))

    def __getitem__(self, rows: np.ndarray) -> FloatBalls:
        return FloatBalls(self.mid[rows], np.broadcast_to(self.rad, self.mid.shape)[rows])

    def __add__(self, other: FloatBalls) -> FloatBalls:
        mid = self.mid + other.mid  # A sum never underflows inexactly, so an exact zero stays one.
        rad = self.rad + other.rad + np.abs(mid) * ROUNDING
        return FloatBalls(mid, rad * _INFLATION + UNDERFLOW * ((rad != 0) | (mid != 0)))

    def __mul__(self, other: FloatBalls) -> FloatBalls:
        mid = self.mid * other.mid
        rad = np.abs(self.mid) * other.rad + (np.abs(other.mid) + other.rad) * self.rad + np.abs(mid) * ROUNDING
        return FloatBalls(mid, rad * _INFLATION + UNDERFLOW * ~(self.is_zero | other.is_zero))

    def reciprocal(self) -> FloatBalls:
        size = np.abs(self.mid)
        mid = np.where((self.rad < size / 2) & (size > 2.0**-900) & (size < 2.0**900), 1 / self.mid, np.nan)
        return FloatBalls(
            mid, ((self.rad / size + UNDERFLOW) / (size - self.rad) + np.abs(mid) * ROUNDING) * _INFLATION + UNDERFLOW
        )

    def exp(self) -> FloatBalls:
        """2^k·exp(r), with exp(r) by its series for |r| ≤ 1/2."""
        below_floats = self.mid + self.rad < -750
        k = np.rint(np.where(np.abs(self.mid) < 760, self.mid, np.nan) / math.log(2))
        r = self + FloatBalls.exactly(k) * FloatBalls.around([-arb(2).log()])
        series = FloatBalls(np.zeros(()), np.array(2 / math.factorial(_SERIES_TERMS)))  # Lagrange's remainder
        for degree in reversed(range(_SERIES_TERMS)):
            series = series * r + FloatBalls.around([1 / arb.fac_ui(degree)])
        shift = np.nan_to_num(k).astype(int)
        mid = np.where(np.abs(r.mid) + r.rad < 0.49, np.ldexp(series.mid, shift), np.nan)
        rad = np.ldexp(series.rad, shift) + UNDERFLOW
        return FloatBalls(np.where(below_floats, 0, mid), np.where(below_floats, UNDERFLOW, rad))

    def log(self) -> FloatBalls:
        """For any guess y, log x = y + log(1 + d) with d = x·exp(−y) − 1, and |log(1 + d) − d| ≤ d² if |d| ≤ 1/2."""
        guess = np.log(self.mid)
        d = self * FloatBalls.exactly(-guess).exp() + FloatBalls.exactly(np.array(-1))
        size = (np.abs(d.mid) + d.rad) * _INFLATION
        return FloatBalls.exactly(guess) + d + FloatBalls(np.zeros(()), np.where(size < 0.49, 2 * size * size, np.nan))

    def total(self) -> arb:
        """math.fsum rounds once."""
        mid, rad = math.fsum(self.mid.tolist()), math.fsum(np.broadcast_to(self.rad, self.mid.shape).tolist())
        return arb(mid, (rad + 2 * ROUNDING * abs(mid)) * _INFLATION + UNDERFLOW)


def combine(term: Term, args: list[FloatBalls]) -> FloatBalls:
    """The operation of `term`. A condition that a ball does not decide gives nan."""
    x = args[0]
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
            return FloatBalls(np.where(x.is_zero, 0, power.mid), np.where(x.is_zero, 0, power.rad))
        case "exp":
            return x.exp()
        case "log":
            return x.log()
        case "abs":
            return FloatBalls(np.abs(x.mid), x.rad)
        case "max" | "min":
            return FloatBalls(
                (np.maximum if term.op == "max" else np.minimum)(*_mids(args)), np.maximum(x.rad, args[1].rad)
            )
        case "test":
            decided = x.finite & ((np.abs(x.mid) > x.rad) | (x.rad == 0))
            holds = {"<": x.mid < 0, "<=": x.mid <= 0, "==": x.mid == 0}[term.detail]
            return FloatBalls.exactly(np.where(decided, holds, np.nan))
        case "select":
            mid = np.where(x.finite & (x.rad == 0), np.where(x.mid != 0, args[1].mid, args[2].mid), np.nan)
            return FloatBalls(mid, np.where(x.mid != 0, args[1].rad, args[2].rad))
    return _through_arb(term, args)


def _mids(args: list[FloatBalls]) -> list[np.ndarray]:
    return [np.where(arg.finite, arg.mid, np.nan) for arg in args]


def _through_arb(term: Term, args: list[FloatBalls]) -> FloatBalls:
    """Once for each distinct operand."""
    columns = np.stack(np.broadcast_arrays(*[part for arg in args for part in (arg.mid, arg.rad)]), axis=1)
    keys = np.ascontiguousarray(columns).view(f"V{columns.shape[1] * 8}").ravel()
    _, first, places = np.unique(keys, return_index=True, return_inverse=True)
    results = [
        balls.combine(term, [arb(mid, rad) for mid, rad in zip(row[::2], row[1::2])])
        if math.isfinite(sum(row))
        else balls.NO_INFORMATION
        for row in columns[first].tolist()
    ]
    return FloatBalls.around(results)[places]
