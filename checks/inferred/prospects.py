"""What can be told of a step and some facts at sight, before any search."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from lemmata.numerics.formulas.tree import Call, Node, Operation, Relation, walk
from lemmata.theorems.unmarked.choosing.instances import Instance
from lemmata.theorems.unmarked.choosing.matching import blanked, skeleton
from lemmata.theorems.unmarked.choosing.selection import Selection, is_a_range
from lemmata.theorems.unmarked.drafting.laws import is_a_divergence, is_a_law
from lemmata.theorems.unmarked.drafting.variables import FUNCTION_PROPERTIES
from lemmata.theorems.unmarked.facts import is_definition
from lemmata.theorems.unmarked.forms import (
    OTHER_DOT,
    OTHER_NORM,
    ZERO,
    Applied,
    Mean,
    Over,
    Place,
    Property,
    Unknown,
    atoms,
    head_name,
    is_atom,
)
from lemmata.theorems.unmarked.formulas.sets import INFINITY, MINUS_INFINITY


def loose_atoms(relation: Node, instances: Sequence[Instance]) -> list[Node]:
    """Atoms on one side only that no fact ties to another. The step then turns on what they are."""
    sides = [{_kind(place) for place in atoms(side)} for side in relation.children]
    tied = {_kind(place) for one in instances if not is_a_range(one) for place in atoms(one.condition)}
    return [place.node for place in atoms(relation) if _kind(place) not in tied.union(set.intersection(*sides))]


def occurring_once(relation: Node, among: Sequence[Node]) -> list[Node]:
    counts = Counter(place.node for place in atoms(relation))
    return [atom for atom in among if counts[atom] == 1]


def unbalanced_atoms(relation: Node, instances: Sequence[Instance]) -> list[Node]:
    """Those on one side only, once definitions are written out. With none, the step is a matter of algebra."""
    defined = {
        one.body.children[0]: one.body.children[1] for one in instances if one.fact.defined and is_definition(one.body)
    }

    # Under a sum, x[t] stands for x[1] too.
    sequences = {skeleton(place.node) for place in atoms(relation) if place.bound}

    def written_out(place: Place, depth: int = 0) -> set[Node]:
        if place.node in defined and depth < len(defined):
            return set().union(*[written_out(inner, depth + 1) for inner in atoms(defined[place.node])])
        return {skeleton(place.node) if skeleton(place.node) in sequences else blanked(place.node, place.bound)}

    left, right = (set().union(*map(written_out, atoms(side))) for side in relation.children)
    return [place.node for place in atoms(relation) if not written_out(place) <= left & right]


def has_unknowns(relation: Node) -> bool:
    """Whether the reader gave up on a part of it, or sees less than its author does in a norm or a mean."""
    return any(
        isinstance(node, Unknown)
        or (isinstance(node, Call) and node.name in (OTHER_NORM, OTHER_DOT))
        or (isinstance(node, Over) and node.kind == "E")
        or (isinstance(node, Mean) and len(node.args) > 1)
        for node in walk(relation)
    )


def is_about_finiteness(relation: Node) -> bool:
    """As in "the series is < ∞". A draft takes every term to be a real number, so it would beg the question."""
    return not {INFINITY, MINUS_INFINITY}.isdisjoint(relation.children)


def is_hopeless(relation: Node, selection: Selection) -> bool:
    return bool(free_atoms(relation, selection))


def free_atoms(relation: Node, selection: Selection) -> list[Node]:
    """Those that move one side at will: each occurs once, and nothing is known of it."""
    counts = Counter(_kind(place) for place in atoms(relation))
    is_equation = isinstance(relation, Relation) and relation.operators == ("==",)
    # Under an extremum, f(x) also speaks of f(y).
    has_extremum = any(isinstance(node, Over) and node.kind in ("max", "min") for node in walk(relation))
    heads = Counter(head_name(place.node) for place in atoms(relation)) if has_extremum else defaultdict(lambda: 1)
    known = {
        _kind(place)
        for one in selection.instances
        if not (is_a_range(one) and (is_equation or isinstance(one.body, Property)))
        for place in atoms(one.condition)
    }
    described = {head_name(one.body.children[0]) for one in selection.instances if _is_a_law(one.body)}
    sets = {node.args[0] for node in walk(relation) if isinstance(node, Over)}
    exposed = {atom for side in relation.children for atom in _exposed(side, is_equation)} - sets
    return [
        place.node
        for place in atoms(relation)
        if place.node in exposed and counts[_kind(place)] == heads[head_name(place.node)] == 1
        if _kind(place) not in known and head_name(place.node) not in {*described, *place.bound}
    ]


def _is_a_law(condition: Node) -> bool:
    return isinstance(condition, Property) and condition.name == "distribution"


def _exposed(node: Node, is_equation: bool) -> Iterator[Node]:
    """The atoms with which it takes both signs, or in an equation just varies."""
    match node:
        case _ if is_atom(node):
            is_known = head_name(node) in ("I", "I_bf") or is_a_law(node) or is_a_divergence(node)
            yield from [] if is_known else [node]
        case Operation(parts, "*") if ZERO in parts:
            return
        case Operation(parts, "+" | "-" | "*" | "neg") | Call(parts, "dot" | "log" | "transpose"):
            yield from (atom for part in parts for atom in _exposed(part, is_equation))
        case Operation((top, _), "/") | Mean((top, *_), "E") | Over((_, top), _, "sum" | "E" | "max" | "min"):
            yield from _exposed(top, is_equation)
        case Operation((inside, _), "^") | Call((inside,), "norm" | "abs" | "exp" | "sqrt") if is_equation:
            yield from _exposed(inside, is_equation)


def may_need_functions(relation: Node, selection: Selection) -> bool:
    """If every function on one side is on the other too, at other arguments; or if one has a property."""
    sides = [
        {head_name(place.node) for place in atoms(side) if isinstance(place.node, Applied)}
        for side in relation.children
    ]
    said = {
        head_name(one.body.args[0])
        for one in selection.instances
        if isinstance(one.body, Property) and one.body.name in FUNCTION_PROPERTIES
    }
    differ = {place.node for place in atoms(relation.children[0])} ^ {
        place.node for place in atoms(relation.children[-1])
    }
    applied = {head_name(atom) for atom in differ if isinstance(atom, Applied)}
    is_equation = isinstance(relation, Relation) and relation.operators == ("==",)
    return bool(applied) and (
        applied <= set.intersection(*sides) if is_equation else applied <= said | set.intersection(*sides)
    )


def _kind(place: Place) -> Node:
    return skeleton(blanked(place.node, place.bound))
