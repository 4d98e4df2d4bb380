"""The hunt for a point at which a side is undefined, beyond those that sampling hits."""

from __future__ import annotations

import numpy as np
from flint import fmpq

from lemmata.checks.refuter import boundaries
from lemmata.checks.refuter.evidence import Evidence
from lemmata.checks.refuter.instances import Batch
from lemmata.checks.refuter.margins import margins
from lemmata.checks.refuter.moves import moved
from lemmata.checks.refuter.outcomes import Outcome, in_domain
from lemmata.checks.refuter.rounding import tidy
from lemmata.numerics.core.expressions import Expr, Free
from lemmata.numerics.core.writing import Writer
from lemmata.numerics.evaluation.evaluate import constant_value
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.formula import formula_text
from lemmata.numerics.exact.simple import of_float
from lemmata.numerics.exact.terms import ZERO, Failure, Undefined
from lemmata.numerics.formulas.parse import parse_formula
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Solve, number, substitute


def hunt_poles(evidence: Evidence, batch: Batch) -> None:
    """`batch` holds instances inside the domain. Changes of sign come first, since they are the cheaper to find."""
    operands = [pair for pair in boundaries.critical_operands(evidence.goal) if not isinstance(pair[0], Free)]
    for node, fatal in operands:
        _at_crossings(evidence, node, fatal, batch)
    for node, fatal in operands:
        if evidence.undefined:
            return
        lowest = _lowest(evidence, node, batch)
        _at_crossings(evidence, node, fatal, lowest)
        for row in np.argsort(lowest.awkwardness())[:2]:
            instance = lowest.take([row])
            evidence.examine([evidence.rounder.identified(instance, tolerance) for tolerance in (1e-4, 1e-6, 1e-13)])


def _at_crossings(evidence: Evidence, node: Expr, fatal: bool, batch: Batch) -> None:
    if evidence.undefined or not (crossing := boundaries.crossings(evidence.sampler, node, batch)):
        return
    name, near = crossing
    inside = np.flatnonzero(margins(evidence.goal, near).feasible)
    for row in inside[np.argsort(near.awkwardness()[inside])[:2]]:
        evidence.examine([evidence.rounder.identified(near.take([row]), 1e-13)])
        if fatal and not evidence.undefined:
            _at_root(evidence, node, name, near.take([row]))


def _lowest(evidence: Evidence, node: Expr, batch: Batch) -> Batch:
    """A few instances at which `node` is nearest to zero, as a multiple of its own rounding error, or past it."""
    goal, sampler = evidence.goal, evidence.sampler
    usual = 1 if np.sign(np.nan_to_num(boundaries.heights(goal, node, batch).real)).mean() >= 0 else -1

    def score(instances: Batch) -> np.ndarray:
        height = boundaries.heights(goal, node, instances)
        ratio = usual * height.real / height.imag
        return np.where(np.isfinite(ratio) & _away_from_ends(evidence, instances), ratio, np.inf)

    scores = score(batch)
    best = batch.take(np.argsort(scores)[:4])
    for _ in range(12 if scores.min() < 1e14 else 0):  # Above that, nothing cancels in it.
        parents = best.take(np.arange(256) % best.count)
        pool = Batch.joined([best, moved(sampler, parents, parents, np.zeros((256, len(batch.values)), dtype=bool))])
        best = pool.take(np.argsort(score(pool))[:4])
    return best


def _away_from_ends(evidence: Evidence, batch: Batch) -> np.ndarray:
    """An operand often tends to zero at an end, which sampling covers and which would draw the descent away."""
    away = np.ones(batch.count, dtype=bool)
    for variable in evidence.goal.real_scalars:
        x, (low, high) = batch.values[variable.name], evidence.sampler.ends(variable, batch)
        away &= (np.minimum(x - low, high - x) > 0.01 * np.minimum(high - low, 1)) & (np.abs(x) < 1e6)
    return away


def _at_root(evidence: Evidence, node: Expr, name: str, instance: Batch) -> None:
    """A zero with no closed form is named as the root of its equation, once that is shown to lie in the domain."""
    goal = evidence.goal
    if (
        goal.sizes
        or len(goal.real_scalars) < len(goal.variables)
        or node.shape
        or node.uses_problem
        or "recurrence" in node.uses
    ):
        return
    point = next(evidence.rounder.candidates(instance, (1e-9,)))
    others = {other: parse_formula(formula_text(x.item()) or "") for other, x in point.values.items() if other != name}
    x = of_float(instance.values[name][0])
    low, high = sorted(tidy(x * fmpq(100 + side, 100), ZERO, 5e-3) for side in (-1, 1))
    operand = Writer(goal.statement.scope, guarded=True)(node)
    root = Solve((number(terms.fraction(low)), number(terms.fraction(high)), substitute(operand, others)), name, "root")
    zero = constant_value(root, goal.statement.scope.library).data.item()
    if not isinstance(zero, Failure):
        point = point.with_value(name, terms.named(zero, to_text(root)))
        if in_domain(goal, point):
            evidence.record(Outcome(point, "undefined", failure=Undefined("it is zero there", to_text(operand))))
