"""lemmata check"""

import sys
import time
from contextlib import closing
from typing import Annotated

import typer

from lemmata.checks.commands import INTERRUPTED, Certificates, Force, Jobs, Json, Targets, Timeout, app
from lemmata.checks.overwriting import JUNIT, require_replaceable


@app.command()
def check(
    targets: Targets = None,
    timeout: Timeout = 10,
    jobs: Jobs = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 3 if a claim is only checked.")] = False,
    certificates: Certificates = None,
    device: Annotated[str, typer.Option(help="auto, cpu or cuda, for the torch cross-checks.")] = "auto",
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    junit: Annotated[str | None, typer.Option(metavar="FILE", help="Also write the results as JUnit XML.")] = None,
    brief: Annotated[bool, typer.Option("--brief", help="Print only what fails, as file:line: message.")] = False,
    force: Force = False,
    as_json: Json = False,
) -> int:
    """Give a verdict on each claim. With no target, on the whole catalogue."""
    from lemmata.checks.output.as_json import print_document
    from lemmata.checks.output.derivations import show_derivation, show_skipped
    from lemmata.checks.output.failures import failure_lines
    from lemmata.checks.output.junit import save_junit
    from lemmata.checks.output.terminal import Terminal, progress_bar
    from lemmata.checks.proofs import CertificateFolder
    from lemmata.checks.results import Result, exit_status
    from lemmata.checks.runner.run import results
    from lemmata.checks.runner.targets import quiet_jobs_for
    from lemmata.theorems.claim import Claim
    from lemmata.theorems.claim_files import Unreadable
    from lemmata.theorems.derivation import Derivation, skipped_displays

    start, todo = time.monotonic(), quiet_jobs_for(targets or [])
    ids = [job.name if isinstance(job, Claim | Derivation | Unreadable) else job.id for job in todo]
    require_replaceable(junit, JUNIT, force)
    folder = CertificateFolder(certificates, force, ids) if certificates else None
    terminal = Terminal(ids)
    done: list[Result] = []
    try:
        with (
            progress_bar("claims", None if as_json else terminal) as report,
            closing(results(todo, timeout, jobs, device, scheduler)) as stream,
        ):
            for job, result in zip(todo, stream):
                done.append(result.without_certificates())
                if folder:
                    folder.save(result)
                if not as_json and brief:
                    for line in failure_lines(result, strict):
                        terminal.line(line)
                elif not as_json and isinstance(job, Derivation):
                    show_derivation(terminal, result)
                elif not as_json:
                    terminal.result(result)
                report(len(done), len(todo))
        status = exit_status(done, strict)
    except KeyboardInterrupt:
        print(f"interrupted after {len(done)} of {len(todo)} claims", file=sys.stderr)
        status = INTERRUPTED
    if junit:
        save_junit(done, junit, strict=strict, unfinished=len(todo) - len(done))
    if as_json:
        print_document((result.to_dict() for result in done), skipped=skipped_displays(todo))
    else:
        terminal.summary(done, time.monotonic() - start, status)
        show_skipped(terminal, skipped_displays(todo))
    return status
