"""A hypothesis about all entries, multiplied by other entries and summed, so that it speaks of a given sum.

From QᵀQ = I and the sum ‖Qx‖² comes Σᵢ Σⱼ xᵢxⱼ·(QᵀQ − I)ᵢⱼ = 0.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal, context
from lemmata.checks.kernel.polynomials import expanded, monomials
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.prover.linear_algebra.basic_sums import in_basic_sums
from lemmata.checks.prover.linear_algebra.facts import Fact
from lemmata.checks.prover.linear_algebra.networks import Indices, Network, cell_of, flattened, summed
from lemmata.checks.prover.linear_algebra.rearranging import cellwise
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.sums import lies_in
from lemmata.numerics.effort import METER


class Entrywise(NamedTuple):
    """At all indices the term is 0, or is not negative. `patterns` are the products in it that use them all."""

    indices: Indices
    term: Term
    signs: Signs
    patterns: list[Network]


class Match(NamedTuple):
    """The indices that a pattern's free ones stand for, and the rest of the sum in which it was found."""

    places: Mapping[Term, Term]
    rest: Network


@cached
def entrywise_hypotheses(where: Context) -> list[Entrywise]:
    found = []
    for fact in [fact for fact, signs in where.facts.items() if fact.op == "all" and signs == sg.POSITIVE]:
        indices, truth = cell_of(fact, where.free)
        for term, signs in context([(truth, sg.POSITIVE)]).facts.items():
            if signs == sg.NULL or (signs != sg.NONZERO and term.height and not terms.is_truth(term)):
                term = -term if signs & sg.NEGATIVE else term
                wanted = sg.NULL if signs == sg.NULL else sg.NONNEGATIVE
                found.append(Entrywise(indices, term, wanted, patterns_in(term, indices, where.free)))
    return found


def patterns_in(term: Term, indices: Indices, taken: frozenset[Term]) -> list[Network]:
    products = [own for own in monomials(expanded(in_basic_sums(term))) if own.free >= indices.keys()]
    networks = [flattened(own, taken) for own in products]
    return [Network(own, [x for x in factors if x.free & {*own, *indices}]) for own, factors in networks]


def consequences(where: Context, total: Term) -> Iterator[Fact]:
    """Of the hypotheses that have a product in common with a basic sum."""
    network = flattened(total, where.free)
    for hypothesis in entrywise_hypotheses(where):
        for pattern in hypothesis.patterns:
            for places, rest in matches(where, hypothesis.indices, pattern, network):
                inside = where
                for index, span in rest.indices.items() if hypothesis.signs != sg.NULL else ():
                    inside = inside.with_index(index, *span)
                weight = terms.multiplied(rest.factors)
                if hypothesis.signs == sg.NULL or inside.shows(weight, sg.NONNEGATIVE):
                    whole = summed(rest.indices, weight * terms.substitute(hypothesis.term, places))
                    yield Fact(whole, hypothesis.signs, partial(_show, hypothesis, Match(places, rest)))


def _show(hypothesis: Entrywise, match: Match, plan: Plan, goal: Goal) -> None:
    goal, indices, _ = cellwise(plan, goal, [(goal.term, ONE)], len(match.rest.indices))
    names = dict(zip(match.rest.indices, indices))
    places = {own: names.get(place, place) for own, place in match.places.items()}
    for own, (low, high) in hypothesis.indices.items():
        if goal.context.with_index(places[own], low, high) != goal.context:
            (goal,) = plan.apply(goal, "specialise", index=places[own], low=low, high=high)
    weight = terms.substitute(terms.multiplied(match.rest.factors), names)
    if weight is not ONE:
        signs = [hypothesis.signs, sg.ANY if hypothesis.signs == sg.NULL else sg.NONNEGATIVE]
        goal = plan.apply(goal, "product", factors=[terms.substitute(hypothesis.term, places), weight], signs=signs)[0]
    plan.easier.add(goal)


def matches(where: Context, free: Indices, pattern: Network, network: Network) -> Iterator[Match]:
    """An index that the pattern sums over must occur nowhere else."""
    spans = {**free, **pattern.indices}
    for places, left in _placed(pattern.factors, network.factors, spans, {}):
        if places.keys() != spans.keys():
            continue
        inner, outer = {places[own] for own in pattern.indices}, {own: places[own] for own in free}
        is_apart = inner.isdisjoint(outer.values()) and all(inner.isdisjoint(factor.free) for factor in left)
        fits = all(
            network.indices[place] == spans[own]
            if place in network.indices
            else own in free and lies_in(where, place, spans[own])
            for own, place in places.items()
        )
        if fits and is_apart and len(inner) == len(pattern.indices):
            yield Match(outer, Network({i: span for i, span in network.indices.items() if i not in inner}, left))


def _placed(
    wanted: Sequence[Term], factors: list[Term], spans: Indices, places: Mapping[Term, Term]
) -> Iterator[tuple[Mapping[Term, Term], list[Term]]]:
    """Each way to find the wanted factors among the others, with the factors that are left."""
    if not wanted:
        yield places, factors
        return
    first = wanted[0]
    unplaced = [own for own in spans if own in first.free and own not in places]
    METER.spend(3 * len(factors))
    for factor in dict.fromkeys(own for own in factors if (own.op, own.size) == (first.op, first.size)):
        options = sorted((x for x in factor.free if x.op == "integer"), key=terms.by_key)
        for chosen in (
            product(options, repeat=len(unplaced)) if "entry" not in first.op or factor.data == first.data else ()
        ):
            more = {**places, **dict(zip(unplaced, chosen))}
            if terms.substitute(first, more) is factor:
                left = list(factors)
                left.remove(factor)
                yield from _placed(wanted[1:], left, spans, more)
