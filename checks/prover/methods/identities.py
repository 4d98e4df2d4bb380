"""Identities that the normal form does not settle: a derivative that vanishes, or both inequalities."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.normal import normal
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.forms import Form, brought_into, forms, slope
from lemmata.checks.prover.plans import Move, Plan, Progress, variables
from lemmata.checks.prover.sampling import is_smooth_goal, seen
from lemmata.checks.prover.segments import segments

NAME, RANK = "identities", 55


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    if signs == sg.NONNEGATIVE and is_smooth_goal(goal) and term.free and seen(where, term) == sg.NULL:
        yield Move(lambda plan: plan.have(goal, term, sg.NULL), 1)
    if signs != sg.NULL:
        return
    if is_smooth_goal(goal._replace(signs=sg.POSITIVE)):
        for x in variables(term):
            for form in forms(where, term, x)[:2]:
                if not form.sides:
                    yield Move(
                        partial(_constant, goal, form, x), int(normal(where, slope(where, form.term, x)) is not ZERO)
                    )
    yield Move(
        lambda plan: plan.have(plan.have(goal, term, sg.NONNEGATIVE), term, sg.NONPOSITIVE), 0 if term.height else 2
    )


def _constant(goal: Goal, form: Form, x: Term, plan: Plan) -> None:
    goal = brought_into(plan, goal, form)

    def from_an_end(part: Goal) -> bool:
        options = [(segment, start) for segment in segments(part, x) for start in ("low", "high")]
        options.sort(key=lambda option: (option[1] not in option[0]["closed"], option[0][option[1]] is not ZERO))
        return any(
            plan.attempt(part, "monotone", **segment, start=start, value=sg.NULL, slope=sg.NULL)
            for segment, start in options
        )

    for cut in (ZERO, ONE):
        if seen(goal.context, x - cut) & sg.NONZERO == sg.NONZERO:
            require(
                all(map(from_an_end, plan.apply(goal, "split", on=x - cut, signs=sg.NONNEGATIVE))), "no end will do"
            )
            return
    require(from_an_end(goal), "no end will do")
