"""Goals with lgamma, whose derivatives are no simpler: compare x with x + 1, and end at the start or at infinity."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.plans import Move, Plan, Progress, is_over_reals, one_step, variables
from lemmata.checks.prover.sampling import side
from lemmata.checks.prover.solving import ends, without_variable

NAME, RANK = "steps of 1", 22


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, _ = goal
    gammas = [part for part in terms.subterms(term) if part.op == "lgamma"]
    if not (gammas and is_over_reals(goal) and goal.signs in (sg.POSITIVE, sg.NONNEGATIVE)):
        return
    for x in [x for x in variables(term) if any(x in part.free for part in gammas)]:
        fall = simplified(where, term - terms.substitute(term, {x: x + 1}))
        if any(part.op == "lgamma" and x in part.free for part in terms.subterms(factored(fall))):
            continue
        (low, *_), (high, *_) = ends(where, x)
        if low.end is terms.LOWEST:
            continue
        if side(where, fall) > 0 and x.op == "real":
            yield Move(lambda plan, x=x, low=low: plan.attempt(goal, "descent", x=x, low=low.end))  # type: ignore[misc]
        for start in [low.end + k for k in (0, 1, 3, 10)] if high.end is terms.HIGHEST else ():
            later = where.assume(x - start, sg.NONNEGATIVE)
            if side(later, fall) and (start is not low.end or side(later, fall) < 0):
                if start is low.end:
                    yield Move(partial(_upwards, goal, x, start))
                else:
                    yield one_step(goal, "split", on=x - start, signs=sg.NONNEGATIVE)
                break


def _upwards(goal: Goal, x: Term, start: Term, plan: Plan) -> None:
    if not goal.context.signs(x - start) & sg.NULL:
        from_start = without_variable(goal.context, x).assume(x - start, sg.NONNEGATIVE)
        goal = plan.generalise(goal, goal._replace(context=from_start))
    _, step = plan.apply(goal, "induction", n=x, start=start)
    before = terms.substitute(goal.term, {x: x - 1})
    _, rise = plan.apply(step, "addition", parts=[before, goal.term - before], signs=[goal.signs, sg.NONNEGATIVE])
    plan.generalise(rise, rise._replace(context=goal.context.assume(x - start - 1, sg.NONNEGATIVE)))
