"""Claim files: TOML, Python modules that hold Claims, and manuscripts."""

from __future__ import annotations

import re
import runpy
import sys
import traceback
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import tomli_w

from lemmata.numerics.errors import InputError, shorten, suggestion
from lemmata.numerics.files import note_input, read_text, write_text
from lemmata.numerics.formulas.parse import parse_formula, split_outside_brackets
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Node
from lemmata.theorems.claim import Claim
from lemmata.theorems.claim_toml import VERSION, Table, tables_of
from lemmata.theorems.derivation import Chain, Derivation, Step
from lemmata.theorems.hints import citation

KEYS = (
    *("name", "holds", "for", "given", "let", "over", "problem", "expect", "witness"),
    *("note", "source", "says", "stated", "finding", "proof", "have", "using", "effort"),
)
LATEX_SUFFIXES = (".tex", ".ltx", ".latex")
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx", ".qmd", ".rmd")
_FOREIGN_SUFFIXES = (".json", ".yaml", ".yml", ".pdf", ".docx", ".ipynb")
_SIGNS = {"≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!=", "=": "=="}
_OTHER_WORDS = {
    **dict.fromkeys(("claim", "formula", "statement", "inequality"), "holds"),
    **dict.fromkeys(("forall", "for_all", "range", "ranges", "domain", "vars", "variables"), "for"),
    **dict.fromkeys(("if", "assume", "assuming", "assumptions", "conditions"), "given"),
    **dict.fromkeys(("where", "define", "definitions"), "let"),
    **dict.fromkeys(("hint", "hints"), "have"),
    **dict.fromkeys(("use", "uses", "lemma", "lemmas", "cite", "by"), "using"),
    **dict.fromkeys(("id", "label", "title"), "name"),
}


@dataclass(frozen=True)
class Unreadable:
    """A claim, or a whole file, that could not be read. It does not stop the others."""

    name: str
    location: str | None
    reason: str
    expect: str | None = None
    statement: str = ""


def load_claims(path: str | PathLike[str]) -> list[Claim]:
    """The claims of a .toml, .py, .tex or .md file. Raises InputError at the first that cannot be read."""
    claims = []
    for entry in read_file(Path(path)):
        if isinstance(entry, Unreadable):
            raise InputError(entry.reason)
        claims += entry.claims() if isinstance(entry, Derivation) else [entry]
    return claims


def save_claims(claims: Iterable[Claim], path: str | PathLike[str]) -> None:
    """Write a claim file. It replaces `path` only once it is complete."""
    write_text(Path(path), as_toml(claims))


def as_toml(claims: Iterable[Claim]) -> str:
    tables = [f"[[claim]]\n{_lines(claim.to_dict())}" for claim in claims]
    return "\n".join([f"version = {VERSION}\n", *tables])


def _lines(table: dict[str, Any]) -> str:
    return "".join(f"{key} = {_inline(value)}\n" for key, value in table.items())


def _inline(value: Any) -> str:
    """On one line, so that a claim stays one block however deep its witness."""
    if isinstance(value, dict):
        keys = [tomli_w.dumps({key: 0}).removesuffix(" = 0\n") for key in value]
        return "{ " + ", ".join(f"{key} = {_inline(item)}" for key, item in zip(keys, value.values())) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    return tomli_w.dumps({"x": value}).removeprefix("x = ").removesuffix("\n")


def is_manuscript(path: Path) -> bool:
    return path.suffix.lower() in (*LATEX_SUFFIXES, *MARKDOWN_SUFFIXES)


def read_file(path: Path) -> Sequence[Claim | Derivation | Unreadable]:
    """Of a manuscript, only what its comments mark."""
    note_input(path)
    suffix = path.suffix.lower()
    try:
        if is_manuscript(path):
            from lemmata.theorems.manuscripts.reader import read_marked

            return read_marked(path, is_markdown=suffix in MARKDOWN_SUFFIXES).claims()
        if suffix in _FOREIGN_SUFFIXES:
            raise InputError(f"{path}: a claim file is .toml, .py, .tex or .md, not {path.suffix}")
        entries = (
            _read_python(path) if suffix == ".py" else [_read_table(table, path) for table in tables_of(path, KEYS)]
        )
        if not entries:
            raise InputError(f"{path}: the file holds no claim")
    except InputError as error:
        return [Unreadable(str(path), str(path), str(error))]
    _link_lemmas([entry for entry in entries if isinstance(entry, Claim)])
    return entries


def _link_lemmas(claims: list[Claim]) -> None:
    """So that a claim finds the lemmas of its file, even when it is checked alone."""
    by_name = {claim.name: claim for claim in reversed(claims)}
    for claim in claims:
        names = [citation(text).name for text in claim.using]
        claim.lemmas = {name: by_name[name] for name in names if name in by_name} | claim.lemmas


def _read_table(written: Table, path: Path) -> Claim | Derivation | Unreadable:
    table, location = written.content, f"{path}:{written.start}"
    if isinstance(table, InputError):
        return Unreadable(location, location, str(table))
    if not isinstance(table, dict):
        return Unreadable(location, location, f"{location}: each claim is a table that starts with [[claim]]")
    arguments = {"for_" if key == "for" else key: value for key, value in table.items()}
    if isinstance(table.get("problem"), str):
        arguments["problem"] = path.parent / table["problem"]
        note_input(arguments["problem"])  # A slip in the claim may keep it from being read.
    try:
        for key in table:
            if key not in KEYS:
                hint = suggestion(_OTHER_WORDS.get(key.lower(), key.lower()), KEYS)
                raise InputError(f"{shorten(key)}: unknown key{hint or '; the keys are ' + ', '.join(KEYS)}")
        if isinstance(table.get("effort"), str) and re.fullmatch(r"[0-9]*\.?[0-9]+(e-?[0-9])?", table["effort"]):
            arguments["effort"] = float(table["effort"])
        claim = Claim(**arguments)
    except InputError as error:
        key = re.split(r"[:\s]", str(error).replace("the range", "for", 1))[0]
        name, expect, holds = (table[k] if isinstance(table.get(k), str) else None for k in ("name", "expect", "holds"))
        line = f"{path}:{written.line_of(key)}"
        if key == "holds" and holds and (chain := _partly_read(holds, arguments, line)):
            return Derivation(name or location, location, [chain], expect and expect.strip().lower(), table.get("note"))
        return Unreadable(name or location, location, f"{line}: {error}", expect, holds or "")
    claim.location = location
    del claim.meaning  # The claims of a long file only wait to be sent to a worker, as text.
    return claim


def _partly_read(holds: str, arguments: dict[str, Any], location: str) -> Chain | None:
    """A chain of which some steps can be read and others cannot."""
    shared = {key: arguments[key] for key in ("for_", "given", "let", "over", "problem", "effort") if key in arguments}

    def claim_of(formula: Node, hypotheses: Sequence[Node]) -> Claim:
        return Claim(to_text(formula), **shared)

    def side(text: str) -> tuple[Node | None, str | None]:
        try:
            Claim(f"{text} == 0", **shared)
            return parse_formula(text), None
        except InputError as error:
            return None, f"{location}: in '{shorten(text)}': {str(error).removeprefix('holds: ').replace(' == 0', '')}"

    pieces = [piece.strip() for piece in split_outside_brackets(holds, r"[<>=!]=|[<>=≤≥⩽⩾≠]|\b(?:and|or|not)\b")]
    if not 5 <= len(pieces) < 200 or any(sign.isalpha() for sign in pieces[1::2]):
        return None
    sides = [side(text) for text in pieces[::2]]
    steps = [
        Step(left, _SIGNS.get(sign, sign), right, " ".join(pieces[2 * k : 2 * k + 3]), location, first or second)
        for k, (sign, (left, first), (right, second)) in enumerate(zip(pieces[1::2], sides, sides[1:]))
    ]
    return Chain(steps, claim_of) if len({step.problem is None for step in steps}) == 2 else None


def _read_python(path: Path) -> list[Claim | Derivation | Unreadable]:
    """Run the module, and collect the Claims, and the lists of them, at its top level."""
    read_text(path)
    sys.path.insert(0, str(path.parent))
    try:
        names = runpy.run_path(str(path))
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", None) or 1
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{path}:{line}: {cause}") from None
    finally:
        sys.path.remove(str(path.parent))
    claims: dict[int, Claim] = {}
    for value in names.values():
        for item in value if isinstance(value, list | tuple) else [value]:
            if isinstance(item, Claim):
                file, line = item._made_at
                item.location = item.location or (f"{path}:{line}" if file == str(path) else str(path))
                claims[id(item)] = item
    return list(claims.values())
