"""The mean of a maximum of N terms is at most b, if each has E(exp(λ·(term − b))) ≤ 1/N."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.normal import normal
from lemmata.checks.kernel.outcomes import integrable
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.means.events import upper_bound
from lemmata.checks.prover.means.numbers import as_numbers
from lemmata.checks.prover.means.parts import all_parts, closed, is_open, marked, means, slope
from lemmata.checks.prover.means.steps import averaged, bounding, where_defined
from lemmata.checks.prover.plans import Move, Plan, Progress, new_variable
from lemmata.checks.prover.sums import span_of

NAME, RANK = "soft maxima", 44


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    for target in means(goal.term) if goal.signs == sg.NONNEGATIVE else ():
        place = _place_in(target.args[1])
        if place and (bound := upper_bound(goal, target)) is not None:
            low, high = span_of(place)
            growth = slope(bound, terms.log(high - low + 1))
            if growth is not ZERO:
                yield Move(partial(_soften, goal, target, bound, place, growth), once=NAME)


def _place_in(term: Term) -> Term | None:
    return next(
        (part for part in all_parts(term) if part.op == "argmax" and part.is_random and not is_open(part)), None
    )


def _soften(goal: Goal, target: Term, bound: Term, place: Term, growth: Term, plan: Plan) -> None:
    """`growth` is that of the bound with log N, which is 1/λ if the bound is the best of its kind."""
    (known, body), (low, high) = target.args, span_of(place)
    goal = where_defined(plan, goal, growth, ONE / growth)
    rate, index = normal(goal.context, ONE / growth), new_variable(goal, "j", integer=True)
    tops = {
        part: terms.body_at(part, index)
        for part in terms.subterms(body)
        if part.op == "total" and part.args[0] is place
    }
    each = terms.exp(rate * (terms.substitute(body, tops or {place: index}) - bound))
    gap, _ = bounding(plan, goal, target, bound, 1)
    gap = plan.have(gap, terms.binder("all", index, low, high, integrable(each, known)), sg.POSITIVE)
    gap = plan.apply(gap, "product", factors=[ONE / rate, rate * gap.term], signs=[sg.POSITIVE, sg.NONNEGATIVE])[1]
    moments = terms.binder("total", index, low, high, marked(each))
    form = moments - 1 - rate * (marked(body) - bound)
    parts = [closed(form, known), ONE - closed(moments, known)]
    first, second = plan.apply(gap, "addition", parts=parts, signs=[sg.NONNEGATIVE] * 2)
    share = ONE / (high - low + 1)
    plan.apply(
        second, "termwise", totals=[closed(moments, known)], weights=[-ONE], share=share, apart=[], signs=sg.NONNEGATIVE
    )
    _at_the_top(plan, averaged(plan, first, known, form))


def _at_the_top(plan: Plan, goal: Goal) -> None:
    """The sum is at least its greatest term, and exp(u) ≥ 1 + u."""
    goal = as_numbers(plan, goal)
    (total,) = [part for part, _ in terms.summands(goal.term)[1] if part.op == "total"]
    place = _place_in(goal.term)
    assert place
    top, u = terms.body_at(total, place), terms.variable("u")
    rest, tangent = plan.apply(
        goal, "addition", parts=[total - top, goal.term - total + top], signs=[sg.NONNEGATIVE] * 2
    )
    plan.apply(rest, "termwise", totals=[total], weights=[ONE], share=ZERO, apart=[place], signs=sg.NONNEGATIVE)
    plan.generalise(tangent, Goal(context(), terms.exp(u) - 1 - u, sg.NONNEGATIVE), {u: total - 1 - goal.term})
