"""A family's formula with numbers put in, as a person would write it."""

from __future__ import annotations

from fractions import Fraction

from lemmata.numerics.formulas import tree
from lemmata.numerics.formulas.tree import Node, Number, Operation

# The weight of each term. That of None is the constant.
Sum = dict[Node | None, Fraction]


def tidied(node: Node) -> Node:
    return _written(_as_sum(node))


def _as_sum(node: Node) -> Sum:
    match node:
        case Number(value):
            return _scaled({None: Fraction(1)}, value)
        case Operation(args, "+" | "-" | "neg" as operator):
            first = _as_sum(args[0]) if operator != "neg" else {}
            second = _scaled(_as_sum(args[-1]), Fraction(1 if operator == "+" else -1))
            weights = {term: first.get(term, 0) + second.get(term, 0) for term in first | second}
            return {term: Fraction(weight) for term, weight in weights.items() if weight}
        case Operation((a, b), "*" | "/" as operator):
            first, second = _as_sum(a), _as_sum(b)
            if second.keys() <= {None} and (second or operator == "*"):
                factor = second.get(None, Fraction(0))
                return _scaled(first, factor if operator == "*" else 1 / factor)
            if first.keys() <= {None} and operator == "*":
                return _scaled(second, first.get(None, Fraction(0)))
    return {node.rebuilt(tidied): Fraction(1)}


def _scaled(weights: Sum, factor: Fraction) -> Sum:
    return {term: weight * factor for term, weight in weights.items()} if factor else {}


def _written(weights: Sum) -> Node:
    total: Node | None = None
    for term, weight in sorted(weights.items(), key=lambda item: item[0] is None):
        part = _times(abs(weight) if total else weight, term)
        total = Operation((total, part), "+" if weight > 0 else "-") if total else part
    return total or tree.number(0)


def _times(weight: Fraction, term: Node | None) -> Node:
    if term is None:
        return tree.number(weight)
    if weight.numerator != 1:
        term = (
            Operation((term,), "neg")
            if weight.numerator == -1
            else Operation((tree.number(weight.numerator), term), "*")
        )
    return term if weight.denominator == 1 else Operation((term, tree.number(weight.denominator)), "/")
