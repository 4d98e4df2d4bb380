"""Bound a probability, or the mean of an exponential of a sum, by a moment that the claim does not write."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal, context
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.outcomes import integrable, is_fixed_by, mean
from lemmata.checks.kernel.polynomials import monomials
from lemmata.checks.kernel.support import Rejected, require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.means.bounds import with_bounds
from lemmata.checks.prover.means.events import Event, event_in, is_exponential, upper_bound
from lemmata.checks.prover.means.numbers import seems_true
from lemmata.checks.prover.means.parts import in_order, marked, means, polynomial
from lemmata.checks.prover.means.products import (
    Naming,
    as_one_sum,
    exponent_of,
    may_be_finite,
    with_product,
    with_value_of_sum,
)
from lemmata.checks.prover.means.ranges import ends_of, everywhere
from lemmata.checks.prover.means.rates import by_its_rate, for_bounded_terms, likely_rates
from lemmata.checks.prover.means.steps import averaged, bounding, finite, where_defined
from lemmata.checks.prover.plans import Move, Plan, Progress
from lemmata.checks.prover.sums import totals

NAME, RANK = "exponential moments", 42


class _Tail(NamedTuple):
    """`target` is to be at most `bound`. Its body is at most cap·exp(rate·excess), and `decay` is log(cap/bound)."""

    target: Term
    bound: Term
    cap: Term
    rate: Term
    excess: Term
    decay: Term
    event: Event | None = None


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    for target in in_order(means(goal.term))[::-1] if goal.signs == sg.NONNEGATIVE else ():
        if (bound := upper_bound(goal, target)) is None:
            continue
        where, (known, body) = goal.context, target.args
        weight, exponent = exponent_of(body)
        if any(total.is_random for total in totals(exponent)) and is_fixed_by(where, weight, known):
            yield from _by_product(
                goal, _Tail(target, bound, weight, ONE, exponent, simplified(where, terms.log(weight / bound)))
            )
        elif (event := event_in(body)) and not any(
            totals(own.args[1]) for own in means(event.excess) if own.args[1].op in ("total", "+") and not own.is_random
        ):
            yield from _of_an_event(goal, search, target, bound, event)
        elif (square := _square_of(body)) is not None:
            yield Move(partial(_by_moment, goal, search, target, (square / bound + bound) / 2), 1, once=NAME)


def _square_of(body: Term) -> Term | None:
    """Of an absolute value or a square root."""
    if body.op == "cases" and body.args[1] + body.args[2] is ZERO:
        return body.args[1] ** 2
    return body**2 if any(power.q == 2 for base, power in terms.factors(body)[1] if base.is_random) else None


def _of_an_event(goal: Goal, search: Progress, target: Term, bound: Term, event: Event) -> Iterator[Move]:
    where, known = goal.context, target.args[0]
    moments = []
    for cap in _caps(where, event.weight, known):
        decay = simplified(where, terms.log(cap / bound))
        for place, rate in enumerate(likely_rates(goal, event.excess, decay, known)):
            if any(total.is_random for total in totals(event.excess)):
                tail = _Tail(target, bound, cap, rate, event.excess, decay, event)
                cost = min(place, 2) + (not is_exponential(goal.context, bound, target.args[1]))
                yield from (move._replace(cost=cost) for move in _by_product(goal, tail))
            else:
                moments.append(cap * terms.exp(rate * event.excess))
    if (logarithmic := _in_logarithms(where, event, known)) is not None:
        yield Move(partial(_by_event, goal, target, logarithmic))
    if event.weight is ONE and (usual := for_bounded_terms(goal, search, event, known)) is not None:
        yield Move(partial(_by_way_of, goal, target, usual), 1, once="a usual bound")
    if not event.weight.is_random:
        moments += [moment * event.weight for moment in _powers(goal, event.excess, known)]
    for moment in moments:
        is_apt = is_exponential(goal.context, bound, target.args[1]) == any(
            part.op == "exp" for part in terms.atoms(moment)
        )
        yield Move(partial(_by_moment, goal, search, target, moment), 1 if is_apt else 3, once=NAME)


def _in_logarithms(where: Context, event: Event, known: Term) -> Term | None:
    """The same event, if it compares a product with a level."""
    inner = everywhere(where, known, event.excess)
    parts = polynomial(where, simplified(inner, event.excess), known)
    products = [key for key in parts if key is not ONE]
    if len(products) != 1 or ONE not in parts or not totals(exponent := exponent_of(products[0])[1]):
        return None
    weight = parts[products[0]]
    excess = exponent - simplified(where, terms.log(-parts[ONE] / weight))
    return event.weight * event._replace(excess=excess if inner.shows(weight, sg.POSITIVE) else -excess).indicator


def _by_event(goal: Goal, target: Term, other: Term, plan: Plan) -> None:
    known, body = target.args
    averaged(plan, bounding(plan, goal, target, mean(other, known), 1)[0], known, marked(other) - marked(body))


def _by_way_of(goal: Goal, target: Term, bound: Term, plan: Plan) -> None:
    gap, left = bounding(plan, where_defined(plan, goal, bound), target, bound, 1)
    require(gap != goal and seems_true(left), "the claim does not follow from that bound")
    plan.easier.add(gap)


def _caps(where: Context, weight: Term, known: Term) -> list[Term]:
    if is_fixed_by(where, weight, known):
        return [weight]
    return [ONE] if terms.is_truth(weight) else [end for end, side in ends_of(where, weight, known) if side > 0][:1]


def _powers(goal: Goal, excess: Term, known: Term) -> Iterator[Term]:
    """What is at least 1 in the event, by the second moment or the first."""
    where = goal.context
    fixed = [-part for part in monomials(excess) if is_fixed_by(where, part, known)]
    for own in dict.fromkeys([terms.added(part for part in fixed if not part.uses_law), *fixed, terms.added(fixed)]):
        if own is not ZERO and seems_true(Goal(where, own, sg.NONNEGATIVE)):
            size = excess + own
            scale, parts = terms.factors(size)
            is_size = (
                len(parts) == 1 and parts[0][0].op == "cases" and parts[0][0].args[1] + parts[0][0].args[2] is ZERO
            )
            yield ((parts[0][0].args[1] * scale if is_size else size) / own) ** 2
            if everywhere(where, known, size).shows(size, sg.NONNEGATIVE):
                yield size / own


def _by_moment(goal: Goal, search: Progress, target: Term, larger: Term, plan: Plan) -> None:
    known, body = target.args
    goal = where_defined(plan, goal, larger)
    require(search.solves_at_once(finite(goal.context, larger, known)), "that moment may be infinite")
    goal = plan.have(goal, integrable(larger, known), sg.POSITIVE)
    gap, _ = bounding(plan, goal, target, mean(larger, known), 1)
    require(seems_true(averaged(plan, gap, known, marked(larger) - marked(body))), "it is not larger")


def _by_product(goal: Goal, tail: _Tail) -> Iterator[Move]:
    ways = []
    with suppress(Rejected):
        ways = list(as_one_sum(goal.context, tail.rate * tail.excess, tail.decay))
    for way in ways:
        for general, naming in by_its_rate(goal, tail.rate, way[0]):
            if may_be_finite(context([*goal.context.facts.items(), *naming.facts]), general, tail.target.args[0]):
                yield Move(partial(_multiply, goal, tail, general, naming, *way[1:]), once=NAME)


def _multiply(
    goal: Goal, tail: _Tail, general: Term, naming: Naming, weights: dict[Term, Term], share: Term, plan: Plan
) -> None:
    total = terms.substitute(general, naming.values)
    known, body = tail.target.args
    goal = where_defined(plan, with_bounds(plan, goal), *weights.values(), share, tail.bound)
    gap, _ = bounding(plan, goal, tail.target, tail.bound, 1)
    gap, product = with_product(plan, gap, known, ONE, general, naming), terms.exp(total)
    form = tail.bound * marked(product) - marked(body)
    parts = [tail.bound * (ONE - mean(product, known)), tail.bound * mean(product, known) - tail.target]
    pointwise = averaged(plan, plan.apply(gap, "addition", parts=parts, signs=[sg.NONNEGATIVE] * 2)[1], known, form)
    pointwise = with_value_of_sum(plan, pointwise, total, weights, share)
    if tail.event:
        _by_chernoff(plan, pointwise, tail, tail.event)


def _by_chernoff(plan: Plan, goal: Goal, tail: _Tail, event: Event) -> None:
    """An indicator is at most an exponential. That is proved once, for any rate and excess."""
    rate, excess = terms.variable("rate"), terms.variable("u")
    term = terms.exp(rate * excess) - terms.cases(excess, event.signs, ONE, ZERO)
    values = {rate: tail.rate, excess: event.excess}
    margin = terms.substitute(term, values)
    parts = [tail.cap * margin, tail.cap * event.indicator - tail.target.args[1]]
    goal = plan.apply(goal, "addition", parts=parts, signs=[sg.NONNEGATIVE] * 2)[0] if parts[1] is not ZERO else goal
    if goal.term is not margin:
        goal = plan.apply(goal, "product", factors=[tail.cap, margin], signs=[sg.NONNEGATIVE] * 2)[1]
    plan.generalise(goal, Goal(context([(rate, sg.NONNEGATIVE)]), term, sg.NONNEGATIVE), values)
