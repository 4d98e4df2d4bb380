"""Integrals and series with unknown terms, as finite sums.

Finitely many integrals are matched exactly by some measure on finitely many points (Richter's theorem). So what holds
for all finite sums with weights that are not negative holds for the integrals.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from lemmata.numerics.formulas.tree import Binder, Name, Node, Operation, Region, Relation, walk
from lemmata.theorems.unmarked.affine import affine
from lemmata.theorems.unmarked.drafting.supplement import Supplement
from lemmata.theorems.unmarked.forms import (
    LEBESGUE,
    ONE,
    ZERO,
    Applied,
    Mean,
    Over,
    Place,
    Property,
    Span,
    Unknown,
    atoms,
    is_atom,
    is_call,
    names,
    places,
    relation,
    shown,
)
from lemmata.theorems.unmarked.formulas.sets import INFINITY, MINUS_INFINITY, bounds

_CUT = Unknown((), "where the series are cut")
_JUMPS = ("indicator", "cases", "floor", "ceil", "sign")


def without_integrals(formulas: Sequence[Node], supplement: Supplement) -> list[Node]:
    formulas = _with_ranges_split(formulas)
    laws = {said.args[0] for said in formulas if isinstance(said, Property) and said.name == "distribution"}
    for place in [place for formula in formulas for place in places(formula)]:
        if isinstance(place.node, Over) and _is_an_integral(place.node):
            _add_weights(place.node, place, laws, supplement)
    return [_as_sums(formula) for formula in formulas]


def _with_ranges_split(formulas: Sequence[Node]) -> list[Node]:
    """An integral from a to c is cut at b, if others run from a to b and from b to c."""
    binders = [node for formula in formulas for node in walk(formula) if isinstance(node, Binder)]
    bound = {binder.variable for binder in binders}
    ranges = {ends: node.args[0] for node in binders if (ends := _ends(node)) and not names(node.args[0]) & bound}

    def rewritten(node: Node) -> Node:
        node = node if is_atom(node) else node.rebuilt(rewritten)
        if not (isinstance(node, Over) and (ends := _ends(node)) and ends in ranges):
            return node
        for (low, middle), first in ranges.items():
            if low == ends[0] and middle not in ends and (second := ranges.get((middle, ends[1]))):
                return Operation(tuple(replace(node, args=(part, node.args[1])) for part in (first, second)), "+")
        return node

    return [rewritten(formula) for formula in formulas] if len(ranges) > 2 else list(formulas)


def _ends(node: Node) -> tuple[Node, ...] | None:
    """Of an integral over an interval. Another measure may have mass at the point where it is cut."""
    if not (isinstance(node, Over) and _is_an_integral(node)):
        return None
    domain, measure = node.args[0].children
    return domain.args if isinstance(domain, Region) and len(domain.args) == 2 and measure == LEBESGUE else None


def _is_an_integral(node: Over) -> bool:
    """One that runs downwards has negative weights."""
    if node.kind != "integral":
        return False
    domain = node.args[0].children[0]
    if not isinstance(domain, Region):
        return True
    low, high = domain.args[:2]
    return low != INFINITY and high != MINUS_INFINITY and ((affine(high) - affine(low)).value or 0) >= 0


def _weight(integral: Over) -> Node:
    return Applied((Unknown(integral.args[:1], "the weight in #0"), Name(integral.variable)))


def _as_sums(node: Node) -> Node:
    node = node if is_atom(node) else node.rebuilt(_as_sums)
    if isinstance(node, Over) and _is_an_integral(node):
        return Over((node.args[0], Operation((_weight(node), node.args[1]), "*")), node.variable, "sum")
    return node


def _add_weights(integral: Over, place: Place, laws: set[Node], supplement: Supplement) -> None:
    domain, measure = integral.args[0].children
    sentence = "" if measure == LEBESGUE else f"{shown(measure)} is a measure"
    inside = (*place.binders, integral)
    supplement.add(relation(_weight(integral), ">=", ZERO), sentence, inside)
    mass = Over((integral.args[0], _weight(integral)), integral.variable, "sum")
    if measure in laws:
        supplement.add(relation(mass, "<=" if names(domain) or domain.children else "==", ONE), "", place.binders)
    if not isinstance(domain, Region) or len(domain.args) > 2:
        return
    for bound in bounds(Name(integral.variable), domain):
        supplement.add(bound, "", inside)
    low, high = domain.args
    if {low, high}.isdisjoint((INFINITY, MINUS_INFINITY)):
        sentence = shown(relation(low, "<=", high)) if names(domain) else ""
        length = (affine(high) - affine(low)).node
        fact = relation(mass, "==", length) if measure == LEBESGUE else relation(length, ">=", ZERO)
        supplement.add(fact, sentence, place.binders)


def with_series_cut(formulas: Sequence[Node], supplement: Supplement) -> list[Node]:
    """What holds wherever they are cut holds in the limit; unless it is strict or jumps, or a hypothesis has one."""
    step, *facts = formulas
    if not any(map(_is_a_series, walk(step))) or any(_is_a_series(node) for fact in facts for node in walk(fact)):
        return list(formulas)
    is_closed = isinstance(step, Relation) and set(step.operators) <= {"<=", "==", ">="}
    if not is_closed or any(is_call(node, *_JUMPS) or _hides_a_series(node) for node in walk(step)):
        return list(formulas)
    supplement.assumptions.append("the series converge absolutely")
    return [_cut(formula) for formula in formulas]


def _is_endless(node: Node) -> bool:
    return isinstance(node, Over) and isinstance(node.args[0], Span) and node.args[0].args[1] == INFINITY


def _is_a_series(node: Node) -> bool:
    if not (isinstance(node, Over) and node.kind == "sum" and _is_endless(node)):
        return False
    return any(node.variable in place.bound for place in atoms(node))


def _hides_a_series(node: Node) -> bool:
    """A limit need not pass through an extremum, a probability or an unknown function."""
    is_extremum = isinstance(node, Over) and node.kind != "sum"
    is_opaque = is_atom(node) or is_extremum or (isinstance(node, Mean) and node.kind != "E")
    return is_opaque and any(map(_is_a_series, walk(node)))


def _cut(node: Node) -> Node:
    is_to_be_cut = _is_a_series(node) or (isinstance(node, Over) and node.kind == "all" and _is_endless(node))
    node = node if is_atom(node) else node.rebuilt(_cut)
    if isinstance(node, Over) and is_to_be_cut:
        return replace(node, args=(Span((node.args[0].children[0], _CUT)), *node.args[1:]))
    return node
