"""A term as a product of powers of irreducible polynomials in its atoms. This decides most identities."""

from __future__ import annotations

from math import comb
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx, fmpz

from lemmata.checks.kernel import terms
from lemmata.checks.kernel.support import cached, require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.numerics.effort import METER

Fraction = tuple[Any, Any]
_HIGHEST_DEGREE = 120
_MOST_PRODUCTS = 1_000_000
_MOST_MONOMIALS = 4_000
_LARGEST_MULTIPLE_ANGLE = 12
_TOO_LARGE = "a polynomial is too large"


@cached
def factored(term: Term) -> Term:
    """Refines `term`."""
    if term.op not in ("+", "*"):
        return term
    term = _angles_expanded(term)
    ring = _Ring(term)
    top, bottom = ring.reduced(ring.fraction(term))
    if bottom.is_zero():
        return terms.UNDEFINED
    if top.is_zero():
        return ZERO
    common = top.gcd(bottom)
    parts = []
    for polynomial, direction in ((top / common, 1), (bottom / common, -1)):
        require(len(polynomial) <= _MOST_MONOMIALS, _TOO_LARGE)
        METER.spend(100 + 30 * len(polynomial))
        scale, irreducible = polynomial.factor()
        parts.append((terms.number(scale), fmpq(direction)))
        for factor, times in irreducible:
            size, base = terms.primitive(ring.term(factor))
            parts += [(terms.number(size), fmpq(direction * times)), (base, fmpq(direction * times))]
    return terms.product(parts)


@cached
def expanded(term: Term) -> Term:
    """With products of sums multiplied out."""
    if term.op == "+":
        return terms.rebuilt(term, [expanded(arg) for arg in term.args])
    if term.op != "*":
        return term
    result = [ONE]
    for base, power in zip(term.args, term.data):
        if base.op == "+" and power.q == 1 and 0 < power <= _HIGHEST_DEGREE:
            for _ in range(int(power.p)):
                require(len(result) * len(base.args) <= _MOST_MONOMIALS, _TOO_LARGE)
                result = monomials(terms.added(a * b for a in result for b in monomials(expanded(base))))
        else:
            result = [a * base**power for a in result]
    return terms.added(result)


@cached
def monomials(term: Term) -> list[Term]:
    constant, parts = terms.summands(term)
    return [terms.number(constant)] * bool(constant) + [part * weight for part, weight in parts]


class _Ring:
    """Each base has one generator, its root of the least order that makes all its powers whole."""

    def __init__(self, term: Term) -> None:
        powers: dict[Term, list[fmpq]] = {}
        seen: set[Term] = set()

        def visit(part: Term) -> None:
            if part in seen or part.op == "number":
                return
            seen.add(part)
            if part.op not in ("+", "*"):
                powers.setdefault(part, []).append(fmpq(1))
            for place, arg in enumerate(part.args if part.op in ("+", "*") else ()):
                if part.op == "*":
                    powers.setdefault(arg, []).append(part.data[place])
                if part.op == "+" or arg.op in ("+", "*"):
                    visit(arg)

        visit(term)
        # (base, exponent) → its place. Powers that would need too high a degree are unrelated generators.
        self.places: dict[tuple[Term, fmpq], int] = {}
        self.units: dict[Term, fmpq] = {}
        for base in sorted(powers, key=terms.by_key):
            unit = fmpq(1, terms.content(powers[base]).q)
            if max(1, *map(abs, powers[base])) <= unit * _HIGHEST_DEGREE:
                self.units[base] = unit
                exponents = [] if unit == 1 and base.op in ("+", "*") else [unit]
            else:
                exponents = sorted({abs(power) for power in powers[base]})
            for exponent in exponents:
                self.places[base, exponent] = len(self.places)
        self.ring = fmpq_mpoly_ctx.get(("x", max(1, len(self.places))), "lex")
        self.generators, self.one = self.ring.gens(), self.ring.constant(1)
        self._fractions: dict[Term, Fraction] = {}

    def fraction(self, term: Term) -> Fraction:
        """The denominator is not zero wherever the term is defined."""
        if term not in self._fractions:
            if term.op in ("+", "number"):
                top, bottom = self.ring.constant(term.data[0]), self.one
                for arg, weight in zip(term.args, term.data[1:]):
                    above, below = self.fraction(arg)
                    common = bottom.gcd(below) if not (bottom.is_zero() or below.is_zero()) else self.one
                    top = _times(top, below / common) + _times(above, bottom / common) * weight
                    bottom = _times(bottom, below / common)
            else:
                top = bottom = self.one
                for base, power in terms.factors(term)[1]:
                    above, below = self._power(base, abs(power))[:: 1 if power > 0 else -1]
                    top, bottom = _times(top, above), _times(bottom, below)
            self._fractions[term] = top, bottom
        return self._fractions[term]

    def _power(self, base: Term, power: fmpq) -> Fraction:
        unit = self.units.get(base, power)
        if (base, unit) in self.places and not (base.op in ("+", "*") and power.q == 1 and base in self.units):
            return self.generators[self.places[base, unit]] ** int((power / unit).p), self.one
        above, below = self.fraction(base)
        return _raised(above, int(power.p)), _raised(below, int(power.p))

    def reduced(self, fraction: Fraction) -> Fraction:
        """Using (ⁿ√b)ⁿ = b, outermost roots first, and sin² = 1 − cos²."""
        relations = [
            (self.places[base, unit], int(unit.q), self.fraction(base))
            for base, unit in sorted(self.units.items(), key=lambda pair: -pair[0].size)
            if unit != 1 and base.op in ("+", "*", "number")
        ]
        for base, unit in self.units.items():
            if base.op == "sin" and (cosine := terms.function("cos", base.args[0])) in self.units:
                relations.append(
                    (self.places[base, unit], 2 * int(unit.q), (1 - self._power(cosine, fmpq(2))[0], self.one))
                )
        for place, order, (above, below) in relations:
            height = max(int(side.degrees()[place]) for side in fraction) // order
            if height > 0:
                sides = []
                for side in fraction:
                    total = self.one * 0
                    for k in range(height + 1):
                        side, low = divmod(side, self.generators[place] ** order)
                        total += _times(low, _times(_raised(above, k), _raised(below, height - k)))
                    sides.append(total)
                fraction = sides[0], sides[1]
        return fraction

    def term(self, polynomial: Any) -> Term:
        return terms.combination(
            (terms.product((base, unit * int(k)) for (base, unit), k in zip(self.places, degrees) if k), coefficient)
            for degrees, coefficient in polynomial.terms()
        )


def _times(a: Any, b: Any) -> Any:
    require(len(a) * len(b) <= _MOST_PRODUCTS, _TOO_LARGE)
    METER.spend(3 + len(a) * len(b) / 10)
    return a * b


def _raised(a: Any, power: int) -> Any:
    require(power < 2 or comb(len(a) + power, power) <= _MOST_PRODUCTS, _TOO_LARGE)
    return a**power


def _angles_expanded(term: Term) -> Term:
    """Where two angles share a part, the addition formulas put both in terms of it."""
    waves = [atom for atom in terms.atoms(term) if atom.op in ("sin", "cos")]
    angles = {wave.args[0]: terms.summands(wave.args[0]) for wave in waves}
    parts = {angle: [(ONE, constant)] * bool(constant) + others for angle, (constant, others) in angles.items()}
    weights: dict[Term, list[fmpq]] = {}
    for part, weight in (pair for pairs in parts.values() for pair in pairs):
        weights.setdefault(part, []).append(weight)
    values = {}
    for wave in waves:
        steps = [(part, weight, terms.content(weights[part])) for part, weight in parts[wave.args[0]]]
        shared = any(len(weights[part]) > 1 for part, _, _ in steps)
        if shared and sum(abs(weight / unit) for _, weight, unit in steps) <= fmpz(_LARGEST_MULTIPLE_ANGLE):
            cosine, sine = ONE, ZERO
            for part, weight, unit in steps:
                c, s = (
                    terms.function("cos", part * unit),
                    terms.function("sin", part * unit) * (1 if weight > 0 else -1),
                )
                for _ in range(int(abs(weight / unit).p)):
                    cosine, sine = cosine * c - sine * s, sine * c + cosine * s
            values[wave] = sine if wave.op == "sin" else cosine
    return terms.substitute(term, values) if values else term
