"""Work a goal out at each value of its bounded integers, and work out long sums of numbers."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from math import prod

from flint import arb

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.calculation import Calculation
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.functions import FUNCTIONS
from lemmata.checks.kernel.rules.enumeration import integer_ranges, unsettled
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.contact import simple_between
from lemmata.checks.prover.naming import with_unknowns
from lemmata.checks.prover.plans import HOPELESS, Move, Plan, Progress
from lemmata.checks.prover.relevance import LONG_TERM
from lemmata.checks.prover.small_cases import is_scalar
from lemmata.checks.prover.sums import arrays, everything_in, totals

# Before the normal form, which takes long on a sum that is written out and does not help.
NAME, RANK = "enumeration", -2
# Balls are quick. Rationals of any length are for the points at which the two sides are equal.
_SHORT, _LONG = 64, 20_000
_MOST_TIES = 4
# Up to this many points, a goal is worked out before an argument for all of them is looked for.
_FEW_POINTS = 1_000


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    term = goal.term
    if all(x.op == "integer" for x in term.free) and (term.free or term.height) and _is_about_numbers(term):
        count = prod(map(len, integer_ranges(goal).values()))
        is_long = term.height or term.size > LONG_TERM
        cost = 0 if is_long and count <= _FEW_POINTS else 2
        if cost <= search.allowance:
            yield from _at_each_point(goal, cost, _MOST_TIES if len(term.free) == 1 and count > 1 else 0)
    elif term.height and (constants := [own for own in totals(term) if not own.free and _is_about_numbers(own)]):
        yield Move(partial(_enclosed, goal, constants))


def _is_about_numbers(term: Term) -> bool:
    """Without arrays, and with no binders but those over finitely many integers."""
    own = {part.op for part in everything_in(term) if part.height}
    return not arrays(term) and own <= {"total", "all", "argmax", "+", "*", "cases", *FUNCTIONS}


def _at_each_point(goal: Goal, cost: int, most_ties: int) -> Iterator[Move]:
    for bits in (_LONG,) if goal.signs == sg.NULL else (_SHORT, _LONG):
        left = unsettled(goal, bits)
        if any(signs != sg.ANY for _, signs in left):
            # A hypothesis about other variables may still rule the point out.
            if goal.context.free <= goal.term.free and all(map(is_scalar, goal.context.facts)):
                yield HOPELESS
            return
        if len(left) <= most_ties:
            yield Move(partial(_ties_apart, goal, [point for point, _ in left], bits), cost)
            return


def _ties_apart(goal: Goal, points: list[dict[Term, int]], bits: int, plan: Plan) -> None:
    for ((n, value),) in map(dict.items, points):
        tie, goal = plan.apply(goal, "split", on=n - value, signs=sg.NULL)
        plan.easier.add(tie)
    plan.take(goal, "calculate", bits=bits)


def _enclosed(goal: Goal, constants: list[Term], plan: Plan) -> None:
    """Each sum becomes an unknown between two close rationals."""
    for total in constants:
        (value,) = Calculation({}, 1, _SHORT)[total]
        ball = arb(value)
        require(ball.is_finite(), "a sum could not be worked out")
        margin = ball.rad() + (abs(ball.mid()) + 1e-30) * 1e-20
        for direction in (1, -1):
            bound = simple_between(ball.mid() - direction * margin, ball.mid() - 2 * direction * margin)
            goal = plan.have(goal, (total - bound) * direction, sg.POSITIVE)
    plan.generalise(goal, *with_unknowns(goal, constants))
