"""Linearity for means whose bodies have one formula where a density is positive and another where it is zero."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.outcomes import given, is_fixed_by
from lemmata.checks.kernel.polynomials import expanded, factored
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.means.branches import branches
from lemmata.checks.prover.means.multipliers import bars
from lemmata.checks.prover.means.parts import closed, is_random_leaf, marked, means, opened, with_marks
from lemmata.checks.prover.means.pieces import with_positive_means
from lemmata.checks.prover.means.steps import averaged
from lemmata.checks.prover.plans import Move, Plan, Progress
from lemmata.checks.prover.solving import grouped

NAME, RANK = "linearity where a density is positive", 22


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    for known in bars(goal)[-1:] if goal.signs == sg.NULL else ():
        bodies = [mean.args[1] for mean in means(goal.term) if mean.args[0] is known]
        for density in [body.args[0] for body in bodies if body.op == "cases" and is_random_leaf(body.args[0])][:1]:
            yield Move(partial(_without_guards, goal, known, density), once=NAME)


def _without_guards(goal: Goal, known: Term, density: Term, plan: Plan) -> None:
    """The parts that need the guard cancel, and what is left is a combination of means that need none."""
    goal = with_positive_means(plan, goal)
    form, inner = opened(goal.term, known), given(goal.context, known)
    body = expanded(simplified(inner.assume(density, sg.POSITIVE), with_marks(form, lambda own: own)))
    # The exponentials of a product stay together, since only the whole has a known mean.
    parts = grouped(body, lambda base: base.op == "exp" or not is_fixed_by(inner, base, known))
    plain = terms.added(marked(key) * weight for key, weight in parts.items() if factored(weight) is not ZERO)
    rest = closed(plain, known)
    require(not defined(goal.context, rest), "what needs the guard does not cancel")
    equation = (
        goal if rest is ZERO else plan.apply(goal, "addition", parts=[goal.term - rest, rest], signs=[sg.NULL] * 2)[0]
    )
    for branch in branches(plan, averaged(plan, equation, known, form - plain)):
        plan.easier.add(branch)
