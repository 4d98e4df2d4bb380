"""All that is known of one function. Each arithmetic reads the fields that it needs."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, reduce
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from flint import arb, arb_series, fmpq

from lemmata.numerics.formulas.parse import parse_formula
from lemmata.numerics.formulas.tree import Call, Name, Node, Number, Operation, Relation
from lemmata.numerics.primitives.interval import Interval, by_ball

T = TypeVar("T")
NO_BOUND_ON_BITS = 2**62
# An array namespace, with `special(name, *args)` for the functions of scipy.special; and an array of it, of float64.
Namespace = Any
Array = Any
Exact: TypeAlias = fmpq | int | str | tuple[str, fmpq] | None


@dataclass(frozen=True)
class Function:
    """It has a `formula`, from which its certified values and its proofs follow, or else it is a primitive with a
    `ball`. Texts are formulas of the language in the parameters of `signature`.
    """

    signature: str
    formula: str = ""
    # Where it has a value, which may be infinite at an edge. Without one, that is everywhere.
    domain: str = ""
    # For parameters that may be left out.
    defaults: Mapping[str, int] = field(default_factory=dict)

    # Encloses the value on balls that lie in the domain. Its work is `cost` times that of exp.
    ball: Callable[..., arb] | None = None
    cost: int = 1
    # The precision past which a ball is so slow that a tie is better left undecided.
    most_bits: int = NO_BOUND_ON_BITS
    # From `ball` and intervals that lie in the domain, an interval that holds the values. `image` always does.
    range: Callable[..., Interval] = by_ball
    image: tuple[float, float] = (-math.inf, math.inf)
    # Values where a condition holds: at an edge of the domain, or at infinity.
    edges: Mapping[str, str] = field(default_factory=dict)
    # At rational arguments, its value if that is short: a rational, a formula, or a formula and the rational r in it.
    exact: Callable[..., Exact] = lambda *_: None
    # By each parameter, with `value` for the function's own; None where there is no formula. They hold where `smooth`.
    derivative: tuple[str | None, ...] = ()
    smooth: str = ""
    # Its power series in the first parameter, given balls for the others. Otherwise the derivative's is integrated.
    series: Callable[..., arb_series] | None = None

    # The name in the array standard, or stable code that takes a namespace and arrays that lie in the domain.
    array: str | Callable[..., Array] | None = None
    # Stands in for `derivative` on arrays, where that would lose its digits. It may be an approximation.
    array_derivative: tuple[str, ...] = ()
    # For differences by a parameter x that has no derivative: a distance over which the function is smooth in x.
    room: str = "min(x, sqrt(x))"
    # A formula in SymPy's functions. Without one, `formula` is written out.
    sympy: str = ""
    # Calls in SymPy's functions other than that one, with their formulas here.
    from_sympy: Mapping[str, str] = field(default_factory=dict)
    # Its LaTeX command, if it is not written with \operatorname.
    latex: str = ""
    # What other libraries and papers call it.
    aliases: tuple[str, ...] = ()

    @cached_property
    def name(self) -> str:
        return self.signature.partition("(")[0]

    @property
    def is_costly(self) -> bool:
        """Whether floats are better than balls where only a guess is needed."""
        return self.cost >= 100

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        return tuple(self.signature.removesuffix(")").partition("(")[2].split(", "))

    def defined_as(self, formula: str) -> str:
        return f"{self.signature} = {formula}" + (f" given {self.domain}" if self.domain else "")

    def named(self, args: Sequence[T]) -> dict[str, T]:
        return dict(zip(self.parameters, args))


def one_value(point: int, value: int) -> Callable[[fmpq], int | None]:
    """An `exact` for a function that is rational at one rational."""
    return lambda x: value if x == point else None


def scipy(name: str) -> Callable[..., Array]:
    """An `array` for a function that scipy.special has."""
    return lambda xp, *args: xp.special(name, *args)


def limits(low: str, high: str) -> dict[str, str]:
    """The `edges` of a function of x that has a limit at each infinity."""
    return {"x == -inf": low, "x == inf": high}


class Calculator(NamedTuple, Generic[T]):
    """Evaluates the formulas of records in one arithmetic. A condition is 1 or 0."""

    apply: Callable[..., T]
    constant: Callable[[Fraction | str], T]

    def __call__(self, formula: str, names: Mapping[str, T]) -> T:
        return self.value(parse_formula(formula), names)

    def value(self, node: Node, names: Mapping[str, T]) -> T:
        args = [self.value(child, names) for child in node.children]
        match node:
            case Number(value):
                return self.constant(value)
            case Name(name):
                return names[name] if name in names else self.constant(name)
            case Relation(_, operators):
                return reduce(self._both, map(self._compared, operators, args, args[1:]))
            case Operation(_, "and"):
                return self._both(*args)
            case Operation(_, "or"):
                return self.apply("select", args[0], self.constant(Fraction(1)), args[1])
            case Call(_, "cases"):
                return self.apply("select", *args)
            case Operation(_, name) | Call(_, name):
                return self.apply(name, *args)
        raise TypeError(node)

    def _both(self, a: T, b: T) -> T:
        return self.apply("select", a, b, self.constant(Fraction(0)))

    def _compared(self, operator: str, a: T, b: T) -> T:
        if operator == "!=":
            return self.apply("-", self.constant(Fraction(1)), self.apply("==", a, b))
        return self.apply(operator.replace(">", "<"), *((b, a) if ">" in operator else (a, b)))
