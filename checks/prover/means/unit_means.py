"""A probability is at most δ if, in its event, some terms of mean at most 1 have an average of at least 1/δ."""

from __future__ import annotations

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms, values
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.outcomes import integrable, mean
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.prover.means.branches import branches
from lemmata.checks.prover.means.parts import closed, marked
from lemmata.checks.prover.means.pieces import as_product, as_sum, by_tangents
from lemmata.checks.prover.means.shares import Share
from lemmata.checks.prover.means.steps import averaged, learn, lemma
from lemmata.checks.prover.plans import Plan


def by_shares(plan: Plan, goal: Goal, target: Term, bound: Term, shares: list[Share]) -> tuple[Goal, list[Goal]]:
    """For the goal that the target is at most the bound: the goal at one outcome, and that each mean is at most 1."""
    (known, body), whole = target.args, terms.added(share.rate for share in shares)
    for share in shares:
        if share.moment is not ONE and not goal.context.is_finite:
            goal = _with_finite_mean(plan, goal, share, known)
    weights = [bound * share.rate / whole for share in shares]
    form = terms.added(weight * marked(share.term) for weight, share in zip(weights, shares)) - marked(body)
    rooms = [ONE - mean(share.term, known) for share in shares]
    main, *others = as_sum(plan, goal, [closed(form, known), *[weight * room for weight, room in zip(weights, rooms)]])
    return averaged(plan, main, known, form), [as_product(plan, *own) for own in zip(others, weights, rooms)]


def by_logarithms(plan: Plan, goal: Goal, shares: list[Share], bound: Term) -> Goal:
    """In the event, by log(x) ≤ x − 1. Gives the goal that the same average of logarithms is not negative."""
    where, whole = goal.context, terms.added(share.rate for share in shares)
    sizes = [simplified(where, share.term) for share in shares]
    larger = terms.added(bound * share.rate / whole * x for share, x in zip(shares, sizes))
    weight = factored(larger - simplified(where, goal.term))
    ratios = [bound * size / weight for size in sizes]
    logarithms = terms.added(share.rate * terms.log(ratio) for share, ratio in zip(shares, ratios))
    points = [(weight * share.rate / whole, ratio) for share, ratio in zip(shares, ratios)]
    return as_product(plan, by_tangents(plan, goal, points, weight / whole * logarithms), weight / whole, logarithms)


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


def at_most_one(plan: Plan, goal: Goal, share: Share, known: Term) -> None:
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


def rare_given(plan: Plan, goal: Goal, bars: tuple[Term, Term], reference: Term, event: Term, c: Term) -> None:
    """For the goal E(reference) ≥ exp(c)·E(reference·event). Leaves that P(event | finer bar) ≤ exp(−c)."""
    (known, finer), scale = bars, terms.exp(c)
    if finer is not known:
        inner, whole = mean(reference * event, finer), mean(reference * event, known)
        goal = learn(plan, goal, "tower", body=reference * event, outer=known, inner=finer)
        parts = [mean(reference, known) - scale * mean(inner, known), scale * (mean(inner, known) - whole)]
        goal = averaged(plan, as_sum(plan, goal, parts)[0], known, marked(reference) - scale * marked(inner))
        chance = reference * mean(event, finer)
        goal, equation = as_sum(plan, goal, [reference - scale * chance, scale * (chance - inner)])
        averaged(plan, equation, finer, scale * (reference * marked(event) - marked(reference * event)))
    if reference is ONE or finer is not known:
        as_product(plan, goal, reference * scale, terms.exp(-c) - mean(event, finer))
