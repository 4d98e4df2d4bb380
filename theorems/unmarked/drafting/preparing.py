"""Before a claim is made: each sum gets a set, and each mean over a named law becomes a sum or a plain mean."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace

from lemmata.numerics.formulas.tree import Array, Index, Name, Node, Operation, walk
from lemmata.theorems.unmarked.affine import with_values
from lemmata.theorems.unmarked.forms import (
    ANY_SET,
    ONE,
    Applied,
    Mean,
    Over,
    Property,
    Span,
    Unknown,
    atoms,
    head_name,
    is_atom,
    names,
    names_of,
    shown,
)
from lemmata.theorems.unmarked.formulas.binders import COUNTERS
from lemmata.theorems.unmarked.formulas.sets import REALS


class Preparation:
    """`formulas` are the given ones, prepared. `drawn` has the names of the random variables that were brought in."""

    def __init__(self, formulas: Sequence[Node]) -> None:
        self.assumptions: list[str] = []
        self.drawn: dict[tuple[Node, int], str] = {}
        self._taken = set(names_of(formulas))
        properties = [formula for formula in formulas if isinstance(formula, Property)]
        self._supports = {said.args[0]: said.args[1] for said in properties if said.name == "distribution"}
        self._finite = {said.args[0] for said in properties if said.name == "finite"}
        self._weights = {
            place.node.args[0]: type(place.node)
            for formula in formulas
            for place in atoms(formula)
            if isinstance(place.node, Index | Applied) and len(place.node.args) == 2 and _is_summed(place.binders)
            if isinstance(place.node.args[1], Name) and place.node.args[1].name in place.bound
        }
        formulas = [self._without_draws(formula, ()) for formula in formulas]
        self._binders = [node for formula in formulas for node in walk(formula) if isinstance(node, Over)]
        self.formulas = [self._with_sets(formula) for formula in formulas]

    def _without_draws(
        self, node: Node, outer: tuple[tuple[Node, str], ...], counters: frozenset[str] = frozenset()
    ) -> Node:
        if is_atom(node):
            return node
        if not (isinstance(node, Over) and node.kind in ("E", "surely")):
            inner = counters | {node.variable} if isinstance(node, Over) else counters
            return node.rebuilt(lambda child: self._without_draws(child, outer, inner))
        law, body = node.args
        support = self._supports.get(law, ANY_SET)
        if law in self._weights or isinstance(support, Span) or support in self._finite:
            weight = self._weights.get(law, Applied)((law, Name(node.variable)))
            body = self._without_draws(body, outer, counters | {node.variable})
            if node.kind == "surely":
                return Over((support, body), node.variable, "all")
            return Over((support, Operation((weight, body), "*")), node.variable, "sum")
        # Two draws from one law are two variables only where the inner mean holds the outer draw still.
        depth = sum(other == law and name in names(node) for other, name in outer)
        name = self._name_for((law, depth), node.variable)
        indices = [Name(counter) for counter in sorted(counters & names(law))]
        variable = Index((Name(name), *indices)) if indices else Name(name)
        body = self._without_draws(with_values(body, {node.variable: variable}), (*outer, (law, name)), counters)
        return body if node.kind == "surely" else Mean((body, Array((variable,))), "E", True)

    def _name_for(self, draw: tuple[Node, int], wish: str) -> str:
        if draw not in self.drawn:
            while wish in self._taken:
                wish += "'"
            self._taken.add(wish)
            self.drawn[draw] = wish
        return self.drawn[draw]

    def _with_sets(self, node: Node) -> Node:
        if isinstance(node, Over) and node.args[0] == ANY_SET and node.kind != "everywhere":
            node = replace(node, args=(self._set_for(node), *node.args[1:]))
        return node if is_atom(node) else node.rebuilt(self._with_sets)

    def _set_for(self, bare: Over) -> Node:
        """That of the other sums over the same letter or the same subscript, if they agree."""
        related, marks = [bare], _marks(bare)
        while more := [other for other in self._binders if other not in related and _marks(other) & marks]:
            related += more
            marks = marks.union(*[_marks(other) for other in more if other.args[0] == ANY_SET])
        sets = {other.args[0] for other in related} | {
            support for law, support in self._supports.items() if any(mark[:1] == (head_name(law),) for mark in marks)
        }
        sets -= {ANY_SET}
        if len(sets) == 1 and not names(where := sets.pop()) & {other.variable for other in self._binders}:
            self.assumptions.append(f"a bare {bare.variable} runs over {shown(where)}")
            return where
        first = next(other for other in self._binders if other in related and other.args[0] == ANY_SET)
        is_an_argument = len(_marks(bare)) > 1
        if bare.kind in ("max", "min") and not is_an_argument and Name(bare.variable) in [p.node for p in atoms(bare)]:
            self.assumptions.append(f"a bare {bare.variable} runs over the reals")
            return REALS
        if first.variable in COUNTERS:
            return Span((ONE, Name(f"last {first.variable}")))
        return Unknown((), f"{ANY_SET.form} of {first.variable}")


def _is_summed(binders: Sequence[Node]) -> bool:
    return any(isinstance(binder, Over) and binder.kind == "sum" for binder in binders)


def _marks(binder: Over) -> set[tuple[Hashable, ...]]:
    """Its letter, and the places at which its variable is a subscript or an argument."""
    variable = Name(binder.variable)
    uses = {
        (head_name(node), len(node.args), place)
        for node in walk(binder.args[1])
        if isinstance(node, Index | Applied)
        for place, part in enumerate(node.args)
        if place and part == variable
    }
    return {*uses, ("letter", binder.variable)}
