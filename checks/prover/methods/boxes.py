"""Subdivision, for goals with room to spare."""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.support import cached
from lemmata.checks.prover.plans import Move, Plan, Progress, is_over_reals, one_step
from lemmata.checks.prover.sampling import BITS, batches
from lemmata.checks.prover.subdivision import subdivide
from lemmata.numerics.effort import METER

NAME, RANK = "subdivision", 65


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    if not is_over_reals(goal) or signs == sg.NULL:
        return
    if not term.free | where.free:
        for bits in (BITS, 2_048, 16_384):
            yield one_step(goal, "subdivide", cuts=".", bits=bits, order=1)
    elif search.allowance and _has_slack(goal):
        yield Move(lambda plan: _within_work(plan, goal, search.allowance), 1)


def _within_work(plan: Plan, goal: Goal, allowance: int) -> None:
    with METER.trying(60_000 * 2.5**allowance):
        subdivide(plan, goal, 100_000)


@cached
def _has_slack(goal: Goal) -> bool:
    """No sampled value is next to nothing beside the usual ones."""
    values = [abs(value) for points in batches(goal.context, goal.term.free) for value in points[goal.term]]
    sizes = sorted(float(value.mid()) for value in values if value.is_finite())
    return not sizes or sizes[0] > 1e-5 * sizes[len(sizes) // 2]
