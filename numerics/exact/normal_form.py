"""A normal form that recognises zero, where balls never can.

A number becomes a polynomial, with rational coefficients and exponents, in atoms: radicals of coprime integers,
exponentials, logarithms, powers of sums, and calls that nothing more is known about. Every rewriting is an identity
on the reals, so a form that is 0 proves that the number is 0. The converse is not promised. Laws that need a positive
operand, such as log(ab) = log a + log b, are used only on atoms known to be positive.
"""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq, fmpz

from lemmata.numerics.effort import METER
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.balls import ball
from lemmata.numerics.exact.coprime import CoprimeBase
from lemmata.numerics.exact.terms import HALF, ONE, ZERO, Real, Term

Exponent = int | Fraction
Monomial = tuple[tuple[int, Exponent], ...]  # pairs of an atom's number and its exponent, sorted
Polynomial = dict[Monomial, fmpq]
_ODD = ("sin", "atan", "erf")


class _TooComplex(Exception):
    pass


@dataclass
class _Atom:
    """`content` is the integer of a radical, the monomial of an exp, the atom of a log, or the polynomial of a sum."""

    kind: str
    value: Real
    positive: bool
    content: object = None


def simplified(x: Real) -> Real:
    """An equal number: a rational if x is seen to be one. With free variables, equal wherever x is defined."""
    if type(x) is not Term:
        return x
    integers = CoprimeBase()
    try:
        while True:
            splits = integers.splits
            algebra = _Algebra(integers)
            form = algebra.form(x)
            if integers.splits == splits:
                constant = algebra.constant_value(form)
                return algebra.term(form) if constant is None else constant
    except _TooComplex:
        return x


def _exponent(value: fmpq) -> Exponent:
    return int(value.p) if value.q == 1 else terms.fraction(value)


def _constant(value: fmpq) -> Polynomial:
    return {(): value} if value else {}


def _scaled(form: Polynomial, factor: fmpq) -> Polynomial:
    return {monomial: coefficient * factor for monomial, coefficient in form.items()} if factor else {}


def _key(form: Polynomial) -> Hashable:
    return frozenset((monomial, int(value.p), int(value.q)) for monomial, value in form.items())


def _single(atom: int) -> Polynomial:
    return {((atom, 1),): ONE}


class _Algebra:
    def __init__(self, integers: CoprimeBase) -> None:
        self.integers = integers
        self.atoms: list[_Atom] = []
        self.numbers: dict[Hashable, int] = {}
        self.forms: dict[Term, Polynomial] = {}
        self.allowance = METER.max_algebra

    def form(self, x: Real) -> Polynomial:
        if type(x) is fmpq:
            return _constant(x)
        if type(x) is not Term:
            raise _TooComplex
        if x.op == "select" and isinstance(x.args[2], terms.Undefined):  # A guard: the only defined branch.
            return self.form(x.args[1])
        if x not in self.forms:
            self.spend(1)
            self.forms[x] = self.convert(x, [self.form(arg) for arg in x.args])
        return self.forms[x]

    def convert(self, x: Term, args: list[Polynomial]) -> Polynomial:
        match x.op:
            case "+":
                return self.add(*args)
            case "*":
                return self.multiply(*args)
            case "/":
                return self.multiply(args[0], self.power(args[1], -1))
            case "^" if type(x.args[1]) is fmpq and x.args[1].q == 1:
                return self.power(args[0], int(x.args[1].p))
            # Without free variables, the operand of a logarithm or of a fractional power is positive.
            case "^" if not x.free:
                return self.exp(self.multiply(args[1], self.log(args[0])))
            case "log" if not x.free:
                return self.log(args[0])
            case "exp":
                return self.exp(args[0])
            case "sinh" | "cosh":
                up, down = self.exp(args[0]), self.exp(_scaled(args[0], -ONE))
                return _scaled(self.add(up, _scaled(down, ONE if x.op == "cosh" else -ONE)), HALF)
            case "tanh":
                shifted = self.add(self.exp(_scaled(args[0], fmpq(2))), _constant(ONE))
                return self.add(_constant(ONE), _scaled(self.power(shifted, -1), fmpq(-2)))
            case "erfc":
                return self.add(_constant(ONE), _scaled(self.call("erf", args[0]), -ONE))
            case "tan":
                return self.multiply(self.call("sin", args[0]), self.power(self.call("cos", args[0]), -1))
            case "sin" | "cos" | "atan" | "erf":
                return self.call(x.op, args[0])
            case "leaf":
                return _single(self.atom(x, _Atom("call", x, False)))
            case "pi":
                return _single(self.pi())
        return self.opaque(x.op, args, x.detail)

    def spend(self, products: int) -> None:
        self.allowance -= products
        if self.allowance < 0:
            raise _TooComplex
        METER.spend(4 * products)

    def atom(self, key: Hashable, atom: _Atom) -> int:
        if key not in self.numbers:
            self.numbers[key] = len(self.atoms)
            self.atoms.append(atom)
        return self.numbers[key]

    def pi(self) -> int:
        return self.atom("pi", _Atom("call", terms.pi(), True))

    def opaque(self, op: str, args: list[Polynomial], detail: object = None) -> Polynomial:
        value = Term(op, tuple([self.term(arg) for arg in args]), detail)
        return _single(self.atom((op, detail, *map(_key, args)), _Atom("call", value, False)))

    def call(self, name: str, x: Polynomial) -> Polynomial:
        """sin, cos, atan or erf, with their symmetry and their best-known values."""
        if not x:
            return self.form(terms.function(name, ZERO))
        if x[min(x)] < 0:
            return _scaled(self.call(name, _scaled(x, -ONE)), -ONE if name in _ODD else ONE)
        if name == "erf":  # erfc is the one that keeps its digits far out.
            return self.add(_constant(ONE), _scaled(self.opaque("erfc", [x]), -ONE))
        if name == "atan" and list(x) == [()] and x[()] >= 1:
            rest = self.call("atan", _constant(1 / x[()])) if x[()] > 1 else _scaled(_single(self.pi()), fmpq(1, 4))
            return self.add(_scaled(_single(self.pi()), HALF), _scaled(rest, -ONE))
        if name in ("sin", "cos") and list(x) == [((self.pi(), 1),)]:
            twelfths = 12 * x[min(x)] + (6 if name == "cos" else 0)
            if twelfths.q == 1:
                turn = int(twelfths.p) % 24
                square = {0: 0, 2: 1, 3: 2, 4: 3, 6: 4}.get(min(turn % 12, 12 - turn % 12))
                if square is not None:  # sin² is square/4
                    root = self.form(terms.power(fmpq(square), HALF)) if square else {}
                    return _scaled(root, HALF if turn < 12 else -HALF)
        if name == "cos":  # cos² = 1 − sin² is applied by `product`.
            value = Term("cos", (self.term(x),))
            return _single(self.atom(("cos", _key(x)), _Atom("cos", value, False, x)))
        return self.opaque(name, [x])

    def add(self, *forms: Polynomial) -> Polynomial:
        result: Polynomial = {}
        for form in forms:
            self.spend(len(form) // 4)
            for monomial, coefficient in form.items():
                result[monomial] = result.get(monomial, ZERO) + coefficient
                if result[monomial].height_bits() > 4 * terms.RATIONAL_BITS:
                    raise _TooComplex
        return {monomial: coefficient for monomial, coefficient in result.items() if coefficient}

    def multiply(self, a: Polynomial, b: Polynomial) -> Polynomial:
        if list(b) == [()]:
            a, b = b, a
        if list(a) == [()]:
            self.spend(len(b) // 4)
            return _scaled(b, a[()])
        self.spend(len(a) * len(b))
        products = []
        for left, first in a.items():
            for right, second in b.items():
                exponents = dict(left)
                for atom, exponent in right:
                    exponents[atom] = exponents.get(atom, 0) + exponent
                products.append(self.product(first * second, exponents))
        return self.add(*products)

    def product(self, coefficient: fmpq, exponents: dict[int, Exponent]) -> Polynomial:
        """One monomial, with the whole powers of radicals and sums multiplied out."""
        METER.spend(4 + 5 * len(exponents) + coefficient.height_bits() // 200)
        kept, expansions = [], []
        for number, exponent in sorted(exponents.items()):
            atom, whole = self.atoms[number], math.floor(exponent)
            if atom.kind == "radical" and whole:
                coefficient *= self.rational_power(atom.value, whole)
                exponent -= whole
            elif atom.kind == "sum" and whole > 0 and isinstance(atom.content, dict):
                expansions.append(self.power(atom.content, whole))
                exponent -= whole
            elif atom.kind == "cos" and whole > 1 and isinstance(atom.content, dict):
                square = self.add(_constant(ONE), _scaled(self.power(self.call("sin", atom.content), 2), -ONE))
                expansions.append(self.power(square, whole // 2))
                exponent = whole % 2
            if exponent:
                kept.append((number, int(exponent) if exponent.denominator == 1 else exponent))
        if coefficient.height_bits() > 4 * terms.RATIONAL_BITS:
            raise _TooComplex
        result = {tuple(kept): coefficient}
        for expansion in expansions:
            result = self.multiply(result, expansion)
        return result

    def rational_power(self, base: fmpq, exponent: int) -> fmpq:
        bits = 0 if abs(base) == 1 else base.height_bits() * abs(exponent)
        self.spend(bits // 500)
        if bits > terms.RATIONAL_BITS:
            raise _TooComplex
        return base ** (exponent if bits else exponent % 2)

    def power(self, form: Polynomial, exponent: int) -> Polynomial:
        if len(form) == 1:
            ((monomial, coefficient),) = form.items()
            exponents = {atom: own * exponent for atom, own in monomial}
            return self.product(self.rational_power(coefficient, exponent), exponents)
        if exponent < 0:
            return self.power(self.as_monomial(form), exponent)
        if exponent > 64:
            raise _TooComplex
        result = _constant(ONE)
        for _ in range(exponent):
            result = self.multiply(result, form)
        return result

    def as_monomial(self, form: Polynomial, known_positive: bool = False) -> Polynomial:
        """A nonzero form as a rational times positive atoms times at most one atom for the remaining sum."""
        if not form:
            raise _TooComplex
        present = {atom for monomial in form for atom, _ in monomial if self.atoms[atom].positive}
        self.spend(len(present) * len(form) // 4)
        common = {atom: min(dict(monomial).get(atom, 0) for monomial in form) for atom in present}
        common = {atom: exponent for atom, exponent in common.items() if exponent}
        rest = self.multiply(form, {tuple(sorted((atom, -exponent) for atom, exponent in common.items())): ONE})
        if not rest:
            raise _TooComplex
        scale = rest[min(rest)]
        if list(rest) != [()]:
            value = self.term(rest)
            enclosure = None if known_positive or terms.is_free(value) else ball(value, 256)
            positive = known_positive or (enclosure is not None and enclosure > 0)
            negative = enclosure is not None and enclosure < 0
            scale = abs(scale) if positive else -abs(scale) if negative else scale
            rest = _scaled(rest, 1 / scale)
            signed = positive or negative
            number = self.atom(("sum", signed, _key(rest)), _Atom("sum", self.term(rest), signed, rest))
            common[number] = common.get(number, 0) + 1
        return {tuple(sorted(pair for pair in common.items() if pair[1])): scale}

    def log(self, form: Polynomial) -> Polynomial:
        ((monomial, coefficient),) = self.as_monomial(form, known_positive=True).items()
        assert coefficient > 0
        factors = list(monomial)
        for integer, direction in ((coefficient.p, 1), (coefficient.q, -1)):
            for base, count in self.integers.factor(integer).items():
                factors.append((self.atom(base, _Atom("radical", fmpq(fmpz(base)), True)), direction * count))
        return self.add(*[_scaled(self.log_of_atom(atom), terms.rational(exponent)) for atom, exponent in factors])

    def log_of_atom(self, number: int) -> Polynomial:
        atom = self.atoms[number]
        if atom.kind == "exp" and isinstance(atom.content, tuple):
            return {atom.content: ONE}
        value = Term("log", (atom.value,))
        return _single(self.atom(("log", number), _Atom("log", value, atom.kind == "radical", number)))

    def exp(self, form: Polynomial) -> Polynomial:
        exponents: dict[int, Exponent] = {}
        for monomial, coefficient in form.items():
            inner = self.atoms[monomial[0][0]] if len(monomial) == 1 and monomial[0][1] == 1 else None
            if inner and inner.kind == "log" and isinstance(inner.content, int):
                number = inner.content
            else:
                value = Term("exp", (self.term({monomial: ONE}),))
                number = self.atom(("exp", monomial), _Atom("exp", value, True, monomial))
            exponents[number] = exponents.get(number, 0) + _exponent(coefficient)
        return self.product(ONE, exponents)

    def constant_value(self, form: Polynomial) -> fmpq | None:
        """The rational that a form equals once its denominators are cleared, if it is one."""
        denominator = _constant(ONE)
        try:
            while form and (lowest := self.lowest_denominator(form)):
                form, denominator = self.multiply(form, lowest), self.multiply(denominator, lowest)
        except _TooComplex:
            return None
        if not form:
            return ZERO
        if form.keys() != denominator.keys():
            return None
        ratio = form[min(form)] / denominator[min(form)]
        return ratio if _scaled(denominator, ratio) == form else None

    def lowest_denominator(self, form: Polynomial) -> Polynomial:
        below = [pair for monomial in form for pair in monomial if pair[1] < 0 and self.atoms[pair[0]].kind == "sum"]
        if not below:
            return {}
        atom, exponent = max(below, key=lambda pair: (pair[0], -pair[1]))
        return {((atom, -math.floor(exponent)),): ONE}

    def term(self, form: Polynomial) -> Real:
        self.spend(len(form))
        summands = []
        for monomial, coefficient in form.items():
            product = ONE
            for number, exponent in monomial:
                atom, scale = self.atoms[number], terms.rational(exponent)
                if atom.kind == "exp":
                    factor = terms.function("exp", terms.multiply(scale, atom.value.args[0]))
                else:
                    factor = terms.power(atom.value, scale)
                product = terms.multiply(product, factor)
            summands.append(terms.multiply(coefficient, product))
        return terms.total(summands)
