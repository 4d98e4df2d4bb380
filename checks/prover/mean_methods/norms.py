"""Hölder's inequality for an event under a density L: P ≤ E(‖L‖)·q^(1 − 1/a).

Here ‖L‖ is E(L^a | G)^(1/a), and the event has a probability of at most q given G.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.outcomes import mean
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.means.branches import branches
from lemmata.checks.prover.means.events import upper_bound
from lemmata.checks.prover.means.parts import is_random_leaf, marked, means, nested_means
from lemmata.checks.prover.means.pieces import as_product, as_sum
from lemmata.checks.prover.means.shares import Share
from lemmata.checks.prover.means.steps import averaged, bounding
from lemmata.checks.prover.means.unit_means import at_most_one, by_logarithms, by_shares, rare_given
from lemmata.checks.prover.plans import Move, Plan, Progress

NAME, RANK = "Hölder's inequality", 18


class _Norm(NamedTuple):
    """`size` is the mean of `moment` to the power 1/`order`, and `moment` is a conditional mean of density^order."""

    size: Term
    moment: Term
    density: Term
    order: Term


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    for norm in filter(None, map(_norm, nested_means(goal.term))) if goal.signs == sg.NONNEGATIVE else ():
        if goal.term is norm.size - 1:
            yield Move(partial(_at_least_one, goal, norm))
        targets = [own for own in means(goal.term) if own is not norm.size]
        for target in targets if len(targets) == 1 else ():
            event = _where_positive(target.args[1]) / norm.density
            if terms.is_truth(event) and (bound := upper_bound(goal, target)):
                yield Move(partial(_by_holder, goal, norm, target, event, bound), once=NAME)


def _where_positive(body: Term) -> Term:
    return body.args[1] if body.op == "cases" and body.args[2] is ZERO else body


def _power(body: Term) -> tuple[Term, Term] | None:
    """The base and the exponent of a power that is 0 where its base is."""
    power = _where_positive(body)
    if power is body or power.op != "exp":
        return None
    exponent = power.args[0] / terms.log(body.args[0])
    return None if exponent.is_random else (body.args[0], exponent)


def _norm(size: Term) -> _Norm | None:
    outer = _power(size.args[1])
    inner = _power(outer[0].args[1]) if outer and outer[0].op == "mean" else None
    if outer and inner and is_random_leaf(inner[0]) and outer[1] * inner[1] is ONE:
        return _Norm(size, outer[0], *inner)
    return None


def _at_least_one(goal: Goal, norm: _Norm, plan: Plan) -> None:
    mass = mean(norm.density, norm.size.args[0])
    _by_holder(as_sum(plan, goal, [norm.size - mass, mass - 1])[0], norm, mass, ONE, norm.size, plan)


def _by_holder(goal: Goal, norm: _Norm, target: Term, event: Term, bound: Term, plan: Plan) -> None:
    (known, body), rate = norm.size.args, (norm.order - 1) / norm.order
    c = ZERO if bound is norm.size else (terms.log(norm.size) - terms.log(bound)) / rate
    rare = terms.exp(c) * body * event / norm.size
    shares = [Share(ONE / norm.order, body / norm.size, norm.moment), Share(rate, rare)]
    gap = goal if bound is norm.size else bounding(plan, goal, target, bound, 1)[0]
    pointwise, (first, second) = by_shares(plan, gap, target, bound, shares)
    at_most_one(plan, first, shares[0], known)
    if event is not ONE:
        whole = terms.exp(c) * mean(body * event, known)
        linear, left = as_sum(plan, second, [whole / norm.size - mean(rare, known), (norm.size - whole) / norm.size])
        averaged(plan, linear, known, terms.exp(c) * marked(body * event) / norm.size - marked(rare))
        left = as_product(plan, left, ONE / norm.size, norm.size - whole)
        rare_given(plan, left, (known, norm.moment.args[0]), body, event, c)
    for branch in branches(plan, pointwise, norm.density * event):
        last = by_logarithms(plan, branch, shares, bound)
        plan.rewrite(last, simplified(last.context, last.term))
