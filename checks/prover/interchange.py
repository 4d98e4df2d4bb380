"""The steps that change the order of two sums."""

from __future__ import annotations

from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.support import Rejected, require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.solving import by_powers, linear_parts
from lemmata.checks.prover.sums import Range, by_terms, span_of, totals


class Interchange(NamedTuple):
    """`total`, with all of its term under the inner sum, is `by_rows`. In the other order that is `by_columns`."""

    total: Term
    by_rows: Term
    by_columns: Term
    # The term of `total` at `row` is Σ weight·(an inner sum).
    row: Term
    weights: dict[Term, Term]


def interchange(where: Context, total: Term, inner: Term | None = None) -> Interchange:
    """For Σᵢ Σₖ wₖ(i)·Σⱼ fₖ(i, j), whose inner sums have one range. Raises Rejected for any other sum.

    In a product of sums, `inner` names the one to go outside, as `terms.opened(total, where.free)` has it.
    """
    i, body = terms.opened(total, where.free)
    weights = _weights(body, [inner] if inner else [own for own in totals(body) if i in own.free])
    span = span_of(next(iter(weights)))
    j = terms.fresh(where.free | total.free | {i}, integer=True)
    cell = terms.added(weight * terms.body_at(own, j) for own, weight in weights.items())
    outside, inside = _turned(i, span_of(total), j, span)
    by_rows = terms.binder("total", i, *span_of(total), terms.binder("total", j, *span, cell))
    by_columns = terms.binder("total", j, *outside, terms.binder("total", i, *inside, cell))
    return Interchange(total, by_rows, by_columns, i, weights)


def swapped(plan: Plan, goal: Goal, change: Interchange) -> Goal:
    """The goal with `by_columns` in place of `total`. Nothing else is left to show, but that terms are defined."""
    total, by_rows, by_columns, index, weights = change
    if by_rows is not total:
        equation, goal = plan.apply(goal, "replace", old=total, new=by_rows, in_hypotheses=False)
        row = by_terms(plan, equation, {total: ONE, by_rows: -ONE}, {}, sg.NULL)
        whole = terms.body_at(by_rows, index)
        inner = {**weights, whole: weights.get(whole, ZERO) - ONE}
        plan.easier.add(by_terms(plan, row, inner, {}, sg.NULL))
    return plan.apply(goal, "swap", total=by_rows, other=by_columns)[0]


def _weights(body: Term, sums: list[Term]) -> dict[Term, Term]:
    """The body as Σ weight·sum, with nothing left over."""
    require(len(set(map(span_of, sums))) == 1, "the inner sums have no one range")
    weights = {}
    for own in sums:
        powers = by_powers(body, own)
        require(powers.keys() <= {own, ONE}, "the term is not linear in its sums")
        body = powers.get(ONE, ZERO)
        if own in powers:
            weights[own] = powers[own]
    require(weights and body is ZERO, "a part of the term is outside the inner sums")
    return weights


def _turned(i: Term, rows: Range, j: Term, columns: Range) -> tuple[Range, Range]:
    """The range of j, and that of i for each j. One end of j's may be i plus a constant, as in a triangle."""
    (first, last), (low, high) = rows, columns
    if i not in low.free | high.free:
        return columns, rows
    moving, fixed = (low, high) if i in low.free else (high, low)
    parts = linear_parts(moving, i)
    if not parts or parts[0] is not ONE or i in fixed.free:
        raise Rejected("the pairs form neither a rectangle nor a triangle")
    offset = parts[1]
    if moving is low:
        return (first + offset, high), (first, j - offset)
    return (low, last + offset), (j - offset, last)
