"""A manuscript's derivations: each comment is matched with the display that it marks."""

import gc
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from lemmata.numerics.effort import deep_recursion
from lemmata.numerics.errors import InputError, shorten, suggestion
from lemmata.theorems.derivation import Derivation, Manuscript, unreadable_chain
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.comments import OF_DISPLAY, Clauses, Comment, as_comment, clauses_of, declare
from lemmata.theorems.manuscripts.contexts import Contexts
from lemmata.theorems.manuscripts.cursor import Reading
from lemmata.theorems.manuscripts.displays import Display, with_assumptions
from lemmata.theorems.manuscripts.events import Boundary, Event, Formula, Remark, Trouble
from lemmata.theorems.manuscripts.macros import Macros, expand
from lemmata.theorems.manuscripts.scan_latex import LatexScan, Stop, manuscript_text
from lemmata.theorems.manuscripts.scan_markdown import markdown_events
from lemmata.theorems.manuscripts.setting import Setting
from lemmata.theorems.manuscripts.tokens import Token, Unclear, tokenise

CHECK_ALL = "check all"
_BLANK_LINE = re.compile(r"\n[ \t>]*\n")
_LONGEST_PARAGRAPH = 10_000
_INNER_COMMENT = re.compile(r"(?<!\\)(?:\\\\)*%+([^\n]*)")
_INLINE_CLAUSE = re.compile(r"(?:^|;)\s*inline\s*([0-9]{1,4})?\s*(?:;|$)")
_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")


def read_marked(path: Path, is_markdown: bool) -> "Reader":
    reader = Reader(path)
    with reader.reading():
        for event in reader.scan(is_markdown):
            reader.take(event)
        reader.finish()
    return reader


@contextmanager
def _without_collection() -> Iterator[None]:
    """Nearly all that is built is kept, and looking through it for garbage takes a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@dataclass
class _Mark:
    """Comments that wait for a display, and the inline formulas with a relation in the paragraph after them."""

    remarks: list[Remark]
    inline: list[tuple[Formula, Macros, Setting]] = field(default_factory=list)

    def is_beside(self, formula: Formula) -> bool:
        """Whether a formula is in the paragraph that follows."""
        last = self.remarks[-1]
        if formula.path != last.path or not 0 <= formula.start - last.end <= _LONGEST_PARAGRAPH:
            return False
        return not _BLANK_LINE.search(last.text[last.end : formula.start].lstrip("> \t\n"))

    @property
    def wanted_inline(self) -> int | None:
        """The number in an `inline` clause."""
        clauses = [_INLINE_CLAUSE.search(remark.comment.text) for remark in self.remarks]
        return next((int(clause[1] or 1) for clause in clauses if clause), None)

    @property
    def opens_with_a_claim(self) -> bool:
        """Whether the paragraph is a finished sentence that starts with its one inline relation."""
        if len(self.inline) != 1:
            return False
        last, formula = self.remarks[-1], self.inline[0][0]
        rest = _BLANK_LINE.split(last.text[formula.end : formula.end + _LONGEST_PARAGRAPH], maxsplit=1)[0].strip()
        return not last.text[last.end : formula.start].strip("> \t\n") and (not rest or rest.endswith("."))


class Reader:
    """What cannot be read is a derivation of one unreadable step."""

    def __init__(self, path: Path) -> None:
        self.path, self.manuscript, self.contexts = path, Manuscript(str(path)), Contexts()
        self.has_comments = self.wants_all = self.is_markdown = False
        self.macros: Macros = {}
        self.derivations: list[Derivation] = []
        self.mark: _Mark | None = None
        self.context: list[Remark] = []
        # The last display of this proof or section, marked or not, with the macros in force there.
        self.previous: tuple[Formula, Macros] | None = None

    def scan(self, is_markdown: bool, gives_words: bool = False) -> Iterator[Event]:
        self.is_markdown, text = is_markdown, manuscript_text(self.path)
        if is_markdown:
            return markdown_events(str(self.path), text, self.macros, gives_words)
        return LatexScan(self.path.parent, self.macros, gives_words).events(self.path, text)

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            with deep_recursion(), _without_collection():
                yield
        except Stop as error:
            raise InputError(str(error)) from None

    def claims(self) -> list[Derivation]:
        """Raises InputError if no display is marked."""
        if self.derivations:
            return self.derivations
        skipped = "1 display" if self.manuscript.skipped == 1 else f"{self.manuscript.skipped} displays"
        example = "<!-- lemmata: for x > 0 -->" if self.is_markdown else "% lemmata: for x > 0"
        advice = f"only marked displays are read here, so put a comment such as '{example}' before one"
        advice += ", or check them as they are with 'lemmata check --all'"
        raise InputError(f"{self.path}: the file holds no claim: {skipped} skipped; {advice}")

    def take(self, event: Event) -> None:
        is_context = isinstance(event, Remark) and event.comment.kind == "context"
        if self.context and not (is_context and _adjacent(self.context[-1], event)):
            self._open_context()
        match event:
            case Formula() if event.is_display:
                self._display(event)
                self.previous = event, dict(self.macros)
            case Formula() if self.mark and self.mark.is_beside(event) and self._has_relation(event):
                self.mark.inline.append((event, dict(self.macros), self.contexts.setting))
            case Remark():
                self._remark(event)
            case Boundary():
                if event.kind in ("end proof", "qed"):
                    self._settle()
                self.contexts.cross(event)
                self.previous = None
            case Trouble():
                self._fail(event.path, event.line, event.reason)

    def finish(self) -> None:
        self._open_context()
        self._settle()

    def _remark(self, remark: Remark) -> None:
        kind, text = remark.comment.kind, remark.comment.text
        self.has_comments = True
        if not kind and " ".join(text.lower().split()).rstrip(".") == CHECK_ALL:
            self.wants_all = True
        elif kind == "context" and text.lower() == "end":
            self.finish()
            self.contexts.end()
        elif kind == "context":
            self.context.append(remark)
        elif kind:
            hint = suggestion(kind, ["context"]) or "; write 'lemmata:' or 'lemmata context:'"
            self._fail(remark.path, remark.comment.line, f"'lemmata {kind}:' is no kind of comment{hint}")
        elif self.mark and _adjacent(self.mark.remarks[-1], remark):
            self.mark.remarks.append(remark)
        else:
            self._settle()
            self.mark = _Mark([remark])

    def _open_context(self) -> None:
        remarks, self.context = self.context, []
        if not remarks:
            return
        try:
            clauses = clauses_of([remark.comment for remark in remarks], self.macros)
            for keyword, _, line in clauses.entries:
                if keyword in OF_DISPLAY:
                    raise Unclear(f"'{keyword}' is about one display, and has no place in a context", line)
            setting = declare(self.contexts.setting, clauses, self.macros, Reading())
            self.contexts.add(replace(setting, local=frozenset()))
        except InputError as error:
            path, line = remarks[0].path, getattr(error, "line", 0) or remarks[0].comment.line
            self._fail(path, line, str(error))
            self.contexts.add(self.contexts.setting, f"the context at {path}:{line} could not be read")

    def _display(self, display: Formula) -> None:
        inner = _comments_in(display)
        mark = self.mark
        if mark and (mark.wanted_inline or (mark.opens_with_a_claim and not mark.is_beside(display))):
            self._settle()
        mark, self.mark = self.mark, None
        if mark or inner:
            self.has_comments = True
            comments = [*[remark.comment for remark in (mark.remarks if mark else ())], *inner]
            self.derivations.append(self._derivation(display, comments, self.macros, self.contexts.setting))
        else:
            self.manuscript.skipped += 1

    def _settle(self) -> None:
        """The waiting comments have no display, so they mark an inline formula or nothing."""
        mark, self.mark = self.mark, None
        if mark is None:
            return
        first, wanted, count = mark.remarks[0], mark.wanted_inline, len(mark.inline)
        if 1 <= (wanted or (count == 1)) <= count:
            formula, macros, setting = mark.inline[(wanted or 1) - 1]
            self.derivations.append(
                self._derivation(formula, [remark.comment for remark in mark.remarks], macros, setting)
            )
        elif count:
            choices = [f"'inline {k}' for {shorten(entry[0].latex, 30)}" for k, entry in enumerate(mark.inline[:5], 1)]
            reason = f"no display follows this comment; say which formula it marks: {', '.join(choices)}"
            self._fail(first.path, first.comment.line, reason)
        else:
            self._fail(first.path, first.comment.line, "this comment marks nothing: no display follows it")

    def _has_relation(self, formula: Formula) -> bool:
        try:
            tokens = expand(tokenise(formula.latex), self.macros)
        except InputError:
            return True
        return any(commands.SYNONYMS.get(token.text, token.text) in commands.ALL_RELATIONS for token in tokens)

    def _derivation(
        self, formula: Formula, comments: Sequence[Comment], macros: Macros, setting: Setting
    ) -> Derivation:
        location, label = f"{formula.path}:{formula.line}", _LABEL.search(_INNER_COMMENT.sub("", formula.latex))
        display, clauses, expect = Display(setting, Reading(), formula.path), Clauses(), None
        name, note = label[1].strip() if label else "", None
        try:
            clauses = clauses_of(comments, macros)
            expect, name, note = clauses.expect, clauses.one("name") or name, clauses.one("note")
            for comment in comments:
                if comment.kind:
                    raise Unclear("a context comment must stand outside a display", comment.line)
            if self.contexts.flaw or not formula.is_closed:
                raise Unclear(self.contexts.flaw or "the display is never closed")
            setting = declare(setting, clauses, macros, display.reading)
            display = replace(display, setting=setting, effort=clauses.effort)
            chains = display.chains(expand(tokenise(formula.latex, formula.line), macros), self._previous_tokens)
            if assumptions := clauses.of("assume"):
                inside = {comment.line for comment in _comments_in(formula)}
                chains = with_assumptions(chains, assumptions, inside)
        except InputError as error:
            written = shorten(" ".join(formula.latex.split()), 200)
            chains = [unreadable_chain(written, location, display.problem(error, formula.line))]
        return Derivation(name or location, location, chains, expect, note, display.remarks, self.manuscript)

    def _previous_tokens(self) -> list[Token]:
        if self.previous is None:
            return []
        formula, macros = self.previous
        return expand(tokenise(formula.latex, formula.line), macros)

    def _fail(self, path: str, line: int, reason: str) -> None:
        location = f"{path}:{line}"
        chain = unreadable_chain("", location, f"{location}: {reason}")
        self.derivations.append(Derivation(location, location, [chain], manuscript=self.manuscript))


def _adjacent(first: Remark, second: Event) -> bool:
    """Whether the second is a remark too, and only white space and other comments lie between them."""
    if not isinstance(second, Remark) or first.text is not second.text:
        return False
    between = first.text[first.end : second.start]
    return len(between) < 2_000 and not re.sub(r"%[^\n]*|<!--.*?-->|[\s>]", "", between)


def _comments_in(display: Formula) -> list[Comment]:
    if "emmata" not in display.latex.lower():
        return []
    comments = [
        as_comment(inner[1], display.line + display.latex.count("\n", 0, inner.start()))
        for inner in _INNER_COMMENT.finditer(display.latex)
    ]
    return [comment for comment in comments if comment]
