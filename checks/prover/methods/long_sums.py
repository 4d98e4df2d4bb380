"""A sum with fixed ends that is too long to write out, as an instance of one of any length."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.context import goal as goal_of
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.methods.telescoping import closed_form
from lemmata.checks.prover.plans import Move, Plan, Progress, new_variable
from lemmata.checks.prover.sums import arrays, totals

NAME, RANK = "sums of any length", 13


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    for total in totals(goal.term) if goal.term.height else ():
        low, high = total.args[:2]
        if low.op == high.op == "number" and not arrays(total):
            n, (i, body) = new_variable(goal, "N", integer=True), terms.opened(total, goal.context.free)
            longer = terms.binder("total", i, low, n, body)
            general = goal._replace(context=goal.context.assume(n - low, sg.NONNEGATIVE))
            yield Move(partial(_in_closed_form, goal, total, general, longer))
            general = general._replace(term=terms.substitute(goal.term, {total: longer}))
            yield Move(partial(Plan.generalise, goal=goal, general=general, values={n: high}))
            return


def _in_closed_form(goal: Goal, total: Term, general: Goal, longer: Term, plan: Plan) -> None:
    value, values = closed_form(general, longer), {longer.args[1]: total.args[1]}
    require(value, "no closed form was found")
    assert value
    equation, _ = plan.apply(goal, "replace", old=total, new=terms.substitute(value, values), in_hypotheses=True)
    plan.generalise(equation, goal_of(general.context, longer - value, sg.NULL), values)
