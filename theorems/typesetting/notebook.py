"""A statement with its verdict as one formula, for Jupyter."""

from collections.abc import Iterable
from typing import Any

from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas.parse import split_outside_brackets
from lemmata.theorems.claim import ALL_PROBLEMS, Claim
from lemmata.theorems.typesetting.formulas import Printer
from lemmata.theorems.typesetting.laws import law_cells, law_in, law_words, table
from lemmata.theorems.typesetting.numbers import assignment
from lemmata.theorems.typesetting.presentation import presented
from lemmata.theorems.typesetting.statements import finite_means, notebook_formula
from lemmata.theorems.verdicts import Verdict

_CAVEATS: dict[str, str] = {Verdict.CHECKED: ", not proved", Verdict.DOUBTFUL: ": under what was read, it fails"}


def as_one_formula(rows: Iterable[str]) -> str:
    return "$\\displaystyle \\begin{aligned} & " + " \\\\ & ".join(rows) + " \\end{aligned}$"


def verdict_rows(
    statement: str, verdict: str, witness: dict[str, Any], step_verdicts: list[str], finite: list[str]
) -> str | None:
    """None, which leaves the plain text, for a statement that is no formula or a reason that has to be read."""
    try:
        claim = claim_of_statement(statement)
    except InputError:
        return None
    if verdict in (Verdict.ERROR, Verdict.UNREAD):
        return None
    printer = Printer(presented(claim.meaning).setting, compact=True)
    law = law_in(witness)
    values = [
        "\\text{a learning problem}" if isinstance(value, dict) else assignment(printer, name, value).text
        for name, value in witness.items()
        if value is not law
    ]
    if law:
        values.append(f"\\text{{{law_words(law)}: }} {table(*law_cells(law, printer)).text}")
    words = _CAVEATS.get(verdict, "")
    if verdict == Verdict.REFUTED and verdict in step_verdicts:
        words += f" in step {step_verdicts.index(verdict) + 1}"
    if values:
        words += " at "
    if finite:
        words, values = " where ", [finite_means(claim, finite).text]
    head = f"\\textbf{{{verdict}}}\\text{{{words}}} " + ",\\; ".join(values)
    return f"{head} \\\\ & {notebook_formula(claim)}"


def claim_of_statement(statement: str) -> Claim:
    """The inverse of Claim.statement."""
    lists = {}
    for word in ("where", "given", "for"):
        statement, *rest = split_outside_brackets(statement, f" {word} ")
        lists[word] = "".join(rest[1:]).split("; ") if rest else []
    ranges = [text for text in lists["for"] if text != f"all {ALL_PROBLEMS}"]
    over = ALL_PROBLEMS if ranges != lists["for"] else None
    return Claim(statement, ranges, given=lists["given"], let=lists["where"], over=over)
