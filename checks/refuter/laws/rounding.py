"""From a law in floats to the simple exact ones near it that meet the hypotheses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from flint import fmpq

from lemmata.checks.refuter.instances import Batch, Law, Point, complexity, to_float, to_floats
from lemmata.checks.refuter.laws.comparisons import Comparison
from lemmata.checks.refuter.laws.family import LEVELS, WEIGHTS, Family, Tables
from lemmata.checks.refuter.laws.solving import Equation, as_batch, meeting_hypotheses, solved_for, with_number
from lemmata.checks.refuter.rounding import tidy, tidy_laws
from lemmata.numerics.effort import METER
from lemmata.numerics.exact.simple import of_float, simplest_between
from lemmata.numerics.exact.terms import ZERO, Real, Term
from lemmata.numerics.formulas.declarations import Interval, Variable

# Relative to the distance from the nearest of zero and the ends.
TOLERANCES = (0.4, 0.1, 0.02, 3e-3, 3e-4, 1e-5, 1e-8, 1e-13)


def rounded(family: Family, instance: Batch, tolerance: float) -> Tables | None:
    return meeting_hypotheses(family, rounded_freely(family, instance, tolerance))


def rounded_freely(family: Family, instance: Batch, tolerance: float) -> Tables:
    """With no regard for the hypotheses."""
    tables: dict[str, np.ndarray] = {}
    for variable in family.goal.variables:
        floats = instance.values[variable.name][0]
        if isinstance(variable.domain, Interval):
            ends = _ends(family, variable, instance, tables, floats.shape)
            numbers = [_number(x, own, variable.domain.integer, tolerance) for x, own in zip(floats.flat, ends)]
            tables[variable.name] = np.array(numbers, dtype=object).reshape(floats.shape)
        else:
            tables[variable.name] = tidy_laws(floats, variable.domain.axes, tolerance)
    levels = np.full(len(family.design.ranks), ZERO, dtype=object)
    for variable in family.goal.random_variables:
        ends = _ends(family, variable, instance, tables, family.design.slots[variable.name].shape[1:])
        for level, entry in zip(*family.places[variable.name]):
            levels[level] = _number(
                instance.values[LEVELS][0, level], ends[entry], family.whole_levels[level], tolerance
            )
    coins = np.split(instance.values[WEIGHTS][0], family.design.first_sides[1:])
    weights = np.concatenate([tidy_laws(coin, 1, tolerance) for coin in coins])
    return {**tables, LEVELS: levels, WEIGHTS: weights}


def at_thresholds(
    family: Family, tables: Tables, thresholds: Sequence[tuple[Comparison, str]], instance: Batch, tolerance: float
) -> Iterator[Tables]:
    """Rounding moves an attained value away from the threshold that sat on it, so that is put back, or to one side."""
    for threshold, name in thresholds:
        gaps = np.abs(threshold.at(family.in_floats(instance))[0].real)
        is_kept = to_floats(tables[WEIGHTS])[family.design.factors].all(axis=1)
        outcome = int(np.argmin(gaps[is_kept])) if len(gaps) > 1 else 0
        equation = Equation(threshold, [outcome])
        solutions = (one for kind in (True, False) for one in solved_for(family, tables, equation, name, rational=kind))
        tie = next(solutions, None)
        if tie and type(tie[name].item()) is fmpq:
            yield tie
        centre = of_float(_root(family, tie or tables, threshold, name, outcome))
        margin = abs(centre) * of_float(tolerance)
        for side in (-1, 1):
            beside = simplest_between(*sorted([centre + side * margin / 1000, centre + side * margin]))
            yield with_number(tables, name, 0, beside)


def merged(point: Point) -> Point:
    """With each outcome once, in order."""
    law = point.law
    assert law
    METER.spend(50 + 3 * sum(array.size for array in law.arrays))
    members: dict[tuple[Real, ...], list[int]] = {}
    for outcome in range(len(law.probabilities)):
        key = tuple(x for array in law.values.values() for x in array[outcome, ...].flat)
        members.setdefault(key, []).append(outcome)
    classes = [members[key] for key in sorted(members, key=lambda key: list(map(to_float, key)))]
    probabilities = np.array([law.probabilities[own].sum() for own in classes], dtype=object)
    values = {name: array[[own[0] for own in classes]] for name, array in law.values.items()}
    return replace(point, law=Law(probabilities, values, law.rows))


def _root(family: Family, tables: Tables, threshold: Comparison, name: str, outcome: int) -> float:
    """By Newton's method in floats, for a gap of any form."""
    batch = as_batch(family, tables).take([0, 0])
    is_kept, x = batch.values[WEIGHTS][0][family.design.factors].all(axis=1), batch.values[name][0]
    for _ in range(4):
        step = 1e-7 * (abs(x) or 1)
        gaps = threshold.at(family.in_floats(batch.with_values({name: np.array([x, x + step])}))).real
        here, beside = (gaps[:, is_kept] if gaps.shape[1] > 1 else gaps)[:, outcome]
        if not np.isfinite(change := step * here / (beside - here)) or abs(change) < 1e-6 * step:
            break
        x -= change
    return float(x)


def _ends(
    family: Family, variable: Variable, instance: Batch, tables: Tables, shape: tuple[int, ...]
) -> list[list[tuple[float, Real]]]:
    """For each entry, its finite ends: where they were in floats, and where they are now."""
    if not isinstance(variable.domain, Interval):
        return [[]] * int(np.prod(shape))
    value = family.goal.exactly([Point(instance.sizes, dict(tables))])
    sides = [
        zip(np.broadcast_to(was[0], shape).flat, np.broadcast_to(value(end).data[0, 0, 0, ...], shape).flat)
        for was, end in zip(family.sampler.ends(variable, family.fixed(instance)), variable.formulas)
    ]
    return [[(was, now) for was, now in pair if type(now) in (fmpq, Term)] for pair in zip(*sides)]


def _number(x: float, ends: list[tuple[float, Real]], is_whole: bool, tolerance: float) -> Real:
    if is_whole:
        return fmpq(round(x))
    was, anchor = min([*ends, (0.0, ZERO)], key=lambda end: abs(x - end[0]))
    if abs(x - was) <= 1e-12 * abs(was):
        return anchor
    number = tidy(of_float(to_float(anchor) + (x - was)), anchor, tolerance)
    plain = tidy(of_float(x), ZERO, 1e-13)
    return min(number, plain, key=complexity) if was == to_float(anchor) else number
