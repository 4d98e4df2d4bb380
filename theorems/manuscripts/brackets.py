"""Brackets, bars, norms and cases."""

from lemmata.numerics.formulas.tree import Array, Call, Node, Operation, number
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.cursor import Cursor
from lemmata.theorems.manuscripts.dots import DOTS, listed_with_dots, unclear_dots
from lemmata.theorems.manuscripts.items import (
    PROSE,
    ROW,
    SCRIPTS,
    WORD,
    Item,
    signs_of,
    split,
    texts,
    without_layout,
    written,
)
from lemmata.theorems.manuscripts.logic import read_event
from lemmata.theorems.manuscripts.matrices import as_matrix
from lemmata.theorems.manuscripts.names import read_term

_PAIRS = {"(": ")", "[": "]"}
EUCLIDEAN = "\\|…\\| is read as the Euclidean norm"
_OTHERWISE = ("otherwise", "else", "elsewhere", "o.w", "o/w")


def read_bracket(parser: Cursor) -> Node:
    bracket = parser.take()
    if bracket.extra != _PAIRS.get(bracket.text, bracket.extra):
        raise parser.unclear(f"the brackets of '{written([bracket])}' do not match")
    kinds = texts(bracket.inner)
    if bracket.text == "\\{" and "," in kinds and all(map(signs_of, split(bracket.inner))):
        return read_event(parser, bracket.inner)
    if bracket.text == "(" and "," in kinds and DOTS in kinds and not _follows_a_factor(parser):
        (entries, _), *others = listed_with_dots(parser, bracket.inner)
        if others:
            raise unclear_dots(parser)
        return entries
    if kinds[:1] in (["\\forall"], ["\\exists"]):
        return parser.formula(bracket.inner)
    nodes = parser.listed(bracket.inner)
    if bracket.text == "\\langle":
        if len(nodes) != 2 or parser.at("_"):
            raise parser.opaque(written([bracket, *[parser.take() for _ in range(parser.at("_"))]]))
        ranks = {parser.rank(node) for node in nodes}
        if len(ranks - {None}) > 1 and not parser.reading.missing:
            raise parser.unclear(f"the two parts of '{written([bracket])}' are not arrays of one shape")
        product = Operation(tuple(map(parser.quantity, nodes)), "*")
        return product if ranks == {0} else Call((product,), "sum")
    if "," in texts(bracket.inner):
        if bracket.text != "(" or _follows_a_factor(parser):
            raise parser.unclear(f"'{written([bracket])}' may be a vector, a set, or the arguments of a function")
        return Array(tuple(nodes))
    if bracket.text in ("\\lfloor", "\\lceil"):
        return Call((parser.quantity(nodes[0]),), bracket.text[2:])
    return nodes[0]


def _follows_a_factor(parser: Cursor) -> bool:
    before = parser.items[parser.place - 2] if parser.place > 1 else None
    return before is not None and (before.is_letter or before.text in SCRIPTS)


def read_bars(parser: Cursor) -> Node:
    """After a quantity, a plain bar closes the one that is open; anywhere else it opens one."""
    start, bar = parser.place, parser.take()
    is_norm = bar.text in ("\\|", "\\lVert")
    rest = texts(parser.items[parser.place :]) if bar.text == "|" and parser.at("|") else []
    end = rest.index("|", 1) if "|" in rest[1:] else 0
    if bar.is_bracket:
        inside = parser.number(bar.inner)
    elif end > 1 and rest[end : end + 2] == ["|", "|"] and rest[end - 1] not in ("+", "-"):
        inside, is_norm = parser.number(parser.items[start + 2 : start + 1 + end]), True
        parser.place += end + 2
    else:
        parser.open_bars += 1
        inside = parser.quantity(parser.sum())
        parser.open_bars -= 1
        if not parser.at(bar.text):
            raise parser.unclear(f"a bar is never closed in '{written(parser.items[start:])}'")
        parser.take()
    shown, rank = written(parser.items[start : parser.place]), parser.rank(inside)
    if is_norm and (rank != 0 or parser.at("_")):
        return _norm(parser, inside, shown)
    if rank and not parser.entrywise:
        raise parser.unclear(f"'{shown}' may be a norm, a size, or go entry by entry; write \\|…\\|_1, or use an index")
    return Call((inside,), "abs")


def in_bars(items: list[Item], start: int = 0) -> tuple[Item, int] | None:
    r"""The plain bars that open at `start` as one bracket, as if they were \lvert and \rvert, and where they end."""
    bar = items[start].text if start < len(items) else None
    if bar not in commands.SIDED or bar in ("<", ">"):
        return None
    depth, opens = 0, True
    for place in range(start, len(items)):
        text = items[place].text
        if text != bar:
            opens = text in commands.OPERATORS or text in commands.FUNCTIONS
            continue
        depth += 1 if opens else -1
        if not depth:
            inner, (left, right) = items[start + 1 : place], commands.SIDED[bar]
            if bar == "|" and texts(inner).count("|") == 2 and inner[0].text == inner[-1].text == "|":
                inner, (left, right) = inner[1:-1], commands.SIDED["\\|"]
            return Item(left, items[start].line, items[start].spaced, (inner,), right), place + 1
    return None


def read_term_in_bars(parser: Cursor) -> Node | None:
    """A term that starts with bars has them as a bracket, however they were typed."""
    paired = in_bars(parser.items, parser.place)
    if paired is None:
        return None
    bracket, end = paired
    longest = max(len(term.pattern) for term in parser.setting.terms)
    ahead = parser.inside([bracket, *parser.items[end : end + longest]])
    named = read_term(ahead)
    if named:
        parser.place = end + ahead.place - 1
    return named


def _norm(parser: Cursor, vector: Node, shown: str) -> Node:
    below = [parser.take()] if parser.at("_") else []
    kind, shown, sizes = below[0].inner if below else [], shown + written(below), Call((vector,), "abs")
    if (parser.rank(vector) or 0) > 1:
        if len(kind) == 1 and kind[0].is_letter and kind[0].spellings in (("F",), ("Fro",), ("HS",)):
            return parser.built_in("norm", as_matrix(parser, vector))
        raise parser.unclear(
            f"'{shown}' may be the spectral norm or another; write _F for Frobenius's, or {parser.naming(shown)}"
        )
    if not below:
        parser.reading.remarks[EUCLIDEAN] = None
        if not parser.knows("norm"):
            return parser.built_in("norm", vector)
        kind = [Item("2", parser.items[0].line)]
    if texts(kind) == ["*"]:
        raise parser.unclear(
            f"'{shown}' is the dual of a norm that is not known; write _1, _2 or _\\infty, or {parser.naming(shown)}"
        )
    if texts(kind) == ["\\infty"]:
        return Call((sizes,), "max")
    order = parser.number(kind)
    if parser.rank(vector) == 1 and parser.setting.is_square(order, parser.bound):
        parser.reading.remarks["\\|x\\|_A is read as the root of x^\\top A x"] = None
        return Call((Operation((Operation((vector, as_matrix(parser, order)), "@"), vector), "@"),), "sqrt")
    if parser.rank(order) or order == number(0):
        raise parser.opaque(shown)
    if order == number(1):
        return Call((sizes,), "sum")
    if order == number(2):
        return Call((Call((Operation((vector, order), "^"),), "sum"),), "sqrt")
    return Operation((Call((Operation((sizes, order), "^"),), "sum"), Operation((number(1), order), "/")), "^")


def read_cases(parser: Cursor, cases: Item) -> Node:
    """The first row that applies gives the value. Where none does, the formula is undefined."""
    rows = [row for row in split(cases.inner, [ROW]) if without_layout(row)]
    result: Node = Operation((number(0), number(0)), "/")
    for row in reversed(rows):
        value, *cells = (_bare(cell) for cell in split(row, ["&"]))
        test = [item for cell in cells for item in cell]
        words = test[0].extra.lower().strip(".,") if test and test[0].text in (PROSE, WORD) else ""
        if words in _OTHERWISE and len(test) == 1 and row is rows[-1]:
            result = parser.number(value)
        elif test:
            condition = read_event(parser, test[1:] if words in ("if", "for", "when") else test)
            result = Call((condition, parser.number(value), result), "cases")
        else:
            raise parser.unclear(f"the case '{written(row)}' has no condition")
    return result


def _bare(cell: list[Item]) -> list[Item]:
    cell = without_layout(cell)
    return cell[:-1] if cell and cell[-1].text in (",", ".", ";") else cell
