"""Write a sum in terms of others, by linearity."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.polynomials import expanded, factored
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.plans import Move, Plan, Progress, one_step
from lemmata.checks.prover.solving import grouped
from lemmata.checks.prover.sums import (
    Constraint,
    arrays,
    by_terms,
    constraints,
    everything_in,
    generic,
    interior,
    totals,
)

NAME, RANK = "linearity of sums", 22


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, own = goal.context, totals(goal.term)
    for total in own:
        for known in constraints(where, total.args[:2], arrays(total)):
            if known.total is total:
                yield one_step(goal, "replace", old=total, new=known.value, in_hypotheses=False, final=True)
    for total in [total for total in own if where.shows(total, sg.NULL)]:
        yield Move(partial(_replace, goal, total, {}), final=True)
    bounded = [
        total for fact, signs in where.facts.items() for total in totals(fact) if signs != sg.NULL or fact is total
    ]
    present = list(dict.fromkeys([*own, *bounded]))
    for total in sorted((total for total in present if not where.shows(total, sg.NULL)), key=lambda total: -total.size):
        span = total.args[:2]
        known = constraints(where, span, arrays(*present))
        others = [
            other
            for other in present
            if other is not total and other.args[:2] == span and total not in everything_in(other)
        ]
        if (weights := _in_terms_of(goal, total, [Constraint(other, other) for other in others] + known)) is not None:
            yield Move(partial(_replace, goal, total, weights))
            break
    for total in own:
        parts = _parts(goal, total)
        nested = any(part.height for part in parts.values())
        if not any(part.op == "cases" for part in terms.subterms(terms.opened(total)[1])) and list(parts.values()) != [
            ONE
        ]:
            inner, i = generic(goal, total.args[:2])
            basic = {key: terms.binder("total", i, *total.args[:2], key) for key in parts if key is not ONE}
            laws = {law.total: law for law in constraints(where, total.args[:2], arrays(total))}
            weights = {
                laws.get(basic.get(key)) or Constraint(basic[key], basic[key]): weight for key, weight in parts.items()
            }
            yield Move(
                partial(_replace, goal, total, weights), 0 if nested or len(parts) == 1 or goal.signs == sg.NULL else 2
            )
            break
    vanishing = [fact for fact, signs in where.facts.items() if fact.op == "total" and where.shows(fact, sg.NULL)]
    for total in own if vanishing else ():
        yield Move(partial(_replace, goal, total, {}))


def _parts(goal: Goal, total: Term | None) -> dict[Term, Term]:
    """The body as Σ key·value, with the index only in the keys."""
    if total is None:
        return {ONE: ONE}
    inner, i = generic(goal, total.args[:2])
    body = interior(inner, terms.body_at(total, i), i)
    body = expanded(body)
    return {
        key: value for key, value in grouped(body, lambda base: i in base.free).items() if factored(value) is not ZERO
    }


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
    keeps = goal.context.shows(total, sg.NULL)
    equation, _ = plan.apply(goal, "replace", old=total, new=new, in_hypotheses=not keeps)
    if not keeps:
        plan.easier.add(
            by_terms(plan, equation, {total: ONE}, {other: -weight for other, weight in weights.items()}, sg.NULL)
        )
