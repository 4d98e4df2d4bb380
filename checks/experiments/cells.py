"""Each finished cell is saved at once, under a name made of all that decides its value. That is how a run resumes."""

import json
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from lemmata.checks.experiments.setting import Cell, Setting
from lemmata.numerics.datasets.cache import digest
from lemmata.numerics.files import write_text

VERSION = 1


def computed(cells: Sequence[Cell], setting: Setting) -> list[Any]:
    """The cells' values, in order. Only those that the folder lacks are computed."""
    digests = {id(part): _data_digest(part) for part in {id(x): x for cell in cells for x in cell.data}.values()}
    common = {"version": VERSION, "lemmata": version("lemmata")}
    keys = [
        common
        | {"function": cell.function.__name__, "arguments": cell.arguments, "data": [digests[id(x)] for x in cell.data]}
        for cell in cells
    ]
    paths = [setting.folder / "cells" / f"{digest(json.dumps(key, sort_keys=True))}.json" for key in keys]
    values = [_saved(path) for path in paths]
    missing = [place for place, value in enumerate(values) if value is None]
    done = len(cells) - len(missing)
    setting.progress("cells", done, len(cells))
    for index, value in setting.execute([cells[place] for place in missing]):
        place, done = missing[index], done + 1
        text = json.dumps(keys[place] | {"value": value})
        write_text(paths[place], text + "\n")
        # Read back, so that a resumed run sees just what this one does.
        values[place] = json.loads(text)["value"]
        setting.progress("cells", done, len(cells))
    return values


def _saved(path: Path) -> Any:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return json.loads(path.read_bytes())["value"]
    return None


def _data_digest(data: Any) -> str:
    return digest(*(part for part in vars(data).values() if isinstance(part, np.ndarray)), str(data.classes))
