"""The facts about entropies that a context offers, beside Shannon's inequalities."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.rules.chances import bar_of, has_finite_range
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.information import coding, lemmas, point_masses
from lemmata.checks.prover.information.forms import has_entropy, unit_of, without_unit
from lemmata.checks.prover.information.lemmas import Lemma
from lemmata.checks.prover.means.parts import hypotheses, is_random_leaf, means, reads
from lemmata.checks.prover.plans import Plan

_MOST_VALUES_WRITTEN_OUT, _MOST_EQUATIONS = 6, 20


def stated(where: Context) -> Iterator[Lemma]:
    for fact in filter(has_entropy, hypotheses(where)):
        if (signs := where.facts[fact]) != sg.NONZERO:
            term, signs = (-fact, sg.opposite(signs)) if signs & sg.NEGATIVE else (fact, signs)
            yield Lemma(without_unit(where, term), signs, partial(_from_hypothesis, term))


def _from_hypothesis(term: Term, plan: Plan, goal: Goal) -> None:
    plan.apply(goal, "product", factors=[ONE / unit_of(goal.context, term), term], signs=[sg.POSITIVE, goal.signs])


def functions(where: Context) -> Iterator[Lemma]:
    """From each equation that surely holds, solved for each variable."""
    equations = [fact for fact, signs in where.elsewhere.facts.items() if signs == sg.NULL and fact.is_random]
    for equation in _with_consequences(equations):
        for leaf, value in _solved(where, equation):
            yield lemmas.function_of(leaf, value)


def _with_consequences(equations: list[Term]) -> list[Term]:
    """With sums of up to three in which a variable cancels: U = X − Y and V = Y − Z give U + V = X − Z."""
    found = dict.fromkeys(equations)
    for _ in range(2):
        for first, second in product(list(found), equations):
            weights = dict(terms.summands(second)[1])
            for part, weight in terms.summands(first)[1]:
                if part in weights and is_random_leaf(part) and len(found) < _MOST_EQUATIONS:
                    found[terms.primitive(first - second * (weight / weights[part]))[1]] = None
    return list(found)


def _solved(where: Context, difference: Term) -> Iterator[tuple[Term, Term]]:
    for leaf, weight in terms.summands(difference)[1]:
        if is_random_leaf(leaf) and not any(subscript.is_random for subscript in leaf.args):
            value = leaf - difference * (1 / weight)
            if leaf not in terms.subterms(value) and has_finite_range(
                where, outcomes.joined(bar_of(leaf), reads(value))
            ):
                yield leaf, value


def errors(where: Context, term: Term) -> Iterator[Lemma]:
    """Fano's inequality for each probability, in the term or a hypothesis, that a variable equals an estimate."""
    for known, event in (own.args for own in means(term, *hypotheses(where))):
        is_equality = event.op == "cases" and event.data[0] == sg.NONZERO and {*event.args[1:]} == {ZERO, ONE}
        for leaf, estimate in _solved(where, event.args[0]) if is_equality and not known.args else ():
            for low, high in coding.ranges_of(where, leaf) if terms.is_integral(estimate) else ():
                yield from coding.fano(where, leaf, estimate, event, low, high)


def masses(where: Context, term: Term, leaves: Sequence[Term]) -> Iterator[Lemma]:
    """For the variables whose probabilities P(X == x) the term or a hypothesis speaks of."""
    spoken_of = means(term, *hypotheses(where))
    for leaf in leaves:
        for low, high in coding.ranges_of(where, leaf):
            yield from _largest_masses(where, leaf, low, high)
            if low.op == high.op == "number" and high.data[0] - low.data[0] < _MOST_VALUES_WRITTEN_OUT:
                every = [low + step for step in range(int(high.data[0] - low.data[0]) + 1)]
                left = [value for value in every if outcomes.mean(point_masses.is_at(leaf, value)) not in spoken_of]
                if len(left) <= 1 < len(every):
                    last = (left or every)[-1]
                    yield point_masses.by_definition(where, leaf, [value for value in every if value is not last], last)


def _largest_masses(where: Context, leaf: Term, low: Term, high: Term) -> Iterator[Lemma]:
    if not any(fact.op == "all" and fact.uses_law for fact in where.facts):
        return
    x = terms.fresh(where.free | leaf.free, integer=True)
    mass = outcomes.mean(point_masses.is_at(leaf, x))
    for fact, signs in where.with_index(x, low, high).facts.items():
        weight = dict(terms.summands(fact)[1]).get(mass)
        if weight and not sg.of_product(signs, sg.sign_of(weight)) & sg.POSITIVE:
            most = mass - fact * (1 / weight)
            if x not in most.free and where.shows(most, sg.POSITIVE):
                yield point_masses.by_largest_mass(leaf, low, high, most)
