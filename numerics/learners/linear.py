"""What the linear learners share: a batch of samples going in, and a batch of linear classifiers coming out."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np

from lemmata.numerics.batched.namespaces import Array, cast
from lemmata.numerics.placement import beside, device_of, library, working_bytes


@dataclass(frozen=True)
class Samples:
    """For each repeat r, several samples made of the rows `x[r, i]` (float64) with labels `y[r, i]` from 0.

    Sample s is either the first `sizes[r, s]` rows, or has `counts[r, s, i]` copies of row i.
    `sizes` is on the host, and rises along s.
    """

    x: Array
    y: Array
    classes: int
    sizes: np.ndarray | None = None
    counts: Array | None = None

    @property
    def number(self) -> int:
        """Of samples in each repeat."""
        return (self.counts if self.sizes is None else self.sizes).shape[1]  # type: ignore[union-attr]

    def rows(self, block: slice) -> int:
        """How many of the first rows the samples of a block draw on."""
        return self.x.shape[1] if self.sizes is None else int(self.sizes[:, block].max())

    def copies(self, block: slice, start: int = 0) -> Array:
        """[repeat, sample, row], for the rows from `start` to `rows(block)`."""
        if self.sizes is None:
            return self.counts[:, block, start:]  # type: ignore[index]
        xp = library(self.x)
        rows = xp.arange(start, self.rows(block), device=self.x.device)
        return cast(rows < beside(self.x, self.sizes[:, block, None]), xp.float64)

    def one_hot(self) -> Array:
        """[repeat, class, row]"""
        xp = library(self.x)
        return cast(self.y[:, None, :] == xp.arange(self.classes, device=self.x.device)[:, None], xp.float64)

    def blocks(self, longest: int, arrays: int) -> Iterator[slice]:
        """Runs of samples, so short that this many arrays of their scores and parameters fit in memory."""
        repeats, rows, n = self.x.shape
        each = 8 * arrays * repeats * self.classes * (rows + n)
        length = max(1, min(longest, working_bytes(device_of(self.x)) // each))
        return (slice(start, min(start + length, self.number)) for start in range(0, self.number, length))


@dataclass(frozen=True)
class LinearFits:
    """Class k scores `weights[..., k, :] @ x + intercepts[..., k]`, and the softmax of the scores is its probability.

    The leading axes are [repeat, sample]. A class that a sample lacks may have the intercept −∞.
    """

    weights: Array
    intercepts: Array
    converged: Array

    def scores(self, x: Array) -> Array:
        """[repeat, sample, class, row], for `x[row]` or `x[repeat, row]`."""
        return times(self.weights, cast(x, self.weights.dtype).mT) + self.intercepts[..., None]

    def mistakes(self, x: Array, y: Array) -> Array:
        """[repeat, sample, row]: whether the best score, the lowest label's on a tie, is not the label's."""
        xp = library(self.weights)
        each = 32 * (math.prod(self.intercepts.shape) + math.prod(x.shape[:-2]) * x.shape[-1])
        step = max(1, working_bytes(device_of(x)) // each)
        pieces = [slice(start, start + step) for start in range(0, x.shape[-2], step)]
        return xp.concat([xp.argmax(self.scores(x[..., i, :]), axis=2) != y[..., None, i] for i in pieces], axis=-1)


def joined(blocks: Sequence[LinearFits], axis: int = 1) -> LinearFits:
    xp = library(blocks[0].weights)
    return LinearFits(
        *(xp.concat([getattr(fit, part.name) for fit in blocks], axis=axis) for part in fields(LinearFits))
    )


def softmax(scores: Array) -> tuple[Array, Array]:
    """The probabilities along the class axis, which is the last but one, and the logarithm of their normaliser."""
    xp = library(scores)
    top = xp.max(scores, axis=-2, keepdims=True)
    weights = xp.exp(scores - top)
    total = xp.sum(weights, axis=-2, keepdims=True)
    weights /= total
    return weights, top + xp.log(total)


def times(stack: Array, matrix: Array) -> Array:
    """`stack[r, s, k] @ matrix[r]`, as one large product for each repeat."""
    repeats, samples, classes, inner = stack.shape
    product = stack.reshape(repeats, samples * classes, inner) @ matrix
    return product.reshape(repeats, samples, classes, matrix.shape[-1])


def dot(a: Array, b: Array) -> Array:
    """Over the last two axes, which are kept with length 1."""
    shape = a.shape[:-2]
    return a.reshape(*shape, 1, -1) @ b.reshape(*shape, -1, 1)
