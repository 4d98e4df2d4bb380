"""Remove one variable at a time, by monotonicity on either side of a cut, or by concavity."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations, pairwise, product

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.context import goal as goal_of
from lemmata.checks.kernel.definedness import own_conditions
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.support import Rejected, cached, require
from lemmata.checks.kernel.terms import HALF, ONE, ZERO, Term
from lemmata.checks.prover.forms import (
    Form,
    brought_into,
    difficulty,
    forms,
    is_transcendental,
    off_the_boundary,
    slope,
)
from lemmata.checks.prover.plans import Move, Plan, Progress, one_step, variables
from lemmata.checks.prover.sampling import Points, batches, has_points, is_smooth_goal, plausible, seen, side
from lemmata.checks.prover.segments import monotonically, segments
from lemmata.checks.prover.solving import ends, linear_parts, solutions

NAME, RANK = "monotonicity and convexity", 50
_MOST_FORMS = 3
_LARGEST_RATE = 120


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, _ = goal
    if len(term.free | where.free) < 2 or not is_smooth_goal(goal) or not has_points(where):
        return
    for x in variables(term):
        if linear_parts(term, x):
            yield Move(partial(monotonically, goal=goal, x=x))
            yield Move(partial(_concave, goal, Form(term), x))
    if not search.allowance and is_transcendental(term) and len(term.free) > 2:
        return
    options = [(form, x) for x in variables(term) for form in forms(where, term, x)[:_MOST_FORMS]]
    options = [(form, x) for form, x in options if all(side(where, condition) for condition in form.conditions)]
    options.sort(key=lambda option: difficulty(where, slope(where, option[0].term, option[1])))
    yield from _by_slopes(goal, options, search)
    if search.allowance >= 2:
        yield from _last_resorts(goal, options)


def _by_slopes(goal: Goal, options: list[tuple[Form, Term]], search: Progress) -> Iterator[Move]:
    """Each form is monotone in its variable, or is so on either side of a cut, or is concave."""
    where, term, _ = goal
    here = difficulty(where, term)
    for place, (form, x) in enumerate(options):
        rate = slope(where, form.term, x)
        cost = int(difficulty(where, rate)[0] >= max(1, here[0]) or place > 1) + (place > 3)
        if cost > search.allowance:
            continue
        if seen(where, rate) & sg.NONZERO != sg.NONZERO:
            yield Move(lambda plan, form=form, x=x: monotonically(plan, brought_into(plan, goal, form), x), cost)  # type: ignore[misc]
            continue
        for cut in _zeros(where, rate, x):
            yield Move(partial(_either_side, goal, form, x, cut), cost + (is_transcendental(cut) and cut.size > 8))
        if search.allowance > cost and place < _MOST_FORMS and len(cuts := _all_zeros(where, rate, x)) > 1:
            yield Move(partial(_between_cuts, goal, form, x, cuts), cost)
        if (
            search.allowance > cost
            and side(where, bend := derivative(rate, x))
            and side(where, bend * side(where, form.multiplier)) < 0
        ):
            yield Move(partial(_concave, goal, form, x), cost)


def _last_resorts(goal: Goal, options: list[tuple[Form, Term]]) -> Iterator[Move]:
    """Split where the term vanishes, or look only where a derivative does."""
    where, term, _ = goal
    for x in variables(term):
        for cut in _zeros(where, term, x)[:2]:
            if seen(where, x - cut) & sg.NONZERO == sg.NONZERO:
                yield one_step(goal, "split", 2, on=x - cut, signs=sg.NONNEGATIVE)
    for form, x in options[:3]:
        if not side(where, slope(where, form.term, x)):
            yield Move(partial(_critical, goal, form, x), 2)


@cached
def _zeros(where: Context, term: Term, x: Term) -> list[Term]:
    """Values of x, inside its range somewhere, at which the term seems to vanish."""
    others = [y for y in variables(term) if y is not x]
    guesses = [ZERO, ONE, terms.number(HALF), *others, *[-y for y in others], *[ONE - y for y in others]]
    roots = [simplified(where, root) for root in solutions(term, x)]
    roots += [guess for guess in guesses if guess not in roots and _vanishes_at(where, term, x, guess)]
    return [root for root in roots if root is not terms.UNDEFINED and seen(where, x - root) & sg.NONZERO == sg.NONZERO]


def _vanishes_at(where: Context, term: Term, x: Term, place: Term) -> bool:
    points = next(batches(where, term.free))
    there = Points({**points.columns, x: points[place]}, points.count)[term]
    return sum(value.is_finite() for value in there) > points.count / 2 and not any(v > 0 or v < 0 for v in there)


@cached
def _all_zeros(where: Context, rate: Term, x: Term) -> list[Term]:
    """In rising order, if they keep one. A function that touches 0 twice is often symmetric about its inflection."""
    zeros = list(_zeros(where, rate, x))
    bend = factored(derivative(derivative(rate, x), x)) if len(zeros) == 1 and rate.size < _LARGEST_RATE else ONE
    for centre in [simplified(where, own) for own in solutions(bend, x)] if x in bend.free else ():
        zeros += [own for own in (centre, centre * 2 - zeros[0]) if _vanishes_at(where, rate, x, own)]
    zeros = list(dict.fromkeys(zeros))
    if not all(side(where, a - b) for a, b in combinations(zeros, 2)):
        return []
    return sorted(zeros, key=lambda a: sum(side(where, a - b) for b in zeros if b is not a))


def _between_cuts(goal: Goal, form: Form, x: Term, cuts: list[Term], plan: Plan) -> None:
    """For contact along several curves: the form is monotone between each two zeros of its derivative."""
    goal = brought_into(plan, goal, form)
    for lower, upper in pairwise(cuts):
        goal = plan.have(goal, upper - lower, sg.NONNEGATIVE)
    for cut in cuts:
        goal, below = plan.apply(goal, "split", on=x - cut, signs=sg.NONNEGATIVE)
        monotonically(plan, below, x)
    monotonically(plan, goal, x)


def _either_side(goal: Goal, form: Form, x: Term, cut: Term, plan: Plan) -> None:
    goal = brought_into(plan, goal, form)
    for operand, signs in (needed for part in terms.subterms(cut) for needed in own_conditions(part)):
        # Where the cut does not exist, the derivative may well keep one sign.
        goal = off_the_boundary(plan, goal, operand) if not signs & sg.NULL else goal
        if not plausible(goal_of(goal.context, operand, signs)):
            goal, rest = plan.apply(goal, "split", on=operand, signs=signs)
            with suppress(Rejected):
                monotonically(plan, rest, x)
    for part in plan.apply(goal, "split", on=x - cut, signs=sg.NONNEGATIVE):
        nearest = next(
            (bound.end for bounds in ends(part.context, x) for bound in bounds if factored(bound.end - cut) is ZERO),
            None,
        )
        monotonically(plan, part, x, nearest)


def _concave(goal: Goal, form: Form, x: Term, plan: Plan) -> None:
    goal = brought_into(plan, goal, form)
    options = list(product(segments(goal, x), (False, True) if goal.signs == sg.POSITIVE else (False,)))
    require(
        any(plan.attempt(goal, "concave", **segment, strictly=strictly) for segment, strictly in options),
        "no end will do",
    )


def _critical(goal: Goal, form: Form, x: Term, plan: Plan) -> None:
    goal = brought_into(plan, goal, form)
    require(any(plan.attempt(goal, "critical", **segment) for segment in segments(goal, x)), "no end will do")
