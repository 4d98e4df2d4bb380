"""Matching a formula with variables against another, where t + 1 matches T with t = T − 1."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import lru_cache

from lemmata.numerics.formulas.tree import Binder, Compound, Index, Name, Node, substitute
from lemmata.theorems.unmarked.affine import Affine, affine, with_values
from lemmata.theorems.unmarked.forms import CACHED_NODES, Applied, Span, Unknown, names

Values = Mapping[str, Node]
_BLANK = Name("#")


def match(pattern: Node, target: Node, variables: Collection[str], values: Values | None = None) -> Values | None:
    """Values for the variables, beside those given, at which the pattern is the target."""
    values = values or {}
    if names(pattern).isdisjoint(variables):
        return values if pattern == target else None
    if isinstance(pattern, Name):
        return {**values, pattern.name: target} if values.get(pattern.name, target) == target else None
    if isinstance(pattern, Binder) and isinstance(target, Binder):
        return _match_binders(pattern, target, variables, values)
    if not _are_alike(pattern, target):
        return None
    found: Values | None = values
    for place, (part, other) in enumerate(zip(pattern.children, target.children)):
        is_sum = isinstance(pattern, Span) or (place > 0 and isinstance(pattern, Index | Applied))
        found = (_match_sums if is_sum else match)(part, other, variables, found)
        if found is None:
            return None
    return found


def _are_alike(pattern: Node, target: Node) -> bool:
    if type(pattern) is not type(target) or not isinstance(pattern, Compound) or not isinstance(target, Compound):
        return False
    return len(pattern.args) == len(target.args) and replace(pattern, args=target.args) == target


def _match_binders(pattern: Binder, target: Binder, variables: Collection[str], values: Values) -> Values | None:
    if target.variable != pattern.variable and target.variable in {*names(pattern), *variables}:
        return None
    inner = [substitute(part, {pattern.variable: Name(target.variable)}) for part in pattern.args[pattern.outer :]]
    renamed = replace(pattern, args=(*pattern.args[: pattern.outer], *inner), variable=target.variable)
    if not _are_alike(renamed, target):
        return None
    found: Values | None = values
    for part, other in zip(renamed.args, target.args):
        found = match(part, other, set(variables) - {target.variable}, found)
        if found is None:
            return None
    new = [value for name, value in (found or {}).items() if name not in values]
    return None if any(target.variable in names(value) for value in new) else found


def _match_sums(pattern: Node, target: Node, variables: Collection[str], values: Values | None) -> Values | None:
    values = values or {}
    open_ = (names(pattern) & set(variables)) - values.keys()
    if not open_:
        return values if affine(with_values(pattern, values)) == affine(target) else None
    weights = affine(pattern).weights
    variable = Name(next(iter(open_)))
    others = [term for term in weights if term != variable]
    if len(open_) > 1 or weights.get(variable) != 1 or any(names(term) & open_ for term in others):
        return match(pattern, target, variables, values)
    rest = affine(with_values((affine(pattern) - Affine({variable: weights[variable]})).node, values))
    return {**values, variable.name: (affine(target) - rest).node}


@lru_cache(CACHED_NODES)
def skeleton(atom: Node) -> Node:
    """The same for f(x[t]) and f(x[1])."""
    if isinstance(atom, Index):
        return Index((atom.args[0], *[_BLANK] * (len(atom.args) - 1)))
    return atom if isinstance(atom, Unknown) else atom.rebuilt(skeleton)


def blanked(atom: Node, variables: Collection[str]) -> Node:
    """The same for g(h) and g(h'), where both are bound."""
    return substitute(atom, dict.fromkeys(variables, _BLANK))
