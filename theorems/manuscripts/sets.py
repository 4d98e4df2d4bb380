r"""Ranges as LaTeX writes them: x \in (0, 1], 0 < x \le 1, i \in [K], i = 1, \dots, K."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from lemmata.numerics.formulas.declarations import Interval
from lemmata.numerics.formulas.parse import NO_HIGH_END, NO_LOW_END
from lemmata.numerics.formulas.tree import Node, Number, number
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.cursor import Cursor
from lemmata.theorems.manuscripts.items import Item, signs_of, split, texts, without_layout, written

REALS = Interval(NO_LOW_END, NO_HIGH_END, False, False)
_SIGNS = {">0": False, "++": False, "\\ge0": True}
_SYNONYMS = {
    "\\mathbb{Z}": {"0": "\\ge0", "\\ge1": ">0"},
    "\\mathbb{N}": {"0": "\\ge0", "\\ge1": ">0", "+": ">0", "*": ">0"},
}


def read_range(parser: Cursor, items: Sequence[Item], place: int) -> tuple[Interval | None, tuple[Node, ...]]:
    """The interval and shape that a relation gives to its side number `place`; None if it gives no interval."""
    sides, signs = split(items, commands.ALL_RELATIONS), signs_of(items)
    if signs == ["\\in"]:
        return read_set(parser, without_layout(sides[1]))
    if signs == ["="]:
        return (_counted(parser, sides[1]) if "\\dots" in texts(sides[1]) else None), ()
    if set(signs) <= {">", "\\ge"}:
        sides, signs, place = sides[::-1], signs[::-1], len(signs) - place
    elif not set(signs) <= {"<", "\\le"}:
        return None, ()
    if place > 1 or len(sides) - place > 2:
        return None, ()
    where = REALS
    if place:
        where = replace(where, low=parser.number(sides[0]), low_closed=signs[0] not in "<>")
    if place < len(signs):
        where = replace(where, high=parser.number(sides[-1]), high_closed=signs[-1] not in "<>")
    return where, ()


def read_set(parser: Cursor, items: list[Item]) -> tuple[Interval | None, tuple[Node, ...]]:
    if not items or not set(texts(items[1:])) <= {"_", "^"}:
        return None, ()
    first, scripts = items[0], {item.text: item.inner for item in items[1:]}
    sign = written(scripts.pop("_", [])).replace(" ", "")
    if texts(scripts.get("^", [])) in (["+"], ["*"]):
        sign += scripts.pop("^")[0].text
    name, where = written([first]), None
    if name in ("\\mathbb{R}", "\\mathbb{Z}", "\\mathbb{N}"):
        sign = _SYNONYMS.get(name, {}).get(sign, sign)
        if sign not in _SIGNS and (sign or name == "\\mathbb{N}"):
            raise parser.unclear(f"{written(items)} may hold 0 or not; give the range in the comment")
        where = replace(REALS, low=number(0), low_closed=_SIGNS[sign]) if sign else REALS
        where = replace(where, integer=name != "\\mathbb{R}")
    elif first.is_bracket and not sign:
        ends = split(first.inner)
        if first.text == "\\{":
            where = _counted(parser, first.inner)
        elif len(ends) == 2 and first.text in "([":
            where = Interval(parser.number(ends[0]), parser.number(ends[1]), first.text == "[", first.extra == "]")
        elif len(ends) == 1 and first.text + first.extra == "[]":
            where = Interval(number(1), parser.number(ends[0]), True, True, integer=True)
    sizes = split(scripts["^"], ["\\times"]) if scripts else []
    return where, tuple(parser.number(size) for size in sizes)


def _counted(parser: Cursor, items: Sequence[Item]) -> Interval | None:
    """1, 2, …, K; or every one of some consecutive integers."""
    before, *after = split(items, ["\\dots"])
    firsts = [parser.number(piece) for piece in split(before) if piece]
    lasts = [parser.number(piece) for rest in after for piece in split(rest) if piece]
    values = [node.value for node in firsts if isinstance(node, Number) and node.value.denominator == 1]
    consecutive = len(values) == len(firsts) and all(b == a + 1 for a, b in pairwise(values))
    if not firsts or len(after) > 1 or len(lasts) > 1 or not (consecutive or (after and len(firsts) == 1)):
        return None
    if after and not lasts:
        return Interval(firsts[0], NO_HIGH_END, True, False, integer=True)
    return Interval(firsts[0], (lasts or firsts)[-1], True, True, integer=True)
