"""One probability is at most another if its event implies the other's."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.prover.means.parts import opened
from lemmata.checks.prover.means.steps import averaged
from lemmata.checks.prover.plans import Move, Progress

NAME, RANK = "averaging", 24


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    constant, parts = terms.summands(goal.term)
    is_comparison = goal.signs == sg.NONNEGATIVE and not constant and sorted(weight for _, weight in parts) == [-1, 1]
    if is_comparison and all(part.op == "mean" and terms.is_truth(part.args[1]) for part, _ in parts):
        known = parts[0][0].args[0]
        yield Move(partial(averaged, target=goal, known=known, form=opened(goal.term, known)))
