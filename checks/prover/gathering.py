"""Any term as one sum over a given range, whatever sums it is made of.

A function of sums is split by its slopes, as in Euler's identity. A sum over another range is swapped. What has no sum
is multiplied by a law, such as a row of a channel.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal, context
from lemmata.checks.kernel.normal import normal, simplified
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.means.parts import put_outside, slope
from lemmata.checks.prover.methods.branches import first_case
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.sums import Constraint, Range, by_terms, constraints, everything_in, span_of, totals
from lemmata.numerics.effort import METER


class Choices(NamedTuple):
    """The arrays in sight, and which of the laws about them carries what has no sum: here, and further inside."""

    arrays: frozenset[str]
    law: int = 0
    inner_law: int = 0

    @property
    def inside(self) -> Choices:
        return self._replace(law=self.inner_law)


class _Swap(NamedTuple):
    """`total` is `by_rows`, by the gathering of its term, and so `by_columns`."""

    total: Term
    by_rows: Term
    by_columns: Term
    row: Gathering


class Gathering(NamedTuple):
    """The term is Σ weight·total + Σ multiplier·(a constraint's value)."""

    weights: dict[Term, Term]
    multipliers: dict[Constraint, Term]
    swaps: list[_Swap]

    def body(self, index: Term) -> Term:
        own = [weight * terms.body_at(total, index) for total, weight in self.weights.items()]
        return terms.added([*own, *[times * law.body(index) for law, times in self.multipliers.items()]])


def gathered(
    where: Context,
    term: Term,
    span: Range,
    choices: Choices,
    turned: Collection[Term] = (),
    fixed: Collection[Term] = (),
) -> Gathering:
    """The sums in `turned` are swapped although they have that range. Those in `fixed` count as numbers."""
    sums = [total for total in totals(term) if total not in fixed]
    swapped = [own for own in sums if own in turned or (span_of(own) != span and _holds(where, own, span, choices))]
    weights, height = _linear_form(where, term, [own for own in sums if span_of(own) == span or own in swapped])
    multipliers, swaps = {}, []
    for total in [total for total in swapped if total in weights]:
        inner, i, body = where.inside(total)
        j = terms.fresh(inner.free | total.free, integer=True)
        row = gathered(inner, body, span, choices.inside, (), fixed)
        by_rows = terms.binder("total", i, *span_of(total), terms.binder("total", j, *span, row.body(j)))
        by_columns = terms.binder("total", j, *span, terms.binder("total", i, *span_of(total), row.body(j)))
        swaps.append(_Swap(total, by_rows, by_columns, row))
        multipliers[Constraint(by_columns, total)] = weights.pop(total)
    if height is not ZERO:
        laws = _laws(where, span, choices, term)
        require(choices.law < len(laws), "there are no more laws")
        multipliers[laws[choices.law]] = height / laws[choices.law].value
    else:
        require(not choices.law, "no law is needed")
    return Gathering(weights, multipliers, swaps)


def by_gathering(plan: Plan, goal: Goal, gathering: Gathering, signs: Signs, less: Sequence[Term] = ()) -> Goal:
    """The goal's term is what was gathered, without the sums in `less`. Gives the goal about one index."""
    start = goal.context
    for total, by_rows, by_columns, row in gathering.swaps:
        if not goal.context.shows(total - by_columns, sg.NULL):
            equation, goal = plan.apply(goal, "have", term=total - by_columns, signs=sg.NULL)
            equation = plan.generalise(equation, equation._replace(context=start))
            _show_swap(plan, equation, _Swap(total, by_rows, by_columns, row))
    weights = dict(gathering.weights)
    for total in less:
        weights[total] = weights.get(total, ZERO) - ONE
    each = by_terms(plan, goal, weights, gathering.multipliers, signs)
    spent = [fact for fact in goal.context.facts if fact not in start.facts]
    return each if each.term is ZERO else plan.generalise(each, each._replace(context=each.context.without(spent)))


def _show_swap(plan: Plan, equation: Goal, swap: _Swap) -> None:
    total, by_rows, by_columns, row = swap
    if by_rows is not total:
        parts = [total - by_rows, by_rows - by_columns]
        rows, equation = plan.apply(equation, "addition", parts=parts, signs=[sg.NULL] * 2)
        each = by_terms(plan, rows, {total: ONE, by_rows: -ONE}, {}, sg.NULL)
        whole = rows.context.inside(by_rows)[2]
        plan.easier.add(by_gathering(plan, each, row, sg.NULL, [whole]))
    if by_rows is not by_columns:
        plan.apply(equation, "swap", total=by_rows, other=by_columns)


def _holds(where: Context, total: Term, span: Range, choices: Choices) -> bool:
    """Whether each of its terms has a sum over the range, or a law of its own there."""
    inner, index, body = where.inside(total)
    known = [law.total for law in constraints(inner, span, set(choices.arrays)) if law.total]
    parts = [*everything_in(body), *known]
    return any(own.op == "total" and span_of(own) == span and index in own.free for own in parts)


def _laws(where: Context, span: Range, choices: Choices, term: Term) -> list[Constraint]:
    """First those that share an index with the term, then the shortest, and last the count."""

    def order(law: Constraint) -> tuple[int, int]:
        return (-len(law.total.free & term.free - span[1].free), law.total.size) if law.total else (1, 0)

    return sorted(constraints(where, span, set(choices.arrays)), key=order)


def _linear_form(where: Context, term: Term, sums: list[Term]) -> tuple[dict[Term, Term], Term]:
    """The slopes at the sums' own values, and what is left. S·log S leaves a multiple of S, which joins its weight."""
    weights, rest = dict.fromkeys(sums, ZERO), []
    constant, parts = terms.summands(term)
    for whole, scale in parts:
        part = _with_edges(where, whole, sums)
        own = {total: in_branches(where, slope(part, total)) for total in totals(part) if total in weights}
        height = _left(where, part, own)
        more = {total: in_branches(where, weight + slope(height, total)) for total, weight in own.items()}
        if height is not ZERO and _left(where, part, more) is ZERO:
            own, height = more, ZERO
        weights |= {total: weights[total] + weight * scale for total, weight in own.items()}
        rest.append((height, scale))
    return {total: weight for total, weight in weights.items() if weight is not ZERO}, terms.combination(rest, constant)


def _with_edges(where: Context, term: Term, sums: list[Term]) -> Term:
    """A root has no slope at 0, so the case in which its sum is 0 is written apart."""
    products = [part for part in terms.subterms(term) if part.op == "*"]
    under_roots = {base for part in products for base, power in zip(part.args, part.data) if power.q != 1}
    for total in sums:
        if total in under_roots and where.signs(total) == sg.NONNEGATIVE:
            term = terms.cases(total, sg.POSITIVE, term, put_outside(term, {total: ZERO}))
    return term


def _left(where: Context, term: Term, weights: dict[Term, Term]) -> Term:
    rest = term - terms.added(total * weight for total, weight in weights.items())
    return in_branches(where, rest) if weights else term


def in_branches(where: Context, term: Term) -> Term:
    """The normal form in each case, with all cases outside. The sums in it keep their form."""
    names = {total: terms.variable(f"%{total.key.hex()}") for total in totals(term)}
    signs = [(name, where.signs(total)) for total, name in names.items()]
    plain = context([*[fact for fact in where.facts.items() if not fact[0].height], *signs])
    return terms.substitute(_by_cases(plain, put_outside(term, names)), {name: own for own, name in names.items()})


def _by_cases(where: Context, term: Term) -> Term:
    # Cases double the work, and caches hide much of it from the meter.
    METER.spend(10 + term.size)
    term = simplified(where, term)
    if not (case := first_case(term)):
        return normal(where, term)
    test, signs = case.args[0], case.data[0]
    yes, no = [
        _by_cases(where.assume(test, guard), put_outside(term, {case: branch}))
        for guard, branch in zip((signs, sg.other(signs)), case.args[1:])
    ]
    return terms.cases(test, signs, yes, no)
