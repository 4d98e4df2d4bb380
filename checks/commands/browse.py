"""lemmata list and lemmata show"""

import re
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from lemmata.checks.commands import Json, Targets, app
from lemmata.checks.output.as_json import print_document
from lemmata.numerics.errors import InputError


@app.command("list")
def list_claims(
    targets: Targets = None,
    functions: Annotated[bool, typer.Option("--functions", help="List the defined functions instead.")] = False,
    as_json: Json = False,
) -> int:
    """List claims with the verdict that each expects."""
    from lemmata.checks.output import statements
    from lemmata.checks.output.terminal import Terminal

    targets = targets or []
    if functions:
        entries = [_function_entry(name) for name in _function_names() if name.startswith(tuple(targets) or "")]
    else:
        entries = [statements.entry(job) for job in _readable(targets)]
    if as_json:
        print_document(entries)
        return 0
    terminal = Terminal([entry["id"] for entry in entries])
    for entry in entries:
        if functions:
            terminal.line(re.split(" = | given ", entry["statement"])[0])
        else:
            terminal.row(entry.get("expect", ""), entry["id"], entry.get("says") or entry["statement"], crop=True)
    return 0


@app.command()
def show(
    name: Annotated[str, typer.Argument(metavar="ID", help="A catalogue id or prefix, or a function's name.")],
    as_toml_file: Annotated[bool, typer.Option("--toml", help="Print a claim file of all under that prefix.")] = False,
    as_json: Json = False,
) -> int:
    """Show a claim with its hypotheses, source and proof steps, or a function's definition."""
    from lemmata.checks.output import statements
    from lemmata.checks.output.terminal import Terminal
    from lemmata.theorems.claim import Claim
    from lemmata.theorems.claim_files import as_toml

    if name in _function_names() and not as_toml_file:
        entry = _function_entry(name)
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


def _function_names() -> list[str]:
    from lemmata.numerics.primitives.functions import PRIMITIVES
    from lemmata.theorems.library import library

    return [name for name in (*PRIMITIVES, *library()) if not name.startswith("_")]


def _function_entry(name: str) -> dict[str, Any]:
    from lemmata.numerics.formulas.printing import let_text
    from lemmata.numerics.primitives.functions import PRIMITIVES
    from lemmata.theorems.library import library

    if record := PRIMITIVES.get(name):
        return {"id": name, "statement": record.signature + (f" given {record.domain}" if record.domain else "")}
    return {"id": name, "statement": let_text(library()[name])}


def _readable(targets: Sequence[str]) -> list[Any]:
    from lemmata.checks.runner.targets import quiet_jobs_for
    from lemmata.theorems.claim_files import Unreadable
    from lemmata.theorems.derivation import Derivation

    jobs = quiet_jobs_for(targets)
    for job in jobs:
        if isinstance(job, Unreadable):
            raise InputError(job.reason)
    return [part for job in jobs for part in (job.claims() if isinstance(job, Derivation) else [job])]
