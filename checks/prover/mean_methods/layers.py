"""From a bound on every tail to a bound on a mean: E(φ(Y)) is φ(0) plus the integral of φ′(t)·P(Y > t)."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.limits import finite_limit
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.support import Rejected, require
from lemmata.checks.kernel.terms import HIGHEST, ONE, ZERO, Term
from lemmata.checks.prover.analysis.layers import plain_means
from lemmata.checks.prover.analysis.parts import sampled
from lemmata.checks.prover.analysis.working_out import closed_form
from lemmata.checks.prover.plans import Move, Plan, Progress
from lemmata.checks.prover.solving import linear_parts, solutions

NAME, RANK = "integrating a tail bound", 19.5


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    bounds = [fact for fact, own in where.facts.items() if fact.op == "forall" and fact.uses_law and own == sg.POSITIVE]
    if not bounds or term.is_random or signs not in (sg.POSITIVE, sg.NONNEGATIVE):
        return
    for mean in [own for own in plain_means(term) if own.op == "mean" and not own.args[1].uses_law]:
        for bound in bounds:
            for is_capped in (False, True):
                with suppress(Rejected):
                    yield Move(partial(_integrate, goal, mean, bound, is_capped), once=(NAME, mean))


def _integrate(goal: Goal, mean: Term, hypothesis: Term, is_capped: bool, plan: Plan) -> None:
    """With `is_capped`, the bound on each chance is taken no higher than 1."""
    where, t = goal.context, terms.fresh(goal.context.free | goal.term.free, False)
    inner = sampled(where.elsewhere).assume(t, sg.POSITIVE)
    chance, level = _tail_in(simplified(inner, terms.body_at(hypothesis, t)))
    level = terms.cases(level - 1, sg.POSITIVE, ONE, level) if is_capped else level
    curve = simplified(inner, _as_function(mean.args[1], chance.args[1], t))
    weight, start = derivative(curve, t), finite_limit(sampled(where), curve, t, ZERO, True)
    layers, larger = [terms.binder("integral", t, ZERO, HIGHEST, weight * own) for own in (chance, level)]
    value = closed_form(sampled(where.elsewhere), larger)
    fact, _ = plan.apply(goal, "have", term=start + value - mean, signs=sg.NONNEGATIVE)
    parts = [value - larger, larger - layers, start + layers - mean]
    _, compared, _ = plan.apply(fact, "addition", parts=parts, signs=[sg.NULL, sg.NONNEGATIVE, sg.NONNEGATIVE])
    each, _ = plan.apply(compared, "linear", of=layers, parts=[larger], weights=[ONE], signs=sg.NONPOSITIVE)
    (place,) = each.context.free - where.free
    plan.apply(each, "instantiate", hypothesis=hypothesis, at=[place])


def _tail_in(condition: Term) -> tuple[Term, Term]:
    """A chance, and what the condition says it is at most."""
    require(condition.op == "cases" and len(chances := plain_means(condition.args[0])) == 1, "that is no tail bound")
    if not (parts := linear_parts(condition.args[0], chances[0])):
        raise Rejected("that is no tail bound")
    return chances[0], -parts[1] / parts[0]


def _as_function(body: Term, event: Term, t: Term) -> Term:
    """The body where the event's variable is at its threshold t. For a size, that is where the variable is positive."""
    require(event.op == "cases", "that is no event")
    sizes = [part for part in terms.subterms(event.args[0]) if part.op == "cases" and part.args[1] is -part.args[2]]
    test = terms.substitute(event.args[0], {size: size.args[1] for size in sizes})
    for x in sorted((x for x in test.free if x.is_random), key=terms.by_key):
        for root in solutions(test, x):
            if not (curve := terms.substitute(body, {x: root})).is_random and t in curve.free:
                return curve
    raise Rejected("the mean is not of a function of that variable")
