"""Take a conditional mean out of a mean by the tower property, where that settles the goal or costs nothing."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.outcomes import includes, is_fixed_by, mean
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.means.parts import marked, means, put_outside
from lemmata.checks.prover.means.reductions import by_tower
from lemmata.checks.prover.means.steps import averaged
from lemmata.checks.prover.plans import Move, Plan, Progress

NAME, RANK = "the tower property", 14


class _Step(NamedTuple):
    """The means of weight·body and of weight·`inner` are equal, where `inner` is the conditional mean of the body."""

    old: Term
    new: Term
    weight: Term
    inner: Term


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    for old in means(goal.term):
        steps: list[_Step] = []
        while step := _step(goal.context, steps[-1].new if steps else old):
            steps.append(step)
            if goal._replace(term=put_outside(goal.term, {old: step.new})).is_evident:
                yield Move(partial(_climb, goal, steps))
                return
        if steps and old.args[1] is steps[0].inner and means(goal.term) == [old]:
            yield Move(partial(_climb, goal, steps[:1]))


def _step(where: Context, old: Term) -> _Step | None:
    """E(u·E(b | G)) = E(u·b), and E(u·b/E(b | G)) = E(u), for a u that G fixes."""
    if old.op != "mean":
        return None
    known, body = old.args
    for base, power in terms.factors(body)[1]:
        if base.op == "mean" and power in (1, -1) and includes(where, base.args[0], known):
            finer, inner = base.args
            weight, other = (body / base, inner) if power == 1 else (body / inner, base)
            if finer is not known and is_fixed_by(where, weight, finer):
                return _Step(old, mean(weight * other, known), weight, base)
    return None


def _climb(goal: Goal, steps: list[_Step], plan: Plan) -> None:
    for old, new, weight, inner in steps:
        finer, body = inner.args
        equation, goal = plan.apply(goal, "replace", old=old, new=new, in_hypotheses=False)
        pointwise = by_tower(old.args[0], finer, weight * body, weight * inner, plan, equation)
        if not pointwise.is_evident:
            averaged(plan, pointwise, finer, marked(weight * body) - weight * marked(body))
