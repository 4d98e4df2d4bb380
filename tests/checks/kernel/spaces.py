"""What means, chances and independence are on a small space, with none of the kernel's code for laws."""

import math
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import context
from lemmata.checks.kernel.terms import ONE, ZERO

from .oracle import fails, sign, value

X, Y, Z = [terms.variable(f"~{name}") for name in "XYZ"]
T, N, INDEX = terms.variable("t"), terms.variable("n", integer=True), terms.variable("i", integer=True)
LARGE = 10**6


class Outcome(NamedTuple):
    """One `in_tail` stands for a sequence whose k-th outcome has (ck)^a for each c·LARGE^a in its weight and values.

    Here k runs over the powers of 2, so the sequence's share of a mean is finite just if this outcome's is tiny.
    """

    weight: Fraction
    values: dict
    in_tail: bool = False


class Space:
    """An array's value is the tuple of its entries."""

    def __init__(self, law):
        self.law, self._known = law, {}

    def points(self, fixed):
        return [self._point(fixed, place) for place in range(len(self.law))]

    def breaks(self, target, fixed):
        """Whether the goal fails at some outcome, for some values of the integers that `fixed` leaves open."""
        free = {x.data[0] for x in target.context.free | target.term.free if not x.is_random} - fixed.keys()
        choices = [dict(zip(sorted(free), map(Fraction, own))) for own in product(range(5), repeat=len(free))]
        return any(fails(target, point) for choice in choices for point in self.points(fixed | choice))

    def _point(self, fixed, place):
        own = {name: _array(x) if isinstance(x, tuple) else x for name, x in self.law[place].values.items()}
        return fixed | own | {"space": self, "place": place}

    def value(self, term, point):
        numbers = frozenset((x, point[x.data[0]]) for x in term.free if not x.is_random)
        places = range(len(self.law))
        if term.op in ("mean", "integrable", "chance"):
            places = self._alike(term.args[0], point, point["place"])
        if (key := (term, numbers, places)) not in self._known:
            self._known[key] = Fraction(self._over(term, point, places))
        return self._known[key]

    def _over(self, term, point, places):
        mass = sum(self.law[k].weight for k in places)
        if term.op == "chance":
            return mass
        if term.op in ("independent", "iid"):
            return all(self._are_independent(term, point, k) for k in places)
        found = {k: value(term.args[-1], self._point(point, k)) for k in places}
        if term.op == "surely":
            return all(sign(x) == sg.POSITIVE for x in found.values())
        shares = {k: x * self.law[k].weight / mass for k, x in found.items()}
        tail = [k for k in places if self.law[k].in_tail]
        # A bar that tells the tail from the rest also tells its outcomes apart.
        is_finite = len(tail) == len(places) or sum(abs(shares[k]) for k in tail) < 1e-3
        return is_finite if term.op == "integrable" else is_finite and sum(shares.values())

    def _seen(self, bar, point, place):
        found = []
        for part in bar.args:
            own = self.law[place].values[part.data[0]]
            low, high = [int(value(end, point)) for end in part.args] or (0, 0)
            found += map(_array(own), range(low, high + 1)) if part.args else [own]
        return tuple(found)

    def _alike(self, bar, point, place):
        here = self._seen(bar, point, place)
        return tuple(k for k in range(len(self.law)) if self._seen(bar, point, k) == here)

    def _are_independent(self, truth, point, place):
        known, *groups = truth.args
        places = self._alike(known, point, place)
        mass = sum(self.law[k].weight for k in places)
        seen = {k: [self._seen(group, point, k) for group in groups] for k in places}
        seen = {k: own if len(groups) > 1 else own[0] for k, own in seen.items()}
        marginals = [{} for _ in seen[place]]
        for k, own in seen.items():
            for marginal, x in zip(marginals, own):
                marginal[x] = marginal.get(x, 0) + self.law[k].weight / mass
        return all(truth.op != "iid" or marginal == marginals[0] for marginal in marginals) and all(
            sum(self.law[k].weight for k in places if tuple(seen[k]) == own) / mass
            == math.prod(marginal[x] for marginal, x in zip(marginals, own))
            for own in product(*marginals)
        )


def _array(entries):
    return lambda i: entries[int(i) - 1] if 1 <= i <= len(entries) else Fraction(0)


def weights(rng, points):
    counts = {point: rng.randint(1, 4) for point in points}
    return {point: Fraction(count, sum(counts.values())) for point, count in counts.items()}


def row(index):
    return terms.entry("~R", [terms.number(index) if isinstance(index, int) else index])


def rows(low, high):
    return outcomes.bar([outcomes.observed(row(low), row(low).args[0], row(high).args[0])])


def seen(*leaves):
    return outcomes.bar(map(outcomes.observed, leaves))


def indicator(test, signs):
    return terms.cases(test, signs, ONE, ZERO)


def surely(*facts):
    where = context()
    for fact in facts:
        where = outcomes.with_sure(where, indicator(*fact))
    return where


def stated(kind, common, *groups):
    return terms.over_outcomes(kind, [common, *groups])
