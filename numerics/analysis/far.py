"""A function of an x that tends to infinity, as a sum of waves whose amplitudes have expansions."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

from flint import arb, fmpq

from lemmata.numerics.analysis.domains import why_undefined
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.balls import ball, exact_rational
from lemmata.numerics.exact.operations import substitute
from lemmata.numerics.exact.terms import HALF, INFINITY, ONE, ZERO, Failure, Infinity, Real, Term, is_free
from lemmata.numerics.primitives.interval import Interval, NotEnclosed
from lemmata.numerics.ranges import growth
from lemmata.numerics.ranges.growth import Growth, known_sign
from lemmata.numerics.ranges.tails import Expansion, Tail

_MOST_WAVES = 24


class Wave(NamedTuple):
    """amplitude·cos(frequency·x), or the sine. The frequency is the rational 0, or positive."""

    frequency: Real
    is_sine: bool
    amplitude: Real

    @property
    def is_steady(self) -> bool:
        return terms.is_zero(self.frequency)


class UndefinedFarOut(Exception):
    """At every x past the start. Its argument is the reason."""


def towards(body: Real, name: str, end: Real, inwards: int, extended: bool) -> Real:
    """The body at end + inwards/x, or at ±x if the end is infinite. The name now stands for x."""
    x = terms.variable(name)
    place = terms.multiply(fmpq(end.sign), x) if type(end) is Infinity else end
    if type(end) is not Infinity:
        place = terms.add(end, terms.divide(fmpq(inwards), x))
    return substitute(body, {name: place}, extended)


class Far:
    """The body for x ≥ start. No two of its waves are multiples of each other, on the integers if `is_discrete`."""

    def __init__(self, body: Real, start: fmpq, kept: int, extended: bool, is_discrete: bool = False) -> None:
        self.tail, self.is_discrete = Tail(arb(start), kept), is_discrete
        try:
            self._expanded(body)
        except NotEnclosed:
            if is_free(body) and (reason := why_undefined(terms.in_order([body]), self._range, self._sign, extended)):
                raise UndefinedFarOut(reason) from None
            raise
        expanded = [(wave, self._expanded(wave.amplitude)) for wave in self._split(body)]
        self.waves = [(wave, u) for wave, u in expanded if u.parts or u.rests]

    def leading(self) -> tuple[Growth, list[Wave]] | None:
        """The greatest growth and the waves that have it, if the body is certainly of that size again and again.

        Over that growth, the body is then within o(1) of a trigonometric polynomial that is not 0; or there is one such
        wave, with an amplitude that stays away from 0.
        """
        if not self.waves:
            return None
        top = reduce(lambda a, b: a if growth.compare(a, b) >= 0 else b, [order_of(u) for _, u in self.waves])
        first = [(wave, u) for wave, u in self.waves if not growth.compare(order_of(u), top)]
        is_lone = len(first) == 1 and bool(self.tail.sign(first[0][1]))
        are_bounded = all(interval.bounded for _, u in self.waves for _, interval in u.rests)
        if (is_lone and len(self.waves) == 1) or (are_bounded and (is_lone or all(u.parts for _, u in first))):
            return top, [wave for wave, _ in first]
        return None

    def _expanded(self, x: Real) -> Expansion:
        found = self.tail.expand(terms.in_order([x]), INFINITY, -1) if is_free(x) else self.tail.of(x)
        if found is None:
            raise NotEnclosed
        return found

    def _range(self, x: Real) -> Interval | None:
        with suppress(NotEnclosed):
            return self.tail.range(self._expanded(x))
        return None

    def _sign(self, x: Real) -> int:
        with suppress(NotEnclosed):
            return self.tail.sign(self._expanded(x))
        return 0

    def _split(self, body: Real) -> list[Wave]:
        """The body is defined far out, so each identity holds there. A wave that is left in is just bounded."""
        order, found = terms.in_order([body]), dict[Term, list[Wave]]()

        def waves(x: Real) -> list[Wave]:
            return found[x] if is_free(x) and x in found else [Wave(ZERO, False, x)]

        for term in order:
            args = [waves(arg) for arg in term.args]
            moving = [is_free(arg) and arg in found for arg in term.args]
            if not self.tail.found[term] or any(isinstance(arg, Failure | Infinity) for arg in term.args[:2]):
                continue
            with suppress(NotEnclosed):
                if term.op in ("sin", "cos"):
                    found[term] = self._of_angle(term, order[0])
                elif term.op == "+" and any(moving):
                    found[term] = self._collected(wave for arg in args for wave in arg)
                elif term.op == "*" and any(moving):
                    found[term] = self._product(*args)
                elif term.op == "/" and moving == [True, False]:
                    found[term] = self._product(args[0], waves(terms.divide(ONE, term.args[1])))
                elif term.op == "^" and moving[0] and type(term.args[1]) is fmpq and term.args[1] in range(1, 9):
                    found[term] = reduce(self._product, [args[0]] * int(term.args[1].p))
                elif term.op == "select" and any(moving) and not (truth := self._expanded(term.args[0])).rests:
                    found[term] = args[1 if truth.parts else 2]
        return waves(body)

    def _of_angle(self, call: Term, x: Term) -> list[Wave]:
        angle = self._expanded(call.args[0])
        if not angle.parts or growth.compare(angle.parts[0][0], growth.LINEAR):
            raise NotEnclosed
        frequency = angle.parts[0][1]
        phase = terms.subtract(call.args[0], terms.multiply(frequency, x))
        cosine, sine = Term("cos", (phase,)), Term("sin", (phase,))
        first, second = (sine, cosine) if call.op == "sin" else (cosine, terms.negate(sine))
        return self._collected([Wave(frequency, False, first), Wave(frequency, True, second)])

    def _product(self, first: list[Wave], second: list[Wave]) -> list[Wave]:
        products = []
        for a in first:
            for b in second:
                half = terms.multiply(HALF, terms.multiply(a.amplitude, b.amplitude))
                is_sine = a.is_sine != b.is_sine
                up = terms.negate(half) if a.is_sine and b.is_sine else half
                down = terms.negate(half) if is_sine and b.is_sine else half
                products.append(Wave(terms.add(a.frequency, b.frequency), is_sine, up))
                products.append(Wave(terms.subtract(a.frequency, b.frequency), is_sine, down))
        return self._collected(products)

    def _collected(self, waves: Iterable[Wave]) -> list[Wave]:
        found: list[Wave] = []
        for frequency, is_sine, amplitude in waves:
            if self.is_discrete:
                frequency = _within_half_a_turn(frequency)
            direction = known_sign(frequency)
            frequency = terms.multiply(fmpq(direction), frequency)
            if is_sine and (not direction or (self.is_discrete and _are_equal(frequency, terms.pi()))):
                continue
            amplitude = terms.negate(amplitude) if is_sine and direction < 0 else amplitude
            for place, other in enumerate(found):
                if other.is_sine == is_sine and _are_equal(other.frequency, frequency):
                    found[place] = other._replace(amplitude=terms.add(other.amplitude, amplitude))
                    break
            else:
                found.append(Wave(frequency, is_sine, amplitude))
        if len(found) > _MOST_WAVES:
            raise NotEnclosed
        return found


def order_of(u: Expansion) -> Growth:
    return (u.parts or u.rests)[0][0]


def _are_equal(a: Real, b: Real) -> bool:
    return not known_sign(terms.subtract(a, b))


def _within_half_a_turn(frequency: Real) -> Real:
    """One in (−π, π] that gives the same wave on the integers."""
    turn = terms.multiply(fmpq(2), terms.pi())
    turns = ball(terms.divide(frequency, turn), 128)
    if not turns.rad() < 0.25:
        raise NotEnclosed
    reduced = terms.subtract(frequency, terms.multiply(fmpq(exact_rational(turns.mid()).floor()), turn))
    if known_sign(terms.subtract(reduced, terms.pi())) > 0:
        reduced = terms.subtract(reduced, turn)
    return reduced
