"""Formulas whose symbols are not declared: the claim language's tree, with a few more kinds of node.

An atom is a part that arithmetic does not look into: a symbol, with its subscripts and arguments, or what is unread.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache, reduce
from typing import ClassVar, TypeGuard

from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import (
    Binder,
    Call,
    Compound,
    Grouped,
    Index,
    Loop,
    Name,
    Node,
    Operation,
    Region,
    Relation,
    number,
)

ZERO, ONE = number(0), number(1)
CACHED_NODES = 50_000


@dataclass(frozen=True, eq=False)
class Constant(Node):
    """E, pi or inf. No symbol of the paper can hide one."""

    name: str


@dataclass(frozen=True, eq=False)
class Applied(Compound):
    """args[0] at the others. `separators` keeps f(a, b) apart from f(a | b)."""

    separators: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Unknown(Compound):
    """What could not be read. `form` is its LaTeX, with #0, #1, … for the letters in it, which are the args.

    `glyphs` has the LaTeX in which each name was written. A semicolon may end the number of a letter.
    """

    form: str
    glyphs: tuple[tuple[str, str], ...] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True, eq=False)
class Mean(Compound):
    """E, P or Var of args[0]. The other args are its subscript, if `has_subscript`, and what it is given."""

    kind: str
    has_subscript: bool = False


@dataclass(frozen=True, eq=False)
class Span(Compound):
    """The set of integers from args[0] to args[1]."""


@dataclass(frozen=True, eq=False)
class Measured(Compound):
    """The set args[0] with the measure args[1]."""


@dataclass(frozen=True, eq=False)
class Position(Compound):
    """Where the member args[0] stands in the set args[1]."""


@dataclass(frozen=True, eq=False)
class Over(Binder):
    """A sum, prod, integral, max, min, argmax, argmin, all, any or E. args are the set, the body, and perhaps a test.

    The set of an E is a law, and that of an integral is a Measured.
    """

    kind: str
    outer: ClassVar[int] = 1


@dataclass(frozen=True, eq=False)
class Property(Compound):
    """What words or a membership say of args[0], such as "convex" or "vector". Other args are its parameters."""

    name: str


# The set of a sum that names none, and of a "for all" that names none.
ANY_SET = Unknown((), "all values")
# The form of the Unknown for X_1, …, X_n.
RUN = "(#0, …, #1)"
LEBESGUE = Unknown((), "Lebesgue")
# Calls that only these formulas have. The last argument of another norm or inner product is its subscript, if any.
GRADIENT, TRANSPOSE, OTHER_NORM, OTHER_DOT, EVENT = "∇", "transpose", "‖‖", "⟨⟩", "event"


@dataclass(frozen=True)
class Place:
    """A part of a formula, with the binders round it, outermost first."""

    node: Node
    binders: tuple[Binder, ...] = ()

    @property
    def bound(self) -> frozenset[str]:
        """The variables of those binders that it mentions."""
        return names(self.node) & {binder.variable for binder in self.binders}


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Letters that are raised to a power such as t, where another would have an index above.
RATES = words("q r rho gamma lambda beta alpha")


def factors_of(node: Node) -> list[Node]:
    if isinstance(node, Operation) and node.operator == "*":
        return [factor for part in node.args for factor in factors_of(part)]
    return [node]


def is_atom(node: Node) -> bool:
    return isinstance(node, Name | Index | Applied | Unknown)


@lru_cache(CACHED_NODES)
def names(node: Node) -> frozenset[str]:
    """The paper's symbols in it. Unlike `free`, this leaves out the names of built-in functions."""
    if isinstance(node, Name):
        return frozenset({node.name})
    parts = [names(child) for child in node.children]
    if isinstance(node, Binder):
        parts[node.outer :] = [part - {node.variable} for part in parts[node.outer :]]
    return frozenset().union(*parts)


def names_of(nodes: Iterable[Node]) -> frozenset[str]:
    return frozenset().union(*map(names, nodes))


def head(node: Node) -> Node:
    """x of x[t], and f of ∇f(x)."""
    while isinstance(node, Index | Applied) or (isinstance(node, Call) and node.name == GRADIENT):
        node = node.args[0]
    return node


def head_name(node: Node) -> str | None:
    symbol = head(node)
    return symbol.name if isinstance(symbol, Name) else None


def places(node: Node, binders: tuple[Binder, ...] = (), within_atoms: bool = False) -> Iterator[Place]:
    """Every part, outermost first. With `within_atoms`, the arguments of functions too."""
    yield Place(node, binders)
    if isinstance(node, Binder):
        for position, child in enumerate(node.args):
            if position >= node.outer:
                yield from places(child, (*binders, node), within_atoms)
            elif isinstance(child, Span) or not isinstance(node, Over):
                yield from places(child, binders, within_atoms)
    elif isinstance(node, Mean):
        yield from places(node.args[0], binders, within_atoms)
    elif not is_atom(node) or (within_atoms and isinstance(node, Applied)):
        for child in node.children[1:] if isinstance(node, Applied) else node.children:
            yield from places(child, binders, within_atoms)


@lru_cache(CACHED_NODES)
def atoms(node: Node, within_atoms: bool = False) -> tuple[Place, ...]:
    """An index that counts is no atom."""
    return tuple(place for place in places(node, (), within_atoms) if is_atom(place.node) and not _is_counter(place))


def _is_counter(place: Place) -> bool:
    counters = [binder.variable for binder in place.binders if not isinstance(binder, Over) or is_counted(binder)]
    return isinstance(place.node, Name) and place.node.name in counters


def is_bare(where: Node) -> bool:
    """Whether a set is all the values that some letter takes."""
    return isinstance(where, Unknown) and where.form.startswith(ANY_SET.form)


def is_counted(binder: Binder) -> bool:
    return isinstance(binder.args[0], Span)


def relation(left: Node, operator: str, right: Node) -> Relation:
    return Relation((left, right), (operator,))


def is_member(member: Node, where: Node) -> Node:
    """As an event."""
    return Call((Unknown((member, where), "#0 in #1"),), EVENT)


def is_call(node: Node, *called: str) -> TypeGuard[Call]:
    return isinstance(node, Call) and node.name in called


def joined(operator: str, parts: Iterable[Node]) -> Node:
    return reduce(lambda a, b: Operation((a, b), operator), parts)


def shown(node: Node) -> str:
    """For people. It is the claim language wherever that has the words."""
    return to_text(_printable(node))


def plain_range(text: str) -> str:
    """reals^d for (-inf, inf)^(d)."""
    if text.endswith(" integer"):
        return text
    return re.sub(r"\^\((\w+)\)$", r"^\1", text.replace("(-inf, inf)", "reals"))


def _with_letters(form: str, letters: list[str]) -> str:
    """A space parts a letter from a command before it."""
    text = ""
    for place, piece in enumerate(re.split(r"#(\d+);?", form)):
        piece = letters[int(piece)] if place % 2 else piece
        if piece[:1].isalpha() and re.search(r"\\[A-Za-z]+$", text):
            text += " "
        text += piece
    return text


def _printable(node: Node) -> Node:
    parts = tuple(map(_printable, node.children))
    match node:
        case Constant(name):
            return Name(name)
        case Name(name) if name.startswith("#last "):
            return Name(f"the last {name.partition(' ')[2]}")
        case Unknown(form=form, glyphs=glyphs):
            return Name(_with_letters(form, [dict(glyphs).get(text, text) for text in map(to_text, parts)]))
        case Applied(separators=separators):
            marks = ["", *[f"{mark} " if mark in ",;" else f" {mark} " for mark in separators]]
            return Name(f"{to_text(parts[0])}({''.join(mark + to_text(arg) for mark, arg in zip(marks, parts[1:]))})")
        case Call(name=name) if name in (GRADIENT, EVENT):
            return Name(f"∇{to_text(parts[0])}") if name == GRADIENT else parts[0]
        case Call(name=name) if name == OTHER_NORM:
            return Index((Name(f"‖{to_text(parts[0])}‖"), *parts[1:])) if parts[1:] else Name(f"‖{to_text(parts[0])}‖")
        case Call(name=name) if name == OTHER_DOT:
            return Index((Name(f"⟨{to_text(parts[0])}, {to_text(parts[1])}⟩"), parts[2]))
        case Region(low_closed=low_closed, high_closed=high_closed):
            low, high, *sizes = map(to_text, parts)
            interval = f"{'[' if low_closed else '('}{low}, {high}{']' if high_closed else ')'}"
            return Name(plain_range(f"{interval}^({', '.join(sizes)})" if sizes else interval))
        case Position():
            return Name(f"the place of {to_text(parts[0])} in {to_text(parts[1])}")
        case Measured((_, measure)):
            return parts[0] if measure == LEBESGUE else Name(f"{to_text(parts[0])} by {to_text(parts[1])}")
        case Mean(kind=kind, has_subscript=has_subscript):
            name = f"{kind}[{to_text(parts[1]).strip('[]')}]" if has_subscript else kind
            return Grouped((parts[0], *parts[1 + has_subscript :]), name, (1,))
        case Span():
            return Name(f"{to_text(parts[0])}..{to_text(parts[1])}")
        case Over(args=(Span() as span, *_), variable=variable, kind=kind):
            return Call((Loop((*map(_printable, span.args), *parts[1:]), variable),), kind)
        case Over(variable=variable, kind=kind):
            where = "" if node.args[0] == ANY_SET else f" {'~' if kind == 'E' else 'in'} {to_text(parts[0])}"
            tests = "".join(f" if {to_text(test)}" for test in parts[2:])
            kind = "all" if kind in ("everywhere", "surely") else kind
            return Name(f"{kind}({to_text(parts[1])} for {variable}{where}{tests})")
        case Property(name="in"):
            return Name(f"{to_text(parts[0])} in {to_text(parts[1])}")
        case Property(name=name):
            return Call(parts, name)
        case Compound():
            return replace(node, args=parts)
    return node
