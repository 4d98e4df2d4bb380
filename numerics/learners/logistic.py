"""Penalised multiclass logistic regression, by Newton's method on a block of samples at once.

The samples of a block share their rows, so each step is a few large matrix products. They also share a preconditioner
for the conjugate gradients, and start from the fit that ended the block before. Directions are found in float32;
gradients and objectives, which decide when to stop, are float64.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from lemmata.numerics.batched.namespaces import Array, cast
from lemmata.numerics.learners.linear import LinearFits, Samples, dot, joined, softmax, times
from lemmata.numerics.learners.preconditioner import NEGLIGIBLE, Preconditioner
from lemmata.numerics.placement import beside, device_of, full_precision, library

TOLERANCE = 1e-6
NEWTON_STEPS = 200
_NESTED_BLOCK = 16
_CG_STEPS = 250
_HALVINGS = 40
_ABSENT = -1e30
# Past this bound on the condition number, directions need float64 too.
_FLOAT32_CONDITION = 1e10
# What a step of conjugate gradients costs besides its products, in multiplications.
_STEP_OVERHEAD = 1e6
# A product with fewer rows than this is bound by memory, and takes no less time.
_NARROW = 40
# The curvature changes too fast in a block's first steps for a new preconditioner to last.
_SETTLING_STEPS = 5
# Curvature is taken this share of the way to the labels, while a step still gains this share of the objective.
_MIX, _FAR = 0.3, 1e-4


def fit_logistic(
    samples: Samples,
    C: float = 1.0,
    *,
    tolerance: float = TOLERANCE,
    steps: int = NEWTON_STEPS,
    start: LinearFits | None = None,
) -> LinearFits:
    """Minimise the summed loss + ‖w‖²/(2C), with free intercepts, from the last fit of `start` or from 0.

    A fit has converged once C‖gradient‖²/2, which by strong convexity in w bounds what is left to gain, is at most
    `tolerance` times the objective.
    """
    with full_precision(device_of(samples.x)):
        # With two classes scikit-learn penalises the difference of the two weight vectors, which is twice each.
        frame = _Frame(samples, C / 2 if samples.classes == 2 else C)
        solver, theta, fits = _Newton(frame, tolerance, steps), frame.parameters(start), []
        labels = samples.one_hot()
        for block in samples.blocks(samples.number if samples.sizes is None else _NESTED_BLOCK, arrays=16):
            copies, seen = samples.copies(block), labels[..., : samples.rows(block)]
            present = (copies @ seen.mT > 0)[..., None]
            theta, converged = solver.solve(theta[:, -1:], seen[:, None], copies[:, :, None], present)
            fits.append(frame.fits(theta, present, converged))
    return joined(fits)


class _Frame:
    """Coordinates in which the penalty is ‖θ‖²/2, axis 0 is the intercept, and the others are principal axes."""

    def __init__(self, samples: Samples, C: float) -> None:
        xp = library(samples.x)
        repeats, rows, n = samples.x.shape
        self.C, self.centre = C, xp.mean(samples.x, axis=1, keepdims=True)
        x = samples.x - self.centre
        # The weights lie in the span of the rows, so few rows need few axes.
        if rows < n:
            self.axes = xp.linalg.svd(x.mT, full_matrices=False)[0] * math.sqrt(C)
        else:
            self.axes = xp.flip(xp.linalg.eigh(x.mT @ x)[1], axis=-1) * math.sqrt(C)
        x = x @ self.axes
        # As long as a row, so that the stopping rule asks no less of the intercepts than of the weights.
        self.unit = math.sqrt(float(xp.sum(dot(x, x))) / (repeats * rows) + 1)
        self.x = xp.concat([xp.full_like(x[..., :1], self.unit), x], axis=-1)
        draws = rows if samples.counts is None else float(xp.max(xp.sum(samples.counts, axis=-1)))
        self.rough_x = cast(self.x, xp.float32) if draws * self.unit**2 < _FLOAT32_CONDITION else self.x
        # A product with a transposed copy is a third faster than one with a transposed view.
        self.rough_columns = xp.reshape(xp.reshape(self.rough_x.mT, (-1,)), self.rough_x.mT.shape)
        self.penalised = beside(x, np.arange(self.x.shape[-1]).clip(max=1.0))
        # An orthonormal basis of the scores that sum to 0, as the minimiser's do.
        self.contrasts = beside(x, np.linalg.eigh(np.eye(samples.classes) - 1 / samples.classes)[1][:, 1:].copy())

    def parameters(self, fits: LinearFits | None) -> Array:
        xp = library(self.x)
        if fits is None:
            return xp.zeros_like(self.x[:, None, :1] * self.contrasts[0, :, None])
        weights, intercepts = fits.weights[:, -1:], fits.intercepts[:, -1:, :, None]
        at_centre = xp.where(xp.isfinite(intercepts), intercepts, 0.0) + weights @ self.centre.mT[:, None]
        return self.contrasts.mT @ xp.concat([at_centre / self.unit, weights @ self.axes[:, None] / self.C], axis=-1)

    def fits(self, theta: Array, present: Array, converged: Array) -> LinearFits:
        xp, full = library(theta), self.contrasts @ theta
        weights = times(full[..., 1:], self.axes.mT)
        intercepts = full[..., :1] * self.unit - times(weights, self.centre.mT)
        return LinearFits(weights, xp.where(present, intercepts, -math.inf)[..., 0], converged[..., 0, 0])


@dataclass
class _Point:
    """Everything is [repeat, sample, ·, ·]."""

    theta: Array
    scores: Array
    p: Array
    # The probability of each row's own label.
    fit: Array
    objective: Array


class _Newton:
    def __init__(self, frame: _Frame, tolerance: float, steps: int) -> None:
        self.frame, self.tolerance, self.steps = frame, tolerance, steps
        self.xp = library(frame.x)
        self.preconditioner: Preconditioner | None = None
        self.spent = 0.0

    def solve(self, start: Array, labels: Array, copies: Array, present: Array) -> tuple[Array, Array]:
        """The parameters of each sample, and whether they have converged."""
        xp, frame = self.xp, self.frame
        x = frame.x[:, : labels.shape[-1]]
        scores = frame.contrasts @ times(start, x.mT) + cast(~present, xp.float64) * _ABSENT
        point = self._point(start + xp.zeros_like(copies[..., :1]), scores, labels, copies)
        far, stuck = xp.ones_like(point.objective, dtype=xp.bool), False
        finished = []
        for step in range(self.steps + 1):
            residuals = frame.contrasts.mT @ (point.p - labels) * copies
            gradient = times(residuals, x) + point.theta * frame.penalised
            # The share of the squared gradient that may remain. A sample of one class has the objective 0.
            allowed = 2 * self.tolerance * (point.objective + 1e-9) / (dot(gradient, gradient) + 1e-200)
            converged = allowed >= 1
            settled = int(xp.sum(xp.cumulative_sum(cast(~xp.all(converged, axis=0)[:, 0, 0], xp.int64)) == 0))
            if settled == copies.shape[1] or step == self.steps or stuck:
                break
            if settled:  # The smaller samples of a nested block finish first.
                finished.append((point.theta[:, :settled], converged[:, :settled]))
                point = _Point(*(part[:, settled:] for part in vars(point).values()))
                gradient, allowed, copies, far = (part[:, settled:] for part in (gradient, allowed, copies, far))
            if self.preconditioner is None or (step >= _SETTLING_STEPS and self.spent > 2 * self.preconditioner.cost):
                rough_x = frame.rough_x[:, : labels.shape[-1]]
                # At 0 the principal axes all but diagonalise the Hessian, and a full inverse would soon be stale.
                cheap = not xp.any(point.theta != 0)
                self.preconditioner = Preconditioner(
                    rough_x, point.p[:, -1], copies[:, -1], frame.contrasts, cheap=cheap
                )
                self.spent = 0
            # A row that is badly misfit has a large gradient and no curvature, so Newton's step would overshoot.
            softened = point.p + (labels - point.p) * ((1 - point.fit) * far * _MIX)
            direction = self._direction(gradient, softened, copies, point.objective, allowed)
            slope = dot(gradient, direction)
            point, moved = self._line_search(point, direction, slope, labels, copies)
            far, stuck = -slope > _FAR * point.objective, not xp.any(moved & (allowed < 1))
        thetas, flags = zip(*finished, (point.theta, converged))
        return xp.concat(thetas, axis=1), xp.concat(flags, axis=1)

    def _point(self, theta: Array, scores: Array, labels: Array, copies: Array) -> _Point:
        xp = self.xp
        p, normaliser = softmax(scores)
        losses = normaliser - xp.sum(scores * labels, axis=-2, keepdims=True)
        objective = dot(copies, losses) + dot(theta, theta * self.frame.penalised) / 2
        return _Point(theta, scores, p, xp.exp(-losses), objective)

    def _direction(self, gradient: Array, p: Array, copies: Array, objective: Array, allowed: Array) -> Array:
        """Preconditioned conjugate gradients, the more exact the nearer the minimum is."""
        xp, precondition = self.xp, self.preconditioner
        assert precondition
        x, columns = self.frame.rough_x[:, : p.shape[-1]], self.frame.rough_columns[..., : p.shape[-1]]
        length = xp.sqrt(dot(gradient, gradient)) + 1e-150
        p, copies, contrasts, penalised, residual = (
            cast(part, x.dtype)
            for part in (p * (p > NEGLIGIBLE), copies, self.frame.contrasts, self.frame.penalised, -gradient / length)
        )
        mass, direction = p * copies, xp.zeros_like(residual)
        search = precondition(residual)
        size = dot(residual, search)
        nearness = xp.sqrt(xp.abs(size) / (objective + 1e-9)) * length
        target = size * xp.maximum(xp.clip(nearness, 1e-4, 0.1), xp.clip(0.2 * allowed, max=0.2))
        active = (allowed < 1) & (size > 0)
        for _ in range(_CG_STEPS):
            change = contrasts @ times(search, columns)
            change -= xp.sum(change * p, axis=-2, keepdims=True)
            change *= mass
            product = times(contrasts.mT @ change, x) + search * penalised
            curvature = dot(search, product)
            # A sample that has met its target goes on for free, until rounding would take over.
            usable = (allowed < 1) & (curvature > 0) & (size > 1e-6 * target)
            step = size * usable / xp.where(usable, curvature, 1.0)
            direction += step * search
            residual -= step * product
            smoothed = precondition(residual)
            size, before = dot(residual, smoothed), size
            self.spent += 2 * max(math.prod(residual.shape[1:3]), _NARROW) * math.prod(x.shape) + _STEP_OVERHEAD
            active = active & usable & (size > target)
            if not xp.any(active):
                break
            search = smoothed + size * usable / xp.where(usable, before, 1.0) * search
        return direction * length

    def _line_search(
        self, point: _Point, direction: Array, slope: Array, labels: Array, copies: Array
    ) -> tuple[_Point, Array]:
        """Armijo's rule, with room for the objective's rounding. Also tells which samples found a step."""
        xp = self.xp
        change = self.frame.contrasts @ times(direction, self.frame.x[:, : labels.shape[-1]].mT)
        step = xp.ones_like(slope)
        for halvings in range(_HALVINGS + 1):
            trial = self._point(point.theta + step * direction, point.scores + step * change, labels, copies)
            good = trial.objective <= point.objective * (1 + 1e-13) + 1e-14 + step * slope / 4
            if xp.all(good):
                break
            step = xp.where(good, step, step / 2 * (halvings < _HALVINGS - 1))
        return trial, (step > 0) & (slope < 0)
