"""General facts that follow from a function's properties. Each is proved from the definitions when it is first used."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import permutations, product

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal, context
from lemmata.checks.kernel.mappings import Differentiable, call, gradient
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.polynomials import expanded, factored
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import HALF, ONE, ZERO, Term
from lemmata.checks.prover.functions import shapes
from lemmata.checks.prover.functions.combining import combine
from lemmata.checks.prover.functions.forms import Forms
from lemmata.checks.prover.functions.known import Known, by_numbers
from lemmata.checks.prover.functions.points import (
    PLACE,
    calls_in,
    differentiability,
    distance_squared,
    entry_of,
    is_everywhere,
    space_of,
)
from lemmata.checks.prover.functions.properties import Property, derived, stated
from lemmata.checks.prover.functions.shapes import Chord, Parabola, above_tangent, between, slope
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.solving import linear_parts


class Consequences:
    def __init__(self, base: Context, name: str) -> None:
        self.base, self.name, self.t = base, name, shapes.new_step(base)
        self.stated, self.chords = stated(base), shapes.chords(base, name)
        self.differentiable = differentiability(base, name)
        self.is_everywhere = bool(self.differentiable and is_everywhere(self.differentiable))

    @cached_property
    def first(self) -> list[Property]:
        """Those that take a limit, or the mean value theorem."""
        found = [new for own in self.stated if len(own.variables) == 1 for new in self._at_extremum(own)]
        if not self.differentiable:
            return found
        found += [new for chord in self.chords for new in self._tangent_of(chord)]
        for own in self.stated:
            if constant := shapes.lipschitz_constant(self.base, self.name, own, of_gradient=True):
                sides = {-1, 1} - {chord.side for chord in self.chords}
                found += [self._descent(own, constant, side) for side in sorted(sides)]
            if self.is_everywhere and (constant := shapes.lipschitz_constant(self.base, self.name, own, False)):
                found.append(self._bounded_gradient(own, constant))
            found += self._sign_of_slope(own)
        return found

    @cached_property
    def parabolas(self) -> list[Parabola]:
        return [found for own in (*self.stated, *self.first) for found in shapes.parabolas(self.base, self.name, own)]

    @cached_property
    def squeezed(self) -> list[tuple[Parabola, Parabola]]:
        """Pairs of a lower and an upper bound that hold on the whole space."""
        pairs = product(self.parabolas, repeat=2) if self.is_everywhere else ()
        return [(below, above) for below, above in pairs if below.side > above.side]

    @cached_property
    def second(self) -> list[Property]:
        """Those that join two bounds at a new point."""
        found = []
        for below, above in self.squeezed:
            is_convex = self.base.shows(below.curvature, sg.NONNEGATIVE)
            for least in dict.fromkeys([ZERO] * is_convex + [below.curvature]):
                if factored(above.curvature - least) is not ZERO:
                    found.append(self._interpolation(below, above, least))
        return found

    def _points(self, like: Term, count: int) -> list[Term]:
        return shapes.new_points(self.base, [space_of(like)] * count)

    def _by_tangent(self, start: Term, end: Term, weight: Term, rest: Term, fact: Known) -> Iterator[Property]:
        """`fact` is weight·(f between the two − f(start)) + rest, at the share t."""
        powers, t = shapes.by_powers_of(self.t, rest), self.t
        if not Forms(self.base, [start, end]).vanishes(powers.pop(ONE, ZERO)) or powers.keys() - {t, t**2}:
            return
        rate, bend = powers.get(t, ZERO), powers.get(t**2, ZERO)

        def prove(plan: Plan, general: Goal) -> None:
            line = {"function": self.differentiable, "start": start, "end": end, "t": t}
            near, _ = plan.apply(general, "tangent", **line, weight=weight, rate=rate, bend=bend)
            combine(plan, near, [fact])

        variables = [point for point in (start, end) if point in self._points(start, 2)]
        yield derived(
            self.base, variables, self._holding(*variables), weight * slope(self.name, start, end) + rate, prove
        )

    def _holding(self, *points: Term) -> list[tuple[Term, sg.Signs]]:
        assert self.differentiable
        truths = [truth for point in points for truth in Differentiable.of(self.differentiable).holding(point)]
        return list(context((truth, sg.POSITIVE) for truth in truths).facts.items())

    def _less_rise(self, fact: Known, weight: Term, start: Term, end: Term) -> Term:
        rise = call(self.name, between(start, end, self.t)) - call(self.name, start)
        return simplified(self.base, fact.term - weight * rise)

    def _tangent_of(self, chord: Chord) -> Iterator[Property]:
        x, y = shapes.new_points(self.base, [chord.space] * 2)
        fact = chord.at(x, y, self.t)
        return self._by_tangent(x, y, chord.weight, self._less_rise(fact, chord.weight, x, y), fact)

    def _at_extremum(self, own: Property) -> Iterator[Property]:
        """Of a property that compares f everywhere with f at one point."""
        (z,), moving = self._points(own.variables[0], 1), call(self.name, own.variables[0])
        fixed = [part.args[0] for part in calls_in(own.term) if part.op == "call" and part not in own.calls]
        if own.calls != [moving] or len(fixed) != 1 or space_of(fixed[0]) != space_of(z):
            return
        y, weight = fixed[0], Forms(self.base, [z]).coefficient(own.term, moving)
        fact = own.at(between(y, z, self.t))
        if self.differentiable:
            for found in self._by_tangent(y, z, weight, self._less_rise(fact, weight, y, z), fact):
                yield self._stationary(found, y) if self.is_everywhere else found
        for chord in [] if self.differentiable else self.chords:
            yield from self._growth(fact, weight, chord, y, z)

    def _stationary(self, own: Property, y: Term) -> Property:
        """A linear function that is least at y is constant."""
        (z,), space = own.variables, space_of(y)
        s = terms.variable("%scale")
        moved = own.at(space.each(lambda a, b: a + s * b, y, z)).term
        linear = simplified(self.base, shapes.by_powers_of(s, moved)[s])
        first = terms.number(1) if space.size and space.size.op == "number" else PLACE
        bodies = [
            times * (terms.body_at(total, PLACE) if total else ONE)
            for total, times in Forms(self.base, [z]).sums_in(linear).items()
        ]
        rates = linear_parts(expanded(terms.added(bodies)), entry_of(z, space, first))
        direction = factored(rates[0]) if rates and first is PLACE else entry_of(gradient(self.name, y), space)
        code = terms.binder("vector", PLACE, ONE, space.size, direction) if space.size else direction
        fact = own.at(space.each(lambda a, b: a - b, y, code))
        return derived(self.base, [], [], -space.total(lambda a: a * a, code), partial(combine, facts=[fact]))

    def _growth(self, fact: Known, weight: Term, chord: Chord, y: Term, z: Term) -> Iterator[Property]:
        """With the chord from y, the value in between cancels. What is left, over t, has a limit at 0."""
        along, t = chord.at(y, z, self.t), self.t
        powers = shapes.by_powers_of(t, simplified(self.base, fact.term - along.term * weight / chord.weight))
        if not Forms(self.base, [y, z]).vanishes(powers.pop(ONE, ZERO)) or powers.keys() != {t, t**2}:
            return

        def prove(plan: Plan, general: Goal) -> None:
            near, _ = plan.apply(general, "approach", x=t, term=powers[t] + powers[t**2] * t)
            combine(plan, near, [fact, along])

        yield derived(self.base, [z], chord.holding(z), powers[t], prove)

    def _descent(self, own: Property, constant: Term, side: int) -> Property:
        """With a gradient that changes slowly, f stays within a parabola of its tangent."""
        x, y = self._points(own.variables[0], 2)
        bend, t = distance_squared(x, y) * constant * HALF, self.t

        def prove(plan: Plan, general: Goal) -> None:
            line = {"function": self.differentiable, "start": x, "end": y, "t": t}
            (rest,) = plan.apply(general, "mean_value", **line, bend=bend * -side)
            slopes = [gradient(self.name, point) for point in (between(x, y, t), x)]
            square = space_of(x).total(lambda g, h, a, b: (g - h + constant * t * (b - a) * side) ** 2, *slopes, x, y)
            combine(plan, rest, [own.at(between(x, y, t), x), Known(square, sg.NONNEGATIVE)])

        guards = [*_unless_zero(constant), *self._holding(x, y)]
        return derived(self.base, [x, y], guards, above_tangent(self.name, x, y) * side + bend, prove)

    def _bounded_gradient(self, own: Property, constant: Term) -> Property:
        (x,), t = self._points(own.variables[0], 1), self.t
        space, g = space_of(x), gradient(self.name, x)
        end, square = space.each(lambda a, b: a + b, x, g), space.total(lambda a: a * a, g)

        def prove(plan: Plan, general: Goal) -> None:
            line = {"function": self.differentiable, "start": x, "end": end, "t": t}
            near, _ = plan.apply(general, "tangent", **line, weight=-ONE, rate=(constant**2 + square) / 2, bend=ZERO)
            rise = call(self.name, between(x, end, t)) - call(self.name, x)
            combine(plan, near, [own.at(x, between(x, end, t)), Known((rise - constant**2 * t) ** 2, sg.NONNEGATIVE)])

        return derived(self.base, [x], _unless_zero(constant), constant**2 - square, prove)

    def _sign_of_slope(self, own: Property) -> Iterator[Property]:
        """Of a function of a number that keeps to one direction."""
        if [x.op for x in own.variables] != ["real"] * 2 or not self.is_everywhere:
            return
        (x,) = self._points(own.variables[0], 1)
        for pair in permutations((x, x + self.t)):
            fact, inside = own.at(*pair), self.base.between(self.t, ZERO, ONE)
            weight = factored(fact.term / (call(self.name, x + self.t) - call(self.name, x)))
            if weight.op == "number" and all(inside.shows(*guard) for guard in fact.guards):
                yield from self._by_tangent(x, x + 1, weight, ZERO, fact)

    def _interpolation(self, below: Parabola, above: Parabola, least: Term) -> Property:
        """The lower bound from x and the upper bound from y, where they come closest."""
        x, y = self._points(below.source.variables[0], 2)
        space, gap = space_of(x), above.curvature - least
        excess = space.each(
            lambda g, h, a, b: h - g - least * (b - a), gradient(self.name, x), gradient(self.name, y), x, y
        )
        z = space.each(lambda b, e: b - e / gap, y, excess)
        facts = [below.at(x, z), above.at(y, z), Known(distance_squared(x, z), sg.NONNEGATIVE)]
        term = (
            above_tangent(self.name, x, y)
            - (least * distance_squared(x, y) + space.total(lambda e: e * e, excess) / gap) / 2
        )
        guards = [(gap, sg.POSITIVE), *below.source.guards, *above.source.guards]
        return derived(self.base, [x, y], guards, term, partial(combine, facts=facts))

    def ordered_curvatures(self) -> Iterator[Known]:
        """That of a lower bound is at most that of an upper one."""
        for below, above in self.squeezed:
            space, gap = space_of(below.source.variables[0]), above.curvature - below.curvature
            x, y = space.each(lambda: ZERO), space.each(lambda: ONE)
            prove = partial(_by_numbers_from, [below.at(x, y), above.at(x, y)])
            yield derived(self.base, [], [*below.source.guards, *above.source.guards], gap, prove).at()


def _unless_zero(constant: Term) -> list[tuple[Term, sg.Signs]]:
    """The condition for dividing by it. If it is 0, the proof has no need to."""
    return [] if constant is ZERO else [(constant, sg.POSITIVE)]


def _by_numbers_from(facts: list[Known], plan: Plan, general: Goal) -> None:
    for fact in facts:
        general = fact.supply(plan, general)
    by_numbers(plan, general, [(fact.term, fact.signs) for fact in facts])


@cached
def _consequences(base: Context, name: str) -> Consequences:
    return Consequences(base, name)


def consequences(where: Context, name: str) -> Consequences:
    return _consequences(shapes.base_for(where, name), name)
