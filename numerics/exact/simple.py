"""The simplest rational in an interval, and the rational that a float is."""

from flint import fmpq


def simplest_between(low: fmpq, high: fmpq) -> fmpq:
    """The fraction of least denominator in [low, high], by continued fractions."""
    if low <= 0 <= high:
        return fmpq(0)
    if high < 0:
        return -simplest_between(-high, -low)
    quotients = []
    while low.ceil() > high:
        whole = low.floor()
        quotients.append(whole)
        low, high = 1 / (high - whole), 1 / (low - whole)
    result = fmpq(low.ceil())
    for whole in reversed(quotients):
        result = whole + 1 / result
    return result


def of_float(x: float) -> fmpq:
    return fmpq(*x.as_integer_ratio())
