"""The exponential moment of a bounded variable, through two inequalities on [0, 1] that are proved once and reused."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import product

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.outcomes import integrable, is_fixed_by, mean
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.prover.means.equalities import with_independence
from lemmata.checks.prover.means.numbers import seems_true
from lemmata.checks.prover.means.parts import closed, marked, means, moving, put_outside
from lemmata.checks.prover.means.products import exponent_of
from lemmata.checks.prover.means.ranges import ends_of, specialised
from lemmata.checks.prover.means.steps import averaged, bounding, by_average, coefficient, where_defined
from lemmata.checks.prover.plans import Move, Plan, Progress

NAME, RANK = "chords of the exponential", 46
_P, _U = terms.variable("p"), terms.variable("u")
_UNIT = context([(_P, sg.NONNEGATIVE), (ONE - _P, sg.NONNEGATIVE)])
_CHORD = ONE - _P + _P * terms.exp(_U)
_BELOW_THE_CHORD = Goal(_UNIT, _CHORD - terms.exp(_U * _P), sg.NONNEGATIVE)
_ABOVE_THE_CHORD = Goal(_UNIT, terms.exp(_U * _P + _U**2 / 8) - _CHORD, sg.NONNEGATIVE)


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    for target in means(goal.term) if goal.signs == sg.NONNEGATIVE else ():
        where, (known, body) = goal.context, target.args
        (weight, exponent), unknowns = exponent_of(body), moving(where, body, known)
        rate = coefficient(exponent, unknowns[0]) if len(unknowns) == 1 and is_fixed_by(where, weight, known) else None
        if rate is not None:
            ends = list(dict.fromkeys(ends_of(where, unknowns[0], known)))
            for (low, below), (high, above) in product(ends, ends):
                if below < 0 < above:
                    start = weight * terms.exp(put_outside(exponent, {unknowns[0]: low}))
                    yield Move(partial(_bound, goal, target, unknowns[0], (low, high), start, rate), once=NAME)


def _bound(goal: Goal, target: Term, x: Term, ends: tuple[Term, Term], start: Term, rate: Term, plan: Plan) -> None:
    """The body is start·exp(u·p), where p is the share of the way from one end to the other."""
    (known, body), (low, high) = target.args, ends
    centre, width = mean(x, known), high - low
    goal = with_independence(
        plan, plan.have(where_defined(plan, goal, ONE / width), integrable(x, known), sg.POSITIVE), centre
    )
    goal = specialised(plan, goal)
    for side, distance in ((1, centre - low), (-1, high - centre)):
        if not goal.context.shows(distance, sg.NONNEGATIVE):
            goal = by_average(plan, goal, known, (marked(x) - ends[side < 0]) * side, sg.NONNEGATIVE)[1]

    def at(term: Term, value: Term) -> Term:
        return terms.substitute(term, {_P: (value - low) / width, _U: rate * width})

    largest = start * at(_ABOVE_THE_CHORD.term + _CHORD, centre)
    gap, left = bounding(plan, goal, target, largest, 1)
    require(seems_true(left), "that bound is too large")
    form = start * (ONE + (marked(x) - low) / width * (terms.exp(rate * width) - 1)) - marked(body)
    parts = [closed(form, known), start * at(_ABOVE_THE_CHORD.term, centre)]
    first, second = plan.apply(gap, "addition", parts=parts, signs=[sg.NONNEGATIVE] * 2)
    for own, lemma, value in (
        (averaged(plan, first, known, form), _BELOW_THE_CHORD, x),
        (second, _ABOVE_THE_CHORD, centre),
    ):
        own = specialised(plan, own)
        if start is not ONE:
            own = plan.apply(own, "product", factors=[start, at(lemma.term, value)], signs=[sg.NONNEGATIVE] * 2)[1]
        plan.generalise(own, lemma, {_P: (value - low) / width, _U: rate * width})
