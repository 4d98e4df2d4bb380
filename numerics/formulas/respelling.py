"""Formulas as people type them, respelt for the grammar. What could be read in two ways is refused, with the reason."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lemmata.numerics.errors import InputError, shorten

_SIGNS = {"≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!=", "−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*"}
_SIGNS |= {"∞": "inf", "∈": " in "}
_SIGN = re.compile(f"[{''.join(_SIGNS)}]|⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_LOOK_ALIKES = {
    **dict.fromkeys("‐‑‒—﹣", "-"),
    **dict.fromkeys("∗∙•✕⨯", "*"),
    **dict.fromkeys("÷⁄∕", "/"),
    **dict.fromkeys("′’", "'"),
    **dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u00ad", ""),
    **{chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},
    "≦": "<=",
    "≧": ">=",
    "≔": ":=",
    "∊": " in ",
    "∧": " and ",
    "∨": " or ",
    "¬": " not ",
    "∣": "|",
    "⌊": " floor(",
    "⌋": ")",
    "⌈": " ceil(",
    "⌉": ")",
    "…": "...",
    "⋯": "...",
}
_RANGES = (
    (r"^\s*(?:∀|for\s+(?:all|every|each|any)\b|forall\b|for\b)", ""),
    (r"(?<=\bin)\s+(?:R|ℝ|real)(?=\s*(?:\^|\*\*|$))", " reals"),
    (r"(?:(?<=:)|(?<=->)|(?<=→))\s*(?:R|ℝ|real)(?=\s*(?:\^|\*\*|->|→|$))", " reals"),
    ("∼", "~"),
    (r"(?<=\bin)\s+(?:Z|ℤ|integers)\s*$", " (-inf, inf) integer"),
    (r"(?<=\bin)\s*\](?=[^,]*,)", " ("),
    (r"\[(?=\s*(?:\^.*|integer\s*)?$)", ")"),
    (r"\bintegers\s*$", "integer"),
)
# Nothing may follow the set, or its last number would take that in.
_COUNTING = r"\{\s*([0-9]{1,9})\s*,(?:\s*([0-9]{1,9})\s*,)?\s*\.\.\.\s*,([^{},]+)\}\s*((?:\^|\*\*).*)?$"
TAKING_A_BAR = ("E", "P", "Var", "Cov", "H", "I", "independent", "iid")
_KEYWORDS = frozenset({"in", "for", "if", "and", "or", "not", "given", "integer", "open", "simplex", "reals"})
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
    r"|(?P<name>[^\W\d]\w*(?:\.[^\W\d]\w*)*'*)|(?P<relation>[<>=!]=|[<>=])|\*\*|\.\.|\S"
)


class Spelling(NamedTuple):
    """`places` gives, for each character of `text`, where it stood in what was `typed`."""

    typed: str
    text: str
    places: Sequence[int]

    def place(self, position: int) -> int:
        return self.places[position] if position < len(self.places) else len(self.typed)

    def edited(self, edits: Sequence[tuple[int, int, str]]) -> Spelling:
        """Each edit replaces a span. They are in order, and do not overlap."""
        parts: list[str] = []
        places: list[int] = []
        done = 0
        for start, end, new in edits:
            parts += [self.text[done:start], new]
            places += [*self.places[done:start], *[self.place(start)] * len(new)]
            done = end
        return Spelling(self.typed, "".join(parts) + self.text[done:], [*places, *self.places[done:]])

    def replaced(self, pattern: str | re.Pattern[str], new: str | Callable[[re.Match[str]], str]) -> Spelling:
        found = re.finditer(pattern, self.text)
        edits = [(*match.span(), new if isinstance(new, str) else new(match)) for match in found]
        return self.edited(edits) if edits else self

    def error(self, position: int, message: str) -> InputError:
        return InputError(f"column {self.place(position) + 1}: in '{shorten(self.typed)}', {message}")


def with_plain_signs(typed: str) -> Spelling:
    spelling = Spelling(typed, typed, range(len(typed)))
    if tower := re.search(r"[⁰¹²³⁴⁵⁶⁷⁸⁹]\s*(?:\^|\*\*|⁻)", typed):
        raise spelling.error(tower.end() - 1, "a power after a superscript has two readings; add brackets")
    if root := re.search(r"\s[⁰¹²³⁴⁵⁶⁷⁸⁹]+√", typed):
        raise spelling.error(root.start() + 1, "this may be a power or a root; write a cube root as x^(1/3)")
    return spelling.replaced(_SIGN, lambda sign: _SIGNS.get(sign[0]) or f"^({sign[0].translate(_SUPERSCRIPTS)})")


def loosely(spelling: Spelling, is_range: bool) -> Spelling:
    """Only for text that the grammar has refused, so that nothing here can change the meaning of any other."""
    spelling = spelling.replaced(r"\w[\u0300-\u036f]+", lambda letter: unicodedata.normalize("NFC", letter[0]))
    _require_paired_floors(spelling)
    spelling = spelling.replaced(r"[^\x00-\x7f]", lambda sign: _LOOK_ALIKES.get(sign[0], sign[0]))
    spelling = spelling.replaced(r"(?:[,;]|(?<!\.)\.)\s*$", "").replaced("&&", " and ")
    if is_range:
        for pattern, new in _RANGES:
            spelling = spelling.replaced(pattern, new)
        spelling = spelling.replaced(_COUNTING, _counting)
    spelling = spelling.replaced(r"(?<=\^)\{[^{}]*\}", lambda exponent: f"({exponent[0][1:-1]})")
    return _with_products(_with_bars(_with_roots(spelling)))


def _counting(written: re.Match[str]) -> str:
    """{1, 2, ..., K}, but not {1, 3, ..., K}. A power of it is the arrays with such entries."""
    first, second, last, power = written.groups()
    if second and int(second) != int(first) + 1:
        return written[0]
    return f" [{first}, {last}]{power} integer" if power else f" {first}..{last} "


def _require_paired_floors(spelling: Spelling) -> None:
    opened: list[re.Match[str]] = []
    for bracket in re.finditer(r"[(⌊⌈)⌋⌉]", spelling.text) if re.search("[⌊⌈⌋⌉]", spelling.text) else ():
        if bracket[0] in "(⌊⌈":
            opened.append(bracket)
        elif (pair := opened.pop()[0] + bracket[0] if opened else bracket[0]) not in ("()", "⌊⌋", "⌈⌉", ")"):
            advice = "; for the nearest integer, write floor(x + 1/2)" if pair in ("⌊⌉", "⌈⌋") else ""
            raise spelling.error(bracket.start(), f"the brackets {' '.join(pair)} are no pair{advice}")
    if opened and opened[-1][0] != "(":
        raise spelling.error(opened[-1].start(), f"the bracket {opened[-1][0]} is never closed")


def _is_operand(token: re.Match[str]) -> bool:
    return token.lastgroup in ("number", "name") and token[0] not in _KEYWORDS


def _with_roots(spelling: Spelling) -> Spelling:
    tokens, edits = list(_TOKEN.finditer(spelling.text)), []
    for place, token in enumerate(tokens):
        if token[0] != "√":
            continue
        under, after = [*tokens[place + 1 : place + 3], None, None][:2]
        if under and under[0] == "(":
            edits.append((token.start(), under.start(), " sqrt"))
        elif under and _is_operand(under) and not (after and (_is_operand(after) or after[0] in "([^**/|√")):
            edits.append((token.start(), under.end(), f" sqrt({under[0]})"))
        else:
            raise spelling.error(token.start(), "it is not clear how far the √ reaches; write sqrt(…)")
    return spelling.edited(edits)


def _with_bars(spelling: Spelling) -> Spelling:
    """A bar after an operand closes the last one, if that is still open. Any other opens."""
    if "|" not in spelling.text:
        return spelling
    unclear = spelling.error(
        spelling.text.index("|"), "the bars are not clear; write abs(…), a divergence as kl(p, q), and || as or"
    )
    tokens, edits, after_operand = list(_TOKEN.finditer(spelling.text)), [], False
    opened: list[int] = []
    inner = None
    for place, token in enumerate(tokens):
        following = tokens[place + 1] if place + 1 < len(tokens) else None
        in_bars = bool(opened) and tokens[opened[-1]][0] == "|"
        closes = token[0] == "|" and after_operand and in_bars
        if closes:
            is_norm = inner == (opened[-1] + 1, place - 1)
            if is_norm or (following and (_is_operand(following) or following[0] == "(")):
                raise unclear
            inner = opened.pop(), place
            edits.append((*token.span(), ")"))
        elif token[0] == "|" and after_operand and opened and _is_conditioning(tokens, opened[-1], place):
            pass
        elif token[0] == "|":
            if after_operand and following and following[0] in "+-":
                raise unclear
            opened.append(place)
            edits.append((*token.span(), " abs("))
        elif in_bars and (token[0] in ")]," or token.lastgroup == "relation"):
            raise unclear
        elif token[0] in "([":
            opened.append(place)
        elif token[0] in ")]" and opened:
            opened.pop()
        after_operand = closes or _is_operand(token) or token[0] in ")]"
    if any(tokens[place][0] == "|" for place in opened):
        raise unclear
    return spelling.edited(edits)


def _is_conditioning(tokens: Sequence[re.Match[str]], bracket: int, bar: int) -> bool:
    """Whether it is the last bar in the brackets of a call such as E(…)."""
    if not bracket or tokens[bracket][0] != "(" or tokens[bracket - 1][0] not in TAKING_A_BAR:
        return False
    following = (token[0] for token in tokens[bar + 1 :] if token[0] in "|)")
    return next(following, "") == ")"


@dataclass
class _Level:
    """What has been passed inside one pair of brackets."""

    # Here a space may stand for a forgotten comma.
    is_list: bool = False
    in_divisor: bool = False
    in_exponent: bool = False
    after_relation: bool = False
    # A space after a relation. If another relation follows, it may have been meant to part the two.
    gap: int | None = None


def _with_products(spelling: Spelling) -> Spelling:
    levels, edits = [_Level()], []
    last: re.Match[str] | None = None
    for token in _TOKEN.finditer(spelling.text):
        level, sign = levels[-1], token[0]
        after_operand = last is not None and (_is_operand(last) or last[0] in ")]")
        is_factor = (token.lastgroup == "name" and sign not in _KEYWORDS and sign[0] != "_") or sign == "("
        is_factor &= not (last and last[0] == "random" and not spelling.text[: last.start()].strip())
        if last and after_operand and is_factor and not (sign == "(" and last.lastgroup == "name"):
            _require_clear_product(spelling, level, last.end(), token.start())
            edits.append((token.start(), token.start(), "*"))
        if sign in "([":
            levels.append(_Level(is_list=sign == "[" or (last is not None and last[0] in ("max", "min"))))
        elif sign in ")]":
            levels = levels[:-1] or levels
        elif sign in ("^", "**"):
            level.in_exponent |= spelling.typed[spelling.place(token.start())] not in "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
        elif token.lastgroup == "relation" and level.gap is not None:
            raise spelling.error(level.gap, "a space may mean a product or a new condition; write * or 'and'")
        elif not _is_operand(token) and (after_operand or sign not in "+-"):
            level.in_divisor, level.in_exponent = sign == "/", False
            if sign == "," or sign in _KEYWORDS:
                level.after_relation, level.gap = False, None
            level.after_relation |= token.lastgroup == "relation"
        last = token
    return spelling.edited(edits)


def _require_clear_product(spelling: Spelling, level: _Level, end: int, start: int) -> None:
    if level.in_divisor:
        raise spelling.error(start, "a product after / is ambiguous, as 1/2x is; write 1/(2*x) or 1/2*x")
    if level.in_exponent:
        raise spelling.error(start, "a product after ^ is ambiguous, as a^2x is; write a^(2*x) or a^2*x")
    if end == start or not spelling.typed[spelling.place(end)].isspace():
        return
    if level.is_list:
        raise spelling.error(start, "a space may mean a product or the next entry; write * or a comma")
    if re.search(r"[\x00-\x1f]", spelling.text[end:start]):
        raise spelling.error(start, "nothing joins the parts around a line break or tab; write *, or 'and'")
    if level.after_relation:
        level.gap = start
