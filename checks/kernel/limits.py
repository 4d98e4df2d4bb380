"""Limits at an end of an interval, by asymptotic expansion in T → +∞, for each fixed value of the other variables.

A scale is exp(c₁·b₁ + c₂·b₂ + …), where each b is itself a scale that grows without bound, and each c is a term in the
other variables. That covers T^p, log T, exp(−p·T²) and their products. The slowest b, log log log T, is written None.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cmp_to_key
from math import factorial
from typing import NamedTuple, TypeAlias, TypeVar

from flint import fmpq

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context
from lemmata.checks.kernel.definedness import own_conditions
from lemmata.checks.kernel.derivatives import derivative, is_differentiable
from lemmata.checks.kernel.normal import normal
from lemmata.checks.kernel.polynomials import factored, monomials
from lemmata.checks.kernel.support import Rejected, cached, require
from lemmata.checks.kernel.terms import HALF, ONE, PI, ZERO, Term
from lemmata.numerics.effort import METER

Scale: TypeAlias = "frozenset[tuple[Scale | None, Term]]"
_UNIT: Scale = frozenset()
_LOG_LOG_T: Scale = frozenset({(None, ONE)})
_LOG_T: Scale = frozenset({(_LOG_LOG_T, ONE)})
_T: Scale = frozenset({(_LOG_T, ONE)})
_Answer = TypeVar("_Answer")
_LENGTHS = (2, 4, 8, 14)
_Y = terms.variable("#y")


class SignNeeded(Rejected):
    """The limit depends on the sign of `term`, which is not evident."""

    def __init__(self, term: Term) -> None:
        super().__init__("a limit depends on a sign that is not evident")
        self.term = term


class _TooShort(Exception):
    pass


class _Series(NamedTuple):
    """Σ coefficient·scale + O(error), largest scale first. A coefficient may happen to be zero."""

    parts: tuple[tuple[Scale, Term], ...]
    error: Scale | None = None


def limit(where: Context, term: Term, x: Term, end: Term, from_above: bool) -> Term:
    """The limit as x tends to `end`, near which the term is defined. An infinite limit is given as ±1."""
    found = extended_limit(where, term, x, end, from_above)
    return {terms.LOWEST: -ONE, terms.HIGHEST: ONE}.get(found, found)


@cached
def extended_limit(where: Context, term: Term, x: Term, end: Term, from_above: bool) -> Term:
    """An infinite limit is LOWEST or HIGHEST. For an integer x, the term need only be defined at integers."""
    return _from_expansion(where, term, x, end, from_above, _Expansions.limit)


def finite_limit(where: Context, term: Term, x: Term, end: Term, from_above: bool) -> Term:
    """Summand by summand if possible, since their sizes then need no comparing."""
    if len(parts := monomials(term)) > 1:
        with suppress(Rejected):
            return terms.added(finite_limit(where, part, x, end, from_above) for part in parts)
    found = extended_limit(where, term, x, end, from_above)
    require(found not in (terms.LOWEST, terms.HIGHEST), "a limit is infinite")
    return found


@cached
def is_small_at(where: Context, term: Term, x: Term, end: Term, from_above: bool) -> bool:
    """True only if it is O(1/(d·|log d|^(1+ε))) for some ε > 0, where d is |x − end|, or |x| at an infinite end."""
    if len(parts := monomials(term)) > 1:
        with suppress(Rejected):
            if all(is_small_at(where, part, x, end, from_above) for part in parts):
                return True
    power = ONE if end in (terms.LOWEST, terms.HIGHEST) else -ONE
    return _from_expansion(where, term, x, end, from_above, lambda calculus, a: calculus.decays(a, power))


def _from_expansion(
    where: Context, term: Term, x: Term, end: Term, from_above: bool, read: Callable[[_Expansions, _Series], _Answer]
) -> _Answer:
    for length in _LENGTHS:
        calculus = _Expansions(where, x, length)
        if end in (terms.LOWEST, terms.HIGHEST):
            calculus.known[x] = _Series(((_T, ONE if end is terms.HIGHEST else -ONE),))
        else:
            step = calculus.raised(_T, -ONE), ONE if from_above else -ONE
            calculus.known[x] = calculus.series([(_UNIT, end), step])
        try:
            return read(calculus, calculus.of(term))
        except _TooShort:
            continue
    raise Rejected("too many terms cancel in a limit")


class _Expansions:
    def __init__(self, where: Context, x: Term, length: int) -> None:
        self.where, self.x, self.length = where, x, length
        self.known: dict[Term, _Series] = {}
        self._products: dict[tuple[Scale, Scale], Scale] = {}
        self._orders: dict[tuple[Scale, Scale], int] = {}

    def sign(self, term: Term) -> int:
        """Of a term that must not be zero."""
        signs = self.where.signs(term)
        if signs not in (sg.POSITIVE, sg.NEGATIVE):
            raise SignNeeded(term)
        return 1 if signs == sg.POSITIVE else -1

    def scale(self, exponents: Iterable[tuple[Scale | None, Term]]) -> Scale:
        totals: dict[Scale | None, Term] = {}
        for base, exponent in exponents:
            totals[base] = totals[base] + exponent if base in totals else exponent
        pairs = [(base, normal(self.where, exponent)) for base, exponent in totals.items()]
        return frozenset(pair for pair in pairs if pair[1] is not ZERO)

    def joined(self, a: Scale, b: Scale) -> Scale:
        if (a, b) not in self._products:
            self._products[a, b] = self.scale([*a, *b])
        return self._products[a, b]

    def raised(self, a: Scale, exponent: Term) -> Scale:
        return self.scale((base, own * exponent) for base, own in a)

    def order(self, a: Scale | None, b: Scale | None) -> int:
        """1 if a/b grows without bound, −1 if it vanishes, 0 if they are one scale."""
        if a == b or a is None or b is None:
            return (a is not None) - (b is not None)
        if (a, b) not in self._orders:
            ratio = dict(self.joined(a, self.raised(b, -ONE)))
            fastest = self.sorted(ratio)[:1]
            require(len(ratio) < 2 or self.order(*self.sorted(ratio)[:2]), "two scales cannot be told apart")
            self._orders[a, b] = self.sign(ratio[fastest[0]]) if ratio else 0
        return self._orders[a, b]

    def sorted(self, scales: Iterable[Scale | None]) -> list[Scale]:
        """Largest first. The comparisons that this makes must not depend on the order of a set."""
        return sorted(sorted(scales, key=_label), key=cmp_to_key(self.order), reverse=True)  # type: ignore[arg-type]

    def series(self, parts: Iterable[tuple[Scale, Term]], errors: Iterable[Scale | None] = ()) -> _Series:
        groups: dict[Scale, list[Term]] = {}
        for scale, coefficient in parts:
            METER.spend(5)
            groups.setdefault(scale, []).append(coefficient)
        sums = {scale: total for scale, group in groups.items() if (total := terms.added(group)) is not ZERO}
        error = next(iter(self.sorted({error for error in errors if error is not None})), None)
        scales = self.sorted(scale for scale in sums if error is None or self.order(scale, error) > 0)
        require(all(map(self.order, scales, scales[1:])), "two scales cannot be told apart")
        error = scales[self.length] if len(scales) > self.length else error
        return _Series(tuple((scale, sums[scale]) for scale in scales[: self.length]), error)

    def plus(self, *summands: _Series) -> _Series:
        return self.series([part for own in summands for part in own.parts], [own.error for own in summands])

    def times(self, a: _Series, b: _Series) -> _Series:
        errors = [
            self.joined(first.error, size)
            for first, second in ((a, b), (b, a))
            if first.error is not None and (size := _size(second)) is not None
        ]
        return self.series([(self.joined(s, t), c * d) for s, c in a.parts for t, d in b.parts], errors)

    def trimmed(self, a: _Series) -> _Series:
        """Without leading coefficients that are zero."""
        for place, (scale, coefficient) in enumerate(a.parts):
            if (coefficient := normal(self.where, coefficient)) is not ZERO:
                return _Series(((scale, coefficient), *a.parts[place + 1 :]), a.error)
        return _Series((), a.error)

    def grows(self, a: _Series) -> int:
        """The sign of an infinite limit, or 0 if the series is bounded."""
        a = self.trimmed(a)
        if (size := _size(a)) is None or self.order(size, _UNIT) <= 0:
            return 0
        if not a.parts:
            raise _TooShort
        return self.sign(a.parts[0][1])

    def pieces(self, a: _Series) -> tuple[list[tuple[Scale, Term]], Term, _Series]:
        """The growing parts, the constant, and a rest that tends to zero."""
        if a.error is not None and self.order(a.error, _UNIT) >= 0:
            raise _TooShort
        growing = [(scale, normal(self.where, c)) for scale, c in a.parts if self.order(scale, _UNIT) > 0]
        constant = terms.added(c for scale, c in a.parts if not self.order(scale, _UNIT))
        small = _Series(tuple(part for part in a.parts if self.order(part[0], _UNIT) < 0), a.error)
        return [part for part in growing if part[1] is not ZERO], normal(self.where, constant), self.trimmed(small)

    def limit(self, a: _Series) -> Term:
        direction = self.grows(a)
        return (terms.HIGHEST if direction > 0 else terms.LOWEST) if direction else self.pieces(a)[1]

    def decays(self, a: _Series, power: Term) -> bool:
        """True only if T^power·log T·a is O((log T)^−ε): it vanishes, through a base no slower than log log T."""
        a = self.trimmed(a)
        if (size := _size(a)) is None:
            return True
        scale = self.joined(self.joined(size, _LOG_T), self.raised(_T, power))
        if self.order(scale, _UNIT) < 0 and self.order(self.sorted(dict(scale))[0], _LOG_LOG_T) >= 0:
            return True
        if not a.parts:
            raise _TooShort
        return False

    def branch(self, case: Term) -> Term:
        """The one that is taken near the end."""
        test, signs = case.args[0], case.data[0]
        possible = self.where.signs(test) if self.x not in test.free else sg.ANY
        if possible & signs and possible & ~signs:
            a = self.trimmed(self.of(test))
            if not a.parts and a.error is not None:
                raise _TooShort
            possible = sg.sign_of(self.sign(a.parts[0][1])) if a.parts else sg.NULL
        return case.args[1 if possible & signs else 2]

    def incomplete(self, call: Term, a: _Series) -> _Series | None:
        """gammainc or betainc at an end of its domain, where it is within a multiple of distance·density of 0 or 1."""
        shape, y = call.args[0], call.args[-1]
        if self.grows(a):
            value, distance = ONE, terms.exp(terms.log(y) * shape - y)
        elif (centre := self.pieces(a)[1]) is ZERO:
            value, distance = ZERO, terms.exp(terms.log(y) * shape)
        elif centre is ONE and call.op == "betainc":
            value, distance = ONE, terms.exp(terms.log(ONE - y) * call.args[1])
        else:
            return None
        return self.plus(_constant(value), _Series((), _size(self.of(distance))))

    def taylor(self, function: Term, centre: Term, small: _Series) -> _Series:
        """Of a function of _Y that is analytic at `centre`."""
        summands, power = [], _constant(ONE)
        for k in range(self.length if _size(small) is not None else 1):
            summands.append(self.times(power, _constant(terms.substitute(function, {_Y: centre}) / factorial(k))))
            function, power = factored(derivative(function, _Y)), self.times(power, small)
        return self.plus(*summands, _Series((), _size(power)))

    def relative(self, a: _Series) -> tuple[Scale, Term, _Series]:
        """a = coefficient·scale·(1 + small), with a coefficient that is not zero."""
        a = self.trimmed(a)
        if not a.parts:
            raise _TooShort
        scale, coefficient = a.parts[0]
        if not self.where.shows(coefficient, sg.NONZERO):
            raise SignNeeded(coefficient)
        inverse = _Series(((self.raised(scale, -ONE), ONE / coefficient),))
        return scale, coefficient, self.times(_Series(a.parts[1:], a.error), inverse)

    def power(self, a: _Series, exponent: fmpq) -> _Series:
        if exponent.q == 1 and 0 < exponent <= 8:
            return a if exponent == 1 else self.times(a, self.power(a, exponent - 1))
        if exponent > 0 and not self.trimmed(a).parts:
            return _Series((), None if a.error is None else self.raised(a.error, terms.number(exponent)))
        # Under a root the coefficient is positive, because the root is defined near the end.
        scale, coefficient, small = self.relative(a)
        lead = _Series(((self.raised(scale, terms.number(exponent)), coefficient**exponent),))
        return self.times(lead, self.taylor(_Y**exponent, ONE, small))

    def exp(self, a: _Series) -> _Series:
        if a.error is not None and self.order(a.error, _UNIT) >= 0 and self.length == _LENGTHS[-1]:
            require(self.grows(a) < 0, "an exponent is not known closely enough")
            scale, coefficient = self.trimmed(a).parts[0]
            return _Series((), self.scale([(scale, coefficient / 2)]))
        growing, constant, small = self.pieces(a)
        lead = _Series(((self.scale(growing), terms.exp(constant)),))
        return self.times(lead, self.taylor(terms.exp(_Y), ZERO, small))

    def log(self, a: _Series) -> _Series:
        scale, coefficient, small = self.relative(a)
        growing = [(base, exponent) for base, exponent in scale if base is not None]
        require(len(growing) == len(scale), "logarithms are nested too deeply")
        lead = self.series([*growing, (_UNIT, terms.log(coefficient))])
        return self.plus(lead, self.taylor(terms.log(_Y), ONE, small))

    def at_infinity(self, call: Term, a: _Series, direction: int) -> _Series:
        name = call.op
        if name in ("sin", "cos"):
            return _Series((), _UNIT)
        inverse = self.power(a, fmpq(-1))
        if name == "digamma":  # log x + O(1/x)
            return self.plus(self.log(a), _Series((), _size(inverse)))
        if name == "polygamma" and self.where.shows(call.args[0], sg.POSITIVE):  # O(1/x)
            return _Series((), _size(inverse))
        if name == "lgamma":  # (x − 1/2)·log x − x + log(2π)/2 + O(1/x)
            main = self.times(self.plus(a, _constant(terms.number(-HALF))), self.log(a))
            constant = _constant((terms.log(PI) + terms.log(terms.number(2))) / 2)
            return self.plus(main, self.times(a, _constant(-ONE)), constant, _Series((), _size(inverse)))
        if name == "atan":  # atan x = ±π/2 − atan(1/x)
            return self.plus(_constant(PI * direction / 2), self.taylor(-terms.function("atan", _Y), ZERO, inverse))
        require(name == "erfc", f"there is no expansion of {name} at infinity")
        # erfc x = exp(−x²)/√π·(1/x − 1/(2x³) + 3/(4x⁵) − …), plus 2 for x < 0, with an error of the next term's order.
        summands, power = [], inverse
        for k in range(self.length):
            summands.append(power)
            power = self.times(self.times(power, _constant(terms.number(-HALF - k))), self.times(inverse, inverse))
        bell = self.times(self.exp(self.times(self.times(a, a), _constant(-ONE))), _constant(PI**-HALF))
        tail = self.times(bell, self.plus(*summands, _Series((), _size(power))))
        return self.plus(tail, _constant(terms.number(1 - direction)))

    def of(self, term: Term) -> _Series:
        if term not in self.known:
            self.known[term] = self._expanded(term) if self.x in term.free else _constant(term)
        return self.known[term]

    def _expanded(self, term: Term) -> _Series:
        if term.op == "+":
            weights = [_constant(terms.number(weight)) for weight in term.data]
            return self.plus(weights[0], *[self.times(self.of(arg), w) for arg, w in zip(term.args, weights[1:])])
        if term.op == "*":
            result = _constant(ONE)
            for base, exponent in zip(term.args, term.data):
                own = self.power(self.of(base), exponent) if self.x in base.free else _constant(base**exponent)
                result = self.times(result, own)
            return result
        if term.op == "cases":
            return self.of(self.branch(term))
        require(is_differentiable(term, self.x), f"no limit of {term.op} is known")
        a = self.of(term.args[-1])
        if term.op in ("gammainc", "betainc") and (at_an_end := self.incomplete(term, a)):
            return at_an_end
        if term.op in ("exp", "log"):
            return self.exp(a) if term.op == "exp" else self.log(a)
        if direction := self.grows(a):
            return self.at_infinity(term, a, direction)
        _, centre, small = self.pieces(a)
        function = terms.function(term.op, *term.args[:-1], _Y)
        for operand, signs in [fact for fact in own_conditions(function) if _Y in fact[0].free]:
            inside = self.sign(normal(self.where, terms.substitute(operand, {_Y: centre})))
            require(sg.sign_of(inside) & signs, "a limit lies outside a domain")
        if term.op == "lgamma":
            return self.plus(_constant(terms.function("lgamma", centre)), _Series((), _size(small)))
        return self.taylor(function, centre, small)


def _constant(term: Term) -> _Series:
    return _Series(() if term is ZERO else ((_UNIT, term),))


def _size(a: _Series) -> Scale | None:
    """The series is O(this), or exactly zero."""
    return a.parts[0][0] if a.parts else a.error


@cached
def _label(scale: Scale | None) -> bytes:
    return b"" if scale is None else b"(%b)" % b"".join(sorted(_label(base) + power.key for base, power in scale))
