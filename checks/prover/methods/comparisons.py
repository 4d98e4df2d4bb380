"""Compare an integral or a series that has no plain closed form with others, or a sum with an integral."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.rules.convergent import length
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.terms import HIGHEST, LOWEST, ONE, ZERO, Term
from lemmata.checks.prover.analysis.bounding import Bounds, seems_true, with_bound
from lemmata.checks.prover.analysis.parts import has_calculus, likely, opened_in, sums_in
from lemmata.checks.prover.analysis.working_out import closed_form, pending, value_of
from lemmata.checks.prover.plans import Move, Plan, Progress, Sketch, one_step
from lemmata.checks.prover.solving import linear_parts, solutions
from lemmata.checks.prover.sums import everything_in, totals

NAME, RANK = "comparing integrals and series", 3
# How many terms of a series are kept apart before the rest is compared with an integral.
_FIRST_TERMS = (0, 1, 4, 16, 100)


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    if not has_calculus(term) or any(part.op == "cases" for part in pending(term)):
        return
    if term.op in ("converges", "summable"):
        yield from _majorants(goal) if value_of(where, term) is None else ()
    for of, total in product(sums_in(term), totals(term)):
        if of.op == "series" and (total.args[0], total.args[2]) == (of.args[0], of.args[2]):
            yield one_step(goal, "cut_range", of=of, at=total.args[1] + 1)
    # A constant is first tried by quadrature.
    found = [of for of in sums_in(term) if signs != sg.NONZERO and (of.free or search.allowance)]
    for of in [of for of in found if where.shows(length(of), sg.POSITIVE) and value_of(where, of) is None][:2]:
        with suppress(Rejected):
            yield from _by_bodies(goal, of)
        with suppress(Rejected):
            yield from _by_stairs(goal, of) if signs != sg.NULL else ()


def _isolated(goal: Goal, of: Term) -> tuple[Term, Term]:
    """A weight and a rest, such that the goal's term is weight·of + rest, or has the sign of that."""
    if parts := linear_parts(goal.term, of):
        return parts
    y = terms.fresh(goal.context.free | goal.term.free, False, "y")
    named = terms.substitute(goal.term, {of: y})
    for root in solutions(named, y)[:1]:
        beyond = likely(goal.context.assume(y - root, sg.POSITIVE), named) & sg.NONZERO
        return (ONE, -root) if beyond == sg.POSITIVE else (-ONE, root)
    raise Rejected("it cannot be isolated")


def _direction(goal: Goal, weight: Term) -> int:
    """1 if the goal asks for a bound from above."""
    if (signs := likely(goal.context, weight) & sg.NONZERO) == sg.NONZERO and goal.signs != sg.NULL:
        raise Rejected("its weight changes sign")
    return 1 if signs == sg.NEGATIVE else -1


def _by_bodies(goal: Goal, of: Term) -> Iterator[Move]:
    where, (weight, rest) = goal.context, _isolated(goal, of)
    direction, room, (inner, x, body) = _direction(goal, weight), factored(-rest / weight), opened_in(goal, of)
    others = {}
    for other in [own for own in sums_in(room) if own.op == of.op and own.args[:2] == of.args[:2]]:
        if (parts := linear_parts(room, other)) and not has_calculus(parts[0]):
            others[other], room = parts
            body -= terms.body_at(other, x) * parts[0]
    if has_calculus(room):
        room = closed_form(where, room)
    bounds = Bounds(where, inner, of, x, body * direction, room * direction)
    each = goal.signs if goal.signs == sg.NULL else sg.NONNEGATIVE

    def compare(whole: Term, primitive: Term | None, value: Term, signs: Signs, plan: Plan) -> None:
        parts = others | ({} if whole is ZERO else {whole: ONE * direction})
        signs = sg.opposite(signs) if direction > 0 else signs
        known = plan.apply(goal, "linear", of=of, parts=[*parts], weights=[*parts.values()], signs=signs)[1]
        bound = terms.added(part * weight for part, weight in parts.items())
        if primitive:
            known, bound = bounds.worked_out(plan, known, whole, primitive), terms.substitute(bound, {whole: value})
        if signs != sg.NULL:
            with_bound(plan, known, of, bound, direction)

    for larger, primitive in bounds:
        with suppress(Rejected):
            if not seems_true(inner, larger - body * direction, each):
                continue
            whole = bounds.whole(simplified(inner, larger))
            if primitive:
                value = bounds.worked_out(Sketch(), Goal(where, whole, sg.ANY), whole, primitive).term
            else:
                value = closed_form(where, whole)
            if seems_true(where, gap := room * direction - value, each):
                is_tight = goal.signs == sg.POSITIVE and likely(where, gap) != sg.POSITIVE
                yield Move(partial(compare, whole, primitive, value, sg.POSITIVE if is_tight else each))


def _by_stairs(goal: Goal, of: Term) -> Iterator[Move]:
    where = goal.context
    if of.op == "integral":
        for total in [*totals(goal.term), *[own for own in sums_in(goal.term) if own.op == "series"]]:
            yield from _stairs_between(goal, total, of)
        return
    direction, (low, _) = _direction(goal, _isolated(goal, of)[0]), of.args[:2]
    t = terms.fresh(where.free | goal.term.free, False)
    body = terms.body_at(of, t)
    for count in _FIRST_TERMS[: None if low.op == "number" else 2]:
        with suppress(Rejected):
            integral = terms.binder("integral", t, low + count - int(direction > 0), HIGHEST, body)
            first = terms.added(terms.body_at(of, low + step) for step in range(count))
            if seems_true(where, terms.substitute(goal.term, {of: first + closed_form(where, integral)}), goal.signs):
                yield Move(partial(_series_by_integral, goal, of, integral, count, direction))


def _series_by_integral(goal: Goal, of: Term, integral: Term, count: int, direction: int, plan: Plan) -> None:
    if count:
        (goal,) = plan.apply(goal, "cut_range", of=of, at=of.args[0] + count)
        k, body = terms.opened(of)
        of = terms.binder("series", k, of.args[0] + count, HIGHEST, body)
    signs = sg.NONPOSITIVE if direction > 0 else sg.NONNEGATIVE
    _, known = plan.apply(goal, "staircase", total=of, integral=integral, signs=signs)
    with_bound(plan, known, of, integral, direction)


def _stairs_between(goal: Goal, total: Term, integral: Term) -> Iterator[Move]:
    """Both are in the goal. The sum may have one term too many, at either end."""
    (low, high), (start, end) = total.args[:2], integral.args[:2]
    if start is LOWEST or (high is HIGHEST) != (end is HIGHEST):
        return
    direction = _direction(goal, _isolated(goal, total)[0])
    extra = ZERO if high is HIGHEST else high - low + 1 - (end - start)
    (k, body), signs = terms.opened(total), sg.NONPOSITIVE if direction > 0 else sg.NONNEGATIVE

    def compare(first: int, last: int, plan: Plan) -> None:
        rest, part = goal, terms.binder(total.op, k, low + first, high - last if last else high, body)
        if total.op == "series" and first:
            (rest,) = plan.apply(goal, "cut_range", of=total, at=low + 1)
        elif first or last:
            (rest,) = plan.apply(goal, "cut", total=total, after=low if first else high - 1)
        _, known = plan.apply(rest, "staircase", total=part, integral=integral, signs=signs)
        with_bound(plan, known, part, integral, direction)

    options = {ZERO: [(0, 0), *[(1, 0)] * (high is HIGHEST)], ONE: [(1, 0), (0, 1)]}
    yield from [Move(partial(compare, *own)) for own in options.get(extra, ())]


def _majorants(goal: Goal) -> Iterator[Move]:
    """With a constant for a bounded factor, or with a function's sizes at the ends if it may be monotone."""
    of = goal.term
    inner, x, body = opened_in(goal, of)
    rough = [base**own for base, own in terms.factors(body)[1] if x in base.free and _is_rough(base, x)]
    factor, ends = terms.multiplied(rough), of.args[:2]
    sizes = []
    if (interval := inner.box[factor]).low > -(2**60) and interval.high < 2**60:
        sizes.append(terms.number(max(abs(interval.low), abs(interval.high)).ceil().unique_fmpz() or 1))
    if LOWEST not in ends and HIGHEST not in ends:
        sizes.append(terms.added(_size(terms.substitute(factor, {x: end})) for end in ends))
    for size in [*sizes, ONE] if rough else ():
        yield one_step(goal, "majorant", by=terms.binder(of.op, x, ends[0], ends[1], size * _size(body / factor)))


def _is_rough(term: Term, x: Term) -> bool:
    return any(part.op in ("call", "floor", "cases") and x in part.free for part in everything_in(term))


def _size(term: Term) -> Term:
    return terms.cases(term, sg.NONNEGATIVE, term, -term)
