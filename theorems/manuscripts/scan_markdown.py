"""A pass over a Markdown file that finds comments, formulas and macros, and leaves code alone."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.comments import as_comment
from lemmata.theorems.manuscripts.events import Boundary, Event, Formula, Lines, Remark, Words
from lemmata.theorems.manuscripts.macros import DEFINERS, Macros, Source, read_definition
from lemmata.theorems.manuscripts.markdown_escapes import is_inline, unescaped
from lemmata.theorems.manuscripts.tokens import Unclear

_DEFINER = "|".join(rf"\{definer}(?![a-zA-Z])" for definer in sorted(DEFINERS))
_QED = r"∎|□|■|\\(?:qed|square|blacksquare|Box)(?![a-zA-Z])|\bQ\.?E\.?D\b|\\end\{proof\}"
# Front matter and what Liquid or HTML sets apart, unless it has a macro or a comment to be read.
_PLAIN = rf"(?:(?!emmata:|<(?:pre|script|style)|{_DEFINER})[\s\S]){{0,20000}}?"
_UNSEEN = (
    rf"\A---\n(?=[\w-]+:){_PLAIN}\n(?:---|\.\.\.)$|<(?P<tag>script|style|pre)\b{_PLAIN}</(?P=tag)>"
    r"|\{%-?\s*(?P<block>comment|highlight)\b[\s\S]{0,20000}?\{%-?\s*end(?P=block)\s*-?%\}"
)
_START = re.compile(
    rf"{_UNSEEN}"
    r"|^(?P<margin>[ \t>]*)(?:(?P<fence>`{3,}(?=[^`\n]*$)|~{3,})(?P<language>[^\n]*)|(?P<heading>#{1,6})[ \t])"
    r"|(?P<comment><!--)|(?P<code>`+)|\\\$"
    rf"|(?P<opener>\$\$|\$`?|\\{{1,3}}[\[(]|\\begin\{{(?:{'|'.join(sorted(commands.DISPLAYS))})\*?\}})"
    rf"|(?P<definer>{_DEFINER})|(?P<qed>{_QED})",
    re.MULTILINE,
)
_BLANK_LINE = r"\n[ \t>]*\n"
_PARAGRAPH_END = f"{_BLANK_LINE}|<!--"
_TABLE_ROW = re.compile(r"[ \t>]*\|")
_MATH_FENCE = re.compile(r"\s*\{?math\}?\s*")


def markdown_events(path: str, text: str, macros: Macros, gives_words: bool = False) -> Iterator[Event]:
    lines, place = Lines(text), 0
    while match := _START.search(text, place):
        if gives_words:
            yield Words(text[place : match.start()])
        start, place = match.start(), match.end()
        if match["heading"]:
            yield Boundary("heading", lines.at(start), len(match["heading"]))
        elif match["qed"]:
            yield Boundary("qed", lines.at(start))
        elif match["definer"]:
            place = _define(match[0], Source(text, place), macros)
        elif match["code"]:
            end = re.compile(rf"(?<!`){match[0]}(?!`)|({_BLANK_LINE})").search(text, place)
            place = end.end() if end and not end[1] else place
        elif match["comment"]:
            end_of_comment = text.find("-->", place)
            inside = text[place : end_of_comment if end_of_comment >= 0 else None]
            place = end_of_comment + 3 if end_of_comment >= 0 else len(text)
            if comment := as_comment(_unquoted(inside, text, start).strip("-"), lines.at(start)):
                yield Remark(comment, path, text, start, place)
        elif match["fence"]:
            end = re.compile(rf"^[ \t>]*{match['fence']}[`~]*[ \t]*$", re.MULTILINE).search(text, place)
            latex = text[place : end.start() if end else None]
            place = end.end() if end else len(text)
            if _MATH_FENCE.fullmatch(match["language"]):
                latex = _unquoted(latex, text, match.start("fence"))
                yield from _formula(Formula(latex, path, lines.at(start), start, place, True, bool(end)), macros)
        elif match["opener"] and (formula := _delimited(match, path, lines)):
            place = formula.end
            yield from _formula(formula, macros)
    if gives_words:
        yield Words(text[place:])


def _delimited(opener: re.Match[str], path: str, lines: Lines) -> Formula | None:
    text, word, start = opener.string, opener[0], opener.start()
    is_display = word == "$$" or word.endswith(("[", "}"))
    closer = {"$": r"(?<!\\)\$(?!\d)|(?<=\\\\)\$", "$`": r"`\$"}.get(word) or re.escape(
        word.replace("[", "]").replace("(", ")").replace("begin", "end")
    )
    stop = r"<!--\s*lemmata(?!:\s*assume\s*-->)|\n#{1,6} " if is_display else _PARAGRAPH_END
    end = re.compile(f"({closer})|{stop}", re.IGNORECASE).search(text, opener.end(), opener.end() + 1_000_000)
    if not (end and end[1]):
        return Formula(word, path, lines.at(start), start, opener.end(), True, False) if is_display else None
    latex = text[start : end.end()] if word.startswith("\\begin") else text[opener.end() : end.start()]
    latex = re.sub(r"<!--(.*?)-->", r"%\1", _unquoted(latex, text, start))
    latex = unescaped(latex, word, is_in_table=bool(_TABLE_ROW.match(text, text.rfind("\n", 0, start) + 1)))
    is_display = is_display and not (word == "$$" and is_inline(text, start, end.end()))
    return Formula(latex, path, lines.at(start), start, end.end(), is_display)


def _unquoted(inside: str, text: str, start: int) -> str:
    """Without the marks of the block quote that it starts in. Any other > at the start of a line is a relation."""
    margin = re.compile(r"[ \t>]*").match(text, text.rfind("\n", 0, start) + 1) if "\n" in inside else None
    depth = margin[0].count(">") if margin else 0
    return re.sub(rf"\n(?:[ \t]*>){{1,{depth}}}", "\n", inside) if depth else inside


def _formula(formula: Formula, macros: Macros) -> Iterator[Event]:
    """A macro that a formula defines lasts for the rest of the page, as in MathJax."""
    latex = formula.latex
    while match := re.search(_DEFINER, latex):
        end = _define(match[0], Source(latex, match.end()), macros)
        latex = latex[: match.start()] + "\n" * latex.count("\n", match.start(), end) + latex[end:]
    ends_proof = re.search(_QED, latex)
    if re.sub(_QED, "", latex).strip():
        yield replace(formula, latex=latex)
    if ends_proof:
        yield Boundary("qed", formula.line)


def _define(definer: str, source: Source, macros: Macros) -> int:
    with suppress(Unclear):
        macros.update(read_definition(definer, source, macros))
    return source.position
