"""Short runs of steps that many methods take."""

from __future__ import annotations

from typing import Any

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context, Goal, goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.normal import same
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.means.parts import closed, put_outside, slope
from lemmata.checks.prover.plans import Plan, Sketch


def finite(where: Context, body: Term, known: Term) -> Goal:
    return goal(where, outcomes.integrable(body, known), sg.POSITIVE)


def learn(plan: Plan, target: Goal, rule: str, **arguments: Any) -> Goal:
    """Apply a rule that only adds hypotheses, unless it adds none."""
    if Sketch().apply(target, rule, **arguments)[-1] == target:
        return target
    *others, rest = plan.apply(target, rule, **arguments)
    plan.easier.update(others)
    return rest


def lemma(plan: Plan, target: Goal, term: Term, signs: Signs) -> tuple[Goal, Goal]:
    """The goal that a fact is, and the target with that fact."""
    return goal(target.context, term, signs), plan.have(target, term, signs)


def averaged(plan: Plan, target: Goal, known: Term, form: Term) -> Goal:
    """The goal at one outcome. `form` may be that of the negated term, as goals are kept as ≥."""
    if not same(target.context, target.term, closed(form, known)):
        form = -form
    (inner,) = plan.apply(target, "average", known=known, form=form)
    return inner


def by_average(plan: Plan, target: Goal, known: Term, form: Term, signs: Signs) -> tuple[Goal, Goal]:
    """The goal at one outcome, and the target with the fact that averaging it gives."""
    fact, rest = lemma(plan, target, closed(form, known), signs)
    return fact if rest == target else averaged(plan, fact, known, form), rest


def where_defined(plan: Plan, target: Goal, *guesses: Term) -> Goal:
    """Split off the cases in which a guess divides by zero."""
    for guess in guesses:
        for need in defined(target.context, guess):
            if need.context == target.context and need.signs in (sg.NONZERO, sg.POSITIVE):
                for base, power in terms.factors(factored(need.term))[1]:
                    if power > 0 and target.context.signs(base) & sg.NULL and not target.context.shows(base, sg.NULL):
                        _, target = plan.apply(target, "split", on=base, signs=sg.NULL)
        require(not any(need.context.shows(need.term, sg.NULL) for need in defined(target.context, guess)), "a pole")
    return target


def coefficient(term: Term, part: Term) -> Term | None:
    """If the term is linear in that part."""
    rate = slope(term, part)
    is_linear = rate is not ZERO and part not in terms.subterms(rate)
    return rate if is_linear and factored(term - rate * part - put_outside(term, {part: ZERO})) is ZERO else None


def bounding(plan: Plan, target: Goal, part: Term, bound: Term, side: int) -> tuple[Goal, Goal]:
    """The goal that a part is below (side 1) or above (side −1) a bound, and what is then left of the target."""
    gap, rate = (bound - part) * side, coefficient(target.term, part)
    if rate is None:
        return lemma(plan, target, gap, sg.NONNEGATIVE)
    weight, rest = -rate * side, put_outside(target.term, {part: bound})
    rest = ZERO if factored(rest) is ZERO else rest
    left = Goal(target.context, ZERO, sg.NONNEGATIVE)
    if target.term is gap and target.signs == sg.NONNEGATIVE:
        return target, left
    if rest is not ZERO or target.signs != sg.NONNEGATIVE:
        target, left = plan.apply(target, "addition", parts=[weight * gap, rest], signs=[sg.NONNEGATIVE, target.signs])
    if weight is not ONE or target.term is not gap:
        scale, target = plan.apply(target, "product", factors=[weight, gap], signs=[sg.NONNEGATIVE] * 2)
        plan.easier.add(scale)
    return target, left
