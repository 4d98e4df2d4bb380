"""The tables of a TOML claim file with their lines. A slip in one table leaves the others readable."""

import re
import tomllib
import unicodedata
from collections.abc import Collection, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from lemmata.numerics.errors import InputError, shorten, suggestion
from lemmata.numerics.files import read_text, unfenced

VERSION = 1
_HEADER = re.compile(r"""\s*\[\[?\s*["']?claim["']?\s*\]""")
# Strings and comments. One that is never closed runs to the end, so that nothing is scanned twice.
_TEXTS = re.compile(
    r""""{3}(?:\\.?|[^\\])*?(?:"{3,5}|\Z)|'{3}.*?(?:'{3,5}|\Z)|"(?:\\[^\n]|[^"\\\n])*+"?|'[^'\n]*'?|#[^\n]*""",
    re.DOTALL,
)
# tomllib needs memory in the square of a key's parts.
_LONG_KEY = re.compile(r"(?:\.[ \t]*+[\w-]++[ \t]*+){20}")


class Table(NamedTuple):
    """`start` is the number of its first line. `content` is an InputError if it is not valid TOML."""

    content: Any
    start: int
    lines: list[str]

    def line_of(self, key: str) -> int:
        places = (place for place, line in enumerate(self.lines) if re.match(rf"\s*{re.escape(key)}\s*=", line))
        return self.start + next(places, 0)


def tables_of(path: Path, keys: Collection[str]) -> Iterator[Table]:
    """`keys` are those of a claim."""
    text = unfenced(read_text(path))
    lines = text.split("\n")
    try:
        document = _loaded(text, path, 1)
    except InputError:
        lines = [_as_typed_plainly(line) for line in lines]
        starts = _starts("\n".join(lines))
        if not starts:
            raise
        head = Table(_loaded("\n".join(lines[: starts[0]]), path, 1), 1, lines)
        if _claims(head, path, keys):
            raise
        for start, end in pairwise([*starts, len(lines)]):
            yield from _tables_alone(lines[start:end], start + 1, path, keys)
        return
    tables, starts = _claims(Table(document, 1, lines), path, keys), _starts(text)
    if len(starts) != len(tables):
        starts = [0] * len(tables)
    for table, (start, end) in zip(tables, pairwise([*starts, len(lines)])):
        yield Table(table, start + 1, lines[start:end])


def _tables_alone(lines: list[str], start: int, path: Path, keys: Collection[str]) -> list[Table]:
    try:
        whole = Table(_loaded("\n".join(lines), path, start), start, lines)
        return [Table(content, start, lines) for content in _claims(whole, path, keys)]
    except InputError as error:
        return [Table(error, start, lines)]


def _starts(text: str) -> list[int]:
    """The places of the lines that start a claim, and do not only seem to inside a long string."""
    bare = _TEXTS.sub(lambda match: "\n" * match[0].count("\n") or match[0], text)
    return [place for place, line in enumerate(bare.split("\n")) if _HEADER.match(line)]


def _claims(document: Table, path: Path, keys: Collection[str]) -> list[Any]:
    for key in document.content:
        if key not in ("version", "claim"):
            hint = suggestion(key.lower(), ("version", "claim"))
            hint = "; each claim starts with a line [[claim]]" if key in keys or not hint else hint
            places = (k for k, line in enumerate(document.lines) if line.lstrip(" \t[\"'").startswith(key))
            raise InputError(f"{path}:{document.start + next(places, 0)}: unknown key '{shorten(key)}'{hint}")
    version = document.content.get("version", VERSION)
    if type(version) not in (int, str) or version not in (VERSION, str(VERSION), f"{VERSION}.0"):
        shown = "of that kind" if not isinstance(version, str) and version not in range(1_000) else f"{version}"[:20]
        place = f"{path}:{document.line_of('version')}"
        raise InputError(f"{place}: version {shown} is not known to this release, which reads {VERSION}")
    tables = document.content.get("claim", [])
    return tables if isinstance(tables, list) else [tables]


def _loaded(text: str, path: Path, start: int) -> dict[str, Any]:
    if _LONG_KEY.search(_TEXTS.sub("text", text)):
        raise InputError(f"{path}:{start}: a key is nested too deeply to be a claim's")
    try:
        return tomllib.loads(text + "\n", parse_float=lambda digits: digits.replace("_", ""))
    except RecursionError:
        raise InputError(f"{path}:{start}: nested too deeply to be a claim") from None
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).rpartition(" (at ")
        number, hint = 1, "; something is never closed"
        if position := re.match(r"line (\d+), column (\d+)", place):
            number = int(position[1])
            hint = _hint(cause, (text + "\n").split("\n")[number - 1], int(position[2]) - 1)
        raise InputError(f"{path}:{start + number - 1}: not valid TOML: {cause}{hint}") from None
    except ValueError:
        raise InputError(f"{path}:{start}: a number is too long for TOML; put it in quotes") from None


def _hint(cause: str, line: str, place: int) -> str:
    if "\\" in cause and "\\" in line:
        return "; a backslash needs 'single quotes', and a formula is written without LaTeX"
    if re.search("overwrite|twice|immutable", cause):
        return "; a key is given twice, or a line [[claim]] is missing"
    if "Illegal character '\\n'" in cause:
        return '; a quote is never closed, and text of several lines needs """'
    if re.match(r"\s*\w+\s*:", line):
        return "; write key = value"
    if re.match(r"""\s*\w+\s*=\s*\[?[^"'“”‘’]*$""", line):
        return "; text and formulas go in quotes"
    if not (character := line[place : place + 1]).isascii():
        return f"; column {place + 1} has U+{ord(character):04X} {unicodedata.name(character, '')}"
    return f", at column {place + 1}" + ("; a comma or ] is missing" if "array" in cause.lower() else "")


def _as_typed_plainly(line: str) -> str:
    """Without what a word processor, a web page or the joining of two files puts in."""
    line = re.sub("[\u00a0\u2000-\u200a\u202f\u3000]", " ", line.lstrip("\ufeff\u200b"))
    return re.sub("[“”„]", '"', line) if re.match(r"""\s*(?:\w+\s*=\s*)?\[?\s*[“”„][^"]*$""", line) else line
