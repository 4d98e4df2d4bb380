"""A mean in terms of simpler ones: by linearity, the tower property, independence and symmetry."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations
from typing import NamedTuple

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.outcomes import includes, integrable, is_fixed_by, joined, mean
from lemmata.checks.kernel.polynomials import expanded, factored
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.information.forms import has_entropy
from lemmata.checks.prover.means.equalities import by_independence, value_of
from lemmata.checks.prover.means.parts import (
    all_parts,
    closed,
    hypotheses,
    in_order,
    independences,
    marked,
    means,
    nested_means,
    polynomial,
    reads,
)
from lemmata.checks.prover.means.steps import averaged, by_average, finite, learn, lemma
from lemmata.checks.prover.plans import Plan, Sketch
from lemmata.checks.prover.solving import grouped
from lemmata.checks.prover.sums import lies_in, span_of, totals

IsFinite = Callable[[Goal], bool]
_MOST_REDUCTIONS = 60


class Reduction(NamedTuple):
    """`prove` takes the goal that the old term minus `new` is 0."""

    new: Term
    prove: Callable[[Plan, Goal], object]


def _by_rule(rule: str, arguments: dict, plan: Plan, equation: Goal) -> Goal:
    return learn(plan, equation, rule, **arguments)


def reduction_of(where: Context, old: Term, is_finite: IsFinite) -> Reduction | None:
    if old.op == "total":
        return _in_a_sum(where, old, is_finite)
    if is_fixed_by(where, old.args[1], old.args[0]):
        return Reduction(
            old.args[1], lambda plan, own: averaged(plan, own, old.args[0], marked(old.args[1]) - old.args[1])
        )
    for way in (_linear, _through_a_sum, _without_an_inner_mean, _by_a_known_factor, _beside_an_inner_mean):
        with suppress(Rejected):
            if found := way(where, old, is_finite):
                return found
    symmetry = by_independence(where, old)
    return symmetry and Reduction(symmetry.new, partial(_by_rule, symmetry.rule, symmetry.arguments))


def _in_a_sum(where: Context, total: Term, is_finite: IsFinite) -> Reduction | None:
    inner, index, body = where.inside(total)
    low, high = span_of(total)
    if index not in body.free and where.shows(high - low + 1, sg.NONNEGATIVE):
        arguments = {"totals": [total], "weights": [ONE], "share": -body, "apart": [], "signs": sg.NULL}
        return Reduction(body * (high - low + 1), partial(_by_rule, "termwise", arguments))
    for part in reducible(body):
        if reduction := reduction_of(inner, part, is_finite):
            new = terms.binder("total", index, low, high, terms.substitute(body, {part: reduction.new}))
            sums, weights = ([total], [ONE]) if new is ZERO else ([total, new], [ONE, -ONE])
            arguments = {"totals": sums, "weights": weights, "share": ZERO, "apart": [], "signs": sg.NULL}
            return Reduction(new, partial(_by_rule, "termwise", arguments))
    rows = in_order(part.args[0] for own in means(body) for part in reads(own.args[1]).args if part.args)
    other = next((row for row in rows if row is not index), index)
    if len(rows) == 2 and index in rows and lies_in(where, other, (low, high)):
        # The term at the other row differs from the rest.
        usual = reduced(Sketch(), Goal(inner.assume(index - other, sg.POSITIVE), body, sg.NULL), is_finite, []).term
        rest = terms.binder("total", index, low, high, usual)
        if usual is not body:
            return Reduction(
                rest + terms.substitute(body - usual, {index: other}), partial(_but_one, total, rest, other)
            )
    return _taken_apart(total, index, body)


def _taken_apart(total: Term, index: Term, body: Term) -> Reduction | None:
    """As a combination of sums of single products."""
    parts = grouped(expanded(body), lambda base: index in base.free)
    if parts == {body: ONE}:
        return None
    sums = {terms.binder("total", index, *span_of(total), key): weight for key, weight in parts.items()}
    arguments = {"totals": [total, *sums], "weights": [ONE, *[-weight for weight in sums.values()]]}
    new = terms.added(own * weight for own, weight in sums.items())
    return Reduction(new, partial(_by_rule, "termwise", arguments | {"share": ZERO, "apart": [], "signs": sg.NULL}))


def _but_one(total: Term, rest: Term, apart: Term, plan: Plan, equation: Goal) -> None:
    sums, weights = ([total], [ONE]) if rest is ZERO else ([total, rest], [ONE, -ONE])
    (each,) = plan.apply(equation, "others", totals=sums, weights=weights, apart=apart)
    (index,) = each.context.free - equation.context.free
    plan.apply(each, "split", on=index - apart, signs=sg.POSITIVE)


def reducible(*wholes: Term) -> list[Term]:
    """The means and the sums of means, those that hold others first."""
    parts = [part for whole in wholes for part in terms.subterms(whole) if part.op in ("mean", "total")]
    return in_order(part for part in parts if part.uses_law and not has_entropy(part))[::-1]


def _nested(term: Term) -> list[Term]:
    """Means of sums that stand inside other means."""
    return [
        own for own in nested_means(term) if not own.is_random and any(total.is_random for total in totals(own.args[1]))
    ]


def _by_linearity(old: Term, form: Term) -> Reduction:
    known, body = old.args
    return Reduction(closed(form, known), lambda plan, own: averaged(plan, own, known, marked(body) - form))


def _linear(where: Context, old: Term, is_finite: IsFinite) -> Reduction | None:
    known, body = old.args
    parts = polynomial(where, body, known)
    if parts == {body: ONE} or not all(is_finite(finite(where, key, known)) for key in (body, *parts)):
        return None
    return _by_linearity(old, terms.added(weight * marked(key) for key, weight in parts.items()))


def _through_a_sum(where: Context, old: Term, is_finite: IsFinite) -> Reduction | None:
    """The mean of a sum, or of a sum times something else, as a sum of means."""
    known, body = old.args
    sums = [base for base, power in terms.factors(body)[1] if base.op == "total" and base.is_random and power in (1, 2)]
    if not sums or any(part.op == "argmax" for part in all_parts(body)):
        return None
    inner, index, term = where.inside(sums[0], body.free | known.free)
    term = term * (body / sums[0])
    if not (is_finite(finite(inner, term, known)) and is_finite(finite(where, body, known))):
        return None
    return _by_linearity(old, terms.binder("total", index, *span_of(sums[0]), marked(term)))


def splittings(where: Context, body: Term, known: Term) -> Iterator[tuple[Term, Term, Term]]:
    """The body as outer·inner, with a bar that fixes the outer factor and given which the inner has a known mean."""
    factors = [base**power for base, power in terms.factors(body)[1]]
    for inner_factors in (own for count in range(1, min(len(factors), 3) + 1) for own in combinations(factors, count)):
        inner = terms.multiplied(inner_factors)
        outer = body / inner
        stated = [m.args[0] for m in means(*hypotheses(where)) if m.args[1] is inner and value_of(where, m) is not None]
        for finer in [*stated, *[joined(known, reads(outer), h.args[0]) for h in independences(where)]]:
            if finer is not known and includes(where, finer, known) and not includes(where, known, finer):
                is_known = finer in stated or (outer.is_random and by_independence(where, mean(inner, finer)))
                if is_known and is_fixed_by(where, outer, finer) and not is_fixed_by(where, inner, finer):
                    yield outer, inner, finer


def conditional_value(where: Context, inner: Term, finer: Term) -> Term:
    """Of a factor that `splittings` has given."""
    if (value := value_of(where, mean(inner, finer))) is not None:
        return value
    reduction = by_independence(where, mean(inner, finer))
    assert reduction
    return reduction.new


def _without_an_inner_mean(where: Context, old: Term, is_finite: IsFinite) -> Reduction | None:
    """E(a·E(b | finer)) = E(a·b), if the finer bar fixes a."""
    known, body = old.args
    for base, power in terms.factors(body)[1]:
        if base.op == "mean" and power == 1 and includes(where, base.args[0], known) and base.args[0] is not known:
            outer, (finer, inner) = body / base, base.args
            whole = outer * inner
            # If the whole splits, the next step would undo this one.
            is_plain = is_fixed_by(where, outer, finer) and not any(own.is_random for own in means(outer))
            is_useful = is_plain and not any(splittings(where, whole, known))
            if is_useful and is_finite(finite(where, whole, known)):
                return Reduction(mean(whole, known), partial(by_tower, known, finer, whole, body))
    return None


def _by_a_known_factor(where: Context, old: Term, is_finite: IsFinite) -> Reduction | None:
    """E(a·b) = E(a·E(b | finer)), where a hypothesis gives that inner mean."""
    known, body = old.args
    for outer, inner, finer in splittings(where, body, known):
        new = outer * conditional_value(where, inner, finer)
        if is_finite(finite(where, body, known)) and is_finite(finite(outcomes.given(where, known), inner, finer)):
            return Reduction(mean(new, known), partial(by_tower, known, finer, body, new))
    return None


def _beside_an_inner_mean(where: Context, old: Term, is_finite: IsFinite) -> Reduction | None:
    """E(b·E(a | finer)) = E(E(b | finer)·E(a | finer))."""
    known, body = old.args
    for finer in in_order(own.args[0] for own in means(body) if not includes(where, known, own.args[0])):
        outer = terms.product(pair for pair in terms.factors(body)[1] if is_fixed_by(where, pair[0], finer))
        inner = body / outer
        if includes(where, finer, known) and means(outer) and inner.is_random:
            needs = finite(where, body, known), finite(outcomes.given(where, known), inner, finer)
            if all(map(is_finite, needs)):
                new = outer * mean(inner, finer)
                return Reduction(mean(new, known), partial(by_tower, known, finer, body, new))
    return None


def by_tower(known: Term, finer: Term, body: Term, value: Term, plan: Plan, equation: Goal) -> Goal:
    """E(body | known) = E(value | known). Gives the goal that E(body | finer) = value."""
    middle = mean(body, finer)
    goal = learn(plan, equation, "tower", body=body, outer=known, inner=finer)
    if value.is_random:
        fact, goal = lemma(plan, goal, integrable(value, known), sg.POSITIVE)
        if not fact.is_evident:
            plan.apply(fact, "dominated", form=marked(middle), exactly=True)
    return by_average(plan, goal, known, marked(middle) - marked(value), sg.NULL)[0]


def reduced(plan: Plan, goal: Goal, is_finite: IsFinite, also: list[Term]) -> Goal:
    """With each mean reduced as far as it goes, in the term and in the hypotheses `also`."""
    stuck: set[Term] = set()
    wholes = list(also)
    for _ in range(_MOST_REDUCTIONS):
        candidates = *reducible(goal.term), *_nested(goal.term), *reducible(*wholes)
        old = next((part for part in candidates if part not in stuck), None)
        if old is None or goal.term is ZERO or (goal.signs == sg.NULL and factored(goal.term) is ZERO):
            break
        reduction = reduction_of(goal.context, old, is_finite)
        if reduction is None or any(part is old for part in all_parts(reduction.new)):
            stuck.add(old)
            continue
        if goal.term is old - reduction.new and goal.signs == sg.NULL:
            reduction.prove(plan, goal)
            return goal._replace(term=ZERO)
        equation, goal = plan.apply(goal, "replace", old=old, new=reduction.new, in_hypotheses=True)
        if not equation.is_evident:
            reduction.prove(plan, equation)
        wholes = [terms.substitute(whole, {old: reduction.new}) for whole in wholes]
    return goal
