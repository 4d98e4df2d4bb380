"""A goal as a combination of given facts, once all are multiplied out."""

from __future__ import annotations

from collections.abc import Sequence

from flint import fmpq, fmpq_mat

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.polynomials import expanded
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.prover.plans import Plan


def add_up(plan: Plan, goal: Goal, facts: Sequence[Term]) -> None:
    """With rational multipliers. Raises Rejected if there are none, or if their signs do not give the goal's."""
    columns = [_coefficients(term) for term in (*facts, goal.term)]
    monomials = list(dict.fromkeys(monomial for column in columns for monomial in column))
    require(facts and monomials, "there is nothing to add up")
    reduced, rank = fmpq_mat([[column.get(monomial, 0) for column in columns] for monomial in monomials]).rref()
    parts = []
    for row in reduced.tolist()[:rank]:
        pivot = next(place for place, entry in enumerate(row) if entry)
        require(pivot < len(facts), "the facts do not add up to the goal")
        parts += [facts[pivot] * row[-1]] if row[-1] else []
    plan.apply(goal, "addition", parts=parts, signs=[goal.context.signs(part) or sg.ANY for part in parts])


def _coefficients(term: Term) -> dict[Term, fmpq]:
    constant, parts = terms.summands(expanded(term))
    return {ONE: constant, **dict(parts)}
