"""The spellings of means, entropies, integrals and limits. Each is cut into its parts here, and read by the caller."""

from collections.abc import Sequence
from typing import NamedTuple

from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.cursor import Cursor
from lemmata.theorems.manuscripts.items import GROUP, PROSE, WORD, Item, descendants, signs_of, split, texts, written
from lemmata.theorems.manuscripts.names import Symbol

_MEANS = {
    **dict.fromkeys((r"\mathbb{E}", r"\mathbf{E}", r"\mathrm{E}", r"\mathrm{Ex}", r"\mathds{E}"), "E"),
    **dict.fromkeys((r"\mathbb{P}", r"\Pr", r"\mathbf{P}", r"\mathrm{P}", r"\mathrm{Pr}", r"\mathrm{Prob}"), "P"),
    **dict.fromkeys((r"\mathbb{V}", r"\mathrm{Var}", r"\mathrm{var}", r"\mathbf{V}", r"\mathbb{Var}"), "Var"),
    **dict.fromkeys((r"\mathrm{Cov}", r"\mathrm{cov}"), "Cov"),
}
_BARE_WORDS = {"Var": "Var", "Cov": "Cov", "Pr": "P"}
_SPLIT_VAR = r"\mathbb{V}\mathrm{ar}"
_BRACKETS = ("(", "[", "\\{")
_ARROWS = {
    "\\to": 0,
    "\\rightarrow": 0,
    "\\longrightarrow": 0,
    "\\downarrow": 1,
    "\\searrow": 1,
    "\\uparrow": -1,
    "\\nearrow": -1,
}


class WrittenMean(NamedTuple):
    """`kind` is E, P, Var or Cov. With no bracket, `body` is None, and the product that follows is meant."""

    kind: str
    below: list[Item]
    body: list[Item] | None
    given: list[Item]


class WrittenIntegral(NamedTuple):
    """`below` and `above` are empty where they are left out."""

    below: list[Item]
    above: list[Item]
    body: list[Item]
    variable: list[Item]


class WrittenLimit(NamedTuple):
    """`side` is 1 from above, −1 from below, and otherwise 0. The product that follows is its body."""

    variable: list[Item]
    point: list[Item]
    side: int


def mean_ahead(parser: Cursor) -> tuple[str, int] | None:
    """The kind of mean that starts here, and how many items spell its name."""
    item, run = parser.peek(), parser.letters_ahead()
    if item is None or not (item.is_letter or item.text == "\\Pr"):
        return None
    if (
        item.text == "\\mathbb"
        and written(parser.items[parser.place : parser.place + 2]).replace(" ", "") == _SPLIT_VAR
    ):
        return "Var", 2
    name = run if run in _BARE_WORDS else written([item]).replace(" ", "")
    if name not in _BARE_WORDS and name not in _MEANS and name not in ("E", "P"):
        return None
    length = len(run) if run in _BARE_WORDS else 1
    after = parser.items[parser.place + length : parser.place + length + 3]
    operand = next((later for later in after if later.text not in ("_", "^")), None)
    if operand is None or operand.text in (*commands.ALL_RELATIONS, *commands.OPERATORS, ","):
        return None
    operand = _unbraced(operand)
    is_bracketed = operand.is_bracket_of(*_BRACKETS)
    if name in _BARE_WORDS:
        is_declared = parser.knows(name) or all(map(parser.knows, name))
        return (_BARE_WORDS[name], len(run)) if is_bracketed and not is_declared else None
    if name in _MEANS and (is_bracketed or name not in (r"\mathbf{P}", r"\mathbf{V}")):
        return None if _is_declared(parser, item) else (_MEANS[name], 1)
    if name == "E" and is_bracketed and not _is_declared(parser, item):
        return "E", 1
    if name == "P" and is_bracketed and signs_of(descendants(operand.inner)) and not _is_declared(parser, item):
        return "P", 1
    return None


def _is_declared(parser: Cursor, letter: Item) -> bool:
    """Whether the letter that is next has a meaning of its own, alone or with its scripts."""
    if not letter.is_letter:
        return False
    symbol = Symbol(parser.inside(parser.items[parser.place : parser.place + 6]))
    return any(map(parser.knows, [*letter.spellings, *symbol.names(None), *symbol.names(symbol.subscript)]))


def take_mean(parser: Cursor) -> WrittenMean | None:
    start, ahead = parser.place, mean_ahead(parser)
    if ahead is None:
        return None
    kind, parser.place = ahead[0], start + ahead[1]
    below = parser.take().inner if parser.at("_") else []
    if parser.at("^"):
        parser.take()
        raise parser.unclear(f"'{written(parser.items[start : parser.place])}' may be a power, or name another law")
    bracket = _unbraced(parser.items[parser.place])
    if not (bracket.is_bracket_of(*_BRACKETS) or bracket.text == GROUP):
        if kind != "E":
            raise parser.unclear(f"'{written(parser.items[start : parser.place + 1])}' needs brackets")
        return WrittenMean(kind, below, None, [])
    is_sum = not {"+", "-"}.isdisjoint(texts(bracket.inner[1:]))
    is_positive_part = written(parser.items[parser.place + 1 : parser.place + 2]).replace(" ", "") == "_+"
    if kind == "E" and bracket.text == "(" and is_sum and is_positive_part:
        return WrittenMean(kind, below, None, [])
    parser.take()
    goes_on = parser.at("^") or (parser.at_factor() and not mean_ahead(parser))
    is_needless = set(texts(bracket.inner[1:])) <= {"_"} and parser.at("^")
    shown = written(parser.items[start : parser.place + 1])
    if kind == "E" and parser.at("^") and is_sum:
        raise parser.unclear(f"in '{shown}', the power may be inside the mean or outside it; add brackets")
    if kind == "E" and bracket.text in ("(", GROUP) and goes_on and not is_needless:
        raise parser.unclear(f"in '{shown}', the mean may end at the bracket or go on; write it with square brackets")
    return WrittenMean(kind, below, *at_bar(bracket.inner))


def _unbraced(item: Item) -> Item:
    while item.text == GROUP and len(item.inner) == 1:
        item = item.inner[0]
    return item


def at_bar(items: Sequence[Item]) -> tuple[list[Item], list[Item]]:
    """What stands before and after the bar of a condition. A bar that has a partner is an absolute value."""
    kinds = texts(items)
    if "\\mid" in kinds:
        cut = kinds.index("\\mid")
        return list(items[:cut]), list(items[cut + 1 :])
    depth = 0
    if kinds.count("|") % 2:
        for place, kind in enumerate(kinds):
            if kind != "|":
                continue
            opens = not place or kinds[place - 1] in (*commands.OPERATORS, *commands.ALL_RELATIONS, ",", PROSE)
            if depth and not opens:
                depth -= 1
            elif not opens and ("|" not in kinds[place + 1 :] or kinds[place + 1] == "|"):
                return list(items[:place]), list(items[place + 1 :])
            else:
                depth += 1
    return list(items), []


def take_information(parser: Cursor) -> tuple[str, list[list[list[Item]]], list[list[Item]]] | None:
    """H(X, Y | Z) or I(X; Y | Z): the letter, the groups of symbols before the bar, and the symbols after it."""
    item, bracket = parser.peek(), parser.peek(1)
    if not (item and bracket and item.is_letter and bracket.is_bracket_of("(", "[")):
        return None
    letter = item.extra or written(item.inner if item.text == "\\mathbb" else [item])
    if letter not in ("H", "I") or parser.knows(letter) or any(map(parser.knows, item.spellings)):
        return None
    before, after = at_bar(bracket.inner)
    groups = [split(group) for group in split(before, [";"])]
    given = split(after) if after else []
    symbols = [*[symbol for group in groups for symbol in group], *given]
    if len(groups) != (1 if letter == "H" else 2) or not all(
        symbol and (symbol[0].is_letter or symbol[0].text == "\\dots") for symbol in symbols
    ):
        return None
    parser.place += 2
    return letter, groups, given


def take_integral(parser: Cursor) -> WrittenIntegral:
    """Its body runs to the d that belongs to it, which may stand on top of a fraction."""
    start = parser.place
    parser.take()
    below, above = (parser.take().inner if parser.at(script) else [] for script in "_^")
    rest, inner_integrals = parser.items[parser.place :], 0
    for place, item in enumerate(rest):
        inner_integrals += item.text == "\\int"
        if _is_differential(rest, place):
            if inner_integrals:
                inner_integrals -= 1
                continue
            if item.text == "d" and _is_differential(rest, place + 2):
                continue  # A factor d, before the true one.
            end = place + 2
            while end < len(rest) and rest[end].text in ("_", "'"):
                end += 1
            parser.place += end
            is_measure = parser.at("(") and len(rest[end].inner if rest[end].parts else ()) == 1
            if is_measure or (not place and parser.at_factor()):
                break
            return WrittenIntegral(below, above, rest[:place] or [Item("1", item.line)], rest[place + 1 : end])
        top = item.parts[0] if item.text == "\\frac" else []
        if len(top) > 1 and _is_differential(top, len(top) - 2) and not _is_differential(item.parts[1], 0):
            if inner_integrals:
                inner_integrals -= 1
                continue
            fraction = Item(item.text, item.line, item.spaced, (top[:-2] or [Item("1", item.line)], item.parts[1]))
            parser.place += place + 1
            if parser.at("^") or (parser.at_factor() and not parser.at("\\int")):
                break
            return WrittenIntegral(below, above, [*rest[:place], fraction], top[-1:])
    raise parser.unclear(f"'{written(parser.items[start:])}' does not end in d and one variable")


def _is_differential(items: Sequence[Item], place: int) -> bool:
    if place >= len(items):
        return False
    item, following = items[place], items[place + 1 : place + 3]
    is_d = item.text == "d" or (item.text == WORD and item.extra == "d")
    if not (is_d and following and following[0].is_letter):
        return False
    # In "d x^2" or "d x y", d is a factor.
    return len(following) == 1 or not (
        following[1].text == "^" or (item.text == "d" and _is_factor_but_d(following[1]))
    )


def _is_factor_but_d(item: Item) -> bool:
    return item.is_letter and "d" not in item.spellings


def take_limit(parser: Cursor) -> WrittenLimit:
    start = parser.place
    parser.take()
    below = parser.take().inner if parser.at("_") else []
    arrows = [place for place, item in enumerate(below) if item.text in _ARROWS]
    if len(arrows) != 1 or "," in texts(below):
        raise parser.unclear(f"'{written(parser.items[start : parser.place])}' needs one variable and where it tends")
    variable, point, side = below[: arrows[0]], below[arrows[0] + 1 :], _ARROWS[below[arrows[0]].text]
    mark = texts(point[-1].inner) if point and point[-1].text in ("^", "_") else texts(point[1:][-1:])
    if mark in (["+"], ["-"]):
        point, side = point[:-1], 1 if mark == ["+"] else -1
    if not variable or not point:
        raise parser.unclear(f"'{written(parser.items[start : parser.place])}' needs one variable and where it tends")
    return WrittenLimit(variable, point, 0 if "\\infty" in texts(point) else side)
