"""Compare single entries with the sums that they are part of."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.naming import with_names
from lemmata.checks.prover.plans import Move, Plan, Progress, one_step
from lemmata.checks.prover.sampling import plausible
from lemmata.checks.prover.sums import arrays, generic, ranges_of, subscripts, totals

NAME, RANK = "single terms of sums", 29


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, _ = goal
    indices = subscripts([term, *where.facts])
    if not indices or any(part.op == "all" for part in terms.subterms(term)) or plausible(with_names(goal)[0]):
        return
    for extremes in (False, True):
        yield Move(partial(_compare_with_sums, goal, extremes), int(extremes or bool(totals(term))))
    for a, b in combinations(indices[:3], 2):
        if where.signs(a - b) & sg.NULL and not where.shows(a - b, sg.NULL) and not totals(term):
            yield one_step(goal, "split", 1, on=a - b, signs=sg.NULL)


def _compare_with_sums(goal: Goal, extremes: bool, plan: Plan) -> None:
    """A sum of terms that are not negative is at least one or two of them, and at most their count times the greatest."""
    start = goal.context
    indices = subscripts([goal.term]) or subscripts(start.facts)
    about = arrays(*[part for own in (goal.term, *start.facts) for part in terms.subterms(own) if "entry" in part.op])
    for total in dict.fromkeys(total for own in (goal.term, *start.facts) for total in totals(own)):
        inner, i = generic(goal, total.args[:2])
        body, own = terms.body_at(total, i), [index for index in indices if total.args[:2] in ranges_of(goal, index)]
        if not arrays(total) & about:
            continue
        if inner.shows(body, sg.NONNEGATIVE):
            pairs = [pair for pair in combinations(own, 2) if start.shows(pair[0] - pair[1], sg.NONZERO)]
            for apart in pairs or [(index,) for index in own]:
                rest = total - terms.added(terms.body_at(total, index) for index in apart)
                goal = _have_by_terms(plan, goal, rest, total, ONE, ZERO, apart)
        for place in own if extremes else ():
            for direction in (1, -1) if place.op == "argmax" else ():
                if terms.body_at(place, i) is body * direction:
                    extreme = terms.body_at(place, place)
                    rest = extreme * (total.args[1] - total.args[0] + 1) - total * direction
                    goal = _have_by_terms(plan, goal, rest, total, ONE * -direction, extreme, ())


def _have_by_terms(
    plan: Plan, goal: Goal, term: Term, total: Term, weight: Term, share: Term, apart: Sequence[Term]
) -> Goal:
    if not goal.context.shows(term, sg.NONNEGATIVE):
        fact, goal = plan.apply(goal, "have", term=term, signs=sg.NONNEGATIVE)
        plan.easier.update(
            plan.apply(
                fact, "termwise", totals=[total], weights=[weight], share=share, apart=list(apart), signs=sg.NONNEGATIVE
            )
        )
    return goal
