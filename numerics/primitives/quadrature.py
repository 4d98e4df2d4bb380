"""Integrals over a finite interval, by Gauss's rule with an enclosure of its error."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import comb

from flint import arb, arb_series, ctx, fmpq

from lemmata.numerics.effort import METER
from lemmata.numerics.primitives import series
from lemmata.numerics.primitives.interval import NotEnclosed

_MOST_NODES, _MOST_PIECES = 16, 2_000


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


def integral(function: Callable[[arb_series], arb_series], low: fmpq, high: fmpq, tolerance: arb) -> arb:
    """A finite ball around the integral over low < high, of a radius near the tolerance if the precision allows.

    `function` composes the integrand with a power series, and raises NotEnclosed unless it is smooth on the whole of
    the constant term. So does this, unless the integrand is shown to be smooth on all of [low, high].
    """

    def coefficients(at: arb, count: int) -> list[arb]:
        with series.of_length(count):
            found = function(arb_series([at, 1], prec=count))
            if found.prec < count or not sum(found.coeffs(), arb(0)).is_finite():
                raise NotEnclosed
            return [found[k] for k in range(count)]

    total, pending = arb(0), [(low, high)]
    for _ in range(_MOST_PIECES):
        a, b = pending.pop()
        try:
            wide = coefficients(arb(a).union(arb(b)), 2 * _MOST_NODES + 1)
            total += gauss(lambda x: coefficients(x, 2)[0], wide, a, b, tolerance * ((b - a) / (high - low)))
        except NotEnclosed:
            pending += [(a, (a + b) / 2), ((a + b) / 2, b)]
        if not pending:
            return total
    raise NotEnclosed
