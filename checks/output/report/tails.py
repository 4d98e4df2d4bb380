"""A bound on a tail, beside the exact quantile that it bounds, on one learning problem at growing n."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from lemmata.checks.output.report.curves import Tail
from lemmata.checks.output.report.examples import SAMPLE_SIZES, at_size, described
from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Batch
from lemmata.checks.refuter.problems import Problems
from lemmata.checks.refuter.sampling import Sampler
from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.float_solvers import stretch
from lemmata.numerics.evaluation.values import CONTEXT
from lemmata.numerics.formulas.declarations import Simplex, Variable
from lemmata.numerics.formulas.tree import Relation
from lemmata.numerics.problems.problem import Problem
from lemmata.theorems.claim import Claim

LEVEL = 0.05
# A free parameter starts in the middle of its range, and is then moved by these steps on the scale of `stretch`.
_STEPS = (2, 1, 0.5)
_WORK_FOR_ONE_N = 4_000_000


class _Reading(NamedTuple):
    """prob(quantity > bound) <= level"""

    quantity: Expr
    bound: Expr
    level: Expr


class _Values(NamedTuple):
    quantile: float
    bound: float
    level: float
    is_random: bool


def tail_of(claim: Claim, relation: Relation, example: Problem) -> Tail | None:
    """None for a claim of any other form."""
    goal = Goal(claim, relation)
    reading = _read(goal) if (claim.over or claim.problem) and goal.is_relation and not goal.sizes else None
    if reading is None:
        return None
    problem, sampler = claim.problem or example, Sampler(goal, np.random.default_rng(0))
    free = reading.bound.variables - reading.quantity.variables - reading.level.variables
    tuned = [variable.name for variable in goal.real_scalars if variable.name in free]
    by_n: dict[int, _Values] = {}
    places = dict.fromkeys(tuned, 0.3)
    for n in SAMPLE_SIZES:
        if problems := at_size(problem, n):
            with METER.apart(), METER.trying(_WORK_FOR_ONE_N):
                by_n[n] = _least(sampler, reading, problems, places)
        if n not in by_n:
            break
    by_n = {n: values for n, values in by_n.items() if np.isfinite([values.bound, values.quantile]).all()}
    if len(by_n) < 3 or len({values.level for values in by_n.values()}) > 1:
        return None
    quantiles, bounds, levels, is_random = zip(*by_n.values())
    quantity = reading.quantity.text
    return Tail(quantity, levels[0], tuple(by_n), quantiles, bounds, any(is_random), tuple(tuned), described(problem))


def _read(goal: Goal) -> _Reading | None:
    if goal.probability_sides is None:
        return None
    chance, level, is_above = goal.probability_sides
    event = chance.parts[0]
    if not isinstance(event, ex.Compare) or len(event.operators) > 1 or event.operators[0] in ("==", "!="):
        return None
    if not is_above:
        is_complement = isinstance(level, ex.Apply) and level.op == "-" and level.args[0].text == "1"
        level = level.parts[1] if is_complement else ex.Apply((ex.ONE, level), "-")
    if level.variables and not (isinstance(level, ex.Free) and level.name in [x.name for x in goal.real_scalars]):
        return None
    quantity, bound = event.args if (event.operators[0][0] == ">") == is_above else event.args[::-1]
    # With the level in the quantity, this is a lower bound, and has no upper quantile to stand beside.
    is_reversed = quantity.variables & level.variables
    return None if is_reversed or not quantity.uses_problem else _Reading(quantity, bound, level)


def _least(sampler: Sampler, reading: _Reading, problems: Problems, places: dict[str, float]) -> _Values:
    """The claim is made for every value of a free parameter, so its best is the fair one. `places` moves there."""
    best = _values(sampler, reading, problems, places)
    for step in _STEPS:
        for name in places:
            for move in (step, -step):
                tried = _values(sampler, reading, problems, places | {name: places[name] + move})
                if tried.bound < best.bound:
                    best, places[name] = tried, places[name] + move
                    break
    return best


def _values(sampler: Sampler, reading: _Reading, problems: Problems, places: Mapping[str, float]) -> _Values:
    def choose(variable: Variable, shape: tuple[int, ...], low: np.ndarray, high: np.ndarray, _: Batch) -> np.ndarray:
        if variable.name in reading.level.variables:
            return np.full(shape, LEVEL)
        if isinstance(variable.domain, Simplex):
            return np.ones(shape)
        mistakes = problems.hypotheses < problems.hypotheses.max(axis=-1, keepdims=True)
        for loss in (mistakes, mistakes[:, 0]):
            if shape == loss.shape and np.isfinite(high - low).all():
                return low + (high - low) * loss
        return stretch(np.full(shape, places.get(variable.name, 0.0)), low, high)

    goal = sampler.goal
    value = goal.in_floats(sampler.filled(Batch(1, {}, {}, problems), choose))
    weights = problems.space.pair_weights.real
    quantity, bound, level = (value(node).data.real for node in reading)
    conditions = [value.arrays.fold("all", value(condition)).data.real for condition in goal.domain_conditions]
    is_scalar = max(quantity.ndim, bound.ndim) == CONTEXT and level.size == 1
    if not is_scalar or not all((truth == 1).all() for truth in conditions) or not 0 < level.item() < 1:
        return _Values(np.nan, np.inf, np.nan, False)
    possible = weights > 0
    quantity, bound = (np.broadcast_to(data, weights.shape)[possible] for data in (quantity, bound))
    mean = np.nan_to_num(bound @ weights[possible], nan=np.inf, posinf=np.inf, neginf=-np.inf)
    is_random = bool(np.ptp(bound) > 1e-9 * abs(mean))
    return _Values(_quantile(quantity, weights[possible], level.item()), float(mean), level.item(), is_random)


def _quantile(values: np.ndarray, weights: np.ndarray, level: float) -> float:
    """The least q with P(value > q) <= level."""
    order = np.argsort(-values)
    return float(values[order][(np.cumsum(weights[order]) > level * (1 + 1e-12)).argmax()])
