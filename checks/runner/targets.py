"""What the targets of a command stand for: files, catalogue ids and prefixes, or Claims."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from lemmata.checks.cross_validation.suite import CROSS_CHECKS, CrossCheck
from lemmata.numerics.errors import InputError, shorten, suggestion
from lemmata.numerics.files import note_input
from lemmata.theorems.catalogue import catalogue, matching
from lemmata.theorems.claim import Claim
from lemmata.theorems.claim_files import LATEX_SUFFIXES, MARKDOWN_SUFFIXES, Unreadable, read_file
from lemmata.theorems.derivation import Derivation

Target: TypeAlias = "Claim | str | PathLike[str] | Iterable[Target]"
Job: TypeAlias = Claim | CrossCheck | Derivation | Unreadable
_FILE_SUFFIXES = (".toml", ".py", ".json", *LATEX_SUFFIXES, *MARKDOWN_SUFFIXES)


def jobs_for(targets: Sequence[Target]) -> list[Job]:
    """No target at all means the whole catalogue."""
    return [job for target in targets for job in _jobs(target)] if targets else [*catalogue(), *CROSS_CHECKS]


def _jobs(target: Target) -> Sequence[Job]:
    if isinstance(target, Claim):
        return [target]
    if isinstance(target, PathLike):
        return read_file(Path(target))
    if isinstance(target, str):
        file, _, line = target.rpartition(":")
        if file.lower().endswith(_FILE_SUFFIXES) and re.fullmatch("[0-9]{1,9}", line):
            return _at_line(Path(file), int(line))
        is_path = target.lower().endswith(_FILE_SUFFIXES) or "/" in target or "\\" in target
        return read_file(Path(target)) if is_path else _from_catalogue(target)
    if isinstance(target, Iterable):
        return [job for part in target for job in _jobs(part)]
    raise InputError(f"{shorten(repr(target))} is not a Claim, a file or a catalogue id")


def _at_line(path: Path, line: int) -> Sequence[Job]:
    """What starts at that line, or else nearest above it."""
    entries = read_file(path)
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
