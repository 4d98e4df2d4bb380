"""Chernoff's bound where the level holds the logarithm of a moment, or of several that are given different things.

Each moment m = E(b | G) gives a term b/m of mean at most 1. If the event makes a weighted sum of their logarithms
large, it makes the same sum of the terms large, by log(x) ≤ x − 1. This is Hölder's inequality and Markov's in one.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.outcomes import includes, is_fixed_by, mean
from lemmata.checks.kernel.polynomials import expanded, factored
from lemmata.checks.kernel.support import Rejected, require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.means.branches import branches
from lemmata.checks.prover.means.events import upper_bound
from lemmata.checks.prover.means.numbers import everywhere
from lemmata.checks.prover.means.parts import in_order, marked, means
from lemmata.checks.prover.means.pieces import as_product, as_sum, by_tangents
from lemmata.checks.prover.means.steps import averaged, bounding, learn
from lemmata.checks.prover.plans import Move, Plan, Progress, Sketch
from lemmata.checks.prover.solving import grouped

NAME, RANK = "moments in the level", 21
# A sum, by the parts that are no mere coefficients.
Linear = dict[Term, Term]


class _Share(NamedTuple):
    """A term that should have a mean of at most 1: `factor`, times the body of `moment` over that moment."""

    rate: Term
    factor: Term
    moment: Term = ONE

    @property
    def scale(self) -> Term:
        return self.factor * terms.cases(self.moment, sg.POSITIVE, ONE / self.moment, ZERO)

    @property
    def term(self) -> Term:
        return self.factor if self.moment is ONE else self.scale * self.moment.args[1]


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    for target in in_order(means(goal.term))[::-1] if goal.signs == sg.NONNEGATIVE else ():
        has_moment = any(part.op == "log" and part.uses_law for part in terms.subterms(target.args[1]))
        if has_moment and (bound := upper_bound(goal, target)) and goal.context.shows(bound, sg.POSITIVE):
            yield Move(partial(_by_shares, goal, target, bound), once=NAME)


def _by_shares(goal: Goal, target: Term, bound: Term, plan: Plan) -> None:
    known, body = target.args
    shares = _shares(everywhere(goal.context, known, body), body, known, bound)
    whole = terms.added(share.rate for share in shares)
    weights = [bound * share.rate / whole for share in shares]
    form = terms.added(weight * marked(share.term) for weight, share in zip(weights, shares)) - marked(body)
    rooms = [ONE - mean(share.term, known) for share in shares]
    spare = [weight * room for weight, room in zip(weights, rooms)]
    gap = bounding(plan, goal, target, bound, 1)[0]
    larger = terms.added(weight * mean(share.term, known) for weight, share in zip(weights, shares))
    main, *others = as_sum(plan, gap, [larger - target, *spare])
    for other, weight, room, share in zip(others, weights, rooms, shares):
        _at_most_one(plan, as_product(plan, other, weight, room), share, known)
    for branch in branches(plan, averaged(plan, main, known, form), body):
        _in_the_event(plan, branch, goal.context, shares, bound)


def _shares(where: Context, body: Term, known: Term, bound: Term) -> list[_Share]:
    """Found in the first branch whose condition holds a moment."""
    for branch in branches(Sketch(), Goal(where, -body, sg.NONNEGATIVE), body):
        if excess := _excess(branch.context, where):
            return _shares_of(branch.context, simplified(branch.context, -branch.term), _linear(excess), known, bound)
    raise Rejected("no level holds a moment")


def _excess(inside: Context, outside: Context) -> Term | None:
    """What the event keeps above zero."""
    for fact in in_order(fact for fact in inside.facts if fact not in outside.facts)[::-1]:
        if fact.op == "+" and any(part.op == "log" and part.uses_law for part in terms.subterms(fact)):
            return fact if inside.shows(fact, sg.NONNEGATIVE) else -fact
    return None


def _shares_of(where: Context, weight: Term, rest: Linear, known: Term, bound: Term) -> list[_Share]:
    shares = []
    for key in in_order(rest)[::-1]:
        if key.op == "log" and _is_moment(where, key.args[0], weight, known) and key in rest:
            moment, rate = key.args[0], -rest[key]
            inner = next(branches(Sketch(), Goal(where, -moment.args[1], sg.NONNEGATIVE)), None)
            if inner and where.shows(rate, sg.POSITIVE):
                ratio = simplified(inner.context, -inner.term) / weight / moment
                rest = _linear(_total(rest) - rate * simplified(inner.context, terms.log(ratio)))
                shares.append(_Share(rate, ONE, moment))
    require(shares, "no level holds a moment")
    if weight.is_random and (rate := -rest.get(terms.log(weight), ZERO)) is not ZERO:
        # What is left is a ratio to the weight. The confidence and the constants are no part of it.
        own = {key: value for key, value in rest.items() if key.is_random or key.free - bound.free}
        return [*shares, _Share(rate, weight * _exponential(where, own, rate))]
    for place, (rate, _, moment) in enumerate(shares):
        given = moment.args[0]
        own = {key: value for key, value in rest.items() if key.is_random and is_fixed_by(where, key, given)}
        if given is not known:
            shares[place] = _Share(rate, _exponential(where, own, rate), moment)
            rest = {key: value for key, value in rest.items() if key not in own}
    return shares


def _is_moment(where: Context, part: Term, weight: Term, known: Term) -> bool:
    """A mean under the same weight."""
    leaves = {x for x in weight.free if x.is_random and not is_fixed_by(where, x, known)}
    if part.op != "mean" or not includes(where, part.args[0], known):
        return False
    return leaves <= set(terms.subterms(part.args[1])) and part.args[1] is not weight


def _linear(term: Term) -> Linear:
    groups = grouped(expanded(term), lambda base: base.is_random or base.uses_law or base.op == "log")
    return {key: own for key, value in groups.items() if (own := factored(value)) is not ZERO}


def _total(linear: Linear) -> Term:
    return terms.added(key * value for key, value in linear.items())


def _exponential(where: Context, linear: Linear, rate: Term) -> Term:
    return terms.exp(expanded(terms.added(key * factored(value / rate) for key, value in linear.items())))


def _at_most_one(plan: Plan, goal: Goal, share: _Share, known: Term) -> None:
    """What is left to show is that the mean of the factor is at most 1."""
    if share.moment is ONE:
        _with_weight_outside(plan, goal, share.factor, known)
        return
    given, body = share.moment.args
    inner = mean(share.term, given)
    if given is not known:
        goal = learn(plan, goal, "tower", body=share.term, outer=known, inner=given)
        outer, size = mean(inner, known), mean(share.factor, known)
        goal = as_sum(plan, goal, [size - outer, outer - mean(share.term, known), ONE - size])[0]
        goal = averaged(plan, goal, known, marked(share.factor) - marked(inner))
    parts = [share.scale * share.moment - inner, share.factor - share.scale * share.moment]
    equation, rest = plan.apply(goal, "addition", parts=parts, signs=[sg.NULL, sg.NONNEGATIVE])
    averaged(plan, equation, given, share.scale * marked(body) - marked(share.term))
    plan.easier.update(branches(plan, rest))


def _with_weight_outside(plan: Plan, goal: Goal, body: Term, known: Term) -> None:
    """A body that is divided by a mean is likely to have that mean."""
    for base, power in terms.factors(body)[1]:
        if base.op == "mean" and power == -1 and base.args[0] is known:
            size = mean(body * base, known)
            first, second = as_sum(plan, goal, [size / base - mean(body, known), (base - size) / base])
            averaged(plan, first, known, marked(body * base) / base - marked(body))
            plan.have(as_product(plan, second, ONE / base, base - size), base - size, sg.NULL)
            return


def _in_the_event(plan: Plan, goal: Goal, outside: Context, shares: list[_Share], bound: Term) -> None:
    where, whole = goal.context, terms.added(share.rate for share in shares)
    excess = _excess(where, outside)
    if excess is None:
        return
    sizes = [simplified(where, share.term) for share in shares]
    weight = factored(
        terms.added(bound * share.rate / whole * x for share, x in zip(shares, sizes)) - simplified(where, goal.term)
    )
    ratios = [bound * size / weight for size in sizes]
    logarithms = terms.added(share.rate * terms.log(ratio) for share, ratio in zip(shares, ratios))
    points = [(weight * share.rate / whole, ratio) for share, ratio in zip(shares, ratios)]
    last = as_product(plan, by_tangents(plan, goal, points, weight / whole * logarithms), weight / whole, logarithms)
    as_sum(plan, last, [excess, _total(_linear(simplified(where, logarithms) - excess))])
