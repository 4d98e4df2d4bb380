"""Chernoff's bound on the upper quantiles of half a chi-square variable."""

import math

from lemmata.numerics.batched.gradients import with_slopes
from lemmata.numerics.batched.laws import ATANH_TAIL
from lemmata.numerics.batched.namespaces import Array, common_shape, in_double, namespace, polynomial

_NEWTON_STEPS = 6
_SERIES_BELOW = 1e-20
_NEGLIGIBLE = 1e-100


def _slopes(_: Array, delta: Array, nu: Array) -> tuple[Array, Array]:
    """By the envelope theorem, at the best λ = w/(1 + w). At δ = 1, the infinite slope by δ is kept finite."""
    xp = namespace(delta)
    valid, _, w, logarithm = _solved(delta, nu)
    inverse = 1 + 1 / xp.where(w > 0, w, math.inf)
    by_delta, by_nu = -inverse / xp.where(valid, delta, 1.0), xp.where(w > 0, logarithm * inverse, 1.0) / 2
    return xp.where(valid, by_delta, 0.0), xp.where(valid, by_nu, 0.0)


@in_double
@with_slopes(_slopes)
def g(delta: Array, nu: Array) -> Array:
    """The infimum over 0 < λ < 1 of (log(1/δ) − (ν/2) log(1 − λ))/λ; nan unless 0 < δ ≤ 1 and ν > 0.

    Half a chi-square variable with ν degrees of freedom exceeds it with probability at most δ.
    """
    valid, level, _, logarithm = _solved(delta, nu)
    # The infimum is (ν/2)(1 + w) = ν/2 + level + (ν/2) log(1 + w).
    return namespace(delta).where(valid, nu / 2 * (1 + logarithm) + level, math.nan)


def _solved(delta: Array, nu: Array) -> tuple[Array, Array, Array, Array]:
    """Where the arguments are valid; level = log(1/δ); the w with w − log(1 + w) = s = 2·level/ν; and log(1 + w)."""
    xp = namespace(delta)
    common_shape(delta.shape, nu.shape)
    valid = (delta > 0) & (delta <= 1) & (nu > 0) & (nu < math.inf)
    level, nu = -xp.log(xp.where(valid, delta, 1.0)), xp.where(valid, nu, 1.0)
    positive = xp.where(level > 0, level, 1.0)
    # s may overflow, and then w equals it; or underflow, though its root does not.
    is_huge = nu < _NEGLIGIBLE * positive
    moderate = xp.where(is_huge, 1.0, nu)
    s = 2 * positive / moderate
    is_small = s < _SERIES_BELOW
    series = 2 * xp.sqrt(positive) / xp.sqrt(moderate) + 2 * s / 3
    w, s = xp.where(is_small, 1.0, series), xp.where(is_small, 1.0, s)
    for _ in range(_NEWTON_STEPS):
        w = w - (_beyond_logarithm(w) - s) * (1 + 1 / w)
    w = xp.where(level > 0, xp.where(is_huge, 1 / _NEGLIGIBLE, xp.where(is_small, series, w)), 0.0)
    return valid, level, w, xp.where(is_huge & (level > 0), xp.log(2 * positive) - xp.log(nu), xp.log1p(w))


def _beyond_logarithm(w: Array) -> Array:
    """w − log(1 + w). With v = w/(2 + w), the logarithm is 2 atanh(v), whose first term cancels."""
    xp = namespace(w)
    v = w / (2 + w)
    return xp.where(w <= 1, w * v - 2 * v * (v * v) * polynomial(v * v, ATANH_TAIL), w - xp.log1p(w))
