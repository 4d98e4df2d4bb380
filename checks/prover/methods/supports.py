"""A positive sum has a positive term. So a sum vanishes only where those that it dominates do."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import Term
from lemmata.checks.kernel.values import test
from lemmata.checks.prover.one_cell import as_numbers
from lemmata.checks.prover.plans import Move, Plan, Progress
from lemmata.checks.prover.sampling import plausible
from lemmata.checks.prover.sums import arrays, span_of, totals

NAME, RANK = "a positive term", 20.25
_MOST_SUMS = 4


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    if signs & sg.NULL or not (term.op in ("number", "total") or "entry" in term.op):
        return
    if term.op == "total" and where.shows(term, sg.NONNEGATIVE):
        where = where.assume(term, sg.NULL)
    sums = [total for fact in where.facts for total in totals(fact) if total.height == 1 and arrays(total)]
    # Those of one row first, since the goal is then about that row.
    for total in sorted(dict.fromkeys(sums), key=lambda own: -len(own.free))[:_MOST_SUMS]:
        is_whole_law = len(total.free) == 1 and total - 1 in where.facts
        if where.shows(total, sg.POSITIVE) and not is_whole_law:
            yield Move(partial(_at_a_positive_term, goal, total, [*totals(term), *sums]), once=NAME)


def _at_a_positive_term(goal: Goal, total: Term, sums: list[Term], plan: Plan) -> None:
    if not goal.context.shows(total, sg.POSITIVE):
        goal, _ = plan.apply(goal, "split", on=goal.term, signs=sg.NULL)
    index, body = terms.opened(total)
    never = terms.binder("all", index, *span_of(total), test(body, sg.NONPOSITIVE))
    absurd, somewhere = plan.apply(goal, "split", on=never, signs=sg.POSITIVE)
    require(absurd.is_evident, "the sum may be positive without such a term")
    (there,) = plan.apply(somewhere, "exception", hypothesis=never)
    indices = sorted(there.context.free - somewhere.context.free, key=terms.by_key)
    others = [own for own in sums if own is not total and own - 1 not in goal.context.facts]
    require(plausible(as_numbers(plan, there, indices, others)), "that term does not settle it")
