"""A derivation's result at a terminal: each formula as it was understood, at its line."""

from dataclasses import replace

from lemmata.checks.output.terminal import Terminal
from lemmata.checks.results import Result, grounds, plural
from lemmata.theorems.verdicts import FAILURES

_INDENT = " " * 11


def show_derivation(terminal: Terminal, result: Result) -> None:
    # Where the id is the location, or the reason gives it, once is enough.
    terminal.result(replace(result, location=None, reason=result.reason.removeprefix(f"{result.id}: ")))
    if not result.steps:
        if result.statement:
            terminal.line((f"{_INDENT}{result.location}  ", "dim"), result.statement)
        return
    parts = [(f"step {number}", step) for number, step in enumerate(result.steps, start=1)]
    if result.conclusion:
        parts.append(("conclusion", result.conclusion))
    for name, part in parts:
        terminal.line((f"{_INDENT}{part.location}  {name}, ", "dim"), (f"{part.verdict}: ", "bold"), part.statement)
        if part.verdict in FAILURES and part.reason not in result.reason:
            terminal.line(f"{_INDENT}  {grounds(part)}")
        if part.proved_on:
            terminal.line(f"{_INDENT}  It is proved for {part.proved_on}.")


def show_skipped(terminal: Terminal, count: int | None) -> None:
    if count is not None:
        advice = f" --all checks {'it' if count == 1 else 'them'} too." if count else ""
        terminal.line(f"{count} {plural('display', count)} with no lemmata comment skipped.{advice}")
