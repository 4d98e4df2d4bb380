"""For an equation, reducing its means comes before anything else."""

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Goal
from lemmata.checks.prover.mean_methods import reducing
from lemmata.checks.prover.plans import Move, Progress

NAME, RANK = reducing.NAME, 30


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    if goal.term.uses_law and goal.signs == sg.NULL:
        yield Move(partial(reducing.reduce_means, goal, search))
