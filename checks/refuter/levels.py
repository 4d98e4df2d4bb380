"""For a bound on a probability, move its level to where the exact tail probability jumps.

Take prob(event(δ)) ≤ δ, with an event that grows with δ, and let P be its probability at some δ ≥ P. Any smaller δ′
that breaks the bound is below P. So δ is set just under P, again and again, until the bound breaks or P is 0.
"""

import numpy as np

from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Batch
from lemmata.checks.refuter.margins import Margins, margins
from lemmata.checks.refuter.sampling import Sampler, inside
from lemmata.numerics.core.expressions import Free
from lemmata.numerics.evaluation.float_solvers import stretch
from lemmata.numerics.evaluation.interpreter import Interpreter
from lemmata.numerics.evaluation.values import CONTEXT
from lemmata.numerics.formulas.declarations import Variable


def at_jumps(sampler: Sampler, batch: Batch, rounds: int) -> tuple[Batch, Margins]:
    """Each instance with the most threatening level that was tried for it."""
    goal, rng = sampler.goal, sampler.rng
    value = goal.in_floats(batch)
    best = margins(goal, batch, value)
    variable = _level_variable(goal)
    if variable is None or goal.probability_sides is None or not best.feasible.any():
        return batch, best
    chance, level, above = goal.probability_sides
    if any(value(side).data.shape[1:] != (1,) * (CONTEXT - 1) for side in (chance, level)):
        return batch, best
    low, high = sampler.ends(variable, batch)
    chosen, least = batch.values[variable.name], 1e-250 if above else 1e-13
    for turn in range(rounds):
        probability = np.broadcast_to(value(chance).data.real[:, 0, 0], batch.count)
        mass = probability if above else 1 - probability
        if turn == 0 and rounds > 1:
            mass = np.ones(batch.count)
        if not (mass > least).any():
            break
        # Once the bound is broken, a level further under the jump is easier to round.
        under = np.where(best.violated | (rounds == 1), rng.choice([0.3, 0.03, 1e-3, 1e-6], size=batch.count), 1e-7)
        target = np.where(mass > least, mass, np.nan) * (1 - under)
        with np.errstate(all="ignore"):
            solved = _solved(goal, value, variable, target if above else 1 - target, low, high)
            trial = inside(variable, np.where(np.isnan(target), chosen, solved), low, high)
        value = value.with_values({variable.name: goal.float_value(variable.name, trial)})
        tried = margins(goal, batch.with_values({variable.name: trial}), value)
        better = (tried.relative < best.relative) & ~best.undefined & ~(best.unsure & goal.strict & ~tried.violated)
        chosen = np.where(better, trial, chosen)
        best = Margins.joined([best, tried]).take(np.arange(batch.count) + batch.count * better)
    return batch.with_values({variable.name: chosen}), best


def _level_variable(goal: Goal) -> Variable | None:
    in_level = goal.probability_sides[1].variables if goal.probability_sides else ()
    return next((variable for variable in goal.real_scalars if variable.name in in_level), None)


def _solved(
    goal: Goal, value: Interpreter, variable: Variable, target: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """Where the level, taken to be monotone, equals the target."""
    assert goal.probability_sides
    level = goal.probability_sides[1]
    if isinstance(level, Free):
        return target

    def height(u: np.ndarray) -> np.ndarray:
        changed = {variable.name: goal.float_value(variable.name, stretch(u, low, high))}
        return value.with_values(changed)(level).data.real[:, 0, 0]

    left, right = np.full(len(target), -32.0), np.full(len(target), 32.0)
    rising = height(right) > height(left)
    for _ in range(26):
        middle = (left + right) / 2
        short = (height(middle) < target) == rising
        left, right = np.where(short, middle, left), np.where(short, right, middle)
    return stretch(left, low, high)
