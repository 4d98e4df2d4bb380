"""Check claims, and write the report on them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from os import PathLike
from pathlib import Path
from typing import Any

from lemmata.checks.output.report.cards import Card, problem_text
from lemmata.checks.output.report.examples import EXAMPLE, require_any_size
from lemmata.checks.output.report.experiments import experiments_in
from lemmata.checks.output.report.illustration import Illustrated
from lemmata.checks.output.report.page import page
from lemmata.checks.output.report.paper import Display, entry_of, papers_of
from lemmata.checks.overwriting import REPORT
from lemmata.checks.results import Result
from lemmata.checks.runner.pool import Pool, usable_cores
from lemmata.checks.runner.requests import Task
from lemmata.checks.runner.run import results
from lemmata.checks.runner.targets import Target, checks_for
from lemmata.numerics import limits
from lemmata.numerics.errors import InputError, shorten
from lemmata.numerics.files import require_writable, write_text
from lemmata.numerics.problems.problem import Problem, as_problem
from lemmata.theorems.claim import Claim
from lemmata.theorems.claim_files import Unreadable
from lemmata.theorems.derivation import skipped_displays
from lemmata.theorems.unmarked.facts import InferredDisplay
from lemmata.theorems.verdicts import Verdict

PAGE, UNFINISHED_PAGE = "index.html", "interrupted.html"
_USUAL_TIMEOUT = 10
# Loading matplotlib, and enumerating the example, are no fault of the first claim that a worker draws.
_START_SECONDS = 30
Folder = str | PathLike[str]


def report(
    *targets: Target,
    output: Folder,
    experiments: Folder | Iterable[Folder] | None = None,
    problem: Problem | Mapping[str, Any] | Folder | None = None,
    timeout: float = _USUAL_TIMEOUT,
    jobs: int | None = None,
    progress: Callable[[int, int], None] | None = None,
    check_all: bool = False,
) -> list[Result]:
    """Check the targets as `check` does, and write `output`/index.html. The results come without certificates.

    `experiments` are folders that `reproduce` wrote, by default those in ./results. Bounds that are claimed for every
    learning problem are plotted on `problem`. After Ctrl-C, what was finished is in `output`/interrupted.html.
    """
    path = Path(output) / PAGE
    _require_report(path)
    return write_report(targets, path, experiments, problem, timeout, jobs, progress, _require_report, check_all)


def write_report(
    targets: Sequence[Target],
    path: Path,
    experiments: Folder | Iterable[Folder] | None,
    problem: Problem | Mapping[str, Any] | Folder | None,
    timeout: float,
    jobs: int | None,
    progress: Callable[[int, int], None] | None,
    require_free: Callable[[Path], None],
    check_all: bool,
) -> list[Result]:
    """`require_free` raises if a page may not be written there. It is called once the inputs are read."""
    unfinished = path.with_name(UNFINISHED_PAGE)
    example = EXAMPLE if problem is None else as_problem(problem)
    require_any_size(example)
    runs = experiments_in([experiments] if isinstance(experiments, str | PathLike) else experiments)
    todo = checks_for(targets, check_all)
    require_free(path)
    if all(isinstance(job, Unreadable) and not job.statement for job in todo):
        raise InputError(next((job.reason for job in todo if isinstance(job, Unreadable)), "there is no claim"))
    facts = {"title": _title(targets), "skipped": skipped_displays(todo)}
    options = [] if timeout == _USUAL_TIMEOUT else ["--timeout", f"{timeout:g}"]
    options += ["--all"] if check_all else []
    entries: list[Card | Display] = []
    # A verdict for each, and a turn at plots for all but the inferred displays.
    total = len(todo) + sum(not isinstance(job, InferredDisplay) for job in todo)
    tell = progress or (lambda done, total: None)

    def page_so_far(**more: Any) -> str:
        return page(_cards(entries), papers_of(todo, entries), runs, **facts, **more)

    try:
        with closing(results(todo, timeout, jobs, "auto")) as stream:
            for job, result in zip(todo, stream):
                entries.append(entry_of(job, result.without_certificates(), f"claim-{len(entries) + 1}", options))
                tell(len(entries), total)
        _illustrate(_cards(entries), example, timeout, jobs, lambda done: tell(len(todo) + done, total))
    except KeyboardInterrupt:
        require_free(unfinished)
        write_text(unfinished, page_so_far(example=None, unfinished=f"{len(entries)} of {len(todo)}"))
        raise
    uses_example = any(card.plots and card.whole.claim and card.whole.claim.over for card in _cards(entries))
    shown = problem_text(example.to_dict()) if uses_example else None
    write_text(path, page_so_far(example=shown, unfinished=None))
    if REPORT.includes(unfinished):
        with suppress(InputError, OSError):
            require_free(unfinished)
            unfinished.unlink()
    return [entry.result for entry in entries]


def _cards(entries: Sequence[Card | Display]) -> list[Card]:
    return [entry for entry in entries if isinstance(entry, Card)]


def _require_report(path: Path) -> None:
    require_writable(path)
    if path.is_file() and not REPORT.includes(path):
        raise InputError(f"{path} is not a report, and is left as it is; choose another folder")


def _title(targets: Sequence[Target]) -> str:
    names = [os.fspath(target) for target in targets if isinstance(target, str | PathLike)]
    names += [target.name for target in targets if isinstance(target, Claim)][: len(targets) == 1]
    return shorten(", ".join(map(os.path.basename, names)), 100) or ("Claims" if targets else "The catalogue")


def _illustrate(
    cards: list[Card], example: Problem, timeout: float, jobs: int | None, tell: Callable[[int], None]
) -> None:
    """What is false is drawn first, so that the limit on plots never falls on it before the rest."""
    table = example.to_dict()
    wanted = [(card, request) for card in cards if (request := card.illustration(table))]
    wanted.sort(key=lambda pair: pair[0].result.verdict != Verdict.REFUTED)
    for card, _ in wanted[limits.PLOTTED_CLAIMS :]:
        card.no_plot = f"a report plots at most {limits.PLOTTED_CLAIMS:,} claims"
    wanted = wanted[: limits.PLOTTED_CLAIMS]
    pool = Pool()
    with pool.threads(jobs or usable_cores()) as threads:
        tasks = [Task("output.report.illustration", "illustrated", (request,)) for _, request in wanted]
        answers = threads.map(lambda task: pool.run(task, timeout + _START_SECONDS), tasks)
        for done, ((card, _), answer) in enumerate(zip(wanted, answers), start=len(cards) - len(wanted) + 1):
            if isinstance(answer, Illustrated):
                card.plots, card.tail = answer.plots, answer.tail
            elif isinstance(answer, tuple):
                card.no_plot = answer[1]
            tell(done)
