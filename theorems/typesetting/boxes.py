"""Pieces of a formula with their estimated widths, in em, and the breaking of a long one into lines."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from lemmata.numerics.formulas.tree import Node

SIGNS = {"<=": "\\le", ">=": "\\ge", "<": "<", ">": ">", "==": "=", "!=": "\\ne"}
_SIZES = ("", "big", "bigg", "Bigg")
_LINE_COST = 6


class Piece(NamedTuple):
    """A line may break before a piece that has a `cost`; the new line then starts with `sign`."""

    text: str
    width: float
    cost: float | None = None
    sign: str = ""


@dataclass(frozen=True)
class Box:
    """`height` picks the size of a bracket round it: 1 for a bracket inside, 2 for a fraction, 3 for cases."""

    pieces: tuple[Piece, ...]
    height: int = 0

    def __add__(self, other: Box) -> Box:
        return Box(self.pieces + other.pieces, max(self.height, other.height))

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces).strip()

    @property
    def width(self) -> float:
        return sum(piece.width for piece in self.pieces)

    def breakable(self, cost: float, sign: str = "") -> Box:
        return replace(self, pieces=(self.pieces[0]._replace(cost=cost, sign=sign), *self.pieces[1:]))


def box(text: str, width: float, height: int = 0) -> Box:
    return Box((Piece(text, width),), height)


COMMA = box(", ", 0.45)
# It sets a part of a formula.
Show = Callable[[Node], Box]


def sign(operator: str) -> Box:
    return box(f" {SIGNS[operator]} ", 1.35).breakable(1.5)


def words(text: str) -> Box:
    """Our own words inside a formula, before which a line may break."""
    return box(f"\\text{{{text}}}", 0.48 * len(text)).breakable(1)


def joined(boxes: Iterable[Box], separator: Box) -> Box:
    first, *rest = boxes
    return sum((separator + part.breakable(0.5) for part in rest), first)


def bracketed(inside: Box, left: str = "(", right: str = ")", sized: bool = True) -> Box:
    r"""Fixed sizes, as a line cannot break between \left and \right."""
    size = _SIZES[inside.height] if sized else ""
    opening, closing = (f"\\{size}l{left}", f"\\{size}r{right}") if size else (left, right)
    width = 0.4 + 0.15 * inside.height
    pieces = tuple(piece if piece.cost is None else piece._replace(cost=piece.cost + 3) for piece in inside.pieces)
    first, last = (Piece(f"{text} " if text[-1].isalpha() else text, width) for text in (opening, closing))
    return Box((first, *pieces, last), max(1, inside.height))


def lines(formula: Box, room: float, indent: float) -> list[str]:
    """The cheapest breaks that keep each line within `room`; those after the first are `indent` shorter."""
    pieces = formula.pieces
    starts = [0, *[place for place, piece in enumerate(pieces) if place and piece.cost is not None], len(pieces)]
    widths = [sum(piece.width for piece in pieces[start:end]) for start, end in pairwise(starts)]
    best: list[tuple[float, int]] = [(0, 0)]
    for end in range(1, len(starts)):
        options: list[tuple[float, int]] = []
        width = 0.0
        for start in range(end - 1, -1, -1):
            width += widths[start]
            if options and width > (room - indent if start else room):
                break
            slack = max(0.0, room - width) / room
            options.append((best[start][0] + _LINE_COST + (pieces[starts[start]].cost or 0) + slack**2, start))
        best.append(min(options))
    texts, end = [], len(starts) - 1
    while end:
        start = best[end][1]
        sign = pieces[starts[start]].sign if start else ""
        texts.append(sign + Box(pieces[starts[start] : starts[end]]).text)
        end = start
    return texts[::-1]


def inline(formula: Box) -> str:
    """TeX itself breaks an inline formula only after an operator."""
    is_long, texts = formula.width > 8, []
    for piece in formula.pieces:
        if is_long and piece.cost is not None and not piece.text.startswith(" "):
            texts.append(r"\allowbreak ")
        texts.append(piece.text)
    return "$" + "".join(texts).strip() + "$"
