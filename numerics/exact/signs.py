"""Deciding the sign of a number. A ball that contains zero is never taken for zero."""

from flint import arb, fmpq

from lemmata.numerics.effort import METER
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.balls import ball
from lemmata.numerics.exact.normal_form import simplified
from lemmata.numerics.exact.terms import Infinity, Real

FIRST_PRECISION = 64


def sign(x: Real) -> int | None:
    """−1, 0 or 1; None where neither precision nor algebra settles it. x has no free variables."""
    if type(x) is fmpq:
        return 1 if x > 0 else -1 if x else 0
    if type(x) is Infinity:
        return x.sign
    for precision in (FIRST_PRECISION,) if x.costly else (FIRST_PRECISION, 256):
        if (found := _sign_of_ball(ball(x, precision))) is not None:
            return found
    simpler = simplified(x)
    if type(simpler) is fmpq:
        x.simpler, x.precision = simpler, 0
        return sign(simpler)
    limit = precision_limit(x)
    while True:
        if simpler is not x and (found := _sign_of_ball(ball(simpler, precision))) is not None:
            x.simpler, x.precision = simpler, 0
            return found
        if precision >= limit:
            return None
        precision = min(4 * precision, limit)
        if (found := _sign_of_ball(ball(x, precision))) is not None:
            return found


def compare(a: Real, b: Real) -> int | None:
    """The sign of a − b. Equal infinities compare equal."""
    if type(a) is Infinity or type(b) is Infinity:
        left, right = (x.sign if type(x) is Infinity else 0 for x in (a, b))
        return (left > right) - (left < right)
    return sign(terms.subtract(a, b))


def precision_limit(x: Real) -> int:
    """Each bit of an infimum or of a long enumeration costs far more than a bit of a formula."""
    return min(METER.max_bits // 32 if x.costly else METER.max_bits, x.most_bits)


def as_integer(x: Real) -> int | None:
    """The integer that x is seen to be."""
    if type(x) is terms.Term and not x.free:
        enclosure = ball(x, FIRST_PRECISION)
        if enclosure.contains_integer():
            x = simplified(x)
    return int(x.p) if terms.is_integer(x) else None


def _sign_of_ball(enclosure: arb) -> int | None:
    return 1 if enclosure > 0 else -1 if enclosure < 0 else 0 if enclosure.is_zero() else None
