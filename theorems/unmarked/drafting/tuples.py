"""In an entropy, Xⁿ is Xⁿ⁻¹ together with X_n, and so is X_1, …, X_n."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from lemmata.numerics.formulas.tree import Grouped, Index, Name, Node, Operation, walk
from lemmata.theorems.unmarked.affine import affine
from lemmata.theorems.unmarked.forms import ONE, RUN, Unknown, is_atom


def with_tuples_split(formulas: Sequence[Node]) -> list[Node]:
    """Only where the shorter tuple occurs too."""
    variables = {part for one in formulas for node in walk(one) if isinstance(node, Grouped) for part in node.args}
    spelling = {run: variable for variable in sorted(variables, key=repr) if (run := _as_a_run(variable))}

    def parts_of(variable: Node) -> list[Node]:
        if (run := _as_a_run(variable)) is None:
            return [variable]
        letter, first, last = run
        shorter = spelling.get((letter, first, (affine(last) + -1).node))
        return [*parts_of(shorter), Index((letter, last))] if shorter else [spelling[run]]

    def rewritten(node: Node) -> Node:
        if not isinstance(node, Grouped):
            return node if is_atom(node) else node.rebuilt(rewritten)
        groups = [[part for one in group for part in parts_of(one)] for group in (*node.groups, node.given)]
        return replace(node, args=tuple(part for group in groups for part in group), sizes=tuple(map(len, groups[:-1])))

    return [rewritten(formula) for formula in formulas] if spelling else list(formulas)


def _as_a_run(node: Node) -> tuple[Node, Node, Node] | None:
    """Its letter, and its first and last index. X² is a square."""
    match node:
        case Operation((Name() as letter, last), "^") if affine(last).weights:
            return letter, ONE, affine(last).node
        case Unknown((Index((letter, first)), Index((other, last))), form) if form == RUN and letter == other:
            return letter, affine(first).node, affine(last).node
    return None
