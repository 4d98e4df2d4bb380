r"""Sets as LaTeX writes them, and what it says of a symbol to be in one."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from lemmata.numerics.formulas.tree import Call, Index, Name, Node, Operation, Region, number
from lemmata.theorems.manuscripts.dots import DOTS
from lemmata.theorems.manuscripts.items import GROUP, Item, split, texts, without_layout, written
from lemmata.theorems.unmarked.affine import affine
from lemmata.theorems.unmarked.forms import ANY_SET, ONE, ZERO, Constant, Over, Property, Span, names, relation

if TYPE_CHECKING:
    from lemmata.theorems.unmarked.formulas.parser import LooseParser

INFINITY = Constant("inf")
MINUS_INFINITY = Operation((INFINITY,), "neg")
REALS = Region((MINUS_INFINITY, INFINITY), False, False)
SIGNS = Name("{-1, 1}")
NATURALS = "\\mathbb{N} is read as starting at 1"
_NUMBERS = re.compile(r"\\math(?:bb|bf|rm)\{([RNZ])\}")
_SIGN_MARKS = {"+": True, "\\ge0": True, "0": True, "0+": True, ">0": False, "++": False, "+*": False, "*+": False}


def read_set(parser: LooseParser, items: Sequence[Item]) -> Node:
    """A Span of integers; a Region of reals or of arrays; a simplex; or else the formula that names the set."""
    items = without_layout(items)
    while len(items) == 1 and items[0].text == GROUP:
        items = items[0].inner
    if not items or not set(texts(items[1:])) <= {"_", "^"}:
        return _simplex(parser, items) or parser.number(items)
    scripts = {item.text: item.inner for item in items[1:]}
    mark = written(scripts.pop("_", [])).replace(" ", "")
    if texts(scripts.get("^", [])) in (["+"], ["*"]):
        mark += scripts.pop("^")[0].text
    base = _numbers(parser, items[0], mark) or (None if mark else _bracketed(parser, items[0]))
    if base is None or (scripts and not isinstance(base, Region)):
        return _simplex(parser, items) or parser.number(items)
    sizes = [parser.number(size) for size in split(scripts["^"], ["\\times"])] if scripts else []
    return Region((*base.args, *sizes), base.low_closed, base.high_closed) if isinstance(base, Region) else base


def _numbers(parser: LooseParser, item: Item, mark: str) -> Node | None:
    kind = _NUMBERS.fullmatch(written([item]).replace(" ", ""))
    if kind is None or (mark and mark not in _SIGN_MARKS and kind[1] == "R"):
        return None
    if kind[1] == "R":
        return Region((ZERO, INFINITY), _SIGN_MARKS[mark], False) if mark else REALS
    if not mark and kind[1] == "N":
        parser.reading.remarks[NATURALS] = None
        return Span((ONE, INFINITY))
    lows = {"": MINUS_INFINITY, "0": ZERO, "\\ge0": ZERO, "+": ZERO if kind[1] == "Z" else ONE}
    low = lows.get(mark) or (ONE if mark in (">0", "\\ge1", "*", "++") else None)
    return Span((low, INFINITY)) if low else None


def _bracketed(parser: LooseParser, item: Item) -> Node | None:
    parts = split(item.inner) if item.is_bracket else []
    if not parts or not all(parts):
        return None
    if item.text == "\\{":
        return _listed(parser, parts)
    if len(parts) == 2 and item.text in "([":
        return Region(tuple(map(parser.number, parts)), item.text == "[", item.extra == "]")
    if item.text + item.extra != "[]":
        return None
    ends = split(item.inner, [":"])
    if len(parts) == 1 and len(ends) <= 2 and all(ends):
        return Span((parser.number(ends[0]) if ends[1:] else ONE, parser.number(ends[-1])))
    return None


def _listed(parser: LooseParser, parts: list[list[Item]]) -> Node | None:
    """{1, …, K}, some consecutive integers, or the two signs."""
    if "".join(map(written, parts)).replace(" ", "").replace("+", "") in ("-11", "1-1", "\\pm1"):
        return SIGNS
    before, *after = split([item for part in parts for item in (*part, Item(",", 0))], [DOTS])
    firsts = [parser.number(part) for part in split(before) if part]
    lasts = [parser.number(part) for rest in after for part in split(rest) if part]
    is_consecutive = all((affine(b) - affine(a)).value == 1 for a, b in pairwise(firsts))
    if not firsts or not is_consecutive or len(after) > 1 or not affine(firsts[0]).is_whole:
        return None
    if after:
        return Span((firsts[0], lasts[-1] if lasts else INFINITY))
    return Span((firsts[0], firsts[-1])) if len(firsts) > 1 and not names(firsts[0]) else None


def _simplex(parser: LooseParser, items: Sequence[Item]) -> Node | None:
    r"""\Delta_K or \Delta(\mathcal X). With a superscript it may have K entries or K + 1."""
    if len(items) != 2 or items[0].text != "\\Delta" or items[1].text not in ("_", "(", "^"):
        return None
    if items[1].text == "^":
        return Call((ANY_SET,), "simplex")
    is_size = items[1].text == "_" and len(items[1].inner) == 1 and not items[1].inner[0].parts
    support = Span((ONE, parser.number(items[1].inner))) if is_size else read_set(parser, items[1].inner)
    return Call((support,), "simplex")


def membership(subject: Node, where: Node) -> list[Node]:
    """The conditions that say that the subject is in the set."""
    if isinstance(where, Call) and where.name == "simplex":
        return [Property((subject, *where.args), "distribution")]
    if where == SIGNS:
        square = Operation((subject, number(2)), "^")
        return [*bounds(subject, Region((number(-1), ONE), True, True)), relation(square, "==", ONE)]
    if isinstance(where, Span):
        return [Property((subject,), "integer"), *bounds(subject, Region(where.args, True, True))]
    if not isinstance(where, Region):
        return [] if where == ANY_SET else [Property((subject, where), "in")]
    sizes = where.args[2:]
    if not sizes:
        return [Property((subject,), "real"), *bounds(subject, where)]
    conditions: list[Node] = [Property((subject, *sizes), "vector" if len(sizes) == 1 else "matrix")]
    if len(sizes) == 1 and not names(subject) & {"i"}:
        entry = Index((*subject.args, Name("i")) if isinstance(subject, Index) else (subject, Name("i")))
        conditions += [Over((Span((ONE, sizes[0])), bound), "i", "all") for bound in bounds(entry, where)]
    return conditions


def bounds(subject: Node, where: Region) -> list[Node]:
    low, high = where.args[:2]
    ends = [(low, ">=" if where.low_closed else ">"), (high, "<=" if where.high_closed else "<")]
    return [relation(subject, sign, end) for end, sign in ends if end not in (INFINITY, MINUS_INFINITY)]
