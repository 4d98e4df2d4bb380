"""Z3, for algebraic goals, and for others whose functions may be taken as unknowns."""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.checks.kernel.context import Goal
from lemmata.checks.prover.forms import is_transcendental
from lemmata.checks.prover.plans import Move, Progress, is_over_reals
from lemmata.checks.prover.questions import confirmed_by_z3

NAME, RANK = "Z3", 60


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    if not is_over_reals(goal):
        return
    algebraic = not is_transcendental(goal.term)
    level = search.allowance - (0 if algebraic else 2)
    if level >= 0 and goal.term.size < 1500 and confirmed_by_z3(goal, min(level, 4) // 2 if algebraic else 0):
        yield Move(lambda plan: plan.take(goal, "z3"))
