"""The gap of a table h(y|x), and Wilks's W = 2n·sup gap over all tables, for a law with one input or two."""

from lemmata.numerics.batched.namespaces import Array
from lemmata.numerics.placement import beside, library

_BISECTIONS = 45


def gap(counts: Array, joint: Array, hypothesis: Array) -> Array:
    """−log(1 − R) − CE_S, for `counts[..., x, y]`."""
    xp = library(counts)
    fit = xp.sum(counts * xp.log(xp.where(counts > 0, hypothesis, 1.0)), axis=(-2, -1)) / xp.sum(counts, axis=(-2, -1))
    return fit - xp.log(xp.sum(joint * hypothesis, axis=(-2, -1)))


def conditionals(weights: Array) -> Array:
    """Each row scaled to sum to 1; an empty one is uniform."""
    xp = library(weights)
    weights = weights + (xp.sum(weights, axis=-1, keepdims=True) == 0)
    return weights / xp.sum(weights, axis=-1, keepdims=True)


def wilks_statistic(counts: Array, joint: Array) -> tuple[Array, Array]:
    """W, and a table that attains it if no count is 0. `joint` is positive.

    Shifting the rows of the law by amounts that sum to 0 leaves Σ joint·h as it was. So by Gibbs's inequality every
    gap is at most KL(frequencies ‖ shifted law), and by duality the least of these bounds is the supremum.
    """
    xp = library(counts)
    frequencies, shifted = counts / xp.sum(counts, axis=(-2, -1), keepdims=True), joint
    if len(joint) > 1:
        signs, zero = beside(joint, [[1.0], [-1.0]]), xp.zeros_like(counts[..., :1, :1])
        low, high = zero - xp.min(joint[0]), zero + xp.min(joint[1])
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            shifted = joint + signs * middle
            falling = xp.sum(signs * frequencies / shifted, axis=(-2, -1), keepdims=True) > 0
            low, high = xp.where(falling, middle, low), xp.where(falling, high, middle)
    ratios = frequencies / shifted
    return 2 * xp.sum(counts * xp.log(xp.where(counts > 0, ratios, 1.0)), axis=(-2, -1)), conditionals(ratios)
