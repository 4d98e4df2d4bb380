"""Guesses at the multiples of constraints that make every term of a sum non-negative."""

from __future__ import annotations

from contextlib import suppress
from itertools import permutations
from typing import NamedTuple

from flint import fmpq

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.normal import normal
from lemmata.checks.kernel.polynomials import expanded, factored
from lemmata.checks.kernel.support import Rejected, require
from lemmata.checks.kernel.terms import HALF, ZERO, Term
from lemmata.checks.prover.contact import simple_between
from lemmata.checks.prover.solving import grouped, linear_parts
from lemmata.checks.prover.sums import (
    Constraint,
    Range,
    arrays,
    constraints,
    generic,
    has_cases,
    interior,
    span_of,
    totals,
)

Multipliers = dict[Constraint, Term]
# How two laws may share the tangent plane's height. Pinsker's inequality needs a third.
_SHARES = (fmpq(1), fmpq(0), HALF, fmpq(1, 3), fmpq(2, 3))


class Tangent(NamedTuple):
    """A goal's term as Σ weight·total + height, with the weights taken at the sums' own values."""

    span: Range
    weights: dict[Term, Term]
    height: Term


def tangent_of(goal: Goal) -> Tangent:
    term = goal.term
    require(totals(term) and not has_cases(term), "there is no tangent")
    span = span_of(max(totals(term), key=lambda total: total.size))
    sums = [total for total in totals(term) if span_of(total) == span]
    names = {total: terms.variable(f"%{place}") for place, total in enumerate(sums)}
    back, named = {name: total for total, name in names.items()}, terms.substitute(term, names)
    weights = {total: terms.substitute(factored(derivative(named, name)), back) for total, name in names.items()}
    height = normal(goal.context, term - terms.added(total * weight for total, weight in weights.items()))
    return Tangent(span, weights, height)


def inner_totals(goal: Goal) -> list[Term]:
    """Those that stand inside another sum and are the same at each of its indices."""
    inside = [part for total in totals(goal.term) for part in totals(terms.opened(total)[1]) if part.free <= total.free]
    return list(dict.fromkeys(inside))


def laws_for(goal: Goal, tangent: Tangent) -> list[Constraint]:
    """The constraints with a positive value. Any positive sum serves too, once it is divided by itself."""
    inner, i = generic(goal, tangent.span)
    masses = [*[total for total in tangent.weights if "entry" in terms.body_at(total, i).op], *inner_totals(goal)]
    laws = constraints(goal.context, tangent.span, arrays(goal.term)) + [
        Constraint(total, total)
        for total in dict.fromkeys(masses)
        if span_of(total) == tangent.span and inner.shows(terms.body_at(total, i), sg.NONNEGATIVE)
    ]
    return [law for law in laws if goal.context.shows(law.value, sg.POSITIVE)]


def multipliers_for(goal: Goal, tangent: Tangent, laws: list[Constraint], height: Term) -> list[Multipliers]:
    """Ways to spread `height` over one law, or over two with a multiple of their difference added."""
    inner, i = generic(goal, tangent.span)
    parts = [weight * terms.body_at(total, i) for total, weight in tangent.weights.items()]
    body = interior(inner, terms.added(parts), i)
    options = [{law: height / law.value} for law in laws]
    options += _by_count(tangent, laws, height)
    for first, second in permutations(laws, 2):
        amounts = []
        if "entry" in first.body(i).op and laws.index(first) < laws.index(second):
            with suppress(Rejected):
                shift = _touching_shift(inner, body, i, first, second)
                amounts += [shift + height * share for share in _SHARES]
        if "entry" in first.body(i).op and (
            plain := grouped(expanded(body), lambda base: i in base.free).get(second.body(i))
        ):
            amounts.append(height + plain * second.value)  # The second law then cancels its own part of the body.
        options += [{first: amount / first.value, second: (height - amount) / second.value} for amount in amounts]
    kept = [
        {law: factored(times) for law, times in option.items() if factored(times) is not ZERO}
        for option in options or [{}]
    ]
    return list({tuple(option.items()): option for option in kept}.values())


def _by_count(tangent: Tangent, laws: list[Constraint], height: Term) -> list[Multipliers]:
    """What grows with the number of terms is shared equally among them, and the rest goes to one law."""
    count = next((law for law in laws if not law.total and law.value.op == "integer"), None)
    parts = count and linear_parts(tangent.height, count.value)
    if not (count and parts):
        return []
    share, rest = parts
    return [{count: share}] if height is ZERO else [{count: share, law: rest / law.value} for law in laws if law.total]


def _touching_shift(inner: Context, body: Term, i: Term, first: Constraint, second: Constraint) -> Term:
    """The multiple of (first − second) that makes a term stationary where the two laws agree."""
    x, other = terms.variable("%x"), second.body(i) / second.value
    corners = {part: (part.args[1] + part.args[2]) / 2 for part in terms.subterms(body) if part.op == "cases"}
    smooth = terms.substitute(terms.substitute(body, corners), {first.body(i): x})
    rate = terms.substitute(derivative(smooth, x), {x: other * first.value})
    rate = normal(inner.assume(other, sg.POSITIVE), rate * first.value)
    # A slope that varies with another bounded entry is met halfway.
    boxes = {entry: inner.box[entry] for entry in terms.atoms(rate) if "entry" in entry.op}
    middles = {entry: (box.low + box.high) / 2 for entry, box in boxes.items() if box.bounded}
    rate = terms.substitute(
        rate, {entry: simple_between(middle - 1e-30, middle + 1e-30) for entry, middle in middles.items()}
    )
    return ZERO if i in rate.free or rate is terms.UNDEFINED else -rate
