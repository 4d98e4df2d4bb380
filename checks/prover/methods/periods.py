"""A variable that only stands in sines and cosines may be taken within one period."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.terms import PI, Term
from lemmata.checks.prover.plans import Move, Plan, Progress, variables
from lemmata.checks.prover.sampling import is_smooth_goal
from lemmata.checks.prover.solving import without_variable

NAME, RANK = "periodicity", 36


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, _ = goal
    waves = [part for part in terms.subterms(term) if part.op in ("sin", "cos")]
    if not (waves and is_smooth_goal(goal)):
        return
    for x in [x for x in variables(term) if not where.box[x].bounded]:
        rates = [derivative(wave.args[0], x) for wave in waves if x in wave.free]
        if rates and all(rate.op == "number" for rate in rates):
            period = PI * (2 / terms.content(rate.data[0] for rate in rates))
            if terms.substitute(term, {x: x + period}) is term:
                yield Move(partial(_within_one, goal, x, period))


def _within_one(goal: Goal, x: Term, period: Term, plan: Plan) -> None:
    where = without_variable(goal.context, x)
    general = goal._replace(context=where.assume(x, sg.NONNEGATIVE).assume(period - x, sg.NONNEGATIVE))
    plan.generalise(goal, general, {x: x - period * terms.function("floor", x / period)})
