"""Making the hypotheses hold exactly, after rounding has broken them.

A mean is linear in the weights of one coin, and most that are assumed are linear in the levels of one variable. So
the comparisons that fail are solved as linear equations in one such block of numbers, with the rest held still.
Nothing here is trusted: what comes out is checked like any other point.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat

from lemmata.checks.refuter.instances import Batch, complexity, to_float, to_floats
from lemmata.checks.refuter.laws.comparisons import Comparison
from lemmata.checks.refuter.laws.family import LEVELS, WEIGHTS, Family, Tables
from lemmata.checks.refuter.rounding import tidy
from lemmata.numerics.effort import METER
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.normal_form import simplified
from lemmata.numerics.exact.operations import apply
from lemmata.numerics.exact.signs import sign
from lemmata.numerics.exact.simple import of_float
from lemmata.numerics.exact.terms import ONE, ZERO, Real, Term
from lemmata.numerics.formulas.declarations import Interval

_STEP = fmpq(1, 1009)
_MOST_UNKNOWNS = 32
# A gap may be linear in one of these functions of a parameter. Each comes with its inverse.
_Change = tuple[Callable[[Real], Real], Callable[[Real], Real]]
_RATIONAL_CHANGES: list[_Change] = [
    (lambda x: x, lambda y: y),
    (lambda x: apply("/", (ONE, x), False), lambda y: apply("/", (ONE, y), False)),
]
_OTHER_CHANGES: list[_Change] = [
    (lambda x: apply("*", (x, x), False), lambda y: apply("^", (y, terms.HALF), False)),
    (lambda x: apply("*", (x, x), False), lambda y: apply("neg", (apply("^", (y, terms.HALF), False),), False)),
    (lambda x: apply("log", (x,), False), lambda y: apply("exp", (y,), False)),
    (lambda x: apply("exp", (x,), False), lambda y: apply("log", (y,), False)),
]


class Equation(NamedTuple):
    """A comparison's gap is to vanish at these outcomes."""

    comparison: Comparison
    outcomes: list[int]


def meeting_hypotheses(family: Family, tables: Tables) -> Tables | None:
    equations: list[Equation] = []
    for comparison in sorted(family.comparisons, key=lambda comparison: comparison.operator != "=="):
        signs = [sign(x) if type(x) in (fmpq, Term) else None for x in _gaps(family, tables, comparison)]
        is_equation = comparison.operator == "=="
        failing = [place for place, own in enumerate(signs) if own == 1 or (own == -1 and is_equation)]
        if failing and comparison.operator == "<":
            return None
        if failing or is_equation:
            equations.append(Equation(comparison, list(range(len(signs))) if is_equation else failing))
        if failing:
            solutions = (one for one in _solutions(family, tables, equations) if _solves(family, one, equations))
            if (solution := next(solutions, None)) is None:
                return None
            tables = solution
    return tables


def solved_for(
    family: Family, tables: Tables, equation: Equation, name: str, place: int = 0, *, rational: bool = True
) -> Iterator[Tables]:
    """Candidates that differ in one number."""
    start = tables[name].flat[place]
    moved = terms.add(start, _STEP)
    before, after = (
        _gaps(family, with_number(tables, name, place, x), equation.comparison)[equation.outcomes[0]]
        for x in (start, moved)
    )
    for forwards, backwards in _RATIONAL_CHANGES if rational else _OTHER_CHANGES:
        run, rise = (apply("-", pair, False) for pair in ((forwards(moved), forwards(start)), (after, before)))
        slope = apply("/", (rise, run), False)
        if type(slope) is Term and math.isfinite(guess := to_float(slope)):  # Algebra seldom sees it cancel.
            slope = tidy(of_float(guess), ZERO, 1e-10)
        if type(slope) is fmpq and slope:
            root = backwards(apply("-", (forwards(start), terms.divide(before, slope)), False))
            if type(root) in (fmpq, Term) and complexity(root := simplified(root)) < 200:
                yield with_number(tables, name, place, root)


def with_number(tables: Tables, name: str, place: int, number: Real) -> Tables:
    array = tables[name].copy()
    array.flat[place] = number
    return {**tables, name: array}


def as_batch(family: Family, tables: Tables) -> Batch:
    return Batch(1, family.design.sizes, {name: to_floats(array)[None] for name, array in tables.items()})


def _gaps(family: Family, tables: Tables, comparison: Comparison) -> np.ndarray:
    return comparison.at(family.goal.exactly([family.point(tables)]))[0]


def is_in_range(family: Family, tables: Tables) -> bool:
    """As far as floats can tell, and with every end taken as closed."""
    batch = as_batch(family, tables)
    for name, array in batch.values.items():
        low, high = family.ends(name, batch)
        if not ((low <= array.reshape(1, -1)) & (array.reshape(1, -1) <= high)).all():
            return False
    return True


def _solves(family: Family, tables: Tables, equations: list[Equation]) -> bool:
    if not is_in_range(family, tables):
        return False
    value = family.goal.exactly([family.point(tables)])
    gaps = [x for comparison, outcomes in equations for x in _chosen(comparison.at(value)[0], outcomes)]
    return all(type(x) in (fmpq, Term) and sign(x) == 0 for x in gaps)


def _chosen(gaps: np.ndarray, outcomes: list[int]) -> list[Real]:
    return [gaps[min(outcome, len(gaps) - 1)] for outcome in outcomes]


def _solutions(family: Family, tables: Tables, equations: list[Equation]) -> Iterator[Tables]:
    """Of the last equation, with rational numbers first."""
    design, batch = family.design, as_batch(family, tables)
    read = equations[-1].comparison.rows_read(family.in_floats(batch), design.sizes)
    parameters = [
        (variable.name, int(place))
        for variable in reversed(family.goal.variables)
        if isinstance(variable.domain, Interval) and not variable.domain.integer
        for row in (row for name, row in read if name == variable.name)
        for place in np.arange(tables[variable.name].size).reshape(tables[variable.name].shape)[_row(row)].flat
    ]
    for name, place in parameters:
        yield from solved_for(family, tables, equations[-1], name, place)
    low, high = (end[0] for end in family.ends(LEVELS, batch))
    room = np.minimum(batch.values[LEVELS][0] - low, high - batch.values[LEVELS][0])
    on_levels = []
    for name, row in read:
        if name in design.slots:
            places = np.unique(design.slots[name][:, *([] if row is None else [_row(row)])])
            places = places[~family.whole_levels[places] & (room[places] > 0)]
            places = places[np.argsort(-room[places], kind="stable")]
            on_levels.append((LEVELS, _unit_vectors(len(room))[places]))
    for name, directions in (*on_levels, *[(WEIGHTS, one) for one in _transfers(family, tables[WEIGHTS])]):
        if len(directions) and (solution := _eliminated(family, tables, equations, name, directions)):
            yield solution
    for name, place in parameters:
        yield from solved_for(family, tables, equations[-1], name, place, rational=False)
    for _, directions in on_levels:
        for place in np.nonzero(directions[:2])[1].tolist():
            yield from solved_for(family, tables, equations[-1], LEVELS, place, rational=False)


def _row(row: int | None) -> slice | tuple[()]:
    return () if row is None else slice(max(row, 0), row + 1)


def _unit_vectors(length: int) -> np.ndarray:
    return np.where(np.eye(length, dtype=bool), ONE, ZERO)


def _transfers(family: Family, weights: np.ndarray) -> Iterator[np.ndarray]:
    """For each toss, the last one first: the ways to move weight from the heaviest side of a coin to another."""
    design, vectors = family.design, _unit_vectors(len(weights))
    for places in dict.fromkeys(tuple(np.unique(column)) for column in design.factors.T[::-1] if not design.is_fair):
        heaviest: dict[int, int] = {}
        moves = [
            vectors[place] - vectors[heaviest[design.coins[place]]]
            for place in sorted(places, key=lambda place: -weights[place])
            if weights[place] and heaviest.setdefault(design.coins[place], place) != place
        ]
        yield np.array(moves, dtype=object)


def _eliminated(
    family: Family, tables: Tables, equations: list[Equation], name: str, directions: np.ndarray
) -> Tables | None:
    """Each equation is solved in the directions that the earlier ones leave, along which a variance is linear."""
    numbers, directions = tables[name], directions[:_MOST_UNKNOWNS]
    if not all(type(x) is fmpq for x in numbers):
        return None
    for comparison, outcomes in equations:
        gaps = [
            _chosen(_gaps(family, {**tables, name: at}, comparison), outcomes)
            for at in (numbers, *[numbers + _STEP * direction for direction in directions])
        ]
        if not all(type(x) is fmpq for row in gaps for x in row):
            return None
        rows = {(*[(x - here) / _STEP for x in moved], -here) for here, *moved in zip(*gaps)}
        METER.spend(20 + 2 * len(rows) * len(gaps))
        reduced, rank = fmpq_mat([list(row) for row in rows]).rref()
        solved = np.array(reduced.tolist()[:rank], dtype=object).reshape(rank, len(gaps))
        pivots = [int(np.flatnonzero(row != 0)[0]) for row in solved]
        if len(directions) in pivots:
            return None
        if pivots:
            free = [place for place in range(len(directions)) if place not in pivots]
            numbers = numbers + solved[:, -1] @ directions[pivots]
            directions = directions[free] - solved[:, free].T @ directions[pivots]
    return {**tables, name: numbers}
