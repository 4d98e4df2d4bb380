"""What the targets of a command stand for: files, catalogue ids and prefixes, or Claims."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import redirect_stdout
from os import PathLike
from pathlib import Path
from typing import TypeAlias, TypeVar

from lemmata.checks.cross_validation.suite import CROSS_CHECKS, CrossCheck
from lemmata.numerics.errors import InputError, shorten, suggestion
from lemmata.numerics.files import note_input
from lemmata.theorems.catalogue import catalogue, matching
from lemmata.theorems.claim import Claim
from lemmata.theorems.claim_files import LATEX_SUFFIXES, MARKDOWN_SUFFIXES, Unreadable, is_manuscript, read_file
from lemmata.theorems.derivation import Derivation
from lemmata.theorems.unmarked.facts import InferredDisplay

Target: TypeAlias = "Claim | str | PathLike[str] | Iterable[Target]"
Job: TypeAlias = Claim | CrossCheck | Derivation | Unreadable
Check: TypeAlias = Job | InferredDisplay
_Entry = TypeVar("_Entry", bound=Claim | Derivation | Unreadable | InferredDisplay)
_FILE_SUFFIXES = (".toml", ".py", ".json", *LATEX_SUFFIXES, *MARKDOWN_SUFFIXES)


def jobs_for(targets: Sequence[Target]) -> list[Job]:
    """No target at all means the whole catalogue. Of a manuscript, only what its comments mark."""
    return _jobs_of_all(targets, read_file)


def checks_for(targets: Sequence[Target], check_all: bool = False) -> list[Check]:
    """As `jobs_for`, but a manuscript with no comment is read whole; and with `check_all`, every manuscript."""

    def read(path: Path) -> Sequence[Claim | Derivation | Unreadable | InferredDisplay]:
        if not is_manuscript(path):
            return read_file(path)
        from lemmata.theorems.unmarked.reading import read_manuscript

        return read_manuscript(path, check_all)

    return _jobs_of_all(targets, read)


def _jobs_of_all(targets: Sequence[Target], read: Callable[[Path], Sequence[_Entry]]) -> list[Job | _Entry]:
    return [job for target in targets for job in _jobs(target, read)] if targets else [*catalogue(), *CROSS_CHECKS]


def _jobs(target: Target, read: Callable[[Path], Sequence[_Entry]]) -> Sequence[Job | _Entry]:
    if isinstance(target, Claim):
        return [target]
    if isinstance(target, PathLike):
        return read(Path(target))
    if isinstance(target, str):
        file, _, line = target.rpartition(":")
        if file.lower().endswith(_FILE_SUFFIXES) and re.fullmatch("[0-9]{1,9}", line):
            return _at_line(read(Path(file)), Path(file), int(line))
        is_path = target.lower().endswith(_FILE_SUFFIXES) or "/" in target or "\\" in target
        return read(Path(target)) if is_path else _from_catalogue(target)
    if isinstance(target, Iterable):
        return [job for part in target for job in _jobs(part, read)]
    raise InputError(f"{shorten(repr(target))} is not a Claim, a file or a catalogue id")


def _at_line(entries: Sequence[_Entry], path: Path, line: int) -> Sequence[Job | _Entry]:
    """What starts at that line, or else nearest above it."""
    places = [(entry.location or "").rpartition(":") for entry in entries]
    starts = [int(start) if file == str(path) and start.isdecimal() else 0 for file, _, start in places]
    if nearest := max((start for start in starts if start <= line), default=0):
        return [entry for entry, start in zip(entries, starts) if start == nearest]
    if isinstance(entries[0], Unreadable) and entries[0].location == str(path):
        return entries
    return [Unreadable(f"{path}:{line}", f"{path}:{line}", f"{path}:{line}: no claim starts at or above this line")]


def _from_catalogue(prefix: str) -> Sequence[Job]:
    known: dict[str, Job] = {claim.name: claim for claim in catalogue()} | {check.id: check for check in CROSS_CHECKS}
    if wanted := matching(prefix, known):
        return [job for name, job in known.items() if name in wanted]
    hint = suggestion(prefix, {*known, *[name.partition(".")[0] for name in known]}) or "; 'lemmata list' shows the ids"
    if os.path.lexists(prefix):
        note_input(prefix)
        hint = "; name the files in that folder" if os.path.isdir(prefix) else f"; to read it as TOML, write ./{prefix}"
    reason = f"'{shorten(prefix)}' is neither a .toml, .py, .tex or .md file nor in the catalogue{hint}"
    return [Unreadable(prefix, None, reason)]


def quiet_jobs_for(targets: Sequence[str]) -> list[Job]:
    """Whatever a user's .py file prints goes to standard error."""
    with redirect_stdout(sys.stderr):
        return jobs_for(targets)


def quiet_checks_for(targets: Sequence[str], check_all: bool) -> list[Check]:
    with redirect_stdout(sys.stderr):
        return checks_for(targets, check_all)
