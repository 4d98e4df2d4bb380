"""Take apart a goal about every index, every outcome, or several conditions."""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.means.ranges import specialised
from lemmata.checks.prover.plans import Move, Progress, Sketch, one_step

NAME, RANK = "normal form", 0


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    for known in search.proved_about.get(term, ()):
        if sg.within(known.signs, signs) and all(where.shows(*fact) for fact in known.context.facts.items()):
            yield one_step(goal, "instance", general=known, values={})
    if term.op == "all" and signs & sg.POSITIVE:
        yield one_step(goal, "every", final=True)
    if term.op == "surely" and signs & sg.POSITIVE:
        yield one_step(goal, "always", final=True, truth=term.args[0])
    if specialised(Sketch(), goal) != goal:
        yield Move(lambda plan: specialised(plan, goal), final=True)
    if not term.uses_law:
        return
    if term.op == "cases":
        yield from _cases(goal, term)
    if (simple := simplified(where, term)).size < term.size or factored(simple) is ZERO:
        yield Move(lambda plan: plan.rewrite(goal, ZERO if factored(simple) is ZERO else simple), final=True)
    for case in reversed(terms.subterms(term)):
        if case.op == "cases" and any(branch.uses_law for branch in case.args[1:]) and not terms.is_truth(case):
            yield one_step(goal, "split", 1, on=case.args[0], signs=case.data[0])
            break


def _cases(goal: Goal, case: Term) -> Iterator[Move]:
    (test, yes, no), guard = case.args, case.data[0]
    possible = goal.context.signs(test)
    if not (possible & guard and possible & ~guard):
        yield Move(lambda plan: plan.rewrite(goal, yes if possible & guard else no), final=True)
    elif ZERO in (yes, no) and not goal.signs & sg.NULL:
        yield Move(lambda plan: plan.have(goal, test, guard if no is ZERO else sg.other(guard)), final=True)
    elif terms.is_truth(case):
        yield one_step(goal, "split", final=True, on=test, signs=guard)
