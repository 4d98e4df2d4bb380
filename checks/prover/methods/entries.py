"""Pass from all indices to one, use what is known of single entries, and take entries as real variables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.naming import with_names
from lemmata.checks.prover.plans import Move, Plan, one_step
from lemmata.checks.prover.sampling import (
    is_sampled,
    is_scalar,
    plausible,
)
from lemmata.checks.prover.sums import (
    Range,
    arrays,
    generic,
    subscripts,
    totals,
)

if TYPE_CHECKING:
    from lemmata.checks.prover.engine import Search

NAME, RANK = "single entries", 10


def moves(goal: Goal, search: Search) -> Iterator[Move]:
    where, term, signs = goal
    if is_sampled(where) and is_scalar(term):
        return
    if term.op == "all" and signs & sg.POSITIVE:
        yield one_step(goal, "every", final=True)
    for fact in where.facts:
        if fact.op == "all" and where.facts[fact] == sg.NULL:
            yield one_step(goal, "exception", hypothesis=fact, final=True)
    yield Move(partial(_specialise, goal), final=True)
    if any(part.op in ("all", "bounded") for part in terms.subterms(term)):
        return
    general, values = with_names(goal)
    yield Move(lambda plan: plan.generalise(goal, general, values))
    if not plausible(general) and subscripts([term, *where.facts]):
        yield Move(partial(_compare_with_sums, goal), 1)


def _ranges(goal: Goal, index: Term) -> list[Range]:
    """Those of the hypotheses about whole arrays that the index may lie in."""
    where = goal.context
    if index.op == "argmax":
        return [index.args[:2]]
    used = {own.data[0] for part in (goal.term, *where.facts) for own in terms.subterms(part) if "entry" in own.op and index in own.args}
    spans = dict.fromkeys(fact.args[:2] for fact, signs in where.facts.items() if fact.op == "all" and signs == sg.POSITIVE and arrays(fact) & used)
    return [(low, high) for low, high in spans if where.shows(index - low, sg.NONNEGATIVE) and where.shows(high - index, sg.NONNEGATIVE)]


def _specialise(goal: Goal, plan: Plan) -> None:
    """Every hypothesis about a range, and every maximum, at each index in sight."""
    indices = subscripts([goal.term, *goal.context.facts])
    places = [part for own in (goal.term, *goal.context.facts) for part in terms.subterms(own) if part.op == "argmax"]
    places += [part for index in indices for part in terms.subterms(index) if part.op == "argmax"]
    for index in dict.fromkeys([*indices, *places]):
        for low, high in _ranges(goal, index):
            if _is_news(goal.context, goal.context.with_index(index, low, high)):
                (goal,) = plan.apply(goal, "specialise", index=index, low=low, high=high)
        for place in dict.fromkeys(places):
            inside = goal.context.shows(index - place.args[0], sg.NONNEGATIVE) and goal.context.shows(place.args[1] - index, sg.NONNEGATIVE)
            margin = terms.body_at(place, place) - terms.body_at(place, index)
            if inside and _is_news(goal.context, goal.context.assume(margin, sg.NONNEGATIVE)):
                (goal,) = plan.apply(goal, "greatest", place=place, index=index)


def _is_news(where: Context, more: Context) -> bool:
    """Facts that simplification or an equation would take away again do not count."""
    fresh = [(fact, signs) for fact, signs in more.facts.items() if where.facts.get(fact) != signs]
    return any(not where.shows(simplified(where, fact), signs) for fact, signs in fresh if arrays(fact) or fact.height)


def _compare_with_sums(goal: Goal, plan: Plan) -> None:
    """A sum of terms that are not negative is at least one or two of them, and at most their count times the greatest."""
    start = goal.context
    indices = subscripts([goal.term]) or subscripts(start.facts)
    about = arrays(*[part for own in (goal.term, *start.facts) for part in terms.subterms(own) if "entry" in part.op])
    for total in dict.fromkeys(total for own in (goal.term, *start.facts) for total in totals(own)):
        inner, i = generic(goal, total.args[:2])
        body, own = terms.body_at(total, i), [index for index in indices if total.args[:2] in _ranges(goal, index)]
        if not arrays(total) & about:
            continue
        if inner.shows(body, sg.NONNEGATIVE):
            pairs = [pair for pair in combinations(own, 2) if start.shows(pair[0] - pair[1], sg.NONZERO)]
            for apart in pairs or [(index,) for index in own]:
                rest = total - terms.added(terms.body_at(total, index) for index in apart)
                goal = _have_by_terms(plan, goal, rest, total, ONE, ZERO, apart)
        for place in own:
            for direction in (1, -1) if place.op == "argmax" else ():
                if terms.body_at(place, i) is body * direction:
                    extreme = terms.body_at(place, place)
                    rest = extreme * (total.args[1] - total.args[0] + 1) - total * direction
                    goal = _have_by_terms(plan, goal, rest, total, ONE * -direction, extreme, ())


def _have_by_terms(plan: Plan, goal: Goal, term: Term, total: Term, weight: Term, share: Term, apart: Sequence[Term]) -> Goal:
    if not goal.context.shows(term, sg.NONNEGATIVE):
        fact, goal = plan.apply(goal, "have", term=term, signs=sg.NONNEGATIVE)
        plan.easier.update(plan.apply(fact, "termwise", totals=[total], weights=[weight], share=share, apart=list(apart), signs=sg.NONNEGATIVE))
    return goal
