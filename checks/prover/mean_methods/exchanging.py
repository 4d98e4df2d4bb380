"""An integral or a series of means is the mean of an integral or a series. That gives the layer-cake formula."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.reading_calculus import integrates_means
from lemmata.checks.prover.analysis.layers import exchanged
from lemmata.checks.prover.analysis.working_out import pending
from lemmata.checks.prover.plans import Move, Progress, one_step

NAME, RANK = "exchanging a mean and an integral", 1.5


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    for of in pending(goal.term) if integrates_means(goal.term) else ():
        if of.op == "cases":
            yield one_step(goal, "split", final=True, on=of.args[0], signs=of.data[0])
        elif of.uses_law:
            yield Move(partial(exchanged, goal=goal, of=of))
