"""An author's LaTeX as MathML. Browsers never break a formula, so it is cut into pieces between which a line wraps."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from markupsafe import Markup

from lemmata.checks.output.report.elements import untrusted_element
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.items import ROW
from lemmata.theorems.manuscripts.macros import DEFINERS
from lemmata.theorems.manuscripts.tokens import Token, source, take_argument, take_optional, take_star, tokenise

Piece = list[Token]

_DELIMITERS = ("$", "\\[", "\\]", "\\(", "\\)")
_LONGEST_PIECE = 2_000
# What the converter lacks, or draws badly.
_SPELLINGS = {
    **dict.fromkeys(("\\mathbbm", "\\mathds", "\\Bbb"), "\\mathbb"),
    **dict.fromkeys(("\\bm", "\\pmb"), "\\boldsymbol"),
    **dict.fromkeys(("\\coloneqq", "\\coloneq", "\\colonequals"), "≔"),
    **dict.fromkeys(("\\nicefrac", "\\sfrac"), "\\tfrac"),
    **dict.fromkeys(("\\hfill", "\\hfil", "\\qquad"), "\\quad"),
    "\\eqqcolon": "≕",
    "\\vcentcolon": ":",
    "\\mleft": "\\left",
    "\\mright": "\\right",
    "\\cr": ROW,
    "\\lbrace": "\\{",
    "\\rbrace": "\\}",
    "\\lbrack": "[",
    "\\rbrack": "]",
    "\\vert": "|",
    "\\Vert": "\\|",
    "\\arg": "\\mathrm{arg}",
    "\\begin{dcases}": "\\begin{cases}",
    "\\end{dcases}": "\\end{cases}",
}
_KEPT_DECORATIONS = ("\\underbrace", "\\overbrace")
_IN_THE_MARGIN = ("\\tag", "\\footnote", *commands.BETWEEN_ROWS)
_CUT_BEFORE = frozenset({*commands.ALL_RELATIONS, *commands.ARROWS, *commands.LABELLED, "+", "-", ":", "≔", "≕"})
_CUT_AFTER = ("\\quad", ",")
_JOINS_THE_NEXT = frozenset({"_", "^", ":", "\\not", "(", "[", "\\{", *commands.SIZES})


def pieces_of(latex: str) -> list[Piece]:
    """The end of a row is a piece of its own. Raises InputError if a command lacks its argument."""
    pieces: list[Piece] = [[]]
    depth = 0
    for token in _drawable(tokenise(latex)):
        text, last = token.text, pieces[-1][-1].text if pieces[-1] else None
        if not depth and text == ROW:
            pieces += [[token], []]
            continue
        is_a_cut = commands.SYNONYMS.get(text, text) in _CUT_BEFORE or text.startswith("\\text{")
        if not depth and (is_a_cut or last in _CUT_AFTER) and last not in _JOINS_THE_NEXT:
            pieces.append([])
        pieces[-1].append(token)
        if text in ("{", "\\left") or text.startswith("\\begin{"):
            depth += 1
        elif text in ("}", "\\right") or text.startswith("\\end{"):
            depth = max(depth - 1, 0)
    return [piece for piece in pieces if piece]


def typeset_pieces(pieces: Sequence[Piece]) -> Markup:
    """A piece that cannot be typeset is shown as its source."""
    rows: list[list[Piece]] = [[]]
    for piece in pieces:
        if piece[0].text == ROW:
            rows.append([])
        else:
            rows[-1].append(piece)
    return Markup("<br>").join(Markup("<wbr>").join(_typeset_row(row)) for row in rows if row)


def as_source(latex: str) -> Markup:
    return Markup('<code class="source">{}</code>').format(latex)


def _typeset_row(row: Sequence[Piece]) -> Iterator[Markup]:
    for place, piece in enumerate(row):
        latex = source(piece)
        # The converter expands definitions itself, and without a limit.
        is_safe = len(latex) <= _LONGEST_PIECE and DEFINERS.isdisjoint(token.text for token in piece)
        follows_an_operand = place > 0 and row[place - 1][-1].text not in (*_CUT_BEFORE, *_CUT_AFTER)
        yield (is_safe and untrusted_element(latex, follows_an_operand)) or as_source(latex)


def _drawable(tokens: list[Token]) -> Iterator[Token]:
    """Without labels, colours and the environments that only lay rows out. A nested `aligned` is flattened too."""
    stack, braces = tokens[::-1], 0
    # For each open environment, whether it is drawn.
    environments: list[bool] = []
    while stack:
        token = stack.pop()
        text = _SPELLINGS.get(token.text, token.text)
        if text in _DELIMITERS:
            continue
        if text in commands.DROPPED:
            _drop_arguments(token, stack, commands.DROPPED[text])
        elif text in commands.TRANSPARENT and text not in _KEPT_DECORATIONS:
            _drop_arguments(token, stack, commands.TRANSPARENT[text])
        elif text == "\\hspace":
            _drop_arguments(token, stack, 1)
            yield token._replace(text="\\;")
        elif text in commands.TEXT:
            stack += reversed(_formulas_among(take_argument(stack, token)))
        elif text in (*_IN_THE_MARGIN, *commands.REFERENCES):
            take_star(stack)
            stack += reversed(_in_the_margin(text, take_argument(stack, token)))
        elif text.startswith("\\begin{"):
            name = text[len("\\begin{") : -1].rstrip("*")
            is_an_array_in_brackets = name == "array" and braces > 0
            environments.append(name not in commands.LAYOUTS or is_an_array_in_brackets)
            if environments[-1]:
                yield token._replace(text=text)
            else:
                _drop_arguments(token, stack, int(name in commands.LAYOUTS_WITH_COLUMNS), has_an_option=True)
        elif text.startswith("\\end{"):
            if environments and environments.pop():
                yield token._replace(text=text)
        elif text == "&" and not any(environments):
            if stack and stack[-1].text == "&":
                yield token._replace(text="\\quad")
        else:
            if text == ROW:
                _drop_arguments(token, stack, 0, has_an_option=True)
            braces += (text in ("{", "\\left")) - (text in ("}", "\\right"))
            yield token._replace(text=text, spaced=False)


def _drop_arguments(command: Token, stack: list[Token], count: int, has_an_option: bool = False) -> None:
    take_star(stack)
    if has_an_option and re.match(r"\[\s*([tbc]|-?[\d.]+\s*[a-z]{2})\s*\]", source(stack[:-12:-1])):
        take_optional(stack)
    for _ in range(count):
        take_argument(stack, command)


def _in_the_margin(command: str, argument: list[Token]) -> list[Token]:
    words = _formulas_among([Token("(", 0), *argument, Token(")", 0)])
    if command in commands.BETWEEN_ROWS:
        return [Token(ROW, 0), *_formulas_among(argument), Token(ROW, 0)]
    return words if command in commands.REFERENCES else [Token("\\quad", 0), *words]


def _formulas_among(words: list[Token]) -> list[Token]:
    r"""The converter takes all of a \text for words. So each run of words becomes a \text of its own, as one token."""
    runs: list[list[Token]] = [[]]
    for token in words:
        if token.text in _DELIMITERS:
            runs.append([])
        else:
            runs[-1].append(token)
    tokens: list[Token] = []
    for place, run in enumerate(runs):
        if place % 2:
            tokens += run
        elif plain := _plain_words(run):
            tokens.append(Token(f"\\text{{{plain}}}", 0))
    return tokens


def _plain_words(run: list[Token]) -> str:
    """Words of a sentence, unlike a name, stand off from the formulas beside them."""
    text = "".join(f" {token.text}" if token.spaced else token.text for token in run)
    text = re.sub(r"\\(?:eq|[cC]|auto)?ref\s*\{([^{}]*)\}", r"(\1)", text)
    text = re.sub(r"\\[a-zA-Z]+|[{}\\]", "", re.sub(r"~|\\[ ,;]|\\q?quad", " ", text))
    is_a_name = " " not in text and text.lower() not in commands.KEYWORDS
    return text if is_a_name else f"\u00a0{text.strip()}\u00a0"
