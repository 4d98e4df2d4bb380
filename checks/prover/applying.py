"""Moves that use a known result: on a goal itself, inside one of its means, or under one of its sums."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.support import cached, require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.known_results import KnownResult, instances
from lemmata.checks.prover.matching import Values
from lemmata.checks.prover.means.parts import means
from lemmata.checks.prover.plans import Move, Plan
from lemmata.checks.prover.sampling import side
from lemmata.checks.prover.solving import linear_parts

# Adds the steps that prove a goal whose term is a certain fact.
Shows = Callable[[Plan, Goal], object]
_ORDERS = (sg.POSITIVE, sg.NONNEGATIVE, sg.NULL)


def moves(goal: Goal, known: KnownResult) -> Iterator[Move]:
    signs = known.general.signs
    for place, (values, site, *_) in enumerate(instances(known, goal.context, goal.term)):
        if site:
            fact = known.at(values)
            yield from _subtracted(goal, fact, signs, partial(_by_result, known, values), place > 0)
            yield Move(partial(known.supply, target=goal, values=values), 2 + (place > 0), once=(known, fact))
    for binder in terms.subterms(goal.term) if signs in _ORDERS else ():
        if binder.op == "total" or (binder.op == "mean" and (not known.general.uses_law or known.pattern.is_random)):
            yield from _inside(goal, binder, known)


def _by_result(known: KnownResult, values: Values, plan: Plan, fact: Goal) -> None:
    known.supply(plan, fact, values)


@cached
def _ratios(term: Term, fact: Term) -> list[Term]:
    """Multiples of the fact that cancel one of the largest parts of the term."""
    if terms.is_truth(fact) or terms.is_truth(term):
        return [ONE] if fact is term else []
    mine, found = dict(terms.summands(term)[1]), []
    for atom in sorted(set(terms.atoms(fact)) & set(terms.atoms(term)), key=lambda atom: (-atom.size, atom.key))[:2]:
        if atom.args and (ours := linear_parts(term, atom)) and (theirs := linear_parts(fact, atom)):
            found.append(factored(ours[0] / theirs[0]))
    shared = sorted((pair for pair in terms.summands(fact)[1] if pair[0] in mine), key=lambda pair: -pair[0].size)
    found += [terms.number(mine[part] / weight) for part, weight in shared[:2]]
    return [ratio for ratio in dict.fromkeys(found) if ratio is not ZERO]


def _direction(where: Context, ratio: Term, signs: sg.Signs) -> sg.Signs | None:
    """The signs that a multiplier is to have, unless it seems to point the wrong way."""
    if signs == sg.NULL:
        return sg.ANY
    if side(where, ratio) < 0:
        return None
    return sg.POSITIVE if where.shows(ratio, sg.POSITIVE) else sg.NONNEGATIVE


def _subtracted(goal: Goal, fact: Term, signs: sg.Signs, shows: Shows, is_doubtful: bool) -> Iterator[Move]:
    """What is left is to be shown without the fact."""
    for ratio in _ratios(goal.term, fact) if signs in _ORDERS and goal.signs in _ORDERS else ():
        if direction := _direction(goal.context, ratio, signs):
            rest = goal.term - ratio * fact
            simpler = factored(rest) if rest.size < 200 else rest
            rest = simpler if simpler.size < rest.size or ratio.op != "number" else rest
            is_free = goal.context.shows(rest, sg.NONNEGATIVE) or (not is_doubtful and _loses_a_mean(goal.term, rest))
            cost = 0 if is_free else 1 + is_doubtful
            yield Move(partial(_subtract, goal, (fact, signs), (ratio, direction), rest, shows), cost, once=fact)


def _loses_a_mean(term: Term, rest: Term) -> bool:
    """Its longest one, and only shorter ones are left."""
    before, after = [max([mean.size for mean in means(own)], default=0) for own in (term, rest)]
    return after < before


def _subtract(
    goal: Goal, fact: tuple[Term, sg.Signs], ratio: tuple[Term, sg.Signs], rest: Term, shows: Shows, plan: Plan
) -> None:
    of_multiple, part = sg.of_product(fact[1], ratio[1]), goal
    if rest is not ZERO:
        wanted = sg.NONNEGATIVE if of_multiple == goal.signs == sg.POSITIVE else goal.signs
        part, _ = plan.apply(goal, "addition", parts=[ratio[0] * fact[0], rest], signs=[of_multiple, wanted])
    _show_multiple(plan, part, fact, ratio, shows)


def _show_multiple(
    plan: Plan, goal: Goal, fact: tuple[Term, sg.Signs], ratio: tuple[Term, sg.Signs], shows: Shows
) -> None:
    if goal.term is not fact[0]:
        _, goal = plan.apply(goal, "product", factors=[ratio[0], fact[0]], signs=[ratio[1], fact[1]])
    shows(plan, goal)


def _inside(goal: Goal, binder: Term, known: KnownResult) -> Iterator[Move]:
    """A bound on the body of a mean or a sum gives one on the whole."""
    where, signs = goal.context, known.general.signs
    if binder.op == "mean":
        inner, index, body = outcomes.given(where, binder.args[0]), ZERO, binder.args[1]
    else:
        inner, index, body = where.inside(binder)
    for place, (values, site, *_) in enumerate(instances(known, inner, body)[:2]):
        fact = known.at(values)
        for ratio in _ratios(body, fact)[:1] if site else ():
            direction = side(inner, ratio) or 1
            bound = body - ratio * fact
            bound = bound if ratio.op == "number" else factored(bound)
            weak = sg.NULL if signs == sg.NULL else sg.NONNEGATIVE
            scaled = (ratio * direction, sg.ANY if signs == sg.NULL else sg.NONNEGATIVE)
            pointwise = partial(
                _show_multiple, fact=(fact, signs), ratio=scaled, shows=partial(_by_result, known, values)
            )
            if binder.op == "mean":
                other = outcomes.mean(bound, binder.args[0])
                shows = partial(_averaged, binder, bound, direction, pointwise)
            else:
                other = terms.binder("total", index, binder.args[0], binder.args[1], bound)
                shows = partial(_summed, binder, other, direction, index, pointwise)
            yield from _subtracted(goal, (binder - other) * direction, weak, shows, place > 0)


def _averaged(mean: Term, bound: Term, direction: int, pointwise: Shows, plan: Plan, goal: Goal) -> None:
    known, body = mean.args
    form = (outcomes.mean(body, outcomes.OPEN) - outcomes.mean(bound, outcomes.OPEN)) * direction
    pointwise(plan, plan.apply(goal, "average", known=known, form=form)[0])


def _summed(total: Term, other: Term, direction: int, index: Term, pointwise: Shows, plan: Plan, goal: Goal) -> None:
    totals = [total] if other is ZERO else [total, other]
    weights = [terms.number(direction), terms.number(-direction)][: len(totals)]
    (each,) = plan.apply(goal, "termwise", totals=totals, weights=weights, share=ZERO, apart=[], signs=goal.signs)
    require(index in each.context.free, "the sum was opened at another index")
    pointwise(plan, each)
