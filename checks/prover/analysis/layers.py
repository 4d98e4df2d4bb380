"""The steps that turn an integral or a series of means into one mean."""

from __future__ import annotations

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.outcomes import NOTHING, OPEN, integrable, mean
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.analysis.parts import likely, opened_in, sampled
from lemmata.checks.prover.analysis.working_out import closed_form
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.sums import totals


def plain_means(*wholes: Term) -> list[Term]:
    """The means, and the truths that they are finite, with nothing after a bar."""
    parts = dict.fromkeys(part for whole in wholes for part in terms.subterms(whole))
    return [part for part in parts if part.op in ("mean", "integrable") and part.args[0] is NOTHING]


def exchanged(plan: Plan, goal: Goal, of: Term) -> Goal:
    """The goal with the mean of a closed form in place of `of`."""
    (_, x, body), anywhere = opened_in(goal, of), goal.context.elsewhere
    inside = terms.substitute(body, {own: own.args[1] for own in plain_means(body)})
    whole = terms.binder(terms.converged(of).op, x, of.args[0], of.args[1], inside)
    value = _as_written(sampled(anywhere), closed_form(sampled(anywhere), whole), goal)
    _, rest = plan.apply(goal, "exchange", of=of, x=x, body=inside)
    for where in (anywhere, rest.context):
        plan.apply(Goal(where, integrable(whole), sg.POSITIVE), "dominated", form=mean(value, OPEN), exactly=True)
    if mean(whole) not in terms.subterms(rest.term):
        return rest
    equation, rest = plan.apply(rest, "replace", old=mean(whole), new=mean(value), in_hypotheses=True)
    plan.apply(equation, "average", known=NOTHING, form=mean(whole, OPEN) - mean(value, OPEN))
    return rest


def _as_written(where: Context, value: Term, goal: Goal) -> Term:
    """The body of one of the goal's means, if that seems to be the same."""
    for total in [part for part in totals(value) if terms.opened(part)[1] is part.args[2]]:
        value = terms.substitute(value, {total: total.args[2] * (total.args[1] - total.args[0] + 1)})
    bodies = [own.args[1] for own in plain_means(goal.term, *goal.context.facts)]
    return next((body for body in bodies if likely(where, body - value) == sg.NULL), value)
