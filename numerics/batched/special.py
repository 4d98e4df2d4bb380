"""The functions of the claim language that the array standard lacks, or defines differently."""

import math

from array_api_compat import is_torch_array

from lemmata.numerics.batched.namespaces import Array, namespace


def erf(x: Array) -> Array:
    return _native("erf", x)


def erfc(x: Array) -> Array:
    return _native("erfc", x)


def lgamma(x: Array) -> Array:
    return namespace(x).where(x > 0, _native("gammaln", x), math.nan)


def xlogy(x: Array, y: Array) -> Array:
    xp = namespace(x)
    return x * xp.log(xp.where((x == 0) & (y == 0), 1.0, y))


def xlog1py(x: Array, y: Array) -> Array:
    xp = namespace(x)
    return x * xp.log1p(xp.where((x == 0) & (y == -1), 0.0, y))


def binomial(n: Array, k: Array) -> Array:
    """For −1 < k < n + 1, and for all integers with n ≥ 0; otherwise nan."""
    xp = namespace(n)
    whole = (n == xp.floor(n)) & (k == xp.floor(k)) & (n >= 0)
    value = xp.exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1))
    return xp.where(whole, xp.where((k < 0) | (k > n), 0.0, xp.round(value)), value)


def lambertw(x: Array, branch: int) -> Array:
    """The real solution of w·eʷ = x that is at least −1 (branch 0) or at most −1 (branch −1)."""
    xp = namespace(x)
    square = 2 * (math.e * x + 1)
    valid = (square > -1e-15) & ((x < 0) if branch else (x >= -1))
    is_near, is_trivial = square < 0.6, (xp.abs(x) < 1e-17) | (x == math.inf) if branch == 0 else ~valid
    root = (-1 if branch else 1) * xp.sqrt(xp.where(is_near & (square > 0), square, 1e-300))
    series = -1 + root * (1 + root * (-1 / 3 + root * (11 / 72 - root * 43 / 540)))
    # The iteration divides by 1 + w, so right at the branch point the series stands alone.
    iterated = valid & (square > 1e-7) & ~is_trivial
    z = xp.where(iterated, x, -0.1)
    guess = xp.log(-z) - xp.log(-xp.log(-z)) if branch else xp.log1p(z)
    w = xp.where(is_near & iterated, series, guess)
    for _ in range(6):
        # Newton's step for w = log(z/w), which cannot overflow. On branch −1, z/w could underflow.
        w = w + (xp.log(-z) - xp.log(-w) - w if branch else xp.log(z / w) - w) * (w / (1 + w))
    return xp.where(valid, xp.where(iterated, w, xp.where(is_trivial, x, series)), math.nan)


def _native(name: str, x: Array) -> Array:
    if is_torch_array(x):
        return getattr(namespace(x).special, name)(x)
    import scipy.special

    return getattr(scipy.special, name)(x)
