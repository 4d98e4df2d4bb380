"""Whether to read a claim as if no arithmetic could meet an infinity. That proves more, with far fewer cases."""

from __future__ import annotations

from contextlib import suppress

from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.obligations import Obligations
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.prover.sampling import plausible
from lemmata.numerics.core.statement import Statement
from lemmata.numerics.effort import METER

# Work: for a reading in the extended reals that is short enough to keep, and for sampling what the other one needs.
_SHORT_READING, _SAMPLING = 45_000, 200_000


def is_better_finite(statement: Statement, any_size: bool) -> bool:
    """If its reading in the extended reals is long, and no sampled point has an infinity."""
    if not statement.extended or statement.scope.has_problem:
        return False
    with suppress(Rejected), METER.trying(_SHORT_READING * len(statement.steps)):
        Obligations(statement, any_size).all_goals()
        return False
    read = Obligations(statement, any_size, all_finite=True)
    needs: list[Goal] = [need for link in statement.steps for need in read.goals(link)[:-1]]
    with METER.trying(_SAMPLING):
        return all(need.is_evident or plausible(need) for need in needs)
    return True
