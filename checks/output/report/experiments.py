"""The folders that `lemmata reproduce` has written, read back for the report."""

from __future__ import annotations

import base64
import json
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from lemmata.checks.experiments.folder import VERSION
from lemmata.checks.overwriting import EXPERIMENT
from lemmata.checks.results import Result
from lemmata.numerics import limits
from lemmata.numerics.errors import InputError, shorten
from lemmata.numerics.files import read_text
from lemmata.theorems.verdicts import Verdict

_USUAL_FOLDER = Path("results")
_PNG = b"\x89PNG\r\n\x1a\n"


@dataclass(frozen=True)
class Experiment:
    """A table is its caption, its header and its rows."""

    name: str
    setting: str
    command: str
    warnings: list[str]
    results: list[Result]
    figure: str | None
    tables: list[tuple[str, list[str], list[list[str]]]]


def experiments_in(folders: Iterable[str | PathLike[str]] | None) -> list[Experiment]:
    """Each folder is an experiment's, or holds some. With None, whatever of ours the usual one holds."""
    if folders is None:
        return [_read(path) for path in _records(_USUAL_FOLDER) if EXPERIMENT.includes(path)]
    paths: list[Path] = []
    for folder in map(Path, folders):
        if not _records(folder):
            raise InputError(f"{folder}: no result.json is in it, or in a folder in it; 'lemmata reproduce' writes one")
        paths += _records(folder)
    return [_read(path) for path in dict.fromkeys(paths)]


def _records(folder: Path) -> list[Path]:
    return [*folder.glob("result.json")] or sorted(folder.glob("*/result.json"))


def _read(path: Path) -> Experiment:
    text = read_text(path)
    try:
        record = json.loads(text)
        if record["version"] in (VERSION, str(VERSION)):
            return _experiment(record, path.parent)
        cause = f"version {shorten(str(record['version']), 20)} is not known to this release, which reads {VERSION}"
    except KeyError as error:
        cause = f"not an experiment's result: it lacks {error}"
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        cause = f"not an experiment's result: {error}"
    raise InputError(f"{path}: {cause}")


def _experiment(record: dict[str, Any], folder: Path) -> Experiment:
    results = [
        Result(id=str(row["id"]), verdict=row["verdict"], statement=str(row["statement"]), reason=str(row["reason"]))
        for row in record["results"]
    ]
    if any(result.verdict not in (Verdict.REPRODUCED, Verdict.NOT_REPRODUCED) for result in results):
        raise ValueError("samples can only reproduce a claim, or fail to")
    return Experiment(
        name=str(record["experiment"]),
        setting=f"The {record['scale']} scale, on {record['data']}, with seed {record['seed']}.",
        command=str(record["command"]),
        warnings=list(map(str, record["warnings"])),
        results=results,
        figure=_figure(folder / Path(record["figure"]["png"]).name),
        tables=[
            (str(table["caption"]), list(table["header"]), [list(row) for row in table["text"]])
            for table in record["tables"]
        ],
    )


def _figure(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES)
    except OSError:
        return None
    return "data:image/png;base64," + base64.b64encode(data).decode() if data.startswith(_PNG) else None
