"""Subscripts as sums with rational weights, so that x[t + 1 - 1] is x[t], and two ends can be compared."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

from lemmata.numerics.formulas.tree import Index, Node, Number, Operation, number, substitute
from lemmata.theorems.unmarked.forms import CACHED_NODES, Applied, Span, shown


@dataclass(frozen=True)
class Affine:
    """`constant` plus each term times its weight, which is not 0. A term is any formula that is no such sum."""

    weights: Mapping[Node, Fraction]
    constant: Fraction = Fraction(0)

    def __add__(self, other: Affine | int) -> Affine:
        other = Affine({}, Fraction(other)) if isinstance(other, int) else other
        weights = dict(self.weights)
        for term, weight in other.weights.items():
            weights[term] = weights.get(term, Fraction(0)) + weight
        return Affine({term: weight for term, weight in weights.items() if weight}, self.constant + other.constant)

    def __mul__(self, factor: Fraction | int) -> Affine:
        weights = {term: weight * factor for term, weight in self.weights.items() if factor}
        return Affine(weights, self.constant * factor)

    def __sub__(self, other: Affine) -> Affine:
        return self + other * -1

    @property
    def value(self) -> Fraction | None:
        return None if self.weights else self.constant

    @property
    def is_whole(self) -> bool:
        return all(weight.denominator == 1 for weight in (self.constant, *self.weights.values()))

    @property
    def node(self) -> Node:
        """The same tree for equal sums."""
        ordered = sorted(self.weights.items(), key=lambda entry: (entry[1] < 0, shown(entry[0])))
        parts = [
            (weight, term if abs(weight) == 1 else Operation((number(abs(weight)), term), "*"))
            for term, weight in ordered
        ]
        if self.constant or not parts:
            parts.append((self.constant, number(abs(self.constant))))
        total = parts[0][1] if parts[0][0] >= 0 else Operation((parts[0][1],), "neg")
        for weight, part in parts[1:]:
            total = Operation((total, part), "+" if weight > 0 else "-")
        return total


@lru_cache(CACHED_NODES)
def affine(node: Node) -> Affine:
    match node:
        case Number(value):
            return Affine({}, value)
        case Operation((operand,), "neg"):
            return affine(operand) * -1
        case Operation((left, right), "+"):
            return affine(left) + affine(right)
        case Operation((left, right), "-"):
            return affine(left) - affine(right)
        case Operation((left, right), "*") if (factor := affine(left).value) is not None:
            return affine(right) * factor
        case Operation((left, right), "*") if (factor := affine(right).value) is not None:
            return affine(left) * factor
        case Operation((left, right), "/") if divisor := affine(right).value:
            return affine(left) * (1 / divisor)
    return Affine({node: Fraction(1)})


@lru_cache(CACHED_NODES)
def tidied(node: Node) -> Node:
    """With each subscript, argument and end of a range in its one form."""
    node = node.rebuilt(tidied)
    if isinstance(node, Index | Applied):
        return replace(node, args=(node.args[0], *[affine(part).node for part in node.args[1:]]))
    return Span(tuple(affine(end).node for end in node.args)) if isinstance(node, Span) else node


def with_values(node: Node, values: Mapping[str, Node]) -> Node:
    return tidied(substitute(node, values))
