"""Series and limits in floats, for a whole batch at once. They are estimates, each with a guess at its error."""

import math

import numpy as np

from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.packed import EPSILON, pack
from lemmata.numerics.evaluation.quadrature import Care, Rule, Sampled, integrated

_STEPS = 2.0 ** -np.array([*range(2, 48, 2), 56, 72, 100, 140, 200, 300])
# Averaging the partial sums this many times removes what alternates.
_AVERAGINGS = 16
_FADING = np.cumsum([math.comb(_AVERAGINGS, k) for k in range(_AVERAGINGS)])[::-1] / 2**_AVERAGINGS


def summed(function: Sampled, first: np.ndarray, count: int, care: Care | None, may_jump: bool) -> Rule:
    """`count` terms, and the better of two guesses at the rest. Without `care`, there is no term between integers."""
    nodes = first[:, None] + np.arange(count)
    terms = function(nodes)
    METER.spend(200 + 0.08 * terms.size)
    # A term may overflow in its parts, as x^k/k! does, long after the terms have ceased to matter.
    sizes = np.abs(terms.real)
    has_faded = np.logical_or.accumulate((sizes > 0) & (sizes < 1e-18 * np.fmax.accumulate(sizes, axis=1)), axis=1)
    terms = np.where(has_faded & ~np.isfinite(terms), 0, terms)
    noise = (terms.imag + EPSILON * np.abs(terms.real)).sum(axis=1)
    fading = np.concatenate([np.ones(count - _AVERAGINGS), _FADING])
    total = terms.real @ fading
    change = np.abs(total - terms.real[:, : count // 2] @ fading[count // 2 :])
    early, late = (np.abs(part).max(axis=1) for part in np.split(terms.real[:, count // 2 :], 2, axis=1))
    has_settled = (change <= 1e-3 * np.abs(total)) & ((late < early) | (terms[:, -1] == 0) | (late < 1e-17 * noise))
    has_settled &= np.abs(total) > noise  # Or else the terms that count may all be still to come.
    error = np.where(has_settled, count * change, np.inf)
    plain = Rule(pack(total, error + noise), nodes, np.broadcast_to(fading, nodes.shape))
    if care is None or (error <= care.tolerance * np.abs(total)).all():
        return plain
    # The formula of Euler and Maclaurin, about a point midway between two terms.
    edges = np.stack([first + count - 2.5, np.full(len(first), np.inf)], axis=1)
    weights = np.concatenate([np.ones(count - 4), np.array([1, 1, 0, 0]) + np.array([17, -291, 291, -17]) / 5760])
    roughness = np.abs(np.diff(terms.real[:, -6:], 5, axis=1)[:, 0])
    head = Rule(pack(terms.real @ weights, roughness + noise), nodes, np.broadcast_to(weights, nodes.shape))
    tail = integrated(function, edges, care)
    smooth = head.plus(tail._replace(value=tail.value + pack(0.0, np.abs(tail.value.real) * may_jump)))
    is_plain = has_settled & ((error <= smooth.value.imag) | np.isnan(smooth.value.real))
    padded = np.pad(plain.weights, ((0, 0), (0, smooth.nodes.shape[1] - count)))
    value = np.where(is_plain, plain.value, smooth.value)
    return Rule(value, smooth.nodes, np.where(is_plain[:, None], padded, smooth.weights))


def limit(function: Sampled, point: np.ndarray, side: int) -> np.ndarray:
    """`side` is 1 from above, −1 from below, or 0 for both. It is nan where there seems to be none."""
    point, sides = point[:, None], []
    for sign in (side,) if side or np.isinf(point).all() else (1, -1):
        near = np.where(
            np.isinf(point), np.sign(point) / _STEPS, point + sign * _STEPS * (np.abs(point) + (point == 0))
        )
        sides.append(_settled(np.where(near == point, np.nan, function(near))))
    a, b = sides[0], sides[-1]
    gap, error = np.abs(a.real - b.real), np.maximum(a.imag, b.imag)
    return pack(np.where(gap > 4 * error, np.nan, (a.real + b.real) / 2), error + gap)


def _settled(course: np.ndarray) -> np.ndarray:
    """The term that the one before it, and all later ones, bear out best."""
    METER.spend(200 + 0.01 * course.size * len(_STEPS))
    values, noise = course.real, course.imag
    strays = np.abs(values[:, :, None] - values[:, None]) - 2 * noise[:, None]
    later = np.triu(np.nan_to_num(strays, nan=0, posinf=np.inf), 1).max(axis=2)
    errors = np.nan_to_num((4 * later + noise)[:, 1:] + 4 * np.abs(np.diff(values)), nan=np.inf, posinf=np.inf)
    rows, best = np.arange(len(course)), errors.argmin(axis=1)
    value, error = values[rows, best + 1], errors[rows, best]
    return pack(np.where(error > 1 + np.abs(value), np.nan, value), error)
