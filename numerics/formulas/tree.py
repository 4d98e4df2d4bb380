"""The expression tree. It keeps a formula as written, so that x/x still needs x to be nonzero."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from functools import cache
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import Any, ClassVar

from flint import fmpz

from lemmata.numerics import limits
from lemmata.numerics.errors import InputError
from lemmata.numerics.primitives.binders import CALCULUS, REDUCTIONS


@dataclass(frozen=True, eq=False)
class Node:
    """Nodes compare by structure; `column` only serves error messages."""

    column: int = field(default=0, kw_only=True, compare=False, repr=False)
    free: frozenset[str] = field(init=False, compare=False, repr=False)
    depth: int = field(init=False, compare=False, repr=False)
    _key: tuple[Any, ...] = field(init=False, compare=False, repr=False)
    _hash: int = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        children = self.children
        depth = 1 + max([child.depth for child in children]) if children else 1
        if depth > limits.NESTING:
            raise InputError(f"the formula is nested deeper than the limit of {limits.NESTING} levels")
        kind: type = type(self)
        key = (kind, _compared_parts(kind)(self))
        self.__dict__.update(free=self._free(), depth=depth, _key=key, _hash=hash(key))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and self._hash == other._hash and self._key == other._key

    def __hash__(self) -> int:
        return self._hash

    @property
    def children(self) -> tuple[Node, ...]:
        return ()

    def rebuilt(self, change: Callable[[Node], Node]) -> Node:
        """The same node with `change` applied to each child."""
        return self

    def _free(self) -> frozenset[str]:
        return frozenset().union(*[child.free for child in self.children])


@cache
def _compared_parts(kind: type) -> Callable[[Node], Any]:
    return attrgetter(*[part.name for part in fields(kind) if part.compare])


@dataclass(frozen=True, eq=False)
class Number(Node):
    """A literal that is not negative. `text` is how it was written."""

    value: Fraction
    text: str = field(compare=False)


@dataclass(frozen=True, eq=False)
class Name(Node):
    name: str

    def _free(self) -> frozenset[str]:
        return frozenset({self.name})


@dataclass(frozen=True, eq=False)
class Compound(Node):
    args: tuple[Node, ...]

    @property
    def children(self) -> tuple[Node, ...]:
        return self.args

    def rebuilt(self, change: Callable[[Node], Node]) -> Node:
        return replace(self, args=tuple([change(arg) for arg in self.args]))


@dataclass(frozen=True, eq=False)
class Operation(Compound):
    """One of + - * / @ ^ neg and or not."""

    operator: str


@dataclass(frozen=True, eq=False)
class Relation(Compound):
    """A chain: args[0] operators[0] args[1] operators[1] …"""

    operators: tuple[str, ...]

    def links(self) -> list[Relation]:
        return [
            Relation(self.args[i : i + 2], (operator,), column=self.args[i].column)
            for i, operator in enumerate(self.operators)
        ]


@dataclass(frozen=True, eq=False)
class Call(Compound):
    name: str

    def _free(self) -> frozenset[str]:
        return super()._free() | {self.name}

    @property
    def comprehension(self) -> Loop | None:
        """What it runs over, as in sum(x[i] for i in 1..K)."""
        first = self.args[0]
        return first if len(self.args) == 1 and isinstance(first, Loop) and not first.bracketed else None

    def rebuilt(self, change: Callable[[Node], Node]) -> Node:
        args = tuple([change(arg) for arg in self.args])
        return replace(self, args=args) if self.comprehension else call(self.name, args, self.column)


@dataclass(frozen=True, eq=False)
class Grouped(Compound):
    """A call with a bar or a semicolon, such as I(X, Y; Z | W). `sizes` are those of the groups before the bar."""

    name: str
    sizes: tuple[int, ...]

    def _free(self) -> frozenset[str]:
        return super()._free() | {self.name}

    @property
    def groups(self) -> list[tuple[Node, ...]]:
        return [self.args[start:end] for start, end in pairwise(accumulate(self.sizes, initial=0))]

    @property
    def given(self) -> tuple[Node, ...]:
        return self.args[sum(self.sizes) :]


@dataclass(frozen=True, eq=False)
class Slice(Compound):
    """The subscript low..high."""


@dataclass(frozen=True, eq=False)
class Array(Compound):
    pass


@dataclass(frozen=True, eq=False)
class Index(Compound):
    """args[0] subscripted by the rest."""


@dataclass(frozen=True, eq=False)
class Binder(Compound):
    """The first `outer` args say where `variable` goes, and the others may mention it."""

    variable: str
    outer: ClassVar[int] = 2

    def _free(self) -> frozenset[str]:
        inner = frozenset().union(*(arg.free for arg in self.args[self.outer :])) - {self.variable}
        return inner.union(*(arg.free for arg in self.args[: self.outer]))


@dataclass(frozen=True, eq=False)
class Loop(Binder):
    """`body for variable in low..high if condition`; args are low, high, body and, if given, the condition.

    With `continued`, the body is the Loop of a second index of the same comprehension. A Loop is an array, unless it is
    all that a reduction takes; there, `bracketed` tells that it is an array all the same.
    """

    continued: bool = False
    bracketed: bool = False


@dataclass(frozen=True, eq=False)
class Solve(Binder):
    """infimum, supremum, root or integral; args are low, high and the body."""

    kind: str

    @property
    def as_call(self) -> Call:
        low, high, body = self.args
        return Call((body, Name(self.variable), low, high), self.kind, column=self.column)


@dataclass(frozen=True, eq=False)
class Limit(Binder):
    """args are the point and the body. `side` is 1 from above, −1 from below, and otherwise 0."""

    side: int = 0
    outer: ClassVar[int] = 1

    @property
    def as_call(self) -> Call:
        point, body = self.args
        side = [number(self.side)] * bool(self.side)
        return Call((body, Name(self.variable), point, *side), "limit", column=self.column)


@dataclass(frozen=True, eq=False)
class Derivative(Binder):
    """args are the point and the body. As written, the point is what the variable's name means outside."""

    outer: ClassVar[int] = 1

    @property
    def as_call(self) -> Call:
        node = self.as_written
        return node.as_call if isinstance(node, Limit) else Call(node.args[::-1], "derivative", column=self.column)

    @property
    def as_written(self) -> Derivative | Limit:
        """Once a value has been put in for the point, the language can only write a limit of difference quotients."""
        point, body = self.args
        if isinstance(point, Name) and point.name not in body.free - {self.variable}:
            return replace(self, args=(point, substitute(body, {self.variable: point})), variable=point.name)
        return self.as_limit

    @property
    def as_limit(self) -> Limit:
        """No definition moves with its variable, whatever the point is."""
        (point, body), name = self.args, self.variable
        while name in self.free:
            name += "_"
        near, at = (substitute(body, {self.variable: place}) for place in (Name(name), point))
        quotient = Operation((Operation((near, at), "-"), Operation((Name(name), point), "-")), "/")
        return Limit((point, quotient), name, column=self.column)


@dataclass(frozen=True, eq=False)
class Region(Compound):
    """An interval of reals, or the arrays with entries in it. args are its ends, and then the sizes."""

    low_closed: bool
    high_closed: bool


@dataclass(frozen=True, eq=False)
class Quantified(Binder):
    """`all` or `any` over a Region or domain(f). args are that, the body and, if given, the condition."""

    kind: str
    outer: ClassVar[int] = 1


def call(name: str, args: tuple[Node, ...], column: int = 0) -> Call:
    """Of values. An array among them stays an array."""
    if len(args) == 1 and isinstance(args[0], Loop) and (name in REDUCTIONS or name == "mean"):
        args = (replace(args[0], bracketed=True),)
    return Call(args, name, column=column)


def conjuncts(node: Node) -> list[Node]:
    """The links of a chain and the parts of an `and`."""
    if isinstance(node, Operation) and node.operator == "and":
        return [part for arg in node.args for part in conjuncts(arg)]
    return list(node.links()) if isinstance(node, Relation) else [node]


def number(value: Fraction | int) -> Node:
    """The tree of any rational."""
    value = Fraction(value)
    top: Node = Number(Fraction(abs(value.numerator)), integer_text(abs(value.numerator)))
    if value < 0:
        top = Operation((top,), "neg")
    return top if value.denominator == 1 else Operation((top, number(value.denominator)), "/")


def integer_text(value: int) -> str:
    """Decimal digits, without Python's limit of 4300, and with a long run of zeros as an exponent."""
    text = str(fmpz(value))
    kept = text.rstrip("0")
    return f"{kept}e{len(text) - len(kept)}" if len(text) - len(kept) > 45 else text


def walk(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(node.children))


def substitute(node: Node, values: Mapping[str, Node]) -> Node:
    """Replace free names, renaming an index that would capture one."""
    values = {name: value for name, value in values.items() if name in node.free}
    if not values:
        return node
    if isinstance(node, Name):
        return values[node.name]
    if isinstance(node, Binder):
        taken = node.free.union(*(value.free for value in values.values()))
        variable = node.variable
        while variable in taken:
            variable += "_"
        inner = {**values, node.variable: Name(variable)}
        args = [substitute(arg, values if place < node.outer else inner) for place, arg in enumerate(node.args)]
        return replace(node, args=tuple(args), variable=variable)
    return node.rebuilt(lambda child: substitute(child, values))


def with_calls_of(names: frozenset[str], node: Node) -> Node:
    """A user's own `integral`, `limit` or `derivative` hides the built-in one, and binds nothing."""
    if names.isdisjoint(CALCULUS):
        return node
    if isinstance(node, Solve | Limit | Derivative) and node.as_call.name in names & CALCULUS.keys():
        node = node.as_call
    return node.rebuilt(lambda child: with_calls_of(names, child))
