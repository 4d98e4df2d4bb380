"""What is known of a table row by row is restated column by column, where the goal sums down a column."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.plans import Move, Plan, Progress, variables
from lemmata.checks.prover.sums import arrays, everything_in, lies_in, span_of
from lemmata.checks.prover.unfolding import at_indices

NAME, RANK = "columns of a table", 0.5


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where = goal.context
    tables = {fact: turned for fact in where.facts if fact.height == 2 and (turned := _transposed(fact))}
    if tables and goal.term.height and (read := _read_by_columns(goal.term)):
        wanted = [own for fact, own in tables.items() if where.facts[fact] == sg.POSITIVE and arrays(fact) <= read]
        if missing := [own for own in wanted if own not in where.facts]:
            yield Move(partial(_restate, goal, missing), final=True, once=(NAME, missing[0]))


@cached
def _transposed(fact: Term) -> Term | None:
    if fact.op != "all":
        return None
    i, row = terms.opened(fact)
    if row.op != "all" or any(i in end.free for end in span_of(row)):
        return None
    j, cell = terms.opened(row, fact.free | {i})
    if not any("entry" in part.op and part.args[:2] == (i, j) for part in terms.subterms(cell)):
        return None
    return terms.binder("all", j, *span_of(row), terms.binder("all", i, *span_of(fact), cell))


@cached
def _read_by_columns(term: Term) -> set[str]:
    """The arrays whose first subscript runs while the second stays."""
    found = set()
    for binder in [part for part in everything_in(term) if part.op in terms.OVER_INDICES]:
        i, body = terms.opened(binder)
        for part in terms.subterms(body):
            if "entry" in part.op and len(part.args) > 1 and part.args[0] is i and part.args[1] in binder.free:
                found.add(part.data[0])
    return found


def _restate(goal: Goal, facts: list[Term], plan: Plan) -> None:
    for fact in facts:
        needed, goal = plan.apply(goal, "have", term=fact, signs=sg.POSITIVE)
        j = needed.context.inside(fact)[1]
        (column,) = plan.apply(needed, "every")
        (cell,) = plan.apply(column, "every")
        plan.apply(cell, "specialise", index=j, low=fact.args[0], high=fact.args[1])
        indices = [own for own in variables(goal.term) if own.op == "integer" and own not in fact.free]
        span = span_of(fact)
        goal = at_indices(plan, goal, [(index, span) for index in indices if lies_in(goal.context, index, span)])
    plan.easier.add(goal)
