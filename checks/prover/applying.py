"""Moves that use a known result: on a goal itself, inside one of its means, or under one of its sums."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.support import cached, require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.instances import instances
from lemmata.checks.prover.known_results import KnownResult
from lemmata.checks.prover.means.parts import means
from lemmata.checks.prover.plans import Move, Plan
from lemmata.checks.prover.restating import Fact, Shows, fact_for, supplied
from lemmata.checks.prover.sampling import side
from lemmata.checks.prover.solving import linear_parts

_ORDERS = (sg.POSITIVE, sg.NONNEGATIVE, sg.NULL)
_LARGEST_FACTORED = 200


def moves(goal: Goal, known: KnownResult) -> Iterator[Move]:
    for place, (values, site, *_) in enumerate(instances(known, goal.context, goal.term)):
        if site:
            fact, doubt = fact_for(goal, known, values), int(place > 0)
            yield from _subtracted(goal, fact, site, doubt)
            yield Move(partial(supplied, target=goal, known=known, values=values), 2 + doubt, once=fact.term)
    for binder in terms.subterms(goal.term):
        if binder.op == "total" or (binder.op == "mean" and (not known.general.uses_law or known.pattern.is_random)):
            yield from _inside(goal, binder, known)


@cached
def _ratios(term: Term, fact: Term, site: Term) -> list[Term]:
    """Multiples of the fact that cancel one of the largest parts of the term, or leave only two means to compare."""
    if terms.is_truth(fact) or terms.is_truth(term):
        return [ONE] if fact is term else []
    mine, theirs = [sorted(terms.atoms(own), key=lambda atom: (-atom.size, atom.key)) for own in (term, fact)]
    pairs = [(atom, atom) for atom in theirs if atom.args and atom in mine][:2]
    if site in mine and site not in theirs:
        pairs += [(site, atom) for atom in theirs if atom.op == site.op and atom not in mine][:1]
    parts = [(linear_parts(term, ours), linear_parts(fact, other)) for ours, other in pairs]
    found = [factored(above[0] / below[0]) for above, below in parts if above and below]
    weights = dict(terms.summands(term)[1])
    shared = sorted((pair for pair in terms.summands(fact)[1] if pair[0] in weights), key=lambda pair: -pair[0].size)
    found += [terms.number(weights[part] / weight) for part, weight in shared[:2]]
    return [ratio for ratio in dict.fromkeys(found) if ratio is not ZERO]


def _without(term: Term, ratio: Term, fact: Term) -> Term:
    rest = term - ratio * fact
    simpler = factored(rest) if rest.size < _LARGEST_FACTORED else rest
    return simpler if simpler.size < rest.size or ratio.op != "number" else rest


def _subtracted(goal: Goal, fact: Fact, site: Term, doubt: int) -> Iterator[Move]:
    """What is left is to be shown without the fact."""
    where = goal.context
    for ratio in _ratios(goal.term, fact.term, site) if fact.signs in _ORDERS and goal.signs in _ORDERS else ():
        if fact.signs == sg.NULL or side(where, ratio) >= 0:
            rest = _without(goal.term, ratio, fact.term)
            multiple = _multiple(fact, ratio, sg.POSITIVE if where.shows(ratio, sg.POSITIVE) else sg.NONNEGATIVE)
            is_free = where.shows(rest, sg.NONNEGATIVE) or (not doubt and _loses_a_mean(goal.term, rest))
            yield Move(partial(_subtract, goal, multiple, rest), 0 if is_free else 1 + doubt, once=fact.term)


def _loses_a_mean(term: Term, rest: Term) -> bool:
    """Its longest one, and only shorter ones are left."""
    before, after = [max([mean.size for mean in means(own)], default=0) for own in (term, rest)]
    return after < before


def _multiple(fact: Fact, ratio: Term, signs: sg.Signs) -> Fact:
    """`signs` are those that the ratio is to have, if the fact is no equation."""
    signs = sg.ANY if fact.signs == sg.NULL else signs

    def shows(plan: Plan, goal: Goal) -> None:
        if goal.term is not fact.term:
            _, goal = plan.apply(goal, "product", factors=[ratio, fact.term], signs=[signs, fact.signs])
        fact.shows(plan, goal)

    return Fact(ratio * fact.term, sg.of_product(fact.signs, signs), shows)


def _subtract(goal: Goal, multiple: Fact, rest: Term, plan: Plan) -> None:
    if rest is not ZERO:
        wanted = sg.NONNEGATIVE if multiple.signs == goal.signs == sg.POSITIVE else goal.signs
        goal, _ = plan.apply(goal, "addition", parts=[multiple.term, rest], signs=[multiple.signs, wanted])
    multiple.shows(plan, goal)


def _inside(goal: Goal, binder: Term, known: KnownResult) -> Iterator[Move]:
    """A bound on the body of a mean or a sum gives one on the whole."""
    if binder.op == "mean":
        inner, index, body = outcomes.given(goal.context, binder.args[0]), ZERO, binder.args[1]
    else:
        inner, index, body = goal.context.inside(binder)
    for place, (values, site, *_) in enumerate(instances(known, inner, body)[:2]):
        if not site or (fact := fact_for(Goal(inner, body, sg.ANY), known, values)).signs not in _ORDERS:
            continue
        for ratio in _ratios(body, fact.term, site)[:1]:
            direction, bound = side(inner, ratio) or 1, _without(body, ratio, fact.term)
            pointwise = _multiple(fact, ratio * direction, sg.NONNEGATIVE)
            if binder.op == "mean":
                other = outcomes.mean(bound, binder.args[0])
                shows = partial(_averaged, binder, bound, direction, pointwise.shows)
            else:
                other = terms.binder("total", index, binder.args[0], binder.args[1], bound)
                shows = partial(_summed, binder, other, direction, index, pointwise.shows)
            whole = Fact((binder - other) * direction, pointwise.signs, shows)
            yield from _subtracted(goal, whole, binder, int(place > 0))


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
