"""An experiment's progress, table and verdicts, for a person at a terminal."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rich.markup import escape

from lemmata.checks.experiments.setting import Progress
from lemmata.checks.output.terminal import Terminal, plain, progress_bar
from lemmata.checks.results import Result


@contextmanager
def stages() -> Iterator[Progress]:
    """A bar for each stage at a terminal. Elsewhere, as in a batch job's log, a line for each step."""
    with ExitStack() as stack:
        bars: dict[str, object] = {}

        def report(what: str, done: int, total: int) -> None:
            if not sys.stderr.isatty():
                print(f"{plain(what)}: {done} of {total}", file=sys.stderr, flush=True)
                return
            if what not in bars:
                stack.close()
                bars.clear()
                label = escape(plain(what)).replace("{", "{{").replace("}", "}}")
                bars[what] = stack.enter_context(progress_bar(label))
            bars[what](done, total)  # type: ignore[operator]

        yield report


def print_experiment(results: Sequence[Result]) -> None:
    folder = Path((results[0].experiment or {})["folder"])
    document, terminal = json.loads((folder / "result.json").read_bytes()), Terminal()
    table = document["tables"][0]
    terminal.line((f"{document['experiment']}, {document['scale']} scale, on {document['data']}", "bold"))
    terminal.line(table["caption"])
    terminal.line("")
    widths = [max(map(len, column)) for column in zip(table["header"], *table["text"])]
    for row in (table["header"], *table["text"]):
        terminal.line(("  ".join(map(str.rjust, row, widths)), "bold" if row is table["header"] else ""))
    terminal.line("")
    for result in results:
        terminal.row(result.verdict, result.id, result.statement)
        terminal.line((f"{'':<11}{result.reason.rpartition(' (95% intervals;')[0]}", "dim"))
    for warning in document["warnings"]:
        terminal.line((f"warning: {warning}", "yellow"))
    terminal.line("")
    terminal.line(f"Brackets hold 95% intervals. The table, the figure and result.json are in {folder}")
