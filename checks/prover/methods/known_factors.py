"""A long polynomial, such as a determinant, is not 0 because its factors are those of hypotheses."""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.prover.plans import Move, Progress, one_step

NAME, RANK = "factors that are not 0", 7.7
# In nodes. The other methods see through a shorter term.
_LONG = 30


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    if signs != sg.NONZERO or term.size < _LONG or term.height:
        return
    known = [fact for fact, own in where.facts.items() if not own & sg.NULL and not fact.height]
    rest, taken = factored(term), []
    for fact in sorted(known, key=lambda fact: -len(terms.factors(factored(fact))[1])):
        left = dict(terms.factors(rest)[1])
        ratios = [left[base] / power for base, power in terms.factors(factored(fact))[1] if base in left]
        if ratios and ratios[0].q == 1:
            taken.append(fact ** ratios[0])
            rest /= factored(fact) ** ratios[0]
    if taken and where.shows(rest, sg.NONZERO):
        yield one_step(goal, "product", factors=[*taken, rest], signs=[sg.NONZERO] * (len(taken) + 1))
