"""Naive Bayes with pooled Gaussian variances, and on binary features. Both are linear classifiers."""

from __future__ import annotations

import math
from collections.abc import Iterator

from lemmata.numerics.batched.namespaces import Array
from lemmata.numerics.learners.linear import LinearFits, Samples, joined, times
from lemmata.numerics.placement import library

VARIANCE_FLOOR = 1e-9
_NESTED_BLOCK = 12
# An unsmoothed frequency of 0 counts as this, so that scores stay finite and linear.
_IMPOSSIBLE = 1e-300


def fit_gaussian(samples: Samples, floor: float = VARIANCE_FLOOR) -> LinearFits:
    """Each feature has one variance: the frequency-weighted mean of its variances within the classes, plus `floor`."""
    xp, labels = library(samples.x), samples.one_hot()
    # Sums are taken about each class's mean over all the rows, so that nothing large cancels in a variance.
    centre = xp.mean(samples.x, axis=1, keepdims=True)
    anchors = labels @ samples.x / xp.clip(xp.sum(labels, axis=-1, keepdims=True), min=1.0)
    fits = []
    for members, sums, squares in _totals(samples, samples.x - labels.mT @ anchors):
        size = xp.sum(members, axis=-2, keepdims=True)
        shifts = sums / xp.clip(members, min=1e-300)
        variances = xp.clip(squares - xp.sum(shifts * sums, axis=-2, keepdims=True), min=0.0) / size + floor
        means = shifts + (anchors - centre)[:, None]
        weights = means / variances
        intercepts = -xp.vecdot(weights, means / 2 + centre[:, None])
        fits.append(_with_priors(weights, intercepts, members))
    return joined(fits)


def fit_discrete(samples: Samples, alpha: float = 1.0) -> LinearFits:
    """For features that are 0 or 1. Each value of each feature gets `alpha` extra counts in each class."""
    xp, fits = library(samples.x), []
    for members, ones, _ in _totals(samples, samples.x):
        total = xp.clip(members + 2 * alpha, min=1e-300)
        on, off = (xp.log(xp.clip((seen + alpha) / total, min=_IMPOSSIBLE)) for seen in (ones, members - ones))
        fits.append(_with_priors(on - off, xp.sum(off, axis=-1), members))
    return joined(fits)


def _totals(samples: Samples, x: Array) -> Iterator[tuple[Array, Array, Array]]:
    """By block, each class's size and sum of x, and the sum of x², as [repeat, sample, class, ·].

    Rows that all the samples of a nested block hold are added once, and carried to the next block.
    """
    xp, labels = library(x), samples.one_hot()

    def over(rows: slice, copies: Array) -> list[Array]:
        chosen, part = copies[:, :, None] * labels[:, None, :, rows], x[:, rows]
        return [xp.sum(chosen, axis=-1, keepdims=True), times(chosen, part), (copies @ (part * part))[:, :, None]]

    carried: list[Array] = [0.0, 0.0, 0.0]
    shared = 0
    for block in samples.blocks(samples.number if samples.sizes is None else _NESTED_BLOCK, arrays=8):
        if samples.sizes is not None:
            common = slice(shared, int(samples.sizes[:, block].min()))
            carried = [a + b for a, b in zip(carried, over(common, xp.ones_like(labels[:, :1, common])))]
            shared = common.stop
        rest = over(slice(shared, samples.rows(block)), samples.copies(block, shared))
        members, sums, squares = (a + b for a, b in zip(carried, rest))
        yield members, sums, squares


def _with_priors(weights: Array, intercepts: Array, members: Array) -> LinearFits:
    xp, members = library(weights), members[..., 0]
    priors = xp.log(xp.clip(members / xp.sum(members, axis=-1, keepdims=True), min=_IMPOSSIBLE))
    done = xp.ones_like(members[..., 0], dtype=xp.bool)
    return LinearFits(weights, xp.where(members > 0, intercepts + priors, -math.inf), done)
