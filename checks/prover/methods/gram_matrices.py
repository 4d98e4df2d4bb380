"""A positive semidefinite matrix is RᵀR. That gives what a few instances of the definition do not, as tr(AB) ≥ 0."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.matrices import semidefinite
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.linear_algebra.quadratic_forms import Form, forms
from lemmata.checks.prover.linear_algebra.unknowns import new_array
from lemmata.checks.prover.plans import Move, Plan, Progress
from lemmata.checks.prover.sums import arrays, totals

NAME, RANK = "Gram matrices", 17.5


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where = goal.context
    if not totals(goal.term) or goal.term.op == "all":
        return
    known = [(form, code) for form in forms(where) if (code := form.matrix) and arrays(code) & arrays(goal.term)]
    known = [(form, code) for form, code in known if where.shows(semidefinite(code, form.size), sg.POSITIVE)]
    if known:
        yield Move(partial(_factorised, goal, known), final=True)


def _factorised(goal: Goal, known: list[tuple[Form, Term]], plan: Plan) -> None:
    """The factors say all that the definition did, which is dropped."""
    idle = context((semidefinite(code, form.size), sg.POSITIVE) for form, code in known).facts
    for form, code in known:
        (goal,) = plan.apply(goal, "gram", matrix=code, size=form.size, name=new_array(goal, "R"))
    plan.generalise(goal, goal._replace(context=goal.context.without(idle)))
