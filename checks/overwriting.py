"""Which files a command may replace. Each command calls `require_replaceable` between reading and running."""

import json
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from lemmata.numerics.errors import InputError
from lemmata.numerics.files import INPUTS, identity, is_device, require_writable


class Kind(NamedTuple):
    """A kind of output. Its test must pass what every release wrote, and may raise on any other file."""

    name: str
    test: Callable[[Path], object]

    def includes(self, path: Path) -> bool:
        try:
            return path.is_file() and bool(self.test(path))
        except (OSError, ValueError, LookupError, RecursionError, ElementTree.ParseError):
            return False


def require_replaceable(path: str | Path | None, kind: Kind, force: bool) -> None:
    """A file may be replaced if it is empty or of that kind, or with `force`; but never if it is an input."""
    if not path:
        return
    path = Path(path)
    require_writable(path)
    # Writing makes the missing folder in missing/../paper.tex, so that name counts as the paper's.
    path_in_folder = Path(os.path.realpath(path.parent), path.name)
    if is_device(path) or not os.path.isfile(path_in_folder):
        return
    is_ours = kind.includes(path_in_folder)
    if identity(path_in_folder) in INPUTS or (not is_ours and _is_imported(path_in_folder)):
        raise InputError(f"{path} is an input, which is never replaced, even with --force; write to another file")
    if not is_ours and not force and path_in_folder.stat().st_size > 0:
        raise InputError(f"{path} is not {kind.name}, and is left as it is; write elsewhere, or pass --force")


def _is_imported(path: Path) -> bool:
    """As an audited module is, or one that a claim file uses."""
    files = [getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())]
    return identity(path) in {identity(file) for file in files if isinstance(file, str)}


def _starts_with(path: Path, pattern: bytes) -> bool:
    with path.open("rb") as file:
        return bool(re.match(pattern, file.read(2_000), re.DOTALL))


def _has_keys(path: Path, *keys: str) -> bool:
    return _starts_with(path, rb"\s*\{") and set(keys) <= set(json.loads(path.read_bytes()))


def _is_junit(path: Path) -> bool:
    return ElementTree.parse(path).getroot().tag.rpartition("}")[2] in ("testsuites", "testsuite")


def _is_latex(path: Path) -> bool:
    """A paper that grew out of ours keeps the first line, but has parts that we never write."""
    head = rb"% Written by lemmata, format version \d+\. [^\n]*\n(\r?\n|\\documentclass\{article\})"
    of_a_paper = rb"\n\s*\\(documentclass|title|author|chapter|(sub)*section|input|include|bibliography)\b"
    return _starts_with(path, head) and not re.search(of_a_paper, path.read_bytes().split(b"\n", 2)[2])


# Pictures bear only matplotlib's mark. Ours have 110 dots an inch, and an audit's is 12 by 4.6 or 7.8 inches.
_PNG = rb"\x89PNG.{37}Software\0Matplotlib.{,80}pHYs\0\0\x10\xeb"
_PDF = rb"%PDF-1\.4\n%\xac\xdc \xab\xba\n"


def _is_plot(path: Path) -> bool:
    if _starts_with(path, _PNG):
        return _starts_with(path, rb".{16}\0\0\x05\x28\0\0(\x01\xfa|\x03\x5a)")  # 1320 by 506 or 858.
    if _starts_with(path, _PDF):
        return _starts_with(path, rb".*/MediaBox \[ 0 0 864 (331\.2|561\.6) \]")
    is_svg = _starts_with(path, rb'<\?xml.* width="864pt" height="(331\.2|561\.6)pt".*Matplotlib')
    return is_svg and b"error in ulps" in path.read_bytes()


def _is_of_experiment(path: Path) -> bool:
    """The CSV files and the figure do not name lemmata, so they count only beside a file that does."""
    if path.suffix == ".json":
        return _has_keys(path, "version", "lemmata", "experiment", "tables")
    if path.suffix == ".tex":
        return _starts_with(path, rb"% lemmata table, version \d+: [^\n]*\n%[^\n]*\n\\begin\{tabular\}")
    if not any(EXPERIMENT.includes(path.with_name(name)) for name in ("result.json", "table.tex")):
        return False
    if path.suffix == ".pdf":
        return _starts_with(path, _PDF) and b"/CreationDate" not in path.read_bytes()
    return _starts_with(path, _PNG if path.suffix == ".png" else rb"[\w.,]*,(\w+),\1_low,\1_high\b")


_REPORT_HEAD = rb'<!DOCTYPE html>(\s*<[^>]*>){3}\s*<meta name="generator" content="lemmata \S+, report version'

JUNIT = Kind("JUnit XML", _is_junit)
LATEX = Kind("LaTeX that lemmata wrote", _is_latex)
REPORT = Kind("a report that lemmata wrote", lambda path: _starts_with(path, _REPORT_HEAD))
CERTIFICATE = Kind("a certificate", lambda path: _has_keys(path, "version", "statement", "terms", "steps"))
VECTORS = Kind("a file of lemmata's vectors", lambda path: _has_keys(path, "version", "formula", "for", "vectors"))
PLOT = Kind("the plot of an audit", _is_plot)
EXPERIMENT = Kind("a file of lemmata's experiments", _is_of_experiment)
# One that was cut short is computed again.
CELL = Kind("an experiment's cell", lambda path: _starts_with(path, rb'\{"version": \d+, "'))
