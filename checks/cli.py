"""The command line. Heavy modules are imported only once a command runs, so that --help is instant."""

import io
import os
import re
import sys
from importlib import import_module
from typing import Annotated, Any

import typer

from lemmata.numerics.errors import InputError

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    help="Check, refute and evaluate bounds in learning theory, with exact arithmetic.",
)
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
Targets = Annotated[list[str] | None, typer.Argument(help="Catalogue ids or prefixes, and .toml or .py files.")]


def _commands() -> Any:
    return import_module("lemmata.checks.commands")


@app.command()
def check(
    targets: Targets = None,
    timeout: Annotated[float, typer.Option(help="Seconds for each claim.")] = 10,
    jobs: Annotated[int | None, typer.Option(help="Worker processes; one per core by default.")] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 3 if a claim is only checked.")] = False,
    device: Annotated[str, typer.Option(help="auto, cpu or cuda, for the torch cross-checks.")] = "auto",
    as_json: Json = False,
) -> int:
    """Give a verdict on each claim. With no target, on the whole catalogue."""
    return _commands().check(targets or [], timeout, jobs, strict, device, as_json)


# Unknown options are let through, because a formula may start with a minus sign.
@app.command("eval", context_settings={"ignore_unknown_options": True})
def evaluate(
    formulas: Annotated[list[str], typer.Argument(help="Formulas of the claim language.")],
    at: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="Once for each variable.")] = None,
    problem: Annotated[str | None, typer.Option(metavar="FILE", help="A learning problem.")] = None,
    digits: Annotated[int, typer.Option(help="Significant digits, all of them certain.")] = 50,
    as_json: Json = False,
) -> int:
    """Print the certified value of each formula."""
    for formula in formulas:
        if re.fullmatch(r"--[a-z][a-z-]+(=.*)?", formula):
            raise InputError(f"no such option: {formula}; eval takes --at, --problem, --digits and --json")
    return _commands().evaluate_all(formulas, at or [], problem, digits, as_json)


@app.command("list")
def list_claims(
    targets: Targets = None,
    functions: Annotated[bool, typer.Option("--functions", help="List the defined functions instead.")] = False,
    as_json: Json = False,
) -> int:
    """List claims with the verdict that each expects."""
    return _commands().list_claims(targets or [], functions, as_json)


@app.command()
def show(
    name: Annotated[str, typer.Argument(metavar="ID", help="A catalogue id or prefix, or a function's name.")],
    as_toml: Annotated[bool, typer.Option("--toml", help="Print a claim file of all under that prefix.")] = False,
    as_json: Json = False,
) -> int:
    """Show a claim with its hypotheses, source and proof steps, or a function's definition."""
    return _commands().show(name, as_toml, as_json)


@app.command()
def bench(names: Annotated[list[str] | None, typer.Argument(help="exact")] = None, as_json: Json = False) -> int:
    """Measure speed against a peer in the same run."""
    return _commands().bench(names or [], as_json)


def run(arguments: list[str]) -> int:
    try:
        return app(arguments or ["--help"], prog_name="lemmata", standalone_mode=False) or 0
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except InputError as error:
        reason = str(error)
    except MemoryError:
        reason = "memory ran out"
    except Exception as error:
        if not hasattr(error, "format_message"):  # Typer's usage errors have no public class.
            raise
        reason = f"{error.format_message().rstrip('.')}; see 'lemmata --help'"
    if "--json" in arguments:
        from lemmata.checks.output.as_json import print_document

        print_document([{"id": "lemmata", "verdict": "error", "statement": " ".join(arguments), "reason": reason}])
    else:
        print(f"error: {reason}", file=sys.stderr)
    return 2


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 141
    sys.exit(status)
