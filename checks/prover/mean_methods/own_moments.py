"""Chernoff's bound where the level holds the logarithm of a moment, or of several that are given different things.

Each moment m = E(b | G) gives a term b/m of mean at most 1. If the event makes a weighted sum of their logarithms
large, it makes the same sum of the terms large, by log(x) ≤ x − 1. This is Hölder's inequality and Markov's in one.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.means.branches import branches
from lemmata.checks.prover.means.events import upper_bound
from lemmata.checks.prover.means.parts import in_order, means
from lemmata.checks.prover.means.pieces import as_sum
from lemmata.checks.prover.means.ranges import everywhere
from lemmata.checks.prover.means.shares import excess_in, linear_form, shares_in, total_of, with_nulls
from lemmata.checks.prover.means.steps import bounding
from lemmata.checks.prover.means.unit_means import at_most_one, by_logarithms, by_shares
from lemmata.checks.prover.plans import Move, Plan, Progress

NAME, RANK = "moments in the level", 26


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    for target in in_order(means(goal.term))[::-1] if goal.signs == sg.NONNEGATIVE else ():
        has_moment = any(part.op == "log" and part.uses_law for part in terms.subterms(target.args[1]))
        if has_moment and (bound := upper_bound(goal, target)) and goal.context.shows(bound, sg.POSITIVE):
            yield Move(partial(_by_moments, goal, target, bound), once=NAME)


def _by_moments(goal: Goal, target: Term, bound: Term, plan: Plan) -> None:
    known, body = target.args
    shares = shares_in(everywhere(goal.context, known, body), body, known, bound)
    pointwise, rooms = by_shares(plan, bounding(plan, goal, target, bound, 1)[0], target, bound, shares)
    for room, share in zip(rooms, shares):
        at_most_one(plan, room, share, known)
    for branch in branches(plan, with_nulls(plan, pointwise, body), body):
        if excess := excess_in(branch.context, goal.context):
            last = by_logarithms(plan, branch, shares, bound)
            as_sum(plan, last, [excess, total_of(linear_form(simplified(last.context, last.term) - excess))])
