r"""Names as a mathematician writes them: eta_t is \eta_t, p_hat is \hat{p}."""

import re
from collections.abc import Iterable

from lemmata.numerics.formulas.tree import Name
from lemmata.theorems.manuscripts.expressions import Parser, Reading
from lemmata.theorems.manuscripts.items import nest
from lemmata.theorems.manuscripts.names import lone_name
from lemmata.theorems.manuscripts.setting import Setting
from lemmata.theorems.manuscripts.symbols import ACCENTS, FONTS, GREEK_OF_CHARACTER, LETTERS
from lemmata.theorems.manuscripts.tokens import tokenise
from lemmata.theorems.typesetting.boxes import Box, Piece, box
from lemmata.theorems.typesetting.text import character

_USUAL = {"l": "\\ell", "ℓ": "\\ell", "eps": "\\varepsilon", "epsilon": "\\varepsilon", "lam": "\\lambda"}
_MARKS = {mark: command for command, mark in (ACCENTS | FONTS).items() if mark != "scr"}
_LONGEST_WORD = 30


def spelled(name: str, setting: Setting, indices: Iterable[str]) -> Box:
    """A name is set upright and in full unless its symbol reads back as that name and no other."""
    bound = dict.fromkeys(indices, 0)
    stem = name.rstrip("'")
    first, *rest = (re.sub(r"^([^\W\d_]+)([0-9]+)$", r"\1_\2", stem)).split("_")
    if first in _MARKS and rest and _letter(rest[0]):
        first, rest = rest[0], [first, *rest[1:]]
    symbol, star = _letter(first), ""
    if symbol and rest and rest[0] in _MARKS:
        symbol = f"{_MARKS[rest.pop(0)]}{{{symbol}}}"
    if rest and rest[-1] == "star":
        star = rest.pop() and "^*"
    if (
        not symbol
        or not all(part.isascii() or _letter(part) for part in rest)
        or not all(rest)
        or len(name) > _LONGEST_WORD
    ):
        return word(name)
    below = "_".join(rest).replace("_plus_", "+").replace("_minus_", "-").split("_") if rest else []
    parts = [
        _letter(part) or (part if re.fullmatch(r"[0-9]+|[a-z][+-][0-9]+", part) else word(part).text) for part in below
    ]
    text = symbol + name[len(stem) :] + (scripted("_", ",".join(parts)) if parts else "") + star
    is_entry = bool(rest) and setting.declares(first) and bool(setting.parameters(first) or setting.rank(Name(first)))
    if is_entry or bound.keys() & set(rest) or (star and name != stem):
        return word(name)
    if (len(text) > 1 or not text.isascii()) and lone_name(
        Parser(nest(tokenise(text)), setting, Reading(), bound)
    ) != name:
        return box(name, 0.6) if len(name) == 1 and name.isascii() else word(name)
    return box(
        text,
        _width(first[:1])
        + 0.05
        + sum(0.8 * _width(part[:1] if _letter(part) else part) for part in below)
        + 0.4 * len(name[len(stem) :] + star[1:]),
    )


def word(name: str) -> Box:
    """A very long one may break."""
    parts = [name[start : start + _LONGEST_WORD] for start in range(0, len(name), _LONGEST_WORD)]
    return Box(tuple(Piece(_upright(part), _width(part), 20 if place else None) for place, part in enumerate(parts)))


def scripted(sign: str, text: str) -> str:
    return sign + (text if len(text) == 1 else f"{{{text}}}")


def _upright(text: str) -> str:
    letters = [
        letter.replace("_", "\\_")
        if letter.isascii()
        else f"{_letter(letter)} "
        if _letter(letter)
        else f"\\text{{{character(letter)}}}"
        for letter in text
    ]
    return f"\\mathrm{{{''.join(letters)}}}"


def _letter(name: str) -> str | None:
    if name in _USUAL:
        return _USUAL[name]
    command = f"\\{GREEK_OF_CHARACTER.get(name, name)}"
    return command if command in LETTERS else name if len(name) == 1 and name.isascii() and name.isalpha() else None


def _width(text: str) -> float:
    return sum(
        0.35
        if letter in "ijlt.,'"
        else 0.95
        if letter in "mwMW"
        else 0.8
        if letter.isupper()
        else 0.55
        if letter.isascii() or _letter(letter)
        else 4.5
        for letter in text
    )
