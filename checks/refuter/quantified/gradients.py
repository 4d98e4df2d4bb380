"""A guess at the gradient of a formula, which the kernel has yet to bear out."""

from __future__ import annotations

from lemmata.checks.refuter.quantified.tidying import tidied
from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.scope import Scope
from lemmata.numerics.core.statement import elaborator
from lemmata.numerics.core.writing import Writer
from lemmata.numerics.evaluation.slopes import At, NoRule, Slopes
from lemmata.numerics.formulas import tree
from lemmata.numerics.formulas.declarations import Definition
from lemmata.numerics.formulas.tree import Node


def guessed_gradient(function: Definition, length: int | None, scope: Scope) -> Node | None:
    """`length` is that of its argument, or None for a number."""
    (name,) = function.parameters or ()
    entries, x = [ex.Bound(name) for _ in range(length or 1)], tree.Name(name)
    written = [tree.Index((x, tree.number(place + 1))) for place in range(length)] if length else [x]
    read = elaborator(scope.library)
    value = read(function.body, {name: ex.Stack(tuple(entries)) if length else entries[0]})
    try:
        slopes = [Slopes(entry)(value) for entry in entries]
    except NoRule:
        return None
    if any(isinstance(part, At) for part in ex.walk(*slopes)):
        return None
    write = Writer(read.scope, expand=True, bound=dict(zip(entries, written)), indices=frozenset({name}))
    partials = [tidied(write(slope)) for slope in slopes]
    return tree.Array(tuple(partials)) if length else partials[0]
