"""Questions to Z3, each asked once and within a budget."""

from lemmata.checks.kernel import smt
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.support import cached
from lemmata.numerics.effort import METER

_RESOURCES, _RESOURCES_A_UNIT = 40_000, 3
# Z3 does not count all of its work, so the clock is a backstop.
_MILLISECONDS = 150


@cached
def confirmed_by_z3(goal: Goal, level: int) -> bool:
    METER.spend(5_000)
    confirmed = smt.has_no_counterexample(goal, _RESOURCES * 5**level, _MILLISECONDS * 3**level)
    METER.spend(0 if confirmed else _RESOURCES * 3**level / _RESOURCES_A_UNIT)
    return confirmed
