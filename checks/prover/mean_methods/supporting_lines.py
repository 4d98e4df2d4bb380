"""Jensen's inequality for an arbitrary function: average a supporting line at the mean."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.mappings import call, gradient
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.outcomes import is_fixed_by, mean
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.functions.consequences import consequences
from lemmata.checks.prover.functions.known import proving
from lemmata.checks.prover.functions.points import calls_in, is_about_functions, new_names, space_of
from lemmata.checks.prover.functions.quantifiers import taken_apart
from lemmata.checks.prover.functions.shapes import Chord
from lemmata.checks.prover.functions.supporting import Support
from lemmata.checks.prover.means.numbers import as_numbers
from lemmata.checks.prover.means.parts import (
    all_parts,
    changed_outside,
    hypotheses,
    marked,
    means,
    opened,
    with_marks,
)
from lemmata.checks.prover.means.steps import averaged, coefficient, learn, lemma
from lemmata.checks.prover.plans import Move, Plan, Progress

NAME, RANK = "supporting lines", 3


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    if not (is_about_functions(term) or any(map(is_about_functions, where.facts))):
        return
    yield from taken_apart(goal)
    if signs not in (sg.POSITIVE, sg.NONNEGATIVE) or terms.is_truth(term):
        return
    for own in [own for own in terms.subterms(term) if own.op == "call" and own.uses_law]:
        function, weight = consequences(where, own.data[0]), coefficient(term, own)
        if weight and function.differentiable:
            yield Move(partial(_by_gradient, goal, own, weight), once=(NAME, own))
        for chord in function.chords if weight and not (function.differentiable or space_of(own.args[0]).size) else ():
            if weight and where.shows(weight * chord.side, sg.NONPOSITIVE):
                yield Move(partial(_by_support, goal, function.base, chord, own.args[0], weight), once=(NAME, own))
    for average in means(term, *hypotheses(where)):
        known, body = average.args
        for own in [own for own in calls_in(body) if own.op == "call" and not is_fixed_by(where, own, known)]:
            for chord in consequences(where, own.data[0]).chords:
                gap = (mean(own, known) - call(chord.name, _mean_of(goal, own.args[0], known))) * chord.side
                weight = coefficient(term, average)
                is_idle = weight and average.args[1] is own and where.shows(weight * chord.side, sg.NONPOSITIVE)
                if gap is not term and not is_idle and not where.shows(gap, sg.NONNEGATIVE):
                    yield Move(partial(Plan.have, goal=goal, term=gap, signs=sg.NONNEGATIVE), once=(NAME, gap))


def _at_outcome(point: Term, known: Term) -> Term:
    return with_marks(opened(point, known), lambda body: body)


def _mean_of(goal: Goal, point: Term, known: Term) -> Term:
    """As the goal writes it, if it does."""
    for own in calls_in(goal.term, *hypotheses(goal.context)):
        seen = [simplified(goal.context, call("f", x)) for x in (point, _at_outcome(own.args[0], known))]
        if own.uses_law and seen[0] is seen[1]:
            return own.args[0]
    return space_of(point).each(lambda x: mean(x, known), point)


def _bar_of(point: Term) -> Term:
    bars = [part.args[0] for part in all_parts(point) if part.op == "mean"]
    require(bars, "that point is no mean")
    return bars[0]


def _averaged_with(plan: Plan, goal: Goal, slope: Term, m: Term) -> Goal:
    """The goal at one outcome, plus a linear function of the distance from m, whose mean is 0."""
    known = _bar_of(m)

    def outside_functions(part: Term) -> Term | None:
        is_own_mean = part.op == "mean" and part.args[0] is known
        return part if part.op in terms.OPAQUE else marked(part.args[1]) if is_own_mean else None

    linear = space_of(m).total(lambda s, x, centre: s * (x - centre), slope, opened(m, known), m)
    return averaged(plan, goal, known, changed_outside(goal.term, outside_functions) + linear)


def _by_gradient(goal: Goal, value: Term, weight: Term, plan: Plan) -> None:
    (m,) = value.args
    as_numbers(plan, _averaged_with(plan, goal, space_of(m).each(lambda g: g * weight, gradient(value.data[0], m)), m))


def _by_support(goal: Goal, base: Context, chord: Chord, m: Term, weight: Term, plan: Plan) -> None:
    goal = plan.generalise(goal, goal._replace(context=goal.context.elsewhere))
    support = Support(base, chord, next(new_names([goal.term, *goal.context.facts], "s")))
    size, x = weight * -chord.side, _at_outcome(m, _bar_of(m))
    each = _averaged_with(plan, support.supply(plan, goal), -size * (call(support.name, m) + support.bend * m * 2), m)
    line, below = lemma(plan, each, support.line(m, x), sg.NONNEGATIVE)
    _on_the_line(plan, line, support, _bar_of(m), m, x)
    rest = each.term - size * line.term
    if not below.is_evident:
        plan.apply(below, "addition", parts=[size * line.term, factored(rest)], signs=[sg.NONNEGATIVE, each.signs])


def _on_the_line(plan: Plan, goal: Goal, support: Support, known: Term, m: Term, x: Term) -> None:
    """Where the mean is at an end of the domain, so is almost every value."""
    for margin, own in zip(support.margins(m), support.margins(x)):
        if goal.context.shows(own, sg.POSITIVE):
            goal = plan.have(goal, margin, sg.POSITIVE)
            continue
        goal, edge = plan.apply(goal, "split", on=margin, signs=sg.POSITIVE)
        edge = plan.have(edge, mean(own, known) - margin, sg.NULL)
        edge = learn(plan, edge, "null", body=own, known=known)
        edge = plan.have(plan.have(edge, mean(own, known), sg.NULL), own, sg.NULL)
        edge = proving(plan, edge, x - m, sg.NULL, partial(as_numbers, plan))
        as_numbers(plan, edge)
    for guard in support.chord.holding(x):
        goal = plan.have(goal, *guard)
    plan.apply(goal, "instantiate", hypothesis=support.truth, at=[m, x])
