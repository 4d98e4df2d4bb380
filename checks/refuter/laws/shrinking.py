"""Making a law that breaks the goal plainer: fewer outcomes, fewer distinct values, simpler numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from flint import fmpq

from lemmata.checks.refuter.instances import complexity, to_float
from lemmata.checks.refuter.laws.family import LEVELS, WEIGHTS, Tables
from lemmata.checks.refuter.laws.judge import Find, Judge
from lemmata.checks.refuter.laws.rounding import at_thresholds, merged
from lemmata.checks.refuter.laws.scoring import scored
from lemmata.checks.refuter.laws.solving import as_batch, is_in_range, meeting_hypotheses, with_number
from lemmata.checks.refuter.rounding import tidy, tidy_laws
from lemmata.numerics.exact.simple import of_float
from lemmata.numerics.exact.terms import HALF, ONE, ZERO
from lemmata.numerics.formulas.declarations import Simplex

_COARSE = (0.6, 0.25, 0.05, 0.01)
_Step = Callable[[Find], Iterator[Tables]]


def shrink(judge: Judge) -> None:
    """Greedily, until nothing helps. The caller limits the work."""
    previous = None
    while (find := judge.find) and find is not previous:
        previous = find
        for step in _steps(find):
            current = judge.find or find
            any(_improves(judge, current, tables) for tables in step(current))


def _steps(find: Find) -> Iterator[_Step]:
    family, design = find.lead.family, find.lead.family.design
    coins = [] if design.is_fair else np.split(np.arange(len(design.coins)), design.first_sides[1:])
    for sides in [] if design.rows else coins:
        yield from (partial(_without_side, sides, side) for side in sides)
    yield from (partial(_plainer_coin, sides) for sides in coins)
    for variable in family.goal.variables:
        if isinstance(variable.domain, Simplex):
            yield partial(_plainer_distribution, variable.name, variable.domain.axes)
    scalars = [variable.name for variable in family.goal.variables if not isinstance(variable.domain, Simplex)]
    for name in (LEVELS, *scalars):
        if not design.rows or name == LEVELS or find.tables[name].size == 1:
            yield from (partial(_plainer_number, name, place) for place in range(find.tables[name].size))


def _without_side(sides: np.ndarray, side: int, find: Find) -> Iterator[Tables]:
    weights = find.tables[WEIGHTS].copy()
    if 0 < weights[side] < 1:
        weights[sides] /= 1 - weights[side]
        weights[side] = ZERO
        yield {**find.tables, WEIGHTS: weights}


def _plainer_coin(sides: np.ndarray, find: Find) -> Iterator[Tables]:
    floats = np.array([float(x) for x in find.tables[WEIGHTS][sides]])
    for source, tolerance in (((floats > 0) / (floats > 0).sum(), 0.01), *[(floats, own) for own in _COARSE]):
        weights = find.tables[WEIGHTS].copy()
        weights[sides] = tidy_laws(source, 1, tolerance)
        yield {**find.tables, WEIGHTS: weights}


def _plainer_distribution(name: str, axes: int, find: Find) -> Iterator[Tables]:
    floats = as_batch(find.lead.family, find.tables).values[name][0]
    yield from ({**find.tables, name: tidy_laws(floats, axes, tolerance)} for tolerance in _COARSE)


def _plainer_number(name: str, place: int, find: Find) -> Iterator[Tables]:
    """A neighbour's value may be no simpler, and yet merge two outcomes."""
    numbers = list(find.tables[name].flat)
    x = numbers[place]
    options = {ZERO, ONE, -ONE, HALF, fmpq(2), *[tidy(of_float(to_float(x)), ZERO, own) for own in _COARSE]}
    simpler = sorted((y for y in options if complexity(y) < complexity(x)), key=lambda y: (complexity(y), y))
    neighbours = [y for y in numbers[max(place - 1, 0) : place + 2] if y != x and name == LEVELS]
    yield from (with_number(find.tables, name, place, y) for y in (*neighbours, *simpler))


def _improves(judge: Judge, find: Find, changed: Tables) -> bool:
    lead, family, before = find.lead, find.lead.family, find.outcome.point.complexity

    def is_plainer(tables: Tables) -> bool:
        return merged(family.point(tables)).complexity < before and is_in_range(family, tables)

    if not is_plainer(changed) or (tables := meeting_hypotheses(family, changed)) is None:
        return False
    options: Iterator[Tables] = iter([tables])
    if changed[LEVELS] is not find.tables[LEVELS] or changed[WEIGHTS] is not find.tables[WEIGHTS]:
        shifted = at_thresholds(family, tables, lead.dials.thresholds, as_batch(family, find.tables), 0.2)
        options = (option for part in (options, shifted) for option in part)
    for option in options:
        if is_plainer(option) and _may_break(judge, find, option):
            judge.examine(lead, option)
            if judge.find is not find:
                return True
    return False


def _may_break(judge: Judge, find: Find, tables: Tables) -> bool:
    """Floats are quicker to say no, but they cannot leave out an outcome of probability 0."""
    if not all(tables[WEIGHTS]):
        return True
    margins = scored(find.lead.family, judge.goal, as_batch(find.lead.family, tables))
    return bool(margins.violated[0] or margins.unsure[0] or margins.undefined[0] or not margins.feasible[0])
