"""Change the order of two sums."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.prover.interchange import interchange, swapped
from lemmata.checks.prover.plans import Move, Progress
from lemmata.checks.prover.sums import span_of, totals

NAME, RANK = "swapping two sums", 22.5


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    sums = totals(goal.term)
    for total in [total for total in sums if total.height > 1]:
        with suppress(Rejected):
            change = interchange(goal.context, total)
            others = [span_of(other) for other in sums if other is not total]
            is_known = any(change.by_columns in totals(fact) for fact in goal.context.facts)
            cost = 0 if is_known or goal.signs == sg.NULL or span_of(change.by_columns) in others else 1
            # Nothing below swaps them back.
            once = frozenset([change.by_rows, change.by_columns])
            yield Move(partial(swapped, goal=goal, change=change), cost, once=once)
