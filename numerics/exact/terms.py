"""Real numbers as rationals or as terms over them.

The constructors here only build. They take operands that are finite and inside the domain: operations.py checks that.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Protocol, TypeAlias

from flint import arb, arb_series, fmpq

from lemmata.numerics.primitives.functions import PRIMITIVES
from lemmata.numerics.primitives.interval import Interval
from lemmata.numerics.primitives.record import NO_BOUND_ON_BITS

# Past this size a rational is left as a term, which balls evaluate quickly.
RATIONAL_BITS = 400_000
ZERO, ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
_NO_VARIABLES: frozenset[str] = frozenset()
_MOST_BITS = {name: record.most_bits for name, record in PRIMITIVES.items()}


class Enclosable(Protocol):
    """A number that only an algorithm can give, such as an infimum."""

    def ball(self, precision: int) -> arb: ...


class Nested(Protocol):
    """A function that only an algorithm can give, such as an integral with parameters. Its term is "nested"."""

    def at(self, args: Sequence[Real]) -> Real:
        """At finite numbers."""

    def ball(self, args: Sequence[arb]) -> arb:
        """Finite only if it is defined on the whole of the balls."""

    def range(self, args: Sequence[Interval]) -> Interval:
        """Raises NotEnclosed unless it is defined and finite on the whole of the intervals."""

    def series(self, args: Sequence[arb_series]) -> arb_series:
        """Raises NotEnclosed unless it is smooth on the whole of the constant terms."""

    def slope(self, place: int) -> Nested:
        """Its partial derivative, which has a value only where all of them are continuous."""


class Term:
    """An operation on Reals. One with `free` variables stands for a function, which may be undefined in places."""

    __slots__ = ("args", "ball", "costly", "detail", "free", "most_bits", "op", "precision", "simpler")

    def __init__(self, op: str, args: tuple[Real, ...] = (), detail: Any = None) -> None:
        self.op, self.args, self.detail = op, args, detail
        self.free = frozenset({detail}) if op == "variable" else _NO_VARIABLES
        self.costly = op in ("leaf", "nested")
        self.most_bits = _MOST_BITS.get(op, NO_BOUND_ON_BITS)
        for arg in args:
            if type(arg) is Term:
                if arg.free:
                    self.free = self.free | arg.free
                self.costly = self.costly or arg.costly
                if arg.most_bits < self.most_bits:
                    self.most_bits = arg.most_bits
        self.precision = 0
        self.ball: arb = None
        # An equal number that is better to evaluate, once one is known.
        self.simpler: Real = None


@dataclass(frozen=True)
class Infinity:
    sign: int


@dataclass(frozen=True)
class Failure:
    """Stands where a number should be, and spreads to all that is computed from it. `cases` may discard it."""

    reason: str
    place: str = ""

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}" if self.place else self.reason


class Undefined(Failure):
    """Certainly no number."""


class Unknown(Failure):
    """Not known to be a number."""


class PastLimit(Unknown):
    """Not computed, because a stated limit forbids it."""


# fmpq | Term | Infinity | Failure. Such values fill numpy object arrays, where no checker can follow them.
Real: TypeAlias = Any

INFINITY, MINUS_INFINITY = Infinity(1), Infinity(-1)


# Made anew each time: a shared term would carry its ball from one search into the next, and change the next one's cost.
def pi() -> Term:
    return Term("pi")


def euler() -> Term:
    return Term("exp", (ONE,))


def rational(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def constant(value: Fraction | str) -> Real:
    """A rational, "pi", "E" or "inf"."""
    return {"pi": pi, "E": euler, "inf": lambda: INFINITY}[value]() if isinstance(value, str) else rational(value)


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def variable(name: str) -> Term:
    return Term("variable", detail=name)


def leaf(number: Enclosable) -> Term:
    return Term("leaf", detail=number)


def named(x: Real, formula: str) -> Term:
    """x, with a formula to print for it."""
    return Term("named", (x,), formula)


def is_free(x: Real) -> bool:
    return type(x) is Term and bool(x.free)


def depends_on(x: Real, name: str) -> bool:
    return type(x) is Term and name in x.free


def is_zero(x: Real) -> bool:
    """Whether x is the rational 0. A term that equals 0 is not recognised: ask `sign`."""
    return type(x) is fmpq and not x


def is_integer(x: Real) -> bool:
    return type(x) is fmpq and x.q == 1


def total(items: Iterable[Real]) -> Real:
    constant, rest = ZERO, []
    for item in items:
        if type(item) is not fmpq:
            rest.append(item)
        elif constant.height_bits() > RATIONAL_BITS:
            rest.append(constant)
            constant = item
        else:
            constant += item
    if constant or not rest:
        rest.insert(0, constant)
    return rest[0] if len(rest) == 1 else Term("+", tuple(rest))


def add(a: Real, b: Real) -> Real:
    return total((a, b))


def negate(x: Real) -> Real:
    return Infinity(-x.sign) if type(x) is Infinity else multiply(-ONE, x)


def subtract(a: Real, b: Real) -> Real:
    return ZERO if a is b and not is_free(a) else total((a, negate(b)))


def multiply(a: Real, b: Real) -> Real:
    if type(b) is fmpq:
        a, b = b, a
    if type(a) is fmpq:
        if type(b) is fmpq and a.height_bits() + b.height_bits() <= RATIONAL_BITS:
            return a * b
        if a == 1:
            return b
        if not a and not is_free(b):  # 0·f(t) is kept: it is undefined wherever f is.
            return ZERO
    return Term("*", (a, b))


def divide(a: Real, b: Real) -> Real:
    if type(b) is fmpq and b:
        return multiply(1 / b, a)
    return ZERO if is_zero(a) and not is_free(b) else Term("/", (a, b))


def power(base: Real, exponent: Real) -> Real:
    if type(exponent) is fmpq:
        if exponent == 1:
            return base
        if not exponent and not is_free(base):
            return ONE
        if type(base) is fmpq and base.height_bits() * abs(exponent.p) <= RATIONAL_BITS:
            root = base if exponent.q == 1 else _exact_root(base, int(exponent.q))
            if root is not None:
                return root ** int(exponent.p)
    if type(base) is fmpq and base == 1 and not is_free(exponent):
        return ONE
    return Term("^", (base, exponent))


def _exact_root(x: fmpq, degree: int) -> fmpq | None:
    if x < 0 or degree > x.height_bits():
        return None
    root = fmpq(x.p.root(degree), x.q.root(degree))
    return root if root**degree == x else None


def function(name: str, x: Real) -> Real:
    """A primitive of one argument."""
    if type(x) is fmpq:
        if isinstance(value := PRIMITIVES[name].exact(x), int):
            return fmpq(value)
    elif name == "log" and x.op == "exp":
        return x.args[0]
    return Term(name, (x,))


def in_order(roots: Iterable[Real]) -> list[Term]:
    """The subterms that have free variables, each after its operands."""
    order: list[Term] = []
    seen: set[int] = set()
    pending = [(root, False) for root in roots]
    while pending:
        term, operands_done = pending.pop()
        if operands_done:
            order.append(term)
        elif is_free(term) and id(term) not in seen:
            seen.add(id(term))
            pending.append((term, True))
            pending.extend((arg, False) for arg in term.args)
    return order
