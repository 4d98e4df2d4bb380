"""Logistic regression over H_lin, where each class has ‖w‖₂ ≤ W and |b| ≤ B, by accelerated projected gradients."""

from __future__ import annotations

from lemmata.numerics.batched.namespaces import Array
from lemmata.numerics.learners.linear import LinearFits, Samples, dot, joined, softmax, times
from lemmata.numerics.placement import library

TOLERANCE = 1e-9
STEPS = 20_000


def fit_constrained(
    samples: Samples, W: float, B: float, *, tolerance: float = TOLERANCE, steps: int = STEPS
) -> LinearFits:
    """Minimise the mean loss. A fit has converged once its duality gap, a bound on the excess, is within tolerance."""
    xp = library(samples.x)
    x = xp.concat([samples.x, xp.ones_like(samples.x[..., :1])], axis=-1)
    labels, fits = samples.one_hot()[:, None], []
    for block in samples.blocks(samples.number, arrays=12):
        rows, copies = samples.rows(block), samples.copies(block)[:, :, None]
        shares = copies / xp.sum(copies, axis=-1, keepdims=True)
        fits.append(_minimised(x[:, :rows], labels[..., :rows], shares, W, B, tolerance, steps))
    return joined(fits)


def _minimised(x: Array, labels: Array, shares: Array, W: float, B: float, tolerance: float, steps: int) -> LinearFits:
    xp = library(x)

    def gradient(theta: Array) -> Array:
        return times((softmax(times(theta, x.mT))[0] - labels) * shares, x)

    # Half the mean of ‖x‖² bounds the curvature. Each sample then lowers its own bound for as long as that works.
    ceiling = dot(shares, xp.zeros_like(shares) + xp.sum(x * x, axis=-1)[:, None, None]) / 2
    theta = xp.zeros_like(ceiling * labels[..., :1] * x[:, None, :1])
    ahead, curvature, age = theta, ceiling, xp.zeros_like(ceiling)
    converged = _duality_gap(theta, gradient(theta), W, B) <= tolerance
    for _ in range(steps):
        if xp.all(converged):
            break
        slope = gradient(ahead)
        trial = _projected(ahead - slope / curvature, W, B)
        there, move = gradient(trial), trial - ahead
        # The test is on gradients, since differences of the loss drown in rounding near the minimum.
        safe = ~converged & ((dot(there - slope, move) <= curvature * dot(move, move)) | (curvature >= ceiling))
        age = xp.where(safe, (age + 1) * (dot(move, trial - theta) >= 0), age)
        ahead = xp.where(safe, trial + age / (age + 3) * (trial - theta), ahead)
        theta = xp.where(safe, trial, theta)
        curvature = xp.clip(xp.where(safe, curvature * 0.9, curvature * 2), ceiling * 1e-12, ceiling)
        converged = converged | (safe & (_duality_gap(trial, there, W, B) <= tolerance))
    return LinearFits(theta[..., :-1], theta[..., -1], converged[..., 0, 0])


def _projected(theta: Array, W: float, B: float) -> Array:
    xp, weights = library(theta), theta[..., :-1]
    shrink = W / xp.clip(_lengths(weights), min=max(W, 1e-300))
    return xp.concat([weights * shrink, xp.clip(theta[..., -1:], -B, B)], axis=-1)


def _duality_gap(theta: Array, gradient: Array, W: float, B: float) -> Array:
    """How far the tangent plane falls within H_lin. The loss is convex, so it cannot fall further."""
    xp = library(theta)
    reach = W * _lengths(gradient[..., :-1]) + B * xp.abs(gradient[..., -1:])
    return dot(gradient, theta) + xp.sum(reach, axis=-2, keepdims=True)


def _lengths(rows: Array) -> Array:
    xp = library(rows)
    return xp.sqrt(xp.sum(rows * rows, axis=-1, keepdims=True))
