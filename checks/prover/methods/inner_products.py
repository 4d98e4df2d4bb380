"""Norms, inner products and products of matrices, as numbers with the relations and bounds that hold between them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.functions import FUNCTIONS
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import HALF, ZERO, Term
from lemmata.checks.prover.linear_algebra.arguments import arguments
from lemmata.checks.prover.linear_algebra.basic_sums import in_basic_sums
from lemmata.checks.prover.linear_algebra.facts import Fact
from lemmata.checks.prover.linear_algebra.networks import is_whole
from lemmata.checks.prover.linear_algebra.quadratic_forms import forms
from lemmata.checks.prover.linear_algebra.rearranging import show_zero
from lemmata.checks.prover.linear_algebra.relations import sums_in_sight, with_relations
from lemmata.checks.prover.linear_algebra.unknowns import as_numbers, under_roots, with_unknowns
from lemmata.checks.prover.plans import Move, Plan, Progress
from lemmata.checks.prover.questions import confirmed_by_z3
from lemmata.checks.prover.sampling import plausible
from lemmata.checks.prover.sums import arrays, totals

NAME, RANK = "inner products", 17
# With more unknowns than this, the other methods for numbers take far longer than Z3.
_MOST_WITHOUT_Z3 = 3
_FEW_BOUNDS, _MOST_QUESTIONS = 1, 8


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    if terms.is_truth(goal.term) and goal.term is not ZERO:
        return
    sums = sums_in_sight(goal)
    degrees = [_degree(total) for total in totals(goal.term) or sums]
    has_matrices = bool(forms(goal.context)) and bool(goal.term.height or arrays(goal.term))
    if None in degrees or not (has_matrices or any((_degree(total) or 0) > 1 for total in sums)):
        return
    is_nested = has_matrices or any(map(_has_rows, sums))
    cost = 0 if is_nested or under_roots([goal.term, *goal.context.facts]) else 1
    if cost > search.allowance:
        return
    if goal.signs == sg.NULL and is_nested and factored(in_basic_sums(goal.term)) is ZERO:
        yield Move(partial(show_zero, goal=goal))
    for total in sums:
        if goal.context.shows(total**HALF, sg.POSITIVE) and not goal.context.shows(total, sg.POSITIVE):
            yield Move(partial(_have_positive, goal, total), final=True)
    tried, level = set(), min(search.allowance, 4) // 2
    for bounds in arguments(goal):
        facts = with_relations(goal, bounds)
        general = with_unknowns(goal, facts)[0]
        if facts and general not in tried:
            tried.add(general)
            if any(part.op in FUNCTIONS for part in terms.subterms(general.term)):
                if plausible(general):
                    yield Move(partial(as_numbers, goal, facts, False), 1)
            elif confirmed_by_z3(general, level):
                yield Move(partial(_with_few, goal, bounds, level))


def _has_rows(total: Term) -> bool:
    """Whether a sum inside it uses its index."""
    index, body = terms.opened(total)
    return any(index in inner.free for inner in totals(body))


def _have_positive(goal: Goal, total: Term, plan: Plan) -> None:
    stated, _ = plan.apply(goal, "have", term=total, signs=sg.POSITIVE)
    plan.apply(stated, "product", factors=[total**HALF] * 2, signs=[sg.POSITIVE] * 2)


def _with_few(goal: Goal, bounds: list[Fact], level: int, plan: Plan) -> None:
    """Each bound takes many steps, so those that are not needed are left out, in ever smaller groups."""
    size, questions = len(bounds), 0
    while len(bounds) > _FEW_BOUNDS and (size := size // 2) and questions < _MOST_QUESTIONS:
        for group in reversed([bounds[start : start + size] for start in range(0, len(bounds), size)]):
            fewer, questions = [fact for fact in bounds if fact not in group], questions + 1
            if confirmed_by_z3(with_unknowns(goal, with_relations(goal, fewer))[0], level):
                bounds = fewer
    facts = with_relations(goal, bounds)
    unknowns = with_unknowns(goal, facts)[0].context.free
    as_numbers(goal, facts, len(unknowns) > _MOST_WITHOUT_Z3 * (1 + (goal.signs == sg.NULL and not bounds)), plan)


@cached
def _degree(total: Term) -> int | None:
    """In the entries of arrays. None unless its term is piecewise a polynomial in them and in norms."""
    index, body = terms.opened(total)

    def degree(part: Term) -> int | None:
        if "entry" in part.op or part.op == "component":
            return 1
        if part.op == "total":
            return None if any(index in end.free for end in part.args[:2]) else _degree(part)
        if index not in part.free or (part.op == "cases" and not any(map(degree, part.args[1:]))):
            return 0
        if part.op == "*" and any("entry" in x.op and not is_whole(power) for x, power in zip(part.args, part.data)):
            return None
        found = [degree(arg) for arg in part.args] if part.op in ("+", "*", "cases") else [None]
        known = [own for own in found if own is not None]
        if len(known) < len(found):
            return None
        return (
            sum(own * int(abs(power).ceil()) for own, power in zip(known, part.data)) if part.op == "*" else max(known)
        )

    return degree(body)
