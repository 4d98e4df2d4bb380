"""Partial fractions, with coefficients that may be any terms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from lemmata.checks.kernel import terms
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.support import Rejected, require
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.analysis.parts import coefficients


class Fraction(NamedTuple):
    """(constant + slope·x)/base^order, for a linear or quadratic base. Over a linear one the slope is 0."""

    constant: Term
    slope: Term
    base: Term
    order: int


def polynomial(term: Term, x: Term) -> tuple[Term, ...]:
    if (found := coefficients(term, x)) is None:
        raise Rejected("that is no polynomial")
    return found


def partial_fractions(term: Term, x: Term) -> tuple[Term, list[Fraction]]:
    """A rational function of x as a polynomial and some fractions."""
    found, rest = list[Fraction](), factored(term)
    while below := [pair for pair in terms.factors(rest)[1] if pair[1] < 0 and x in pair[0].free]:
        base, exponent = below[0]
        require(exponent.q == 1 and len(found) < 12, "that is no rational function")
        others = terms.product(below[1:]) ** -1
        top, bottom = [_remainder(own, polynomial(base, x), x) for own in (rest * others / base**exponent, others)]
        constant, slope = map(factored, _divided(top, bottom, polynomial(base, x)))
        found.append(Fraction(constant, slope, base, -int(exponent.p)))
        rest = factored(rest - (constant + slope * x) * base**exponent)
    polynomial(rest, x)
    return rest, found


def _remainder(term: Term, divisor: Sequence[Term], x: Term) -> list[Term]:
    require(len(divisor) in (2, 3), "a denominator has a factor of a high degree")
    left = list(polynomial(term, x))
    while len(left) >= len(divisor):
        ratio = left.pop() / divisor[-1]
        for place, own in enumerate(divisor[:-1], len(left) - len(divisor) + 1):
            left[place] -= ratio * own
    return [*left, ZERO, ZERO][:2]


def _divided(top: Sequence[Term], bottom: Sequence[Term], modulus: Sequence[Term]) -> tuple[Term, Term]:
    """Modulo x² + p·x + q, the conjugate of c + d·x is c − d·p − d·x."""
    if len(modulus) == 2:
        return top[0] / bottom[0], ZERO
    (a, b), (c, d), p, q = top, bottom, modulus[1] / modulus[2], modulus[0] / modulus[2]
    norm = c * (c - d * p) + d * d * q
    return (a * (c - d * p) + b * d * q) / norm, (b * c - a * d) / norm
