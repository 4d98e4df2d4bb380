"""A manuscript with no comments at a terminal: each step as it was understood, then what is wrong, and the coverage."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lemmata.checks.inferred.coverage import Suggestion, as_comment, coverage, inferred_steps, suggestions
from lemmata.checks.output.terminal import Terminal, law_table
from lemmata.checks.results import CONCLUSIONS, Result, grounds, plural
from lemmata.numerics.errors import shorten
from lemmata.theorems.manuscripts.reader import CHECK_ALL
from lemmata.theorems.unmarked.facts import InferredDisplay
from lemmata.theorems.verdicts import FLAGGED, Verdict

_INDENT = " " * 11
_MOST_SUGGESTIONS = 5


def show_inferred(terminal: Terminal, display: InferredDisplay, result: Result) -> None:
    terminal.row(result.verdict, result.id, " > ".join(heading.title for heading in display.within[-2:]), crop=True)
    for step, outcome in zip(display.steps, result.steps or [result]):
        line = (f"{_INDENT}{_line_of(step.location, display)}  ", "dim")
        terminal.line(line, (f"{outcome.verdict}: ", "bold"), step.text, crop=outcome.verdict not in FLAGGED)
        for text in _details(outcome, display):
            terminal.line((f"{_INDENT}  {text}", "" if outcome.verdict in FLAGGED else "dim"))
    if result.conclusion:
        terminal.line(f"{_INDENT}The relation between the ends of the chain {CONCLUSIONS[result.conclusion.verdict]}.")
    for remark in display.remarks:
        terminal.line((f"{_INDENT}{remark}", "dim"))


def _details(step: Result, display: InferredDisplay) -> Iterator[str]:
    if step.verdict not in (Verdict.PROVED, Verdict.CHECKED):
        yield grounds(step).removesuffix("".join(f"; {remark}" for remark in display.remarks))
    if isinstance(law := (step.witness or {}).get("law"), dict):
        yield from (f"  {row}" for row in law_table(law))
    if step.hypotheses:
        listed = [f"{shorten(one['formula'], 100)} ({_line_of(one['location'], display)})" for one in step.hypotheses]
        yield f"given {', '.join(listed)}"
    for doubt in step.not_understood or ():
        yield f"not understood ({_line_of(doubt['location'], display)}): {doubt['text']}"


def _line_of(location: str, display: InferredDisplay) -> str:
    file, _, line = location.rpartition(":")
    return f"line {line}" if file == display.location.rpartition(":")[0] else location


def show_coverage(terminal: Terminal, results: Sequence[Result], seconds: float) -> None:
    counts = coverage(results) or {}
    flagged = sorted(
        (step for step in inferred_steps(results) if step.verdict in FLAGGED),
        key=lambda step: step.verdict != Verdict.REFUTED,
    )
    terminal.line("")
    for step in flagged:
        advice = f"; it may need {step.missing_hypothesis}" if step.missing_hypothesis else ""
        terminal.row(step.verdict, step.location or "", f"{shorten(step.written or '', 100)}{advice}")
    if flagged:
        terminal.line("")
    total = sum(counts.values()) - counts[Verdict.STATED]
    parts = [f"{count} {verdict}" for verdict, count in counts.items() if verdict != Verdict.STATED]
    terminal.line((f"{total} {plural('step', total)} in {seconds:.1f} s: {', '.join(parts)}.", "bold"))
    if counts[Verdict.STATED]:
        terminal.line(f"Hypotheses and definitions, which are not checked: {counts[Verdict.STATED]}.")
    if counts[Verdict.CHECKED]:
        terminal.line("'checked' is not a proof: a search built to break the step found nothing.")
    if counts[Verdict.DOUBTFUL]:
        terminal.line("'doubtful' fails under what was read, but something near it was not understood.")
    if helpful := suggestions(results)[:_MOST_SUGGESTIONS]:
        terminal.line("These would help the most; --suggest prints them all, ready to paste:")
        for suggestion in helpful:
            wish = (
                as_comment(f"lemmata context: {suggestion.clauses}", suggestion.location)
                if suggestion.clauses
                else _wish(suggestion)
            )
            terminal.line((f"  {_where(suggestion)}: ", "dim"), wish)


def suggested_lines(results: Sequence[Result], location: str) -> Iterator[str]:
    """All are comments. The first keeps the other displays checked once the manuscript has one."""
    yield as_comment(f"lemmata: {CHECK_ALL}", location)
    for suggestion in suggestions(results):
        yield ""
        if suggestion.clauses:
            yield as_comment(f"Before {_where(suggestion)}:", suggestion.location)
            yield as_comment(f"lemmata context: {suggestion.clauses}", suggestion.location)
        else:
            yield as_comment(f"Before {_where(suggestion)}: {_wish(suggestion)}", suggestion.location)


def _where(suggestion: Suggestion) -> str:
    return f"{suggestion.location}, for {suggestion.steps} {plural('step', suggestion.steps)}"


def _wish(suggestion: Suggestion) -> str:
    return f"a context comment that defines or bounds {shorten(suggestion.symbol, 60)}"
