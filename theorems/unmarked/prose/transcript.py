"""A manuscript as one text, in which a placeholder stands for each formula."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from lemmata.numerics.errors import InputError, shorten
from lemmata.theorems.manuscripts.events import Boundary, Event, Formula, Words
from lemmata.theorems.manuscripts.items import GAP, ROW, Item, nest
from lemmata.theorems.manuscripts.macros import Macros, expand
from lemmata.theorems.manuscripts.setting import Setting
from lemmata.theorems.manuscripts.tokens import source, tokenise
from lemmata.theorems.unmarked.formulas.respelling import respelt

HEADING = "\x03"
PLACEHOLDER = "\x01(?P<formula>[0-9]+)\x02"
_DELIMITERS = ("$", "\\(", "\\)", "\\[", "\\]")
_COMMENT = re.compile(r"(?<!\\)%[^\n]*")


@dataclass(eq=False)
class Math:
    """A formula, with its macros expanded as they were at its place. `setting` has what context comments declare.

    With a `problem`, it has no items. One that `is_marked` has a comment, and is checked as that says.
    """

    latex: str
    path: str
    line: int
    is_display: bool
    setting: Setting
    items: list[Item] = field(default_factory=list)
    expanded: str = ""
    problem: str | None = None
    is_marked: bool = False

    @property
    def location(self) -> str:
        return f"{self.path}:{self.line}"

    @property
    def text(self) -> str:
        return shorten(" ".join(_COMMENT.sub("", self.latex).split()), 200)

    @property
    def labels(self) -> list[str]:
        latex = _COMMENT.sub("", self.latex)
        tags = [f"({tag})" for tag in re.findall(r"\\tag\s*\{([\d.]+)\}", latex)]
        return [label.strip() for label in re.findall(r"\\[a-z]*label\s*\{([^{}]*)\}", latex)] + tags

    @property
    def references(self) -> list[str]:
        cited = re.findall(r"\\[a-zA-Z]*ref\s*\{([^{}]*)\}", self.expanded)
        return [label.strip() for labels in cited for label in labels.split(",")]

    @property
    def ends_a_sentence(self) -> bool:
        shown = [item for item in self.items[-6:] if item.text not in ("&", ROW, GAP)]
        return bool(shown) and shown[-1].text == "."


class Transcript:
    def __init__(self) -> None:
        self.formulas: list[Math] = []
        self._pieces: list[str] = []

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    @property
    def body(self) -> str:
        return self.text.rpartition("\\begin{document}")[2] if self.text.count("\\begin{document}") == 1 else self.text

    def take(self, event: Event, macros: Macros, setting: Setting) -> None:
        match event:
            case Words(text):
                self._pieces.append(_in_words(re.sub("[\x01-\x03\xa0]", " ", text), macros))
            case Formula():
                self._pieces.append(f"\x01{len(self.formulas)}\x02")
                self.formulas.append(_math(event, macros, setting))
            case Boundary("heading", _, level):
                self._pieces.append(f"{HEADING}{level}")
            case Boundary("qed"):
                self._pieces.append("\\qed ")

    def plain(self, text: str) -> str:
        """A title, without its commands."""
        text = re.sub(PLACEHOLDER, lambda match: self.formulas[int(match["formula"])].text.replace("\\", ""), text)
        text = re.sub(
            r"\\(label|index|cite\w*)(\[[^\]]*\])*\{[^{}]*\}|\\[a-zA-Z]+|[{}*$#\\]", "", text.replace("~", " ")
        )
        return shorten(" ".join(text.split()), 100)


def _in_words(command: str, macros: Macros) -> str:
    r"""An abbreviation such as \iid, written out."""
    macro = macros.get(command)
    is_plain = (
        macro and not macro.delimiters and re.fullmatch(r"([a-zA-Z .,{}~-]|\\(xspace|emph|textit|@| ))+", macro.body)
    )
    return f"{macro.body} " if macro and is_plain else command


def _math(formula: Formula, macros: Macros, setting: Setting) -> Math:
    math = Math(formula.latex, formula.path, formula.line, formula.is_display, setting)
    if not formula.is_closed:
        math.problem = "the display is never closed"
        return math
    try:
        tokens = expand(tokenise(formula.latex, formula.line), macros)
        math.expanded = source(tokens)
        math.items = [item for item in nest(respelt(tokens)) if item.text not in _DELIMITERS]
    except InputError as error:
        math.problem = str(error)
    return math
