"""Entropy and divergences of laws that lie along the last axis. All other axes are batch axes, and broadcast.

Each is a sum of terms that are not negative, so nothing cancels between entries, and a law that sums to 1 only up to
rounding does no harm. The terms differ from the textbook's by multiples of p − q, so gradients agree with the
textbook's along the simplex. Where an argument is not a distribution the result is nan.

Every `where` has safe inputs on both sides: autograd turns an infinity in a branch that is not taken into nan.
"""

import math

from lemmata.numerics.batched.namespaces import Array, common_shape, detached, in_double, namespace, polynomial
from lemmata.numerics.errors import InputError

# How far from 1 a law may sum: wide enough for a long float32 softmax and for finite differences.
SUM_TOLERANCE = 1e-4
# (atanh(v) − v)/v³ in powers of v², for |v| ≤ 1/3; and (eˣ − 1 − x)/x², for |x| ≤ 1.
_ATANH_TAIL = [1 / (2 * k + 3) for k in range(17)]
_EXP_TAIL = [1 / math.factorial(k + 2) for k in range(18)]
_LARGEST_EXPONENT = 600.0
# Beyond this order, Rényi's divergence is within 1e-97 of its limit.
_LARGEST_ORDER = 1e100


def is_distribution(p: Array) -> Array:
    xp = namespace(p)
    return xp.all(p >= 0, axis=-1) & (xp.abs(xp.sum(p, axis=-1) - 1) <= SUM_TOLERANCE)


@in_double
def entropy(p: Array) -> Array:
    """−Σ p log p, in nats."""
    xp = namespace(p)
    p, _, valid = _laws(p, p)
    # An entry near 1 has lost the digits that its logarithm needs, but the other entries still hold them.
    large = p > 0.75
    rest = xp.sum(xp.where(large, 0.0, p), axis=-1, keepdims=True)
    logs = xp.where(large, xp.log1p(-xp.where(large, rest, 0.0)), xp.log(xp.where(p > 0, p, 1.0)))
    return xp.where(valid, 0.0 - xp.sum(p * logs, axis=-1), math.nan)


@in_double
def kl(p: Array, q: Array) -> Array:
    """Σ p log(p/q), which is infinite if q misses part of p."""
    xp = namespace(p)
    p, q, valid = _laws(p, q)
    both = (p > 0) & (q > 0)
    scale, x, y = _rescaled(xp.where(both, p, 1.0), xp.where(both, q, 1.0))
    terms = xp.where(both, scale * _kl_terms(x, y, _log_ratio(x, y)), xp.where(p > 0, math.inf, q))
    return xp.where(valid, xp.sum(terms, axis=-1), math.nan)


@in_double
def renyi(a: Array, p: Array, q: Array) -> Array:
    """log(Σ pᵃ q¹⁻ᵃ)/(a − 1), for orders from 0 to infinity. `a` has batch axes only."""
    xp = namespace(p)
    p, q, valid = _laws(p, q)
    common_shape(a.shape, valid.shape)
    valid, limit = valid & (a >= 0), a > _LARGEST_ORDER
    a = xp.where((a >= 0) & ~limit, a, 2.0)
    # The sum is Σ p (p/q)ᵗ with t = a − 1, and also Σ q (q/p)ᵗ with t = −a. Take the form with t ≥ −1/2.
    swap = a < 0.5
    t = xp.where(swap, -a, a - 1)
    p, q = xp.where(swap[..., None], q, p), xp.where(swap[..., None], p, q)
    both = (p > 0) & (q > 0)
    missed, unused = xp.sum(xp.where(q > 0, 0.0, p), axis=-1), xp.sum(xp.where(p > 0, 0.0, q), axis=-1)
    infinite = ((missed > 0) & (a >= 1)) | ~xp.any(both, axis=-1)

    scale, x, y = _rescaled(xp.where(both, p, 1.0), xp.where(both, q, 1.0))
    logs = _log_ratio(x, y)
    exponents = xp.where(both | infinite[..., None], xp.log(xp.where(both, p, 1.0)) + t[..., None] * logs, -math.inf)
    top = detached(xp.max(exponents, axis=-1))
    gap = xp.where(a == 1, 1.0, a - 1)
    far = (top + xp.log(xp.sum(xp.exp(exponents - top[..., None]), axis=-1))) / gap

    # When the sum is near 1, its logarithm needs the excess over 1, which is t·slope − lost.
    terms = _renyi_terms(t[..., None], scale, x, y, logs, exponents)
    slope, lost = xp.sum(xp.where(both, terms, 0.0), axis=-1) + unused, (1 + t) * missed
    excess = t * slope - lost
    is_near = (excess > -0.5) & (top < _LARGEST_EXPONENT)
    near = xp.where(swap, excess / gap, slope - lost / gap) * _log1p_over(xp.where(is_near, excess, 0.0))

    # The last term is what normalising p and q would add.
    highest = xp.max(xp.where(both, logs, -math.inf), axis=-1) + xp.sum(q - p, axis=-1)
    value = xp.where(infinite, math.inf, xp.where(limit, highest, xp.where(is_near, near, far)))
    return xp.where(valid, xp.where(value < 0, 0.0, value) + 0.0, math.nan)


@in_double
def chi2(p: Array, q: Array) -> Array:
    """Σ (p − q)²/q."""
    xp = namespace(p)
    p, q, valid = _laws(p, q)
    # Dividing by √q before squaring neither overflows nor underflows unless the term does.
    terms = xp.where(q > 0, ((p - q) / xp.sqrt(xp.where(q > 0, q, 1.0))) ** 2, xp.where(p > 0, math.inf, q))
    return xp.where(valid, xp.sum(terms, axis=-1), math.nan)


@in_double
def js(p: Array, q: Array) -> Array:
    """The Jensen–Shannon divergence, in nats: at most log 2."""
    xp = namespace(p)
    p, q, valid = _laws(p, q)
    both = (p > 0) & (q > 0)
    scale, x, y = _rescaled(xp.where(both, p, 1.0), xp.where(both, q, 1.0))
    middle, v = (x + y) / 2, (x - y) / (x + y)
    is_near = xp.abs(v) <= 0.5
    v = xp.where(is_near, v, 0.0)
    near = middle * (2 * v * xp.atanh(v) + xp.log1p(-v * v))
    far = x * xp.log(x / middle) + y * xp.log(y / middle)
    terms = xp.where(both, scale * xp.where(is_near, near, far), (p + q) * math.log(2))
    return xp.where(valid, _at_most(xp.sum(terms, axis=-1) / 2, math.log(2)), math.nan)


@in_double
def tv(p: Array, q: Array) -> Array:
    """Half the L1 distance."""
    xp = namespace(p)
    p, q, valid = _laws(p, q)
    # Surplus equals deficit, so the difference of two entries near 1, which is mostly rounding, can be left out.
    difference = xp.where((p > 0.75) & (q > 0.75), 0.0, p - q)
    surplus, deficit = (xp.sum(xp.where(d > 0, d, 0.0), axis=-1) for d in (difference, -difference))
    return xp.where(valid, _at_most(xp.maximum(surplus, deficit), 1.0), math.nan)


@in_double
def hellinger2(p: Array, q: Array) -> Array:
    """Σ (√p − √q)², which is at most 2."""
    xp = namespace(p)
    p, q, valid = _laws(p, q)
    both = (p > 0) & (q > 0)
    roots = xp.sqrt(xp.where(both, p, 1.0)) + xp.sqrt(xp.where(both, q, 1.0))
    terms = xp.where(both, ((p - q) / roots) ** 2, p + q)
    return xp.where(valid, _at_most(xp.sum(terms, axis=-1), 2.0), math.nan)


def _laws(p: Array, q: Array) -> tuple[Array, Array, Array]:
    """Both in one shape, with harmless entries where either is not a distribution; and where both are."""
    xp = namespace(p)
    if not (p.ndim and q.ndim and p.shape[-1] == q.shape[-1] > 0):
        shapes = f"{tuple(p.shape)} and {tuple(q.shape)}"
        raise InputError(f"distributions lie along the last axis and need one length, but the shapes are {shapes}")
    common_shape(p.shape[:-1], q.shape[:-1])
    valid, even = is_distribution(p) & is_distribution(q), 1 / p.shape[-1]
    return xp.where(valid[..., None], p, even), xp.where(valid[..., None], q, even), valid


def _rescaled(p: Array, q: Array) -> tuple[Array, Array, Array]:
    """A power of two, and the positive p and q divided by it: exact, and the larger is then about 1."""
    xp = namespace(p)
    scale = 2.0 ** xp.floor(xp.log2(detached(xp.maximum(p, q))))
    return scale, p / scale, q / scale


def _log_ratio(x: Array, y: Array) -> Array:
    """log(x/y) of a rescaled pair, without the quotient, which may overflow or round to 1."""
    xp = namespace(x)
    is_near = (x <= 2 * y) & (y <= 2 * x)
    return xp.where(is_near, xp.log1p(xp.where(is_near, x - y, 0.0) / xp.where(is_near, y, 1.0)), xp.log(x) - xp.log(y))


def _kl_terms(x: Array, y: Array, logs: Array) -> Array:
    """x log(x/y) − x + y. With v = (x − y)/(x + y), the logarithm is 2 atanh(v), whose first term cancels."""
    xp = namespace(x)
    v = (x - y) / (x + y)
    near = (x - y) * v + 2 * x * v * (v * v) * polynomial(v * v, _ATANH_TAIL)
    return xp.where(xp.abs(v) <= 1 / 3, near, x * logs - (x - y))


def _renyi_terms(t: Array, scale: Array, x: Array, y: Array, logs: Array, exponents: Array) -> Array:
    """p((p/q)ᵗ − 1)/t − p + q, which is the term of kl at t = 0. `exponents` is log(p (p/q)ᵗ)."""
    xp = namespace(x)
    z = t * logs
    is_small, is_huge = xp.abs(z) <= 1, z > _LARGEST_EXPONENT
    small = xp.where(is_small, z, 0.0)
    tail = x * logs * small * polynomial(small, _EXP_TAIL)
    series = xp.where(xp.abs(logs) <= 2, _kl_terms(x, y, logs), x * logs - (x - y)) + tail
    t = xp.where(is_small, 1.0, t)
    direct = x * xp.expm1(xp.where(is_huge, 0.0, z)) / t - (x - y)
    huge = xp.exp(_at_most(exponents, _LARGEST_EXPONENT)) / t
    return xp.where(is_huge, huge, scale * xp.where(is_small, series, direct))


def _log1p_over(x: Array) -> Array:
    """log(1 + x)/x, continued through 0."""
    xp = namespace(x)
    is_tiny = xp.abs(x) < 1e-4
    tiny, other = xp.where(is_tiny, x, 0.0), xp.where(is_tiny, 1.0, x)
    return xp.where(is_tiny, polynomial(tiny, [1, -1 / 2, 1 / 3, -1 / 4]), xp.log1p(other) / other)


def _at_most(x: Array, ceiling: float) -> Array:
    return namespace(x).where(x > ceiling, ceiling, x)
