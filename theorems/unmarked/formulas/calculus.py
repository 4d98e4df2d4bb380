r"""Derivatives, and integrals over undeclared symbols: \int_a^b … dx, \int_X … d\mu(x) and \int … \mu(dx)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from lemmata.numerics.formulas.tree import Binder, Derivative, Grouped, Name, Node, Region, Solve
from lemmata.theorems.manuscripts.items import SCRIPTS, Item, descendants, texts
from lemmata.theorems.manuscripts.operators import take_integral
from lemmata.theorems.manuscripts.tokens import Unclear
from lemmata.theorems.unmarked.forms import (
    ANY_SET,
    LEBESGUE,
    OTHER_NORM,
    Applied,
    Mean,
    Measured,
    Over,
    atoms,
    is_atom,
    is_call,
    names,
    words,
)
from lemmata.theorems.unmarked.formulas.binders import binding, variable_in
from lemmata.theorems.unmarked.formulas.sets import read_set
from lemmata.theorems.unmarked.formulas.symbols import lone_symbol
from lemmata.theorems.unmarked.formulas.unknowns import unknown

if TYPE_CHECKING:
    from lemmata.theorems.unmarked.formulas.parser import LooseParser

# Against one of these, an integral is not monotone.
_PROCESSES = frozenset("BMWXZN")
_MEASURES = words("mu nu pi rho lambda P Q P_bb Q_bb")
_CONSTANTS = words("a b c C alpha beta epsilon varepsilon lambda")


class _Parts(NamedTuple):
    below: list[Item]
    above: list[Item]
    body: list[Item]
    variable: list[Item]
    measure: Node


def read_derivative(parser: LooseParser) -> Node | None:
    """d/dx of the term that follows. dy/dx is an unknown, and no quotient of products."""
    fraction = parser.items[parser.place]
    top, below = fraction.parts if fraction.text == "\\frac" else ([], [])
    if not (top and len(below) > 1 and (below[1].is_letter or below[1].is_bracket)):
        return None
    if not all(_is_d(item) or item.text == "\\partial" for item in (top[0], below[0])):
        return None
    parser.take()
    if not set(texts(top[1:])) <= {"^"}:
        return unknown(parser, [fraction])
    variable = variable_in(parser, below[1:])
    if len(top) > 1 or variable is None:
        raise parser.unclear("this derivative is not read")
    with binding(parser, [variable]):
        body = parser.term()
    if variable not in names(body):
        raise parser.unclear("the derivative's variable is hidden")
    return Derivative((Name(variable), body), variable)


def read_integral(parser: LooseParser) -> Node:
    start = parser.place
    try:
        return _integral(parser, _by_a_measure(parser) or _by_a_variable(parser))
    except Unclear:
        return _as_unknown(parser, start)


def _integral(parser: LooseParser, parts: _Parts) -> Node:
    variable = variable_in(parser, parts.variable)
    if variable is None or "," in variable:
        raise parser.unclear("this is no variable")
    with binding(parser, [variable]):
        body = parser.number(parts.body)
    may_hide_it = variable not in names(body) and bool(names(body) or not parts.above)
    if may_hide_it or (variable in _MEASURES and not parts.above and _has_differential(parts.body)):
        return _with_hidden_argument(parser, parts, variable)
    where = _domain(parser, parts)
    has_unknown_terms = any(variable in names(place.node) and place.node != Name(variable) for place in atoms(body))
    if parts.above and parts.measure == LEBESGUE and not has_unknown_terms:
        return Solve((*where.children, body), variable, "integral")
    return Over((Measured((where, parts.measure)), body), variable, "integral")


def _has_differential(items: Sequence[Item]) -> bool:
    return any(map(_is_d, descendants(items)))


def _with_hidden_argument(parser: LooseParser, parts: _Parts, measure: str) -> Node:
    """In ∫ c f dμ, all but the usual constants are taken for functions of one point."""
    if measure not in _MEASURES or parts.measure != LEBESGUE or parts.above:
        raise parser.unclear("the body hides its argument")
    body, point = parser.number(parts.body), "ω"

    def at_the_point(node: Node) -> Node:
        if isinstance(node, Binder | Mean | Grouped) or is_call(node, "norm", OTHER_NORM, "frobenius"):
            raise parser.unclear("this may be a function of the point, or a number")
        if not is_atom(node):
            return node.rebuilt(at_the_point)
        return node if isinstance(node, Name) and node.name in _CONSTANTS else Applied((node, Name(point)))

    return Over((Measured((_domain(parser, parts), Name(measure))), at_the_point(body)), point, "integral")


def _domain(parser: LooseParser, parts: _Parts) -> Node:
    below = parts.below
    if texts(below[: len(parts.variable) + 1]) in ([*texts(parts.variable), sign] for sign in ("\\in", "=")):
        below = below[len(parts.variable) + 1 :]
    if parts.above:
        return Region((parser.number(below), parser.number(parts.above)), True, True)
    return read_set(parser, below) if below else ANY_SET


def _by_a_variable(parser: LooseParser) -> _Parts:
    return _Parts(*take_integral(parser), LEBESGUE)


def _by_a_measure(parser: LooseParser) -> _Parts | None:
    """One with no integral inside it."""
    items, first = parser.items, parser.place + 1
    scripts = {}
    while first < len(items) and items[first].text in ("_", "^"):
        scripts[items[first].text] = items[first].inner
        first += 1
    for end in range(first + 2, len(items)):
        if items[end].text == "\\int" or (_is_d(items[end - 1]) and not _has_a_point(items[end:])):
            return None
        if not (items[end].is_bracket_of("(") and items[end].inner):
            continue
        letter = max(place for place in range(end) if items[place].text not in SCRIPTS)
        point = items[end].inner
        if _is_d(items[letter - 1]):
            body = items[first : letter - 1]
        elif _is_d(point[0]) and point[1:]:
            body, point = items[first:letter], point[1:]
        else:
            continue
        measure = lone_symbol(parser, items[letter:end])
        if not (body and measure) or names(measure) & _PROCESSES:
            raise parser.unclear("this may be no measure")
        parser.place = end + 1
        return _Parts(scripts.get("_", []), scripts.get("^", []), body, point, measure)
    return None


def _is_d(item: Item) -> bool:
    return item.is_letter and item.spellings[:1] == ("d",)


def _has_a_point(items: Sequence[Item]) -> bool:
    following = next((item for item in items[1:] if item.text not in SCRIPTS), None)
    return following is not None and following.is_bracket_of("(")


def _as_unknown(parser: LooseParser, start: int) -> Node:
    """To the end of the term that has its differential."""
    parser.place, has_differential = start, False
    while (item := parser.peek()) and not (has_differential and parser.at("+", "-", "\\int")):
        has_differential |= _is_d(item)
        parser.take()
    return unknown(parser, parser.items[start : parser.place])
