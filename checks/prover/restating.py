"""A known result at given values, in the form in which a goal is likely to write it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Goal, goal
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.polynomials import expanded
from lemmata.checks.kernel.rules.naming import leaves
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.known_results import KnownResult, assumed
from lemmata.checks.prover.matching import Values
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.solving import grouped

# Adds the steps that prove a goal whose term is a certain fact.
Shows = Callable[[Plan, Goal], object]


class Fact(NamedTuple):
    term: Term
    signs: sg.Signs
    shows: Shows


def fact_for(target: Goal, known: KnownResult, values: Values) -> Fact:
    """Cases that the context settles are gone, and in an event, sum(1 - Z) has become n - sum(Z)."""
    term, signs = known.at(values), known.general.signs
    if terms.is_truth(term):
        _, term, signs = goal(target.context, simplified(target.context, term), signs)
    written = _everything_in(target.term)
    changes = {}
    for mean in [part for part in terms.subterms(term) if part.op == "mean" and part not in written]:
        inner = [part for part in terms.subterms(mean.args[1]) if part not in written and _linear(part) is not part]
        if inner:
            body = terms.substitute(mean.args[1], {part: _linear(part) for part in inner})
            tests = [part.args[0] for part in terms.subterms(body) if part.op == "cases"]
            body = terms.substitute(body, {test: expanded(test) for test in tests if expanded(test).size <= test.size})
            changes[mean] = outcomes.mean(body, mean.args[0]), inner
    restated = terms.substitute(term, {mean: new for mean, (new, _) in changes.items()})
    return Fact(restated, signs, partial(_show, known, values, changes))


def supplied(plan: Plan, target: Goal, known: KnownResult, values: Values) -> Goal:
    """The goal with that fact as a hypothesis."""
    fact = fact_for(target, known, values)
    if fact.term is known.at(values):
        return known.supply(plan, target, values)
    shown, rest = assumed(plan, target, fact.term, fact.signs)
    if shown:
        fact.shows(plan, shown)
    return rest


def _show(
    known: KnownResult, values: Values, changes: dict[Term, tuple[Term, list[Term]]], plan: Plan, target: Goal
) -> None:
    for old, (new, inner) in changes.items():
        equation, target = plan.apply(target, "replace", old=new, new=old, in_hypotheses=False)
        (equation,) = plan.apply(equation, "average", known=old.args[0], form=_open(new) - _open(old))
        for part in reversed(inner):
            linearity, equation = plan.apply(equation, "replace", old=part, new=_linear(part), in_hypotheses=False)
            _show_linear(plan, linearity, part)
        plan.easier.add(equation)
    plan.easier.add(known.supply(plan, target, values))


def _open(mean: Term) -> Term:
    return outcomes.mean(mean.args[1], outcomes.OPEN) if mean.op == "mean" else mean


@cached
def _everything_in(term: Term) -> frozenset[Term]:
    return frozenset([term]).union(*map(_everything_in, term.args))


def _weights(body: Term, varies: Callable[[Term], bool]) -> dict[Term, Term]:
    """The body as Σ part·weight, where only the parts vary."""
    found: dict[Term, Term] = {}
    for part, weight in grouped(body, varies).items():
        for own, times in (_weights(part, varies) if part.op == "+" else {part: ONE}).items():
            found[own] = found.get(own, ZERO) + weight * times
    return found


@cached
def _pieces(whole: Term) -> dict[Term, Term]:
    """A sum or a mean as a combination of simpler ones. The key 1 has what does not vary."""
    if whole.op == "mean":
        weights = _weights(whole.args[1], lambda base: base.is_random)
        return {outcomes.mean(part, whole.args[0]): weight for part, weight in weights.items()}
    index, body = terms.opened(whole)
    weights = _weights(body, lambda base: index in leaves(base))
    total = partial(terms.binder, "total", index, whole.args[0], whole.args[1])
    return {ONE if part is ONE else total(part): weight for part, weight in weights.items()}


def _linear(whole: Term) -> Term:
    if whole.op not in ("mean", "total"):
        return whole
    count = whole.args[1] - whole.args[0] + 1 if whole.op == "total" else ONE
    return terms.added(weight * (count if part is ONE else part) for part, weight in _pieces(whole).items())


def _show_linear(plan: Plan, equation: Goal, whole: Term) -> None:
    pieces = _pieces(whole)
    if whole.op == "mean":
        form = _open(whole) - terms.added(weight * _open(part) for part, weight in pieces.items())
        left = plan.apply(equation, "average", known=whole.args[0], form=form)
    else:
        totals = [part for part in pieces if part is not ONE]
        weights, share = [ONE, *[-pieces[part] for part in totals]], -pieces.get(ONE, ZERO)
        left = plan.apply(
            equation, "termwise", totals=[whole, *totals], weights=weights, share=share, apart=[], signs=sg.NULL
        )
    plan.easier.update(left)
