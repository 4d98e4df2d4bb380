"""The steps of an induction on the length of some sums."""

from __future__ import annotations

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.polynomials import expanded
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.sums import totals


def inducted(plan: Plan, goal: Goal, n: Term, start: Term) -> tuple[Goal, Goal]:
    """The goal with `start` for n; and the step, in which each sum that grows with n has its last term written out."""
    first, step = plan.apply(goal, "induction", n=n, start=start)
    _, first = plan.apply(first, "replace", old=n, new=start, in_hypotheses=True)
    shorter = totals(terms.substitute(goal.term, {n: n - 1}))
    growing = [total for total in totals(goal.term) if n not in (total.args[1] - n).free]
    for total in sorted(growing, key=lambda total: -total.size):
        if total in totals(step.term) and any(own.args[:2] == (total.args[0], total.args[1] - 1) for own in shorter):
            (step,) = plan.apply(step, "peel", total=total)
    plan.easier.update((first, step))
    return first, step


def increase(plan: Plan, goal: Goal, step: Goal, n: Term, start: Term, ratio: Term = ONE) -> Goal:
    """That the term at n is at least, or is, `ratio` times that at n − 1. This needs no induction hypothesis."""
    before = terms.substitute(goal.term, {n: n - 1}) * ratio
    rise, signs = expanded(step.term - before), goal.signs | sg.NULL
    _, left = plan.apply(step, "addition", parts=[before, rise], signs=[goal.signs, signs])
    later = goal.context.assume(n - start - 1, sg.NONNEGATIVE)
    plan.easier.add(left := plan.generalise(left, left._replace(context=later)))
    return left
