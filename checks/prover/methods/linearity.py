"""Write a sum in terms of others, by linearity."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice, permutations
from typing import Any

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.normal import normal
from lemmata.checks.kernel.polynomials import expanded, factored
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.plans import Move, Plan, Progress, one_step
from lemmata.checks.prover.solving import grouped, solutions
from lemmata.checks.prover.sums import (
    Constraint,
    arrays,
    by_terms,
    constraints,
    everything_in,
    generic,
    has_cases,
    interior,
    span_of,
    totals,
)

NAME, RANK = "linearity of sums", 23


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, sums = goal.context, totals(goal.term)
    for total in sums:
        values = [law.value for law in constraints(where, span_of(total), arrays(total)) if law.total is total]
        for value in [ZERO] if where.shows(total, sg.NULL) else values:
            yield one_step(goal, "replace", old=total, new=value, in_hypotheses=False, final=True)
    yield from islice(_relations(goal), 1)
    yield from islice(_expansions(goal), 1)
    yield from _exhausted(goal) if sums else ()
    vanishing = [fact for fact in where.facts if fact.op == "total" and where.shows(fact, sg.NULL)]
    for total in sums if vanishing else ():
        for weights in [*_where_zero(goal, total, vanishing[0])] or [{}]:
            yield Move(partial(_replace, goal, total, weights))


def _exhausted(goal: Goal) -> Iterator[Move]:
    """Two sums with one value, one termwise above the other, differ by a sum whose terms are all 0."""
    span = span_of(totals(goal.term)[0])
    known = [law for law in constraints(goal.context, span, arrays(goal.term)) if law.total]
    for above, below in [(a, b) for a, b in permutations(known, 2) if a.value is b.value]:
        inner, i = generic(goal, span)
        excess = factored(above.body(i) - below.body(i))
        total = terms.binder("total", i, *span, excess)
        if inner.shows(excess, sg.NONNEGATIVE) and not goal.context.shows(total, sg.NULL):
            yield Move(partial(_have_vanishing, goal, total, {above: -ONE, below: ONE}))


def _have_vanishing(goal: Goal, total: Term, multipliers: Mapping[Constraint, Term], plan: Plan) -> None:
    equation, _ = plan.apply(goal, "have", term=total, signs=sg.NULL)
    by_terms(plan, equation, {total: ONE}, multipliers, sg.NULL)


def _relations(goal: Goal) -> Iterator[Move]:
    """One sum in terms of the others that are in sight, the longest first."""
    where = goal.context
    bounded = [
        other for fact, signs in where.facts.items() for other in totals(fact) if signs != sg.NULL or fact is other
    ]
    present = list(dict.fromkeys([*totals(goal.term), *bounded]))
    for total in sorted((other for other in present if not where.shows(other, sg.NULL)), key=lambda other: -other.size):
        others = [other for other in present if span_of(other) == span_of(total) and total not in everything_in(other)]
        known = [*[Constraint(other, other) for other in others], *constraints(where, span_of(total), arrays(*present))]
        if (weights := _in_terms_of(goal, total, known)) is not None:
            yield Move(partial(_replace, goal, total, weights))


def _expansions(goal: Goal) -> Iterator[Move]:
    """A sum multiplied out. That seldom helps, unless it brings another sum outside."""
    for total in totals(goal.term):
        parts, (low, high) = _parts(goal, total), span_of(total)
        if list(parts.values()) == [ONE] or has_cases(terms.opened(total)[1]):
            continue
        _, i = generic(goal, (low, high))
        laws = {law.body(i): law for law in constraints(goal.context, (low, high), arrays(total))}
        basic = {key: terms.binder("total", i, low, high, key) for key in parts}
        weights = {laws.get(key) or Constraint(basic[key], basic[key]): weight for key, weight in parts.items()}
        helps = len(parts) == 1 or goal.signs == sg.NULL or any(weight.height for weight in parts.values())
        yield Move(partial(_replace, goal, total, weights), 0 if helps else 2)


def _where_zero(goal: Goal, total: Term, vanishing: Term) -> Iterator[dict[Constraint, Term]]:
    """What a sum becomes once each term of another is zero, for each way in which a term can be."""
    inner, i = generic(goal, span_of(total))
    body, zero = terms.body_at(total, i), interior(inner, terms.body_at(vanishing, i), i)
    for entry in [part for part in terms.subterms(zero) if "entry" in part.op]:
        for value in solutions(zero, entry):
            rest = normal(inner, terms.substitute(body, {entry: value}))
            left = terms.binder("total", i, *span_of(total), rest)
            yield {} if rest is ZERO else {Constraint(left, left): ONE}


def _parts(goal: Goal, total: Term | None) -> dict[Term, Term]:
    """The body as Σ key·value, with the index only in the keys."""
    if total is None:
        return {ONE: ONE}
    inner, i = generic(goal, span_of(total))
    body = interior(inner, terms.body_at(total, i), i)
    outside = {own: terms.multiplied(_factors_outside(own, inner)) for own in totals(body) if i in own.free}
    body = expanded(terms.substitute(body, outside))
    return {
        key: value for key, value in grouped(body, lambda base: i in base.free).items() if factored(value) is not ZERO
    }


def _factors_outside(total: Term, where: Context) -> tuple[Term, Term]:
    """The factors that are the same in all terms of an inner sum, and the sum of what is left."""
    j, body = terms.opened(total, where.free)
    scale, parts = terms.factors(body)
    varying = terms.product(part for part in parts if j in part[0].free)
    common = terms.product(part for part in parts if j not in part[0].free) * scale
    return (ONE, total) if varying is ONE else (common, terms.binder("total", j, *span_of(total), varying))


def _in_terms_of(goal: Goal, total: Term, others: list[Constraint]) -> dict[Constraint, Term] | None:
    """Gaussian elimination on the bodies' parts. Each row carries the combination that it stands for."""
    rows: list[tuple[Term, dict[Any, Term]]] = []

    def reduced(row: dict[Any, Term]) -> dict[Any, Term]:
        for pivot, other in rows:
            if pivot in row:
                ratio = row[pivot] / other[pivot]
                row = {key: factored(row.get(key, ZERO) - ratio * other.get(key, ZERO)) for key in {**row, **other}}
                row = {key: value for key, value in row.items() if value is not ZERO}
        return row

    for other in reversed(others):
        row = reduced({**_parts(goal, other.total), other: ONE})
        pivots = [key for key in row if isinstance(key, Term) and goal.context.shows(row[key], sg.NONZERO)]
        rows += [(pivots[0], row)] if pivots else []
    left = reduced(dict(_parts(goal, total)))
    return None if any(isinstance(key, Term) for key in left) else {key: -value for key, value in left.items()}


def _replace(goal: Goal, total: Term, weights: Mapping[Constraint, Term], plan: Plan) -> None:
    new = terms.added(weight * other.value for other, weight in weights.items())
    require(new is not total, "nothing changes")
    equation, _ = plan.apply(goal, "replace", old=total, new=new, in_hypotheses=True)
    opposite = {other: -weight for other, weight in weights.items()}
    each = by_terms(plan, equation, {total: ONE}, opposite, sg.NULL)
    for inner in totals(each.term):
        common, rest = _factors_outside(inner, each.context)
        if common is not ONE and inner in totals(each.term):
            equation, each = plan.apply(each, "replace", old=inner, new=common * rest, in_hypotheses=False)
            by_terms(plan, equation, {inner: ONE, rest: -common}, {}, sg.NULL)
    plan.easier.add(each)
