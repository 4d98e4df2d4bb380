"""Bounds that hold term by term: by a greatest absolute value, by a sum of absolute values, or by a larger square."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal, context
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.linear_algebra.facts import Fact
from lemmata.checks.prover.linear_algebra.networks import cell_of, summed
from lemmata.checks.prover.linear_algebra.rearranging import Weights, cellwise, termwise
from lemmata.checks.prover.linear_algebra.unknowns import is_about_numbers, with_unknowns
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.sampling import plausible
from lemmata.checks.prover.sums import has_cases, span_of, subscripts


def _signed(size: Term) -> Term | None:
    """u, if the term is abs(u) or abs(-u)."""
    return size.args[1] if size.op == "cases" and size.args[1] + size.args[2] is ZERO else None


def by_maxima(goal: Goal, present: Sequence[Term]) -> Iterator[Fact]:
    """For each ‖u‖∞ in sight: ‖u‖₂² ≤ d·‖u‖∞², and Hölder's inequality with each sum of terms that are not negative."""
    where = goal.context
    indices = subscripts([goal.term, *filter(is_about_numbers, where.facts)])
    for place in [index for index in indices if index.op == "argmax"]:
        inside, i, size = where.inside(place, goal.term.free)
        if not (u := _signed(size)):
            continue
        over, greatest = {i: span_of(place)}, terms.body_at(place, place)
        yield _bounded(place, [(summed(over, ONE), greatest**2), (summed(over, u**2), -ONE)])
        for total in [total for total in present if span_of(total) == span_of(place) and total.height == 1]:
            if inside.shows(term := terms.body_at(total, i), sg.NONNEGATIVE) and (v := _signed(term) or term).op != "*":
                for sign in (ONE, -ONE):
                    yield _bounded(place, [(total, greatest), (summed(over, u * v), sign)])


def _bounded(place: Term, weights: Weights) -> Fact:
    def show(plan: Plan, goal: Goal) -> None:
        goal, index = termwise(plan, goal, weights)
        _about_numbers(plan, *plan.apply(goal, "greatest", place=place, index=index))

    return Fact(terms.added(total * weight for total, weight in weights), sg.NONNEGATIVE, show)


def _about_numbers(plan: Plan, goal: Goal) -> None:
    plan.easier.add(plan.generalise(goal, *with_unknowns(goal, [])))


def by_sums(where: Context, present: Sequence[Term]) -> Iterator[Fact]:
    """‖u‖₂² ≤ ‖u‖₁², for each sum of absolute values or of entries that are not negative."""
    for total in [total for total in present if total.height == 1]:
        inside, i, size = where.inside(total)
        if (u := _signed(size) or size).op != "*" and u is not ONE and inside.shows(size, sg.NONNEGATIVE):
            square = summed({i: span_of(total)}, u**2)
            yield Fact(total**2 - square, sg.NONNEGATIVE, partial(_show_by_sum, total, square))


def _show_by_sum(total: Term, square: Term, plan: Plan, goal: Goal) -> None:
    goal, index = termwise(plan, goal, [(total, total), (square, -ONE)])
    fact, goal = plan.apply(goal, "have", term=total - terms.body_at(total, index), signs=sg.NONNEGATIVE)
    plan.apply(fact, "termwise", totals=[total], weights=[ONE], share=ZERO, apart=[index], signs=sg.NONNEGATIVE)
    _about_numbers(plan, goal)


def by_contraction(where: Context, squares: Sequence[Term]) -> Iterator[Fact]:
    """One sum of squares is below another term by term, as that of max(u, 0) is below that of u."""
    for low, high in product(squares, repeat=2):
        (indices, cell), (others, bound) = cell_of(low, high.free), cell_of(high, low.free)
        if has_cases(cell) and not has_cases(bound) and indices == others:
            margin = with_unknowns(Goal(context(), bound - cell, sg.NONNEGATIVE), [])[0]
            if plausible(margin):
                yield Fact(high - low, sg.NONNEGATIVE, partial(_show_by_cells, low, high, len(indices)))


def _show_by_cells(low: Term, high: Term, depth: int, plan: Plan, goal: Goal) -> None:
    _about_numbers(plan, cellwise(plan, goal, [(high, ONE), (low, -ONE)], depth)[0])
