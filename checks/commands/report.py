"""lemmata report"""

import sys
import time
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from lemmata.checks.commands import INTERRUPTED, CheckAll, Force, Jobs, Json, Targets, Timeout, app
from lemmata.checks.overwriting import REPORT, require_replaceable


@app.command()
def report(
    output: Annotated[str, typer.Option("-o", "--output", metavar="DIR", help="The page is DIR/index.html.")],
    targets: Targets = None,
    experiments: Annotated[
        list[str] | None, typer.Option(metavar="DIR", help="Where experiments were written; ./results by default.")
    ] = None,
    problem: Annotated[str | None, typer.Option(metavar="FILE", help="The learning problem to plot bounds on.")] = None,
    timeout: Timeout = 10,
    jobs: Jobs = None,
    check_all: CheckAll = False,
    force: Force = False,
    as_json: Json = False,
) -> int:
    """Check claims, and write one HTML page with their verdicts, proofs and plots."""
    from lemmata.checks import reports
    from lemmata.checks.inferred.coverage import coverage, inferred_steps, nothing_was_read
    from lemmata.checks.output.as_json import print_document
    from lemmata.checks.output.inferred import show_coverage
    from lemmata.checks.output.terminal import Terminal, progress_bar
    from lemmata.checks.results import exit_status

    start, page = time.monotonic(), Path(output) / reports.PAGE
    require_free = partial(require_replaceable, kind=REPORT, force=force)
    try:
        with progress_bar("verdicts and plots") as progress, redirect_stdout(sys.stderr):
            results = reports.write_report(
                targets or (), page, experiments or None, problem, timeout, jobs, progress, require_free, check_all
            )
    except KeyboardInterrupt:
        kept = page.with_name(reports.UNFINISHED_PAGE)
        where = f"; what was finished is in {kept}" if REPORT.includes(kept) else ""
        print(f"interrupted{where}", file=sys.stderr)
        if as_json:
            print_document([])
        return INTERRUPTED
    status = exit_status(results) or (3 if nothing_was_read(results) else 0)
    if as_json:
        print_document((result.to_dict() for result in results), report=str(page), coverage=coverage(results))
        return status
    terminal = Terminal([result.id for result in results])
    inferred = [result for result in results if inferred_steps([result])]
    others = [result for result in results if not inferred_steps([result])]
    for result in others:
        if exit_status([result]):
            terminal.result(result)
    if others:
        terminal.summary(others, time.monotonic() - start, exit_status(others))
    if inferred:
        show_coverage(terminal, inferred, time.monotonic() - start)
    terminal.line(f"The report is {page}")
    return status
