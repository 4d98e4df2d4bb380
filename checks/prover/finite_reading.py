"""Whether to read a claim as if no arithmetic could meet an infinity. That proves more, with far fewer cases."""

from __future__ import annotations

from contextlib import suppress

from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.obligations import Obligations
from lemmata.checks.kernel.signs import NONPOSITIVE
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.terms import HALF
from lemmata.checks.prover.analysis.parts import has_calculus
from lemmata.checks.prover.naming import with_names
from lemmata.checks.prover.sampling import plausible
from lemmata.checks.prover.sums import everything_in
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
        if not statement.hypotheses and any(map(_fails_in_one_entry, needs)):
            return False
    with METER.trying(_SAMPLING):
        return all(need.is_evident or plausible(need) for need in needs)
    return True


def _fails_in_one_entry(need: Goal) -> bool:
    """As where q is 0 and p is not. Sampling whole arrays seldom meets such an edge in time."""
    where, term = need.context, need.term
    # A sum, or the greatest of some entries, is not free to take any value.
    if need.is_evident or has_calculus(term) or any(part.op in ("total", "argmax") for part in everything_in(term)):
        return False
    while term.op == "all":
        where, _, term = where.inside(term)
    named, entries = with_names(Goal(where, term, need.signs))
    # That the entries of a law are at most 1 is lost with its sum.
    small = context([*named.context.facts.items(), *[(x - HALF, NONPOSITIVE) for x in entries]])
    return not plausible(named._replace(context=small))
