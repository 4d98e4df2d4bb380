"""An event that is rare under one law is rare under any law close to it: c·P ≤ KL + log 2 if Q ≤ exp(−c)."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.outcomes import given, mean
from lemmata.checks.kernel.polynomials import expanded
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.means.branches import branches
from lemmata.checks.prover.means.events import upper_bound
from lemmata.checks.prover.means.parts import closed, is_random_leaf, marked, means, nested_means
from lemmata.checks.prover.means.pieces import as_product, as_sum, by_tangents, with_positive_means
from lemmata.checks.prover.means.steps import averaged, bounding, lemma
from lemmata.checks.prover.means.unit_means import rare_given
from lemmata.checks.prover.plans import Move, Plan, Progress

NAME, RANK = "rare events", 34


class _Divergence(NamedTuple):
    """`info` is the mean of weight·log(weight/reference) where `guard` is positive. The weight is 0 elsewhere."""

    info: Term
    guard: Term
    weight: Term
    reference: Term

    @property
    def density(self) -> Term:
        return self.guard if self.weight is self.guard else terms.cases(self.guard, sg.POSITIVE, self.weight, ZERO)


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    for found in filter(None, map(_divergence, nested_means(goal.term))) if goal.signs == sg.NONNEGATIVE else ():
        if goal.term is found.info:
            yield Move(partial(_not_negative, goal, found))
        events = {target: event for target in means(goal.term) if (event := _event(goal.context, found, target))}
        for target, event in events.items() if len(events) == 1 else ():
            if (bound := upper_bound(goal, target)) and not _grows_linearly(event, found.info):
                yield Move(partial(_by_rarity, goal, found, target, event, bound), once=NAME)


def _divergence(info: Term) -> _Divergence | None:
    body = info.args[1]
    if body.op != "cases" or not is_random_leaf(guard := body.args[0]) or body.args[2] is not ZERO:
        return None
    while body.op == "cases" and body.args[2] is ZERO:
        body = body.args[1]
    for base, power in terms.factors(body)[1]:
        if power == 1 and dict(terms.summands(base)[1]).get(terms.log(guard)) == 1:
            weight = body / base
            reference = weight / terms.exp(expanded(base))
            return None if guard in terms.subterms(reference) else _Divergence(info, guard, weight, reference)
    return None


def _event(where: Context, found: _Divergence, target: Term) -> Term | None:
    """Its indicator, if the target is the probability of one under the density."""
    known, body = target.args
    guarded = body.args[1] if body.op == "cases" and body.args[0] is found.guard else body
    event = guarded / found.weight
    is_event = known is found.info.args[0] and terms.is_truth(event) and event.is_random
    return event if is_event and not defined(given(where, known), event) else None


def _grows_linearly(event: Term, info: Term) -> bool:
    """Such a level is met by an exponential moment of the event's own term."""
    return any(terms.factors(part)[1].count((info, 1)) for part, _ in terms.summands(expanded(event.args[0]))[1])


def _not_negative(goal: Goal, found: _Divergence, plan: Plan) -> None:
    known, body = found.info.args
    form = marked(body) - marked(found.density) + marked(found.reference)
    goal = _with_masses(plan, goal, found)
    main = as_sum(plan, goal, [closed(form, known), mean(found.density, known) - mean(found.reference, known)])[0]
    for branch in branches(plan, averaged(plan, main, known, form)):
        by_tangents(plan, branch, [(found.weight, found.reference / found.weight)], ZERO)


def _with_masses(plan: Plan, goal: Goal, found: _Divergence) -> Goal:
    goal = with_positive_means(plan, goal)
    for density, signs in ((found.density, sg.NULL), (found.reference, sg.NONNEGATIVE)):
        goal = plan.have(goal, ONE - mean(density, found.info.args[0]), signs)
    return goal


def _by_rarity(goal: Goal, found: _Divergence, target: Term, event: Term, bound: Term, plan: Plan) -> None:
    (known, body), log_two, reference = found.info.args, terms.log(terms.number(2)), found.reference
    nonnegative, goal = lemma(plan, _with_masses(plan, goal, found), found.info, sg.NONNEGATIVE)
    if not nonnegative.is_evident:
        _not_negative(nonnegative, found, plan)
    c = (found.info + log_two) / bound
    form = marked(body) - c * marked(target.args[1]) + (log_two - 1) * marked(found.density)
    form += (marked(reference) + terms.exp(c) * marked(reference * event)) / 2
    mass, rare = mean(reference, known), terms.exp(c) * mean(reference * event, known)
    gap = as_product(plan, bounding(plan, goal, target, bound, 1)[0], ONE / c, found.info + log_two - c * target)
    parts = [closed(form, known), mass - rare, (log_two - 1) * (ONE - mean(found.density, known)), ONE - mass]
    main, rarity, *_ = as_sum(plan, gap, [parts[0], parts[1] / 2, *parts[2:]])
    for branch in branches(plan, averaged(plan, main, known, form), found.guard * event):
        occurs = simplified(branch.context, event)
        x = reference * terms.exp(c * occurs) / (found.weight * 2)
        by_tangents(plan, branch, [(found.weight, x)], reference * occurs / 2)
    finer = reference.args[0] if reference.op == "mean" else known
    rare_given(plan, as_product(plan, rarity, ONE / 2, parts[1]), (known, finer), reference, event, c)
