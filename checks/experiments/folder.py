"""An experiment's output folder. result.json is written last, and lists the other files."""

from __future__ import annotations

import io
import json
import textwrap
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from lemmata.checks.experiments.setting import Outcome
from lemmata.numerics.files import write_bytes, write_text

VERSION = 1


def output_folder(name: str, scale: str, output: str | PathLike[str] | None) -> Path:
    return Path("results", f"{name}-{scale}") if output is None else Path(output)


def file_names(name: str) -> list[str]:
    """What `write_folder` will write for that experiment."""
    curves = ["curves.csv", "curves.tex"] if name == "linear-evaluation" else []
    return ["table.csv", "table.tex", *curves, "figure.png", "figure.pdf", "result.json"]


def write_folder(folder: Path, outcome: Outcome, facts: Mapping[str, Any]) -> None:
    title = f"{facts['experiment']}, {facts['scale']} scale, on {outcome.data}"
    pictures, tables = _pictures(outcome, title), []
    for table in outcome.tables:
        files = {"csv": f"{table.name}.csv", "latex": f"{table.name}.tex"}
        write_text(folder / files["csv"], table.csv())
        write_text(folder / files["latex"], table.latex(f"lemmata table, version {VERSION}: {title}"))
        shown = {"header": [column.key for column in table.columns], "text": table.texts()}
        tables.append({"name": table.name, "caption": table.caption, **files, **shown, "rows": table.records()})
    for kind, data in pictures.items():
        write_bytes(folder / f"figure.{kind}", data)
    figure = {kind: f"figure.{kind}" for kind in pictures}
    document = {"version": VERSION, **facts, "figure": figure, "tables": tables}
    write_text(folder / "result.json", json.dumps(document, indent=1, allow_nan=False) + "\n")


def _pictures(outcome: Outcome, title: str) -> dict[str, bytes]:
    from matplotlib import style
    from matplotlib.figure import Figure

    # Many journals refuse Type 3 fonts.
    ours = {"font.size": 9, "legend.fontsize": 8, "legend.frameon": False, "pdf.fonttype": 42}
    pictures = {}
    with style.context(["default", ours]):
        figure = Figure(layout="constrained")
        outcome.draw(figure)
        figure.suptitle(
            textwrap.fill(title, int(14 * figure.get_figwidth())), fontsize=9, color="0.3", parse_math=False
        )
        for kind, metadata in (("png", None), ("pdf", {"CreationDate": None})):
            buffer = io.BytesIO()
            figure.savefig(buffer, format=kind, dpi=110, metadata=metadata)
            pictures[kind] = buffer.getvalue()
    return pictures
