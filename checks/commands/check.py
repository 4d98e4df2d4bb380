"""lemmata check"""

import sys
import time
from contextlib import closing
from typing import Annotated

import typer

from lemmata.checks.commands import INTERRUPTED, Certificates, CheckAll, Force, Jobs, Json, Targets, Timeout, app
from lemmata.checks.overwriting import JUNIT, require_replaceable


@app.command()
def check(
    targets: Targets = None,
    timeout: Timeout = 10,
    jobs: Jobs = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with 3 if a claim is only checked, or a step is unread.")
    ] = False,
    certificates: Certificates = None,
    device: Annotated[str, typer.Option(help="auto, cpu or cuda, for the torch cross-checks.")] = "auto",
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    junit: Annotated[str | None, typer.Option(metavar="FILE", help="Also write the results as JUnit XML.")] = None,
    brief: Annotated[bool, typer.Option("--brief", help="Print only what fails, as file:line: message.")] = False,
    check_all: CheckAll = False,
    suggest: Annotated[
        bool, typer.Option("--suggest", help="Print only the comments that would let more of a manuscript be checked.")
    ] = False,
    force: Force = False,
    as_json: Json = False,
) -> int:
    """Give a verdict on each claim. With no target, on the whole catalogue."""
    from lemmata.checks.cross_validation.suite import CrossCheck
    from lemmata.checks.inferred.coverage import coverage, nothing_was_read
    from lemmata.checks.output.as_json import print_document
    from lemmata.checks.output.derivations import show_derivation, show_skipped
    from lemmata.checks.output.failures import failure_lines
    from lemmata.checks.output.inferred import show_coverage, show_inferred, suggested_lines
    from lemmata.checks.output.junit import save_junit
    from lemmata.checks.output.terminal import Terminal, progress_bar
    from lemmata.checks.proofs import CertificateFolder
    from lemmata.checks.results import Result, exit_status
    from lemmata.checks.runner.run import results
    from lemmata.checks.runner.targets import quiet_checks_for
    from lemmata.theorems.derivation import Derivation, skipped_displays
    from lemmata.theorems.unmarked.facts import InferredDisplay
    from lemmata.theorems.verdicts import Verdict

    start, todo = time.monotonic(), quiet_checks_for(targets or [], check_all or suggest)
    ids = [job.id if isinstance(job, CrossCheck) else job.name for job in todo]
    require_replaceable(junit, JUNIT, force)
    folder = CertificateFolder(certificates, force, ids) if certificates else None
    terminal = Terminal(ids)
    done: list[Result] = []

    def show(job: object, result: Result) -> None:
        if brief:
            for line in failure_lines(result, strict):
                terminal.line(line)
        elif isinstance(job, InferredDisplay):
            show_inferred(terminal, job, result)
        elif isinstance(job, Derivation):
            show_derivation(terminal, result)
        else:
            terminal.result(result)

    try:
        with (
            progress_bar("claims", None if as_json or suggest else terminal) as report,
            closing(results(todo, timeout, jobs, device, scheduler)) as stream,
        ):
            for job, result in zip(todo, stream):
                done.append(result.without_certificates())
                if folder:
                    folder.save(result)
                if not (as_json or suggest):
                    show(job, result)
                report(len(done), len(todo))
        status = exit_status(done, strict) or (3 if nothing_was_read(done) else 0)
    except KeyboardInterrupt:
        print(f"interrupted after {len(done)} of {len(todo)} claims", file=sys.stderr)
        status = INTERRUPTED
    if junit:
        save_junit(done, junit, strict=strict, unfinished=len(todo) - len(done))
    inferred = [result for job, result in zip(todo, done) if isinstance(job, InferredDisplay)]
    others = [result for job, result in zip(todo, done) if not isinstance(job, InferredDisplay)]
    skipped, seconds = skipped_displays(todo), time.monotonic() - start
    if as_json:
        print_document((result.to_dict() for result in done), skipped=skipped, coverage=coverage(inferred))
    elif suggest:
        for line in suggested_lines(inferred, next((result.location or "" for result in done), "")):
            terminal.line(line)
        for line in [line for result in others if result.verdict == Verdict.ERROR for line in failure_lines(result)]:
            print(line, file=sys.stderr)
    else:
        if others or not inferred:
            terminal.summary(others, seconds, status if not inferred else 0)
        if inferred:
            show_coverage(terminal, inferred, seconds)
        if skipped or not inferred:
            show_skipped(terminal, skipped)
    return status
