"""An integral or a series as a combination of the kernel's classical ones, and a rest that is easier."""

from __future__ import annotations

from itertools import permutations, product
from typing import NamedTuple

from lemmata.checks.kernel import classical, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context
from lemmata.checks.kernel.normal import normal, simplified
from lemmata.checks.kernel.polynomials import expanded, factored
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import HIGHEST, LOWEST, ONE, PI, ZERO, Term
from lemmata.checks.prover.analysis.fractions import Fraction, partial_fractions, polynomial
from lemmata.checks.prover.analysis.parts import as_powers, by_moving_parts, coefficients, natural, nonzero, strict_sign


class Classical(NamedTuple):
    """The arguments of the rule `tabulated`."""

    name: str
    at: tuple[Term, ...]
    low: Term = ZERO
    skipped: Term = ZERO

    @property
    def term(self) -> Term:
        return classical.instance(*self)[0]


def weight_of(where: Context, part: Term, row: Classical, x: Term) -> Term:
    """The constant by which a part is a multiple of a row's body. Any of its values will do."""
    ratio = normal(where, part / terms.body_at(row.term, x))
    return terms.substitute(ratio, {x: row.low if x.op == "integer" else ONE / 2})


def classical_integrals(where: Context, of: Term, x: Term) -> tuple[dict[Classical, Term], Term]:
    """The weight of each, and the rest of the body."""
    weights, rest = dict[Classical, Term](), ZERO
    for key, weight in by_moving_parts(simplified(where, terms.body_at(of, x)), x).items():
        if row := _integral_like(key, x, of.args[:2]):
            weights[row] = weights.get(row, ZERO) + weight * weight_of(where, key, row, x)
        else:
            rest += key * weight
    return weights, rest


def _integral_like(key: Term, x: Term, ends: tuple[Term, ...]) -> Classical | None:
    exponents, rest = as_powers(key, x)
    a, b, exponent = exponents.get(x, ZERO) + 1, exponents.get(ONE - x, ZERO) + 1, coefficients(rest, x)
    others = [(base, own) for base, own in exponents.items() if base not in (x, ONE - x)]
    if exponent is None or len(others) != 1:
        return None
    if ends == (ZERO, HIGHEST) and len(exponent) == 2 and b is ONE and others[0][0] is terms.log(x):
        name = {1: "gamma", 2: "gamma twice"}.get(natural(others[0][1]) or 0)
        return Classical(name, (a, -exponent[1])) if name else None
    if ends == (ZERO, ONE) and not exponent:
        name = {(terms.log(x), ONE): "beta", (terms.log(ONE - x), ONE): "beta reversed"}.get(others[0])
        return Classical(name, (a, b)) if name else None
    call, times = others[0]
    name = {"sin": "wave", "cos": "wave", "erfc": "erfc"}.get(call.op)
    if name and ends == (LOWEST, HIGHEST) and len(exponent) == 3 and a is b is times is ONE:
        phase, pace = polynomial(call.args[0] - (PI / 2 if call.op == "sin" else ZERO), x)[:2]
        return Classical(name, (-exponent[2], factored(-exponent[1] / exponent[2] / 2), pace, phase))
    return None


class Series:
    """Its body is partial(k + 1) − partial(k), plus the bodies of some classical series with their `weights`."""

    def __init__(self, where: Context, of: Term, k: Term) -> None:
        self.where, self.k, self.low = where, k, of.args[0]
        self.partial, self.weights = ZERO, dict[Classical, Term]()
        body = simplified(where, terms.body_at(of, k))
        if partial := self._evident_differences(body):
            self.partial = partial
            return
        if row := self._in_steps_of_two(body):
            self._take(body, row)
            return
        rationals: dict[Term, Term] = {}
        for key, weight in by_moving_parts(body, k).items():
            rest = terms.product(pair for pair in terms.factors(key)[1] if not self._is_rational(*pair))
            rationals[rest] = rationals.get(rest, ZERO) + weight * key / rest
        for rest, rational in rationals.items():
            self._add(rest, rational)

    def _is_rational(self, base: Term, exponent: terms.fmpq) -> bool:
        return exponent.q == 1 and coefficients(base, self.k) is not None

    def _next(self, term: Term) -> Term:
        return simplified(self.where, terms.substitute(term, {self.k: self.k + 1}))

    def _evident_differences(self, body: Term) -> Term | None:
        """If it is written as g(k + 1) − g(k), or as a few such."""
        left, partial = dict(by_moving_parts(body, self.k)), ZERO
        for _ in range(2 * len(left)):
            pairs = [(a, b) for a, b in permutations(left, 2) if self._steps_to(a, b)]
            if not pairs:
                break
            piece = -left[pairs[0][0]] * pairs[0][0]
            partial, body = partial + piece, body - self._next(piece) + piece
            left = dict(by_moving_parts(body, self.k))
        return None if left else partial

    def _steps_to(self, key: Term, other: Term) -> bool:
        return any(other in by_moving_parts(own, self.k) for own in (self._next(key), self._next(self._next(key))))

    def _in_steps_of_two(self, body: Term) -> Classical | None:
        """The row whose terms have the same ratios, for a series in the even or the odd powers of some z."""
        bases = [base for part in terms.subterms(body) for base in part.args if part.op in ("*", "lgamma")]
        if not any(dict(terms.summands(base)[1]).get(self.k) in (2, -2) for base in bases):
            return None
        for name, shift in product(("cosh", "sinh", "atan", "atanh"), (0, -1)):
            plain = Classical(name, (ONE,), self.low, self.low + shift)
            if self.where.shows(plain.skipped, sg.NONNEGATIVE):
                rest = body / terms.body_at(plain.term, self.k)
                square = normal(self.where, self._next(rest) / rest)
                if self.k not in square.free and self.where.shows(square, sg.POSITIVE):
                    return plain._replace(at=(simplified(self.where, square**terms.HALF),))
        return None

    def _take(self, part: Term, row: Classical) -> None:
        self.weights[row] = self.weights.get(row, ZERO) + weight_of(self.where, part, row, self.k)

    def _add(self, rest: Term, rational: Term) -> None:
        k, ratio = self.k, normal(self.where, self._next(rest) / rest)
        if k not in ratio.free:
            whole, fractions = partial_fractions(rational, k)
            if ratio is ONE:
                require(whole is ZERO, "the series diverges")
                self._add_rational(rest, fractions)
            else:
                self._add_geometric(rest, ratio, whole, fractions)
        elif k not in (z := factored(ratio * (k + 1))).free:
            self._add_exponential(rest, z, rational)
        else:
            for key, weight in by_moving_parts(rest * rational, k).items():
                exponents, beside = as_powers(key, k)
                require(len(exponents) == 1 and beside is ZERO, "no closed form is known")
                ((base, exponent),) = exponents.items()
                self._add_zeta(key * weight, base, -exponent)

    def _offset(self, base: Term) -> Term:
        """q, if the base is a multiple of k + q."""
        require(len(own := polynomial(base, self.k)) == 2, "no closed form is known")
        return factored(own[0] / own[1])

    def _add_zeta(self, part: Term, base: Term, s: Term) -> None:
        q = self._offset(base) + self.low
        skipped = terms.number(q.data[0].ceil() - 1) if q.op == "number" and 0 < q.data[0] < 100 else ZERO
        self._take(part, Classical("zeta", (s, q - skipped), self.low, skipped))

    def _add_rational(self, rest: Term, fractions: list[Fraction]) -> None:
        firsts = [own for own in fractions if own.order == 1]
        simple = [(own.constant / polynomial(own.base, self.k)[1], self._offset(own.base)) for own in firsts]
        require(factored(terms.added(weight for weight, _ in simple)) is ZERO, "the series diverges")
        totals: dict[Term, Term] = {}
        for weight, q in simple:
            first = next(own for _, own in sorted(simple, key=_by_offset) if natural(q - own) is not None)
            totals[first] = totals.get(first, ZERO) + weight
            self.partial += rest * terms.added(weight / (self.k + first + j) for j in range(natural(q - first) or 0))
        require(all(factored(own) is ZERO for own in totals.values()), "no closed form is known")
        for constant, _, base, order in [own for own in fractions if own.order > 1]:
            self._add_zeta(rest * constant / base**order, base, terms.number(order))

    def _add_geometric(self, rest: Term, ratio: Term, whole: Term, fractions: list[Fraction]) -> None:
        k = self.k
        while left := polynomial(whole, k):
            piece = left[-1] * k ** (len(left) - 1) / nonzero(self.where, ratio - 1)
            self.partial += piece * rest
            whole = expanded(whole - self._next(piece) * ratio + piece)
        for constant, _, base, order in fractions:
            skipped = self._offset(base) + self.low - 1
            require(order == 1 and terms.is_integral(skipped), "no closed form is known")
            self._take(rest * constant / base, self._signed("log", ratio, skipped))

    def _add_exponential(self, rest: Term, z: Term, rational: Term) -> None:
        """With (k + j)! below, the difference of k^d·(k + j) times the rest lowers the degree of what stands above."""
        k, j = self.k, 0
        while coefficients(factored(rational), k) is None:
            j += 1
            require(j < 6, "no closed form is known")
            rational, rest = rational * (k + j), rest / (k + j)
        whole = factored(rational)
        while len(left := polynomial(whole, k)) > 1:
            piece = -left[-1] * k ** (len(left) - 2)
            self.partial += piece * (k + j) * rest
            whole = expanded(whole - self._next(piece) * z + piece * (k + j))
        if left:
            self._take(left[0] * rest, self._signed("exp", z, self.low + j))

    def _signed(self, name: str, z: Term, skipped: Term) -> Classical:
        sign = strict_sign(self.where, z)
        return Classical(name if sign > 0 else f"alternating {name}", (z * sign,), self.low, skipped)


def _by_offset(pair: tuple[Term, Term]) -> terms.fmpq:
    return terms.summands(pair[1])[0]
