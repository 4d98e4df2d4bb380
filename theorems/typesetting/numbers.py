"""Exact values and directed decimals, set inline."""

from typing import Any

from lemmata.numerics.effort import deep_recursion
from lemmata.numerics.evaluation.evaluate import as_formula
from lemmata.numerics.formulas.declarations import Distributed
from lemmata.numerics.formulas.parse import parse_definition, parse_formula
from lemmata.numerics.formulas.tree import Call
from lemmata.theorems.manuscripts.setting import Setting
from lemmata.theorems.typesetting.boxes import Box, box
from lemmata.theorems.typesetting.formulas import Printer
from lemmata.theorems.typesetting.ranges import with_law
from lemmata.theorems.typesetting.statements import definition_box
from lemmata.theorems.verdicts import is_function, is_named_law


def value_box(value: Any) -> Box:
    """A formula with no variables, as text, or a list of them."""
    with deep_recursion():
        shown = Printer(Setting(), compact=True).quantity(as_formula(value))
    # Only a formula that is read back needs the comma that tells a list of one from a bracket.
    return Box(tuple(piece for piece in shown.pieces if piece.text != ","), shown.height)


def assignment(printer: Printer, name: str, value: Any) -> Box:
    """One entry of a witness."""
    if is_function(name, value):
        return definition_box(parse_definition(value), printer)
    if is_named_law(value) and isinstance(law := parse_formula(value), Call):
        return with_law(printer.name(name), Distributed(name, law.name, law.args), printer.quantity)
    return printer.name(name) + box(" = ", 1.35) + value_box(value)
