"""What holds where a step stands, and what was said there and not understood."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum, auto
from functools import cached_property

from lemmata.numerics.formulas.tree import Call, Grouped, Index, Name, Node, Relation, walk
from lemmata.theorems.derivation import Heading, Manuscript
from lemmata.theorems.unmarked.affine import affine
from lemmata.theorems.unmarked.forms import (
    OTHER_DOT,
    OTHER_NORM,
    Applied,
    Mean,
    Over,
    Span,
    Unknown,
    atoms,
    head_name,
    is_atom,
    names,
    shown,
)


class Kind(Enum):
    HYPOTHESIS = auto()
    DEFINITION = auto()
    RESULT = auto()
    # That the end of a sum, or a subscript, is an integer.
    USE = auto()


class Lifetime(IntEnum):
    """Of a definition in running text, unless its symbol is brought in anew. A book's sections are like papers."""

    PARAGRAPH = auto()
    SECTION = auto()
    PAPER = auto()
    CHAPTER = auto()
    BOOK = auto()


class Standing(Enum):
    """Of a result, once its steps have their verdicts."""

    PROVED = auto()
    CHECKED = auto()
    UNREAD = auto()
    FAILED = auto()


@dataclass(frozen=True, eq=False)
class Fact:
    """`condition` holds for all values of the `general` names that meet the `guards`.

    A result stands unless one of its `steps` fails, and then still if its `ends` survive. With `needs_proof` it stands
    only if they are proved. `depth` is that of its block, and `case` numbers the case of a proof that it belongs to.
    Where it is cited, all that it `requires` must be known.
    """

    condition: Node
    location: str
    kind: Kind = Kind.HYPOTHESIS
    general: frozenset[str] = frozenset()
    guards: tuple[Node, ...] = ()
    steps: tuple[InferredStep, ...] = ()
    ends: InferredStep | None = None
    needs_proof: bool = False
    depth: int = 0
    case: int = 0
    is_from_a_comment: bool = False
    is_on_an_event: bool = False
    requires: tuple[Fact, ...] = ()
    lifetime: Lifetime = Lifetime.PAPER

    @cached_property
    def names(self) -> frozenset[str]:
        """The symbols that it is about."""
        return names(self.condition) - self.general

    @property
    def defined(self) -> Node | None:
        return self.condition.children[0] if self.kind is Kind.DEFINITION else None


@dataclass(frozen=True)
class Doubt:
    """Something that was not understood, and the symbols that it may be about; None for any."""

    text: str
    location: str
    names: frozenset[str] | None
    depth: int = 0

    def bears_on(self, symbols: Collection[str]) -> bool:
        return self.names is None or not self.names.isdisjoint(symbols)


@dataclass(frozen=True)
class Scope:
    """`arbitrary` has the names that a "for all" brought in, so that what is derived holds for all of them."""

    facts: tuple[Fact, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    arbitrary: frozenset[str] = frozenset()

    def plus(self, facts: Iterable[Fact] = (), doubts: Iterable[Doubt] = ()) -> Scope:
        return replace(self, facts=(*self.facts, *facts), doubts=(*self.doubts, *doubts))

    def without(self, is_dropped: Callable[[Fact], bool]) -> Scope:
        return replace(self, facts=tuple(fact for fact in self.facts if not is_dropped(fact)))

    def forgetting(self, name: str, below_depth: int, keeps_ranges: bool = False) -> Scope:
        """The name starts afresh. Blocks of a lesser depth no longer confine it, define it, or derive from it."""
        doubts = [
            replace(doubt, names=doubt.names - {name}) if doubt.names and doubt.depth < below_depth else doubt
            for doubt in self.doubts
        ]

        def is_forgotten(fact: Fact) -> bool:
            if name not in fact.names or fact.depth >= below_depth or fact.kind is Kind.USE:
                return False
            if fact.kind is Kind.HYPOTHESIS:
                return not keeps_ranges and head_name(subject_of(fact.condition)) == name
            return head_name(fact.defined) == name if fact.defined else fact.depth == 0

        scope = self.retracting(list(filter(is_forgotten, self.facts)), name)
        return replace(scope, doubts=tuple(doubt for doubt in doubts if doubt.names != frozenset()))

    def retracting(self, facts: Collection[Fact], name: str) -> Scope:
        """Without these facts on the name, nor what was derived since about it, or about what is defined by it."""
        kept: list[Fact] = []
        affected: set[str | None] = set()
        for fact in self.facts:
            if fact in facts:
                if fact.kind is not Kind.RESULT:
                    affected.add(name)
            elif fact.kind is not Kind.RESULT or affected.isdisjoint(fact.names):
                kept.append(fact)
            if fact.defined and name in fact.names and facts and head_name(fact.defined) != name:
                affected.add(head_name(fact.defined))
        return replace(self, facts=tuple(kept))

    def definition_of(self, symbol: Node) -> Fact | None:
        wanted = _shape(symbol)
        return next((fact for fact in self.facts if fact.defined and _shape(fact.defined) == wanted), None)

    def says_anything_of(self, name: str) -> bool:
        return any(name in fact.names and fact.kind is not Kind.USE for fact in self.facts)


def subject_of(condition: Node) -> Node:
    """x of 0 < x, and of x < y."""
    if isinstance(condition, Over):
        return subject_of(condition.args[1])
    return next((part for part in condition.children if is_atom(part)), condition)


def _shape(symbol: Node) -> tuple[object, ...]:
    """The same for x[t + 1] and x[k + 1], and for f(x) and f(y); another for x[1]."""
    if not isinstance(symbol, Index | Applied):
        return (symbol,)
    parts = [
        (affine(part).constant, len(affine(part).weights)) if _is_variable(part, symbol) else part
        for part in symbol.args[1:]
    ]
    return (type(symbol), *_shape(symbol.args[0]), *parts)


def _is_variable(part: Node, symbol: Node) -> bool:
    terms = affine(part).weights
    return all(isinstance(term, Name) and (isinstance(symbol, Applied) or is_index_name(term.name)) for term in terms)


def is_index_name(name: str) -> bool:
    return name.rstrip("'") in ("i", "j", "k", "l", "m", "n", "r", "s", "t", "a", "ell", "tau")


def is_definition(condition: Node) -> bool:
    """By its form: a symbol, equal to something without it."""
    if not (isinstance(condition, Relation) and condition.operators == ("==",)):
        return False
    left, right = condition.args
    is_symbol = is_atom(left) and not isinstance(left, Unknown) and head_name(left) is not None
    return is_symbol and all(place.node != left for place in atoms(right, True))


def is_notation(node: Node) -> bool:
    """As H(X) or ‖x‖_A is. It has a meaning already, but a paper may define it all the same."""
    return isinstance(node, Grouped | Mean | Unknown) or (
        isinstance(node, Call) and node.name in (OTHER_NORM, OTHER_DOT)
    )


def indices_in(condition: Node) -> frozenset[str]:
    """The free letters in its subscripts that look like counters."""
    subscripts = [part for node in walk(condition) if isinstance(node, Index) for part in node.args[1:]]
    terms = {term.name for part in subscripts for term in affine(part).weights if isinstance(term, Name)}
    return frozenset(filter(is_index_name, terms)) & names(condition)


def ends_in(condition: Node) -> Mapping[str, int]:
    """The names at which its sums end, each with the least value at which that makes sense."""
    least: dict[str, int] = {}
    for span in [node.args[0] for node in walk(condition) if isinstance(node, Over) and isinstance(node.args[0], Span)]:
        low, high = map(affine, span.children)
        for term, weight in high.weights.items():
            if isinstance(term, Name) and weight == 1 and len(high.weights) == 1:
                least[term.name] = 0 if low.value == 0 and high.constant >= 0 else 1
    return {name: value for name, value in least.items() if name in names(condition)}


@dataclass(eq=False)
class InferredStep:
    """One relation, with all that is known at its place. One that is `stated` says as what, and is not checked.

    A step that is not `asserted`, such as a goal, may be proved but cannot be wrong.
    """

    relation: Node | None
    written: str
    location: str
    scope: Scope = field(default_factory=Scope)
    problem: str | None = None
    stated: str | None = None
    is_asserted: bool = True
    cited: list[Fact] = field(default_factory=list)
    # The formulas of its theorem and proof, which show the sorts of its symbols.
    neighbours: list[Node] = field(default_factory=list)

    @property
    def text(self) -> str:
        """As it was understood, or else as it was written."""
        return shown(self.relation) if self.relation else self.written


@dataclass(eq=False)
class InferredDisplay:
    """A display with no comment. `within` has the headings of the sections and theorems round it."""

    name: str
    location: str
    latex: str
    steps: list[InferredStep]
    within: tuple[Heading, ...] = ()
    is_in_a_proof: bool = False
    remarks: list[str] = field(default_factory=list)
    # For each chain of several steps, its steps and the relation between its ends.
    conclusions: list[tuple[list[InferredStep], InferredStep]] = field(default_factory=list)
    manuscript: Manuscript | None = None
