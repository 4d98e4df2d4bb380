"""A term divided by its own mean has mean 1, also at another row of an i.i.d. array and given the rows before it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.outcomes import is_fixed_by, mean
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.prover.means.equalities import by_independence, with_independence
from lemmata.checks.prover.means.parts import marked, means, put_outside
from lemmata.checks.prover.means.steps import averaged
from lemmata.checks.prover.plans import Move, Plan, Progress

NAME, RANK = "linearity and independence", 12


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    for old in means(goal.term):
        known, body = old.args
        for base, power in terms.factors(body)[1]:
            is_divisor = base.op == "mean" and power == -1 and is_fixed_by(goal.context, base, known)
            would_do = is_divisor and goal._replace(term=put_outside(goal.term, {old: ONE})).is_evident
            if would_do and _simplest(goal.context, mean(body * base, known)) is base:
                yield Move(partial(_to_one, goal, old, base))


def _simplest(where: Context, old: Term) -> Term:
    symmetry = by_independence(where, old)
    return _simplest(where, symmetry.new) if symmetry else old


def _to_one(goal: Goal, old: Term, divisor: Term, plan: Plan) -> None:
    known, body = old.args
    whole = mean(body * divisor, known)
    equation, _ = plan.apply(goal, "replace", old=old, new=ONE, in_hypotheses=False)
    equation = with_independence(plan, equation, whole)
    parts = [old - whole / divisor, (whole - divisor) / divisor]
    linear, _ = plan.apply(equation, "addition", parts=parts, signs=[sg.NULL] * 2)
    averaged(plan, linear, known, marked(body) - marked(body * divisor) / divisor)
