"""Integrals in floats, for a whole batch at once. They are estimates, each with a guess at its error.

Each piece of the range is stretched onto the real line, so that every scale near either end gets its share. A coarse
scan finds where the mass lies, Gauss panels cover that, and what lies beyond is taken to fall like a power.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.float_solvers import stretch
from lemmata.numerics.evaluation.packed import EPSILON, pack

# From points with a row for each instance, to the packed values there.
Sampled = Callable[[np.ndarray], np.ndarray]

_SCAN = np.array([1, 2, 3.5, 5, 7, 9, 12, 15, 19, 24, 30, 37, 48, 64, 90, 130, 200])
_SCAN = np.concatenate([-_SCAN[::-1], [0], _SCAN])
_MIDDLE = len(_SCAN) // 2
_AROUND_THE_PEAK = np.array([-np.inf, -8, -2.5, 0, 2.5, 8, np.inf])
_NODES, _WEIGHTS = legendre.leggauss(14)
# To the last two Legendre coefficients, which tell how well a panel is resolved.
_TO_TAIL = _WEIGHTS[:, None] * legendre.legvander(_NODES, 13)[:, -2:] * 13
_NEGLIGIBLE, _TOO_NEAR, _SLOWEST_FALL = 1e-17, 1e-11, 2e-3


class Care(NamedTuple):
    """Panels are halved, at most `rounds` times, until that `share` of the instances is within `tolerance`."""

    tolerance: float
    rounds: int
    share: float


class Rule(NamedTuple):
    """The packed value of each row, which is a weighted sum of the function at its nodes."""

    value: np.ndarray
    nodes: np.ndarray
    weights: np.ndarray

    def plus(self, other: Rule) -> Rule:
        return Rule(self.value + other.value, *[np.hstack(pair) for pair in zip(self[1:], other[1:])])


def integrated(function: Sampled, edges: np.ndarray, care: Care) -> Rule:
    """Between the first and the last of each row of edges, which rise. No piece may be the whole line."""
    low, high = edges[:, :-1, None], edges[:, 1:, None]
    cuts, rest = _scanned(function, low, high)
    if not (cuts[..., 0] < cuts[..., -1]).any():
        return rest
    panels = np.stack(np.broadcast_arrays(low, high, cuts[..., :-1], cuts[..., 1:]), axis=-1).reshape(len(edges), -1, 4)
    panels = panels[:, (panels[..., 2] < panels[..., 3]).any(axis=0)]
    return rest.plus(_refined(function, panels, care, at_once=min(1 + edges.shape[1] // 2, panels.shape[1])))


def _sampled(function: Sampled, u: np.ndarray, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, ...]:
    """The points that u stands for, the rate at which they move with it, and the function there."""
    t, width = stretch(u, low, high), high - low
    METER.spend(300 + 0.12 * t.size)
    rate = np.where(np.isfinite(width), width / (2 + 2 * np.cosh(u)), np.exp(np.where(np.isfinite(low), u, -u)))
    return t, np.where(low < high, rate, 0), function(t.reshape(len(t), -1)).reshape(t.shape)


def _scanned(function: Sampled, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, Rule]:
    """The ends of the first panels of each piece, and all that they leave out: tails, and pieces that are flat."""
    t, rate, f = _sampled(function, _SCAN, low, high)
    width, is_apart = high - low, np.minimum(t - low, high - t) > _TOO_NEAR * np.abs(t)
    height, noise = np.abs(f.real) * rate, f.imag * rate
    is_known = is_apart & np.isfinite(height + noise)
    is_clear = is_known & (noise < height / 100)
    top = np.where(is_clear, height, 0).max(axis=(1, 2), keepdims=True)
    matters = is_clear & (height > _NEGLIGIBLE * top)
    middle = f[..., _MIDDLE, None]
    is_flat = np.isfinite(width) & ((f.real == middle.real) | ~is_apart).all(axis=-1, keepdims=True)
    has_panels = matters.any(axis=-1, keepdims=True) & ~is_flat

    def at(array: np.ndarray, place: np.ndarray) -> np.ndarray:
        return np.take_along_axis(array, np.clip(place, 0, len(_SCAN) - 1), axis=-1)

    # A piece without panels counts as flat, or else as nothing but noise.
    weight = np.where(is_flat & is_apart.any(axis=-1, keepdims=True), width, 0)
    blur = np.where(is_known & ~has_panels & ~is_flat, height + noise, 0).sum(axis=-1, keepdims=True)
    parts: list[tuple[np.ndarray, ...]] = [(t[..., _MIDDLE, None], middle, weight, 4 * blur)]
    ends, u = [], np.broadcast_to(_SCAN, t.shape)
    for step in (-1, 1):
        last = np.where(matters, step * np.arange(len(_SCAN)), -len(_SCAN)).argmax(axis=-1, keepdims=True)
        beyond, inner, innermost = last + step, last - step, last - 2 * step
        has_faded = at(is_known, beyond) & (at(height + noise, beyond) <= 100 * _NEGLIGIBLE * top)
        has_tail = has_panels & ~has_faded
        fall, earlier = (
            np.log(at(height, a) / at(height, b)) / np.abs(at(u, a) - at(u, b))
            for a, b in ((inner, last), (innermost, inner))
        )
        # What stays finite but drowns in noise, as an oscillation does, need not diverge.
        is_drowned = at(is_known & ~is_clear, beyond)
        length = np.where(fall > _SLOWEST_FALL, 1 / fall, np.where(is_drowned, 1, np.nan))
        doubt = at(height, last) * length * np.fmin(4 * np.abs(1 - earlier / fall), 4)
        parts.append((at(t, last), at(f, last), *[np.where(has_tail, x, 0) for x in (at(rate, last) * length, doubt)]))
        ends.append(at(u, np.where(has_faded, beyond, last)))
    peak = _SCAN[np.where(matters, height, 0).argmax(axis=-1, keepdims=True)]
    cuts = np.where(has_panels, np.clip(peak + _AROUND_THE_PEAK, *ends), 0)
    nodes, values, weights, doubts = (np.concatenate(own, axis=-1).reshape(len(t), -1) for own in zip(*parts))
    total = _weighted(values, weights) + pack(0.0, doubts.sum(axis=-1))
    is_undefined = (np.isnan(f.real) & (f.imag == 0) & is_apart & (np.abs(_SCAN) < 4)).any(axis=(1, 2))
    is_undefined |= (is_apart.any(axis=-1) & ~is_known.any(axis=-1)).any(axis=1)
    # Where every point has underflowed, there may be a peak between two of them.
    is_blind = (top[:, 0, 0] == 0) & (is_known & (f.imag > 0) & (f.imag < 1e-50)).any(axis=(1, 2))
    total = pack(np.where(is_undefined, np.nan, total.real), np.where(is_blind, np.inf, total.imag))
    return cuts, Rule(total, nodes, weights)


def _weighted(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    values = np.where(weights == 0, 0, values)
    noise = (values.imag + 4 * EPSILON * np.abs(values.real)) * weights
    return pack((values.real * weights).sum(axis=-1), noise.sum(axis=-1))


def _refined(function: Sampled, panels: np.ndarray, care: Care, at_once: int) -> Rule:
    """A panel is the ends of its piece, and then its own on the stretched line."""
    state = [panels, *_on_panels(function, panels)]
    for _ in range(care.rounds):
        panels, values, errors = state[:3]
        is_rough = errors.sum(axis=1) > (care.tolerance * np.abs(values.real) + values.imag).sum(axis=1)
        if is_rough.mean() <= 1 - care.share:
            break
        rows, order = np.arange(len(panels))[:, None], np.argsort(-errors, axis=1)
        left = panels[rows, order[:, :at_once]]
        right = left.copy()
        left[..., 3] = right[..., 2] = (left[..., 2] + left[..., 3]) / 2
        halves = np.hstack([left, right])
        fresh = halves, *_on_panels(function, halves)
        state = [np.hstack([old[rows, order[:, at_once:]], new]) for old, new in zip(state, fresh)]
    _, values, errors, nodes, weights = state
    total = values.sum(axis=1) + pack(0.0, errors.sum(axis=1))
    return Rule(total, nodes.reshape(len(total), -1), weights.reshape(len(total), -1))


def _on_panels(function: Sampled, panels: np.ndarray) -> tuple[np.ndarray, ...]:
    """Their packed integrals, the errors of the rule, and its nodes and weights."""
    low, high, start, stop = np.moveaxis(panels, -1, 0)[..., None]
    half = (stop - start) / 2
    t, rate, f = _sampled(function, start + half * (1 + _NODES), low, high)
    weights = half * rate * _WEIGHTS
    heights = np.where(weights == 0, 0, f.real * half * rate)
    rough, size = np.abs(heights @ _TO_TAIL).sum(axis=-1), np.abs(heights) @ _WEIGHTS
    # Once the coefficients fall, the rule is exact to about twice their degree.
    return _weighted(f, weights), rough * np.fmin(np.sqrt(200 * rough / size), 1), t, weights
