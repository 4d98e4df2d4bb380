"""Sets of signs, as bit masks, and their arithmetic."""

from typing import Annotated, Any

Signs = Annotated[int, "a set of signs"]

NEVER, NEGATIVE, NULL, NONPOSITIVE, POSITIVE, NONZERO, NONNEGATIVE, ANY = range(8)
# The relation to zero that each set stands for.
RELATIONS = ("never", "<", "==", "<=", ">", "!=", ">=", "any")


def sign_of(number: Any) -> Signs:
    return POSITIVE if number > 0 else NEGATIVE if number < 0 else NULL


def within(signs: Signs, allowed: Signs) -> bool:
    return not signs & ~allowed


def opposite(signs: Signs) -> Signs:
    """Of −x."""
    return signs & NULL | (POSITIVE if signs & NEGATIVE else 0) | (NEGATIVE if signs & POSITIVE else 0)


def other(signs: Signs) -> Signs:
    return ANY & ~signs


def of_sum(a: Signs, b: Signs) -> Signs:
    if not (a and b):
        return NEVER
    return ANY if a & opposite(b) & NONZERO else (a | b) & NONZERO | a & b & NULL


def of_product(a: Signs, b: Signs) -> Signs:
    if not (a and b):
        return NEVER
    return (a | b) & NULL | (POSITIVE if a & b & NONZERO else 0) | (NEGATIVE if a & opposite(b) & NONZERO else 0)


def of_power(base: Signs, exponent: Any) -> Signs:
    """Where the power, with a rational exponent that is not 0, is defined."""
    if exponent < 0:
        base &= NONZERO
    if exponent.q != 1:
        return base & NONNEGATIVE
    return base if exponent.p % 2 else base & NULL | (POSITIVE if base & NONZERO else 0)
