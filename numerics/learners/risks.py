"""The risks of soft classifiers, in the terms of the PACMAN paper."""

from __future__ import annotations

from typing import NamedTuple

from lemmata.numerics.batched.namespaces import Array, cast
from lemmata.numerics.learners.linear import softmax
from lemmata.numerics.placement import library


class Risks(NamedTuple):
    cross_entropy: Array
    # R*, the 0-1 risk of the most likely label, and R, that of a label drawn from the hypothesis.
    error: Array
    risk: Array
    confidence: Array


def risks(scores: Array, joint: Array) -> Risks:
    """Of the hypotheses `scores[..., class, input]`, under the law `joint[class, input]`, in float64."""
    xp = library(scores)
    scores = cast(scores, xp.float64)
    p, normaliser = softmax(scores)
    labels = xp.arange(scores.shape[-2], device=scores.device)[:, None]
    wrong = xp.argmax(scores, axis=-2, keepdims=True) != labels
    losses = xp.where(joint > 0, normaliser - scores, 0.0), wrong, 1 - p, xp.max(p, axis=-2, keepdims=True)
    return Risks(*(xp.sum(joint * loss, axis=(-2, -1)) for loss in losses))
