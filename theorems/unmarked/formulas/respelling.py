"""Ways of typing that would mislead the parser, put into the ways that it reads."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.items import GAP, GROUP, PROSE, ROW, SCRIPTS, WORD, Item, signs_of, texts, written
from lemmata.theorems.manuscripts.symbols import FONTS, LETTERS
from lemmata.theorems.manuscripts.tokens import Token

# The `extra` of a \cdot that stands for a full stop which may be no product.
UNCLEAR_STOP = "."
_KNOWN_COMMANDS = frozenset().union(
    *(LETTERS, commands.ARGUMENTS, commands.SIZES, commands.SPACES, commands.DROPPED, commands.TRANSPARENT),
    *(commands.LABELLED, commands.UPRIGHT, commands.TEXT, commands.SWITCHES, commands.BETWEEN_ROWS),
    *(commands.ALL_RELATIONS, commands.ARROWS, commands.OPERATORS, commands.DELIMITERS, commands.REFERENCES),
    commands.FUNCTIONS,
    (ROW, "\\tag", "\\footnote", "\\forall", "\\exists", "\\mid", "\\dots", "\\eqno", "\\because", "\\therefore"),
)
_STYLES = frozenset((*FONTS, *commands.UPRIGHT, *commands.TEXT))
_STYLED_NAMES = ("Var", "Cov", "Pr")
_ABBREVIATIONS = frozenset(("st", "as", "ae", "wp", "wh", "hp", "ie", "eg", "ii", "id", "wr", "rt", "ow"))
_CLOSED_FACTORS = (GROUP, "\\frac", "\\sqrt", "\\binom", "|", "\\|")


def respelt(tokens: Sequence[Token]) -> list[Token]:
    return _with_arguments_bracketed(_with_barred_powers_bracketed(_with_plain_names(tokens)))


def _with_plain_names(tokens: Sequence[Token]) -> list[Token]:
    r"""\mathbb{V}\text{ar} and \mathbf{{Pr}} as upright words."""
    result: list[Token] = []
    place = 0
    while place < len(tokens):
        token = tokens[place]
        styled = _styled_name(tokens, place) if _usual(token) in FONTS else None
        if styled:
            name, place = styled
            result += [token._replace(text="\\mathrm"), *[Token(text, token.line) for text in ("{", *name, "}")]]
        else:
            result.append(token)
            place += 1
    return result


def _styled_name(tokens: Sequence[Token], start: int) -> tuple[str, int] | None:
    """The name, and where it ends."""
    letters, depth = "", 0
    for place in range(start, len(tokens)):
        text = _usual(tokens[place])
        if text in ("{", "}"):
            depth += 1 if text == "{" else -1
        elif text not in _STYLES:
            if not depth and letters == "P":
                return None  # A matrix P times a vector r.
            letters += text
        if depth < 0 or not any(name.startswith(letters) for name in _STYLED_NAMES):
            return None
        if not depth and letters in _STYLED_NAMES:
            following = tokens[place + 1].text if place + 1 < len(tokens) else ""
            is_a_product = sum(_usual(one) == "\\mathbf" for one in tokens[start : place + 1]) > 1
            return None if following.isalpha() or is_a_product else (letters, place + 1)
    return None


def _with_barred_powers_bracketed(tokens: list[Token]) -> list[Token]:
    r"""\overline{x^2} is a mean of squares, and not the square of \bar x."""
    result = list(tokens)
    for start in reversed(range(1, len(tokens))):
        is_barred = result[start].text == "{" and result[start - 1].text in ("\\overline", "\\bar")
        end = _closing_brace(result, start) if is_barred else None
        if end and re.search(r"\^\{?[2-9]", "".join(token.text for token in result[start:end])):
            result.insert(end, Token(")", result[end].line))
            result.insert(start + 1, Token("(", result[start].line))
    return result


def _with_arguments_bracketed(tokens: list[Token]) -> list[Token]:
    r"""In \Set{a | b \ge c} \le d, a macro that is not defined here shows brackets round the inner relation."""
    result = list(tokens)
    for start in reversed(range(1, len(tokens))):
        if result[start].text != "{" or not _is_an_unknown_macro(result[start - 1]):
            continue
        end = _closing_brace(result, start)
        if end is None or any(token.text in (ROW, "&") for token in result[start:end]):
            continue
        if _has_relation(result[start + 1 : end]) and _has_relation([*result[:start], *result[end + 1 :]]):
            result[start], result[end] = result[start]._replace(text="\\{"), result[end]._replace(text="\\}")
    return result


def _usual(token: Token) -> str:
    return commands.SYNONYMS.get(token.text, token.text)


def _is_an_unknown_macro(token: Token) -> bool:
    return bool(re.fullmatch(r"\\[A-Za-z]+", _usual(token))) and _usual(token) not in _KNOWN_COMMANDS


def _has_relation(tokens: Sequence[Token]) -> bool:
    """Other than under a sum, or in any other script."""
    depth = script_depth = 0
    for before, token in pairwise([Token("", 0), *tokens]):
        depth += (token.text == "{") - (token.text == "}")
        if token.text == "{" and before.text in SCRIPTS and not script_depth:
            script_depth = depth
        elif depth < script_depth:
            script_depth = 0
        elif not script_depth and _usual(token) in commands.ALL_RELATIONS:
            return True
    return False


def _closing_brace(tokens: Sequence[Token], start: int) -> int | None:
    depth = 0
    for place in range(start, len(tokens)):
        depth += (tokens[place].text == "{") - (tokens[place].text == "}")
        if not depth:
            return place
    return None


def with_stops_as_products(items: Sequence[Item]) -> list[Item]:
    r"""A full stop between two factors on one row becomes a \cdot."""
    result = [
        replace(item, parts=tuple(map(with_stops_as_products, item.parts))) if item.parts else item for item in items
    ]
    for place in range(1, len(items) - 1):
        if items[place].text != "." or not _stands_between_factors(items[place - 1], items[place + 1]):
            continue
        before, after = _to_the_end(items[place - 1 :: -1], ROW), _to_the_end(items[place + 1 :], ROW, GAP, PROSE, ",")
        if {"\\forall", "\\exists"} & set(texts(before)):
            continue
        may_end_a_sentence = after[0].spaced and signs_of(before) and signs_of(after)
        may_be_a_decimal_point = after[0].is_digit
        is_unclear = may_end_a_sentence or may_be_a_decimal_point
        result[place] = replace(items[place], text="\\cdot", extra=UNCLEAR_STOP if is_unclear else "")
    return result


def _to_the_end(items: Sequence[Item], *enders: str) -> Sequence[Item]:
    return items[: next((place for place, item in enumerate(items) if item.text in enders), len(items))]


def _stands_between_factors(before: Item, after: Item) -> bool:
    if (before.is_digit and after.is_digit) or before.text + after.text in _ABBREVIATIONS or _is_a_note(after):
        return False
    ends_one = _is_a_factor(before) or before.text in (*SCRIPTS, "!")
    return ends_one and (_is_a_factor(after) or after.text in commands.FUNCTIONS or after.text in ("\\sum", "\\prod"))


def _is_a_factor(item: Item) -> bool:
    return item.is_letter or item.is_digit or item.is_bracket or item.text in _CLOSED_FACTORS


def _is_a_note(item: Item) -> bool:
    """A word, a reason in brackets, or the number of an equation."""
    if not item.is_bracket:
        return item.text == WORD
    is_a_label = re.fullmatch(r"[\d.]+[a-z]?|[a-zA-Z]|[ivx]+|\*+|\\dagger", written(item.inner))
    return bool(is_a_label or signs_of(item.inner) or {PROSE, WORD, *commands.REFERENCES} & set(texts(item.inner)))
