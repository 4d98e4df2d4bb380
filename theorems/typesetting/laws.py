"""The finite law of a counterexample, as a table with a row for each outcome."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from lemmata.numerics.core.probability import LAW
from lemmata.theorems.typesetting.boxes import Box, box
from lemmata.theorems.typesetting.formulas import Printer
from lemmata.theorems.typesetting.numbers import value_box

# The space between two columns, in em.
_GAP = 1.0


def law_in(witness: Mapping[str, Any] | None) -> Mapping[str, Any] | None:
    """In a claim without random variables, the key may be a variable's name."""
    law = (witness or {}).get(LAW)
    return law if isinstance(law, Mapping) else None


def law_words(law: Mapping[str, Any]) -> str:
    """What the table is the law of. It may be that of one row of the arrays."""
    return f"{int(law['rows'])} independent rows, each with this law" if law.get("rows") else "this law"


def law_cells(law: Mapping[str, Any], printer: Printer) -> tuple[list[Box], list[list[Box]]]:
    """The headings, and the rows."""
    headings = [box("\\text{probability}", 5), *map(printer.name, law["values"])]
    if "rows" in law:
        first = box(f"\\text{{probability, in each of {law['rows']} i.i.d. rows}}", 16)
        headings = [first, *[box(f"{{{name.text}}}_i", name.width + 0.3) for name in headings[1:]]]
    outcomes = zip(law["probabilities"], *law["values"].values())
    return headings, [list(map(value_box, outcome)) for outcome in outcomes]


def table(headings: Sequence[Box], rows: Sequence[Sequence[Box]]) -> Box:
    first, *rest = [" & ".join(cell.text for cell in row) for row in (headings, *rows)]
    body = f"{first} \\\\ \\hline " + " \\\\ ".join(rest)
    width = sum(max(cell.width for cell in column) + _GAP for column in zip(headings, *rows))
    return box(f"\\begin{{array}}{{c|{'c' * (len(headings) - 1)}}} {body} \\end{{array}}", width, 3)
