"""Claims as MathML, by way of their LaTeX."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from markupsafe import Markup

from lemmata.checks.output.report.elements import math_element
from lemmata.checks.results import value_text
from lemmata.numerics.formulas.tree import Node, Relation, conjuncts
from lemmata.theorems.claim import Claim
from lemmata.theorems.typesetting.boxes import Box, lines, sign
from lemmata.theorems.typesetting.formulas import Printer
from lemmata.theorems.typesetting.laws import law_cells
from lemmata.theorems.typesetting.numbers import assignment
from lemmata.theorems.typesetting.presentation import presented
from lemmata.theorems.typesetting.statements import (
    definition_box,
    fixed_and_random_ranges,
    hypothesis_box,
    joint_of_hypotheses,
)

# Browsers never break a formula. It is cut into parts about this many em wide, and the line wraps between them.
_PART = 15.0
_LONGEST_VALUE = 300


@dataclass(frozen=True)
class Typeset:
    """`rows` are the relation, with a row for each step of a chain. `links` are its steps, each in full."""

    ranges: list[Markup]
    givens: list[Markup]
    rows: list[Markup]
    links: list[Markup]
    definitions: list[Markup]
    is_almost_sure: bool
    joint: str


def typeset(claim: Claim) -> Typeset:
    shown = presented(claim.meaning)
    printer = Printer(shown.setting)
    small = replace(printer, compact=True)
    fixed, random = fixed_and_random_ranges(shown, small)
    ranges = list(map(formula, [*fixed, *random]))
    if random:
        ranges[len(fixed)] = Markup("random variables ") + ranges[len(fixed)]
    return Typeset(
        ranges=[*ranges, Markup("finite learning problems and learners")] if claim.over else ranges,
        givens=[formula(hypothesis_box(given, shown, small)) for given in shown.givens],
        rows=[formula(row, large=True) for row in _rows(shown.holds, printer)] if shown.holds else [],
        links=[formula(printer.formula(link), large=True) for link in conjuncts(shown.holds)] if shown.holds else [],
        definitions=[formula(definition_box(let, printer), large=True) for let in (*shown.lets, *shown.borrowed)],
        is_almost_sure=shown.holds in shown.almost_sure,
        joint=joint_of_hypotheses(shown),
    )


def point(claim: Claim, values: Mapping[str, Any]) -> list[Markup]:
    """An equation for each variable. A long value is left as text, which wraps."""
    printer = Printer(presented(claim.meaning).setting, compact=True)
    return [
        formula(assignment(printer, name, value))
        if len(str(value)) <= _LONGEST_VALUE
        else Markup("<code>{}</code>").format(value_text(name, value))
        for name, value in values.items()
        if not isinstance(value, dict)
    ]


def law_table(claim: Claim, law: Mapping[str, Any]) -> list[list[Markup]]:
    """The headings, and then a row for each outcome."""
    headings, rows = law_cells(law, Printer(presented(claim.meaning).setting, compact=True))
    return [[Markup("probability"), *map(formula, headings[1:])], *[list(map(formula, row)) for row in rows]]


def formula(whole: Box, large: bool = False) -> Markup:
    return Markup("<wbr>").join(math_element(part, large) for part in lines(whole, _PART, 0))


def _rows(node: Node, printer: Printer) -> list[Box]:
    if not isinstance(node, Relation) or len(node.operators) < 3:
        return [printer.formula(node)]
    first, *rest = [sign(operator) + printer.quantity(side) for operator, side in zip(node.operators, node.args[1:])]
    return [printer.quantity(node.args[0]) + first, *rest]
