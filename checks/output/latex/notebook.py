"""A result as one formula, for Jupyter."""

from lemmata.checks.output.latex.numbers import value_box
from lemmata.checks.results import Result
from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas.parse import split_outside_brackets
from lemmata.theorems.claim import ALL_PROBLEMS, Claim
from lemmata.theorems.typesetting.formulas import Printer
from lemmata.theorems.typesetting.presentation import presented
from lemmata.theorems.typesetting.statements import notebook_formula


def notebook_result(result: Result) -> str | None:
    """None, which leaves the plain text, for a statement that is no formula or a reason that has to be read."""
    try:
        claim = _claim_of(result.statement)
    except InputError:
        return None
    if result.verdict == "error":
        return None
    printer = Printer(presented(claim).setting, compact=True)
    values = [
        "\\text{a learning problem}"
        if isinstance(value, dict)
        else f"{printer.name(name).text} = {value_box(value).text}"
        for name, value in (result.witness or {}).items()
    ]
    failing = [
        number for number, step in enumerate(result.steps or (), start=1) if step.verdict == result.verdict == "refuted"
    ]
    words = ", not proved" * (result.verdict == "checked") + "".join(f" in step {number}" for number in failing[:1])
    head = f"\\textbf{{{result.verdict}}}\\text{{{words}{' at ' * bool(values)}}} " + ",\\; ".join(values)
    return f"$\\displaystyle \\begin{{aligned}} & {head} \\\\ & {notebook_formula(claim)} \\end{{aligned}}$"


def _claim_of(statement: str) -> Claim:
    """The inverse of Claim.statement."""
    lists = {}
    for word in ("where", "given", "for"):
        statement, *rest = split_outside_brackets(statement, f" {word} ")
        lists[word] = "".join(rest[1:]).split("; ") if rest else []
    ranges = [text for text in lists["for"] if text != f"all {ALL_PROBLEMS}"]
    over = ALL_PROBLEMS if ranges != lists["for"] else None
    return Claim(statement, ranges, given=lists["given"], let=lists["where"], over=over)
