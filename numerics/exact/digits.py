"""Decimal digits that are all certain."""

import math
from dataclasses import dataclass

from flint import arb, ctx, fmpq, fmpz

from lemmata.numerics.effort import METER
from lemmata.numerics.errors import UndecidedError
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.balls import ball, exact_rational
from lemmata.numerics.exact.normal_form import simplified
from lemmata.numerics.exact.signs import FIRST_PRECISION, precision_limit
from lemmata.numerics.exact.terms import HALF, Infinity, Real


@dataclass(frozen=True)
class Digits:
    """`value` is rounded to nearest, a tie to even; `low` and `high` are rounded outwards."""

    value: str
    low: str
    high: str


def bits_for(digits: int) -> int:
    return max(FIRST_PRECISION, math.ceil(digits * math.log2(10)) + 20 + digits // 16)


def certain_digits(x: Real, digits: int) -> Digits:
    """Raise the precision until every number in the ball has the same rounding."""
    if type(x) is Infinity:
        return Digits(*["inf" if x.sign > 0 else "-inf"] * 3)
    if type(x) is fmpq:
        return _of_rational(x, digits)
    precision, tried_algebra = bits_for(digits), False
    spare = precision_limit(x) // 2 if x.costly else min(16 * METER.max_bits, x.most_bits)
    limit = 2 * precision + spare
    while True:
        enclosure = ball(x, precision)
        if found := _of_ball(enclosure, digits, precision):
            return found
        if not tried_algebra:
            tried_algebra, simpler = True, simplified(x)
            if type(simpler) is fmpq:
                return _of_rational(simpler, digits)
            if found := _of_ball(ball(simpler, precision), digits, precision):
                return found
        if precision >= limit:
            known = f"; the value is in {enclosure.str(min(digits, 20), radius=True)}" * enclosure.is_finite()
            raise UndecidedError(f"precision ran out at {precision} bits{known}")
        precision = min(2 * precision, limit)


def brief(x: Real, digits: int = 6) -> str:
    """A value for a message: a short fraction, or certain digits followed by an ellipsis."""
    if type(x) is fmpq and x.height_bits() < 24:
        return str(x)
    try:
        found = certain_digits(x, digits)
    except UndecidedError:
        return ball(x, 256).str(digits, radius=True)
    if found.low == found.high:
        return found.value
    mantissa, e, exponent = found.value.partition("e")
    return f"{mantissa}…{e}{exponent}"


def _of_rational(x: fmpq, digits: int) -> Digits:
    if not x:
        return Digits("0", "0", "0")
    return Digits(*[_rounded(x, 0, digits, direction) for direction in ("nearest", "down", "up")])


def _of_ball(x: arb, digits: int, precision: int) -> Digits | None:
    if x.is_zero():
        return Digits("0", "0", "0")
    if not (x > 0 or x < 0) or x.rel_accuracy_bits() < 3:
        return None
    binary_exponent = x.mid().man_exp()[1]
    with ctx.workprec(precision + 64 + binary_exponent.bit_length()):
        shift = 0
        if abs(binary_exponent) > 4 * precision + 10_000:  # Too far from 1 to write out as a rational.
            shift = int(exact_rational((abs(x.mid()).log() / arb(10).log()).mid()).floor())
            x = x / arb(10) ** shift
        return _of_range(exact_rational(x.lower()), exact_rational(x.upper()), shift, digits)


def _of_range(low: fmpq, high: fmpq, shift: int, digits: int) -> Digits | None:
    """For all of [low, high]·10^shift, which does not contain zero."""
    value = _rounded(low, shift, digits, "nearest")
    if value != _rounded(high, shift, digits, "nearest"):
        return None
    return Digits(value, _rounded(low, shift, digits, "down"), _rounded(high, shift, digits, "up"))


def _rounded(x: fmpq, shift: int, digits: int, direction: str) -> str:
    size = abs(x)
    exponent = math.floor((size.p.bit_length() - size.q.bit_length() - 1) * math.log10(2)) - 1
    while size >= fmpq(10) ** (exponent + 1):
        exponent += 1
    scaled = x * fmpq(10) ** (digits - 1 - exponent)
    if direction == "nearest":
        whole = (scaled + HALF).floor()
        whole -= int(terms.is_integer(scaled + HALF) and whole % 2 == 1)
    else:
        whole = scaled.floor() if direction == "down" else scaled.ceil()
    text = str(abs(whole))
    return "-" * (x < 0) + _placed(text[:digits], exponent + shift + len(text) - digits)


def _placed(digits: str, exponent: int) -> str:
    if -7 < exponent < 0:
        return "0." + "0" * (-exponent - 1) + digits
    if 0 <= exponent < len(digits):
        return f"{digits[: exponent + 1]}.{digits[exponent + 1 :]}".rstrip(".")
    return f"{digits[0]}.{digits[1:]}".rstrip(".") + f"e{'+' * (exponent > 0)}{fmpz(exponent)}"
