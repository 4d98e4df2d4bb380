"""The bounds that a mean inherits from its body."""

from __future__ import annotations

from itertools import product

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms, values
from lemmata.checks.kernel.context import Context, Fact, Goal
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.means.parts import is_random_leaf, marked, means, opened
from lemmata.checks.prover.means.ranges import ends_of, everywhere, is_plainly_finite
from lemmata.checks.prover.means.relevance import linked
from lemmata.checks.prover.means.steps import averaged, by_average, lemma
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.sums import span_of
from lemmata.numerics.exact.balls import exact_rational


@cached
def _bounds(where: Context, mean: Term) -> list[Fact]:
    """What a mean inherits from its body."""
    (known, body), found = mean.args, list[Fact]()
    if is_plainly_finite(where, mean):
        inner = everywhere(where, known, body)
        ends = [*ends_of(where, body, known)] if is_random_leaf(body) else []
        box = inner.box[body]
        for end, side in ((box.high, 1), (box.low, -1)):
            if end.is_finite() and (value := exact_rational(end)).height_bits() < 20:
                ends.append((terms.number(value), side))
        for end, side in dict.fromkeys([*ends, (ZERO, 1), (ZERO, -1)]):
            if inner.signs((end - body) * side) in (sg.POSITIVE, sg.NONNEGATIVE, sg.NULL):
                found.append(((end - mean) * side, inner.signs((end - body) * side) | sg.POSITIVE))
    return found


def with_bounds(plan: Plan, goal: Goal) -> Goal:
    where, present = goal.context, means(*linked(goal))
    for mean in present:
        known = mean.args[0]
        for term, signs in [*_bounds(where, mean), (mean, where.signs(mean))]:
            if where.shows(term, signs):
                goal = plan.have(goal, term, signs)
            elif term is not goal.term:
                goal = by_average(plan, goal, known, opened(term, known), signs)[1]
    for first, second in product(present, repeat=2):
        goal = _with_cauchy_schwarz(plan, goal, present, first, second)
    for total in [part for part in terms.subterms(goal.term) if part.op == "total" and part.uses_law]:
        goal = _with_bounds_of_terms(plan, goal, total)
    return goal


def _with_cauchy_schwarz(plan: Plan, goal: Goal, present: list[Term], first: Term, second: Term) -> Goal:
    """E(x)² ≤ E(x²), and E(x·y)² ≤ E(x²)·E(y²), where the goal has those means."""
    (known, body), where = first.args, goal.context
    if second.args[0] is not known or not all(is_plainly_finite(where, mean) for mean in (first, second)):
        return goal
    if second.args[1] is body**2 and not where.shows(second - first**2, sg.NONNEGATIVE):
        form = marked(body**2) - first * marked(body) * 2 + first**2
        pointwise, goal = by_average(plan, goal, known, form, sg.NONNEGATIVE)
        plan.rewrite(pointwise, (body - first) ** 2)
    for third in present if goal.term.uses_law and not goal.term.is_random else ():
        gap = second * third - first**2
        is_triple = third.args[0] is known and third.key < second.key and second.args[1] * third.args[1] is body**2
        if is_triple and is_plainly_finite(where, third) and _has_roots(goal.term):
            goal = plan.have(goal, gap, sg.NONNEGATIVE)
    return goal


def _has_roots(term: Term) -> bool:
    """Without any, the inequality is found by averaging where it is needed."""
    return any(power.q != 1 for part in terms.subterms(term) if part.op == "*" for power in part.data)


def _with_bounds_of_terms(plan: Plan, goal: Goal, total: Term) -> Goal:
    inner, index, body = goal.context.inside(total, goal.term.free)
    for mean in [mean for mean in means(body) if index in mean.free]:
        for term, signs in _bounds(inner, mean):
            truth = terms.binder("all", index, *span_of(total), values.test(term, signs))
            fact, rest = lemma(plan, goal, truth, sg.POSITIVE)
            if rest != goal and not fact.is_evident:
                (each,) = plan.apply(fact, "every")
                averaged(plan, each, mean.args[0], opened(each.term, means(each.term)[0].args[0]))
            goal = rest
    return goal
