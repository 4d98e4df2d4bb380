"""The batched divergences and g, each beside its certified value, at points chosen to be hard."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cache

import numpy as np

from lemmata.checks.cross_validation.comparison import DIGITS, DTYPES, Instance, allowed_ulps, exact_text
from lemmata.checks.cross_validation.subjects import Backend, Implementation
from lemmata.checks.values import evaluate
from lemmata.numerics.batched.namespaces import to_numpy

SEED = 0
ULPS = 16
# (p/q)^(a − 1) is an exponential, which magnifies the rounding of an exponent that may be in the hundreds.
RENYI_ULPS = 1024
Law = tuple[float, ...]


def divergence_values(backend: Backend, implementation: Implementation) -> Iterator[Instance]:
    for dtype in DTYPES:
        pairs = _pairs(dtype)
        p, q = (backend.array(side, dtype) for side in zip(*pairs))
        computed = {"entropy(p)": (implementation.entropy(p), ULPS)}
        for name in ("kl", "chi2", "js", "tv", "hellinger2"):
            computed[f"{name}(p, q)"] = getattr(implementation, name)(p, q), ULPS
        step = float(np.finfo(dtype).eps)
        for a in (0, 2**-20, 0.5, 1 - step, 1, 1 + step, 2, 50.5, math.inf):
            computed[f"renyi({exact_text(a)}, p, q)"] = implementation.renyi(backend.array(a, dtype), p, q), RENYI_ULPS
        for row, pair in enumerate(pairs):
            witness = dict(zip("pq", map(_normalised_text, pair)))
            for (formula, (values, ulps)), low, high in zip(computed.items(), *_certified(tuple(computed), pair)):
                value = float(to_numpy(values)[row])
                yield Instance(formula, witness, dtype, value, low, high, allowed_ulps(dtype, ulps))


def g_values(backend: Backend, implementation: Implementation) -> Iterator[Instance]:
    random = np.random.default_rng(SEED)
    drawn = zip(np.exp(-(10 ** random.uniform(-3, 1.8, 3))), 10 ** random.uniform(-1, 3, 3))
    # Both dtypes hold these exactly, so that each is certified once.
    shared = np.array(
        [(0.5, 1), (1, 3), (2**-149, 1), (1 - 2**-24, 1), (0.999, 1e10), (0.25, 1e-6), *drawn], np.float32
    )
    for dtype, points in zip(DTYPES, ([*shared, (1e-300, 1), (1e-300, 1e6), (1 - 2**-53, 1)], list(shared))):
        deltas, nus = np.array(points, dtype=dtype).T
        values = to_numpy(implementation.g(backend.array(deltas, dtype), backend.array(nus, dtype)))
        for delta, nu, value in zip(exact_text(deltas), exact_text(nus), values.tolist()):
            witness = {"delta": delta, "nu": nu}
            yield Instance("g(delta, nu)", witness, dtype, value, *_certified_g(delta, nu), allowed_ulps(dtype, ULPS))


def _pairs(dtype: str) -> list[tuple[Law, Law]]:
    kind, random = np.finfo(dtype), np.random.default_rng(SEED)
    step, least, tiny = float(kind.eps), float(kind.smallest_subnormal), float(kind.smallest_normal) * 2**20
    pairs: list[tuple[Law, Law]] = [
        ((0.5, 0.25, 0.25), (0.125, 0.125, 0.75)),
        ((0.5, 0.25, 0.25), (0.5, 0.25, 0.25)),
        ((0.25, 0.75, 0), (0.5, 0.25, 0.25)),
        ((0.5, 0.25, 0.25), (0.25, 0.75, 0)),
        ((1, 0, 0), (0, 1, 0)),
        ((0.375 + step, 0.625 - step, 0), (0.375, 0.625, 0)),
        ((1 - step, step, 0), (step, 1 - 2 * step, step)),
        ((0.5, 0.25, 0.25), (0.5, 0.5, least)),
        ((1, tiny, 3 * least), (1, 3 * tiny, least)),
    ]
    # Whole numbers of steps, so that the floats sum to exactly 1; from far apart to nearly equal.
    whole = round(1 / step)
    for distance in (1, 0.1, step**0.5):
        centre = random.dirichlet(np.ones(3))
        laws = (centre, (1 - distance) * centre + distance * random.dirichlet(np.ones(3)))
        p, q = (np.diff([0, *np.rint(np.cumsum(law)[:-1] * whole), whole]) * step for law in laws)
        pairs.append((tuple(p.tolist()), tuple(q.tolist())))
    return pairs


def _normalised_text(law: Law) -> list[str]:
    """Floats with a tiny entry cannot sum to exactly 1. They stand for the law that is proportional to them."""
    texts = exact_text(law)
    if sum(map(Fraction, law)) == 1:
        return texts
    return [f"{text}/({' + '.join(texts)})" for text in texts]


@cache
def _certified(formulas: tuple[str, ...], pair: tuple[Law, Law]) -> tuple[list[str], list[str]]:
    evaluation = evaluate(list(formulas), at=dict(zip("pq", map(_normalised_text, pair))), digits=DIGITS)
    return evaluation.low, evaluation.high


@cache
def _certified_g(delta: str, nu: str) -> tuple[str, str]:
    evaluation = evaluate("pacman.g(delta, nu)", at={"delta": delta, "nu": nu}, digits=DIGITS)
    return evaluation.low, evaluation.high
