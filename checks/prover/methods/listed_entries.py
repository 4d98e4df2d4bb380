"""Sums and maxima of an array that is one formula apart from a few entries, as [cases(i == 1, a, b) for i in 1..K]."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.plans import Move, Plan, Progress
from lemmata.checks.prover.sums import Constraint, by_terms, everything_in, generic, listed_places, span_of

NAME, RANK = "listed entries", 12


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    """The innermost sum first."""
    sums = [part for part in everything_in(goal.term) if part.op == "total" and part.free <= goal.term.free]
    for total in sorted(sums, key=lambda total: total.height):
        places = listed_places(goal.context, total)
        if places and all(goal.context.shows(a - b, sg.NONZERO) for a, b in combinations(places, 2)):
            yield Move(partial(_write_out, goal, total, places), once=total)
            return


def _write_out(goal: Goal, total: Term, places: list[Term], plan: Plan) -> None:
    """The body is its usual value, plus a correction times the indicator of each place. Each indicator sums to 1."""
    span = span_of(total)
    elsewhere, i = generic(goal, span)
    for place in places:
        is_next = elsewhere.shows(i - place, sg.NONNEGATIVE)
        elsewhere = elsewhere.assume(i - place, sg.POSITIVE if is_next else sg.NONZERO)
    usual = simplified(elsewhere, terms.body_at(total, i))
    rest = terms.binder("total", i, *span, usual)
    require(rest is not total, "the places make no difference")
    shares = {Constraint(rest, rest): ONE} if i in usual.free else {Constraint(None, span[1] - span[0] + 1): usual}
    spikes = [terms.binder("total", i, *span, terms.cases(i - place, sg.NULL, ONE, ZERO)) for place in places]
    for spike, place in zip(spikes, places):
        correction = terms.body_at(total, place) - terms.substitute(usual, {i: place})
        shares[Constraint(spike, ONE)] = simplified(goal.context, correction)
    value = terms.added(weight * share.value for share, weight in shares.items())
    if total in spikes:
        equation, _ = plan.apply(goal, "replace", old=total, new=ONE, in_hypotheses=True)
        plan.apply(equation, "others", totals=[total], weights=[ONE], apart=places[0])
        return
    equation, _ = plan.apply(goal, "replace", old=total, new=value, in_hypotheses=True)
    for spike, place in zip(spikes, places):
        if not equation.context.shows(spike - 1, sg.NULL):
            counted, equation = plan.apply(equation, "have", term=spike - 1, signs=sg.NULL)
            plan.apply(counted, "others", totals=[spike], weights=[ONE], apart=place)
    by_terms(plan, equation, {total: ONE}, {share: -weight for share, weight in shares.items()}, sg.NULL)
