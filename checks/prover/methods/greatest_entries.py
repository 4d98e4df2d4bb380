"""Several maxima of absolute values, as in the triangle inequality for norm(x, inf). Each bounds its entries."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import permutations

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.linear_algebra.facts import Fact
from lemmata.checks.prover.linear_algebra.unknowns import as_numbers, is_about_numbers, with_unknowns
from lemmata.checks.prover.plans import Move, Plan, Progress
from lemmata.checks.prover.questions import confirmed_by_z3
from lemmata.checks.prover.sums import has_cases, span_of, subscripts

NAME, RANK = "greatest entries", 9.7
_LEAST_MAXIMA = 3


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    if not goal.term.height:
        return
    indices = subscripts([goal.term, *filter(is_about_numbers, goal.context.facts)])
    places = [index for index in indices if index.op == "argmax" and has_cases(index.args[2])]
    if len(places) >= _LEAST_MAXIMA:
        facts = [
            Fact(
                terms.body_at(place, place) - terms.body_at(place, other), sg.NONNEGATIVE, partial(_show, place, other)
            )
            for place, other in permutations(places, 2)
            if span_of(place) == span_of(other) and place.size <= other.size + 1
        ]
        if confirmed_by_z3(with_unknowns(goal, facts)[0], min(search.allowance, 4) // 2):
            yield Move(partial(as_numbers, goal, facts, True))


def _show(place: Term, index: Term, plan: Plan, goal: Goal) -> None:
    plan.apply(goal, "greatest", place=place, index=index)
