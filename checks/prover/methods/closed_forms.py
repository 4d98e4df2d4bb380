"""Put closed forms in place of integrals, series and limits."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.analysis.parts import Fork, has_calculus
from lemmata.checks.prover.analysis.working_out import advanced, pending
from lemmata.checks.prover.plans import Move, Plan, Progress, one_step

NAME, RANK = "closed forms", 4


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, _ = goal
    facts = [fact for fact in where.facts if has_calculus(fact)]
    # Where a body is undefined unless something converges, the goal is to rule out that it does not.
    for fact in [fact for fact in facts if term is ZERO and terms.is_truth(fact) and where.facts[fact] == sg.NULL]:
        yield one_step(goal, "contradiction", final=True, hypothesis=fact)
    valued = [fact for fact in facts if fact.op not in terms.CONVERGENCE.values()]
    if facts and not has_calculus(term):
        general = goal._replace(context=where.without(facts))
        yield Move(partial(Plan.generalise, goal=goal, general=general), final=not valued)
    for of in dict.fromkeys(part for whole in (term, *valued) for part in pending(whole)):
        with suppress(Rejected):
            yield _move(goal, of)


def _move(goal: Goal, of: Term) -> Move:
    steps = Plan()
    try:
        advanced(steps, goal, of)
    except Fork as fork:
        return one_step(goal, "split", final=True, on=fork.on, signs=fork.signs)
    return Move(lambda plan: plan.extend(steps), final=True)
