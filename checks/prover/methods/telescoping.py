"""Induction on the length of a sum, which covers telescoping."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.plans import Move, Plan, variables
from lemmata.checks.prover.small_cases import is_scalar
from lemmata.checks.prover.sums import subscripts, totals

if TYPE_CHECKING:
    from lemmata.checks.prover.engine import Search

NAME, RANK = "induction on a sum", 26


def moves(goal: Goal, search: Search) -> Iterator[Move]:
    where, term, _ = goal
    lengths = [n for total in totals(term) for n in variables(total.args[1])]
    lengths += [n for index in subscripts([term]) for n in variables(index) if _recurs_up_to(where, n)]
    for n in dict.fromkeys(lengths):
        if n.op == "integer" and where.box[n].low.is_finite() and (n, "induction") not in search.under_way:
            # Sums of given entries seldom telescope, unless a term involves its neighbour or the sum so far.
            plain = [own for own in totals(term) if own.height == 1 and len(subscripts([terms.opened(own)[1]])) == 1]
            if any(
                signs == sg.NULL and n in total.args[1].free
                for fact, signs in where.facts.items()
                for total in totals(fact)
            ):
                continue
            search.under_way.add((n, "induction"))
            try:
                yield Move(partial(_induct, goal, n), 2 if plain and plain == totals(term) else 0)
            finally:
                search.under_way.remove((n, "induction"))


def _recurs_up_to(where: Context, n: Term) -> bool:
    bodies = [terms.opened(fact)[1] for fact in where.facts if fact.op == "all" and n in fact.args[1].free]
    return any(len(subscripts([body])) > 1 for body in bodies)


def _induct(goal: Goal, n: Term, plan: Plan) -> None:
    where = goal.context
    start = terms.number(where.box[n].low.ceil().unique_fmpz())
    # Hypotheses that would not pass from n to n − 1, or that the step can do without.
    lost = [
        fact
        for fact in where.facts
        if n in fact.free and fact.op != "all" and (fact.free != {n} or not is_scalar(fact))
    ]
    goal = plan.generalise(goal, goal._replace(context=where.without(lost)))
    first, step = plan.apply(goal, "induction", n=n, start=start)
    plan.easier.add(first)
    shorter = totals(terms.substitute(goal.term, {n: n - 1}))
    for _ in range(_MOST_PEELED):
        longer = [
            own for own in totals(step.term) if own not in shorter and any(_is_longer(own, other) for other in shorter)
        ]
        if longer:
            (step,) = plan.apply(step, "peel", total=longer[0])


def _is_longer(total: Term, other: Term) -> bool:
    extra = total.args[1] - other.args[1]
    return total.args[0] is other.args[0] and extra.op == "number" and extra.data[0] > 0


_MOST_PEELED = 12
