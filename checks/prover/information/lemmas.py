"""The basic facts about entropies, each with its derivation from the kernel's rules."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.outcomes import NOTHING, joined, mean
from lemmata.checks.kernel.rules.chances import bar_of, chance, chance_given, entropy
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.prover.information.forms import conditional_entropy, information
from lemmata.checks.prover.means.parts import opened, reads
from lemmata.checks.prover.plans import Plan

_U = terms.variable("u")


class Lemma(NamedTuple):
    """`derive` adds the steps that show it, given it as a goal. Without that, it is left to the search."""

    term: Term
    signs: Signs
    derive: Callable[[Plan, Goal], object] | None = None


def not_negative(seen: Term, known: Term) -> Lemma:
    """H(seen | known) ≥ 0."""
    return Lemma(conditional_entropy(seen, known), sg.NONNEGATIVE, partial(_no_less, joined(seen, known), known))


def _no_less(more: Term, less: Term, plan: Plan, goal: Goal) -> None:
    _by_chances([less], [more], "rarer", {"more": more, "less": less}, plan, goal)


def respelt(first: Term, second: Term) -> Lemma:
    """Two bars that observe the same have one entropy."""

    def derive(plan: Plan, goal: Goal) -> None:
        for side, (more, less) in zip(both_ways(plan, goal), ((first, second), (second, first))):
            if not side.is_evident:
                _no_less(more, less, plan, side)

    return Lemma(entropy(first) - entropy(second), sg.NULL, derive)


def both_ways(plan: Plan, goal: Goal) -> tuple[Goal, Goal]:
    """The goals that an equation's term, and its negative, are not negative."""
    above, rest = plan.apply(goal, "have", term=goal.term, signs=sg.NONNEGATIVE)
    below, _ = plan.apply(rest, "have", term=-goal.term, signs=sg.NONNEGATIVE)
    # The second does not need the first.
    return above, plan.generalise(below, below._replace(context=goal.context))


def informative(first: Term, second: Term, known: Term) -> Lemma:
    """I(first; second | known) ≥ 0."""

    def derive(plan: Plan, goal: Goal) -> None:
        more, guess = joined(second, known), chance_given(first, known)
        ratio = guess / chance_given(first, more)
        slack = ONE - mean(ratio)
        count, rest = plan.apply(goal, "addition", parts=[slack, goal.term - slack], signs=[sg.NONNEGATIVE] * 2)
        plan.apply(count, "fewer_values", body=guess, seen=first, more=more, less=known)
        by_tangent(plan, at_one_outcome(plan, rest, opened(rest.term, NOTHING)), ratio)

    return Lemma(information(first, second, known), sg.NONNEGATIVE, derive)


def independent(hypothesis: Term, near: Term, far: Term) -> Lemma:
    common, arguments = hypothesis.args[0], {"hypothesis": hypothesis, "near": near, "far": far}
    whole, apart = [joined(near, far, common), common], [joined(near, common), joined(far, common)]
    return Lemma(information(near, far, common), sg.NULL, partial(_by_chances, whole, apart, "factorise", arguments))


def alike(hypothesis: Term, first: Term, second: Term) -> Lemma:
    def derive(plan: Plan, goal: Goal) -> None:
        plan.apply(goal, "same_law", hypothesis=hypothesis, first=first, second=second)

    return Lemma(entropy(first, hypothesis.args[0]) - entropy(second, hypothesis.args[0]), sg.NULL, derive)


def function_of(leaf: Term, value: Term) -> Lemma:
    known, seen = reads(value), bar_of(leaf)
    arguments = {"leaf": leaf, "value": value, "known": known}
    derive = partial(_by_chances, [known], [joined(seen, known)], "determined", arguments)
    return Lemma(conditional_entropy(seen, known), sg.NULL, derive)


def _by_chances(
    above: Sequence[Term], below: Sequence[Term], rule: str, arguments: dict[str, Any], plan: Plan, goal: Goal
) -> None:
    """The goal is the mean of the logarithm of a quotient of chances, whose two sides the rule compares."""
    left, right = [terms.added(terms.log(chance(own)) for own in bars) for bars in (above, below)]
    inner = at_one_outcome(plan, goal, opened(goal.term, NOTHING))
    (products,) = plan.apply(inner, "compare", left=left, right=right, through="exp", power=1)
    plan.apply(products, rule, **arguments)


def at_one_outcome(plan: Plan, goal: Goal, form: Term) -> Goal:
    """Average, where every mean is of a function of finitely many values."""
    (inner,) = plan.apply(goal, "average", known=NOTHING, form=form)
    for need in plan.steps[goal][1]:
        if need.term.op == "integrable" and need not in plan.steps:
            plan.apply(need, "finitely_many", known=reads(need.term.args[1]))
    return inner


def tangent_gap(u: Term) -> Term:
    return u - 1 - terms.log(u)


def by_tangent(plan: Plan, goal: Goal, u: Term) -> None:
    """log u ≤ u − 1, which the search proves once for all its uses."""
    general = Goal(context([(_U, sg.POSITIVE)]), tangent_gap(_U), sg.NONNEGATIVE)
    plan.apply(goal, "instance", general=general, values={_U: u})
    plan.easier.add(general)
