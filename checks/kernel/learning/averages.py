"""Means of extended values over the outcomes of a learning problem."""

from __future__ import annotations

from lemmata.checks.kernel import outcomes, terms, values
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.learning.draws import Draws
from lemmata.checks.kernel.learning.problem import DENSITY, GIVEN_DRAWN, GIVEN_SAMPLE, IS_POSSIBLE, MARGINAL
from lemmata.checks.kernel.learning.tidying import by_density, parts_of
from lemmata.checks.kernel.outcomes import NOTHING
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.kernel.values import Value, test


def mean_of(draws: Draws, x: Value, known: Term) -> Value:
    """As a finite sum with positive weights: it needs every term, and is infinite if one is."""
    where = draws.about(*parts_of(x))
    finite, plus, minus, *needs = [by_density(where, term) for term in parts_of(x)]
    above, below = [test(_mean(draws, truth, known), sg.POSITIVE) for truth in (plus, minus)]
    throughout = [need if outcomes.is_fixed_by(where, need, known) else outcomes.surely(need) for need in needs]
    found = Value(_mean(draws, finite, known), (), above, below)
    return found.needing(*throughout, values.negation(values.both(above, below)))


def over_pairs(draws: Draws, x: Value) -> Value:
    """Over the sample and the hypothesis that the learner draws."""
    if all(outcomes.is_fixed_by(draws.about(part), part, draws.sample_alone) for part in parts_of(x)):
        return mean_of(draws, x, NOTHING)
    return mean_of(draws, _weighted(DENSITY, x), NOTHING)


def given_hypothesis(draws: Draws, x: Value) -> Value:
    """Over the sample, given that the learner drew this hypothesis."""
    return mean_of(draws, _weighted(DENSITY / MARGINAL, x), GIVEN_DRAWN).needing(test(MARGINAL, sg.POSITIVE))


def _weighted(weight: Term, x: Value) -> Value:
    """x is read only where the learner has mass."""
    return values.chosen(Value(IS_POSSIBLE), x._replace(finite=weight * x.finite), Value(ZERO))


def _mean(draws: Draws, body: Term, known: Term) -> Term:
    where = draws.about(body)
    if outcomes.is_fixed_by(where, body, known):
        return body
    # The sample and the hypothesis are independent.
    other = {GIVEN_DRAWN: draws.sample_alone, GIVEN_SAMPLE: GIVEN_DRAWN}.get(known, NOTHING)
    weight, rest = _without_constants(body)
    if defined(where, weight):
        weight, rest = terms.ONE, body
    found = outcomes.mean(rest, NOTHING if outcomes.is_fixed_by(where, body, other) else known)
    if known is not GIVEN_DRAWN and any(_is_positive_with(where, rest, mass) for mass in draws.masses):
        draws.facts.append(test(found, sg.POSITIVE))
    return weight * found


def _is_positive_with(where: Context, body: Term, mass: Term) -> bool:
    """Then so is its mean, since at every sample some hypothesis has mass."""
    if where.signs(body) != sg.NONNEGATIVE or defined(where, body):
        return False
    return where.assume(mass, sg.POSITIVE).shows(body, sg.POSITIVE)


def _without_constants(body: Term) -> tuple[Term, Term]:
    """A factor that is not random, and the rest."""
    if body.op == "cases" and body.args[2] is ZERO:
        weight, rest = _without_constants(body.args[1])
        return weight, terms.cases(body.args[0], body.data[0], rest, ZERO)
    scale, parts = terms.factors(body)
    fixed, moving = [terms.product(pair for pair in parts if pair[0].is_random == side) for side in (False, True)]
    return fixed * scale, moving
