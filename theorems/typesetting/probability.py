"""Means, probabilities, entropies and independence, as a paper writes them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from lemmata.numerics.formulas.declarations import Variable
from lemmata.numerics.formulas.tree import Call, Grouped, Index, Name, Node, Slice, number
from lemmata.theorems.typesetting.boxes import COMMA, Box, Show, box, bracketed, joined, words

_HEADS = {
    "E": box("\\mathbb{E}", 0.7),
    "P": box("\\mathbb{P}", 0.65),
    "Var": box("\\operatorname{Var}", 1.7),
    "Cov": box("\\operatorname{Cov}", 1.8),
    "H": box("H", 0.9),
    "I": box("I", 0.55),
}
_INDEPENDENCE = {"independent": "independent", "iid": "i.i.d."}


def about_outcomes(node: Call | Grouped, show: Show, variables: Mapping[str, Variable], sized: bool) -> Box:
    """`show` sets an argument. Brackets are `sized` to fit it, except in running text."""
    groups, given = (node.groups, node.given) if isinstance(node, Grouped) else ([node.args], ())
    if node.name in _INDEPENDENCE:
        sentence = _independent_things(groups, show, variables) + words(f" are {_INDEPENDENCE[node.name]}")
        return sentence + words(" given ") + _listed(given, show) if given else sentence
    inside = joined([_listed(group, show) for group in groups], box("; ", 0.45))
    if given:
        inside += box(" \\mid ", 0.85).breakable(2) + _listed(given, show)
    left, right = "[]" if node.name == "E" else "()"
    return _HEADS[node.name] + bracketed(inside, left, right, sized)


def _listed(nodes: Sequence[Node], show: Show) -> Box:
    return joined(map(show, nodes), COMMA)


def _independent_things(groups: Sequence[Sequence[Node]], show: Show, variables: Mapping[str, Variable]) -> Box:
    # Without semicolons, each argument is a group.
    groups = groups if len(groups) > 1 else [(node,) for node in groups[0]]
    if len(groups) == 1:
        return _rows_of(groups[0][0], show, variables)
    *others, last = [show(group[0]) if len(group) == 1 else bracketed(_listed(group, show)) for group in groups]
    return joined(others, COMMA) + words(" and ") + last


def _rows_of(array: Node, show: Show, variables: Mapping[str, Variable]) -> Box:
    match array:
        case Index((whole, Slice((first, last)))):
            pass
        case Index((whole, first)):
            last = first
        case Name(name) if name in variables and variables[name].shape:
            whole, first, last = array, number(1), variables[name].shape[0]
        case _:
            return words("the entries of ") + show(array)
    return joined([show(Index((whole, first))), box("\\dots", 1.2), show(Index((whole, last)))], COMMA)
