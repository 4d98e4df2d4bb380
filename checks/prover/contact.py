"""The shape of a function of one variable: a grid to view it on, and the exact points where it touches zero."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from flint import arb, fmpq

from lemmata.checks.kernel import enclosures, terms
from lemmata.checks.kernel.context import Context
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.normal import normal
from lemmata.checks.kernel.support import Rejected, cached
from lemmata.checks.kernel.terms import HALF, ONE, PI, ZERO, Term
from lemmata.checks.prover.sampling import BITS, Points
from lemmata.checks.prover.solving import solutions
from lemmata.numerics.exact.balls import exact_rational
from lemmata.numerics.exact.simple import simplest_between
from lemmata.numerics.primitives.interval import NotEnclosed

_NEAR = [2.0**-k for k in (40, 28, 20, 14, 10, 8, 7, 6)]
_SHARES = [*_NEAR, *[k / 32 + 0.0013 for k in range(1, 32)], *[1 - share for share in reversed(_NEAR)]]
_DISTANCES = [
    *_NEAR,
    *[1.0013 * 2 ** (k / 3) for k in range(-15, 19)],
    *[2.0**k for k in (7, 8, 10, 14, 20, 32, 64, 128)],
]
_CLOSE = arb(2) ** -100


def value_of(term: Term) -> arb:
    return Points({}, 1)[term][0]


@cached
def grid(x: Term, low: Term, high: Term) -> Points:
    """In order, and crowded at the ends."""
    first, last = value_of(low), value_of(high)
    if first.is_finite() and last.is_finite():
        column = [first + (last - first) * share for share in _SHARES]
        if last - first > 64:
            column += [first + distance for distance in _DISTANCES if distance < (last - first) / 32]
    else:
        centre = first if first.is_finite() else last if last.is_finite() else arb(0)
        column = [centre - distance for distance in _DISTANCES if not first.is_finite()]
        column += [centre + distance for distance in _DISTANCES if not last.is_finite()]
    column = sorted(value.mid() for value in column)
    return Points({x: column}, len(column))


def simple_between(a: arb, b: arb) -> Term:
    return terms.number(simplest_between(*sorted([exact_rational(a.mid()), exact_rational(b.mid())])))


def touches(where: Context, term: Term, x: Term, points: Points) -> Term | None:
    """An exact point among the grid's dips at which the term is zero."""
    places, values = points[x], [value.mid() for value in points[term]]
    for k in range(1, points.count - 1):
        if points[term][k].is_finite() and values[k - 1] > values[k] <= values[k + 1]:
            with suppress(NotEnclosed, Rejected):
                near = _zero_near(term, x, places[k], places[k - 1], places[k + 1])
                for guess in chain(_closed_forms(near, term), _stationary(near, term, x)) if near is not None else ():
                    if normal(where, terms.substitute(term, {x: guess})) is ZERO:
                        return guess
    return None


def _zero_near(term: Term, x: Term, place: arb, low: arb, high: arb) -> arb | None:
    """Newton's method on f/f′, which is fast at a zero of any order."""
    with enclosures.working_at(4 * BITS, 3):
        for _ in range(10):
            f, slope, half_bend = enclosures.series(term, x, place, 3)
            if f.contains(0):
                return place
            step = f * slope / (slope * slope - 2 * f * half_bend)
            place = (place - step).mid()
            if not (step.is_finite() and low < place < high):
                return None
            if abs(step) < _CLOSE:
                return place
    return None


def _stationary(place: arb, term: Term, x: Term) -> Iterator[Term]:
    """The solutions of f′ = 0 that lie there, such as those of a quadratic."""
    yield from (own for own in solutions(derivative(term, x), x) if abs(value_of(own) - place) < 1e-20)


def _closed_forms(place: arb, term: Term) -> Iterator[Term]:
    def rational(value: arb) -> Term | None:
        if not (value.is_finite() and abs(value) < 1e30):
            return None
        guess = simple_between(value - 1e-24, value + 1e-24)
        return guess if guess.data[0].q < 10**9 else None

    if exact := rational(place):
        yield exact
    constants = [part for part in terms.subterms(term) if not part.free and part.op not in ("number", "+")]
    for unit in dict.fromkeys([PI, terms.exp(ONE), *constants, *[terms.number(k) ** HALF for k in (2, 3, 5)]]):
        for scale in (unit, ONE / unit):
            for shift in (0, 1, -1, HALF, -HALF, 2, -2):
                if multiple := rational((place - arb(shift)) / value_of(scale)):
                    yield scale * multiple + shift
    sign = 1 if place > 0 else -1
    for power in (2, 3, 4):
        if radicand := rational(abs(place) ** power):
            yield radicand ** fmpq(1, power) * sign
    if exponent := rational(abs(place).log()):
        yield terms.exp(exponent) * sign
    if argument := rational(place.exp()):
        yield terms.log(argument)
