"""Chernoff's bound on the upper quantiles of half a chi-square variable."""

import math

from lemmata.numerics.batched.namespaces import Array, common_shape, in_double, namespace

_NEWTON_STEPS = 5
_SERIES_BELOW = 1e-12
_NEGLIGIBLE = 1e-100


@in_double
def g(delta: Array, nu: Array) -> Array:
    """The infimum over 0 < λ < 1 of (log(1/δ) − (ν/2) log(1 − λ))/λ; nan unless 0 < δ ≤ 1 and ν > 0.

    Half a chi-square variable with ν degrees of freedom exceeds it with probability at most δ.
    """
    xp = namespace(delta)
    common_shape(delta.shape, nu.shape)
    valid = (delta > 0) & (delta <= 1) & (nu > 0) & (nu < math.inf)
    level, nu = -xp.log(xp.where(valid, delta, 1.0)), xp.where(valid, nu, 1.0)
    # The infimum is (ν/2)(1 + w) = ν/2 + level + (ν/2) log(1 + w), where w − log(1 + w) = s = 2·level/ν.
    matters = (level > 0) & (nu > _NEGLIGIBLE * level)
    s = 2 * xp.where(matters, level, 1.0) / xp.where(matters, nu, 1.0)
    matters = matters & (s > 0)
    s = xp.where(matters, s, 1.0)
    is_small = s < _SERIES_BELOW
    series = xp.sqrt(2 * s) + 2 * s / 3
    w, s = xp.where(is_small, 1.0, series), xp.where(is_small, 1.0, s)
    for _ in range(_NEWTON_STEPS):
        w = w - (w - xp.log1p(w) - s) * (1 + 1 / w)
    w = xp.where(matters, xp.where(is_small, series, w), 0.0)
    return xp.where(valid, nu / 2 * (1 + xp.log1p(w)) + level, math.nan)
