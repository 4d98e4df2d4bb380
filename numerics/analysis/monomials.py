"""A term as a sum of the products whose integrals and sums have closed forms."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

from flint import fmpq

from lemmata.numerics.effort import METER
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.operations import apply
from lemmata.numerics.exact.terms import HALF, ONE, ZERO, Failure, Infinity, Real, Term, depends_on, is_free, is_zero
from lemmata.numerics.primitives.record import Calculator

_MOST_MONOMIALS, HIGHEST_POWER = 80, 40


def _applied(op: str, *args: Real) -> Real:
    """A closed form reads better without two signs in a row."""
    if op == "neg" and type(x := args[0]) is Term and x.op == "*" and type(x.args[0]) is fmpq:
        return terms.multiply(-x.args[0], x.args[1])
    return apply(op, args, extended=False)


calculate: Calculator[Real] = Calculator(_applied, terms.constant)


class NoClosedForm(Exception):
    pass


class Monomial(NamedTuple):
    """factor·ratioᵗ·t^power·(1 − t)^complement·(t!)^factorials·exp(offset + rate·t + bend·t²)"""

    factor: Real = ONE
    ratio: Real = ONE
    power: Real = ZERO
    complement: Real = ZERO
    factorials: Real = ZERO
    offset: Real = ZERO
    rate: Real = ZERO
    bend: Real = ZERO

    def has_only(self, *fields: str) -> bool:
        """Apart from its factor."""
        others = [field for field in self._fields[1:] if field not in fields]
        return all(_is_same(getattr(self, field), self._field_defaults[field]) for field in others)


def is_natural(x: Real) -> bool:
    return terms.is_integer(x) and 0 <= x <= HIGHEST_POWER


def polynomial(x: Real, name: str) -> list[Real] | None:
    """Its coefficients from the constant up, if it is a polynomial at every point."""
    with suppress(NoClosedForm):
        reader = Reader(name, is_discrete=False)
        found = _coefficients(reader.read(x))
        return None if reader.needs or reader.needs_positive or reader.needs_below_one else found
    return None


class Reader:
    """What it reads is defined and equal to the term wherever its other parts are defined and its needs are met."""

    def __init__(self, name: str, is_discrete: bool) -> None:
        self.name, self.is_discrete = name, is_discrete
        # Conditions on other variables; then t > 0, and t < 1.
        self.needs: list[Real] = []
        self.needs_positive = self.needs_below_one = False
        self._found: dict[Term, list[Monomial]] = {}

    def read(self, x: Real) -> list[Monomial]:
        if isinstance(x, Failure | Infinity):
            raise NoClosedForm
        if not depends_on(x, self.name):
            return _collected([Monomial(x)])
        if x not in self._found:
            self._found[x] = self._of_term(x)
        return self._found[x]

    def _of_term(self, term: Term) -> list[Monomial]:
        if any(isinstance(arg, Failure | Infinity) for arg in term.args):
            raise NoClosedForm
        first: Real = term.args[0] if term.args else None
        match term.op:
            case "variable":
                return [Monomial(power=ONE)]
            case "+":
                return _collected(own for arg in term.args for own in self.read(arg))
            case "*":
                return _product(self.read(first), self.read(term.args[1]))
            case "/":
                return _product(self.read(first), self._raised(self.read(term.args[1]), -ONE))
            case "^" if not depends_on(term.args[1], self.name):
                return self._raised(self.read(first), term.args[1])
            case "^" if not depends_on(first, self.name):
                return self._of_exponent(first, _coefficients(self.read(term.args[1])))
            case "exp" if first.op == "lgamma" and self.is_discrete:
                if not all(map(_is_same, _padded(_coefficients(self.read(first.args[0])), 2), (ONE, ONE))):
                    raise NoClosedForm
                return [Monomial(factorials=ONE)]
            case "exp":
                return [_exp(_coefficients(self.read(first)))]
            case "sinh" | "cosh":
                up = _exp(_coefficients(self.read(first)))
                halves = [up._replace(factor=HALF)], [Monomial(HALF if term.op == "cosh" else -HALF)]
                return halves[0] + _product(halves[1], self._raised([up], -ONE))
            case "log" if len(inner := self.read(first)) == 1 and inner[0].has_only("offset", "rate", "bend"):
                (own,) = inner
                self._need("c > 0", own.factor)
                exponent = calculate("log(factor) + offset", own._asdict()), own.rate, own.bend
                return _collected(Monomial(c, power=fmpq(k)) for k, c in enumerate(exponent))
        raise NoClosedForm

    def _raised(self, base: list[Monomial], exponent: Real) -> list[Monomial]:
        if is_natural(exponent):
            return reduce(_product, [base] * int(exponent.p), [Monomial()])
        if len(base) != 1:
            constant, slope = _padded(_coefficients(base), 2)
            if not (type(constant) is fmpq and _is_same(slope, -constant)):
                raise NoClosedForm
            base = [Monomial(constant, complement=ONE)]
        (own,) = base
        for value in (own.factor, own.ratio):
            self._need("c != 0" if terms.is_integer(exponent) else "c > 0", value)
        self.needs_positive |= not is_zero(own.power)
        self.needs_below_one |= not is_zero(own.complement)
        powers = [ONE if _is_same(c, ONE) else calculate("c^p", {"c": c, "p": exponent}) for c in own[:2]]
        return _collected([Monomial(*powers, *[_times(value, exponent) for value in own[2:]])])

    def _of_exponent(self, base: Real, exponent: list[Real]) -> list[Monomial]:
        if self.is_discrete and len(exponent) <= 2 and all(map(terms.is_integer, exponent)):
            if min(exponent) < 0:
                self._need("c != 0", base)
            return _collected([Monomial(*[calculate("c^p", {"c": base, "p": p}) for p in _padded(exponent, 2)])])
        self._need("c > 0", base)
        return _collected([_exp([calculate("p*log(c)", {"c": base, "p": p}) for p in exponent])])

    def _need(self, condition: str, value: Real) -> None:
        truth = calculate(condition, {"c": value})
        if is_free(truth):
            self.needs.append(truth)
        elif not _is_same(truth, ONE):
            raise NoClosedForm


def _is_same(a: Real, b: Real) -> bool:
    return a is b or (type(a) is type(b) is fmpq and a == b)


def _times(a: Real, b: Real) -> Real:
    return ZERO if is_zero(a) or is_zero(b) else terms.multiply(a, b)


def _exp(exponent: list[Real]) -> Monomial:
    offset, rate, bend = _padded(exponent, 3)
    return Monomial(offset=offset, rate=rate, bend=bend)


def _padded(coefficients: list[Real], count: int) -> list[Real]:
    if len(coefficients) > count:
        raise NoClosedForm
    return coefficients + [ZERO] * (count - len(coefficients))


def _coefficients(monomials: list[Monomial]) -> list[Real]:
    if not all(own.has_only("power") and is_natural(own.power) for own in monomials):
        raise NoClosedForm
    degree = max((int(own.power.p) for own in monomials), default=0)
    return [terms.total(own.factor for own in monomials if own.power == k) for k in range(degree + 1)]


def _product(first: list[Monomial], second: list[Monomial]) -> list[Monomial]:
    return _collected(
        Monomial(*map(_times, a[:2], b[:2]), *map(terms.add, a[2:], b[2:])) for a in first for b in second
    )


def _collected(monomials: Iterable[Monomial]) -> list[Monomial]:
    found: list[Monomial] = []
    for own in monomials:
        METER.spend(20 + len(found))
        if len(found) > _MOST_MONOMIALS or any(isinstance(value, Failure) for value in own):
            raise NoClosedForm
        for place, other in enumerate(found):
            if all(map(_is_same, own[1:], other[1:])):
                found[place] = other._replace(factor=terms.add(other.factor, own.factor))
                break
        else:
            found.append(own)
    return [own for own in found if not is_zero(own.factor)]
