"""Certified values of a formula on a grid, rounded in one direction."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from lemmata.checks.results import plural
from lemmata.checks.values import evaluate
from lemmata.numerics import limits
from lemmata.numerics.effort import deep_recursion
from lemmata.numerics.errors import InputError, UndecidedError, located
from lemmata.numerics.evaluation.evaluate import as_formula
from lemmata.numerics.formulas.declarations import Variable
from lemmata.numerics.formulas.printing import to_text
from lemmata.theorems.manuscripts.sets import REALS
from lemmata.theorems.typesetting.boxes import Box, box, inline
from lemmata.theorems.typesetting.formulas import Printer
from lemmata.theorems.typesetting.numbers import assignment, value_box
from lemmata.theorems.typesetting.presentation import presentation
from lemmata.theorems.typesetting.statements import LINE, definitions

_ENDS = {"up": "high", "down": "low"}
_MOST_DIGITS = 30
_ROWS_ON_A_PAGE = 30
_COLUMN_SPACE = 1.2


def rounded(formula: Any, at: Mapping[str, Any], digits: int, rounding: str) -> str:
    """A decimal that is certainly at least the value if `rounding` is "up", and at most it if "down"."""
    try:
        decimal = getattr(evaluate(formula, at=at, digits=digits), _ENDS[rounding])
    except UndecidedError as error:
        raise InputError(str(error)) from None
    if not isinstance(decimal, str):
        raise InputError("the value is an array, and a cell holds one number")
    return decimal


def require_digits(digits: int) -> None:
    if not isinstance(digits, int) or not 1 <= digits <= _MOST_DIGITS:
        raise InputError(f"a decimal has from 1 to the limit of {_MOST_DIGITS} digits, not {digits}")


def table(formula: Any, at: Mapping[Any, Any], digits: int, rounding: str) -> str:
    """The first name with several values runs down the rows, and the second across the columns."""
    grid = {str(name): _values(name, values) for name, values in at.items()}
    varying = [name for name in grid if len(grid[name]) > 1] or list(grid)[:1]
    if rounding not in _ENDS:
        raise InputError(f"the rounding is 'up', for an upper bound, or 'down', for a lower one, not '{rounding}'")
    require_digits(digits)
    if len(varying) not in (1, 2):
        raise InputError("a table needs one or two names with several values, as in --at delta=0.1,0.01 --at nu=1,2")
    down, across = varying[0], varying[1:]
    columns = [{name: value} for name in across for value in grid[name]] or [{}]
    if len(columns) * len(grid[down]) > limits.TABLE_CELLS:
        raise InputError(f"the table has more than the limit of {limits.TABLE_CELLS:,} cells")
    fixed = {name: values[0] for name, values in grid.items() if name not in varying}
    cells = [
        [_cell(formula, {**fixed, down: row, **column}, digits, rounding) for column in columns] for row in grid[down]
    ]
    with deep_recursion():
        shown = presentation(as_formula(formula), [Variable(name, REALS) for name in grid], [], [], False)
        printer = Printer(shown.setting)
        small = replace(printer, compact=True)

        assert shown.holds
        heads = [assignment(small, name, value) for name in across for value in grid[name]] or [
            box("\\text{value}", 2.5)
        ]
        rows = [[small.name(down), *heads], *[[value_box(value), *row] for value, row in zip(grid[down], cells)]]
        where = "".join(f", {inline(assignment(small, *pair))}" for pair in fixed.items()).replace(",", " at", 1)
        subject = inline(small.quantity(shown.holds))
        caption = f"Values of {subject}{where}, rounded {rounding} to {digits} significant {plural('digit', digits)}."
        text = [
            "\\par\\medskip\\begingroup\\emergencystretch=\\linewidth\\noindent",
            *definitions("Define", shown.borrowed, printer),
            caption,
        ]
    return "\n".join([*text, "\\par\\nopagebreak", *_blocks(rows), "\\endgroup"])


def _values(name: Any, values: Any) -> list[str]:
    values = values.tolist() if hasattr(values, "tolist") else values
    with located(f"the values of {name}"):
        texts = [
            to_text(as_formula(value)) for value in (values if isinstance(values, list | tuple | range) else [values])
        ]
        if not texts:
            raise InputError("there are none")
    return texts


def _cell(formula: Any, at: Mapping[str, str], digits: int, rounding: str) -> Box:
    with located("at " + ", ".join(f"{name} = {value}" for name, value in at.items())):
        return value_box(rounded(formula, at, digits, rounding))


def _blocks(rows: Sequence[Sequence[Box]]) -> Iterator[str]:
    """A table too wide or too long for a page is set in parts, each with its headings."""
    widths = [max(cell.width for cell in column) + _COLUMN_SPACE for column in zip(*rows)]
    groups: list[list[int]] = []
    for place in range(1, len(widths)):
        if not groups or sum(widths[k] for k in (*groups[-1], place)) > LINE:
            groups.append([0])
        groups[-1].append(place)
    for group in groups:
        head, *body = ("  " + " & ".join(f"${row[k].text}$" for k in group) + " \\\\" for row in rows)
        for start in range(0, len(body), _ROWS_ON_A_PAGE):
            opening = f"\\smallskip{{\\centering\\begin{{tabular}}{{l{'r' * (len(group) - 1)}}}"
            yield "\n".join(
                [
                    opening,
                    "  \\hline",
                    head,
                    "  \\hline",
                    *body[start : start + _ROWS_ON_A_PAGE],
                    "  \\hline",
                    "\\end{tabular}\\par}\\medskip",
                ]
            )
