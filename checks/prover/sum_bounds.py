"""A bound on one sum, put in its place."""

from __future__ import annotations

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.analysis.parts import sampled
from lemmata.checks.prover.naming import with_names
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.sampling import plausible, side
from lemmata.checks.prover.solving import linear_parts


def wanted_side(goal: Goal, total: Term) -> int:
    """1 if an upper bound on the sum would serve, −1 for a lower one, and 0 if that is not clear."""
    named, values = with_names(goal._replace(context=sampled(goal.context).assume(total, goal.context.signs(total))))
    name = next((name for name, value in values.items() if value is total), None)
    if name is None or goal.signs not in (sg.POSITIVE, sg.NONNEGATIVE):
        return 0
    return side(named.context, named.term - terms.substitute(named.term, {name: name + 1}))


def seems_true(goal: Goal) -> bool:
    """And defined. Hypotheses about arrays are left out, unless the term has arrays too."""
    where = goal.context if goal.term.height else sampled(goal.context)
    return all(map(plausible, [goal._replace(context=where), *defined(where, goal.term)]))


def with_bound(plan: Plan, goal: Goal, total: Term, bound: Term, direction: int) -> Goal:
    """Leaves the goal with the bound for the sum. Gives the goal that it is a bound."""
    margin, rest = (bound - total) * direction, terms.substitute(goal.term, {total: bound})
    _, gain = plan.apply(goal, "addition", parts=[rest, goal.term - rest], signs=[goal.signs, sg.NONNEGATIVE])
    if gain.term is margin:
        return gain
    if parts := linear_parts(goal.term, total):
        factors = [parts[0] * -direction, margin]
        return plan.apply(gain, "product", factors=factors, signs=[sg.NONNEGATIVE] * 2)[1]
    fact, gain = plan.apply(gain, "have", term=margin, signs=sg.NONNEGATIVE)
    plan.generalise(gain, *with_names(gain))
    return fact
