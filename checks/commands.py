"""What each command does, once its arguments are read. Each returns the exit status."""

from __future__ import annotations

import sys
import time
from collections.abc import Sequence
from contextlib import closing, redirect_stdout
from typing import Any

from lemmata.checks.benchmarks import exact
from lemmata.checks.output import statements
from lemmata.checks.output.as_json import print_document
from lemmata.checks.output.terminal import Terminal, plain, progress_bar
from lemmata.checks.results import Result, exit_status
from lemmata.checks.runner.run import results
from lemmata.checks.runner.targets import Job, jobs_for
from lemmata.checks.values import evaluate
from lemmata.numerics.errors import InputError, UndecidedError, shorten, suggestion
from lemmata.numerics.problems.problem import Problem
from lemmata.theorems.claim import Claim
from lemmata.theorems.claim_files import Unreadable, as_toml
from lemmata.theorems.library import library

INTERRUPTED = 130
_BENCHMARKS = {"exact": exact}


def check(targets: Sequence[str], timeout: float, jobs: int | None, strict: bool, device: str, as_json: bool) -> int:
    start, todo = time.monotonic(), _jobs(targets)
    terminal = Terminal([job.name if isinstance(job, Claim | Unreadable) else job.id for job in todo])
    done: list[Result] = []
    try:
        with (
            progress_bar("claims", None if as_json else terminal) as report,
            closing(results(todo, timeout, jobs, device)) as stream,
        ):
            for result in stream:
                done.append(result)
                if not as_json:
                    terminal.result(result)
                report(len(done), len(todo))
        status = exit_status(done, strict)
    except KeyboardInterrupt:
        print(f"interrupted after {len(done)} of {len(todo)} claims", file=sys.stderr)
        status = INTERRUPTED
    if as_json:
        print_document(result.to_dict() for result in done)
    else:
        terminal.summary(done, time.monotonic() - start, status)
    return status


def evaluate_all(
    formulas: Sequence[str], at: Sequence[str], problem_file: str | None, digits: int, as_json: bool
) -> int:
    values = _assignments(at)
    problem = None if problem_file is None else Problem.load(problem_file)
    entries = []
    for formula in formulas:
        entry = _evaluated(formula, values, problem, digits)
        entries.append(entry)
        if as_json:
            continue
        if "value" not in entry:
            which = f"{shorten(formula)}: " * (len(formulas) > 1)
            print(plain(f"{entry['verdict']}: {which}{entry['reason']}"), file=sys.stderr)
            continue
        value, closed = (str(entry.get(key, "")).replace("'", "") for key in ("value", "exact"))
        exactly = (
            f" = {closed}"
            if closed and len(closed) <= 80 and closed.replace(" ", "") not in (value, formula.replace(" ", ""))
            else ""
        )
        print(plain(f"{formula}{exactly} = {value}"), flush=True)
    if as_json:
        print_document(entries)
    verdicts = {entry["verdict"] for entry in entries}
    return 2 if "error" in verdicts else 3 if "undecided" in verdicts else 0


def _evaluated(formula: str, values: dict[str, str], problem: Problem | None, digits: int) -> dict[str, Any]:
    start = time.monotonic()
    entry: dict[str, Any] = {"id": formula, "statement": formula, "verdict": None}
    try:
        with progress_bar("count matrices") as report:
            found = evaluate(formula, at=values, problem=problem, digits=digits, progress=report)
        entry |= {key: value for key, value in vars(found).items() if value is not None}
    except InputError as error:
        entry |= {"verdict": "error", "reason": str(error)}
    except UndecidedError as error:
        entry |= {"verdict": "undecided", "reason": str(error)}
    return entry | {"seconds": round(time.monotonic() - start, 3)}


def _assignments(texts: Sequence[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for text in texts:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not equals or not name:
            raise InputError(f"--at takes NAME=VALUE, not '{shorten(text)}'")
        if name in values:
            raise InputError(f"--at gives {name} twice")
        values[name] = value
    return values


def list_claims(targets: Sequence[str], functions: bool, as_json: bool) -> int:
    if functions:
        entries = [
            _definition_entry(name) for name in library() if name[0] != "_" and name.startswith(tuple(targets) or "")
        ]
    else:
        entries = [statements.entry(job) for job in _readable(targets)]
    if as_json:
        print_document(entries)
        return 0
    terminal = Terminal([entry["id"] for entry in entries])
    for entry in entries:
        if functions:
            terminal.line(entry["statement"].partition(" = ")[0])
        else:
            terminal.row(entry.get("expect", ""), entry["id"], entry.get("says") or entry["statement"], crop=True)
    return 0


def show(name: str, as_toml_file: bool, as_json: bool) -> int:
    if name in library() and not as_toml_file:
        entry = _definition_entry(name)
        print_document([entry]) if as_json else print(entry["statement"])
        return 0
    jobs = _readable([name])
    if as_toml_file and not as_json:
        print(as_toml(job for job in jobs if isinstance(job, Claim)), end="")
        return 0
    jobs = [job for job in jobs if statements.entry(job)["id"] == name] or jobs
    if as_json:
        print_document(map(statements.entry, jobs))
        return 0
    for job in jobs:
        statements.show(Terminal(), job)
    return 0


def bench(names: Sequence[str], as_json: bool) -> int:
    for name in names:
        if name not in _BENCHMARKS:
            raise InputError(
                f"there is no benchmark '{name}'; there is {', '.join(_BENCHMARKS)}{suggestion(name, _BENCHMARKS)}"
            )
    entries = [_BENCHMARKS[name].run() for name in names or _BENCHMARKS]
    if as_json:
        print_document(entries)
    else:
        print("\n".join(line for entry in entries for line in _BENCHMARKS[entry["id"]].lines(entry)))
    return 0 if all(entry["agrees_with_peer"] for entry in entries) else 1


def _definition_entry(name: str) -> dict[str, Any]:
    return {"id": name, "statement": statements.definition_text(library()[name])}


def _jobs(targets: Sequence[str]) -> list[Job]:
    with redirect_stdout(sys.stderr):  # A user's .py file may print.
        return jobs_for(targets)


def _readable(targets: Sequence[str]) -> list[Any]:
    jobs = _jobs(targets)
    for job in jobs:
        if isinstance(job, Unreadable):
            raise InputError(job.reason)
    return jobs
