"""A fact about sums, with the way to show it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.plans import Plan


class Fact(NamedTuple):
    """`signs` is NULL or NONNEGATIVE. `show` adds the steps for the goal that states the fact."""

    term: Term
    signs: Signs
    show: Callable[[Plan, Goal], object]

    def added_to(self, plan: Plan, goal: Goal, lean: Goal) -> Goal:
        """The goal with this fact, which is shown from the fewer hypotheses of `lean`."""
        if goal.context.assume(self.term, self.signs) == goal.context:
            return goal
        stated, rest = plan.apply(goal, "have", term=self.term, signs=self.signs)
        self.show(plan, plan.generalise(stated, stated._replace(context=lean.context)))
        return rest
