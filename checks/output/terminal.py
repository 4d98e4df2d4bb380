"""Results for a person at a terminal."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.text import Text

from lemmata.checks.results import LONGEST_WITNESS, Result, grounds, plural
from lemmata.numerics.errors import shorten
from lemmata.theorems.verdicts import FAILURES, Verdict

_STYLES: dict[str, str] = {
    **dict.fromkeys((Verdict.PROVED, Verdict.CHECKED, Verdict.REPRODUCED), "green"),
    **dict.fromkeys((Verdict.REFUTED, Verdict.NOT_REPRODUCED), "red"),
    Verdict.UNDECIDED: "yellow",
    Verdict.DOUBTFUL: "yellow",
    Verdict.ERROR: "bold magenta",
    Verdict.UNREAD: "dim",
    Verdict.STATED: "dim",
}
_FINDINGS = {
    "error": "false as printed",
    "assumption": "an assumption that its authors declared",
    "asymptotic": "declared to be asymptotic",
    "convention": "a matter of convention",
}
_WIDEST_ID = 44
_MOST_OUTCOMES = 16


def plain(text: str) -> str:
    """A user's text without the control characters that would move the cursor or start a line."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def law_table(law: dict[str, Any]) -> list[str]:
    """A heading, and a line for each outcome."""
    names = [f"{name}[i]" if "rows" in law else name for name in law["values"]]
    columns = [
        [name, *[shorten(str(value).replace("'", ""), LONGEST_WITNESS) for value in values[:_MOST_OUTCOMES]]]
        for name, values in (("probability", law["probabilities"]), *zip(names, law["values"].values()))
    ]
    widths = [max(map(len, column)) for column in columns]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in zip(*columns)]
    if len(law["probabilities"]) > _MOST_OUTCOMES:
        lines.append(f"… (--json has all {len(law['probabilities'])} outcomes)")
    if "rows" in law:
        lines.append(f"independently for each i in 1..{law['rows']}")
    return lines


class Terminal:
    def __init__(self, names: Sequence[str] = ()) -> None:
        self.console = Console(highlight=False, markup=False, emoji=False)
        self.width = min(max(map(len, names), default=0), _WIDEST_ID)

    def line(self, *parts: str | tuple[str, str], crop: bool = False) -> None:
        styled = [(part, "") if isinstance(part, str) else part for part in parts]
        text = Text.assemble(*[(plain(words), style) for words, style in styled])
        if crop and self.console.is_terminal:
            text.truncate(self.console.width, overflow="ellipsis")
        self.console.print(text, soft_wrap=True)

    def row(self, verdict: str, name: str, words: str, crop: bool = False) -> None:
        self.line((f"{verdict:<10} ", _STYLES.get(verdict, "")), (f"{name:<{self.width}}  ", "bold"), words, crop=crop)

    def result(self, result: Result) -> None:
        words = grounds(result)
        if result.verdict in FAILURES and result.location and not result.as_expected:
            known = words.startswith(result.location.rpartition(":")[0] or result.location)
            words = words if known else f"{result.location}: {words}"
        if result.expect and not result.as_expected:
            words += f" [expected {result.expect}]"
        elif result.verdict in (Verdict.REFUTED, Verdict.ERROR) and result.as_expected:
            words += f" [{_FINDINGS.get(result.finding or '', 'as expected')}]"
        if result.proof:
            proved = [name for name, verdict in result.proof.items() if verdict == Verdict.PROVED]
            named = f" ({', '.join(name.removeprefix(f'{result.id}-') for name in proved)})" if proved else ""
            words = f"{len(proved)} of {len(result.proof)} steps proved{named}; {words}"
        if result.no_proof and result.expect == Verdict.PROVED:
            words += f"; no proof: {result.no_proof}"
        routine = result.verdict == Verdict.CHECKED and result.as_expected and "too loose" not in words
        self.row(result.verdict, result.id, words, crop=routine)
        self.law(result, indent=11)
        if result.proved_on:
            self.line(f"{'':<11}It is proved for {result.proved_on}.")
        problem = (result.witness or {}).get("problem")
        if isinstance(problem, dict):
            text = json.dumps({key: value for key, value in problem.items() if key != "version"})
            cut = " (--json has all of it)" if len(text) > LONGEST_WITNESS else ""
            self.line((f"{'':<11}on the problem {shorten(text, LONGEST_WITNESS)}{cut}", "dim"))

    def alone(self, result: Result, explain: bool, source: str = "") -> None:
        """One claim, written out."""
        self.line((f"{result.verdict}  ", _STYLES.get(result.verdict, "")), (result.statement, "bold"))
        self.line(f"  {source}{grounds(result)}")
        self.law(result, indent=4)
        if result.proved_on:
            self.line(f"  It is proved for {result.proved_on}.")
        if result.extended:
            self.line("  Read in the extended reals, where log(0) is -inf, x/0 is infinite, and 0*inf is 0.")
        if result.note:
            self.line(f"  Note: {result.note}")
        if result.no_proof:
            self.line(f"  Not proved: {result.no_proof}")
        if explain and result.explanation:
            self.line("")
            for text in result.explanation:
                self.line(f"  {text}")

    def law(self, result: Result, indent: int) -> None:
        if isinstance(law := (result.witness or {}).get("law"), dict):
            for place, text in enumerate(law_table(law)):
                self.line((" " * indent + text, "" if place else "dim"))

    def summary(self, results: Sequence[Result], seconds: float, status: int) -> None:
        counts = Counter(result.verdict for result in results)
        expected = Counter(result.verdict for result in results if result.as_expected)
        parts = []
        for verdict in _STYLES:
            if verdict in (Verdict.REFUTED, Verdict.ERROR) and expected[verdict]:
                parts.append(f"{counts[verdict]} {verdict} ({expected[verdict]} expected)")
            elif counts[verdict]:
                parts.append(f"{counts[verdict]} {verdict}")
        self.line("")
        claims = f"{len(results)} {plural('claim', len(results))}"
        self.line((f"{claims} in {seconds:.1f} s: {', '.join(parts)}.", "bold"))
        if counts[Verdict.CHECKED]:
            self.line("'checked' is not a proof: a search built to break the claim found nothing.")
        if status == 3 and not counts[Verdict.UNDECIDED]:
            self.line("A proof was asked for and not found; --json gives what resisted, as no_proof.")


@contextmanager
def progress_bar(what: str, terminal: Terminal | None = None) -> Iterator[Callable[[int, int], None]]:
    """A bar that appears with the first report, on standard error or under the lines of `terminal`."""
    shared = terminal and terminal.console.is_terminal
    console = terminal.console if terminal and shared else Console(stderr=True)
    columns = TextColumn(what), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal)
    task = bar.add_task(what)

    def report(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        bar.start()

    try:
        yield report
    finally:
        if console.is_terminal:
            bar.stop()
