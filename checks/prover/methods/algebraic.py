"""Z3, for algebraic goals, and for others whose functions may be taken as unknowns."""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.checks.kernel import smt
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.support import remembered
from lemmata.checks.prover.forms import is_transcendental
from lemmata.checks.prover.plans import Move, Progress
from lemmata.checks.prover.sampling import is_sampled
from lemmata.checks.prover.small_cases import is_scalar
from lemmata.numerics.effort import METER

NAME, RANK = "Z3", 60
_RESOURCES, _RESOURCES_A_UNIT = 40_000, 3
# Z3 does not count all of its work, so the clock is a backstop.
_MILLISECONDS = 150


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    if not (is_sampled(goal.context) and is_scalar(goal.term)):
        return
    algebraic = not is_transcendental(goal.term)
    level = search.allowance - (0 if algebraic else 2)
    if level >= 0 and goal.term.size < 1500 and _confirmed(goal, min(level, 4) // 2 if algebraic else 0):
        yield Move(lambda plan: plan.take(goal, "z3"))


@remembered
def _confirmed(goal: Goal, level: int) -> bool:
    METER.spend(5_000)
    found = smt.has_no_counterexample(goal, _RESOURCES * 5**level, _MILLISECONDS * 3**level)
    METER.spend(0 if found else _RESOURCES * 3**level / _RESOURCES_A_UNIT)
    return found
