"""Work out each infimum that a condition compares, by finding where it is attained."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Fact, Goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.limits import limit
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.support import Rejected, cached
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.plans import Move, Plan, Progress, one_step
from lemmata.checks.prover.sampling import has_points, plausible
from lemmata.checks.prover.small_cases import is_scalar
from lemmata.checks.prover.solving import solutions
from lemmata.checks.prover.sums import has_cases

NAME, RANK = "least values", 15
_MOST_SPLITS_TRIED = 16
_NOT_FINITE = (terms.HIGHEST, terms.LOWEST, terms.UNDEFINED)


class _Least(NamedTuple):
    """`place` is inside the interval, or is the end at which `value` is the limit.

    The kernel takes no limit past a corner. An end is then neared from `start`, with no corner in between.
    """

    place: Term
    value: Term
    start: Term | None = None


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    tests = [part.args[0] for part in terms.subterms(goal.term) if part.op == "cases"]
    compared = [part for test in tests for part in terms.subterms(test) if part.op == "infimum"]
    infima = [part for part in dict.fromkeys(compared) if is_scalar(part.args[2])]
    if not infima:
        return
    plain = goal.context.without(fact for fact in goal.context.facts if not is_scalar(fact))
    for infimum in infima:
        if least := _least(plain, infimum):
            yield Move(partial(_replace, goal, plain, infimum, least), final=True)
            return
    if condition := _settling_condition(goal, plain, infima[0]):
        yield one_step(goal, "split", final=True, on=condition[0], signs=condition[1])


def _replace(goal: Goal, plain: Context, infimum: Term, least: _Least, plan: Plan) -> None:
    # The value is often compared with those at the ends, and is easily seen to be less while it is still an infimum.
    for end in [end for end in _at_ends(plain, infimum) if end.place not in (least.place, *_NOT_FINITE)]:
        if not (end.start or end.value in _NOT_FINITE or goal.context.shows(end.value - infimum, sg.NONNEGATIVE)):
            less, goal = plan.apply(goal, "have", term=end.value - infimum, signs=sg.NONNEGATIVE)
            less = plan.generalise(less, less._replace(context=plain))
            plan.apply(less, "infimum_below", infimum=infimum, bound=end.value, at=end.place)
    equation, rest = plan.apply(goal, "replace", old=infimum, new=least.value, in_hypotheses=True)
    # Beside such a hypothesis, nothing can be sampled.
    idle = [fact for fact in rest.context.facts if fact.op == "bounded"]
    plan.generalise(rest, rest._replace(context=rest.context.without(idle)))
    equation = plan.generalise(equation, equation._replace(context=plain))
    above, equation = plan.apply(equation, "have", term=equation.term, signs=sg.NONNEGATIVE)
    below, _ = plan.apply(equation, "have", term=equation.term, signs=sg.NONPOSITIVE)
    plan.apply(above, "infimum_above", infimum=infimum, bound=least.value)
    below = plan.generalise(below, below._replace(context=plain))
    place, bound = least.place, least.value
    if least.start:
        x, _, place, bound = _nearing(plain, infimum, least.place, least.start)
        below, _ = plan.apply(below, "approach", x=x, term=bound - infimum)
    plan.apply(below, "infimum_below", infimum=infimum, bound=bound, at=place)


def _nearing(where: Context, infimum: Term, end: Term, start: Term) -> tuple[Term, Context, Term, Term]:
    """A new x in (0, 1), its context, the point that nears the end as x falls, and the value there."""
    x = terms.fresh(where.free | infimum.free, integer=False, preferred="x")
    inner, place = where.between(x, terms.ZERO, terms.ONE), end + x * (start - end)
    return x, inner, place, simplified(inner, terms.body_at(infimum, place))


def _at_ends(where: Context, infimum: Term) -> Iterator[_Least]:
    inner, t, body = where.inside(infimum)
    low, high = infimum.args[:2]
    for end, other, from_above in ((low, high, True), (high, low, False)):
        if not has_cases(simplified(inner, body)):
            with suppress(Rejected):
                yield _Least(end, limit(where, simplified(inner, body), t, end, from_above))
        elif end not in (terms.LOWEST, terms.HIGHEST):
            for start in (*_inside(where, infimum), *{other} - {terms.LOWEST, terms.HIGHEST}):
                x, _, _, value = _nearing(where, infimum, end, start)
                with suppress(Rejected):
                    yield from (
                        () if has_cases(value) else [_Least(end, limit(where, value, x, terms.ZERO, True), start)]
                    )


def _inside(where: Context, infimum: Term) -> list[Term]:
    """A place may reach an end only on an edge of the context, which a plain sample would miss."""
    parts = [where, *[where.assume(fact, sg.NULL) for fact, signs in where.facts.items() if signs & sg.NULL]]
    return [
        place
        for place in _turning_points(where, infimum)
        if all(plausible(need) for part in parts for need in _conditions(part, infimum, place))
    ]


@cached
def _least(where: Context, infimum: Term) -> _Least | None:
    inner, _, body = where.inside(infimum)
    options = [*_at_ends(where, infimum)]
    options += [_Least(place, simplified(where, terms.body_at(infimum, place))) for place in _inside(where, infimum)]
    finite = [own for own in options if own.value not in _NOT_FINITE]
    return next((own for own in finite if plausible(Goal(inner, body - own.value, sg.NONNEGATIVE))), None)


def _conditions(where: Context, infimum: Term, place: Term) -> list[Goal]:
    """That the place exists, and lies inside."""
    low, high = infimum.args[:2]
    distances = [place - low] * (low is not terms.LOWEST) + [high - place] * (high is not terms.HIGHEST)
    return [*defined(where, place), *[Goal(where, distance, sg.POSITIVE) for distance in distances]]


@cached
def _turning_points(where: Context, infimum: Term) -> list[Term]:
    """Its corners, and where one of its branches is stationary."""
    inner, t, body = where.inside(infimum)
    places, branches = list[Term](), [simplified(inner, body)]
    for branch in branches:
        case = next((part for part in terms.subterms(branch) if part.op == "cases"), None)
        with suppress(Rejected):
            places += solutions(case.args[0] if case else derivative(branch, t), t)
        branches += [terms.substitute(branch, {case: taken}) for taken in case.args[1:]] if case else []
    return list(dict.fromkeys(simplified(where, place) for place in places))


def _settling_condition(goal: Goal, plain: Context, infimum: Term) -> Fact | None:
    """On which to split, so that the place is the same throughout a part. The goal's own conditions come first."""
    cases = [part for part in terms.subterms(goal.term) if part.op == "cases" and is_scalar(part.args[0])]
    options = [(case.args[0], case.data[0]) for case in sorted(cases, key=lambda case: case.args[0].size)]
    options += [(fact, sg.NULL) for fact, signs in plain.facts.items() if signs & sg.NULL]
    for place in _turning_points(plain, infimum):
        options += [(need.term, need.signs) for need in _conditions(plain, infimum, place) if need.context == plain]
    for term, signs in list(dict.fromkeys(options))[:_MOST_SPLITS_TRIED]:
        parts = [plain.assume(term, own) for own in (signs, sg.other(signs))]
        is_proper = not defined(plain, term) and all(part != plain and has_points(part) for part in parts)
        if is_proper and any(_least(part, infimum) for part in parts):
            return term, signs
    return None
