"""Gauss's rule on a finite interval, with an enclosure of its error."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import comb

from flint import arb, ctx, fmpq

from lemmata.numerics.effort import METER
from lemmata.numerics.primitives.interval import NotEnclosed


def gauss(value: Callable[[arb], arb], coefficients: Sequence[arb], low: fmpq, high: fmpq, tolerance: arb) -> arb:
    """With the fewest nodes whose error is within the tolerance. Raises NotEnclosed if no number of them will do.

    The function is smooth on [low, high], and coefficients[k] holds f⁽ᵏ⁾(x)/k! for every x there. With n nodes, the
    error is coefficients[2n]·width²ⁿ⁺¹/((2n + 1)·binomial(2n, n)²), by Abramowitz and Stegun 25.4.30.
    """
    width, middle = arb(high - low), arb((low + high) / 2)
    for n in range(1, (len(coefficients) + 1) // 2):
        METER.spend(3)
        error = coefficients[2 * n] * width ** (2 * n + 1) / ((2 * n + 1) * comb(2 * n, n) ** 2)
        if error.is_finite() and error.rad() <= tolerance:
            weighted = [weight * value(middle + node * width / 2) for node, weight in _nodes(n, ctx.prec)]
            return sum(weighted, arb(0)) * width / 2 + error
    raise NotEnclosed


@lru_cache(maxsize=512)
def _nodes(count: int, precision: int) -> list[tuple[arb, arb]]:
    with ctx.workprec(precision):
        return [arb.legendre_p_root(count, k, weight=True) for k in range(count)]
