"""A mean is positive if its body is wherever some other term is, and that term has a positive mean."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.outcomes import given, mean
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.means.parts import hypotheses, marked, means
from lemmata.checks.prover.means.steps import by_average, learn
from lemmata.checks.prover.plans import Move, Plan, Progress, one_step

NAME, RANK = "positive means", 8


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    # A hypothesis that holds only in some branch says so, if this is that branch.
    if term.op == "mean" and where.assume(term, sg.other(signs)).is_absurd:
        yield one_step(goal, "split", final=True, on=term, signs=signs)
    if term.op == "mean" and signs in (sg.POSITIVE, sg.NONZERO) and where.shows(term, sg.NONNEGATIVE):
        known, body = term.args
        for other in means(*hypotheses(where)):
            mass, inner = other.args[1], given(where, known)
            if other.args[0] is known and mass is not body and inner.assume(mass, sg.POSITIVE).shows(body, sg.POSITIVE):
                yield Move(partial(_by_mass, goal, mass))


def _by_mass(goal: Goal, mass: Term, plan: Plan) -> None:
    known, body = goal.term.args
    vanishing = plan.apply(goal, "split", on=goal.term, signs=sg.POSITIVE)[1]
    pointwise, conflict = by_average(plan, vanishing, known, -marked(mass), sg.NONNEGATIVE)
    plan.apply(learn(plan, pointwise, "null", body=body, known=known), "split", on=mass, signs=sg.POSITIVE)
    plan.have(conflict, mean(mass, known), sg.POSITIVE)
