"""A matrix of any size times its inverse is the identity, and one that takes only 0 to 0 has an inverse."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.linear_algebra.unknowns import new_array
from lemmata.checks.prover.plans import Move, Plan, Progress, one_step
from lemmata.checks.prover.sums import everything_in

NAME, RANK = "inverses of matrices", 9.5


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    if term.op == "det" and signs == sg.NONZERO:
        yield one_step(goal, "regular", final=True, name=new_array(goal, "v"))
    elif term.height and any(fact.op == "det" for fact in where.facts):
        parts = dict.fromkeys(part for whole in (term, *where.facts) for part in everything_in(whole))
        inverses = [
            own for own in parts if own.op == "inverse" and where.shows(terms.opaque("det", own.args), sg.NONZERO)
        ]
        if inverses:
            yield Move(partial(_with_products, goal, inverses), final=True, once=frozenset(inverses))


def _with_products(goal: Goal, inverses: list[Term], plan: Plan) -> None:
    for inverse in inverses:
        (goal,) = plan.apply(goal, "inverse", of=inverse)
