"""Chernoff's bound where the level holds the logarithm of a moment, or of several that are given different things.

Each moment m = E(b | G) gives a term b/m of mean at most 1. If the event makes a weighted sum of their logarithms
large, it makes the same sum of the terms large, by log(x) ≤ x − 1. This is Hölder's inequality and Markov's in one.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms, values
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.outcomes import integrable, mean
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.prover.means.branches import branches
from lemmata.checks.prover.means.events import upper_bound
from lemmata.checks.prover.means.numbers import everywhere
from lemmata.checks.prover.means.parts import in_order, marked, means
from lemmata.checks.prover.means.pieces import as_product, as_sum, by_tangents
from lemmata.checks.prover.means.shares import Share, excess_in, linear_form, shares_in, total_of, with_nulls
from lemmata.checks.prover.means.steps import averaged, bounding, learn, lemma
from lemmata.checks.prover.plans import Move, Plan, Progress

NAME, RANK = "moments in the level", 21


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    for target in in_order(means(goal.term))[::-1] if goal.signs == sg.NONNEGATIVE else ():
        has_moment = any(part.op == "log" and part.uses_law for part in terms.subterms(target.args[1]))
        if has_moment and (bound := upper_bound(goal, target)) and goal.context.shows(bound, sg.POSITIVE):
            yield Move(partial(_by_shares, goal, target, bound), once=NAME)


def _by_shares(goal: Goal, target: Term, bound: Term, plan: Plan) -> None:
    known, body = target.args
    shares = shares_in(everywhere(goal.context, known, body), body, known, bound)
    whole = terms.added(share.rate for share in shares)
    weights = [bound * share.rate / whole for share in shares]
    form = terms.added(weight * marked(share.term) for weight, share in zip(weights, shares)) - marked(body)
    rooms = [ONE - mean(share.term, known) for share in shares]
    spare = [weight * room for weight, room in zip(weights, rooms)]
    gap = bounding(plan, goal, target, bound, 1)[0]
    for share in shares:
        if share.moment is not ONE and not goal.context.is_finite:
            gap = _with_finite_mean(plan, gap, share, known)
    larger = terms.added(weight * mean(share.term, known) for weight, share in zip(weights, shares))
    main, *others = as_sum(plan, gap, [larger - target, *spare])
    for other, weight, room, share in zip(others, weights, rooms, shares):
        _at_most_one(plan, as_product(plan, other, weight, room), share, known)
    for branch in branches(plan, with_nulls(plan, averaged(plan, main, known, form), body), body):
        _in_the_event(plan, branch, goal.context, shares, bound)


def _with_finite_mean(plan: Plan, goal: Goal, share: Share, known: Term) -> Goal:
    given, body = share.moment.args
    inner = mean(share.term, given)
    fact, goal = plan.apply(goal, "always", truth=integrable(share.term, given))
    plan.apply(fact, "dominated", form=share.scale * marked(body), exactly=True)
    if given is known:
        return goal
    fact, goal = plan.apply(goal, "always", truth=values.test(share.factor - inner, sg.NONNEGATIVE))
    _below_its_factor(plan, fact, share)
    fact, goal = lemma(plan, goal, integrable(inner, known), sg.POSITIVE)
    plan.apply(fact, "dominated", form=marked(share.factor), exactly=False)
    fact, goal = lemma(plan, goal, integrable(share.term, known), sg.POSITIVE)
    plan.apply(fact, "tonelli", inner=given)
    return goal


def _at_most_one(plan: Plan, goal: Goal, share: Share, known: Term) -> None:
    """What is left to show is that the mean of the factor is at most 1."""
    if share.moment is ONE:
        _with_weight_outside(plan, goal, share.factor, known)
        return
    given = share.moment.args[0]
    inner = mean(share.term, given)
    if given is not known:
        goal = learn(plan, goal, "tower", body=share.term, outer=known, inner=given)
        outer, size = mean(inner, known), mean(share.factor, known)
        goal = as_sum(plan, goal, [size - outer, outer - mean(share.term, known), ONE - size])[0]
        goal = averaged(plan, goal, known, marked(share.factor) - marked(inner))
    if not goal.is_evident:
        _below_its_factor(plan, goal, share)


def _below_its_factor(plan: Plan, goal: Goal, share: Share) -> None:
    given, body = share.moment.args
    inner = mean(share.term, given)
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


def _in_the_event(plan: Plan, goal: Goal, outside: Context, shares: list[Share], bound: Term) -> None:
    where, whole = goal.context, terms.added(share.rate for share in shares)
    excess = excess_in(where, outside)
    if excess is None:
        return
    sizes = [simplified(where, share.term) for share in shares]
    larger = terms.added(bound * share.rate / whole * x for share, x in zip(shares, sizes))
    weight = factored(larger - simplified(where, goal.term))
    ratios = [bound * size / weight for size in sizes]
    logarithms = terms.added(share.rate * terms.log(ratio) for share, ratio in zip(shares, ratios))
    points = [(weight * share.rate / whole, ratio) for share, ratio in zip(shares, ratios)]
    last = as_product(plan, by_tangents(plan, goal, points, weight / whole * logarithms), weight / whole, logarithms)
    as_sum(plan, last, [excess, total_of(linear_form(simplified(where, logarithms) - excess))])
