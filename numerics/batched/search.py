"""Infima and roots over an open interval, for a whole batch at once. These are numerical searches, not certificates."""

import math
from collections.abc import Callable

import numpy as np

from lemmata.numerics.batched.namespaces import Array, detached, like, namespace

# The function at points [k, *batch]. With the flag set, each of its steps is rounded differently on purpose, so that
# the change shows how much of the value is noise: near an end, cancellation can fake any minimum or change of sign.
Function = Callable[[Array, bool], Array]

_STEP = 0.125
_GRID = np.arange(-58, 59) * _STEP
_RESOLUTION = 2.0**-52
# Up to this many points, an evaluation costs little more than the interpreter's overhead.
_CHEAP_POINTS = 4096


def infimum(function: Function, low: Array, high: Array) -> Array:
    """The least value on a grid, refined around that point. `low` and `high` have the shape of the batch."""
    xp, ends = namespace(low), (detached(low), detached(high))
    best, least = xp.zeros_like(ends[0]), xp.full_like(ends[0], math.inf)

    def improve(places: Array) -> None:
        nonlocal best, least
        points = _stretch(places, *ends)
        value, noise = _measure(function, points)
        heights = xp.where((ends[0] < points) & (points < ends[1]) & xp.isfinite(noise), value + 2 * noise, math.inf)
        lowest = xp.argmin(heights, axis=0, keepdims=True)
        place, height = (xp.take_along_axis(x, lowest, axis=0)[0] for x in xp.broadcast_arrays(places, heights))
        best, least = xp.where(height < least, place, best), xp.where(height < least, height, least)

    side = _points_at_once(low) // 2
    for places in np.array_split(_GRID, len(_GRID) // (2 * side)):
        improve(_column(places, low))
    offsets, radius = _column(np.array([k for k in range(-side, side + 1) if k]), low), _STEP
    while radius > _RESOLUTION:
        radius /= side + 1
        improve(best + radius * offsets)
    # With the place held constant, autograd gives the derivative of the infimum, by the envelope theorem.
    return xp.where(low < high, function(_stretch(best, low, high)[None, ...], False)[0], math.nan)


def root(function: Function, low: Array, high: Array) -> Array:
    """Bisection of the one change of sign on a grid; nan if the grid shows none, or several."""
    xp, ends = namespace(low), (detached(low), detached(high))
    left, right, last_place, last_sign, changes = (xp.zeros_like(ends[0]) for _ in range(5))
    for places in np.array_split(_GRID, len(_GRID) // _points_at_once(low)):
        values, noises = _measure(function, _stretch(_column(places, low), *ends))
        signs = xp.where((xp.abs(values) > noises) | xp.isinf(values), xp.sign(values), 0.0)
        for place, sign in zip(places.tolist(), signs):
            crossed = sign * last_sign < 0
            left, right = xp.where(crossed, last_place, left), xp.where(crossed, place, right)
            changes = xp.where(crossed, changes + 1, changes)
            last_place, last_sign = xp.where(sign != 0, place, last_place), xp.where(sign != 0, sign, last_sign)

    def at(place: Array) -> Array:
        return function(_stretch(place, *ends)[None, ...], False)[0]

    outside = xp.minimum(*(xp.abs(detached(at(place))) for place in (left, right)))
    for _ in range(56):
        middle = (left + right) / 2
        past = detached(at(middle)) * last_sign >= 0
        left, right = xp.where(past, left, middle), xp.where(past, middle, right)
    point, residual = _stretch(right, *ends), at(right)
    # A pole or a jump also changes sign, but the function does not shrink on the way there.
    inside = xp.minimum(xp.abs(detached(at(left))), xp.abs(detached(residual)))
    has_root = (changes == 1) & (low < high) & ((inside < outside) | (point == low) | (point == high))
    # This adds 0, and hands autograd the derivative of an implicit function.
    run = _stretch(right + 1e-6, *ends) - _stretch(right - 1e-6, *ends)
    inverse_slope = run / detached(at(right + 1e-6) - at(right - 1e-6))
    usable = xp.isfinite(inverse_slope) & xp.isfinite(residual)
    residual = xp.where(usable, residual, 0.0)
    return xp.where(has_root, point - (residual - detached(residual)) * xp.where(usable, inverse_slope, 0.0), math.nan)


def _measure(function: Function, points: Array) -> tuple[Array, Array]:
    value = detached(function(points, False))
    return value, namespace(value).abs(detached(function(points, True)) - value)


def _stretch(place: Array, low: Array, high: Array) -> Array:
    """Map the grid onto (low, high): to within 1e-300 of an end at 0, and out to 1e300 towards an infinite one."""
    xp = namespace(low)
    u = xp.sinh(place)
    has_low, has_high = low > -math.inf, high < math.inf
    low, high = xp.where(has_low, low, 0.0), xp.where(has_high, high, 0.0)
    inset = (high - low) / (1 + xp.exp(xp.abs(u)))
    above_low = xp.where(has_high, xp.where(u < 0, low + inset, high - inset), low + xp.exp(u))
    return xp.where(has_low, above_low, xp.where(has_high, high - xp.exp(-u), xp.sinh(u)))


def _column(values: np.ndarray, batch: Array) -> Array:
    return like(batch, values.reshape(-1, *[1] * batch.ndim))


def _points_at_once(batch: Array) -> int:
    return min(max(_CHEAP_POINTS // max(math.prod(batch.shape), 1), 2), 58)
