"""The tails of the beta and gamma laws at exact points, to full relative precision.

Arb's own lose all their digits, or take minutes, when a parameter is large. Here the number of terms is a multiple of
the precision, whatever the parameters.
"""

from __future__ import annotations

from typing import NamedTuple

from flint import arb, ctx

from lemmata.numerics.effort import METER

_NO_INFORMATION = arb("nan")
_MOST_TERMS_PER_BIT = 60
# The probabilities below and above a point.
Tails = tuple[arb, arb]


class _Factor(NamedTuple):
    """(1 + rate·t)^(slope/rate) as a function of t, and exp(slope·t) if the rate is 0."""

    rate: arb
    slope: arb


class Beta(NamedTuple):
    a: arb
    b: arb

    def density(self, x: arb) -> arb:
        a, b = self
        return ((a - 1) * x.log() + (b - 1) * (-x).log1p() + (a + b).lgamma() - a.lgamma() - b.lgamma()).exp()

    def factors(self, x: arb) -> tuple[_Factor, _Factor]:
        """Their product is density(x + t)/density(x)."""
        return _Factor(1 / x, (self.a - 1) / x), _Factor(1 / (x - 1), (self.b - 1) / (x - 1))

    def by_series(self, x: arb, bits: int) -> Tails:
        """From the nearer end."""
        a, b = self
        scale = x * (1 - x) * self.density(x)
        if x < 0.5:
            below = scale * _series(a, (a + b) * x, x, bits)
            return below, 1 - below
        above = scale * _series(b, (a + b) * (1 - x), 1 - x, bits)
        return 1 - above, above


class Gamma(NamedTuple):
    a: arb

    def density(self, x: arb) -> arb:
        return ((self.a - 1) * x.log() - x - self.a.lgamma()).exp()

    def factors(self, x: arb) -> tuple[_Factor, _Factor]:
        return _Factor(1 / x, (self.a - 1) / x), _Factor(arb(0), arb(-1))

    def by_series(self, x: arb, bits: int) -> Tails:
        below = x * self.density(x) * _series(self.a, x, arb(0), bits)
        return below, 1 - below


def tail(law: Beta | Gamma, x: arb, is_upper: bool) -> arb:
    """The probability above or below an x that is strictly inside the law's support."""
    METER.spend(150 + ctx.prec)
    wanted = ctx.prec
    bits = wanted + 10
    # The terms of the density's logarithm are as large as the parameters, and cancel.
    guard = 20 + 2 * int(min(float(max(*law, x, arb(2)).log()), 2_000))
    with ctx.workprec(3 * bits + guard):  # A power series in it cancels.
        found = _downhill(law.factors(x), bits)
    if found:
        is_upwards, integral = found
        with ctx.workprec(bits + guard):
            outer = law.density(x) * integral
            return outer if is_upwards == is_upper else 1 - outer
    for more in (1, 3, 9):  # A small tail may come out as 1 minus the other.
        with ctx.workprec(more * bits + guard):
            value = law.by_series(x, more * bits)[is_upper]
        if not value.is_finite() or value.rel_accuracy_bits() >= wanted:
            break
    return value


def _spend(terms: int) -> None:
    METER.spend(terms * (2 + ctx.prec / 500))


def _series(a: arb, start: arb, step: arb, bits: int) -> arb:
    """1/a + start/(a·(a + 1)) + start·(start + step)/(a·(a + 1)·(a + 2)) + …, for start > 0 and step ≥ 0."""
    total = term = 1 / a
    tolerance = arb(2) ** -bits
    for k in range(_MOST_TERMS_PER_BIT * bits):
        ratio = (start + k * step) / (a + (k + 1))
        term *= ratio
        if k % 16 == 0:
            _spend(16)
            largest = ratio.max(step)  # The ratios move steadily towards `step`.
            if largest < 1 and (rest := term / (1 - largest)) < tolerance * total:
                return total + arb(0, rest.upper())
        total += term
    return _NO_INFORMATION


def _downhill(factors: tuple[_Factor, _Factor], bits: int) -> tuple[bool, arb] | None:
    """Whether their product falls towards the right, and its integral from 0 to the end of the support on that side.

    None unless it dies away long before either end.
    """
    slope = sum((factor.slope for factor in factors), arb(0))
    bend = sum((abs(factor.slope * factor.rate) for factor in factors), arb(0))
    # Over this signed distance it falls by about `bits` bits. Any other would be as sound.
    fall = 0.7 * bits
    reach = (2 * fall / (abs(slope) + (slope * slope + 1.6 * bend * fall).sqrt())).mid() * (-1 if slope > 0 else 1)
    first, second = (_Factor(factor.rate * reach, factor.slope * reach) for factor in factors)
    if not (reach.is_finite() and abs(first.rate) < 0.25 and abs(second.rate) < 0.25):
        return None
    # Past t = 1, a factor's logarithm is concave, or else convex and falling, unless there is a pole ahead.
    steepest = arb(0)
    for rate, own_slope in (first, second):
        if rate * own_slope >= 0:
            steepest += own_slope / (1 + rate)
        elif not (rate > 0 and own_slope < 0):
            return None
    if not steepest < 0:
        return None
    integral, at_one = _integral_to_one(first, second, bits)
    return reach > 0, abs(reach) * (integral + arb(0, (at_one / steepest).abs_upper()))


def _integral_to_one(first: _Factor, second: _Factor, bits: int) -> tuple[arb, arb]:
    """The integral of the factors' product g over [0, 1], and g(1), from its power series.

    With rates r, s and slopes u, v, the coefficients follow from (1 + rt)(1 + st)·g′ = (u + v + (us + vr)·t)·g.
    """
    rates, cross = first.rate + second.rate, first.rate * second.rate
    slopes, mixed = first.slope + second.slope, first.slope * second.rate + second.slope * first.rate
    earlier, coefficient, integral, at_one = arb(0), arb(1), arb(0), arb(0)
    tolerance = arb(2) ** -bits
    for k in range(_MOST_TERMS_PER_BIT * bits):
        if k % 16 == 0:
            _spend(32)
            # From here on, each coefficient is at most this share of the larger of the two before it.
            share = (abs(slopes) + abs(mixed)) / (k + 1) + abs(rates) + abs(cross)
            if share < 1 and (rest := 2 * (abs(earlier) + abs(coefficient)) / (1 - share)) < tolerance:
                return integral + arb(0, rest.upper()), at_one + arb(0, rest.upper())
        integral += coefficient / (k + 1)
        at_one += coefficient
        following = ((slopes - rates * k) * coefficient + (mixed - cross * (k - 1)) * earlier) / (k + 1)
        earlier, coefficient = coefficient, following
    return _NO_INFORMATION, _NO_INFORMATION
