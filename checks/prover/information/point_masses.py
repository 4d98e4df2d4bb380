"""The entropy of one variable, from what is known of the probabilities P(X == x)."""

from __future__ import annotations

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms, values
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.outcomes import NOTHING, mean
from lemmata.checks.kernel.rules.chances import bar_of, chance, entropy
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.information.lemmas import Lemma, at_one_outcome
from lemmata.checks.prover.means.parts import marked, opened
from lemmata.checks.prover.means.ranges import specialised
from lemmata.checks.prover.plans import Plan


def is_at(leaf: Term, value: Term) -> Term:
    return values.test(leaf - value, sg.NULL)


def by_largest_mass(leaf: Term, low: Term, high: Term, most: Term) -> Lemma:
    """H(X) ≥ −log(most), if no value in the range has more probability than that."""

    def derive(plan: Plan, goal: Goal) -> None:
        own = chance(bar_of(leaf))
        inner = at_one_outcome(plan, goal, terms.log(most) + opened(entropy(bar_of(leaf)), NOTHING))
        (inner,) = plan.apply(inner, "compare", left=terms.log(most), right=terms.log(own), through="exp", power=1)
        inner = specialised(plan, inner, leaf)
        # A random value cannot be put into P(X == x), so the bound is first shown at each fixed x that X may equal.
        x = terms.fresh(inner.context.free | inner.term.free, integer=True)
        wherever = terms.binder(
            "all", x, low, high, terms.cases(leaf - x, sg.NULL, values.test(most - own, sg.NONNEGATIVE), ONE)
        )
        everywhere, rest = plan.apply(inner, "have", term=wherever, signs=sg.POSITIVE)
        (each,) = plan.apply(everywhere, "every")
        (x,) = each.context.free - everywhere.context.free
        there, elsewhere = plan.apply(each, "split", on=leaf - x, signs=sg.NULL)
        plan.rewrite(elsewhere, ONE)
        _with_mass(plan, there, leaf, x)
        others = [fact for fact in rest.context.facts if fact.op == "all" and fact.uses_law and fact is not wherever]
        rest = plan.generalise(rest, rest._replace(context=rest.context.without(others)))
        plan.apply(rest, "specialise", index=leaf, low=low, high=high)

    return Lemma(entropy(bar_of(leaf)) + terms.log(most), sg.NONNEGATIVE, derive)


def by_definition(where: Context, leaf: Term, stated: list[Term], last: Term) -> Lemma:
    """H(X) = −Σ P(X == x)·log P(X == x), over a few values. The last has the probability that the others leave."""
    events = {value: marked(is_at(leaf, value)) for value in stated}
    masses = {value: mean(is_at(leaf, value)) for value in stated}
    events[last], masses[last] = ONE - terms.added(events.values()), ONE - terms.added(masses.values())
    weights = {
        value: simplified(where, terms.cases(p, sg.POSITIVE, -terms.log(p), ZERO)) for value, p in masses.items()
    }

    def derive(plan: Plan, goal: Goal) -> None:
        remainder = mean(is_at(leaf, last)) - masses[last]
        fact, goal = plan.apply(goal, "have", term=remainder, signs=sg.NULL)
        at_one_outcome(plan, fact, opened(remainder, NOTHING))
        form = opened(entropy(bar_of(leaf)), NOTHING) - terms.added(weights[value] * events[value] for value in events)
        rest = specialised(plan, at_one_outcome(plan, goal, form))
        for value in sorted(events, key=lambda value: value.data[0]):
            case, rest = plan.apply(rest, "split", on=leaf - value, signs=sg.NULL)
            case = plan.have(_with_mass(plan, case, leaf, value), masses[value], sg.POSITIVE)
            _, case = plan.apply(case, "replace", old=chance(bar_of(leaf)), new=masses[value], in_hypotheses=False)
            plan.rewrite(case, ZERO)

    return Lemma(
        entropy(bar_of(leaf)) - terms.added(weights[value] * masses[value] for value in masses), sg.NULL, derive
    )


def _with_mass(plan: Plan, goal: Goal, leaf: Term, value: Term) -> Goal:
    fact, rest = plan.apply(goal, "have", term=chance(bar_of(leaf)) - mean(is_at(leaf, value)), signs=sg.NULL)
    plan.apply(fact, "point_mass", leaf=leaf, value=value)
    return rest
