"""Bound an infimum from below at every point, and from above at one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.limits import limit
from lemmata.checks.kernel.normal import normal, simplified
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.forms import core
from lemmata.checks.prover.plans import Move, Plan, Progress, one_step
from lemmata.checks.prover.small_cases import is_scalar
from lemmata.checks.prover.solving import linear_parts, solutions

NAME, RANK = "infima", 24


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    if term.op == "bounded":
        inner, t, body = where.inside(term)
        for guess in (ZERO, *[value for _, value in _stationary(inner, body, t)], *_end_values(where, term)):
            yield one_step(goal, "bounded", by=guess)
    infima = [part for part in terms.subterms(term) if part.op == "infimum"]
    for infimum in infima:
        parts = linear_parts(term, infimum)
        if parts and signs in (sg.POSITIVE, sg.NONNEGATIVE) and where.signs(parts[0]) in (sg.POSITIVE, sg.NEGATIVE):
            yield from _bounds(goal, infimum, parts[0], factored(-parts[1] / parts[0]))
        elif not (parts and signs == sg.NULL and len(infima) == 1):
            inner, t, body = where.inside(infimum)
            for value in (*[value for _, value in _stationary(inner, body, t)], *_end_values(where, infimum)):
                yield one_step(goal, "replace", 1, old=infimum, new=value, in_hypotheses=True)
    if infima and search.allowance:
        for fact, known in where.facts.items():
            if known in (sg.NONNEGATIVE, sg.NONPOSITIVE) and is_scalar(fact) and fact.free & infima[0].free:
                yield one_step(goal, "split", 1, on=fact, signs=sg.NULL)


def _stationary(inner: Context, body: Term, t: Term) -> list[tuple[Term, Term]]:
    with suppress(Rejected):
        places = [simplified(inner, place) for place in solutions(derivative(body, t), t)]
        return [(place, normal(inner, terms.substitute(body, {t: place}))) for place in places]
    return []


def _end_values(where: Context, binder: Term) -> list[Term]:
    _, t, body = where.inside(binder)
    values = []
    for end, from_above in zip(binder.args, (True, False)):
        with suppress(Rejected):
            values.append(limit(where, body, t, end, from_above))
    return values


def _bounds(goal: Goal, infimum: Term, slope: Term, bound: Term) -> Iterator[Move]:
    direction = 1 if goal.context.shows(slope, sg.POSITIVE) else -1

    def isolated(plan: Plan) -> Goal:
        parts = [slope * direction, (infimum - bound) * direction]
        return (
            goal
            if parts[1] is goal.term
            else plan.apply(goal, "product", factors=parts, signs=[sg.POSITIVE, goal.signs])[1]
        )

    if direction > 0:
        yield Move(lambda plan: plan.apply(isolated(plan), "infimum_above", infimum=infimum, bound=bound))
        return
    inner, t, body = goal.context.inside(infimum, bound.free)
    # For a ratio, the place where numerator − bound·denominator is least is as good, and easier to find.
    cleared = core(inner, body - bound)
    places = [place for function in (body, cleared) for place, _ in _stationary(inner, function, t)]

    def at(place: Term, plan: Plan) -> None:
        plan.apply(isolated(plan), "infimum_below", infimum=infimum, bound=bound, at=place)

    for place in dict.fromkeys([*places, *infimum.args[:2]]):
        yield Move(partial(at, place))
