"""lemmata eval"""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lemmata.checks.commands import FORMULA_ARGUMENTS, Json, app, assignments, refuse_option
from lemmata.numerics.errors import InputError, UndecidedError, shorten
from lemmata.theorems.verdicts import Verdict

if TYPE_CHECKING:
    from lemmata.numerics.problems.problem import Problem


@app.command("eval", context_settings=FORMULA_ARGUMENTS)
def evaluate_all(
    formulas: Annotated[list[str], typer.Argument(help="Formulas of the claim language.")],
    at: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="Once for each variable.")] = None,
    problem_file: Annotated[str | None, typer.Option("--problem", metavar="FILE", help="A learning problem.")] = None,
    digits: Annotated[int, typer.Option(help="Significant digits, all of them certain.")] = 50,
    device: Annotated[str, typer.Option(help="cpu, cuda or auto, for enumerating a large problem.")] = "cpu",
    as_json: Json = False,
) -> int:
    """Print the certified value of each formula."""
    from lemmata.checks.output.as_json import print_document
    from lemmata.checks.output.terminal import plain
    from lemmata.numerics.problems.problem import Problem

    for formula in formulas:
        refuse_option(formula, "eval")
    values = assignments(at)
    problem = None if problem_file is None else Problem.load(problem_file)
    entries = []
    for formula in formulas:
        entry = _evaluated(formula, values, problem, digits, device)
        entries.append(entry)
        if as_json:
            continue
        if "value" not in entry:
            which = f"{shorten(formula)}: " if len(formulas) > 1 else ""
            print(plain(f"{entry['verdict']}: {which}{entry['reason']}"), file=sys.stderr)
            continue
        value, closed = (str(entry.get(key, "")).replace("'", "") for key in ("value", "exact"))
        if closed and len(closed) <= 80 and closed.replace(" ", "") not in (value, formula.replace(" ", "")):
            value = f"{closed} = {value}"
        print(plain(f"{formula} = {value}"), flush=True)
    if as_json:
        print_document(entries)
    verdicts = {entry["verdict"] for entry in entries}
    return 2 if Verdict.ERROR in verdicts else 3 if Verdict.UNDECIDED in verdicts else 0


def _evaluated(
    formula: str, values: dict[str, str], problem: Problem | None, digits: int, device: str
) -> dict[str, Any]:
    from lemmata.checks.output.terminal import progress_bar
    from lemmata.checks.values import evaluate

    start = time.monotonic()
    entry: dict[str, Any] = {"id": formula, "statement": formula, "verdict": None}
    try:
        with progress_bar("count matrices") as report:
            result = evaluate(formula, at=values, problem=problem, digits=digits, progress=report, device=device)
        entry |= {key: value for key, value in vars(result).items() if value is not None}
    except InputError as error:
        entry |= {"verdict": Verdict.ERROR, "reason": str(error)}
    except UndecidedError as error:
        entry |= {"verdict": Verdict.UNDECIDED, "reason": str(error)}
    return entry | {"seconds": round(time.monotonic() - start, 3)}
