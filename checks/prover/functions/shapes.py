"""What a property says, however it is written: a chord, a bound by a quadratic, or a bound on a rate of change."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.assignments import symbols_in
from lemmata.checks.kernel.context import Context, Fact, context
from lemmata.checks.kernel.mappings import Space, call, gradient, sizes_of
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.polynomials import expanded, factored
from lemmata.checks.kernel.rules.quantifiers import unknown
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import HALF, ONE, ZERO, Term
from lemmata.checks.prover.functions.forms import Forms
from lemmata.checks.prover.functions.known import Known, with_consequences
from lemmata.checks.prover.functions.points import (
    PLACE,
    distance_squared,
    is_about_functions,
    is_quantified,
    new_names,
    space_of,
)
from lemmata.checks.prover.functions.properties import Property, stated
from lemmata.checks.prover.solving import grouped
from lemmata.checks.prover.sums import span_of


@cached
def base_for(where: Context, name: str) -> Context:
    """What general facts about a function rest on. It is the same all through a proof, so each is proved once."""
    own = [fact for fact in where.facts if is_quantified(fact) and (name, "call", 1) in symbols_in(fact)]
    own = [fact for fact in own if not fact.uses_law]
    symbols = frozenset().union(*map(symbols_in, own))

    def is_plain(fact: Term) -> bool:
        unbound = {symbol for symbol in symbols_in(fact) if not symbol[0].startswith("#")}
        return not (fact.uses_law or is_about_functions(fact)) and unbound <= symbols

    signs = [(x, where.signs(x)) for fact in own for x in fact.free if x.op == "real"]
    return context([*[fact for fact in where.facts.items() if fact[0] in own or is_plain(fact[0])], *signs])


def new_points(base: Context, spaces: Sequence[Space], letters: str = "uvw") -> list[Term]:
    names = new_names(base.facts, letters)
    return [unknown(next(names), [space.size] if space.size else []) for space in spaces]


def new_step(base: Context) -> Term:
    return terms.variable(next(new_names(base.facts, "ts")))


def between(start: Term, end: Term, t: Term) -> Term:
    return space_of(start).each(lambda x, y: x + t * (y - x), start, end)


def slope(name: str, start: Term, end: Term) -> Term:
    return space_of(start).total(lambda g, x, y: g * (y - x), gradient(name, start), start, end)


def above_tangent(name: str, start: Term, end: Term) -> Term:
    return call(name, end) - call(name, start) - slope(name, start, end)


def by_powers_of(t: Term, term: Term) -> dict[Term, Term]:
    """Its coefficients as a polynomial in t, which may stand under sums."""
    found: dict[Term, Term] = {}
    for key, weight in grouped(expanded(term), lambda base: t in base.free).items():
        total = next((base for base, power in terms.factors(key)[1] if base.op == "total" and power == 1), None)
        inner = grouped(expanded(terms.body_at(total, PLACE)), lambda base: t in base.free) if total else {ONE: ONE}
        for power, body in inner.items():
            own = key / total * power if total else key
            part = terms.binder("total", PLACE, *span_of(total), factored(body)) if total else body
            found[own] = found.get(own, ZERO) + weight * part
    return {power: weight for power, weight in found.items() if weight is not ZERO}


class Chord(NamedTuple):
    """A property that has `weight` times the function at a point between two others."""

    source: Property
    name: str
    weight: Term
    # The places of the start, the end and the share among the property's variables.
    order: tuple[int, ...]

    def at(self, start: Term, end: Term, t: Term) -> Known:
        values = dict(zip(self.order, (start, end, t)))
        return self.source.at(*[values[place] for place in range(3)])

    @property
    def space(self) -> Space:
        return space_of(self.source.variables[self.order[0]])

    @property
    def side(self) -> int:
        """1 if it makes the function convex, and −1 if concave."""
        return 1 if self.weight.data[0] < 0 else -1

    def holding(self, point: Term) -> list[Fact]:
        """That a point lies where it applies."""
        return [guard for guard in dict.fromkeys(self.at(point, point, ONE * HALF).guards) if guard[0].op != "number"]


@cached
def chords(base: Context, name: str) -> list[Chord]:
    found = []
    for own in [own for own in stated(base) if len(own.variables) == 3 and own.signs == sg.NONNEGATIVE]:
        for order in permutations(range(3)):
            x, y, t = [own.variables[place] for place in order]
            if (
                t.op == "real"
                and space_of(x) == space_of(y)
                and call(name, x) in own.calls
                and call(name, y) in own.calls
            ):
                weight = Forms(base, [x, y]).coefficient(own.term, call(name, between(x, y, t)))
                found += [Chord(own, name, weight, order)] * (weight.op == "number" and weight is not ZERO)
    return list({chord.source: chord for chord in found}.values())


class Parabola(NamedTuple):
    """f(y) is above (`side` 1) or below (−1) its tangent at x, plus curvature·‖y − x‖²/2."""

    source: Property
    side: int
    curvature: Term
    is_reversed: bool

    def at(self, x: Term, y: Term) -> Known:
        return self.source.at(y, x) if self.is_reversed else self.source.at(x, y)


def parabolas(base: Context, name: str, own: Property) -> Iterator[Parabola]:
    if len(own.variables) != 2 or space_of(own.variables[0]) != space_of(own.variables[1]):
        return
    forms = Forms(base, own.variables, squaring=True)
    for x, y in permutations(own.variables):
        weight = forms.coefficient(own.term, call(name, y))
        if gradient(name, x) in own.calls and weight.op == "number" and weight is not ZERO:
            rest = own.term / weight - above_tangent(name, x, y)
            bend = _multiple_of_distance(forms, rest, x, y)
            if bend is not None:
                yield Parabola(own, 1 if weight.data[0] > 0 else -1, bend * -2, x is not own.variables[0])


def _multiple_of_distance(forms: Forms, term: Term, x: Term, y: Term) -> Term | None:
    space = space_of(x)
    times = space.total(lambda a: a * a, x)
    weight = forms.of(term).get(next(iter(forms.of(times))), ZERO)
    return factored(weight) if forms.vanishes(term - weight * distance_squared(x, y)) else None


def lipschitz_constant(base: Context, name: str, own: Property, of_gradient: bool) -> Term | None:
    """If the property bounds the change in the function, or in its gradient, by a multiple of the distance."""
    if len(own.variables) != 2 or space_of(own.variables[0]) != space_of(own.variables[1]):
        return None
    (x, y), space = own.variables, space_of(own.variables[0])
    a, b = [(gradient if of_gradient else call)(name, point) for point in (x, y)]
    if {*own.calls} != {a, b} or (not of_gradient and sizes_of(a, own.term)):
        return None
    measure, forms = space if of_gradient else Space(None), Forms(base, [x, y], squaring=True)
    for fact in with_consequences(base, own.at(x, y)):
        weight = -forms.of(fact.term).get(next(iter(forms.of(measure.total(lambda g: g * g, a)))), ZERO)
        if weight.op == "number" and weight.data[0] > 0:
            rest = fact.term / weight + measure.total(lambda g, h: (g - h) ** 2, a, b)
            if (square := _multiple_of_distance(forms, rest, x, y)) is not None:
                return simplified(base, square**HALF)
    return None
