"""An event as the complement of another, or as a union of several that each get an equal share of the bound."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms, values
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.outcomes import mean
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.means.events import event_in, is_exponential, upper_bound
from lemmata.checks.prover.means.numbers import seems_true
from lemmata.checks.prover.means.parts import closed, in_order, marked, means, put_outside
from lemmata.checks.prover.means.steps import averaged, bounding, coefficient
from lemmata.checks.prover.plans import Move, Plan, Progress
from lemmata.checks.prover.sums import span_of

NAME, RANK = "the union bound", 40


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    for target in in_order(means(goal.term))[::-1] if goal.signs == sg.NONNEGATIVE else ():
        if (bound := upper_bound(goal, target)) is not None and (union := _union(goal, target.args[1])):
            is_shared = is_exponential(goal.context, bound, target.args[1]) or (
                union.op == "total" and not means(bound)
            )
            yield Move(partial(_divide, goal, target, bound, union), 0 if is_shared else 2)
            yield Move(partial(_replace, goal, target, union), 1)
        if bound is not None and (intersection := _intersection(goal, target.args[1])):
            yield Move(partial(_replace, goal, target, marked(intersection)))
        is_event, rate = terms.is_truth(target.args[1]), coefficient(goal.term, target)
        if is_event and rate is not None and goal.context.shows(rate, sg.POSITIVE) and len(means(goal.term)) == 1:
            yield Move(partial(_complement, goal, target), once="complement")


def _complement(goal: Goal, target: Term, plan: Plan) -> None:
    known, event = target.args
    failure = values.negation(event)
    gap, _ = bounding(plan, goal, target, ONE - mean(failure, known), -1)
    averaged(plan, gap, known, marked(event) + marked(failure) - 1)


def _union(goal: Goal, body: Term) -> Term | None:
    """A sum of marked terms that is at least the body."""
    index = terms.fresh(goal.context.free | goal.term.free, integer=True, preferred="j")
    for base, _ in terms.factors(body)[1]:
        if base.op == "cases" and terms.is_truth(base):
            (test, yes, no), weight = base.args, body / base
            if test.op == "all" and (yes, no) == (ZERO, ONE):
                return terms.binder(
                    "total", index, *span_of(test), marked(weight * values.negation(terms.body_at(test, index)))
                )
            for guard, sure, other in ((base.data[0], yes, no), (sg.other(base.data[0]), no, yes)):
                if sure is ONE and other is not ZERO:
                    return marked(weight * values.test(test, guard)) + marked(weight * other)
    if (event := event_in(body)) is None:
        return None

    def part_with(old: Term, new: Term) -> Term:
        return marked(event.weight * values.test(put_outside(event.excess, {old: new}), event.signs))

    for part in reversed(terms.subterms(event.excess)):
        if part.op == "total" and part.args[0] is part.args[1] and part.args[0].op == "argmax":
            return terms.binder("total", index, *span_of(part.args[0]), part_with(part, terms.body_at(part, index)))
    for part in terms.subterms(event.excess):
        if part.op == "argmax" and part.is_random and not _intersection(goal, body):
            each = values.test(terms.substitute(event.excess, {part: index}), event.signs)
            return terms.binder("total", index, *span_of(part), marked(event.weight * each))
    for part in reversed(terms.subterms(event.excess)):
        if part.op == "cases" and part.is_random and not terms.is_truth(part):
            return part_with(part, part.args[1]) + part_with(part, part.args[2])
    return None


def _intersection(goal: Goal, event: Term) -> Term | None:
    """A condition on every index that follows if a maximum is small, or if a sum of terms of one sign is 0."""
    index = terms.fresh(goal.context.free | goal.term.free, integer=True, preferred="j")
    if event.op != "cases" or set(event.args[1:]) != {ZERO, ONE}:
        return None
    test, signs = event.args[0], event.data[0] if event.args[1] is ONE else sg.other(event.data[0])
    if test.op == "total" and not signs & sg.POSITIVE:
        return terms.binder("all", index, *span_of(test), values.test(terms.body_at(test, index), sg.NONPOSITIVE))
    for place in [part for part in terms.subterms(test) if part.op == "argmax" and part.is_random]:
        scale, top = terms.primitive(terms.body_at(place, place))
        weight = dict(terms.summands(test)[1]).get(top)
        if weight and not sg.of_product(signs, sg.sign_of(weight * scale)) & sg.POSITIVE:
            each = values.test(put_outside(test, {place: index}), signs)
            return terms.binder("all", index, *span_of(place), each)
    return None


def _replace(goal: Goal, target: Term, union: Term, plan: Plan) -> Goal:
    known, body = target.args
    gap, left = bounding(plan, goal, target, closed(union, known), 1)
    require(seems_true(averaged(plan, gap, known, union - marked(body))), "those events do not cover it")
    return left


def _divide(goal: Goal, target: Term, bound: Term, union: Term, plan: Plan) -> None:
    gap, whole = bounding(plan, goal, target, bound, 1)[0], closed(union, target.args[0])
    left = _replace(gap, target, union, plan)
    if whole.op == "total":
        low, high = span_of(whole)
        share = bound / (high - low + 1)
        plan.apply(left, "termwise", totals=[whole], weights=[-ONE], share=share, apart=[], signs=sg.NONNEGATIVE)
    else:
        parts = terms.summands(whole)[1]
        shares = [bound / len(parts) - part * weight for part, weight in parts]
        plan.apply(left, "addition", parts=shares, signs=[sg.NONNEGATIVE] * len(shares))
