"""Sums of binomial coefficients: a whole row by the binomial theorem, and part of one by Chernoff's tilting."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.normal import normal, simplified
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.rules.reordering import pieces
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover import binomial_theorem as binomial
from lemmata.checks.prover.analysis.parts import coefficients
from lemmata.checks.prover.binomial_theorem import N, Z
from lemmata.checks.prover.plans import Move, Plan, Progress
from lemmata.checks.prover.sum_bounds import seems_true, wanted_side, with_bound
from lemmata.checks.prover.sums import by_terms, span_of, totals

NAME, RANK = "the binomial theorem", 20.75
_HIGHEST_DEGREE = 4


class _Row(NamedTuple):
    """The term at k is C(n, k)·zᵏ·Σ weight·k(k − 1)···, with a weight for each number of factors."""

    n: Term
    z: Term
    weights: dict[int, Term]

    def of(self, general: Term) -> Term:
        return terms.substitute(general, {N: self.n, Z: self.z})

    @property
    def value(self) -> Term:
        return terms.added(weight * self.of(binomial.value(order)) for order, weight in self.weights.items())


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    for total in totals(goal.term):
        if total.height > 1 or not (row := row_of(goal, total)):
            continue
        if not goal.context.shows(margin := row.n - max(row.weights), sg.NONNEGATIVE):
            yield Move(lambda plan, on=margin: plan.apply(goal, "split", on=on, signs=sg.NONNEGATIVE), final=True)  # type: ignore[misc]
        elif not _beyond(total, row.n).height:
            yield Move(partial(_whole, goal, total, row), final=True)
        elif row.weights.keys() == {0} and wanted_side(goal, total) > 0:
            yield from _tilts(goal, total, row)


def row_of(goal: Goal, total: Term) -> _Row | None:
    inner, k, body = goal.context.inside(total)
    tops = [part.args[0] + k - 1 for part in terms.subterms(body) if part.op == "lgamma" and k in part.free]
    # The normal form may have moved an argument of lgamma by 1.
    for n in [top + shift for top in tops if k not in top.free for shift in (0, -1, 1)]:
        if not (terms.is_integral(n) and all(inner.shows(own, sg.NONNEGATIVE) for own in (k, n - k))):
            continue
        rest = normal(inner, body / binomial.binomial(n, k))
        growth = terms.product(part for part in terms.factors(rest)[1] if part[0].op == "exp" and k in part[0].free)
        z = normal(inner, terms.substitute(growth, {k: k + 1}) / growth)
        left = normal(inner, rest / terms.exp(k * terms.log(z)))
        if k not in z.free and 0 < len(coefficients(left, k) or ()) <= _HIGHEST_DEGREE + 1:
            return _Row(n, z, _in_falling_powers(left, k))
    return None


def _in_falling_powers(polynomial: Term, k: Term) -> dict[int, Term]:
    weights = {}
    while known := coefficients(polynomial, k):
        weights[len(known) - 1] = known[-1]
        polynomial -= known[-1] * binomial.falling(k, len(known) - 1)
    return weights


def _row(total: Term, n: Term) -> Term:
    index, body = terms.opened(total)
    return terms.binder("total", index, ZERO, n, body)


def _beyond(total: Term, n: Term) -> Term:
    """The terms of the row that the sum leaves out."""
    return pieces(_row(total, n), total.args[0] - 1)[0] + pieces(_row(total, n), total.args[1])[1]


def _whole(goal: Goal, total: Term, row: _Row, plan: Plan) -> None:
    value = simplified(goal.context, row.value) - _beyond(total, row.n)
    _show_value(plan, plan.apply(goal, "replace", old=total, new=value, in_hypotheses=False)[0], total, row)


def _show_value(plan: Plan, equation: Goal, total: Term, row: _Row) -> None:
    """The equation says that the sum and the terms beyond it add up to the row's value."""
    whole = _row(total, row.n)
    sums = {row.of(binomial.expansion(order)): -weight for order, weight in row.weights.items()}
    lemmas = {order: binomial.theorem(plan, order) for order in row.weights}
    for lemma in lemmas.values():
        if not equation.context.shows(row.of(lemma.term), sg.NULL):
            fact, equation = plan.apply(equation, "have", term=row.of(lemma.term), signs=sg.NULL)
            plan.generalise(fact, lemma, {N: row.n, Z: row.z})
    sums[whole] = sums.get(whole, ZERO) + 1
    by_cuts, by_form = total + _beyond(total, row.n) - whole, terms.added(own * weight for own, weight in sums.items())
    parts = [by_cuts, by_form, *[row.of(lemmas[order].term) * weight for order, weight in row.weights.items()]]
    if equation.is_evident:
        return
    cutting, matching, *_ = plan.apply(equation, "addition", parts=parts, signs=[sg.NULL] * len(parts))
    if by_form is not ZERO:
        by_terms(plan, matching, sums, {}, sg.NULL)
    low, high = span_of(total)
    if high is not row.n:
        (cutting,) = plan.apply(cutting, "cut", total=whole, after=high)
    if low is not ZERO:
        plan.apply(cutting, "cut", total=_row(total, high), after=low - 1)


def _tilts(goal: Goal, total: Term, row: _Row) -> Iterator[Move]:
    """Each term is multiplied by y^(k − end), which is at least 1, and the rest of the row is added."""
    (low, high), n, z = span_of(total), row.n, row.z
    end = high if low is ZERO else low
    inner, k, body = goal.context.inside(total)
    for y in (ONE, end / n / z, end / (n - end) / z, terms.exp((end / n - z / (z + 1)) * 4)):
        tilt = terms.exp((k - end) * terms.log(y))
        tilted = _Row(n, factored(z * y), {0: row.weights[0] * terms.substitute(tilt, {k: ZERO})})
        bound = simplified(goal.context, tilted.value)
        rest = goal._replace(term=terms.substitute(goal.term, {total: bound}))
        if seems_true(Goal(inner, (k - end) * terms.log(y), sg.NONNEGATIVE)) and seems_true(rest):
            larger = terms.binder("total", k, low, high, body * tilt)
            yield Move(partial(_tilted, goal, total, larger, tilted, bound), long=True)


def _tilted(goal: Goal, total: Term, larger: Term, row: _Row, bound: Term, plan: Plan) -> None:
    fact, beyond = with_bound(plan, goal, total, bound, 1), _beyond(larger, row.n)
    parts = [larger - total, beyond, bound - larger - beyond]
    gain, _, balance = plan.apply(fact, "addition", parts=parts, signs=[sg.NONNEGATIVE, sg.NONNEGATIVE, sg.NULL])
    if larger is not total:
        by_terms(plan, gain, {larger: ONE, total: -ONE}, {}, sg.NONNEGATIVE)
    _, equation = plan.apply(balance, "product", factors=[-ONE, -balance.term], signs=[sg.NEGATIVE, sg.NULL])
    _show_value(plan, equation, larger, row)
