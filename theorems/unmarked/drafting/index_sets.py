"""Each sum gets a set that does not depend on the sums round it."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace

from lemmata.numerics.formulas.tree import Call, Index, Name, Node, Operation, Region, number, walk
from lemmata.theorems.unmarked.affine import affine, with_values
from lemmata.theorems.unmarked.drafting.bounds import as_bound
from lemmata.theorems.unmarked.drafting.supplement import Supplement
from lemmata.theorems.unmarked.forms import (
    ANY_SET,
    ONE,
    ZERO,
    Applied,
    Measured,
    Over,
    Property,
    Span,
    Unknown,
    atoms,
    head,
    is_atom,
    is_call,
    is_member,
    joined,
    names,
    places,
    relation,
    shown,
)
from lemmata.theorems.unmarked.formulas.binders import COUNTERS
from lemmata.theorems.unmarked.formulas.sets import INFINITY, REALS, SIGNS

_USUAL_INTEGERS = frozenset[Node](map(Name, "kmn"))


def with_sets(formulas: Sequence[Node], supplement: Supplement) -> list[Node]:
    formulas = _with_named_ends([_over_signs(formula) for formula in formulas], supplement)
    formulas = _with_subsets_as_tests(formulas, supplement)
    bare = _BareSums(formulas, supplement.assumptions)
    return [bare.with_sets(formula) for formula in formulas]


def add_integers(formulas: Sequence[Node], supplement: Supplement) -> None:
    """A sum does not run backwards. An n counts something under a factorial or a floor, and so does that of aⁿ."""
    bounded = {limit[0] for limit in map(as_bound, formulas[1:]) if limit}
    for place in [place for formula in formulas for place in places(formula)]:
        node, bound = place.node, {binder.variable for binder in place.binders}
        if isinstance(node, Over) and node.kind == "sum" and isinstance(span := node.args[0], Span):
            low, high = (affine(span.args[0]) + -1), affine(span.args[1])
            is_open = low.weights and (high - low).weights and INFINITY not in span.args
            if is_open and not names(span) & bound:
                fact = relation(low.node, "<=", high.node)
                supplement.add(fact, shown(fact) if names(high.node) else "")
        elif is_call(node, "factorial", "binomial"):
            for letter in [part for part in node.args if isinstance(part, Name) and part.name in COUNTERS - bound]:
                sentence = f"{shown(letter)} is an integer >= 0"
                supplement.add(Property((letter,), "integer"), sentence)
                supplement.add(relation(letter, ">=", ZERO), sentence)
        else:
            for name in sorted(_whole_in(node, bounded) - bound):
                supplement.add(Property((Name(name),), "integer"), f"{name} is an integer")


def _whole_in(node: Node, bounded: set[Node]) -> frozenset[str]:
    """With a real exponent, a base with no range would be taken for positive."""
    match node:
        case Call((inside,), "floor" | "ceil"):
            return names(inside) if _USUAL_INTEGERS.issuperset(affine(inside).weights) else frozenset()
        case Operation((base, exponent), "^") if affine(exponent).is_whole:
            is_plain = _USUAL_INTEGERS.issuperset(affine(exponent).weights)
            if is_plain and any(place.node not in bounded for place in atoms(base)):
                return names(exponent)
    return frozenset()


def _over_signs(node: Node) -> Node:
    """What runs over −1 and 1 is written out."""
    node = node if is_atom(node) else node.rebuilt(_over_signs)
    if not (isinstance(node, Over) and node.args[0] == SIGNS and len(node.args) == 2):
        return node
    both = tuple(with_values(node.args[1], {node.variable: number(sign)}) for sign in (-1, 1))
    if node.kind in ("max", "min"):
        return Call(both, node.kind)
    operator = {"sum": "+", "prod": "*"}.get(node.kind)
    return Operation(both, operator) if operator else node


def _with_named_ends(formulas: Sequence[Node], supplement: Supplement) -> list[Node]:
    """An end such as 2ⁿ or ⌊n/2⌋ becomes an integer that equals it."""
    binders = [node for formula in formulas for node in walk(formula) if isinstance(node, Over)]
    bound = {binder.variable for binder in binders}

    def named(end: Node) -> Node:
        is_plain = affine(end).is_whole and all(map(is_atom, affine(end).weights))
        if is_plain or not names(end) or names(end) & bound:
            return end
        integer = Unknown((end,), "#0")
        supplement.add(relation(integer, "==", end), f"{shown(end)} is a positive integer")
        return integer

    def rewritten(node: Node) -> Node:
        if isinstance(node, Span):
            return node.rebuilt(named)
        return node if is_atom(node) or isinstance(node, Property) else node.rebuilt(rewritten)

    return [rewritten(formula) for formula in formulas]


def _with_subsets_as_tests(formulas: Sequence[Node], supplement: Supplement) -> list[Node]:
    """A set that moves with an outer index, or whose members are also tested for, is a part of a fixed set."""
    parts = {node for formula in formulas for node in walk(formula)}
    subsets: dict[Node, str] = {}
    for place in [place for formula in formulas for place in places(formula)]:
        total = place.node
        if not isinstance(total, Over) or total.kind != "sum" or isinstance(total.args[0], Span | Region):
            continue
        where, variable = total.args[0], total.variable
        moves = not names(where).isdisjoint(binder.variable for binder in place.binders)
        if (moves or is_member(Name(variable), where) in parts) and variable not in names(where):
            subsets[where] = variable
            supplement.assumptions.append(f"{shown(where)} is a set of values of {variable}")

    def rewritten(node: Node) -> Node:
        node = node if is_atom(node) else node.rebuilt(rewritten)
        if is_call(node, "abs") and (counter := subsets.get(node.args[0])):
            return Over((ANY_SET, ONE, is_member(Name(counter), node.args[0])), counter, "sum")
        if isinstance(node, Over) and node.kind in ("sum", "prod", "all", "any") and node.args[0] in subsets:
            test = joined("and", [is_member(Name(node.variable), node.args[0]), *node.args[2:]])
            return replace(node, args=(ANY_SET, node.args[1], test))
        return node

    return [rewritten(formula) for formula in formulas] if subsets else list(formulas)


class _BareSums:
    def __init__(self, formulas: Sequence[Node], assumptions: list[str]) -> None:
        self.assumptions = assumptions
        binders = [node for formula in formulas for node in walk(formula) if isinstance(node, Over)]
        self._binders = [binder for binder in binders if not isinstance(binder.args[0], Measured)]
        properties = [formula for formula in formulas if isinstance(formula, Property)]
        self._supports = {said.args[0]: said.args[1] for said in properties if said.name == "distribution"}

    def with_sets(self, node: Node) -> Node:
        if isinstance(node, Over) and node.args[0] == ANY_SET and node.kind != "everywhere":
            node = replace(node, args=(self._set_for(node), *node.args[1:]))
        return node if is_atom(node) else node.rebuilt(self.with_sets)

    def _set_for(self, bare: Over) -> Node:
        """That of the other sums over the same letter or the same subscript, if they agree."""
        related, marks = [bare], _marks(bare)
        while more := [other for other in self._binders if other not in related and _marks(other) & marks]:
            related += more
            marks = marks.union(*[_marks(other) for other in more if other.args[0] == ANY_SET])
        sets = {other.args[0] for other in related} | {
            support
            for law, support in self._supports.items()
            if any(mark[:1] == (law,) or mark[:1] == (head(law),) for mark in marks)
        }
        sets -= {ANY_SET}
        if len(sets) == 1 and not names(where := sets.pop()) & {other.variable for other in self._binders}:
            self.assumptions.append(f"{bare.variable} runs over {shown(where)}")
            return where
        first = next(other for other in self._binders if other in related and other.args[0] == ANY_SET)
        is_an_argument = len(_marks(bare)) > 1
        if bare.kind in ("max", "min") and not is_an_argument and Name(bare.variable) in [p.node for p in atoms(bare)]:
            self.assumptions.append(f"{bare.variable} runs over the reals")
            return REALS
        if first.variable in COUNTERS:
            return Span((ONE, Name(f"#last {first.variable}")))
        return Unknown((), f"{ANY_SET.form} of {first.variable}")


def _marks(binder: Over) -> set[tuple[Hashable, ...]]:
    """Its letter, and the places at which its variable is a subscript or an argument."""
    variable = Name(binder.variable)
    uses = {
        (node.args[0], len(node.args), place)
        for node in walk(binder.args[1])
        if isinstance(node, Index | Applied)
        for place, part in enumerate(node.args)
        if place and part == variable
    }
    return {*uses, ("letter", binder.variable)}
