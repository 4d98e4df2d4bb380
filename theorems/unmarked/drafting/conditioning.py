"""Means given an event, and means under other laws, as plain means."""

from __future__ import annotations

from collections.abc import Sequence

from lemmata.numerics.formulas.tree import Call, Name, Node, Operation, Relation, walk
from lemmata.theorems.unmarked.drafting.supplement import Supplement
from lemmata.theorems.unmarked.facts import is_index_name
from lemmata.theorems.unmarked.forms import (
    EVENT,
    ONE,
    ZERO,
    Mean,
    Unknown,
    atoms,
    head_name,
    is_atom,
    is_call,
    joined,
    names,
    places,
    relation,
    shown,
    words,
)

_USUAL_VARIABLES = words("A I J U W X Y Z")
_USUAL_EVENTS = words("A B C E A_cal B_cal E_cal")


def without_given_events(formulas: Sequence[Node]) -> list[Node]:
    """E(X | B) is E(X·indicator(B))/P(B)."""
    parts = [node for formula in formulas for node in walk(formula)]
    events = {node.args[0] for node in parts if is_call(node, EVENT)}
    values = {place.node for formula in formulas for place in atoms(formula)}

    def as_an_event(given: Node) -> Node | None:
        is_connective = isinstance(given, Operation) and given.operator in ("and", "or", "not")
        if isinstance(given, Relation) or is_call(given, EVENT) or is_connective:
            return given
        is_named_as_one = head_name(given) in _USUAL_EVENTS and given not in values
        return Call((given,), EVENT) if given in events or is_named_as_one else None

    def rewritten(node: Node) -> Node:
        node = node if is_atom(node) else node.rebuilt(rewritten)
        if not isinstance(node, Mean):
            return node
        body, subscript, given = (
            node.args[0],
            node.args[1 : 1 + node.has_subscript],
            node.args[1 + node.has_subscript :],
        )
        conditions = [event for event in map(as_an_event, given) if event]
        if not conditions:
            return node
        event, rest = joined("and", conditions), (*subscript, *[one for one in given if not as_an_event(one)])
        if node.kind not in ("E", "P"):
            return Mean((body, *rest, event), node.kind, node.has_subscript)
        both = (body, event) if node.kind == "P" else (body, Call((event,), "indicator"))
        top = Mean((Operation(both, "and" if node.kind == "P" else "*"), *rest), node.kind, node.has_subscript)
        return Operation((top, Mean((event, *rest), "P", node.has_subscript)), "/")

    return [rewritten(formula) for formula in formulas]


def with_densities(formulas: Sequence[Node], supplement: Supplement) -> list[Node]:
    """E_P X and E_Q X are means with two densities. As conditional means, they would have one mean between them."""
    means = [place for formula in formulas for place in places(formula) if isinstance(place.node, Mean)]
    nested: set[Node | None] = set()
    averaged: dict[Node | None, set[str | None]] = {}
    for mean in [place.node for place in means]:
        if inner := [part for part in walk(mean.children[0]) if isinstance(part, Mean)]:
            nested.update(map(_subscript, [mean, *inner]))
        averaged.setdefault(_subscript(mean), set()).update(head_name(one.node) for one in atoms(mean))
    laws = {
        law
        for law, heads in averaged.items()
        if law and law not in nested and not all(map(is_index_name, names(law)))
        if any(heads & others for other, others in averaged.items() if other != law)
    }

    def rewritten(node: Node) -> Node:
        if not (isinstance(node, Mean) and (law := _subscript(node)) in laws and law):
            return node if is_atom(node) else node.rebuilt(rewritten)
        if node.kind not in ("E", "P") or node.args[2:]:
            return Unknown((node,), "#0")
        body = node.args[0] if node.kind == "E" else Call(node.args[:1], "indicator")
        return Mean((Operation((_density(law), body), "*"),), "E")

    for place in means:
        if (law := _subscript(place.node)) in laws and law:
            sentence = f"{shown(law).strip('[]')} is a law"
            supplement.add(relation(_density(law), ">=", ZERO), sentence, place.binders)
            supplement.add(relation(Mean((_density(law),), "E"), "==", ONE), sentence, place.binders)
    return [rewritten(formula) for formula in formulas]


def random_names(formulas: Sequence[Node]) -> set[str]:
    """The letters that have a mean of their own, and the usual capitals at which something in a mean is taken."""
    bodies = [node.args[0] for formula in formulas for node in walk(formula) if isinstance(node, Mean)]
    points = [part for body in bodies for place in atoms(body, True) for part in place.node.children[1:]]
    alone = {body.name for body in bodies if isinstance(body, Name)}
    return alone | {point.name for point in points if isinstance(point, Name) and point.name in _USUAL_VARIABLES}


def _subscript(mean: Node) -> Node | None:
    return mean.args[1] if isinstance(mean, Mean) and mean.has_subscript else None


def _density(law: Node) -> Node:
    return Unknown(law.children, f"the density of {', '.join(f'#{place}' for place in range(len(law.children)))}")
