"""Take the means as numbers."""

from collections.abc import Iterator

from lemmata.checks.kernel.context import Goal
from lemmata.checks.prover.means.numbers import as_numbers, seems_true
from lemmata.checks.prover.plans import Move, Progress

NAME, RANK = "means as numbers", 20


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    if goal.term.op != "integrable" and seems_true(goal):
        yield Move(lambda plan: as_numbers(plan, goal), final=not goal.term.uses_law and goal.term.is_random)
