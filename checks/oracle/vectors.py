"""Certified inputs and outputs as JSON, for tests that need neither this package nor Python."""

from __future__ import annotations

import json
import math
import random
from collections.abc import Iterator
from itertools import cycle, islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from flint import arb, ctx

from lemmata.checks.oracle import landmarks, sweeps
from lemmata.checks.oracle.conditioning import sensitivities
from lemmata.checks.oracle.judgement import Judge, Tolerance
from lemmata.checks.oracle.reference import Probe
from lemmata.checks.oracle.report import witness_of
from lemmata.checks.oracle.sampling import Sampler
from lemmata.checks.oracle.search import layouts, usual_layout
from lemmata.checks.oracle.space import Point, Space
from lemmata.checks.oracle.specification import Specification, Texts
from lemmata.checks.results import point_text
from lemmata.numerics import limits
from lemmata.numerics.effort import METER, deep_recursion
from lemmata.numerics.errors import InputError, UndecidedError
from lemmata.numerics.exact.formats import Format
from lemmata.numerics.exact.terms import Failure, Infinity, Undefined
from lemmata.numerics.files import write_text

VERSION = 1
_DIGITS, _BITS = 25, 96
_DRAWS_FOR_ONE = 50


def export_vectors(
    against: Any,
    for_: Texts = (),
    path: str | PathLike[str] | None = None,
    *,
    given: Texts = (),
    let: Texts = (),
    dtype: Any = "float64",
    count: int = 200,
    seed: int = 0,
) -> dict[str, Any]:
    """Hard inputs, each with its true value and the floats that an audit would accept; written to `path` if given.

    >>> export_vectors("log(1 + x)", "x in [0, 1]", count=2)["vectors"][1]["true"]
    '0.6931471805599453094172321'
    """
    if isinstance(count, bool) or not isinstance(count, int) or not 1 <= count <= limits.EXPORTED_VECTORS:
        raise InputError(f"the count must be from 1 to the limit of {limits.EXPORTED_VECTORS:,}, not {count!r}")
    with deep_recursion(), METER.apart(), ctx.workprec(128):
        spec = Specification(against, for_, given, let)
        judge = Judge(Space(spec, dtype), Tolerance(), None)
        certified = (_vector(judge, point) for point in islice(_points(judge, seed, count), 3 * count + 20))
        vectors = list(islice(filter(None, certified), count))
    if not vectors:
        raise UndecidedError("no input met the conditions with a true value that could be certified")
    head = {
        "version": VERSION,
        "formula": spec.formula,
        **{key: list(texts) for key, texts in (("for", spec.ranges), ("given", spec.given), ("let", spec.let))},
        "dtype": judge.format.name,
        "indices": sorted(spec.indices),
        "seed": seed,
    }
    if path is not None:
        rows = ",\n".join(f"  {json.dumps(vector)}" for vector in vectors)
        write_text(Path(path), f'{json.dumps(head)[:-1]}, "vectors": [\n{rows}\n]}}\n')
    return head | {"vectors": vectors}


def _points(judge: Judge, seed: int, count: int) -> Iterator[Point]:
    """Distributions sum to exactly 1 here, so that a vector needs no reading."""
    space, chance = judge.space, random.Random(seed)
    sampler = Sampler(space, chance.random, landmarks.formula_constants(space))
    choices = layouts(sampler)
    usual = usual_layout(space, choices)
    marked = list(sweeps.at_landmarks(sampler, usual))
    fixed = [
        *islice(sweeps.corners(sampler, usual), max(2, count // 8)),
        *chance.sample(marked, min(len(marked), count // 4)),
    ]
    drawn = (sampler.point(layout) for layout in islice(cycle(choices), _DRAWS_FOR_ONE * count + 1_000))
    seen = set()
    for point in (point for stream in (fixed, drawn) for point in stream):
        if point and point not in seen and space.sums_exactly(point):
            seen.add(point)
            if judge.reference.admitted([Probe(point)], space.spec.conditions)[0]:
                yield point


def _vector(judge: Judge, point: Point) -> dict[str, Any] | None:
    space, reference = judge.space, judge.reference
    truth = reference.certified(Probe(point), guard=_BITS - space.format.bits)
    if isinstance(truth, Undefined):
        raise InputError(f"the formula is undefined at {point_text(witness_of(space, (point,)), 200)}: {truth}")
    if isinstance(truth, Failure):
        return None
    (changes,) = sensitivities(reference, [point], [truth])
    entries = [_entry(judge, point, true, change) for true, change in zip(truth, changes)]
    if None in entries:
        return None
    inputs = {
        name: (np.array(value) - 1).tolist() if name in space.spec.indices else value
        for name, value in space.named(point).items()
    }
    columns = np.array(entries, dtype=object).T.reshape(4, *reference.shape(point)).tolist()
    return {"inputs": inputs, **dict(zip(("true", "nearest", "least", "most"), columns))}


def _entry(judge: Judge, point: Point, true: arb | Infinity, change: arb | None) -> list[str] | None:
    kind = judge.format
    if isinstance(true, Infinity):
        return [repr(true.sign * math.inf)] * 4
    nearest = _nearest(kind, true)
    if change is None or nearest is None:
        return None
    room = judge.allowed_ulps(point) * (change + kind.ulp(float(true)))
    ends = [_inwards(kind, true + sign * room, -sign) if room.is_finite() else sign * math.inf for sign in (-1, 1)]
    least = min(max(ends[0], 0.0) if judge.bounds[0] >= 0 else ends[0], nearest)
    most = max(min(ends[1], 0.0) if judge.bounds[1] <= 0 else ends[1], nearest)
    # Far outside the format, the digits would say nothing that a test could use.
    is_beyond = not true.rel_accuracy_bits() > 84 or not arb(10) ** -999 < abs(true) < arb(10) ** 999
    text = repr(nearest) if is_beyond else true.str(_DIGITS, radius=False)
    return [text, *map(repr, (nearest, least, most))]


def _nearest(kind: Format, x: arb) -> float | None:
    """None if the ball is too near a tie to tell."""
    guess = kind.round(float(x))
    if kind.bits == 53 and float(x.lower()) != float(x.upper()):
        return None
    if math.isinf(guess) or kind.bits == 53 or (x - float(x)).is_zero():
        return guess
    # Rounding twice can land on the wrong side of a tie.
    around = [y for y in (guess, kind.step(guess, 1), kind.step(guess, -1)) if math.isfinite(y)]
    return next((y for y in around if all(abs(x - y) < abs(x - z) for z in around if z != y)), None)


def _inwards(kind: Format, x: arb, direction: int) -> float:
    near = kind.round(float(x))
    return near if math.isinf(near) or (near - x) * direction >= 0 else kind.step(near, direction)
