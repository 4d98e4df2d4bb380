"""The worst weights on a fixed support, by linear programming.

Most hypotheses are linear in the probabilities of the outcomes, and the rest are linearised. An assumption of
independence is kept by holding the joint law of its variables still, which leaves free all that it does not mention.
A vertex has few outcomes, and simple fractions if the support has.
"""

from __future__ import annotations

import math
from itertools import product

import numpy as np

from lemmata.checks.refuter.instances import Batch, to_floats
from lemmata.checks.refuter.laws.comparisons import Comparison
from lemmata.checks.refuter.laws.descent import new_lead, sample
from lemmata.checks.refuter.laws.designs import Design
from lemmata.checks.refuter.laws.drawing import PINS, drawn
from lemmata.checks.refuter.laws.family import LEVELS, WEIGHTS, Family
from lemmata.checks.refuter.laws.judge import Judge, Lead
from lemmata.checks.refuter.laws.rounding import rounded_freely
from lemmata.checks.refuter.laws.units import Cast, Unit
from lemmata.checks.refuter.margins import slack_of
from lemmata.numerics.core import expressions as ex
from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.interpreter import Interpreter

_MOST_OUTCOMES, _MOST_VALUES = 81, 24
# The share of the weight that is spread evenly, so that every conditional mean is defined; and the step of a slope.
_SPREAD, _STEP = 1e-3, 1e-5
_NEGLIGIBLE = 1e-9


def reweigh(judge: Judge, lead: Lead, instance: Batch) -> Lead | None:
    """The lead that the programme's vertex gives, near one instance of another."""
    cast = Cast(judge.evidence.sampler, instance.sizes)
    is_finite = all(np.isfinite(array).all() for array in instance.values.values())
    if 2 ** len(cast.units) > _MOST_OUTCOMES or not is_finite:
        return None
    tables = rounded_freely(lead.family, instance, 0.05)
    plain = instance.with_values({name: to_floats(array)[None] for name, array in tables.items()})
    if (widened := _on_a_grid(lead.family, cast, plain)) is None:
        return None
    family, start = widened
    weights = _vertex(family, cast, start)
    if weights is None:
        return None
    kept = weights > _NEGLIGIBLE
    design = _listed(
        family.design.sizes, {name: own[kept] for name, own in family.design.slots.items()}, family.design.ranks
    )
    vertex = start.with_values({WEIGHTS: weights[kept][None] / weights[kept].sum(), PINS: 0 * start.values[PINS]})
    if cast.separations:
        # Any change to these weights would spoil the independence, so they go straight to the exact evaluation.
        narrow = Family(family.sampler, design)
        narrow.read_hypotheses(vertex)
        judge.settle(lead.on(narrow, vertex), vertex, (1e-8,))
        return None
    if found := new_lead(judge, design, vertex.take([0] * 8)):
        sample(judge, found, vertex)
        if not found.shortlist.margins.feasible.any():
            judge.settle(found, vertex, (1e-8,))
    return found


def _listed(sizes: dict[str, int], slots: dict[str, np.ndarray], ranks: np.ndarray) -> Design:
    """With one coin, which has a side for each outcome."""
    count = len(next(iter(slots.values())))
    return Design(sizes, slots, np.arange(count)[:, None], np.zeros(count, dtype=int), ranks)


def _on_a_grid(family: Family, cast: Cast, instance: Batch) -> tuple[Family, Batch] | None:
    """The same law, on all combinations of the values that its units take and of a few more."""
    design, fresh = family.design, drawn(family, 3 * _MOST_VALUES, like=instance).values[LEVELS][:_MOST_VALUES]
    room = min(int(_MOST_OUTCOMES ** (1 / len(cast.units)) + 1e-9), _MOST_VALUES)
    grids, states = [], []
    for unit in cast.units:
        slots = _slots(design, unit)
        taken = list(map(tuple, instance.values[LEVELS][0, slots]))
        grid = list(dict.fromkeys(taken))
        grids.append(list(dict.fromkeys([*grid, *map(tuple, fresh[:, slots[-1]])]))[: max(room, len(grid))])
        states.append([grid.index(row) for row in taken])
    lengths = list(map(len, grids))
    if math.prod(lengths) > _MOST_OUTCOMES:
        return None
    cells = np.array(list(product(*map(range, lengths))))
    starts = np.cumsum([0, *[length * unit.width for length, unit in zip(lengths, cast.units)]])
    columns = [
        start + cell[:, None] * unit.width + np.arange(unit.width)
        for unit, start, cell in zip(cast.units, starts, cells.T)
    ]
    slots_by_name = {
        name: np.hstack([own for unit, own in zip(cast.units, columns) if unit.name == name]).reshape(-1, *shape)
        for name, shape in cast.shapes.items()
    }
    probabilities = instance.values[WEIGHTS][0, design.factors].prod(axis=1)
    weights = np.bincount(np.ravel_multi_index(states, lengths), probabilities, len(cells))
    levels = np.concatenate([np.ravel(grid) for grid in grids])
    wide = Family(family.sampler, _listed(design.sizes, slots_by_name, np.zeros(len(levels), dtype=int)))
    start = instance.with_values({LEVELS: levels[None], WEIGHTS: weights[None]})
    wide.read_hypotheses(start)
    return wide, start


def _slots(design: Design, unit: Unit) -> np.ndarray:
    """With a row for each outcome."""
    slots = design.slots[unit.name]
    return (slots if unit.row is None else slots[:, unit.row]).reshape(design.outcomes, -1)


def _vertex(family: Family, cast: Cast, start: Batch) -> np.ndarray | None:
    from scipy.optimize import linprog  # Slow to import, and most claims never get here.

    count, goal, weights = family.design.outcomes, family.goal, start.values[WEIGHTS][0]
    centre = (1 - _SPREAD) * weights + _SPREAD / count
    probes = np.vstack([centre, (1 - _STEP) * centre + _STEP * np.eye(count)])
    value = family.in_floats(start.with_values({WEIGHTS: probes}))
    equal, at_most, is_allowed = [np.zeros((0, count))], [np.zeros((0, count))], np.ones(count, dtype=bool)
    for comparison in family.comparisons:
        gap = comparison.at(value)
        if len(gap) == 1:  # It does not depend on the weights, so it only rules outcomes out.
            is_allowed &= ~comparison.fails(gap)[0]
        else:
            rows = _linearised(gap.real * _mass(comparison, value))
            (equal if comparison.operator == "==" else at_most).append(rows)
    for units in cast.mentioned:
        classes = np.unique(np.hstack([_slots(family.design, unit) for unit in units]), axis=0, return_inverse=True)[1]
        members = classes.ravel() == np.arange(classes.max() + 1)[:, None]
        equal.append(members - (members @ weights)[:, None])
    left, right = (value(side).data.real for side in (goal.left, goal.right))
    if left.ndim != right.ndim or max(len(left), len(right)) == 1:
        return None
    slack = (slack_of(goal, left, right) if goal.operator != "==" else left - right).reshape(count + 1, -1)
    (costs,) = _linearised(slack[:, [slack[0].argmin()]]) * (
        family.sampler.rng.choice([-1, 1]) if goal.operator == "==" else 1
    )
    equations, inequalities = np.vstack([np.ones(count), *equal]), np.vstack(at_most)
    is_allowed &= np.isfinite(np.vstack([costs, equations, inequalities])).all(axis=0)
    if not is_allowed.any():
        return None
    METER.spend(4_000 + equations.size + inequalities.size)
    solution = linprog(
        costs[is_allowed] / (np.abs(costs[is_allowed]).max() or 1),
        A_ub=inequalities[:, is_allowed],
        b_ub=np.zeros(len(inequalities)),
        A_eq=equations[:, is_allowed],
        b_eq=np.arange(len(equations)) == 0,
        method="highs-ds",
    )
    if not solution.success:
        return None
    vertex = np.zeros(count)
    vertex[is_allowed] = solution.x
    return vertex


def _mass(comparison: Comparison, value: Interpreter) -> np.ndarray | float:
    """A conditional mean is linear once it is multiplied by the probability of what is given."""
    means = [x for x in ex.walk(comparison.gap) if isinstance(x, ex.Mean) and x.bound <= comparison.indices.keys()]
    given = next((mean.args[1:] for mean in means if mean.is_random), None)
    return value(ex.Chance(given), comparison.indices).data[:, :, 0].real if given else 1.0


def _linearised(values: np.ndarray) -> np.ndarray:
    """From values at the centre and then a step towards each outcome: the distinct rows r with value = r·weights."""
    rows = (values[0] + (values[1:] - values[0]) / _STEP).T
    return rows[np.unique(rows.round(7), axis=0, return_index=True)[1]]
