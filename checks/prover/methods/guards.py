"""The sign of an entry or a sum, from a hypothesis whose condition holds, such as q ≠ 0 where p > 0."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.terms import ONE
from lemmata.checks.prover.naming import with_names
from lemmata.checks.prover.plans import Move, Plan, Progress

# Each step of a long argument asks this anew. Without the other hypotheses it is one goal, which is proved once.
NAME, RANK = "guarded signs", -0.5


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    if signs & sg.NULL or not (term.op == "total" or "entry" in term.op):
        return
    for fact in where.facts:
        is_guarded = fact.op == "cases" and fact.args[2] is ONE and term in terms.subterms(fact.args[1])
        if is_guarded and where.shows(fact.args[0], fact.data[0]):
            parts = [fact, fact.args[0], term]
            general, values = with_names(goal._replace(context=context((own, where.signs(own)) for own in parts)))
            yield Move(partial(Plan.generalise, goal=goal, general=general, values=values))
