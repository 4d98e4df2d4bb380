"""A pass over LaTeX files that finds comments, formulas, macros and inputs, and looks no closer at anything else."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lemmata.numerics import limits
from lemmata.numerics.errors import InputError, shorten
from lemmata.numerics.files import read_text
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.comments import as_comment
from lemmata.theorems.manuscripts.events import Boundary, Event, Formula, Lines, Remark, Trouble, Words
from lemmata.theorems.manuscripts.macros import DEFINERS, Macro, Macros, Source, expand, read_definition
from lemmata.theorems.manuscripts.tokens import Unclear, tokenise

_COMMAND = re.compile(r"\\(?:begin|end)\s*\{[^{}\n]*\}|\\[a-zA-Z]+|\\.|%[^\n]*|\$\$?")
_IN_FORMULA = re.compile(r"\\(?:begin|end)\s*\{[^{}\n]*\}|\\[a-zA-Z]+|\\.|%[^\n]*|\$\$?|[{}]|\n[ \t]*(?=\n)")
_CLOSERS = {"$": "$", "$$": "$$", "\\[": "\\]", "\\(": "\\)", "\\begin{math}": "\\end{math}"} | {
    f"\\begin{{{name}{star}}}": f"\\end{{{name}{star}}}" for name in commands.DISPLAYS for star in ("", "*")
}
_INLINE = ("$", "\\(", "\\begin{math}")
_VERBATIM = ("verbatim", "verbatim*", "Verbatim", "lstlisting", "minted", "comment", "filecontents", "filecontents*")
_INPUTS = ("\\input", "\\include", "\\subfile", "\\import", "\\subimport", "\\InputIfFileExists")
_PACKAGES = ("\\usepackage", "\\RequirePackage")
# Part of TeX itself, and never beside the manuscript.
_SYSTEM_FILES = ("glyphtounicode", "xy", "xypic", "epsf", "pdfcolor", "amssym", "insbox", "supp-pdf")
_NOT_CONDITIONALS = ("\\iff", "\\ifthenelse", "\\iftoggle", "\\ifbool", "\\ifstrempty", "\\ifblank", "\\ifdef")
# Looking for the end of each takes a pass over the file.
_MOST_BROKEN_DEFINITIONS = 20
_FILE_NAME = re.compile(r"[^\s{}%\\]+")


class Stop(Exception):
    """Nothing more can be read."""


class LatexScan:
    """`macros` holds, as each event is given, the macros in force at that place."""

    def __init__(self, root: Path, macros: Macros, gives_words: bool = False) -> None:
        self.root, self.macros, self.gives_words = root, macros, gives_words
        self.files = self.characters = self.conditionals = self.broken_definitions = 0
        self.packages: set[Path] = set()
        # For each open environment, the meanings to put back at its end.
        self.saved: list[dict[str, Macro | None]] = []
        # The macros that open a display, with what closes it; "" if the macro holds all of it.
        self.openers: dict[str, str] = {}
        self.ended = False

    def events(self, path: Path, text: str, within: tuple[Path, ...] = ()) -> Iterator[Event]:
        lines, place, name = Lines(text), 0, str(path)
        groups: list[int] = []
        while not self.ended and (match := _COMMAND.search(text, place)):
            if self.gives_words:
                yield Words(text[place : match.start()])
            word, start, place = match[0], match.start(), match.end()
            while groups and groups[-1] <= start:
                groups.pop()
                self._close_scope()
            if word[0] == "%":
                if "emmata" in word.lower() and (comment := as_comment(word.lstrip("%"), lines.at(start))):
                    yield Remark(comment, name, text, start, place)
                # As in TeX, the end of the line goes too, unless a blank line follows.
                place += text.startswith("\n", place) and not text.startswith("\n\n", place)
                continue
            word = "".join(word.split()) if word[-1] == "}" else word
            if word in self.openers or (word in _CLOSERS and word not in self.macros):
                place, is_closed = self._end_of_formula(word, text, place)
                yield Formula(text[start:place], name, lines.at(start), start, place, word not in _INLINE, is_closed)
            elif word in DEFINERS:
                if group_end := _enclosing_group(text, start):
                    groups.append(group_end)
                    self.saved.append({})
                place = self._define(word, Source(text, place), f"{name}:{lines.at(start)}")
            elif word in _INPUTS or word in _PACKAGES:
                source, line = Source(text, place), lines.at(start)
                yield from self._included(word, source, (*within, path), line)
                place = source.position
            elif word == "\\endinput" or (word == "\\end{document}" and within):
                break
            elif word.startswith(("\\begin{", "\\end{")):
                environment = word[word.index("{") + 1 : -1]
                if word[1] == "b" and environment in _VERBATIM:
                    place = text.find(f"\\end{{{environment}}}", place) + 1 or len(text)
                else:
                    yield from [Words(word)] if self.gives_words else ()
                    yield from self._boundary(word, environment, lines.at(start), bool(within))
            else:
                place = self._after_command(word, text, place)
                if self.gives_words and place == match.end():
                    yield Words(word)
        else:
            yield from [Words(text[place:])] if self.gives_words and not self.ended else ()
        for _ in groups:
            self._close_scope()

    def _boundary(self, word: str, environment: str, line: int, is_input: bool) -> Iterator[Boundary]:
        opens = word[1] == "b"
        if environment == "document":
            self.ended = not opens
            if not is_input:
                yield Boundary("document", line)
            return
        if opens:
            self.saved.append({})
        else:
            self._close_scope()
        if "proof" in environment.lower() or environment == "pf":
            yield Boundary("proof" if opens else "end proof", line)

    def _close_scope(self) -> None:
        for name, macro in (self.saved.pop() if self.saved else {}).items():
            self._set(name, macro)

    def _after_command(self, word: str, text: str, place: int) -> int:
        if word in ("\\verb", "\\lstinline", "\\url"):
            match = re.compile(r"\{[^}\n]*\}|\*?([^a-zA-Z\s{])[^\n]*?\1").match(text, place)
            return match.end() if match else place
        if word == "\\newif":
            source = Source(text, place)
            source.take(r"\\[a-zA-Z@]+")
            return source.position
        if word == "\\iffalse" or (word == "\\if" and text.startswith(("0", " 0"), place)):
            return self._after_false_branch(text, place)
        if _is_conditional(word) or word == "\\fi":
            self.conditionals = max(0, self.conditionals + (-1 if word == "\\fi" else 1))
        elif word == "\\begingroup":
            self.saved.append({})
        elif word == "\\endgroup":
            self._close_scope()
        return place

    def _after_false_branch(self, text: str, place: int) -> int:
        depth = 1
        for match in _COMMAND.finditer(text, place):
            depth += _is_conditional(match[0]) - (match[0] == "\\fi")
            if not depth or (depth == 1 and match[0] == "\\else"):
                return match.end()
        return len(text)

    def _end_of_formula(self, opener: str, text: str, place: int) -> tuple[int, bool]:
        """TeX allows no blank line in a formula, so one that is never closed ends there."""
        closer = self.openers.get(opener, _CLOSERS.get(opener))
        if not closer:
            source, macro = Source(text, place), self.macros[opener]
            try:
                for index in range(len(macro.delimiters)):
                    source.optional() if index == 0 and macro.default is not None else source.argument()
            except Unclear:
                return place, False
            return source.position, True
        depth, blank = 0, None
        for match in _IN_FORMULA.finditer(text, place):
            word = "".join(match[0].split()) if match[0][-1] == "}" else match[0]
            macro_body = self.macros[word].body if word in self.macros else ""
            if (word == closer and (depth <= 0 or closer[0] != "$")) or (closer[0] != "$" and closer in macro_body):
                return match.end(), True
            if word == "$$" and closer == "$" and depth <= 0:
                return match.start() + 1, True
            depth += (word == "{") - (word == "}")
            if word[0] == "\n":
                blank = blank or match.start()
            opens_a_display = word in _CLOSERS and word not in _INLINE
            if blank and (closer in ("$", "$$", "\\)") or opens_a_display or match.start() > blank + 5_000):
                break
        return blank or len(text), False

    def _define(self, definer: str, source: Source, location: str) -> int:
        start = source.position
        try:
            defined = read_definition(definer, source, self.macros)
        except Unclear as error:
            self.broken_definitions += 1
            if self.broken_definitions > _MOST_BROKEN_DEFINITIONS:
                raise Stop(f"{location}: {definer}: {error}, as in many definitions before it") from None
            return start  # A use of it will be an unknown macro.
        for name, macro in defined.items():
            if self.conditionals and self.macros.get(name, macro) != macro:
                macro = replace(macro, flaw="has two definitions, and a conditional chooses between them")
            if self.saved and definer not in ("\\gdef", "\\xdef"):
                self.saved[-1].setdefault(name, self.macros.get(name))
            self._set(name, macro)
        return source.position

    def _set(self, name: str, macro: Macro | None) -> None:
        self.openers.pop(name, None)
        if macro is None:
            self.macros.pop(name, None)
            return
        self.macros[name] = macro
        for word in ("".join(word.split()) for word in _COMMAND.findall(macro.body)):
            closer = self.openers.get(word) or _CLOSERS.get(word)
            if closer and word not in _INLINE:
                is_whole = closer in macro.body.partition(word)[2]
                self.openers[name] = "\\end" + name[6:] if name.startswith("\\begin{") else "" if is_whole else closer
                return

    def _included(self, command: str, source: Source, within: tuple[Path, ...], line: int) -> Iterator[Event]:
        here = str(within[-1])
        try:
            for path, is_needed in self._files(command, source, within[-1]):
                if not path.is_file():
                    if is_needed and path.stem not in _SYSTEM_FILES:
                        yield Trouble(here, line, f"{command}: there is no file {shorten(str(path), 200)}")
                    continue
                if command in _PACKAGES and path in self.packages:
                    continue
                self.packages.add(path)
                cycle = next((within[k:] for k, outer in enumerate(within) if outer.samefile(path)), None)
                if cycle:
                    raise InputError(f"a cycle of inputs: {' → '.join(map(str, (*cycle, path)))}")
                yield from self.events(path, self._text_of(path, len(within), f"{here}:{line}"), within)
        except (InputError, OSError, ValueError) as error:
            yield Trouble(here, line, f"{command}: {error}")

    def _files(self, command: str, source: Source, current: Path) -> list[tuple[Path, bool]]:
        """Each file that a command names, and whether it must exist."""
        if command in _PACKAGES:
            source.optional()
            return [(self.root / f"{name.strip()}.sty", False) for name in source.argument().split(",")]
        source.take(r"\*")
        written = source.take(_FILE_NAME) or source.argument()
        if command.endswith("import"):
            written = f"{written.rstrip('/')}/{source.argument()}"
        tokens = expand(tokenise(written), self.macros)
        name = (
            "".join((" " if token.spaced and not token.within else "") + token.text for token in tokens)
            .strip()
            .strip('"')
        )
        options = [folder / file for folder in (self.root, current.parent) for file in (f"{name}.tex", name)]
        if command == "\\subimport":
            options = options[2:]
        usual = options[1] if Path(name).suffix else options[0]
        return [(next((path for path in options if path.is_file()), usual), command != "\\InputIfFileExists")]

    def _text_of(self, path: Path, depth: int, location: str) -> str:
        text = manuscript_text(path)
        self.files, self.characters = self.files + 1, self.characters + len(text)
        for used, limit, what in (
            (depth, limits.INPUT_DEPTH, "levels of inputs"),
            (self.files, limits.MANUSCRIPT_FILES, "inputs"),
            (self.characters, limits.MANUSCRIPT_CHARACTERS, "characters of inputs"),
        ):
            if used > limit:
                raise Stop(f"{location}: the manuscript is past the limit of {limit:,} {what}")
        return text


def manuscript_text(path: Path) -> str:
    """TeX files are often in a Western 8-bit encoding."""
    return read_text(path, fallback="cp1252")


def _is_conditional(word: str) -> bool:
    return word.startswith("\\if") and word not in _NOT_CONDITIONALS


def _enclosing_group(text: str, start: int) -> int | None:
    """The end of the bare group that a definition opens, to which it is local."""
    if not re.search(r"(?:^|[^\w}\]\s\\])\s*\{\s*$|\n\s*\n\s*\{\s*$|\n\{\s*$", text[max(0, start - 40) : start]):
        return None
    source = Source(text, start)
    try:
        source.until("}")
    except Unclear:
        return None
    return source.position
