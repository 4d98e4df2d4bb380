"""A display cut into rows, so that each step's verdict stands beside its own part of the author's formula."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from markupsafe import Markup

from lemmata.checks.output.report.authors_latex import Piece, as_source, pieces_of, typeset_pieces
from lemmata.numerics.errors import InputError
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.items import Item, nest, without_layout, written
from lemmata.theorems.manuscripts.tokens import source, tokenise

_SIGN = "\0"
_LONGEST_KEY = 10_000
_OPENING, _CLOSING = ("(", "[", "\\{"), (")", "]", "\\}")
_BARS = re.compile(r"\\[lr][vV]ert")


class Rows(NamedTuple):
    """There is one of `steps` for each step. Where they do not make up the display, `whole` has it as well."""

    steps: list[Markup]
    whole: Markup | None = None


def rows_of(latex: str, steps: Sequence[str]) -> Rows:
    """`steps` has the LaTeX of each step alone."""
    try:
        pieces = pieces_of(latex)
    except InputError:
        return Rows([as_source(latex)]) if len(steps) == 1 else Rows(list(map(typeset_alone, steps)), as_source(latex))
    starts = [0] if len(steps) == 1 else _starts(pieces, steps)
    if starts is None:
        return Rows(list(map(typeset_alone, steps)), typeset_pieces(pieces))
    return Rows([typeset_pieces(pieces[start:end]) for start, end in zip(starts, [*starts[1:], len(pieces)])])


def typeset_alone(latex: str) -> Markup:
    try:
        return typeset_pieces(pieces_of(latex))
    except InputError:
        return as_source(latex)


def _starts(pieces: Sequence[Piece], steps: Sequence[str]) -> list[int] | None:
    """The piece at which each step starts: its sign, or a left side of its own. None if one is not found."""
    keys = _keys(pieces)
    text, offsets = "".join(keys), [0, *accumulate(map(len, keys))]
    starts, place = [], 0
    for step in steps:
        try:
            left, sign, right = "".join(_keys(pieces_of(step.removesuffix("…")))).partition(_SIGN)
        except InputError:
            return None
        at_sign = text.find(sign + right, place) if sign else -1
        if at_sign not in offsets:
            return None
        has_its_own_left = text.endswith(left, place, at_sign) and at_sign - len(left) in offsets
        start = at_sign - len(left) if has_its_own_left else at_sign
        # Of the pieces at that offset, those with no key, such as a comma, end the step before.
        starts.append(len(offsets) - 1 - offsets[::-1].index(start))
        place = at_sign + len(sign + right)
    return [0, *starts[1:]]


def _keys(pieces: Sequence[Piece]) -> list[str]:
    """The letters and digits of each as the reader has them, after a mark if it starts with the sign of a step."""
    keys, open_brackets = [], 0
    for piece in pieces:
        items = _items(piece)
        is_a_sign = not open_brackets and bool(items) and items[0].text in commands.ALL_RELATIONS
        letters = "".join(filter(str.isalnum, _BARS.sub("", written(items, _LONGEST_KEY))))
        keys.append(_SIGN + letters if is_a_sign else letters)
        change = sum((token.text in _OPENING) - (token.text in _CLOSING) for token in piece)
        open_brackets = max(open_brackets + change, 0)
    return keys


def _items(piece: Piece) -> list[Item]:
    try:
        return without_layout(nest(tokenise(source(piece).replace("≔", ":=").replace("≕", "=:"))))
    except InputError:
        return []
