"""The mean of a product of any length, each of whose factors has a mean of at most 1 given those before it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

from lemmata.checks.kernel import outcomes, terms, values
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.boundedness import is_bounded
from lemmata.checks.kernel.context import Context, Fact, Goal, context
from lemmata.checks.kernel.normal import normal, same
from lemmata.checks.kernel.outcomes import integrable, joined, mean
from lemmata.checks.kernel.polynomials import expanded, factored
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.means.parts import all_parts, hypotheses, independences, marked, means, random_names, reads
from lemmata.checks.prover.means.ranges import specialised
from lemmata.checks.prover.means.steps import averaged, by_average, coefficient, learn, lemma
from lemmata.checks.prover.plans import Plan, new_variable
from lemmata.checks.prover.sums import span_of, totals


def as_one_sum(where: Context, exponent: Term, rest: Term = ZERO) -> Iterator[tuple[Term, dict[Term, Term], Term]]:
    """Ways to write exponent + rest as one sum: that sum, the weights of the sums in it, and the share of each term.

    What is in no sum is spread in proportion to the terms of a sum that it holds, or else evenly.
    """
    varying = [total for total in totals(exponent) if total.is_random]
    require(varying, "no sum is random")
    span = span_of(varying[0])
    weights = {}
    for total in totals(exponent):
        rate = coefficient(exponent, total) if span_of(total) == span else None
        if rate is not None and not any(own.is_random for own in totals(rate)):
            weights[total] = factored(rate)
    require(all(total in weights for total in varying), "the exponent is not linear in its sums")
    left = normal(where, exponent + rest - terms.added(total * weight for total, weight in weights.items()))
    index = terms.fresh(where.free | exponent.free | rest.free, integer=True)
    for carrier in [*[total for total in totals(left) if span_of(total) == span], None]:
        own = weights | ({carrier: factored(weights.get(carrier, ZERO) + left / carrier)} if carrier else {})
        share = ZERO if carrier else factored(left / (span[1] - span[0] + 1))
        body = share + terms.added(weight * terms.body_at(total, index) for total, weight in own.items())
        yield terms.binder("total", index, *span, body), own, share


def may_be_finite(where: Context, total: Term, known: Term) -> bool:
    """Whether the exponential of each term is bounded, or a hypothesis speaks of such a thing."""
    inner, _, body = outcomes.given(where, known).inside(total, known.free)
    factor = terms.exp(expanded(body))
    rows = [base**power for base, power in terms.factors(factor)[1] if any(part.args for part in reads(base).args)]
    stated = [part for fact in where.facts if fact.uses_law for part in all_parts(fact) if part.op == "integrable"]
    exponentials = [own for part in stated for own in all_parts(part) if own.op == "exp"]
    if any(random_names(own) & random_names(total) for own in exponentials):
        return True
    others = outcomes.bar(part for part in reads(factor).args if not part.args)
    is_plain_product = not any(atom.op == "exp" and atom.is_random for atom in terms.atoms(factor))
    return is_plain_product or is_bounded(inner, terms.multiplied(rows), joined(known, others))


def with_value_of_sum(plan: Plan, goal: Goal, whole: Term, weights: Mapping[Term, Term], share: Term) -> Goal:
    """With the sum that `as_one_sum` gave written in its parts again."""
    low, high = span_of(whole)
    value = share * (high - low + 1) + terms.added(total * weight for total, weight in weights.items())
    if value is whole:
        return goal
    equation, goal = plan.apply(goal, "replace", old=whole, new=value, in_hypotheses=False)
    opposite = [-weight for weight in weights.values()]
    plan.apply(
        equation, "termwise", totals=[whole, *weights], weights=[ONE, *opposite], share=-share, apart=[], signs=sg.NULL
    )
    return goal


class Naming(NamedTuple):
    """New variables in a sum, with their values, and all that is used of them."""

    values: Mapping[Term, Term] = MappingProxyType({})
    facts: tuple[Fact, ...] = ()


NO_NAMES = Naming()


def with_product(
    plan: Plan,
    goal: Goal,
    known: Term,
    weight: Term,
    total: Term,
    naming: Naming = NO_NAMES,
    signs: Signs = sg.NONNEGATIVE,
) -> Goal:
    """With the facts that E(weight·exp(total) | known) is finite, and E(weight | known) minus it has `signs`."""
    (low, high), k = span_of(total), new_variable(goal, "k", (*total.free, *weight.free), integer=True)
    index, body = terms.opened(total, frozenset([k]))

    def product_to(end: Term) -> Term:
        return weight * terms.exp(terms.binder("total", index, low, end, body))

    def claim(end: Term) -> Term:
        gap = mean(weight, known) - mean(product_to(end), known)
        return values.both(integrable(product_to(end), known), values.test(gap, signs))

    goal = plan.have(goal, integrable(weight, known), sg.POSITIVE)
    values_there = {**naming.values, k: high}
    whole, rest = lemma(plan, goal, terms.substitute(claim(k), values_there), sg.POSITIVE)
    if rest == goal:
        return goal
    facts = [(k - low + 1, sg.NONNEGATIVE), (high - k, sg.NONNEGATIVE), *naming.facts]
    general = Goal(context([*goal.context.facts.items(), *facts]), claim(k), sg.POSITIVE)
    plan.apply(whole, "instance", general=general, values=values_there)
    first, later = plan.apply(general, "induction", n=k, start=low - 1)
    plan.apply(first, "replace", old=k, new=low - 1, in_hypotheses=False)
    factor = terms.exp(terms.body_at(total, k))
    later = specialised(plan, later, factor)
    past = _past(later.context, known, weight, factor, k, low)
    factors = product_to(k - 1), factor, product_to(k)
    _step(plan, later, known, past, factors, terms.binder("total", index, low, k, body), signs)
    return rest


def _past(where: Context, known: Term, weight: Term, factor: Term, k: Term, low: Term) -> Term:
    """A bar that fixes the weight and the earlier factors: as a hypothesis has it, if one does."""
    names, parts = random_names(factor), reads(factor).args
    earlier = [
        terms.over_outcomes(
            "observed", [terms.substitute(end, {k: place}) for end, place in zip(part.args, (low, k - 1))], part.data
        )
        for part in parts
    ]
    common = [fact.args[0] for fact in independences(where) if _names_in(fact.args[1:]) & names]
    stated = [m.args[0] for m in means(*hypotheses(where)) if k in m.args[0].free and random_names(m.args[1]) & names]
    needed = joined(known, reads(weight), outcomes.bar(earlier), *common)
    return next((bar for bar in stated if outcomes.includes(where, bar, needed)), _without_repeats(where, needed))


def _names_in(bars: tuple[Term, ...]) -> set[str]:
    return {part.data[0] for bar in bars for part in bar.args}


def _without_repeats(where: Context, known: Term) -> Term:
    for part in known.args:
        others = outcomes.bar(other for other in known.args if other is not part)
        if part in known.args and outcomes.includes(where, others, outcomes.bar([part])):
            known = others
    return known


def _step(
    plan: Plan, goal: Goal, known: Term, past: Term, factors: tuple[Term, Term, Term], total: Term, signs: sg.Signs
) -> None:
    """From the product before a factor to the product after it. `total` is the exponent of the latter."""
    before, factor, after = factors
    room, given_past = ONE - mean(factor, past), mean(after, past)
    goal = learn(plan, goal, "always", truth=integrable(factor, past))
    goal = learn(plan, goal, "always", truth=values.test(room, signs))
    # Given the past, the earlier factors are a weight.
    fact, goal = plan.apply(goal, "always", truth=integrable(after, past))
    plan.apply(plan.apply(fact, "dominated", form=before * marked(factor), exactly=True)[0], "peel", total=total)
    fact, goal = plan.apply(goal, "always", truth=values.test(before - given_past, signs))
    parts = [before * room, before * mean(factor, past) - given_past]
    parts = parts if same(fact.context, fact.term, terms.added(parts)) else [-part for part in parts]
    equation = plan.apply(fact, "addition", parts=parts, signs=[signs, sg.NULL])[1]
    plan.apply(averaged(plan, equation, past, before * marked(factor) - marked(after)), "peel", total=total)
    fact, goal = lemma(plan, goal, integrable(given_past, known), sg.POSITIVE)
    plan.apply(fact, "dominated", form=marked(before), exactly=False)
    fact, goal = lemma(plan, goal, integrable(after, known), sg.POSITIVE)
    plan.apply(fact, "tonelli", inner=past)
    goal = learn(plan, goal, "tower", body=after, outer=known, inner=past)
    by_average(plan, goal, known, marked(before) - marked(given_past), signs)


def exponent_of(term: Term) -> tuple[Term, Term]:
    """w and u with term = w·exp(u), where w has no exponential as a factor."""
    parts = [(base, power) for base, power in terms.factors(term)[1] if base.op == "exp"]
    exponent = terms.added(base.args[0] * power for base, power in parts)
    return term / terms.product(parts), expanded(exponent)
