"""A matrix of any size times its inverse is the identity, and one that takes only 0 to 0 has an inverse."""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Goal
from lemmata.checks.prover.plans import Move, Progress, new_variable, one_step
from lemmata.checks.prover.sums import arrays, everything_in

NAME, RANK = "inverses of matrices", 9.5


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    if term.op == "det" and signs == sg.NONZERO:
        taken = arrays(term, *where.facts)
        names = (new_variable(goal, f"v{suffix or ''}").data[0] for suffix in range(len(taken) + 1))
        yield one_step(goal, "regular", name=next(name for name in names if name not in taken))
    elif any(fact.op == "det" for fact in where.facts):
        for part in dict.fromkeys(part for whole in (term, *where.facts) for part in everything_in(whole)):
            if part.op == "inverse" and part.free <= term.free | where.free:
                yield one_step(goal, "inverse", of=part)._replace(once=part)
