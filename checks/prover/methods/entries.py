"""Pass from all indices to one, use what is known of single entries, and take entries as real variables."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.prover.naming import with_names
from lemmata.checks.prover.plans import Move, Plan, Progress, is_over_reals, one_step
from lemmata.checks.prover.relevance import LONG_TERM, leanest
from lemmata.checks.prover.sampling import plausible
from lemmata.checks.prover.sums import arrays, lies_in, listed_places, may_coincide, span_of, subscripts, totals

NAME, RANK = "single entries", 10


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    if is_over_reals(goal):
        return
    if term.op == "all" and signs & sg.POSITIVE:
        yield one_step(goal, "every", final=True)
    for fact in where.facts:
        if fact.op == "all" and where.facts[fact] == sg.NULL:
            yield one_step(goal, "exception", hypothesis=fact, final=True)
    yield Move(partial(specialised, goal), final=True)
    if any(part.op in ("all", "bounded") for part in terms.subterms(term)):
        return
    general, values = with_names(goal)
    for option in dict.fromkeys([leanest(general), general]) if plausible(general) else ():
        used = {name: value for name, value in values.items() if name in option.term.free | option.context.free}
        cost = 0 if option == leanest(general) else 2
        yield Move(partial(Plan.generalise, goal=goal, general=option, values=used), cost)
    places = [index for index in subscripts([term]) if index.op == "argmax"]
    if len(places) == 2 and totals(term) and span_of(places[0]) == span_of(places[1]) and may_coincide(where, *places):
        yield one_step(goal, "split", final=True, on=places[0] - places[1], signs=sg.NULL)


def specialised(goal: Goal, plan: Plan) -> Goal:
    """Every hypothesis about a range, and every maximum, at each index in sight."""
    short = [whole for whole in (goal.term, *goal.context.facts) if whole.size <= LONG_TERM]
    parts = [part for whole in short for part in terms.subterms(whole)]
    places = list(dict.fromkeys(part for part in parts if part.op == "argmax"))
    listed = [index for place in places for index in listed_places(goal.context, place)]
    for index in dict.fromkeys([*subscripts(short), *places, *listed]):
        used = {part.data[0] for part in parts if "entry" in part.op and index in part.args}
        known = [fact for fact in goal.context.facts if fact.op == "all" and arrays(fact) & used]
        for low, high in [span_of(index)] if index in places else dict.fromkeys(map(span_of, known)):
            where = goal.context
            if lies_in(where, index, (low, high)) and _is_news(where, where.with_index(index, low, high)):
                (goal,) = plan.apply(goal, "specialise", index=index, low=low, high=high)
        for place in [place for place in places if lies_in(goal.context, index, span_of(place))]:
            margin = terms.body_at(place, place) - terms.body_at(place, index)
            if _is_news(goal.context, goal.context.assume(margin, sg.NONNEGATIVE)):
                (goal,) = plan.apply(goal, "greatest", place=place, index=index)
    return goal


def _is_news(where: Context, more: Context) -> bool:
    """Facts that simplification or an equation would take away again do not count."""
    fresh = [(fact, signs) for fact, signs in more.facts.items() if where.facts.get(fact) != signs]
    return any(not where.shows(simplified(where, fact), signs) for fact, signs in fresh if arrays(fact) or fact.height)
