"""The definitions of the binary kl and of total variation, where a step also speaks of what they are made of."""

from __future__ import annotations

from collections.abc import Sequence

from lemmata.numerics.formulas.tree import Call, Name, Node, Operation, Relation, number, walk
from lemmata.theorems.unmarked.affine import affine
from lemmata.theorems.unmarked.drafting.laws import is_whole_sum
from lemmata.theorems.unmarked.drafting.sorts import NUMBER, Sorts
from lemmata.theorems.unmarked.drafting.supplement import Supplement
from lemmata.theorems.unmarked.forms import (
    ONE,
    ZERO,
    Applied,
    Over,
    Place,
    atoms,
    head_name,
    is_call,
    places,
    relation,
    shown,
)


def add_binary_kl(formulas: Sequence[Node], sorts: Sorts, supplement: Supplement) -> None:
    """Its arguments must be numbers in the step, as kl may also be between any two laws."""
    step = formulas[0]
    if any(is_call(node, "log2", "log10") for formula in formulas for node in walk(formula)):
        return  # It may be in bits.
    numbers = {place.node for place in atoms(step) if sorts.of_atom(place.node) is NUMBER}
    for place in _undefined(formulas, "kl"):
        _, first, second = place.node.children
        if not all(atom.node in numbers for part in (first, second) for atom in atoms(part)):
            continue
        if not all(_may_be_inside(part, formulas[1:]) for part in (first, second)):
            continue
        rests = [Operation((ONE, part), "-") for part in (first, second)]
        value = Operation((_times_log_ratio(first, second), _times_log_ratio(*rests)), "+")
        for part in (first, second):
            sentence = f"0 < {shown(part)} < 1"
            supplement.add(relation(part, ">", ZERO), sentence, place.binders)
            supplement.add(relation(part, "<", ONE), sentence, place.binders)
        _define(place, value, supplement)


def _may_be_inside(chance: Node, facts: Sequence[Node]) -> bool:
    """Whether it may lie strictly between 0 and 1. To assume that of 0 itself would prove anything."""
    equations = [node for fact in facts for node in walk(fact) if isinstance(node, Relation) and "==" in node.operators]
    equals = [side for equation in equations if chance in equation.args for side in equation.args]
    values = [affine(one).value for one in (chance, *equals)]
    return all(value is None or 0 < value < 1 for value in values)


def add_total_variation(formulas: Sequence[Node], supplement: Supplement) -> None:
    """TV(P, Q), where a sum over every x has both P(x) and Q(x)."""
    sums = [one.node for formula in formulas for one in places(formula) if isinstance(one.node, Over)]
    for place in _undefined(formulas, "TV", "d_TV"):
        for total in filter(is_whole_sum, sums):
            masses = tuple(Applied((law, Name(total.variable))) for law in place.node.children[1:])
            if {atom.node for atom in atoms(total)}.issuperset(masses):
                distance = Over((total.args[0], Call((Operation(masses, "-"),), "abs")), total.variable, "sum")
                _define(place, Operation((distance, number(2)), "/"), supplement)
                break


def _undefined(formulas: Sequence[Node], *called: str) -> list[Place]:
    """The step's divergences of those names; none if a fact gives one a value, as the paper's own may differ."""
    step, *facts = formulas

    def is_one(node: Node) -> bool:
        is_plain = isinstance(node, Applied) and isinstance(node.args[0], Name) and len(node.args) == 3
        return is_plain and head_name(node) in called

    equations = [node for fact in facts for node in walk(fact) if isinstance(node, Relation) and "==" in node.operators]
    if any(is_one(part) for equation in equations for part in walk(equation)):
        return []
    return [place for place in atoms(step) if is_one(place.node)]


def _times_log_ratio(top: Node, bottom: Node) -> Node:
    return Operation((top, Call((Operation((top, bottom), "/"),), "log")), "*")


def _define(place: Place, value: Node, supplement: Supplement) -> None:
    fact = relation(place.node, "==", value)
    supplement.add(fact, shown(fact), place.binders)
