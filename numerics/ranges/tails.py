"""A function next to an open or infinite end, where plain intervals meet 0/0 and ∞ − ∞.

The variable is written through an x that tends to infinity. Each subterm becomes an expansion: exact terms in
decreasing order of growth, plus a rest that is a smaller growth times something inside an interval. The expansion
is an equality for every x ≥ start, not only in the limit.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cmp_to_key

from flint import arb, fmpq

from lemmata.numerics.effort import METER
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.balls import exact_rational
from lemmata.numerics.exact.signs import sign
from lemmata.numerics.exact.terms import HALF, ONE, ZERO, Infinity, Real, Term, is_free, is_integer
from lemmata.numerics.primitives import ranges
from lemmata.numerics.primitives.functions import PRIMITIVES
from lemmata.numerics.primitives.interval import Interval, NotEnclosed
from lemmata.numerics.ranges import growth, intervals
from lemmata.numerics.ranges.growth import CONSTANT, Growth
from lemmata.numerics.ranges.intervals import interval_of
from lemmata.numerics.ranges.series import coefficient_range, exact_coefficients, first_order

_KEPT_TERMS = 5
_CUBE = growth.of_scale((3, 0, 0))
Part = tuple[Growth, Real]
Rest = tuple[Growth, Interval]


@cmp_to_key
def _largest_first(a: Part, b: Part) -> int:
    return growth.compare(b[0], a[0])


@dataclass(frozen=True)
class Expansion:
    parts: tuple[Part, ...] = ()
    rests: tuple[Rest, ...] = ()  # at most one


def constant(value: Real) -> Expansion:
    return Expansion(() if terms.is_zero(value) else ((CONSTANT, value),))


class Tail:
    """Arithmetic on expansions that hold for x ≥ start."""

    def __init__(self, start: arb, kept: int = _KEPT_TERMS) -> None:
        self.start, self.kept = start, kept
        # None stands for a term that may be undefined.
        self.found: dict[Term, Expansion | None] = {}

    def expand(self, order: Sequence[Term], end: Real, inwards: int) -> Expansion:
        """The last term of `order`, at end + inwards/x, or at ±x if the end is infinite. A tail has one end."""
        if type(end) is Infinity:
            position = Expansion(((growth.LINEAR, fmpq(end.sign)),))
        else:
            position = self.add(constant(end), Expansion(((growth.raised(growth.LINEAR, -ONE), fmpq(inwards)),)))
        for term in [term for term in order if term not in self.found]:
            try:
                self.found[term] = position if term.op == "variable" else self._node(term, [*map(self.of, term.args)])
            except NotEnclosed:
                self.found[term] = None
        result = self.found[order[-1]]
        if result is None:
            raise NotEnclosed
        return result

    def of(self, x: Real) -> Expansion | None:
        """A number, or a part of what has been expanded."""
        return self.found[x] if is_free(x) else constant(x) if type(x) in (fmpq, Term) else None

    def range(self, u: Expansion) -> Interval:
        if not u.parts and not u.rests:
            return interval_of(ZERO)
        leading = (u.parts or u.rests)[0][0]
        factored = growth.range_on_tail(leading, self.start) * self._relative(u, leading)
        return factored.meet(self._relative(u, CONSTANT)) if leading else factored

    def sign(self, u: Expansion) -> int:
        """The strict sign on the whole tail, or 0."""
        return self._relative(u, (u.parts or u.rests)[0][0]).sign if u.parts or u.rests else 0

    def limit(self, u: Expansion) -> Real | None:
        if any(not interval.bounded for _, interval in u.rests):
            return None
        if not u.parts:
            return ZERO if all(growth.trend(rest) < 0 for rest, _ in u.rests) else None
        leading, coefficient = u.parts[0]
        trend = growth.trend(leading)
        return coefficient if trend == 0 else ZERO if trend < 0 else Infinity(growth.known_sign(coefficient))

    def add(self, *summands: Expansion) -> Expansion:
        return self._tidy([part for u in summands for part in u.parts], [rest for u in summands for rest in u.rests])

    def subtract(self, u: Expansion, v: Expansion) -> Expansion:
        return self.add(u, self._scaled(v, -ONE))

    def _relative(self, u: Expansion, unit: Growth) -> Interval:
        return self._sum_over([(order, interval_of(value)) for order, value in u.parts] + list(u.rests), unit)

    def _sum_over(self, rests: Iterable[Rest], unit: Growth) -> Interval:
        result = interval_of(ZERO)
        for order, interval in rests:
            METER.spend(60)
            result += interval * growth.range_on_tail(growth.over(order, unit), self.start)
        return result

    def _tidy(self, parts: list[Part], rests: list[Rest]) -> Expansion:
        """Collect like terms, and fold into one rest whatever is not larger than a rest or is past the kept terms."""
        METER.spend(25 * (len(parts) + len(rests)))
        groups: list[tuple[Growth, list[Real]]] = []
        for order, value in sorted(parts, key=_largest_first):
            if not groups or growth.compare(groups[-1][0], order):
                groups.append((order, []))
            groups[-1][1].append(value)
        rests = [rest for rest in rests if not rest[1].is_zero]
        kept: list[Part] = []
        for order, values in groups:
            value = terms.total(values)
            direction = sign(value)
            if direction and len(kept) < self.kept:
                kept.append((order, value))
            elif direction != 0:
                rests.append((order, interval_of(value)))
        if not rests:
            return Expansion(tuple(kept))
        top = min(rests, key=_largest_first)[0]
        while kept and growth.compare(kept[-1][0], top) <= 0:
            order, value = kept.pop()
            rests.append((order, interval_of(value)))
        return Expansion(tuple(kept), ((top, self._sum_over(rests, top)),))

    def _scaled(self, u: Expansion, factor: Real, order: Growth = CONSTANT) -> Expansion:
        """`factor` is not zero."""
        return Expansion(
            tuple((growth.times(own, order), terms.multiply(factor, value)) for own, value in u.parts),
            tuple((growth.times(own, order), interval_of(factor) * interval) for own, interval in u.rests),
        )

    def _multiply(self, u: Expansion, v: Expansion) -> Expansion:
        parts = [(growth.times(a, b), terms.multiply(x, y)) for a, x in u.parts for b, y in v.parts]
        rests = [(growth.times(a, b), x * y) for a, x in u.rests for b, y in v.rests]
        for exact, rough in ((u, v), (v, u)):
            rests += [(growth.times(a, b), interval_of(x) * y) for b, y in rough.rests for a, x in exact.parts]
        return self._tidy(parts, rests)

    def _node(self, term: Term, args: list[Expansion | None]) -> Expansion:
        try:
            return self._by_expansion(term, args)
        except NotEnclosed:
            return _inside(intervals.combine(term, [self.range(arg) if arg else None for arg in args]))

    def _by_expansion(self, term: Term, args: list[Expansion | None]) -> Expansion:
        if term.op == "select" and args[0] and not args[0].rests:
            args = [args[1] if args[0].parts else args[2]]
        known = [arg for arg in (args[:1] if term.op == "test" else args) if arg]
        if len(known) < (1 if term.op == "test" else len(args)):
            raise NotEnclosed
        u, v = known[0], known[-1]
        match term.op:
            case "select" if len(known) == 1:
                return u
            case "test" if self.sign(u):
                return constant(fmpq(int(self.sign(u) < 0 and term.detail != "==")))
            case "test" if not u.parts and not u.rests:
                return constant(fmpq(int(term.detail != "<")))
            case "+":
                return self.add(*known)
            case "*":
                return self._multiply(u, v)
            case "/":
                return self._multiply(u, self._power(v, -ONE))
            case "^" if not is_free(term.args[1]):
                return self._power(u, term.args[1])
            case "^":
                return self._exp(self._multiply(v, self._log(u)))
            case "abs" if self.sign(u):
                return self._scaled(u, fmpq(self.sign(u)))
            case "max" | "min" if direction := self.sign(self.subtract(u, v)):
                return u if (direction > 0) == (term.op == "max") else v
            case "select" | "abs" | "max" | "min":
                return self._either(term.op, known[term.op == "select" :])
            case "floor" | "ceil" if _is_large(u):
                return self.add(u, _inside(intervals.spanning(*((-ONE, ZERO) if term.op == "floor" else (ZERO, ONE)))))
            case "floor" | "ceil":
                centre, step = _about_constant(u)
                if is_integer(centre) and abs(self.range(step)).high < 1 and (side := self.sign(step)):
                    return constant(centre + (min(side, 0) if term.op == "floor" else max(side, 0)))
            case "binomial" if _is_large(u):
                return self._binomial(u, v)
            case "gammainc" | "gammaincc" if _is_large(v) and not is_free(term.args[0]):
                beyond = self._gamma_tail(term.args[0], v)
                return beyond if term.op == "gammaincc" else self.subtract(constant(ONE), beyond)
        try:
            return self._function(term.op, u)
        except NotEnclosed:
            return self._linearised(term, known)

    def _either(self, op: str, choices: list[Expansion]) -> Expansion:
        """Whichever choice is taken at each point, it vanishes no more slowly than all of them."""
        if not all(terms.is_zero(self.limit(u)) for u in choices):
            raise NotEnclosed
        if not (orders := [(u.parts or u.rests)[0] for u in choices if u.parts or u.rests]):
            return constant(ZERO)
        top = min(orders, key=_largest_first)[0]
        sizes = [self._relative(u, top) for u in choices]
        return Expansion((), ((top, sizes[0].hull(sizes[1]) if op == "select" else ranges.apply(op, *sizes)),))

    def _binomial(self, n: Expansion, k: Expansion) -> Expansion:
        shifted = [self.add(u, constant(ONE)) for u in (n, k, self.subtract(n, k))]
        if any(self.sign(u) <= 0 for u in shifted):
            raise NotEnclosed
        top, first, second = [
            self._stirling("lgamma", u) if _is_large(u) else constant(_lgamma_of_constant(u)) for u in shifted
        ]
        return self._exp(self.subtract(top, self.add(first, second)))

    def _gamma_tail(self, shape: Real, u: Expansion) -> Expansion:
        """Γ(a, u)·u¹⁻ᵃ·exp(u) = ∫ (1 + s/u)ᵃ⁻¹·exp(−s) ds over s > 0, which lies between 1 and 1/(1 − (a − 1)/u)."""
        excess, one = terms.subtract(shape, ONE), interval_of(ONE)
        below = one - interval_of(excess) * self.range(u).reciprocal()
        if growth.known_sign(shape) <= 0 or self.sign(u) <= 0 or below.sign <= 0:
            raise NotEnclosed
        exponent = self.subtract(self._multiply(constant(excess), self._log(u)), u)
        density = self._exp(self.subtract(exponent, constant(terms.function("lgamma", shape))))
        return self._multiply(density, _inside(below.reciprocal().hull(one)))

    def _linearised(self, term: Term, args: list[Expansion]) -> Expansion:
        """Taylor's theorem to first order, for any primitive with one operand that moves."""
        place, *others = [place for place, x in enumerate(term.args) if is_free(x)]
        if others or term.op not in PRIMITIVES:
            raise NotEnclosed
        centre, step = _about_constant(args[place])
        if not terms.is_zero(self.limit(step)):
            raise NotEnclosed
        between = (interval_of(centre) + self.range(step).hull(interval_of(ZERO))).ball()
        value, slope, bend = first_order(term, place, centre, between)
        return self.add(
            constant(value), self._multiply(step, self.add(constant(slope), self._multiply(step, _inside(bend))))
        )

    def _function(self, name: str, u: Expansion) -> Expansion:
        large = _is_large(u)
        side = fmpq(self.sign(u) if large else 0)
        match name:
            case "exp":
                return self._exp(u)
            case "log":
                return self._log(u)
            case "sinh" | "cosh":
                down = self._scaled(self._exp(self._scaled(u, -ONE)), HALF if name == "cosh" else -HALF)
                return self.add(self._scaled(self._exp(u), HALF), down)
            case "tanh":
                denominator = self.add(self._exp(self._scaled(u, fmpq(2))), constant(ONE))
                return self.add(constant(ONE), self._scaled(self._power(denominator, -ONE), fmpq(-2)))
            case "tan":
                return self._multiply(self._function("sin", u), self._power(self._function("cos", u), -ONE))
            case "atan" if side:
                right_angle = constant(terms.multiply(side / 2, terms.pi()))
                return self.subtract(right_angle, self._function("atan", self._power(u, -ONE)))
            case "erf" if side:
                return self.subtract(constant(ONE), self._function("erfc", u))
            case "erfc" if side:
                beyond = self._gaussian_tail(self._scaled(u, side))
                return beyond if side > 0 else self.subtract(constant(fmpq(2)), beyond)
            case "erfc":
                return self.subtract(constant(ONE), self._function("erf", u))
            case "sin" | "cos" | "atan" | "erf" if not large:
                return self._analytic(name, u)
            case "lgamma" | "digamma" if self.sign(u) > 0:
                return self._stirling(name, u) if large else self._off_the_pole(name, u)
        raise NotEnclosed

    def _stirling(self, name: str, u: Expansion) -> Expansion:
        """For u > 0, the rest of either series is a share in [0, 1] of its next term (DLMF 5.11(ii))."""
        logarithm, inverse = self._log(u), self._power(u, -ONE)
        *exact, last = [
            fmpq.bernoulli(2 * k) / (2 * k * (1 if name == "digamma" else 2 * k - 1))
            for k in range(1, 2 + max(0, self.kept - 4) // 2)
        ]
        rest = self._multiply(inverse, _inside(intervals.spanning(*sorted((ZERO, last)))))
        for coefficient in reversed(exact):
            rest = self._multiply(inverse, self.add(constant(coefficient), self._multiply(inverse, rest)))
        if name == "digamma":
            return self.subtract(logarithm, self._multiply(inverse, self.add(constant(HALF), rest)))
        shift = terms.multiply(HALF, terms.function("log", terms.multiply(fmpq(2), terms.pi())))
        main = self._multiply(self.subtract(u, constant(HALF)), logarithm)
        return self.add(self.subtract(main, u), constant(shift), rest)

    def _off_the_pole(self, name: str, u: Expansion) -> Expansion:
        """By Γ(u) = Γ(u + 1)/u, for a positive u that comes down to 0."""
        if self.range(u).sign:
            raise NotEnclosed
        try:
            shifted = self._linearised(Term(name, (terms.variable("x"),)), [self.add(u, constant(ONE))])
        except NotEnclosed:
            shifted = _inside(ranges.function(name, self.range(u) + interval_of(ONE)))
        return self.subtract(shifted, self._log(u) if name == "lgamma" else self._power(u, -ONE))

    def _gaussian_tail(self, u: Expansion) -> Expansion:
        """For u > 0, erfc(u) = exp(−u²)/(u√π)·(1 − θ/(2u²)) with θ in [0, 1] (Abramowitz and Stegun 7.1.23–24)."""
        inverse = self._power(u, -ONE)
        correction = self._multiply(self._multiply(inverse, inverse), _inside(Interval(arb(-0.5), arb(0))))
        density = self._scaled(self._exp(self._scaled(self._multiply(u, u), -ONE)), terms.power(terms.pi(), -HALF))
        return self._multiply(self._multiply(density, inverse), self.add(constant(ONE), correction))

    def _power(self, u: Expansion, exponent: Real) -> Expansion:
        if is_integer(exponent) and 0 <= exponent <= 8:
            result = constant(ONE)
            for _ in range(int(exponent.p)):
                result = self._multiply(result, u)
            return result
        if self.sign(u) < 0 and is_integer(exponent):
            return self._scaled(self._power(self._scaled(u, -ONE), exponent), -ONE if exponent.p % 2 else ONE)
        order, scale, unit = self._factored(u)
        growth.known_sign(exponent)
        order = growth.raised(order, exponent) if sign(exponent) else CONSTANT
        return self._scaled(self._analytic("^", unit, exponent), terms.power(scale, exponent), order)

    def _log(self, u: Expansion) -> Expansion:
        order, scale, unit = self._factored(u)
        leading = Expansion(tuple((growth.of_scale(own), coefficient) for own, coefficient in order))
        return self.add(leading, constant(terms.function("log", scale)), self._analytic("log", unit))

    def _factored(self, u: Expansion) -> tuple[Growth, Real, Expansion]:
        """A positive u as a growth, times a positive number, times an expansion that starts with 1."""
        if self.sign(u) <= 0:
            raise NotEnclosed
        if not u.parts:
            return u.rests[0][0], ONE, Expansion((), ((CONSTANT, u.rests[0][1]),))
        order, scale = u.parts[0]
        if growth.known_sign(scale) <= 0:
            raise NotEnclosed
        small = self._scaled(Expansion(u.parts[1:], u.rests), terms.divide(ONE, scale), growth.raised(order, -ONE))
        return order, scale, Expansion(((CONSTANT, ONE), *small.parts), small.rests)

    def _exp(self, u: Expansion) -> Expansion:
        large = [part for part in u.parts if growth.trend(part[0]) > 0]
        if large and not growth.as_powers(large[0][0]) and growth.compare(large[0][0], _CUBE) > 0:
            # It is beyond every growth, so it is measured against exp(±x³).
            side = fmpq(growth.known_sign(large[0][1]))
            ratio = ranges.function("exp", self.range(self.subtract(u, Expansion(((_CUBE, side),)))))
            return Expansion((), ((((growth.as_scale(_CUBE), side),), ratio),))
        order = tuple((growth.as_scale(own), coefficient) for own, coefficient in large)
        for own, interval in u.rests:
            if growth.trend(own) > 0 and interval.low < 0 and interval.bounded and not interval.high.is_zero():
                most = growth.times(order, ((growth.as_scale(own), exact_rational(interval.high)),))
                if growth.trend(most) < 0:
                    return Expansion((), ((most, intervals.spanning(ZERO, ONE)),))
        return self._scaled(self._analytic("exp", Expansion(u.parts[len(large) :], u.rests)), ONE, order)

    def _analytic(self, name: str, u: Expansion, exponent: Real = None) -> Expansion:
        """Taylor's theorem about the constant term of a u that has no larger one."""
        centre, step = _about_constant(u)
        if not step.parts and not step.rests:
            return self.add(constant(exact_coefficients(name, centre, exponent, 1)[0]))
        reach = self.range(step)
        if growth.trend((step.parts or step.rests)[0][0]) >= 0 or not abs(reach).high < 0.5:
            whole = interval_of(centre) + reach
            return _inside(ranges.power(whole, interval_of(exponent)) if name == "^" else ranges.function(name, whole))
        count = self.kept if step.parts else 1
        between = (interval_of(centre) + reach.hull(interval_of(ZERO))).ball()
        result = _inside(coefficient_range(name, between, exponent, count))
        for coefficient in reversed(exact_coefficients(name, centre, exponent, count)):
            result = self.add(constant(coefficient), self._multiply(step, result))
        return result


def _is_large(u: Expansion) -> bool:
    return bool(u.parts) and growth.trend(u.parts[0][0]) > 0


def _lgamma_of_constant(u: Expansion) -> Real:
    centre, step = _about_constant(u)
    if step.parts or step.rests:
        raise NotEnclosed
    return terms.function("lgamma", centre)


def _about_constant(u: Expansion) -> tuple[Real, Expansion]:
    """Its leading term if that is a constant, or else 0; and the rest."""
    has_constant = bool(u.parts) and not u.parts[0][0]
    return u.parts[0][1] if has_constant else ZERO, Expansion(u.parts[has_constant:], u.rests)


def _inside(interval: Interval) -> Expansion:
    if interval.low == interval.high and interval.low.is_integer() and abs(interval.low) < 2**30:
        return constant(fmpq(interval.low.unique_fmpz()))
    return Expansion((), ((CONSTANT, interval),))
