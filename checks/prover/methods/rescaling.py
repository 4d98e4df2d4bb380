"""Change an integral's variable by a shift and a scale: to free it of parameters, to meet another, or to reflect it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import permutations

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.normal import normal, same, simplified
from lemmata.checks.kernel.rules.convergent import length
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.terms import HIGHEST, LOWEST, ONE, ZERO, Term
from lemmata.checks.prover.analysis.parts import opened_in, sums_in
from lemmata.checks.prover.plans import Move, Plan, Progress, one_step, variables

NAME, RANK = "changes of variable", 6.5


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    found = sums_in(goal.term)
    for of in found:
        with suppress(Rejected):
            yield from _constant_multiple(goal, of) if of.free else ()
            yield from _symmetrised(goal, of) if of.op == "integral" else ()
    integrals = [of for of in found if of.op == "integral"]
    for of, other in permutations(integrals[:3], 2):
        with suppress(Rejected):
            yield from _onto(goal, of, other) if of.args[:2] != other.args[:2] else ()


def _changed(goal: Goal, of: Term, shift: Term, scale: Term, rising: bool = True) -> Move:
    """The old variable is shift + scale·x, or shift − scale·x."""
    x, signed = opened_in(goal, of)[1], scale if rising else -scale
    ends = [_moved(goal, end, shift, signed, rising) for end in of.args[:2]]
    low, high = ends if rising else ends[::-1]
    return one_step(goal, "change_variable", of=of, x=x, low=low, high=high, point=shift + signed * x, rising=rising)


def _moved(goal: Goal, end: Term, shift: Term, scale: Term, rising: bool) -> Term:
    if end in (LOWEST, HIGHEST):
        return end if rising else HIGHEST if end is LOWEST else LOWEST
    return normal(goal.context, (end - shift) / scale)


def _constant_multiple(goal: Goal, of: Term) -> Iterator[Move]:
    where, (inner, x, body), (low, high) = goal.context, opened_in(goal, of), of.args[:2]

    def apart(term: Term) -> tuple[Term, Term]:
        moving = terms.product(pair for pair in terms.factors(term)[1] if x in pair[0].free)
        return term / moving, moving

    weight, moving = apart(normal(inner, body))
    if not (part := terms.binder(of.op, x, low, high, moving)).free:
        yield one_step(goal, "linear", of=of, parts=[part], weights=[weight], signs=sg.NULL)
        return
    scales = [own for v in variables(of) if where.shows(v, sg.POSITIVE) for own in (v, ONE / v, v**terms.HALF)]
    shifts = [ZERO, *variables(of)] if low is LOWEST else [low]
    for shift in shifts if of.op == "integral" else ():
        for scale in [length(of)] if length(of) is not ONE else [ONE, *scales][shift is ZERO :]:
            ends = [_moved(goal, end, shift, scale, True) for end in (low, high)]
            if not any(end.free for end in ends):
                new = normal(where.between(x, *ends), terms.body_at(of, shift + scale * x))
                if apart(new)[1].free <= {x}:
                    yield _changed(goal, of, shift, scale)
                    return


def _symmetrised(goal: Goal, of: Term) -> Iterator[Move]:
    """Only the even part of the body counts, and that may be 0 or have a closed form."""
    (inner, x, body), (low, high) = opened_in(goal, of), of.args[:2]
    if (low is LOWEST) == (high is HIGHEST):
        twice_the_centre = ZERO if low is LOWEST else low + high
        reflected = terms.body_at(of, twice_the_centre - x)
        if (even := normal(inner, (body + reflected) / 2)).size < body.size and not same(inner, even, body):
            reflected, even = [terms.binder(of.op, x, low, high, own) for own in (reflected, even)]
            yield Move(partial(_by_even_part, goal, of, reflected, even, twice_the_centre))


def _by_even_part(goal: Goal, of: Term, reflected: Term, even: Term, twice_the_centre: Term, plan: Plan) -> None:
    equation, _ = plan.apply(goal, "replace", old=of, new=even, in_hypotheses=True)
    halves = [(of - reflected) / 2, (of + reflected) / 2 - even]
    difference, total = plan.apply(equation, "addition", parts=halves, signs=[sg.NULL, sg.NULL])
    _changed(difference, reflected, twice_the_centre, ONE, rising=False).build(plan)
    parts = {of: -ONE} | ({} if even is ZERO else {even: ONE * 2})
    plan.apply(total, "linear", of=reflected, parts=[*parts], weights=[*parts.values()], signs=sg.NULL)


def _onto(goal: Goal, of: Term, other: Term) -> Iterator[Move]:
    """So that both have one range, or so that one is the start of the other."""
    where, (low, high), (start, end) = goal.context, of.args[:2], other.args[:2]
    endless = [own in (LOWEST, HIGHEST) for own in (low, high, start, end)]
    for shared, own, at, inwards in ((low is start, high, end, 1), (high is end, low, start, -1)):
        is_finite = shared and at not in (LOWEST, HIGHEST)
        if is_finite and (own in (LOWEST, HIGHEST) or where.shows((own - at) * inwards, sg.NONNEGATIVE)):
            yield one_step(goal, "cut_range", of=of, at=at)._replace(once=(NAME, "cut"))
    if not any(endless):
        scale = simplified(where, length(of) / length(other))
        yield _changed(goal, of, low - scale * start, scale)._replace(once=NAME)
    elif endless == [False, True, False, True]:
        yield _changed(goal, of, low - start, ONE)._replace(once=NAME)
    elif endless == [True, False, False, True]:
        yield _changed(goal, of, high + start, ONE, rising=False)._replace(once=NAME)
