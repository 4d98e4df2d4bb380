"""Orders of growth as x → ∞, and their ranges on a tail x ≥ start ≥ 16.

A scale (a, b, c) is x^a·(log x)^b·(log log x)^c. A growth is exp(Σ coefficient·scale) over scales that tend to
infinity, so x³·exp(−2x) is (((1, 0, 0), −2), ((0, 1, 0), 3)). Scales stand in decreasing order, with no zero
coefficient.
"""

from fractions import Fraction

from flint import arb, fmpq

from lemmata.numerics.exact import terms
from lemmata.numerics.exact.signs import sign
from lemmata.numerics.exact.terms import ONE, ZERO, Real
from lemmata.numerics.primitives import ranges
from lemmata.numerics.primitives.interval import ABOVE_ALL, Interval, NotEnclosed
from lemmata.numerics.ranges.intervals import interval_of

Scale = tuple[Fraction | int, ...]
Growth = tuple[tuple[Scale, Real], ...]

CONSTANT: Growth = ()
_LOG, _LOG_LOG = (0, 1, 0), (0, 0, 1)
LINEAR: Growth = ((_LOG, ONE),)


def known_sign(x: Real) -> int:
    found = sign(x)
    if found is None:
        raise NotEnclosed
    return found


def times(a: Growth, b: Growth) -> Growth:
    if not a or not b:
        return a or b
    sums = dict(a)
    for scale, coefficient in b:
        sums[scale] = terms.add(sums[scale], coefficient) if scale in sums else coefficient
    return tuple((scale, sums[scale]) for scale in sorted(sums, reverse=True) if known_sign(sums[scale]))


def raised(a: Growth, exponent: Real) -> Growth:
    """`exponent` is not zero."""
    return tuple((scale, terms.multiply(coefficient, exponent)) for scale, coefficient in a)


def over(a: Growth, b: Growth) -> Growth:
    return times(a, raised(b, -ONE))


def trend(a: Growth) -> int:
    """1 if it tends to infinity, −1 if to zero, and 0 for the constant."""
    return known_sign(a[0][1]) if a else 0


def compare(a: Growth, b: Growth) -> int:
    if len(a) == len(b) == 1 and a[0][0] == b[0][0] and type(a[0][1]) is type(b[0][1]) is fmpq:
        return known_sign(a[0][1] - b[0][1])  # Most are plain powers.
    return 0 if a is b else trend(over(a, b))


def of_scale(scale: Scale) -> Growth:
    if scale[2]:
        raise NotEnclosed
    return tuple((key, terms.rational(power)) for key, power in zip((_LOG, _LOG_LOG), scale) if power)


def as_powers(a: Growth) -> tuple[Real, Real] | None:
    """The exponents of x and of log x, if it is a product of those."""
    powers = dict(a)
    return None if powers.keys() - {_LOG, _LOG_LOG} else (powers.get(_LOG, ZERO), powers.get(_LOG_LOG, ZERO))


def as_scale(a: Growth) -> Scale:
    powers = as_powers(a)
    if not powers or any(type(power) is not fmpq for power in powers):
        raise NotEnclosed
    return (*map(terms.fraction, powers), 0)


def range_on_tail(a: Growth, start: arb) -> Interval:
    if not a:
        return interval_of(ONE)
    leading = a[0][0]
    factor = interval_of(a[0][1])
    for scale, coefficient in a[1:]:
        factor += interval_of(coefficient) * _scale_range(tuple(p - q for p, q in zip(scale, leading)), start)
    return ranges.function("exp", factor * _scale_range(leading, start))


def _scale_range(scale: Scale, start: arb) -> Interval:
    """For a scale other than (0, 0, 0)."""
    powers = [terms.rational(power) for power in scale]
    logs = [start.log(), start.log().log(), start.log().log().log()]
    at_start = Interval.around(sum((power * value for power, value in zip(powers, logs)), arb(0)).exp())
    # The derivative has the sign of a + (b + c/log log x)/log x, from which leading zeros can be dropped.
    first = next(place for place, power in enumerate(powers) if power)
    slope = interval_of(powers[2])
    for place in range(1, first - 1, -1):
        slope = interval_of(powers[place]) + slope * Interval.between(arb(0), 1 / logs[place])
    return Interval(at_start.low if slope.sign > 0 else arb(0), at_start.high if slope.sign < 0 else ABOVE_ALL)
