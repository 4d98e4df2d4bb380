"""Guesses at an antiderivative: by formulas of reduction, partial fractions, parts and substitution."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from flint import fmpq

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.limits import SignNeeded
from lemmata.checks.kernel.normal import normal, simplified
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.support import Rejected, cached, require
from lemmata.checks.kernel.terms import HALF, ONE, PI, ZERO, Term, exp, function, log
from lemmata.checks.prover.analysis.fractions import Fraction, partial_fractions, polynomial
from lemmata.checks.prover.analysis.parts import (
    as_powers,
    by_moving_parts,
    coefficients,
    likely,
    natural,
    nonzero,
    power,
    strict_sign,
)
from lemmata.checks.prover.solving import solutions
from lemmata.numerics.effort import METER

# How often parts or a substitution may follow one another.
_DEPTH = 3
# The most work for one body. Most of those that have an antiderivative take a tenth of it.
_WORK = 70_000
# Their derivatives are simpler than they are.
_BY_PARTS = ("log", "atan", "erfc", "gammainc")
_WAVES = ("sin", "cos")


@cached
def antiderivative(where: Context, body: Term, x: Term) -> Term | None:
    """Raises SignNeeded if the formula depends on the sign of a parameter."""
    with METER.trying(_WORK):
        return _within(where, body, x, _DEPTH)
    METER.spend(1)  # If it is an outer allowance that ran out, this must not be kept as a failure.
    return None


@cached
def _within(where: Context, body: Term, x: Term, depth: int) -> Term | None:
    if depth < 0:
        return None
    search = _Search(where, x, depth)
    groups = by_moving_parts(simplified(where, body), x)
    return search.first_of(
        lambda: terms.added(search.of_product(key) * own for key, own in groups.items()),
        *[lambda: search.rational(body), lambda: search.by_substitution(normal(where, body))] * (len(groups) > 1),
    )


class _Search:
    """Each method gives an antiderivative, or raises Rejected."""

    def __init__(self, where: Context, x: Term, depth: int) -> None:
        self.where, self.x, self.depth = where, x, depth

    def first_of(self, *ways: Callable[[], Term]) -> Term | None:
        for way in ways:
            try:
                if (found := way()) is not terms.UNDEFINED:
                    return found
            except SignNeeded as needed:
                if not self.where.shows(needed.term, sg.NULL):
                    raise
            except Rejected:
                continue
        return None

    def of(self, body: Term, deeper: int = 1) -> Term:
        return _found(_within(self.where, body, self.x, self.depth - deeper))

    def of_product(self, key: Term) -> Term:
        ways = (self.exponential, self.gamma, self.beta, self.rational, self.wave, self.root_of_quadratic)
        return _found(self.first_of(*[partial(way, key) for way in (*ways, self.by_parts, self.by_substitution)]))

    def exponential(self, key: Term) -> Term:
        """xⁿ·exp(a·x² + b·x)."""
        x, (exponents, rest) = self.x, as_powers(key, self.x)
        n, own = exponents.get(x, ZERO), polynomial(rest, x)
        require(exponents.keys() <= {x} and n.op == "number" and n.data[0].q == 1, "another form")
        require(len(own) in (2, 3) and abs(n.data[0]) < 40, "another form")
        (b, a), bell = (*own[1:], ZERO)[:2], key / x ** n.data[0]
        require(n.data[0] >= 0 or (b is ZERO and n.data[0].p % 2 == 0), "the integral is not elementary")
        found, left = ZERO, {int(n.data[0].p): ONE}
        # Each step takes off the derivative of x^m·bell that cancels the power furthest from 0.
        while left and (a is ZERO or left.keys() != {0}):
            top = max(left, key=abs)
            m = top if a is ZERO else top + 1 if top < 0 else top - 1
            slopes = {m - 1: terms.number(m), m: b, m + 1: a * 2}
            weight = left[top] / nonzero(self.where, slopes[top])
            found += weight * x**m * bell
            left = {k: factored(left.get(k, ZERO) - weight * slopes.get(k, ZERO)) for k in {*left, *slopes}}
            left = {k: own for k, own in sorted(left.items()) if own is not ZERO}
        if not left:
            return found
        require(strict_sign(self.where, a) < 0, "the integral is not elementary")
        width = simplified(self.where, factored(-a) ** HALF)
        tail = function("erfc", width * (x + factored(b / a / 2)))
        return found - left[0] * PI**HALF / width / 2 * exp(factored(-b * b / a / 4)) * tail

    def gamma(self, key: Term) -> Term:
        """x^p, and x^p·exp(−r·x^q) unless a substitution does better."""
        x, (exponents, rest) = self.x, as_powers(key, self.x)
        require(exponents.keys() <= {x}, "another form")
        rise = factored(exponents.get(x, ZERO) + 1)
        if rest is ZERO:
            return log(self.positive(x)) if rise is ZERO else key * x / nonzero(self.where, rise)
        (moving, weight), *others = by_moving_parts(rest, x).items()
        inner, beside = as_powers(moving, x)
        require(not others and inner.keys() == {x} and beside is ZERO, "another form")
        shape = factored(rise / inner[x])
        if shape.op == "number" and shape.data[0].q <= 2 and (shape.data[0].q == 2 or inner[x] is not ONE):
            return self.with_variable(key, power(self.positive(x), inner[x] / shape.data[0].q))
        require(self.positive(x) is x, "another form")
        require(strict_sign(self.where, weight) < 0 < strict_sign(self.where, shape), "another form")
        mass = exp(function("lgamma", shape)) / power(-weight, shape)
        return mass / nonzero(self.where, inner[x]) * function("gammainc", shape, -rest)

    def beta(self, key: Term) -> Term:
        """x^p·(1 − x)^q, unless it is rational."""
        x, (exponents, rest) = self.x, as_powers(key, self.x)
        require(rest is ZERO and exponents.keys() == {x, ONE - x}, "another form")
        a, b = exponents[x] + 1, exponents[ONE - x] + 1
        require(natural(a) is None and natural(b) is None, "a substitution does better")
        require(strict_sign(self.where, a) > 0 < strict_sign(self.where, b), "another form")
        mass = exp(function("lgamma", a) + function("lgamma", b) - function("lgamma", a + b))
        return mass * function("betainc", a, b, x)

    def positive(self, term: Term) -> Term:
        """The one of ±term that is."""
        signs = likely(self.where, term) & sg.NONZERO
        require(signs != sg.NONZERO, "a term changes sign")
        return -term if signs == sg.NEGATIVE else term

    def rational(self, term: Term) -> Term:
        whole, fractions = partial_fractions(term, self.x)
        powers = [own * self.x ** (k + 1) / (k + 1) for k, own in enumerate(polynomial(whole, self.x))]
        return terms.added([*powers, *map(self._of_fraction, fractions)])

    def _of_fraction(self, fraction: Fraction) -> Term:
        constant, slope, base, order = fraction
        c, b, a = (*polynomial(base, self.x), ZERO)[:3]
        outer = log(self.positive(base)) if order == 1 else base ** (1 - order) / (1 - order)
        if a is ZERO:
            return outer * constant / nonzero(self.where, b)
        rate, gap = a * self.x * 2 + b, factored(a * c * 4 - b * b)
        if (rest := factored(constant - slope * b / nonzero(self.where, a) / 2)) is ZERO:
            return outer * slope / a / 2
        sign = strict_sign(self.where, gap)
        root = simplified(self.where, (gap * sign) ** HALF)
        plain = function("atan", rate / root) * 2 if sign > 0 else log(self.positive((rate - root) / (rate + root)))
        plain /= root
        for k in range(1, order):
            plain = (rate / base**k + plain * a * (4 * k - 2)) / gap / k
        return outer * slope / a / 2 + rest * plain

    def wave(self, key: Term) -> Term:
        """xⁿ·exp(b·x) times sines and cosines of linear angles."""
        x, (exponents, rest) = self.x, as_powers(key, self.x)
        waves = [base for base, own in exponents.items() if base.op in _WAVES for _ in range(natural(own) or 0)]
        n = natural(exponents.get(x, ZERO))
        require(waves and n is not None and exponents.keys() <= {x, *waves}, "another form")
        require(all(len(polynomial(own, x)) <= 2 for own in (rest, *[own.args[0] for own in waves])), "another form")
        if len(waves) > 1:
            u, v = [own.args[0] - (PI / 2 if own.op == "sin" else ZERO) for own in waves[:2]]
            return self.of(key / waves[0] / waves[1] * (function("cos", u - v) + function("cos", u + v)) / 2, 0)
        b, pace = derivative(rest, x), derivative(waves[0].args[0], x)
        plain = exp(rest) * (b * waves[0] - derivative(waves[0], x)) / nonzero(self.where, b * b + pace * pace)
        return plain * x**n - self.of(plain * x ** (n - 1) * n, 0) if n else plain

    def root_of_quadratic(self, key: Term) -> Term:
        """A polynomial over the root of a quadratic."""
        x, roots = self.x, [base for base, own in terms.factors(key)[1] if own.q == 2]
        square = terms.multiplied(roots)
        require(len(own := polynomial(square, x)) == 3, "another form")
        (c, b, a), root, found = own, terms.product((base, HALF) for base in roots), ZERO
        left = polynomial(key * root, x)
        while (n := len(left) - 1) > 0:
            weight = left[n] / nonzero(self.where, a) / n
            found += weight * x ** (n - 1) * root
            taken = weight * (a * n * x**n + b * (n - HALF) * x ** (n - 1) + c * (n - 1) * x ** (n - 2))
            left = polynomial(terms.added(own * x**k for k, own in enumerate(left)) - taken, x)
        if not left:
            return found
        sign, rate = strict_sign(self.where, a), a * x * 2 + b
        size = (a * sign) ** HALF
        angle = log(self.positive(rate + size * root * 2)) if sign > 0 else -function("atan", rate / size / root / 2)
        return found + left[0] * angle / size

    def by_parts(self, key: Term) -> Term:
        simpler = [(base, own) for base, own in terms.factors(key)[1] if base.op in _BY_PARTS and own.q == 1 < own + 1]
        require(simpler, "another form")
        base, times = simpler[0]
        rest = self.of(key / base**times)
        # A power of a logarithm falls at each step, so that does not count towards the depth.
        return rest * base**times - self.of(rest * derivative(base**times, self.x), int(base.op != "log" or times < 2))

    def by_substitution(self, term: Term) -> Term:
        exponents, rest = as_powers(term, self.x)
        is_bell = len(coefficients(rest, self.x) or ()) > 2
        require(
            not (is_bell and any(base.op in ("log", "+") and base.size > 3 for base in exponents)), "there is no hope"
        )
        ways = [partial(self.with_variable, term, inner) for inner in self._inner_functions(term)]
        return _found(self.first_of(*ways))

    def _inner_functions(self, term: Term) -> list[Term]:
        x, found = self.x, list[Term]()
        for part in terms.subterms(term) if self.depth else ():
            if part.op == "*":
                found += [base for base, own in zip(part.args, part.data) if own.q > 1 or own < 0]
                found += [base ** fmpq(1, own.q) for base, own in zip(part.args, part.data) if own.q > 1]
                found += [base**own for base, own in zip(part.args, part.data) if base.op == "exp"]
            elif part.op in ("exp", "log", *_WAVES, "atan", "erfc"):
                found += [part, *part.args * (part.op != "exp")]
        return list(dict.fromkeys(own for own in found if x in own.free and own not in (x, term)))[:8]

    def with_variable(self, term: Term, inner: Term) -> Term:
        """By u = `inner`, where the term is a function of u times u′."""
        x, u = self.x, terms.fresh(self.where.free | term.free, False, "u")
        outer = normal(self.where, term / derivative(inner, x))
        there = self.where.without(fact for fact in self.where.facts if x in fact.free)
        signs = likely(self.where, inner)
        there = there.assume(u, signs if signs in (sg.POSITIVE, sg.NEGATIVE) else signs | sg.NULL)
        options = [terms.substitute(outer, {inner: u})]
        if x in options[0].free:
            inverses = [own for own in solutions(inner - u, x) if self._undoes(terms.substitute(own, {u: inner}))]
            options = [terms.substitute(options[0], {x: own}) for own in inverses[:1]]
        require(options, "the substitution cannot be undone")
        slope = coefficients(inner, x) or ()
        for bound in [own for own in self.where.facts if len(slope) == 2 and x in own.free]:
            there = there.assume(terms.substitute(bound, {x: (u - slope[0]) / slope[1]}), self.where.facts[bound])
        return terms.substitute(_found(_within(there, options[0], u, self.depth - 1)), {u: inner})

    def _undoes(self, value: Term) -> bool:
        with suppress(Rejected):
            return normal(self.where, value - self.x) is ZERO or likely(self.where, value - self.x) == sg.NULL
        return False


def _found(primitive: Term | None) -> Term:
    if primitive is None:
        raise Rejected("no antiderivative was found")
    return primitive
