"""Sums of sums, row by row. A constant becomes a multiple of a known sum, or of one that the others hold."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.means.parts import put_outside, slope
from lemmata.checks.prover.plans import Move, Plan, Progress
from lemmata.checks.prover.sums import Constraint, arrays, by_terms, constraints, everything_in, span_of, totals

NAME, RANK = "sums of sums", 21


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    sums = totals(goal.term)
    if goal.signs not in (sg.NONNEGATIVE, sg.NULL) or not any(map(_is_nested, sums)):
        return
    if len(set(map(span_of, sums))) > 1 or any(part.op == "cases" for part in terms.subterms(goal.term)):
        return
    inner = [part for total in sums for part in everything_in(terms.opened(total)[1]) if part.op == "total"]
    inner = [part for part in inner if part.free <= goal.term.free]
    # An inequality may be a tangent in every sum. In an equation, one that the others hold is a mere number.
    weights = {total: slope(goal.term, total) for total in sums if goal.signs != sg.NULL or total not in inner}
    constant = factored(goal.term - terms.added(total * weight for total, weight in weights.items()))
    known = [Constraint(part, part) for part in inner if part not in sums and goal.context.shows(part, sg.NONZERO)]
    known += [law for law in constraints(goal.context, span_of(sums[0]), arrays(*sums)) if law.total]
    for multipliers in [{}] if constant is ZERO else [{law: constant / law.value} for law in known]:
        yield Move(partial(_by_rows, goal, weights, multipliers))


def _is_nested(total: Term) -> bool:
    return bool(totals(terms.opened(total)[1]))


def _by_rows(goal: Goal, weights: dict[Term, Term], multipliers: dict[Constraint, Term], plan: Plan) -> None:
    """A row that is itself a combination of sums, and nothing else, is taken entry by entry."""
    row = by_terms(plan, goal, weights, multipliers, goal.signs)
    own = [total for total in totals(row.term) if not total.free <= goal.term.free | goal.context.free]
    is_whole = factored(put_outside(row.term, dict.fromkeys(own, ZERO))) is ZERO
    if own and is_whole and len(set(map(span_of, own))) == 1:
        row = by_terms(plan, row, {total: slope(row.term, total) for total in own}, {}, row.signs)
    # The other rows only make sampling slow.
    present = set(totals(row.term))
    idle = [fact for fact in row.context.facts if fact in goal.context.facts and fact.height and fact not in present]
    plan.easier.add(plan.generalise(row, row._replace(context=row.context.without(idle))))
