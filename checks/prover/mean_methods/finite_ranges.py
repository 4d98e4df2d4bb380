"""A function of finitely many values has a finite mean."""

from collections.abc import Iterator

from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.rules.chances import has_finite_range
from lemmata.checks.prover.means.parts import reads
from lemmata.checks.prover.plans import Move, Progress, one_step

NAME, RANK = "finite ranges", 2


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    if goal.term.op == "integrable" and has_finite_range(goal.context, known := reads(goal.term.args[1])):
        yield one_step(goal, "finitely_many", known=known)
