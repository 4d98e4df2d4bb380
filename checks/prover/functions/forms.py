"""A term as a linear form in unknowns, such as values of functions and inner products, with parameters as weights."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Sequence
from functools import cache, cached_property

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, context, goal
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.polynomials import expanded, factored, monomials
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.functions.points import PLACE, entry_of, is_about_functions, space_of
from lemmata.checks.prover.sampling import Points, batches, plausible
from lemmata.checks.prover.solving import grouped
from lemmata.checks.prover.sums import Constraint, arrays, constraints, span_of

# A key is a product of unknowns. Under a sum it is that, the sum's ends, and a product of terms in PLACE.
Form = dict[Hashable, Term]
_SAMPLES, _FURTHEST = 7, 40


class Forms:
    """With `squaring`, the numbers among `points` are unknowns too, so that their squares can be taken."""

    def __init__(self, where: Context, points: Sequence[Term], squaring: bool = False) -> None:
        self.where, self.sizes = where, {point.args[1] for point in points if point.op == "vector"}
        self.squaring = squaring
        self._leaves = {point for point in points if squaring and point.op in ("real", "entry")}
        entries = [entry_of(point, space_of(point)) for point in points if point.op == "vector"]
        moving = [part for entry in entries for part in terms.subterms(entry) if PLACE in part.free]
        self._arrays = {part.data[0] for part in moving if part.op == "entry"}
        self.of, self.expansion = cache(self._form), cache(self._expansion)
        self.is_unknown, self.named = cache(self._is_unknown), cache(self._named)

    def _is_unknown(self, term: Term) -> bool:
        if PLACE in term.free or is_about_functions(term) or term in self._leaves:
            return True
        if (term.op == "entry" and term.data[0] in self._arrays) or (term.op == "total" and term.args[1] in self.sizes):
            return True
        return any(map(self.is_unknown, term.args))

    def is_sampled(self, term: Term) -> bool:
        return not self.is_unknown(term) and all(part.op != "all" for part in terms.subterms(term))

    def _form(self, term: Term) -> Form:
        found: dict[Hashable, list[Term]] = {}
        for total, times in self.sums_in(term).items():
            for moving, factor in self.expansion(total).items() if total else [(ONE, ONE)]:
                plain = total and self.plain_sum(total, moving)
                for key, weight in grouped(expanded(times * factor), self.is_unknown).items():
                    own = (key, *total.args[:2], moving) if total and not plain else key
                    found.setdefault(own, []).append(weight * plain.value if plain else weight)
        sums = {key: terms.added(weights) for key, weights in found.items()}
        return {key: weight for key, weight in sums.items() if weight is not ZERO}

    def sums_in(self, term: Term) -> dict[Term | None, Term]:
        """The sums in which it is linear, with their multipliers, and the rest."""
        found: dict[Term | None, list[Term]] = {}
        for monomial in monomials(expanded(simplified(self.where, term))):
            sums = [pair for pair in terms.factors(monomial)[1] if pair[0].op == "total" and pair[1] > 0]
            sums = [pair for pair in sums if self.is_unknown(pair[0])] or sums
            total = sums[0][0] if len(sums) == 1 and sums[0][1] == 1 else None
            found.setdefault(total, []).append(monomial / total if total else monomial)
        return {total: terms.added(parts) for total, parts in found.items()}

    def _expansion(self, total: Term) -> dict[Term, Term]:
        return grouped(expanded(terms.body_at(total, PLACE)), lambda base: PLACE in base.free)

    def plain_sum(self, total: Term, moving: Term) -> Constraint | None:
        """The sum of one part of its body, if that is a parameter."""
        own = terms.binder("total", PLACE, *span_of(total), moving)
        if self.is_unknown(own):
            return None
        laws = constraints(self.where, span_of(total), arrays(own))
        return next((law for law in laws if law.body(PLACE) is moving), Constraint(own, own))

    def coefficient(self, term: Term, part: Term) -> Term:
        """Of a part that has one key."""
        ((key, weight),) = self.of(part).items()
        return factored(self.of(term).get(key, ZERO) / weight)

    def vanishes(self, term: Term) -> bool:
        return all(factored(weight) is ZERO for weight in self.of(term).values())

    def _named(self, term: Term) -> Term:
        """A parameter, with a variable for each entry and each sum."""
        if term.op in terms.BINDERS or "entry" in term.op:
            return terms.variable(f"%{term.key.hex()}", terms.is_integral(term))
        return terms.rebuilt(term, list(map(self.named, term.args))) if term.args else term


class Parameters:
    """The values of some weights at a few moderate points that the hypotheses allow."""

    def __init__(self, forms: Forms, weights: Iterable[Term]) -> None:
        self.forms, where = forms, forms.where
        facts = [fact for fact in where.facts.items() if forms.is_sampled(fact[0])]
        wholes = dict.fromkeys([*weights, *dict(facts)])
        parts = {part: None for whole in wholes for part in terms.subterms(whole) if part.op == "total"}
        facts += [(part, where.signs(part)) for part in parts]
        self.where = context((forms.named(fact), signs) for fact, signs in facts)
        self.free = frozenset[Term]().union(*[forms.named(whole).free for whole in wholes])

    @cached_property
    def samples(self) -> Points:
        ranked = []
        for points in batches(self.where, self.free):
            margins = [points[fact] for fact, signs in self.where.facts.items() if signs != sg.NULL]
            for k in range(points.count):
                sizes = [abs(float(column[k])) for column in (*points.columns.values(), *margins)]
                extremeness = sum(math.log(size) ** 2 if size else 200 for size in sizes)
                ranked.append((extremeness, {x: column[k] for x, column in points.columns.items()}))
        ranked.sort(key=lambda pair: pair[0])
        # Floats are too coarse for the most extreme.
        usable = [point for size, point in ranked if size < ranked[0][0] + _FURTHEST]
        best = usable[:: max(1, len(usable) // _SAMPLES)][:_SAMPLES]
        return Points({x: [point[x] for point in best] for x in (best[0] if best else ())}, len(best))

    def value(self, weight: Term, sample: int) -> float:
        return float(weight.data[0]) if weight.op == "number" else float(self.samples[self.forms.named(weight)][sample])

    def holds(self, weight: Term, signs: Signs, sample: int) -> bool:
        value = self.value(weight, sample)
        return math.isfinite(value) and bool(sg.sign_of(value * (abs(value) > 1e-30)) & signs)

    def seems(self, weight: Term, signs: Signs) -> bool:
        """At every point that was sampled, the edges included."""
        return plausible(goal(self.where, self.forms.named(weight), signs))
