"""Decide all the conditions of a term at one outcome before its means become numbers, if there are many."""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.prover.means.branches import branches
from lemmata.checks.prover.plans import Move, Progress

NAME, RANK = "case splits", 16
_FEW, _TOO_MANY = 2, 16


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    conditions = [part for part in terms.subterms(goal.term) if part.op == "cases" and part.is_random]
    if goal.context.is_finite and _FEW < len(conditions) < _TOO_MANY:
        yield Move(lambda plan: plan.easier.update(branches(plan, goal)), once=NAME)
