"""A mean over x ~ P becomes a sum where P has weights, and otherwise a mean of a new random variable."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from lemmata.numerics.formulas.tree import Array, Index, Name, Node, Operation, walk
from lemmata.theorems.unmarked.affine import with_values
from lemmata.theorems.unmarked.drafting.supplement import Supplement
from lemmata.theorems.unmarked.forms import (
    ANY_SET,
    Applied,
    Mean,
    Over,
    Property,
    Span,
    atoms,
    is_atom,
    names,
    names_of,
    shown,
)


class _Draw(NamedTuple):
    law: Node
    variable: Node


class Draws:
    """`drawn` has the names of the random variables that were brought in, by their law and depth."""

    def __init__(self, formulas: Sequence[Node], supplement: Supplement) -> None:
        self.drawn: dict[tuple[Node, int], str] = {}
        self._taken = set(names_of(formulas))
        properties = [formula for formula in formulas if isinstance(formula, Property)]
        self._supports = {said.args[0]: said.args[1] for said in properties if said.name == "distribution"}
        self._finite = {said.args[0] for said in properties if said.name == "finite"}
        parts = [node for formula in formulas for node in walk(formula)]
        laws = {node.args[0] for node in parts if isinstance(node, Over) and node.kind == "E"}
        self._weights = _weights(formulas, laws)
        for law in sorted(laws & self._weights.keys() - self._supports.keys(), key=shown):
            if names(law) <= self._taken:
                supplement.add(Property((law, ANY_SET), "distribution"), f"{shown(law)} is a distribution")
        # With no other source of chance, each mean is the mean given the draws round it.
        has_other_means = any(isinstance(node, Mean) for node in parts)
        self._are_all_named = not has_other_means and all(said.name != "random" for said in properties)

    def replaced(self, node: Node, outer: tuple[_Draw, ...] = (), counters: frozenset[str] = frozenset()) -> Node:
        if is_atom(node):
            return node
        if not (isinstance(node, Over) and node.kind in ("E", "surely")):
            inner = counters | {node.variable} if isinstance(node, Over) else counters
            return node.rebuilt(lambda child: self.replaced(child, outer, inner))
        law, body = node.args
        support = self._supports.get(law, ANY_SET)
        if law in self._weights or isinstance(support, Span) or support in self._finite:
            weight = self._weights.get(law, Applied)((law, Name(node.variable)))
            body = self.replaced(body, outer, counters | {node.variable})
            if node.kind == "surely":
                return Over((support, body), node.variable, "all")
            return Over((support, Operation((weight, body), "*")), node.variable, "sum")
        if all(draw.law == law and names(draw.variable).isdisjoint(names(node)) for draw in outer):
            outer = ()  # It holds none of them still, so it is the same mean as it would be outside.
        variable = self._variable(node, outer, counters)
        body = self.replaced(with_values(body, {node.variable: variable}), (*outer, _Draw(law, variable)), counters)
        if node.kind == "surely":
            return body
        if self._are_all_named:
            if isinstance(body, Mean) and variable in body.args[1:]:
                body = body.args[0]  # A mean of a mean is one mean over both draws.
            return Mean((body, *[draw.variable for draw in outer]), "E")
        return Mean((body, Array((variable,))), "E", True)

    def _variable(self, mean: Over, outer: Sequence[_Draw], counters: frozenset[str]) -> Node:
        law, name = mean.args[0], mean.variable
        key = law, sum(draw.law == law for draw in outer)
        if key not in self.drawn:
            while name in self._taken:
                name += "'"
            self._taken.add(name)
            self.drawn[key] = name
        indices = [Name(counter) for counter in sorted(counters & names(law))]
        return Index((Name(self.drawn[key]), *indices)) if indices else Name(self.drawn[key])


def _weights(formulas: Sequence[Node], laws: set[Node]) -> dict[Node, type[Index | Applied]]:
    """What is taken at the index of a sum; and two laws, if one is taken at a draw from the other."""
    weights: dict[Node, type[Index | Applied]] = {}
    for place in [place for formula in formulas for place in atoms(formula)]:
        atom = place.node
        if not (isinstance(atom, Index | Applied) and len(atom.args) == 2):
            continue
        for binder in place.binders:
            if not isinstance(binder, Over) or atom.args[1] != Name(binder.variable):
                continue
            law, other = atom.args[0], binder.args[0]
            if binder.kind == "sum":
                weights[law] = type(atom)
            elif binder.kind == "E" and law in laws and law != other:
                weights |= dict.fromkeys((law, other), type(atom))
    return weights
