"""Commas that set off thousands, told from those that separate."""

import re
from itertools import pairwise

from lemmata.theorems.manuscripts.tokens import Token, Unclear

_GROUPED = re.compile(r"(?<![\d.^_])[1-9]\d{0,2}(?:[,;!]\d{3})+(?!\d)")
_OPENERS, _CLOSERS = ("(", "[", "\\{", "\\langle"), (")", "]", "\\}", "\\rangle")


def without_thousands(tokens: list[Token]) -> list[Token]:
    r"""10,000 and 10,\!000 are one number. So is 1,500, but not in [1,500] or x_{1,500}."""
    if not any(a.text == "," and (b.text.isdigit() or b.text in ("\\!", "\\,")) for a, b in pairwise(tokens)):
        return tokens
    places, outline = _outline(tokens)
    dropped: set[int] = set()
    for number in _GROUPED.finditer(outline):
        # No other number starts with a zero, and nothing else is set with a negative space.
        is_certain = all(re.match(r"[,;]0|!", group) for group in re.findall(r"\D\d+", number[0]))
        if not is_certain:
            if ";" in number[0]:
                continue
            if (listed := _enclosing_list(outline, number.start())) is not None:
                if ";" in listed or re.search(r"\D0", number[0]):
                    typed = re.sub(r"\D", ",", number[0])
                    line = tokens[places[number.start()]].line
                    raise Unclear(f"'{typed}' may be one number or several; write {{,}} or add a space", line)
                continue
        for comma in re.finditer(r"\D", number[0]):
            place = number.start() + comma.start()
            dropped.update(range(places[place], places[place + 1]))
    return [token for place, token in enumerate(tokens) if place not in dropped]


def _outline(tokens: list[Token]) -> tuple[list[int], str]:
    """A character for each token, with its place. A comma is ; before a space, and ! before a negative one."""
    places: list[int] = []
    outline: list[str] = []
    for place, token in enumerate(tokens):
        text = token.text
        if outline[-1:] == [","] and (text in ("\\!", "\\,") or token.spaced):
            outline[-1] = "!" if text == "\\!" else ";"
            if text in ("\\!", "\\,"):
                continue
        places.append(place)
        if text in _OPENERS or text in _CLOSERS:
            outline.append("(" if text in _OPENERS else ")")
        else:
            outline.append(text if len(text) == 1 and text in "0123456789,.^_{}" else "x")
    return places, "".join(outline)


def _enclosing_list(outline: str, place: int) -> str | None:
    """What surrounds a place in its bracket or subscript. None if it stands in neither."""
    start, end = _edge(outline, range(place - 1, -1, -1), "({"), _edge(outline, range(place, len(outline)), ")}")
    if start is None or (outline[start] == "{" and outline[start - 1 : start] != "_"):
        return None
    return outline[start:end]


def _edge(outline: str, places: range, edges: str) -> int | None:
    depth = 0
    for place in places:
        if outline[place] in "(){}":
            depth += -1 if outline[place] in edges else 1
            if depth < 0:
                return place
    return None
