"""A goal at one outcome, taken apart at each condition in it."""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Fact, Goal
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.means.parts import in_order, means, put_outside
from lemmata.checks.prover.means.steps import coefficient
from lemmata.checks.prover.plans import Plan


def branches(plan: Plan, goal: Goal, first: Term = ONE) -> Iterator[Goal]:
    """Those that are not evident, each with no condition left. `first` comes first, and may use equations."""
    if goal.is_evident:
        return
    # On a finite space, the cases in which the body of such a mean is not 0 are evidently empty.
    where = goal.context
    vanishing = [m.args[1] for m in where.facts if m.op == "mean" and where.is_finite and where.shows(m, sg.NULL)]
    if positive := next(_positive_means(where), None):
        yield from branches(plan, plan.apply(goal, "split", on=positive, signs=sg.POSITIVE)[0], first)
    elif equation := next(_equations(where, first), None):
        yield from _with_equation(plan, goal, first, *equation)
    elif condition := next(filter(None, [_open_condition(where, own) for own in (*vanishing, first, goal.term)]), None):
        for branch in plan.apply(goal, "split", on=condition[0], signs=condition[1]):
            yield from branches(plan, branch, first)
    elif goal._replace(term=(plain := simplified(where, goal.term))).is_evident:
        plan.rewrite(goal, plain)
    else:
        yield goal


def _positive_means(where: Context) -> Iterator[Term]:
    """Those that a hypothesis makes positive in this branch."""
    for fact, signs in where.facts.items():
        is_about_a_mean = signs == sg.POSITIVE and fact.op == "cases" and fact.args[1].op == "mean"
        if is_about_a_mean and where.shows(fact.args[0], fact.data[0]) and not where.shows(fact.args[1], sg.POSITIVE):
            yield fact.args[1]


def _open_condition(where: Context, term: Term) -> Fact | None:
    """A factor that may vanish comes before the conditions beside it, which may be defined only where it does not."""
    term = simplified(where, term)
    for base, power in terms.factors(term)[1]:
        if base.op in terms.LEAVES and power > 0 and where.signs(base) == sg.NONNEGATIVE:
            return base, sg.POSITIVE
    for part in reversed(terms.subterms(term)):
        if part.op == "cases":
            return _inner_condition(part)
    return None


def _inner_condition(case: Term) -> Fact:
    inner = [part for part in terms.subterms(case.args[0]) if part.op == "cases"]
    return _inner_condition(inner[-1]) if inner else (case.args[0], case.data[0])


def _equations(where: Context, term: Term) -> Iterator[tuple[Term, Term, Term]]:
    """A hypothesis that, in this branch, gives a conditional mean of the term a value in others, which are shorter."""
    present = means(term)
    for fact, signs in where.facts.items():
        if fact.is_random and (equation := _as_equation(where, fact, signs)):
            for old in in_order(means(equation))[-1:]:
                rate = coefficient(equation, old)
                if old in present and rate and rate.op == "number":
                    yield equation, old, -put_outside(equation, {old: ZERO}) / rate


def _as_equation(where: Context, fact: Term, signs: sg.Signs) -> Term | None:
    if signs == sg.POSITIVE and fact.op == "cases":
        test, yes, no = fact.args
        if (fact.data[0], yes, no) == (sg.NONZERO, ZERO, ONE):
            return test
        return _as_equation(where, yes, signs) if where.shows(test, fact.data[0]) else None
    return fact if signs == sg.NULL else None


def _with_equation(plan: Plan, goal: Goal, first: Term, equation: Term, old: Term, new: Term) -> Iterator[Goal]:
    if not goal.context.shows(equation, sg.NULL):
        goal = plan.apply(goal, "split", on=equation, signs=sg.NULL)[0]
    goal = plan.apply(goal, "replace", old=old, new=new, in_hypotheses=False)[1]
    yield from branches(plan, goal, terms.substitute(first, {old: new}))
