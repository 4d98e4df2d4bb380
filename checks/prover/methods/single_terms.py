"""Compare single entries with the sums that they are part of."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.naming import with_names
from lemmata.checks.prover.plans import Move, Plan, Progress, one_step
from lemmata.checks.prover.sampling import plausible
from lemmata.checks.prover.sums import arrays, generic, lies_in, may_coincide, span_of, subscripts, totals

NAME, RANK = "single terms of sums", 30


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, _ = goal
    indices = subscripts([term, *where.facts])
    if not indices or any(part.op == "all" for part in terms.subterms(term)) or plausible(with_names(goal)[0]):
        return
    for extremes in (False, True):
        yield Move(partial(_compare_with_sums, goal, extremes), int(extremes or bool(totals(term))))
    for a, b in combinations(indices[:3], 2) if not totals(term) else ():
        if may_coincide(where, a, b):
            yield one_step(goal, "split", 1, on=a - b, signs=sg.NULL)


def _compare_with_sums(goal: Goal, extremes: bool, plan: Plan) -> None:
    """A sum of non-negative terms is at least one or two of them. Any is at most its length times the greatest.

    The second bound is also given with one or two terms left as they are.
    """
    start, parts = goal.context, (goal.term, *goal.context.facts)
    indices = subscripts([goal.term]) or subscripts(start.facts)
    # The place of a maximum makes a pair with an index that is known to differ from it.
    peaks = [index for index in subscripts(start.facts) if index.op == "argmax" and index not in indices]
    indices += [peak for peak in peaks if any(start.shows(peak - index, sg.NONZERO) for index in indices)]
    places = [index for index in subscripts(parts) if extremes and index.op == "argmax"]
    about = arrays(*[subterm for part in parts for subterm in terms.subterms(part) if "entry" in subterm.op])
    for total in dict.fromkeys(total for part in parts for total in totals(part) if arrays(total) & about):
        inner, i = generic(goal, span := span_of(total))
        body, inside = terms.body_at(total, i), [index for index in indices if lies_in(start, index, span)]
        pairs = [[a, b] for a, b in combinations(inside, 2) if start.shows(a - b, sg.NONZERO)]
        for apart in (pairs or [[index] for index in inside]) if inner.shows(body, sg.NONNEGATIVE) else ():
            goal = have_by_terms(plan, goal, total, ONE, ZERO, apart)
        for place in [index for index in places if span_of(index) == span]:
            for weight in [weight for weight in (ONE, -ONE) if terms.body_at(place, i) is body * -weight]:
                goal = have_by_terms(plan, goal, total, weight, terms.body_at(place, place), [])
                for apart in pairs or [[index] for index in inside if index is not place]:
                    goal = have_by_terms(plan, goal, total, weight, terms.body_at(place, place), apart)


def have_by_terms(plan: Plan, goal: Goal, total: Term, weight: Term, share: Term, apart: list[Term]) -> Goal:
    term = total * weight + share * (total.args[1] - total.args[0] + 1)
    term -= terms.added(terms.body_at(total, index) * weight + share for index in apart)
    if not goal.context.shows(term, sg.NONNEGATIVE):
        fact, goal = plan.apply(goal, "have", term=term, signs=sg.NONNEGATIVE)
        arguments = {"totals": [total], "weights": [weight], "share": share, "apart": apart}
        plan.easier.update(plan.apply(fact, "termwise", **arguments, signs=sg.NONNEGATIVE))
    return goal
