"""Pairs of distributions on the last axis, in forms from which neither cancellation nor overflow takes digits."""

import math
from typing import NamedTuple

from lemmata.numerics.batched.namespaces import Array, common_shape, detached, namespace
from lemmata.numerics.errors import InputError

# How far from 1 a law may sum: wide enough for a long float32 softmax and for finite differences.
SUM_TOLERANCE = 1e-4
# (atanh(v) − v)/v³ in powers of v², for |v| ≤ 1/3; and (eˣ − 1 − x)/x², for |x| ≤ 1.
ATANH_TAIL = [1 / (2 * k + 3) for k in range(17)]
EXP_TAIL = [1 / math.factorial(k + 2) for k in range(18)]
# Beyond this order, Rényi's divergence is within 1e-97 of its limit.
LARGEST_ORDER = 1e100


class Pair(NamedTuple):
    """Where `both` are positive, p and q are `scale` times x and y, the larger of which is about 1.

    y is stretched by the little that gives q the sum of p, and `gap` is x − y from before y was rounded again. Between
    laws that are nearly equal, the difference of their sums is as large as the differences that matter.
    """

    both: Array
    scale: Array
    x: Array
    y: Array
    gap: Array

    @property
    def is_near(self) -> Array:
        return (self.x <= 2 * self.y) & (self.y <= 2 * self.x)

    @property
    def logs(self) -> Array:
        """log(x/y), without the quotient, which may overflow or round to 1."""
        xp, is_near = namespace(self.x), self.is_near
        near = xp.log1p(xp.where(is_near, self.gap, 0.0) / xp.where(is_near, self.y, 1.0))
        return xp.where(is_near, near, xp.log(self.x) - xp.log(self.y))


def is_distribution(p: Array) -> Array:
    xp = namespace(p)
    return xp.all(p >= 0, axis=-1) & (xp.abs(xp.sum(p, axis=-1) - 1) <= SUM_TOLERANCE)


def as_laws(p: Array, q: Array) -> tuple[Array, Array, Array]:
    """Both in one shape, with harmless entries where either is not a distribution; and where both are."""
    xp = namespace(p)
    if not (p.ndim and q.ndim and p.shape[-1] == q.shape[-1] > 0):
        shapes = f"{tuple(p.shape)} and {tuple(q.shape)}"
        raise InputError(f"distributions lie along the last axis and need one length, but the shapes are {shapes}")
    common_shape(p.shape[:-1], q.shape[:-1])
    valid, even = is_distribution(p) & is_distribution(q), 1 / p.shape[-1]
    return xp.where(valid[..., None], p, even), xp.where(valid[..., None], q, even), valid


def paired(p: Array, q: Array) -> Pair:
    xp = namespace(p)
    both = (p > 0) & (q > 0)
    drift = xp.sum(p - q, axis=-1, keepdims=True) / xp.sum(q, axis=-1, keepdims=True)
    p, q = xp.where(both, p, 1.0), xp.where(both, q, 1.0)
    scale = 2.0 ** exponent(xp.maximum(p, q))
    x, y = p / scale, q / scale
    return Pair(both, scale, x, y + y * drift, (x - y) - y * drift)


def exponent(x: Array) -> Array:
    """Of the power of two that a positive x is to be divided by, exactly, to be about 1."""
    xp = namespace(x)
    return xp.floor(xp.log2(detached(x)))


def at_most(x: Array, ceiling: float) -> Array:
    return namespace(x).where(x > ceiling, ceiling, x)
