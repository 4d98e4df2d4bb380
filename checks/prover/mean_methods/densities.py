"""Change of measure: L·φ ≤ L·log(L/M) − L + M·exp(φ) turns a mean under the density L into one under M."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal, context
from lemmata.checks.kernel.normal import normal
from lemmata.checks.kernel.outcomes import integrable, is_fixed_by, mean
from lemmata.checks.kernel.polynomials import expanded, factored, monomials
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.means.bounds import with_bounds
from lemmata.checks.prover.means.events import Event, event_in, upper_bound
from lemmata.checks.prover.means.numbers import as_numbers
from lemmata.checks.prover.means.parts import closed, marked, means, nested_means, roots, slope
from lemmata.checks.prover.means.products import as_one_sum, with_product, with_value_of_sum
from lemmata.checks.prover.means.steps import averaged, bounding, by_average, lemma, where_defined
from lemmata.checks.prover.plans import Move, Plan, Progress
from lemmata.checks.prover.sums import totals

NAME, RANK = "change of measure", 38
_L, _M, _PHI = terms.variable("L"), terms.variable("M"), terms.variable("phi")
_INEQUALITY = Goal(
    context([(_L, sg.NONNEGATIVE), (_M, sg.NONNEGATIVE), (terms.cases(_L, sg.POSITIVE, _M, ONE), sg.POSITIVE)]),
    terms.cases(_L, sg.POSITIVE, _L * terms.log(_L / _M), ZERO) - _L * _PHI - _L + _M * terms.exp(_PHI),
    sg.NONNEGATIVE,
)


class _Divergence(NamedTuple):
    """`info` is the mean of density·log(density/reference)."""

    info: Term
    density: Term
    reference: Term


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    if goal.signs != sg.NONNEGATIVE:
        return
    for found in filter(None, [_divergence(goal.context, info) for info in nested_means(goal.term)]):
        targets = [own for own in means(goal.term) if own is not found.info and own.args[0] is found.info.args[0]]
        if goal.term is found.info:
            yield Move(partial(_not_negative, goal, found))
        for target in targets:
            loss = _where_positive(goal.context, target.args[1], found.density) / found.density
            if found.density in terms.subterms(loss):
                continue
            if found.info in means(goal.term):
                for least in roots(goal.term, found.info)[:1]:
                    yield Move(partial(_of_a_mean, goal, found, target, loss, least), once=NAME)
            elif (event := event_in(loss)) and event.weight is ONE and (bound := upper_bound(goal, target)):
                yield Move(partial(_of_an_event, goal, found, target, event, bound), once=NAME)


def _where_positive(where: Context, body: Term, density: Term) -> Term:
    for case in [part for part in terms.subterms(body) if part.op == "cases" and part.args[0] is density]:
        body = terms.substitute(body, {case: case.args[1]})
    return body


def _divergence(where: Context, info: Term) -> _Divergence | None:
    logarithms = [part for part in terms.subterms(info.args[1]) if part.op == "log"]
    for density in [
        base for own in logarithms for base, power in terms.factors(own.args[0])[1] if power == 1 and base.is_random
    ]:
        reference = density / terms.exp(expanded(_where_positive(where, info.args[1], density) / density))
        if density not in terms.subterms(reference):
            return _Divergence(info, density, reference)
    return None


def _inequality(plan: Plan, goal: Goal, found: _Divergence, phi: Term, rest: Term = ZERO) -> tuple[Goal, Goal]:
    """At one outcome, the term is the inequality at φ, plus `rest`, plus what should vanish. Gives the last two."""
    values = {_L: found.density, _M: found.reference, _PHI: phi}
    instance = terms.substitute(_INEQUALITY.term, values)
    parts = [instance, rest, goal.term - instance - rest]
    first, second, third = plan.apply(goal, "addition", parts=parts, signs=[sg.NONNEGATIVE] * 3)
    plan.generalise(first, _INEQUALITY, values)
    return second, third


def _with_masses(plan: Plan, goal: Goal, found: _Divergence) -> Goal:
    """Both densities are integrable, L to 1 and M to at most 1."""
    known = found.info.args[0]
    for density, signs in ((found.density, sg.NULL), (found.reference, sg.NONNEGATIVE)):
        goal = plan.have(plan.have(goal, integrable(density, known), sg.POSITIVE), ONE - mean(density, known), signs)
    return goal


def _not_negative(goal: Goal, found: _Divergence, plan: Plan) -> Goal:
    """Gives the goal with that fact."""
    (known, body), goal = found.info.args, _with_masses(plan, goal, found)
    form = marked(body) - marked(found.density) + marked(found.reference)
    pointwise, goal = by_average(plan, goal, known, form, sg.NONNEGATIVE)
    _inequality(plan, pointwise, found, ZERO)
    return plan.have(goal, found.info, sg.NONNEGATIVE)


def _with_moment(plan: Plan, goal: Goal, found: _Divergence, exponent: Term) -> tuple[Goal, Term, partial[Goal]]:
    """With E(M·exp(z)) ≤ E(M), for a z that equals the exponent; and what puts the exponent for z in a goal."""
    known, where = found.info.args[0], goal.context
    if not any(total.is_random for total in totals(exponent)):
        moment = found.reference * terms.exp(exponent)
        goal = plan.have(goal, integrable(moment, known), sg.POSITIVE)
        return (
            plan.have(goal, mean(found.reference, known) - mean(moment, known), sg.NONNEGATIVE),
            exponent,
            partial(lambda goal: goal),
        )
    total, weights, share = next(as_one_sum(where, exponent))
    goal = with_product(plan, goal, known, found.reference, total)
    return goal, total, partial(with_value_of_sum, plan, whole=total, weights=weights, share=share)


def _of_a_mean(goal: Goal, found: _Divergence, target: Term, loss: Term, least: Term, plan: Plan) -> None:
    """The goal holds if the divergence is at least `least`, and φ is the tangent of that in the target."""
    (known, body), rate = found.info.args, normal(goal.context, slope(least, target))
    goal = _with_masses(plan, where_defined(plan, with_bounds(plan, goal), rate, least), found)
    gap, left = bounding(plan, goal, found.info, least, -1)
    if not left.is_evident:
        as_numbers(plan, left)
    offset = normal(goal.context, rate * target - least)
    gap, z, written_out = _with_moment(plan, gap, found, rate * loss - offset)
    moment, mass = found.reference * terms.exp(z), mean(found.density, known)
    form = marked(body) - rate * marked(target.args[1]) + (offset - 1) * marked(found.density) + marked(moment)
    parts = [closed(form, known), (offset - 1) * (ONE - mass), ONE - mean(moment, known)]
    first = plan.apply(gap, "addition", parts=parts, signs=[sg.NONNEGATIVE] * 3)[0]
    _, vanishing = _inequality(plan, averaged(plan, first, known, form), found, z)
    if not vanishing.is_evident:
        written_out(goal=vanishing)


def _of_an_event(goal: Goal, found: _Divergence, target: Term, event: Event, bound: Term, plan: Plan) -> None:
    """The event is z > c, for a z with E(M·exp(z)) ≤ 1. With φ = c·[z > c] − log 2, c·P ≤ info + log 2."""
    (known, body), where = found.info.args, goal.context
    level = -terms.added(part for part in monomials(expanded(event.excess)) if is_fixed_by(where, part, known))
    rate = factored(ONE / (bound * slope(level, found.info)))
    require(
        rate is not terms.UNDEFINED and is_fixed_by(where, rate, known), "the level does not grow with the divergence"
    )
    c, log_two = factored(rate * level), terms.log(terms.number(2))
    goal = _not_negative(with_bounds(plan, goal), found, plan)
    goal, z, written_out = _with_moment(plan, goal, found, rate * (event.excess + level))
    moment, density, reference = found.reference * terms.exp(z), found.density, found.reference
    form = (
        marked(body)
        - c * marked(target.args[1])
        + (log_two - 1) * marked(density)
        + (marked(reference) + marked(moment)) / 2
    )
    pointwise, goal = by_average(plan, goal, known, form, sg.NONNEGATIVE)
    phi = c * event.indicator - log_two
    margin = (terms.exp(z) + 1) / 2 - terms.exp(phi)
    larger, _ = _inequality(plan, pointwise, found, phi, reference * margin)
    if larger.term is not margin:
        larger = plan.apply(larger, "product", factors=[reference, margin], signs=[sg.NONNEGATIVE] * 2)[1]
    u, kappa, height = map(terms.variable, ("u", "rate", "c"))
    step = (terms.exp(kappa * u + height) + 1) / 2 - terms.exp(
        height * terms.cases(u, event.signs, ONE, ZERO) - log_two
    )
    general = Goal(context([(kappa, sg.NONNEGATIVE)]), step, sg.NONNEGATIVE)
    plan.generalise(written_out(goal=larger), general, {u: event.excess, kappa: rate, height: c})
    gap, goal = lemma(plan, goal, found.info + log_two - c * target, sg.NONNEGATIVE)
    parts = [
        closed(form, known),
        (log_two - 1) * (ONE - mean(density, known)),
        ONE - (mean(reference, known) + mean(moment, known)) / 2,
    ]
    plan.apply(gap, "addition", parts=parts, signs=[sg.NONNEGATIVE] * 3)
    parts = [(found.info + log_two - c * target) / c, bound - (found.info + log_two) / c]
    plan.apply(bounding(plan, goal, target, bound, 1)[0], "addition", parts=parts, signs=[sg.NONNEGATIVE] * 2)
