"""Entropy and divergences of laws that lie along the last axis. All other axes are batch axes, and broadcast.

Each is a sum of terms that are not negative, so nothing cancels between entries. A law that sums to 1 only up to
rounding stands for the law that is proportional to it. Where an argument is not a distribution the result is nan.
"""

import math

from lemmata.numerics.batched import divergence_slopes as slopes
from lemmata.numerics.batched.gradients import with_slopes
from lemmata.numerics.batched.laws import ATANH_TAIL, EXP_TAIL, LARGEST_ORDER, Pair, as_laws, at_most, paired
from lemmata.numerics.batched.laws import is_distribution as is_distribution
from lemmata.numerics.batched.namespaces import Array, common_shape, detached, in_double, namespace, polynomial

_LARGEST_EXPONENT = 600.0


@in_double
@with_slopes(slopes.entropy)
def entropy(p: Array) -> Array:
    """−Σ p log p, in nats."""
    xp = namespace(p)
    p, _, valid = as_laws(p, p)
    # An entry near 1 has lost the digits that its logarithm needs, but the other entries still hold them.
    large = p > 0.75
    rest = xp.sum(xp.where(large, 0.0, p), axis=-1, keepdims=True)
    logs = xp.where(large, xp.log1p(-xp.where(large, rest, 0.0)), xp.log(xp.where(p > 0, p, 1.0)))
    return xp.where(valid, 0.0 - xp.sum(p * logs, axis=-1), math.nan)


@in_double
@with_slopes(slopes.kl)
def kl(p: Array, q: Array) -> Array:
    """Σ p log(p/q), which is infinite if q misses part of p."""
    xp = namespace(p)
    p, q, valid = as_laws(p, q)
    pair = paired(p, q)
    terms = xp.where(pair.both, pair.scale * _kl_terms(pair, pair.logs), xp.where(p > 0, math.inf, q))
    return xp.where(valid, xp.sum(terms, axis=-1), math.nan)


@in_double
@with_slopes(slopes.renyi)
def renyi(a: Array, p: Array, q: Array) -> Array:
    """log(Σ pᵃ q¹⁻ᵃ)/(a − 1), for orders from 0 to infinity. `a` has batch axes only."""
    xp = namespace(p)
    p, q, valid = as_laws(p, q)
    common_shape(a.shape, valid.shape)
    valid, limit = valid & (a >= 0), a > LARGEST_ORDER
    a = xp.where((a >= 0) & ~limit, a, 2.0)
    # The sum is Σ p (p/q)ᵗ with t = a − 1, and also Σ q (q/p)ᵗ with t = −a. Take the form with t ≥ −1/2.
    swap = a < 0.5
    t = xp.where(swap, -a, a - 1)
    p, q = xp.where(swap[..., None], q, p), xp.where(swap[..., None], p, q)
    pair = paired(p, q)
    both, logs = pair.both, pair.logs
    missed, unused = xp.sum(xp.where(q > 0, 0.0, p), axis=-1), xp.sum(xp.where(p > 0, 0.0, q), axis=-1)
    infinite = ((missed > 0) & (a >= 1)) | ~xp.any(both, axis=-1)

    exponents = xp.where(both | infinite[..., None], xp.log(xp.where(both, p, 1.0)) + t[..., None] * logs, -math.inf)
    top = detached(xp.max(exponents, axis=-1))
    gap = xp.where(a == 1, 1.0, a - 1)
    far = (top + xp.log(xp.sum(xp.exp(exponents - top[..., None]), axis=-1))) / gap

    # When the sum is near 1, its logarithm needs the excess over 1, which is t·slope − lost.
    terms = _renyi_terms(t[..., None], pair, logs, exponents)
    slope, lost = xp.sum(xp.where(both, terms, 0.0), axis=-1) + unused, (1 + t) * missed
    excess = t * slope - lost
    is_near = (excess > -0.5) & (top < _LARGEST_EXPONENT)
    near = xp.where(swap, excess / gap, slope - lost / gap) * _log1p_over(xp.where(is_near, excess, 0.0))

    highest = xp.max(xp.where(both, logs, -math.inf), axis=-1)
    value = xp.where(infinite, math.inf, xp.where(limit, highest, xp.where(is_near, near, far)))
    return xp.where(valid, xp.where(value < 0, 0.0, value) + 0.0, math.nan)


@in_double
@with_slopes(slopes.chi2)
def chi2(p: Array, q: Array) -> Array:
    """Σ (p − q)²/q."""
    xp = namespace(p)
    p, q, valid = as_laws(p, q)
    both, scale, _, y, gap = paired(p, q)
    # Dividing by √q before squaring neither overflows nor underflows unless the term does.
    terms = xp.where(both, (gap * xp.sqrt(scale) / xp.sqrt(y)) ** 2, xp.where(p > 0, math.inf, q))
    return xp.where(valid, xp.sum(terms, axis=-1), math.nan)


@in_double
@with_slopes(slopes.js)
def js(p: Array, q: Array) -> Array:
    """The Jensen–Shannon divergence, in nats: at most log 2."""
    xp = namespace(p)
    p, q, valid = as_laws(p, q)
    both, scale, x, y, gap = paired(p, q)
    middle, v = (x + y) / 2, gap / (x + y)
    is_near = xp.abs(v) <= 0.5
    v = xp.where(is_near, v, 0.0)
    near = middle * (2 * v * xp.atanh(v) + xp.log1p(-v * v))
    far = x * xp.log(x / middle) + y * xp.log(y / middle)
    terms = xp.where(both, scale * xp.where(is_near, near, far), (p + q) * math.log(2))
    return xp.where(valid, at_most(xp.sum(terms, axis=-1) / 2, math.log(2)), math.nan)


@in_double
@with_slopes(slopes.tv)
def tv(p: Array, q: Array) -> Array:
    """Half the L1 distance."""
    xp = namespace(p)
    p, q, valid = as_laws(p, q)
    pair = paired(p, q)
    distances = xp.where(pair.both, pair.scale * xp.abs(pair.gap), p + q)
    return xp.where(valid, at_most(xp.sum(distances, axis=-1) / 2, 1.0), math.nan)


@in_double
@with_slopes(slopes.hellinger2)
def hellinger2(p: Array, q: Array) -> Array:
    """Σ (√p − √q)², which is at most 2."""
    xp = namespace(p)
    p, q, valid = as_laws(p, q)
    both, scale, x, y, gap = paired(p, q)
    terms = xp.where(both, scale * (gap / (xp.sqrt(x) + xp.sqrt(y))) ** 2, p + q)
    return xp.where(valid, at_most(xp.sum(terms, axis=-1), 2.0), math.nan)


def _kl_terms(pair: Pair, logs: Array) -> Array:
    """x log(x/y) − x + y. With v = (x − y)/(x + y), the logarithm is 2 atanh(v), whose first term cancels."""
    xp, (_, _, x, y, gap) = namespace(logs), pair
    v = gap / (x + y)
    near = gap * v + 2 * x * v * (v * v) * polynomial(v * v, ATANH_TAIL)
    return xp.where(xp.abs(v) <= 1 / 3, near, x * logs - gap)


def _renyi_terms(t: Array, pair: Pair, logs: Array, exponents: Array) -> Array:
    """p((p/q)ᵗ − 1)/t − p + q, which is the term of kl at t = 0. `exponents` is log(p (p/q)ᵗ)."""
    xp, (_, scale, x, _, gap) = namespace(logs), pair
    z = t * logs
    is_small, is_huge = xp.abs(z) <= 1, z > _LARGEST_EXPONENT
    small = xp.where(is_small, z, 0.0)
    tail = x * logs * small * polynomial(small, EXP_TAIL)
    series = xp.where(xp.abs(logs) <= 2, _kl_terms(pair, logs), x * logs - gap) + tail
    t = xp.where(is_small, 1.0, t)
    direct = x * xp.expm1(xp.where(is_huge, 0.0, z)) / t - gap
    huge = xp.exp(at_most(exponents, _LARGEST_EXPONENT)) / t - scale * (x / t + gap)
    return xp.where(is_huge, huge, scale * xp.where(is_small, series, direct))


def _log1p_over(x: Array) -> Array:
    """log(1 + x)/x, continued through 0."""
    xp = namespace(x)
    is_tiny = xp.abs(x) < 1e-4
    tiny, other = xp.where(is_tiny, x, 0.0), xp.where(is_tiny, 1.0, x)
    return xp.where(is_tiny, polynomial(tiny, [1, -1 / 2, 1 / 3, -1 / 4]), xp.log1p(other) / other)
