"""An interval, cut at the exact points where a term changes its branch or may be singular."""

from __future__ import annotations

from contextlib import suppress
from functools import cmp_to_key
from itertools import pairwise
from typing import NamedTuple

from flint import arb, ctx, fmpq

from lemmata.numerics.analysis.monomials import calculate, polynomial
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.balls import operand_ball
from lemmata.numerics.exact.operations import apply, replaced, substitute
from lemmata.numerics.exact.signs import compare, sign
from lemmata.numerics.exact.terms import HALF, ONE, ZERO, Failure, Infinity, Real, Term, is_free
from lemmata.numerics.primitives.interval import Interval
from lemmata.numerics.ranges.intervals import Ranges

KINKS = frozenset({"test", "abs", "max", "min", "select"})
_MOST_POINTS, _MOST_STRETCHES = 64, 200


class Stretch(NamedTuple):
    """On the open interval, the body equals the one that was cut."""

    body: Real
    low: Real
    high: Real


class _NotSolved(Exception):
    pass


def operand_of(kink: Term) -> Real:
    """What its branch depends on, by its sign."""
    return apply("-", kink.args, extended=False) if kink.op in ("max", "min") else kink.args[0]


def branch(kink: Term, direction: int) -> Real:
    """What it is where its operand has that sign."""
    match kink.op:
        case "test":
            return fmpq((direction < 0 and kink.detail != "==") or (direction == 0 and kink.detail != "<"))
        case "abs":
            return terms.negate(kink.args[0]) if direction < 0 else kink.args[0]
        case "select":
            return kink.args[1 if direction else 2]
    return kink.args[(direction > 0) != (kink.op == "max")]


def stretches(whole: Stretch, name: str, extended: bool, only_fixed: bool) -> list[Stretch]:
    """With `only_fixed`, no cut is at a point that an algorithm gives, such as one that moves with a parameter."""
    done, pending = list[Stretch](), [whole]
    while pending:
        cutter = _Cutter(pending.pop(), name, extended, only_fixed)
        body = replaced(cutter.stretch.body, cutter.resolved, extended)
        if cutter.points and len(done) + len(pending) < _MOST_STRETCHES:
            ends = [cutter.stretch.low, *cutter.points, cutter.stretch.high]
            pending += reversed([Stretch(body, low, high) for low, high in pairwise(ends)])
        else:
            done.append(cutter.stretch._replace(body=body))
    return done


class _Cutter:
    """Replaces each kink that keeps to one branch on the stretch, and finds the `points` of the first that does not."""

    def __init__(self, stretch: Stretch, name: str, extended: bool, only_fixed: bool) -> None:
        self.stretch, self.name, self.extended, self.only_fixed = stretch, name, extended, only_fixed
        self.points: list[Real] = []

    def resolved(self, term: Term) -> Real | None:
        with suppress(_NotSolved):
            if term.op in KINKS - {"select"}:
                operand = operand_of(term)
                if (
                    self._is_clear(self._solutions(operand, ZERO))
                    and (found := sign(self._sample(operand))) is not None
                ):
                    return branch(term, found)
            elif term.op in ("floor", "ceil"):
                if self._is_clear(self._multiples(term.args[0], ONE, ZERO)):
                    return self._sample(term)
            elif term.op == "tan":
                self._is_clear(self._multiples(term.args[0], terms.pi(), HALF))
            elif term.op in ("/", "log") or (term.op == "^" and not _is_whole_power(term)):
                self._is_clear(self._solutions(term.args[term.op == "/"], ZERO))
        return None

    def _is_clear(self, points: list[Real]) -> bool:
        """Whether none of them is inside."""
        inside: list[Real] = []
        for point in points:
            if _order(self.stretch.low, point) < 0 < _order(self.stretch.high, point):
                inside += [point] if all(_order(point, other) for other in inside) else []
        if self.only_fixed and any(type(point) is Term and point.costly for point in inside):
            raise _NotSolved
        self.points = self.points or sorted(inside, key=cmp_to_key(_order))
        return not inside

    def _sample(self, x: Real) -> Real:
        _, low, high = self.stretch
        if type(low) is Infinity:
            point = ZERO if type(high) is Infinity else terms.add(high, -ONE)
        else:
            point = terms.add(low, ONE) if type(high) is Infinity else terms.multiply(HALF, terms.add(low, high))
        return _finite(substitute(x, {self.name: point}, self.extended))

    def _solutions(self, x: Real, level: Real) -> list[Real]:
        """Points between which x is undefined throughout, or is continuous and always or never at the level."""
        if not is_free(x):
            _finite(x)
            return []
        if (coefficients := polynomial(x, self.name)) and len(coefficients) <= 3:
            return _roots(terms.subtract(coefficients[0], level), *coefficients[1:])
        moving = [arg for arg in x.args if is_free(arg)]
        fixed = [_finite(arg) for arg in x.args if not is_free(arg)]
        names, is_at_zero, inner = {"y": level, "c": terms.total(fixed)}, _sign(level) == 0, moving[0]

        def through(*formulas: str) -> list[Real]:
            return [point for text in formulas for point in self._solutions(inner, _finite(calculate(text, names)))]

        match x.op:
            case "+" if len(moving) == 1:
                return through("y - c")
            case "*" | "/" if is_at_zero:
                return [point for arg in moving for point in self._solutions(arg, ZERO)]
            case "*" if fixed:
                return through("y/c")
            case "/" if fixed and inner is x.args[1]:
                return through("0", "c/y")
            case "exp":
                return through("log(y)" if _sign(level) > 0 else "0")
            case "log":
                return through("0", "exp(y)")
            case "^" if fixed and inner is x.args[0]:
                return through("0") if is_at_zero else through("0", "abs(y)^(1/c)", "-abs(y)^(1/c)")
            case "sin" | "cos" if is_at_zero:
                return self._multiples(inner, terms.pi(), HALF if x.op == "cos" else ZERO)
        raise _NotSolved

    def _multiples(self, x: Term, period: Real, phase: fmpq) -> list[Real]:
        """The solutions for each level (j + phase)·period."""
        with ctx.workprec(128):
            whole = Interval.between(operand_ball(self.stretch.low), operand_ball(self.stretch.high))
            reach = Ranges(terms.in_order([x]), {self.name: whole})[x]
            if not reach or not reach.bounded:
                raise _NotSolved
            low, high = [(end / operand_ball(period)).mid() for end in (reach.low, reach.high)]
            if not (high - low < _MOST_POINTS and abs(low) < arb(2**60)):
                raise _NotSolved
            first, last = int(low.floor().unique_fmpz()) - 1, int(high.ceil().unique_fmpz())
        levels = [terms.multiply(j + phase, period) for j in range(first, last + 1)]
        return [point for level in levels for point in self._solutions(x, level)]


def _is_whole_power(term: Term) -> bool:
    return terms.is_integer(term.args[1]) and term.args[1] >= 0


def _roots(c: Real, b: Real = ZERO, a: Real = ZERO) -> list[Real]:
    names = {"a": a, "b": b, "c": c}
    if not _sign(a):
        return [calculate("-c/b", names)] if _sign(b) else []
    names["m"] = calculate("-b/(2*a)", names)
    names["d"] = calculate("m^2 + (-c)/a", names)
    return [] if _sign(names["d"]) < 0 else [_finite(calculate(f"m {op} sqrt(d)", names)) for op in "+-"]


def _finite(x: Real) -> Real:
    if isinstance(x, Failure | Infinity):
        raise _NotSolved
    return x


def _order(a: Real, b: Real) -> int:
    if (found := compare(a, b)) is None:
        raise _NotSolved
    return found


def _sign(x: Real) -> int:
    return _order(x, ZERO)
