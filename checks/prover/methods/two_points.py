"""Total variation against a divergence: merge the points where p > q into one, and the others into another."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.naming import with_names
from lemmata.checks.prover.plans import Move, Plan, Progress, new_variable
from lemmata.checks.prover.sampling import side
from lemmata.checks.prover.sums import (
    Constraint,
    arrays,
    by_terms,
    constraints,
    generic,
    has_cases,
    interior,
    span_of,
    totals,
)

NAME, RANK = "reduction to two points", 28


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    sums = totals(term)
    if len(sums) < 2 or signs not in (sg.POSITIVE, sg.NONNEGATIVE) or has_cases(term):
        return
    span = span_of(sums[0])
    laws = [law for law in constraints(where, span, arrays(term)) if law.total and law.value is ONE]
    _, i = generic(goal, span)
    if len(laws) == 2 and all(span_of(total) == span for total in sums):
        difference = laws[0].body(i) - laws[1].body(i)
        corners = [
            total
            for total in sums
            if any(
                part.op == "cases" and part.args[0] in (difference, -difference)
                for part in terms.subterms(terms.body_at(total, i))
            )
        ]
        if corners:
            yield Move(partial(_merge, goal, laws, corners), 1)


def _merge(goal: Goal, laws: list[Constraint], corners: list[Term], plan: Plan) -> None:
    """Only sums whose terms are convex or concave the right way are bounded, so the reduction is valid."""
    span = span_of(corners[0])
    inner, i = generic(goal, span)
    p, q = [law.body(i) for law in laws]
    masses = [terms.binder("total", i, *span, terms.cases(p - q, sg.POSITIVE, entry, ZERO)) for entry in (p, q)]
    others = [total for total in totals(goal.term) if total not in corners]
    start = goal.context
    for weights, multipliers in (({masses[0]: ONE, masses[1]: -ONE}, {}), ({masses[0]: -ONE}, {laws[0]: ONE})):
        margin = terms.added([*[total * weight for total, weight in weights.items()], *multipliers.values()])
        fact, goal = plan.apply(goal, "have", term=margin, signs=sg.NONNEGATIVE)
        by_terms(plan, fact, weights, multipliers, sg.NONNEGATIVE)
    ratios = new_variable(goal, "r"), new_variable(goal, "s")
    for total in corners:
        planes = [
            _plane(interior(inner.assume((p - q) * sign, sg.POSITIVE), terms.body_at(total, i), i), p, q, ratios[0])
            for sign in (1, -1)
        ]
        weights, multipliers, value = _two_planes(total, planes, masses, laws)
        equation, goal = plan.apply(goal, "replace", old=total, new=value, in_hypotheses=True)
        by_terms(plan, equation, weights, multipliers, sg.NULL)
    lemmas = []
    for total in others:
        body = interior(inner, terms.body_at(total, i), i)
        weights, multipliers, value = _two_planes(total, [_plane(body, p, q, ratio) for ratio in ratios], masses, laws)
        where = start.assume(ratios[0], sg.POSITIVE).assume(ratios[1], sg.POSITIVE)
        direction = side(where, total - value)
        require(direction, "a term is neither convex nor concave")
        lemmas.append(Goal(where, (total - value) * direction, sg.NONNEGATIVE))
        weights = {key: weight * direction for key, weight in weights.items()}
        multipliers = {law: times * direction for law, times in multipliers.items()}
        by_terms(plan, lemmas[-1], weights, multipliers, sg.NONNEGATIVE)
    e = new_variable(goal, "e")
    near = {ratios[0]: (masses[0] + e) / (masses[1] + e), ratios[1]: (ONE - masses[0] + e) / (ONE - masses[1] + e)}
    goal, alike = plan.apply(goal, "split", on=masses[0] - masses[1], signs=sg.POSITIVE)
    plan.apply(alike, "replace", old=masses[0], new=masses[1], in_hypotheses=False)
    for part, none in zip(plan.apply(goal, "split", on=masses[1], signs=sg.NULL), ({masses[1]: ZERO}, {})):
        for case, whole in zip(plan.apply(part, "split", on=masses[0] - 1, signs=sg.NULL), ({masses[0]: ONE}, {})):
            _approach(plan, case, lemmas, near, e, none | whole)


def _approach(
    plan: Plan, goal: Goal, lemmas: list[Goal], near: dict[Term, Term], e: Term, known: dict[Term, Term]
) -> None:
    """The tangents are taken ever nearer the merged points, since a merged mass may be 0."""
    for lemma in lemmas:
        close, goal = plan.apply(
            goal, "approach", x=e, term=terms.substitute(terms.substitute(lemma.term, near), known)
        )
        if known:
            close, rest = plan.apply(close, "have", term=terms.substitute(lemma.term, near), signs=sg.NONNEGATIVE)
            plan.generalise(rest, *with_names(rest))
        plan.generalise(close, lemma, near)
    plan.generalise(goal, *with_names(goal))


def _plane(body: Term, p: Term, q: Term, ratio: Term) -> list[Term]:
    """The slopes in p and in q at p = ratio·q, of a body that is homogeneous."""
    x, y = terms.variable("%x"), terms.variable("%y")
    named = terms.substitute(body, {p: x, q: y})
    return [factored(terms.substitute(derivative(named, z), {x: ratio, y: ONE})) for z in (x, y)]


def _two_planes(
    total: Term, planes: list[list[Term]], masses: list[Term], laws: list[Constraint]
) -> tuple[dict[Term, Term], dict[Constraint, Term], Term]:
    """The sum less one plane where p > q and another elsewhere, and the sum of those planes."""
    above, below = planes
    weights = {total: ONE} | {mass: b - a for mass, a, b in zip(masses, above, below)}
    value = terms.added(a * mass + b * (ONE - mass) for mass, a, b in zip(masses, above, below))
    return weights, {law: -slope for law, slope in zip(laws, below)}, value
