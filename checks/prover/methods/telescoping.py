"""Induction on the length of a sum, which covers telescoping."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.prover.plans import Move, Plan, variables
from lemmata.checks.prover.sums import (
    arrays,
    subscripts,
    totals,
)

if TYPE_CHECKING:
    from lemmata.checks.prover.engine import Search

NAME, RANK = "induction on a sum", 26


def moves(goal: Goal, search: Search) -> Iterator[Move]:
    where, term, _ = goal
    lengths = [n for total in totals(term) for n in variables(total.args[1]) if n.op == "integer"]
    for n in dict.fromkeys(lengths):
        if where.box[n].low.is_finite() and not _is_inducting(goal, n):
            # Sums of given entries seldom telescope, unless a term involves the sum so far.
            unlikely = bool(arrays(term)) and all(total.height == 1 for total in totals(term))
            yield Move(partial(_induct, goal, n), 2 if unlikely and len(subscripts([terms.opened(totals(term)[0])[1]])) < 2 else 0)
        if _is_inducting(goal, n):
            yield Move(partial(_peel, goal, n), final=True)


def _is_inducting(goal: Goal, n: Term) -> bool:
    """Whether a hypothesis is about a sum that stops one short of one of the goal's."""
    highs = {total.args[1] for total in totals(goal.term) if n in total.args[1].free}
    return any(total.args[1] + 1 in highs or (total.args[1] in highs and total.args[1] is not n and n in total.args[1].free and total.args[1] - n is -ONE) for fact in goal.context.facts for total in totals(fact))


def _induct(goal: Goal, n: Term, plan: Plan) -> None:
    where = goal.context
    start = terms.number(where.box[n].low.ceil().unique_fmpz())
    lost = [fact for fact in where.facts if n in fact.free and (totals(fact) or (fact.op != "all" and fact.free != {n}))]
    goal = plan.generalise(goal, goal._replace(context=where.without(lost)))
    _, step = plan.apply(goal, "induction", n=n, start=start)
    _peel(step, n, plan)


def _peel(goal: Goal, n: Term, plan: Plan) -> None:
    known = {total.args[:2] for fact in goal.context.facts for total in totals(fact)}
    for _ in range(12):
        longer = [total for total in totals(goal.term) if n in total.args[1].free and any(low is total.args[0] and (gap := total.args[1] - high).op == "number" and gap.data[0] > 0 for low, high in known) and not any(total in totals(fact) for fact in goal.context.facts)]
        if longer:
            (goal,) = plan.apply(goal, "peel", total=longer[0])
