"""Multipliers that turn a goal about means into one at a single outcome, from its first-order expansion."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import NamedTuple

import numpy as np
from flint import arb

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.normal import normal, simplified
from lemmata.checks.kernel.outcomes import is_fixed_by
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.support import Rejected, cached
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.contact import simple_between
from lemmata.checks.prover.means.equalities import settled, values_of, with_independence
from lemmata.checks.prover.means.numbers import as_numbers, without_equations
from lemmata.checks.prover.means.parts import (
    in_order,
    is_random_leaf,
    means,
    moving,
    nested_means,
    opened,
    put_outside,
    random_names,
    roots,
    size,
    slope,
    with_marks,
)
from lemmata.checks.prover.means.ranges import everywhere, specialised
from lemmata.checks.prover.means.reductions import IsFinite
from lemmata.checks.prover.means.relevance import relevant_means
from lemmata.checks.prover.means.steps import finite
from lemmata.checks.prover.plans import Plan, Sketch
from lemmata.checks.prover.sampling import batches
from lemmata.numerics.effort import METER

_MOST_CONTACTS = 6
# Units of work.
_PROGRAMME = 10_000


class Setting(NamedTuple):
    """A goal with the means given one bar that its term has, and others of which something may be known."""

    goal: Goal
    known: Term
    # Means, or sums of means.
    own: list[Term]
    others: list[Term]


def bars(goal: Goal) -> list[Term]:
    """Those given which the goal can be averaged."""
    found = [mean.args[0] for mean in nested_or_summed(goal.term)]
    return [known for known in in_order(found) if is_fixed_by(goal.context, goal.term, known)]


def nested_or_summed(term: Term) -> list[Term]:
    totals = [part for part in terms.subterms(term) if part.op == "total" and part.uses_law]
    inner = [mean for total in totals for mean in nested_or_summed(terms.opened(total)[1])]
    return [*means(term), *[mean for mean in inner if mean.args[0].free <= term.free]]


def setting(plan: Plan, goal: Goal, known: Term, is_finite: IsFinite) -> Setting:
    where = goal.context
    parts = [part for part in terms.subterms(goal.term) if part.op in ("mean", "total")]
    own = [part for part in parts if opened(part, known) is not part]
    read = [x for mean in own if mean.op == "mean" for x in moving(where, mean.args[1], known)]
    names = frozenset().union(*map(random_names, own))
    inner = [mean for part in own for mean in nested_means(part) if mean is not part]
    stated = [mean for mean in relevant_means(goal) if working_value(where, mean) is not mean]
    plain = [outcomes.mean(x, known) for x in read if is_random_leaf(x)]
    bodies = [mean.args[1] for mean in (*inner, *stated, *plain) if outcomes.includes(where, known, mean.args[0])]
    others = []
    for body in in_order(
        body for body in bodies if random_names(body) <= names and not is_fixed_by(where, body, known)
    ):
        mean = outcomes.mean(body, known)
        if is_finite(finite(goal.context, body, known)):
            goal = with_independence(plan, plan.have(goal, outcomes.integrable(body, known), sg.POSITIVE), mean)
            is_idle = mean in own and mean not in inner and mean not in stated
            others += [] if is_idle else [mean]
    return Setting(specialised(plan, goal), known, own, others)


def working_value(where: Context, mean: Term) -> Term:
    """What the hypotheses make it equal to, or else keep it on one side of."""
    value = settled(where, mean)
    for signs in (sg.NONPOSITIVE, sg.NONNEGATIVE) if value.op == "mean" else ():
        known, body = value.args
        for bound in values_of(where, value, signs):
            if not everywhere(where, known, body).shows(body - bound, signs):
                return bound
    return value


def deviation(part: Term, known: Term) -> Term:
    """A form whose average is 0."""
    return opened(part, known) - part


def expansions(found: Setting, term: Term) -> Iterator[Term]:
    """Forms whose average is the term."""
    first_order = term
    for part in found.own:
        rate = slope(term, part)
        first_order += rate * opened(part, found.known) - rate * part
    yield first_order
    if found.others:
        options = (
            _by_sensitivity(found, term),
            *_stationary(found.goal.context, found.known, first_order, tuple(found.others)),
        )
        for weights in dict.fromkeys(option for option in options if any(w is not ZERO for w in option)):
            yield first_order + terms.added(w * deviation(mean, found.known) for w, mean in zip(weights, found.others))


def by_programme(found: Setting, term: Term) -> Iterator[Term]:
    """The first-order form with rational multiples of the others' deviations, from a linear programme on samples."""
    from scipy.optimize import linprog

    where, known, first_order = found.goal.context, found.known, next(expansions(found, term))
    levels = {mean: working_value(where, mean) for mean in found.others}
    unknowns = [terms.variable(f"%weight {place}") for place in range(len(levels))]
    scale = simplified(where, size(slope(term, found.own[0])))
    pointwise = put_outside(with_marks(first_order, lambda body: body), levels)
    pointwise += terms.added(x * scale * (mean.args[1] - level) for x, (mean, level) in zip(unknowns, levels.items()))
    named = without_equations(as_numbers(Sketch(), Goal(outcomes.given(where, known), pointwise, sg.NONNEGATIVE)))
    columns = [terms.substitute(named.term, dict.fromkeys(unknowns, ZERO)), *[slope(named.term, x) for x in unknowns]]
    *_, points = batches(named.context, named.term.free)
    table = np.array([[float(value) for value in points[column]] for column in columns]).T
    table = table[np.isfinite(table).all(axis=1)]
    METER.spend(_PROGRAMME)
    # Each weight is a difference of two that are not negative, so that the least ones are found.
    result = linprog(np.ones(2 * len(levels)), np.hstack([-table[:, 1:], table[:, 1:]]), table[:, 0] + 1e-9)
    if result.success:
        rough = result.x[: len(levels)] - result.x[len(levels) :]
        weights = [simple_between(arb(x * 0.999), arb(x * 1.25)) if abs(x) > 1e-6 else ZERO for x in rough]
        yield first_order + terms.added(w * scale * deviation(mean, known) for w, mean in zip(weights, levels))


def _by_sensitivity(found: Setting, term: Term) -> tuple[Term, ...]:
    """The rate at which the term changes with the value that a hypothesis gives each mean."""
    weights = []
    for mean in found.others:
        value = working_value(found.goal.context, mean)
        shared = [x for x in in_order([*means(value), *value.free]) if slope(value, x) is not ZERO and x is not mean]
        rates = [factored(slope(term, x) / slope(value, x)) for x in shared if x not in found.own]
        weights.append(next((rate for rate in rates if rate is not ZERO), ZERO))
    return tuple(weights)


@cached
def _stationary(where: Context, known: Term, form: Term, others: tuple[Term, ...]) -> list[tuple[Term, ...]]:
    """Weights for the other means that make the form level at an outcome at which each body is at its mean."""
    pointwise = with_marks(form, lambda body: body)
    unknowns = moving(where, pointwise, known)
    present = [*others, *[outcomes.mean(mark.args[1], known) for mark in means(form) if mark.args[0] is outcomes.OPEN]]
    choices = []
    for x in unknowns:
        alone = [mean for mean in dict.fromkeys(present) if moving(where, mean.args[1], known) == [x]]
        levels = [(mean.args[1], own) for mean in alone for own in (working_value(where, mean), mean)]
        places = [root for body, level in levels for root in roots(body - level, x)]
        choices.append(list(dict.fromkeys(places))[:3] or [x])
    found = []
    for contact in islice(product(*choices), _MOST_CONTACTS):
        with suppress(Rejected):
            point = dict(zip(unknowns, contact))
            rows = [
                [
                    simplified(where, put_outside(slope(term, x), point))
                    for term in (*[m.args[1] for m in others], -pointwise)
                ]
                for x in unknowns
            ]
            weights = solved(where, rows, exactly=False)
            if weights and all(is_fixed_by(where, weight, known) for weight in weights):
                found.append(tuple(weights))
    return found


def solved(where: Context, rows: Sequence[Sequence[Term]], exactly: bool) -> list[Term] | None:
    """Of linear equations, each its coefficients and then its right side. Unless `exactly`, idle unknowns are 0."""
    count, pending = len(rows[0]) - 1 if rows else 0, [list(row) for row in rows]
    if any(entry is terms.UNDEFINED for row in rows for entry in row):
        return None
    pivots: dict[int, list[Term]] = {}
    for column in range(count):
        usable = [row for row in pending if normal(where, row[column]) is not ZERO]
        if usable:
            pending.remove(pivot := min(usable, key=lambda row: row[column].size))
            pivot[:] = [factored(entry / pivot[column]) for entry in pivot]
            for row in (*pending, *pivots.values()):
                row[:] = [factored(entry - row[column] * own) for entry, own in zip(row, pivot)]
            pivots[column] = pivot
        elif exactly:
            return None
    return [pivots[column][-1] if column in pivots else ZERO for column in range(count)]
