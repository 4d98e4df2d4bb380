"""A witness, and the two sides there. Each decimal is rounded so that what is said of it is true."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.hint import proposed_point
from lemmata.checks.refuter.quantified.confirming import with_functions
from lemmata.numerics.effort import METER, deep_recursion
from lemmata.numerics.errors import InputError, UndecidedError
from lemmata.numerics.exact.digits import Digits, certain_digits
from lemmata.numerics.exact.terms import Failure, is_free
from lemmata.numerics.formulas.parse import decimal_value
from lemmata.numerics.formulas.tree import Node
from lemmata.theorems.claim import Claim
from lemmata.theorems.opening import cases_of
from lemmata.theorems.typesetting.boxes import box, inline
from lemmata.theorems.typesetting.formulas import Printer
from lemmata.theorems.typesetting.laws import law_cells, law_in, law_words, table
from lemmata.theorems.typesetting.numbers import assignment, value_box
from lemmata.theorems.typesetting.presentation import presented
from lemmata.theorems.typesetting.statements import LINE, series

_DIGITS = (4, 8, 16, 32)
_WORK = 2_000_000
# A table cannot break between pages.
_MOST_ROWS = 24
_LEARNERS = {"erm": "maximum likelihood, with ties split evenly", "gibbs": "the Gibbs posterior with exponent"}


def point(claim: Claim, witness: Mapping[str, Any]) -> str:
    """'x = 1/2 and n = 3', with any learning problem or law. It ends a sentence."""
    printer = Printer(presented(claim.meaning).setting, compact=True)
    parts = [inline(assignment(printer, name, value)) for name, value in witness.items() if not isinstance(value, dict)]
    if law := law_in(witness):
        return series([*parts, _law(law, printer)])
    parts += [problem(value) for value in witness.values() if isinstance(value, dict)]
    return f"{series(parts)}." if parts else ""


def _law(law: Mapping[str, Any], printer: Printer) -> str:
    """Too wide a table is given as a sentence, which breaks into lines."""
    headings, rows = law_cells(law, printer)
    if table(headings, rows).width <= LINE:
        tables = [table(headings, rows[start : start + _MOST_ROWS]) for start in range(0, len(rows), _MOST_ROWS)]
        return f"{law_words(law)}:" + "".join(f"\n\\[ {part.text} \\]" for part in tables)
    outcomes = [
        series([inline(name + box(" = ", 1.35) + value) for name, value in zip(headings[1:], values)])
        + f" with probability {inline(probability)}"
        for probability, *values in rows
    ]
    return f"{law_words(law)}: {'; '.join(outcomes)}."


def problem(table: Mapping[str, Any]) -> str:
    learner = table["learner"]
    rule = _LEARNERS.get(learner["kind"]) or "the table " + ", ".join(
        f"{inline(value_box(row['counts']))} $\\mapsto$ {inline(value_box(row['posterior']))}"
        for row in learner["rows"]
    )
    hypotheses = ", ".join(inline(value_box(hypothesis)) for hypothesis in table["hypotheses"])
    return (
        f"the learning problem with the joint law {inline(value_box(table['joint']))}, the hypotheses {hypotheses}, "
        f"$n = {int(table['n'])}$, and as its learner {rule}"
        + "".join(f" {inline(value_box(learner[key]))}" for key in learner.keys() & {"gamma"})
    )


def sides(claim: Claim, relation: Node, witness: Mapping[str, Any]) -> str | None:
    """A sentence that shows the relation to fail, if its sides are two numbers that a few digits tell apart."""
    with suppress(InputError, UndecidedError), deep_recursion(), METER.trying(_WORK):
        if claim.meaning.is_quantified:
            case, *others = cases_of(relation, claim.meaning.scope)
            if case.variables or others:
                return None
            goal = with_functions(claim, case, witness)[0].goal()
        else:
            goal = Goal(claim, relation)
        instance = proposed_point(goal, witness)
        if instance is None or not goal.is_relation:
            return None
        value = goal.exactly([instance])
        left, right = (value(side).data for side in (goal.left, goal.right))
        if left.size == right.size == 1 and not any(
            isinstance(x, Failure) or is_free(x) for x in (left.flat[0], right.flat[0])
        ):
            return next(_comparisons(left.flat[0], right.flat[0]), None)
    return None


def _comparisons(left: Any, right: Any) -> Iterator[str]:
    if left == right:
        yield "The two sides are equal there."
    for digits in _DIGITS:
        first, second = certain_digits(left, digits), certain_digits(right, digits)
        for above in (True, False):
            low, high = (first.low, second.high) if above else (second.low, first.high)
            if _size(low) > _size(high):
                shown = _bound(left, first, above), _bound(right, second, not above)
                yield f"The left side is then {shown[0]}, and the right side is {shown[1]}."


def _size(decimal: str) -> Any:
    magnitude = float("inf") if decimal.endswith("inf") else decimal_value(decimal.lstrip("-"))
    return -magnitude if decimal.startswith("-") else magnitude


def _bound(exact: Any, digits: Digits, from_below: bool) -> str:
    if hasattr(exact, "height_bits") and exact.height_bits() < 24:
        return inline(value_box(str(exact)))
    if digits.low == digits.high:
        return inline(value_box(digits.value))
    return f"at least {inline(value_box(digits.low))}" if from_below else f"at most {inline(value_box(digits.high))}"
