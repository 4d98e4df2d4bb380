"""lemmata report"""

import sys
import time
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from lemmata.checks.commands import INTERRUPTED, Force, Jobs, Json, Targets, Timeout, app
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
    force: Force = False,
    as_json: Json = False,
) -> int:
    """Check claims, and write one HTML page with their verdicts, proofs and plots."""
    from lemmata.checks import reports
    from lemmata.checks.output.as_json import print_document
    from lemmata.checks.output.terminal import Terminal, progress_bar
    from lemmata.checks.results import exit_status

    start, page = time.monotonic(), Path(output) / reports.PAGE
    require_free = partial(require_replaceable, kind=REPORT, force=force)
    try:
        with progress_bar("verdicts and plots") as progress, redirect_stdout(sys.stderr):
            results = reports.write_report(
                targets or (), page, experiments or None, problem, timeout, jobs, progress, require_free
            )
    except KeyboardInterrupt:
        kept = page.with_name(reports.UNFINISHED_PAGE)
        where = f"; what was finished is in {kept}" if REPORT.includes(kept) else ""
        print(f"interrupted{where}", file=sys.stderr)
        if as_json:
            print_document([])
        return INTERRUPTED
    status = exit_status(results)
    if as_json:
        print_document((result.to_dict() for result in results), report=str(page))
        return status
    terminal = Terminal([result.id for result in results])
    for result in results:
        if exit_status([result]):
            terminal.result(result)
    terminal.summary(results, time.monotonic() - start, status)
    terminal.line(f"The report is {page}")
    return status
