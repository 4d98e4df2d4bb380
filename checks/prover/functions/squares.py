"""The squares from which the rest of a combination of facts may be made, and the products of vectors that vanish."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from itertools import combinations, combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import context
from lemmata.checks.kernel.mappings import Space
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.polynomials import expanded
from lemmata.checks.kernel.terms import HALF, ONE, ZERO, Term
from lemmata.checks.prover.functions.dimensions import Dimensions
from lemmata.checks.prover.functions.forms import Forms, Parameters
from lemmata.checks.prover.functions.known import Known
from lemmata.checks.prover.functions.points import PLACE, calls_in, closed_parts, entry_of, space_of
from lemmata.checks.prover.solving import grouped
from lemmata.numerics.effort import METER

_MOST_VECTORS, _MOST_SCALES = 16, 5
# u, c and v, for the square of u + c·v.
Option = tuple[Term, Term, Term]


class Squares:
    """Vectors of one space, each as its entry at PLACE: those that some terms multiply, and differences of points."""

    def __init__(self, forms: Forms, space: Space, wholes: Sequence[Term], constants: Sequence[Term]) -> None:
        self.forms, self.space, size = forms, space, space.size
        is_written_out = size is not None and size.op == "number"
        self.places = [terms.number(k + 1) for k in range(int(size.data[0]))] if size and is_written_out else [PLACE]
        self._is_summed = size is not None and not is_written_out
        self.parts = cache(self._parts)
        calls = [simplified(forms.where, call) for call in calls_in(*wholes) if space_of(call.args[0]) == space]
        points = list(dict.fromkeys(entry_of(call.args[0], space) for call in calls))
        slopes = list(dict.fromkeys(entry_of(call, space) for call in calls if call.op == "gradient"))
        differences = [a - b for group in (points, slopes) for a, b in combinations(group, 2)]
        options = [*self._factors(wholes[:1]), *slopes, *differences, *self._factors(wholes[1:])]
        distinct = {terms.primitive(expanded(own))[1]: own for own in options if self.parts(own).keys() - {ONE}}
        self.vectors = list(distinct.values())[:_MOST_VECTORS]
        self.basis = list(dict.fromkeys(key for own in distinct.values() for key in self.parts(own)))
        self.options: list[Option] = [(u, ZERO, u) for u in dict.fromkeys([*self.vectors, *self.basis])]
        self.options += self._mixed(wholes, constants) if self.options else []

    def _factors(self, wholes: Sequence[Term]) -> Iterator[Term]:
        for whole in wholes:
            sums = [own for own in closed_parts(whole) if own.op == "total" and own.args[1] is self.space.size]
            bodies = [terms.body_at(total, PLACE) for total in sums] if self.space.size else [whole]
            for part, _ in (pair for body in bodies for pair in terms.summands(body)[1]):
                own = [pair for pair in terms.factors(part)[1] if self.forms.is_unknown(pair[0])]
                if [power for _, power in own] in ([2], [1, 1]):
                    yield from [simplified(self.forms.where, base) for base, _ in own]

    def _parts(self, vector: Term) -> dict[Term, Term]:
        return grouped(expanded(vector), self.forms.is_unknown)

    def summed(self, body: Term) -> Term:
        return terms.binder("total", PLACE, ONE, self.space.size, body) if self.space.size else body

    def with_each(self, fact: Known) -> Iterator[Known]:
        """The products of the basis with a vector that a fact says is 0."""
        if self.space.size and fact.term.op == "all" and fact.term.args[:2] == (ONE, self.space.size):
            facts = context([(terms.body_at(fact.term, PLACE), sg.POSITIVE)]).facts
            for entry in [term for term, signs in facts.items() if signs == sg.NULL and not terms.is_truth(term)]:
                for other in dict.fromkeys([*self.basis, *self.parts(simplified(self.forms.where, entry))]):
                    yield fact._replace(term=self.summed(entry * other), signs=sg.NULL)
        elif not self._is_summed and fact.signs == sg.NULL and self.forms.is_unknown(fact.term):
            for other in (terms.substitute(own, {PLACE: place}) for own in self.basis for place in self.places):
                yield fact._replace(term=fact.term * other)

    def _mixed(self, wholes: Sequence[Term], constants: Sequence[Term]) -> list[Option]:
        """Two vectors are only added where their dimensions agree."""
        forms, pairs = self.forms, list(combinations(self.vectors, 2))
        leaves = [part for whole in wholes for part in closed_parts(whole) if part.op in ("real", "entry")]
        own = [x for x in dict.fromkeys([*constants, *leaves]) if x is not ZERO and not forms.is_unknown(x)]
        ratios = [a / b for a, b in combinations(dict.fromkeys(terms.primitive(x)[1] for x in constants if x.free), 2)]
        scales = dict.fromkeys(x**power for x in (ONE, ONE * HALF, *own[:_MOST_SCALES], *ratios) for power in (1, -1))
        dimensions = Dimensions([*wholes, *[fact for fact in forms.where.facts if not fact.height]])
        size = {term: dimensions.of(term) for term in (*scales, *self.vectors)}
        METER.spend(len(pairs) * len(scales))
        fitting = [(u, c, v) for c in scales for u, v in pairs if abs(size[u] - size[c] - size[v]) < 1e-6]
        return [(u, c * sign, v) for u, c, v in fitting for sign in (1, -1)]

    @property
    def are_mixed(self) -> list[bool]:
        return [scale is not ZERO for _, scale, _ in self.options]

    @property
    def weights(self) -> list[Term]:
        """The parameters that the squares have."""
        own = [weight for vector in self.vectors for weight in self.parts(vector).values()]
        return [*own, *dict.fromkeys(scale for _, scale, _ in self.options)]

    def known(self, option: Option) -> Known:
        u, scale, v = option
        return Known(self.summed((u + scale * v) ** 2), sg.NONNEGATIVE)

    def places_in(self, rows: dict[Hashable, int]) -> list[list[int]]:
        """At each place, the row of each product of two of the basis. New ones are added."""
        products = [a * b for a, b in combinations_with_replacement(self.basis, 2)]
        return [[rows.setdefault(self._key(own, place), len(rows)) for own in products] for place in self.places]

    def products(self, at: Parameters, sample: int) -> NDArray[np.float64]:
        """The weight of each of those products in each square."""
        us, scales, vs = zip(*self.options)
        rows = {v: [at.value(self.parts(v).get(key, ZERO), sample) for key in self.basis] for v in {*us, *vs}}
        values = {scale: at.value(scale, sample) for scale in {*scales}}
        mixed = np.array([rows[u] for u in us]) + np.array([[values[c]] for c in scales]) * [rows[v] for v in vs]
        left, right = np.triu_indices(len(self.basis))
        METER.spend(len(us) * (3 + len(left) / 100))
        return np.asarray(mixed[:, left] * mixed[:, right] * np.where(left == right, 1, 2))

    def _key(self, product: Term, place: Term) -> Hashable:
        if self._is_summed:
            return ONE, ONE, self.space.size, product
        return terms.substitute(product, {PLACE: place})
