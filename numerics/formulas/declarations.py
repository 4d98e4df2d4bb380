"""What `for` and `let` declare."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from lemmata.numerics.formulas.tree import Node

# The one size that every bare `simplex` of a claim shares. No user can type this name.
SHARED_SIZE = "#size"
# The end that a range such as "x > 0" leaves out. Unlike inf, no declaration can hide it.
UNBOUNDED = "#inf"
# A syntax tree, or what it resolves to.
Formula = TypeVar("Formula")
Other = TypeVar("Other")


@dataclass(frozen=True)
class Interval(Generic[Formula]):
    low: Formula
    high: Formula
    low_closed: bool
    high_closed: bool
    integer: bool = False


@dataclass(frozen=True)
class Simplex:
    """The last `axes` axes hold a distribution: 1 for a law or a channel, 2 for a joint law."""

    axes: int
    positive: bool


@dataclass(frozen=True)
class Variable(Generic[Formula]):
    name: str
    domain: Interval[Formula] | Simplex
    shape: tuple[Formula, ...] = ()
    is_random: bool = False

    @property
    def formulas(self) -> tuple[Formula, ...]:
        """Everything that must be known before this variable can be given a value."""
        ends = (self.domain.low, self.domain.high) if isinstance(self.domain, Interval) else ()
        return (*ends, *self.shape)

    def mapped(self, change: Callable[[Formula], Other]) -> Variable[Other]:
        domain, shape = self.domain, tuple(map(change, self.shape))
        if isinstance(domain, Simplex):
            return Variable(self.name, domain, shape, self.is_random)
        ends = change(domain.low), change(domain.high)
        interval = Interval(*ends, domain.low_closed, domain.high_closed, domain.integer)
        return Variable(self.name, interval, shape, self.is_random)


@dataclass(frozen=True)
class Function(Generic[Formula]):
    """`name: source -> target`. The two say where an argument and a value lie, and have the function's name."""

    name: str
    source: Variable[Formula]
    target: Variable[Formula]

    @property
    def formulas(self) -> tuple[Formula, ...]:
        return *self.source.formulas, *self.target.formulas

    @property
    def shape(self) -> tuple[Formula, ...]:
        """Every size in it."""
        return *self.source.shape, *self.target.shape

    def mapped(self, change: Callable[[Formula], Other]) -> Function[Other]:
        return Function(self.name, self.source.mapped(change), self.target.mapped(change))


@dataclass(frozen=True)
class Distributed:
    """`random name ~ law(formulas)`."""

    name: str
    law: str
    formulas: tuple[Node, ...]


@dataclass(frozen=True)
class Definition:
    """`name = body`, or `name(parameters) = body given requirements`."""

    name: str
    parameters: tuple[str, ...] | None
    body: Node
    requirements: tuple[Node, ...] = ()

    @cached_property
    def mentioned(self) -> frozenset[str]:
        return self.body.free.union(*(node.free for node in self.requirements)) - set(self.parameters or ())


@dataclass(frozen=True)
class Subscript:
    """In `w[t+1, 3]`, the subscripts are (t, 1) and (None, 3)."""

    index: str | None
    offset: int


@dataclass(frozen=True)
class Clause:
    """One line of an indexed definition, such as `w[t+1, i] = w[t, i]*exp(-l[t, i])`."""

    name: str
    subscripts: tuple[Subscript, ...]
    body: Node

    @property
    def fixed(self) -> tuple[int | None, ...]:
        """The subscripts that are numbers."""
        return tuple(None if subscript.index else subscript.offset for subscript in self.subscripts)

    @property
    def indices(self) -> frozenset[str]:
        return frozenset(subscript.index for subscript in self.subscripts if subscript.index)


@dataclass(frozen=True)
class Recurrence:
    name: str
    clauses: tuple[Clause, ...]

    @property
    def rank(self) -> int:
        return len(self.clauses[0].subscripts)

    @cached_property
    def mentioned(self) -> frozenset[str]:
        return frozenset().union(*(clause.body.free - clause.indices for clause in self.clauses))


Declaration = Variable | Function | Distributed
