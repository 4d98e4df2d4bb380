"""lemmata latex"""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from lemmata.checks.commands import Force, Jobs, Json, Targets, app, assignments
from lemmata.checks.overwriting import LATEX, require_replaceable
from lemmata.numerics.errors import InputError
from lemmata.theorems.verdicts import FAILURES, Verdict


@app.command()
def latex(
    targets: Targets = None,
    standalone: Annotated[bool, typer.Option("--standalone", help="A whole document, not a part to input.")] = False,
    output: Annotated[str | None, typer.Option("-o", "--output", metavar="FILE", help="Write it here.")] = None,
    check: Annotated[bool, typer.Option(help="With --no-check, set every claim as not checked.")] = True,
    proofs: Annotated[bool, typer.Option(help="With --no-proofs, leave out the theorems' proofs.")] = True,
    constant: Annotated[
        str | None, typer.Option(metavar="NAME", help="Derive this constant of each claim, and write commands instead.")
    ] = None,
    table: Annotated[str | None, typer.Option(metavar="FORMULA", help="Tabulate a formula instead.")] = None,
    at: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE,...", help="The table's rows, then columns.")
    ] = None,
    digits: Annotated[int, typer.Option(help="Significant digits of a table or a constant.")] = 4,
    rounding: Annotated[str, typer.Option("--round", help="up for an upper bound, down for a lower one.")] = "up",
    timeout: Annotated[float | None, typer.Option(help="Seconds for each claim (10), or each constant (60).")] = None,
    jobs: Jobs = None,
    force: Force = False,
    as_json: Json = False,
) -> int:
    """Typeset claims with their verdicts, or derived constants, or a table of certified values."""
    from lemmata.checks.output.as_json import print_document
    from lemmata.checks.output.latex.document import (
        arguments,
        catalogue_tables,
        checked_entries,
        document,
        latex_table,
    )
    from lemmata.checks.output.terminal import plain, progress_bar
    from lemmata.checks.results import Result, exit_status
    from lemmata.checks.runner.targets import quiet_jobs_for
    from lemmata.numerics.files import write_text
    from lemmata.numerics.formulas.parse import split_outside_brackets

    targets = targets or []
    results: Sequence[Result] = []
    timeout = timeout if timeout is not None else 10 if constant is None else 60
    if constant is not None:
        if table is not None or at or standalone or not check:
            raise InputError("--constant writes a file of commands, and takes no --table, --standalone or --no-check")
        from lemmata.checks.output.latex.macros import constant_macros, constant_questions

        with redirect_stdout(sys.stderr):
            questions = constant_questions(targets, constant)
        require_replaceable(output, LATEX, force)
        macros, results = constant_macros(questions, digits, timeout)
        text = document([], False, [macros])
    elif table is None and not at:
        todo = quiet_jobs_for(targets)
        require_replaceable(output, LATEX, force)
        with progress_bar("claims") as report:
            entries = checked_entries(todo, check, timeout, jobs, report)
        text = document(entries, standalone, catalogue_tables(targets), arguments(entries, timeout) if proofs else {})
        results = [result for _, result in entries if result]
    elif table is None or targets:
        raise InputError("a table takes --table FORMULA with --at NAME=VALUE,..., and no target")
    else:
        require_replaceable(output, LATEX, force)
        lists = assignments(at, "NAME=VALUE,VALUE,...")
        grid = {name: split_outside_brackets(values, ",")[::2] for name, values in lists.items()}
        text = latex_table(table, grid, digits=digits, rounding=rounding, standalone=standalone)
    if output:
        write_text(Path(output), text)
    # A paper cannot do without one of its constants, whereas a claim may well be set as false.
    failing = (Verdict.ERROR,) if constant is None else (*FAILURES, Verdict.CHECKED)
    errors = [result for result in results if result.verdict in failing and not result.as_expected]
    if as_json:
        print_document((result.to_dict() for result in results), latex=text)
    else:
        print("" if output else text, end="")
        for result in errors:
            print(plain(f"{result.verdict}: {result.id}: {result.reason}"), file=sys.stderr)
    return exit_status(errors, strict=True)
