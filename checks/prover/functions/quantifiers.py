"""Moves on conditions about all reals that are the same with and without means."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.mappings import sizes_of
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.functions.points import is_quantified, new_names
from lemmata.checks.prover.plans import Move, one_step


def taken_apart(goal: Goal) -> Iterator[Move]:
    """A new variable for a condition that is to be shown, or that is known to fail."""
    where, term, signs = goal
    if term.op == "forall" and signs & sg.POSITIVE:
        yield one_step(goal, "arbitrary", final=True, **_new_point(goal, term))
    for fact, known in where.facts.items():
        if fact.op == "forall" and known == sg.NULL:
            yield one_step(goal, "witness", final=True, hypothesis=fact, **_new_point(goal, fact))
    if term.op == "forall" and signs == sg.NULL:
        if where.shows(term, sg.POSITIVE):
            yield Move(lambda plan: plan.have(goal, ZERO, sg.POSITIVE), final=True)
        yield one_step(goal, "split", final=True, on=term, signs=sg.POSITIVE)
    for fact in [fact for fact in where.facts if fact.op == "cases" and is_quantified(fact)][:1]:
        if where.shows(fact.args[0], fact.data[0]) or where.shows(fact.args[0], sg.other(fact.data[0])):
            yield one_step(goal, "simplify", final=True)
        else:
            yield one_step(goal, "split", final=True, on=fact.args[0], signs=fact.data[0])


def _new_point(goal: Goal, truth: Term) -> dict[str, Any]:
    name = next(new_names([goal.term, *goal.context.facts], "xyzuvw"))
    return {"name": name, "sizes": sizes_of(*terms.opened(truth))}
