"""Upper bounds on H(X | G) by Gibbs's argument: for any q(x) ≥ 0 of sum at most 1, it is at most E(−log q(X)).

A uniform q gives log K. One that favours an estimate of X gives Fano's inequality.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.normal import normal, simplified
from lemmata.checks.kernel.outcomes import NOTHING, mean
from lemmata.checks.kernel.rules.chances import bar_of, chance_given, counted
from lemmata.checks.kernel.terms import HALF, ONE, ZERO, Term
from lemmata.checks.prover.information.forms import conditional_entropy
from lemmata.checks.prover.information.lemmas import Lemma, at_one_outcome, by_tangent, tangent_gap
from lemmata.checks.prover.means.parts import closed, marked, opened, put_outside, reads
from lemmata.checks.prover.means.ranges import ends_of, specialised
from lemmata.checks.prover.plans import Plan

_INDEX = terms.variable("x'", integer=True)


class Piece(NamedTuple):
    """q(x) for x in a range, as a term in _INDEX. Where pieces overlap they add up."""

    low: Term
    high: Term
    body: Term

    @property
    def total(self) -> Term:
        return terms.binder("total", _INDEX, *self)


# It splits a goal at one outcome into cases, and gives each with the value of q(X) there.
Cases = Callable[[Plan, Goal], Sequence[tuple[Goal, Term]]]


def ranges_of(where: Context, leaf: Term, known: Term = NOTHING) -> list[tuple[Term, Term]]:
    """Whole ends between which it surely lies, as far as the bar fixes them."""
    ends = [(_rounded(end, side), side) for end, side in ends_of(where, leaf, known)]
    lows, highs = [[end for end, side in ends if side == wanted and terms.is_integral(end)] for wanted in (-1, 1)]
    return list(dict.fromkeys(product(lows, highs)))


def _rounded(end: Term, side: int) -> Term:
    return terms.function("floor", end * side) * side if end.op == "number" else end


def by_range(leaf: Term, low: Term, high: Term) -> Lemma:
    size = high - low + 1
    pieces = [Piece(low, high, ONE / size)]
    return _gibbs(leaf, NOTHING, terms.log(size), pieces, lambda plan, goal: [(goal, ONE / size)])


def by_cross_entropy(leaf: Term, known: Term, low: Term, high: Term, loss: Term) -> Lemma:
    """`loss` is −log q(X), with its means marked. That q sums to at most 1 is left to the search."""
    q = terms.exp(-_bodies(loss))
    pieces = [Piece(low, high, put_outside(q, {leaf: _INDEX}))]
    return _gibbs(leaf, known, loss, pieces, lambda plan, goal: [(goal, q)])


def _bodies(form: Term) -> Term:
    marks = [part for part in terms.subterms(form) if part.op == "mean" and part.args[0] is outcomes.OPEN]
    return put_outside(form, {mark: mark.args[1] for mark in marks})


def fano(where: Context, leaf: Term, estimate: Term, event: Term, low: Term, high: Term) -> Iterator[Lemma]:
    """With log 2, and with the entropy of the error. `event` indicates that the two differ, or that they agree."""
    error, wrong = mean(event), marked(event)
    if event.args[1] is ZERO:
        error, wrong = ONE - error, ONE - wrong
    anywhere = specialised(Plan(), Goal(where.elsewhere, leaf + estimate, sg.ANY)).context
    is_inside = all(
        anywhere.shows(margin, sg.NONNEGATIVE) for margin in (estimate - low, high - estimate, high - low - 1)
    )
    options = [(high - low, [(low, estimate - 1), (estimate + 1, high)])] * is_inside + [
        (high - low + 1, [(low, high)])
    ]
    for (count, others), share in product(options, (terms.number(HALF), error)):
        right, other = ONE - share, share / count
        pieces = [Piece(estimate, estimate, right), *[Piece(*ends, other) for ends in others]]
        loss = (ONE - wrong) * _surprise(where, right, ONE) + wrong * _surprise(where, share, count)
        cases = partial(_right_or_wrong, leaf - estimate, right, share, count)
        yield _gibbs(leaf, reads(estimate), loss, pieces, cases)


def _surprise(where: Context, share: Term, count: Term) -> Term:
    """A share of 0 goes with an event that almost never happens, so any value serves."""
    return terms.log(count) + simplified(where, terms.cases(share, sg.POSITIVE, -terms.log(share), ZERO))


def _right_or_wrong(
    miss: Term, right: Term, wrong: Term, count: Term, plan: Plan, goal: Goal
) -> list[tuple[Goal, Term]]:
    agreeing, differing = plan.apply(goal, "split", on=miss, signs=sg.NULL)
    agreeing = _with_possible(plan, agreeing, terms.cases(miss, sg.NULL, ONE, ZERO), right)
    differing = _with_possible(plan, differing, terms.cases(miss, sg.NULL, ZERO, ONE), wrong)
    sides = plan.apply(differing, "split", on=miss, signs=sg.POSITIVE)
    return [(agreeing, right), *[(side, wrong / count) for side in sides]]


def _with_possible(plan: Plan, goal: Goal, event: Term, probability: Term) -> Goal:
    """What happens at this outcome has a positive probability."""
    if goal.context.shows(probability, sg.POSITIVE) or goal.context.is_absurd:
        return goal
    (goal,) = plan.apply(goal, "null", body=event, known=NOTHING)
    fact, rest = plan.apply(goal, "have", term=probability, signs=sg.POSITIVE)
    parts = [terms.cases(event, sg.POSITIVE, mean(event), ONE), probability - mean(event)]
    _, difference = plan.apply(fact, "addition", parts=parts, signs=[sg.POSITIVE, sg.NULL])
    if difference.term is not ZERO:
        inner = at_one_outcome(plan, difference, opened(difference.term, NOTHING))
        for case in plan.apply(inner, "split", on=event, signs=sg.POSITIVE):
            plan.rewrite(case, ZERO)
    return rest


def _gibbs(leaf: Term, known: Term, loss: Term, pieces: Sequence[Piece], cases: Cases) -> Lemma:
    uncertainty = conditional_entropy(bar_of(leaf), known)

    def derive(plan: Plan, goal: Goal) -> None:
        shares = [counted(leaf, known, _INDEX, *piece) for piece in pieces]
        slacks = [marked(piece.total) - marked(share) for piece, share in zip(pieces, shares)]
        form = loss - opened(uncertainty, NOTHING) - terms.added(slacks)
        parts = [closed(part, NOTHING) for part in (*slacks, form)]
        *counts, rest = plan.apply(goal, "addition", parts=parts, signs=[sg.NONNEGATIVE] * len(parts))
        for count, piece in zip(counts, pieces):
            plan.apply(count, "count_values", leaf=leaf, known=known, index=_INDEX, **piece._asdict())
        inner = specialised(plan, at_one_outcome(plan, rest, form))
        spare = ONE - terms.added(piece.total for piece in pieces)
        mass, main = plan.apply(inner, "addition", parts=[spare, inner.term - spare], signs=[sg.NONNEGATIVE] * 2)
        _add_up(plan, mass, pieces)
        for case, q in cases(plan, main):
            if not case.context.is_absurd:
                _by_tangent_with_slack(plan, case, q / chance_given(bar_of(leaf), known))

    return Lemma(closed(loss, NOTHING) - uncertainty, sg.NONNEGATIVE, derive)


def _add_up(plan: Plan, goal: Goal, pieces: Sequence[Piece]) -> None:
    """The sums whose terms are all one."""
    level = [piece for piece in pieces if _INDEX not in piece.body.free and piece.total.op == "total"]
    excesses = [piece.body * (piece.high - piece.low + 1) - piece.total for piece in level]
    parts = [*excesses, normal(goal.context, goal.term - terms.added(excesses))]
    if not level:
        plan.rewrite(goal, parts[-1] if parts[-1].size < goal.term.size else goal.term)
        return
    sums = plan.apply(goal, "addition", parts=parts, signs=[sg.NULL] * len(level) + [sg.NONNEGATIVE])
    for own, piece in zip(sums, level):
        plan.apply(own, "termwise", totals=[piece.total], weights=[-ONE], share=piece.body, apart=[], signs=sg.NULL)


def _by_tangent_with_slack(plan: Plan, goal: Goal, u: Term) -> None:
    if (slack := normal(goal.context, goal.term - tangent_gap(u))) is not ZERO:
        goal, _ = plan.apply(goal, "addition", parts=[tangent_gap(u), slack], signs=[sg.NONNEGATIVE] * 2)
    by_tangent(plan, goal, u)
