"""Quick guesses at infima, roots and Augustin's information, for a whole batch at once."""

from collections.abc import Callable

import numpy as np

from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.packed import measured, pack
from lemmata.numerics.evaluation.values import Data

_GRID = np.array([-34, -26, -20, -15, -11, -8, -6, -4.5, -3, -2, -1.3, -0.6, 0])
_GRID = np.concatenate([_GRID, -_GRID[-2::-1]])
_GOLDEN = (np.sqrt(5) - 1) / 2


def stretch(u: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Map the real line onto (low, high), so that equal steps in u are equal steps in scale near either end."""
    width = high - low
    bounded = np.where(u < 0, low + width / (1 + np.exp(-u)), high - width / (1 + np.exp(u)))
    if np.isfinite(width).all():
        return bounded
    unbounded = np.where(np.isfinite(low), low + np.exp(u), np.where(np.isfinite(high), high - np.exp(-u), np.sinh(u)))
    return np.where(np.isfinite(width), bounded, unbounded)


def infimum(function: Callable[[Data], Data], low: np.ndarray, high: np.ndarray) -> Data:
    """The best of a grid, then golden sections around it."""

    def at(u: np.ndarray) -> Data:
        return function(measured(stretch(u, low, high)))

    def height(found: Data) -> np.ndarray:
        return np.nan_to_num(found.real + found.imag, nan=np.inf, posinf=np.inf, neginf=-np.inf)

    grid = np.stack(np.broadcast_arrays(*[at(np.array(u)) for u in _GRID]))
    lowest = height(grid).argmin(axis=0)
    left, right = _GRID[np.maximum(lowest - 1, 0)], _GRID[np.minimum(lowest + 1, len(_GRID) - 1)]
    middle, best = _GRID[lowest], np.take_along_axis(grid, lowest[None], axis=0)[0]
    change = np.zeros(best.shape)
    for _ in range(32):
        rightwards = right - middle > middle - left
        trial = middle + (1 - _GOLDEN) * np.where(rightwards, right - middle, left - middle)
        found = at(trial)
        better = height(found) < height(best)
        change = np.maximum(change / 4, np.nan_to_num(np.abs(found.real - best.real)))
        edge = np.where(better, middle, trial)
        left, right = np.where(better == rightwards, edge, left), np.where(better == rightwards, right, edge)
        middle, best = np.where(better, trial, middle), np.where(better, found, best)
    # At the edge of the grid, the function may still be falling.
    beyond = np.where(lowest == 0, grid[1].real - grid[0].real, grid[-2].real - grid[-1].real)
    beyond = np.where((lowest == 0) | (lowest == len(_GRID) - 1), np.nan_to_num(np.abs(beyond)), 0)
    lost = np.isnan(grid[6:-6].real).any(axis=0) | ~(low < high)
    return pack(np.where(lost, np.nan, best.real), best.imag + 4 * change + beyond)


def root(function: Callable[[Data], Data], low: np.ndarray, high: np.ndarray) -> Data:
    """Bisection of the one change of sign on a grid."""

    def at(u: np.ndarray) -> Data:
        return function(measured(stretch(u, low, high)))

    grid = np.stack(np.broadcast_arrays(*[at(np.array(u)) for u in _GRID]))
    signs = np.where(np.abs(grid.real) > grid.imag, np.sign(grid.real), 0)
    first = np.take_along_axis(signs, (signs != 0).argmax(axis=0)[None], axis=0)[0]
    after = (signs == -first).argmax(axis=0)
    before = len(_GRID) - 1 - (signs == first)[::-1].argmax(axis=0)
    left, right = _GRID[before], _GRID[after]
    for _ in range(48):
        middle = (left + right) / 2
        short = np.sign(at(middle).real) == first
        left, right = np.where(short, middle, left), np.where(short, right, middle)
    found, nearby = at(left), at(left + 1e-4)
    point = stretch(left, low, high)
    error = np.abs(stretch(left + 1e-4, low, high) - point) * (1e-9 + found.imag / np.abs(nearby.real - found.real))
    unique = (before < after) & (first != 0) & (low < high)
    return pack(np.where(unique, point, np.nan), np.nan_to_num(error, nan=np.inf) + measured(point).imag)


def augustin(order: np.ndarray, weights: np.ndarray, channel: np.ndarray) -> Data:
    """The fixed-point iteration of ranges/augustin.py, whose gap is the error."""
    a = order[..., None]
    powers = channel ** a[..., None]
    law = (weights[..., None] * channel).sum(axis=-2) + 1e-300
    for _ in range(25):
        METER.spend(40 + 0.006 * powers.size)
        factors = np.where(law > 1e-290, law ** (1 - a), 0)
        sums = np.where(weights > 0, (powers @ factors[..., None])[..., 0], 1)
        ratio = ((weights / sums)[..., None, :] @ powers)[..., 0, :] * factors / law
        law = law * ratio ** np.minimum(1, 1 / a)
        law = law / law.sum(axis=-1, keepdims=True) + 1e-300
    value = (weights * np.log(sums)).sum(axis=-1) / (order - 1)
    return pack(value, np.abs(ratio.max(axis=-1) - 1) + 1e-14 * (1 + np.abs(value)) * (1 + 1 / np.abs(order - 1)))
