"""Losses of logits, which lie along the last axis. All other axes are batch axes, and broadcast.

A label counts from 0, and one that is no class gives nan. A logit of −inf is a class that is masked out.
"""

import math

from lemmata.numerics.batched.gradients import with_slopes
from lemmata.numerics.batched.namespaces import Array, cast, common_shape, detached, in_double, namespace
from lemmata.numerics.errors import InputError


@in_double
def logsumexp(z: Array) -> Array:
    """log Σ exp z."""
    xp = namespace(z)
    top, _, excess = _from_top(z)
    return xp.where(xp.isinf(top), top, top + xp.log1p(excess))[..., 0]


@in_double
def log_softmax(z: Array) -> Array:
    """z − log Σ exp z, which keeps its digits for a class that is nearly certain."""
    _, gaps, excess = _from_top(z)
    return gaps - namespace(z).log1p(excess)


@in_double
def cross_entropy(z: Array, y: Array) -> Array:
    """log Σ exp z − z[y]: the multiclass logistic loss."""
    xp = namespace(z)
    chosen = _marked(z, y)
    return xp.where(xp.any(chosen, axis=-1), 0.0 - xp.sum(xp.where(chosen, log_softmax(z), 0.0), axis=-1), math.nan)


@in_double
def zero_one_loss(z: Array, y: Array) -> Array:
    """1 unless y is the class of the greatest logit; on a tie, that is the lowest such class."""
    xp = namespace(z)
    valid = xp.any(_marked(z, y), axis=-1) & ~xp.any(xp.isnan(z), axis=-1)
    return xp.where(valid, cast(xp.argmax(z, axis=-1) != y, xp.float64), math.nan)


@in_double
@with_slopes(lambda value, margin: (-_sigmoid(-margin),))
def logistic_loss(margin: Array) -> Array:
    """log(1 + exp(−margin))."""
    xp = namespace(margin)
    return xp.where(margin < 0, -margin, 0.0) + xp.log1p(xp.exp(xp.where(margin < 0, margin, -margin)))


def _binary_slopes(value: Array, z: Array, y: Array) -> tuple[Array, Array]:
    xp = namespace(z)
    slopes = xp.where(z > 0, (1 - y) - _sigmoid(-z), _sigmoid(z) - y), -z
    return xp.where(xp.isnan(value), 0.0, slopes[0]), xp.where(xp.isnan(value), 0.0, slopes[1])


@in_double
@with_slopes(_binary_slopes)
def binary_cross_entropy(z: Array, y: Array) -> Array:
    """y log(1 + exp(−z)) + (1 − y) log(1 + exp z), for one logit z and a label y from 0 to 1."""
    xp = namespace(z)
    common_shape(z.shape, y.shape)
    share, size = xp.where(z < 0, y, 1 - y), xp.where(z < 0, -z, z)
    linear = share * xp.where((share == 0) & xp.isinf(z), 0.0, size)
    return xp.where((y >= 0) & (y <= 1), linear + xp.log1p(xp.exp(-size)), math.nan)


def _from_top(z: Array) -> tuple[Array, Array, Array]:
    """The greatest logit, each logit less that, and Σ exp of the others' differences: the sum without its 1."""
    xp = namespace(z)
    is_top = _marked(z, xp.argmax(detached(z), axis=-1) if z.ndim and z.shape[-1] else z)
    top = xp.sum(xp.where(is_top, z, 0.0), axis=-1, keepdims=True)
    gaps = xp.where(is_top, 0.0, z - top)
    gaps = xp.where(top > -math.inf, gaps, math.nan)
    return top, gaps, xp.sum(xp.where(is_top, 0.0, xp.exp(gaps)), axis=-1, keepdims=True)


def _marked(z: Array, y: Array) -> Array:
    if not (z.ndim and z.shape[-1]):
        raise InputError(f"logits lie along the last axis, but the shape is {tuple(z.shape)}")
    common_shape(z.shape[:-1], y.shape)
    return namespace(z).arange(z.shape[-1], device=z.device) == y[..., None]


def _sigmoid(z: Array) -> Array:
    xp = namespace(z)
    small = xp.exp(xp.where(z < 0, z, -z))
    return xp.where(z < 0, small, 1.0) / (1 + small)
