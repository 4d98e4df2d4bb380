"""The mean of a random weight times a product of any length, from the mean of the weight or a bound on it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.outcomes import is_fixed_by, joined, mean
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.means.parts import in_order, independences, marked, means, put_outside
from lemmata.checks.prover.means.products import as_one_sum, exponent_of, with_product, with_value_of_sum
from lemmata.checks.prover.means.ranges import ends_of
from lemmata.checks.prover.means.steps import averaged, coefficient
from lemmata.checks.prover.plans import Move, Plan, Progress
from lemmata.checks.prover.sums import totals

NAME, RANK = "products of independent factors", 28


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where = goal.context
    for target in in_order(means(goal.term))[-1:] if goal.signs in (sg.NONNEGATIVE, sg.NULL) else ():
        known, body = target.args[0], _unguarded(target.args[1])
        weight, exponent = exponent_of(body)
        rate = coefficient(goal.term, target)
        if not (rate and any(total.is_random for total in totals(exponent)) and independences(where)):
            continue
        # A fixed weight is left to the method for tails, which finds a rate too.
        is_plain = body is target.args[1] and is_fixed_by(where, weight, known)
        if goal.signs == sg.NONNEGATIVE and (is_plain or not where.shows(rate, sg.NEGATIVE)):
            continue
        if is_fixed_by(where, weight, joined(known, *[fact.args[0] for fact in independences(where)])):
            yield Move(partial(_by_product, goal, target, rate, weight), once=NAME)
        elif goal.signs == sg.NONNEGATIVE:
            for cap in [end for end, side in ends_of(where, weight, known) if side > 0][:1]:
                if not means(put_outside(goal.term, {target: ZERO})):
                    yield Move(partial(_by_product, goal, target, rate, cap), once=NAME)


def _unguarded(body: Term) -> Term:
    return body.args[1] if body.op == "cases" and body.args[2] is ZERO else body


def _by_product(goal: Goal, target: Term, rate: Term, cap: Term, plan: Plan) -> None:
    """The factors have means of 1, or at most that, so the target is the mean of the cap, or at most that."""
    (known, body), signs = target.args, goal.signs
    total, weights, share = next(as_one_sum(goal.context, exponent_of(_unguarded(body))[1]))
    moving = terms.product(pair for pair in terms.factors(cap)[1] if pair[0].is_random)
    scale = cap / moving
    goal, product = with_product(plan, goal, known, moving, total, signs=signs), moving * terms.exp(total)
    gaps = [scale * mean(product, known) - target, mean(moving, known) - mean(product, known)]
    parts = [-rate * gaps[0], -rate * scale * gaps[1], put_outside(goal.term, {target: scale * mean(moving, known)})]
    first = plan.apply(goal, "addition", parts=parts, signs=[signs] * 3)[0]
    pointwise = averaged(plan, first, known, -rate * (scale * marked(product) - marked(body)))
    with_value_of_sum(plan, pointwise, total, weights, share)
