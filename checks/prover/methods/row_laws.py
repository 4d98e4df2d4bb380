"""Under another sum, a multiple of a row that is a law is worked out, as in Σⱼ pᵢ·Wᵢⱼ = pᵢ."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.means.parts import put_outside
from lemmata.checks.prover.plans import Move, Plan, Progress
from lemmata.checks.prover.sums import Constraint, arrays, by_terms, constraints, span_of, totals

NAME, RANK = "rows that are laws", 20.4


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    if goal.term.height > 1 and any(fact.op == "all" and fact.height > 1 for fact in goal.context.facts):
        nested = [total for total in totals(goal.term) if total.height > 1]
        if any(_worked_out(goal.context, total) is not total for total in nested):
            yield Move(partial(_work_out, goal), final=True)


def _as_multiple(where: Context, total: Term) -> tuple[Constraint, Term] | None:
    index, body = terms.opened(total, where.free)
    for law in constraints(where, span_of(total), arrays(total)):
        if law.total and index not in (times := body / law.body(index)).free:
            return law, times
    return None


@cached
def _worked_out(where: Context, total: Term) -> Term:
    if found := _as_multiple(where, total):
        return found[0].value * found[1]
    if total.height == 1:
        return total
    inner, index, body = where.inside(total)
    values = {own: _worked_out(inner, own) for own in totals(body)}
    return terms.binder("total", index, *span_of(total), put_outside(body, values))


def _work_out(goal: Goal, plan: Plan) -> None:
    for total in sorted(totals(goal.term), key=lambda own: -own.size):
        new = _worked_out(goal.context, total)
        if new is total or total not in totals(goal.term):
            continue
        equation, goal = plan.apply(goal, "replace", old=total, new=new, in_hypotheses=False)
        if equation.is_evident:
            continue
        if found := _as_multiple(equation.context, total):
            by_terms(plan, equation, {total: ONE}, {found[0]: -found[1]}, sg.NULL)
        else:
            weights = {total: ONE} if new is ZERO else {total: ONE, new: -ONE}
            _work_out(by_terms(plan, equation, weights, {}, sg.NULL), plan)
