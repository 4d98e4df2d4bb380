"""The moments in the level of an event, and the share of the event's excess that each accounts for."""

from __future__ import annotations

from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.outcomes import includes, is_fixed_by
from lemmata.checks.kernel.polynomials import expanded, factored
from lemmata.checks.kernel.support import Rejected, require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.means.branches import branches
from lemmata.checks.prover.means.parts import in_order, nested_means
from lemmata.checks.prover.means.steps import learn
from lemmata.checks.prover.plans import Plan, Sketch
from lemmata.checks.prover.solving import grouped

# A sum, by the parts that are no mere coefficients.
Linear = dict[Term, Term]


class Share(NamedTuple):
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


def with_nulls(plan: Plan, goal: Goal, body: Term) -> Goal:
    """A mean is positive wherever its body is. On a finite space that is evident."""
    for own in [] if goal.context.is_finite else in_order(nested_means(body)):
        known, inner = own.args
        if goal.context.elsewhere.shows(inner, sg.NONNEGATIVE):
            goal = learn(plan, goal, "null", body=inner, known=known)
    return goal


def shares_in(where: Context, body: Term, known: Term, bound: Term) -> list[Share]:
    """Found in the first branch whose condition holds a moment."""
    for branch in branches(Sketch(), with_nulls(Sketch(), Goal(where, -body, sg.NONNEGATIVE), body), body):
        if excess := excess_in(branch.context, where):
            return _shares_of(
                branch.context, simplified(branch.context, -branch.term), linear_form(excess), known, bound
            )
    raise Rejected("no level holds a moment")


def excess_in(inside: Context, outside: Context) -> Term | None:
    """What the event keeps above zero."""
    for fact in in_order(fact for fact in inside.facts if fact not in outside.facts)[::-1]:
        if fact.op == "+" and any(part.op == "log" and part.uses_law for part in terms.subterms(fact)):
            return fact if inside.shows(fact, sg.NONNEGATIVE) else -fact
    return None


def _shares_of(where: Context, weight: Term, rest: Linear, known: Term, bound: Term) -> list[Share]:
    shares = []
    for key in in_order(rest)[::-1]:
        if key.op == "log" and _is_moment(where, key.args[0], weight, known) and key in rest:
            moment, rate = key.args[0], -rest[key]
            inner = next(branches(Sketch(), Goal(where, -moment.args[1], sg.NONNEGATIVE)), None)
            if inner and where.shows(rate, sg.POSITIVE):
                ratio = simplified(inner.context, -inner.term) / weight / moment
                rest = linear_form(total_of(rest) - rate * simplified(inner.context, terms.log(ratio)))
                shares.append(Share(rate, ONE, moment))
    require(shares, "no level holds a moment")
    if weight.is_random and (rate := -rest.get(terms.log(weight), ZERO)) is not ZERO:
        # What is left is a ratio to the weight. The confidence and the constants are no part of it.
        own = {key: value for key, value in rest.items() if key.is_random or key.free - bound.free}
        return [*shares, Share(rate, weight * _exponential(where, own, rate))]
    for place, (rate, _, moment) in enumerate(shares):
        given = moment.args[0]
        own = {key: value for key, value in rest.items() if key.is_random and is_fixed_by(where, key, given)}
        if given is not known:
            shares[place] = Share(rate, _exponential(where, own, rate), moment)
            rest = {key: value for key, value in rest.items() if key not in own}
    return shares


def _is_moment(where: Context, part: Term, weight: Term, known: Term) -> bool:
    """A mean under the same weight."""
    leaves = {x for x in weight.free if x.is_random and not is_fixed_by(where, x, known)}
    if part.op != "mean" or not includes(where, part.args[0], known):
        return False
    return leaves <= set(terms.subterms(part.args[1])) and part.args[1] is not weight


def linear_form(term: Term) -> Linear:
    groups = grouped(expanded(term), lambda base: base.is_random or base.uses_law or base.op == "log")
    return {key: own for key, value in groups.items() if (own := factored(value)) is not ZERO}


def total_of(linear: Linear) -> Term:
    return terms.added(key * value for key, value in linear.items())


def _exponential(where: Context, linear: Linear, rate: Term) -> Term:
    return terms.exp(expanded(terms.added(key * factored(value / rate) for key, value in linear.items())))
