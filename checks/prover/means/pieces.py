"""A term that is not negative, as a sum or a product of such pieces."""

from __future__ import annotations

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.means.parts import nested_means
from lemmata.checks.prover.plans import Plan

_X = terms.variable("x")
_TANGENT = Goal(context([(_X, sg.POSITIVE)]), _X - 1 - terms.log(_X), sg.NONNEGATIVE)


def as_sum(plan: Plan, goal: Goal, parts: list[Term]) -> list[Goal]:
    if goal.term in parts:
        return [goal._replace(term=part) for part in parts]
    return plan.apply(goal, "addition", parts=parts, signs=[sg.NONNEGATIVE] * len(parts))


def as_product(plan: Plan, goal: Goal, scale: Term, part: Term) -> Goal:
    """Gives the goal about the part."""
    if goal.term is part:
        return goal
    return plan.apply(goal, "product", factors=[scale, part], signs=[sg.NONNEGATIVE] * 2)[1]


def by_tangents(plan: Plan, goal: Goal, points: list[tuple[Term, Term]], rest: Term) -> Goal:
    """The term is Σ weight·(x − 1 − log x) over pairs of a weight and an x, plus a rest. Gives the goal about that."""
    gaps = [terms.substitute(_TANGENT.term, {_X: x}) for _, x in points]
    *parts, last = as_sum(plan, goal, [*[weight * gap for (weight, _), gap in zip(points, gaps)], rest])
    for part, (weight, x), gap in zip(parts, points, gaps):
        plan.generalise(as_product(plan, part, weight, gap), _TANGENT, {_X: x})
    return last


def with_positive_means(plan: Plan, goal: Goal) -> Goal:
    """The present outcome may show a mean to be positive, and an average would forget that."""
    for mean in nested_means(goal.term):
        if goal.context.shows(mean, sg.POSITIVE) and not goal.context.elsewhere.shows(mean, sg.POSITIVE):
            goal = plan.have(goal, mean, sg.POSITIVE)
    return goal
