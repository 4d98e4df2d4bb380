"""TeX's tokens, each with its line."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from lemmata.numerics import limits
from lemmata.numerics.errors import InputError
from lemmata.theorems.manuscripts.symbols import GREEK_OF_CHARACTER

_TOKEN = re.compile(r"(\s*)(\\(?:begin|end)\s*\{[^{}\n]*\}|\\[a-zA-Z]+|\\.|%[^\n]*|\#[1-9]|\S)", re.DOTALL)
_SIGNS = r"""
≤\le ⩽\le ≦\le ≥\ge ⩾\ge ≧\ge ≠\ne ≈\approx ≲\lesssim ∈\in ⇒\implies ⟹\implies ∀\forall ∑\sum ∏\prod ×\times ·\cdot
⋅\cdot ∞\infty …\dots ℓ\ell ⟨\langle ⟩\rangle ⌊\lfloor ⌋\rfloor ⌈\lceil ⌉\rceil ‖\| −- –- ′' ’' ，,
"""
# Each character with what TeX would have in its place.
_UNICODE = {pair[0]: pair[1:] for pair in _SIGNS.split()}
_UNICODE |= {character: f"\\{name}" for character, name in GREEK_OF_CHARACTER.items()}
_TYPED_DOTS = re.compile(r"([+,]\s*)\.\.\.(?=\s*[+,])")
_SUPERSCRIPTS = re.compile("⁻?[⁰¹²³⁴-⁹]+")


class Unclear(InputError):
    """LaTeX that has no reading, or more than one."""

    def __init__(self, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.line = line


class Token(NamedTuple):
    """`spaced` if white space comes before it. `within` names the macros whose expansion made it."""

    text: str
    line: int
    spaced: bool = False
    within: tuple[str, ...] = ()


def tokenise(text: str, line: int = 1) -> list[Token]:
    """Comments are dropped, and the start or end of an environment is one token."""
    if len(text) > 10 * limits.FORMULA_CHARACTERS:
        raise too_long(line)
    if not text.isascii():
        text = _SUPERSCRIPTS.sub(lambda run: "^{" + unicodedata.normalize("NFKC", run[0]) + "}", text)
        text = re.sub("[\u200b-\u200d\u2060-\u2062\ufeff]", "", text)
    text = _TYPED_DOTS.sub(r"\1\\dots ", text)
    tokens = []
    for space, word in _TOKEN.findall(text.rstrip() + " "):
        if space:
            line += space.count("\n")
        if word[0] == "%":
            continue
        if word[0] != "\\":
            tokens.append(Token(_UNICODE.get(word, word), line, bool(space)))
            continue
        tokens.append(Token("\\ " if word[1:].isspace() else "".join(word.split()), line, bool(space)))
        line += word.count("\n")
    return tokens


def too_long(line: int) -> Unclear:
    return Unclear(f"the display is longer than the limit of {limits.DISPLAY_TOKENS:,} tokens, macros expanded", line)


def source(tokens: Iterable[Token]) -> str:
    """A letter that a macro has put after a command is kept apart from its name."""
    parts, follows_a_name = [], False
    for token in tokens:
        is_spaced = token.spaced or (follows_a_name and token.text[:1].isalpha())
        parts.append(f" {token.text}" if is_spaced else token.text)
        follows_a_name = token.text.startswith("\\") and token.text[1:].isalpha()
    return "".join(parts).strip()


def take_argument(stack: list[Token], command: Token) -> list[Token]:
    """One token, or the inside of a group. The next token is the last of `stack`."""
    if not stack or stack[-1].text == "}":
        raise Unclear(f"{command.text} lacks an argument", command.line)
    first = stack.pop()
    return take_until(stack, ["}"], first) if first.text == "{" else [first]


def take_optional(stack: list[Token]) -> list[Token] | None:
    return take_until(stack, ["]"], stack.pop()) if stack and stack[-1].text == "[" else None


def take_star(stack: list[Token]) -> bool:
    return bool(stack and stack[-1].text == "*" and stack.pop())


def take_until(stack: list[Token], end: list[str], opener: Token) -> list[Token]:
    """Up to the first `end` that is in no group, which is dropped."""
    taken: list[Token] = []
    depth = 0
    while stack and depth >= 0:
        text = stack[-1].text
        if not depth and text == end[0] and [token.text for token in stack[: -len(end) - 1 : -1]] == end:
            del stack[-len(end) :]
            return taken
        depth += (text == "{") - (text == "}")
        taken.append(stack.pop())
    raise Unclear(f"{opener.text} is never closed by {''.join(end)}", opener.line)
