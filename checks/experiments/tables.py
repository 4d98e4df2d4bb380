"""An experiment's table, as CSV, as LaTeX and as plain data."""

from __future__ import annotations

import csv
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from lemmata.checks.experiments.intervals import Estimate

_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
)


class Column(NamedTuple):
    key: str
    latex: str
    format: str = ""


@dataclass(frozen=True)
class Table:
    """An entry is text, a number, or an Estimate, whose interval takes two more columns in CSV and JSON."""

    name: str
    caption: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]

    def records(self) -> list[dict[str, Any]]:
        return [
            {
                column.key + suffix: plain_number(value)
                for column, entry in zip(self.columns, row, strict=True)
                for suffix, value in zip(("", "_low", "_high"), entry if isinstance(entry, Estimate) else [entry])
            }
            for row in self.rows
        ]

    def texts(self) -> list[list[str]]:
        """A column whose intervals are all symmetric shows them with ±."""
        even = [all(map(_is_symmetric, entries)) for entries in zip(*self.rows)]
        return [list(map(_text, row, [column.format for column in self.columns], even)) for row in self.rows]

    def csv(self) -> str:
        records, text = self.records(), io.StringIO()
        writer = csv.DictWriter(text, list(records[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(records)
        return text.getvalue()

    def latex(self, comment: str) -> str:
        """A tabular that needs no package."""
        alignment = "".join("l" if isinstance(entry, str) else "r" for entry in self.rows[0])
        body = [
            " & ".join(_escaped(text) if isinstance(entry, str) else _math(text) for entry, text in zip(row, texts))
            for row, texts in zip(self.rows, self.texts())
        ]
        return "\n".join(
            [
                *(f"% {' '.join(line.split())}" for line in (comment, self.caption)),
                rf"\begin{{tabular}}{{{alignment}}}",
                r"\hline",
                " & ".join(column.latex for column in self.columns) + r" \\",
                r"\hline",
                *(line + r" \\" for line in body),
                r"\hline",
                "\\end{tabular}\n",
            ]
        )


def plain_number(value: Any) -> Any:
    """To 8 digits, and None for what JSON cannot hold."""
    if isinstance(value, float):
        return float(f"{value:.8g}") if math.isfinite(value) else None
    return value


def _is_symmetric(entry: Any) -> bool:
    return isinstance(entry, Estimate) and math.isclose(entry.high - entry.value, entry.value - entry.low, abs_tol=1e-9)


def _text(entry: Any, spec: str, symmetric: bool) -> str:
    if symmetric:
        return f"{entry.value:{spec}} ± {entry.high - entry.value:{spec}}"
    return "" if entry is None else format(entry, spec)


def _escaped(text: str) -> str:
    return "".join(char if " " <= char <= "~" else "?" for char in text).translate(_ESCAPES)


def _math(text: str) -> str:
    if "e" in text:
        mantissa, exponent = text.split("e")
        text = rf"{mantissa}\cdot 10^{{{int(exponent)}}}" if float(mantissa) else "0"
    return "$" + text.replace("±", r"\pm").replace(" [", r"\ [") + "$" if text else ""
