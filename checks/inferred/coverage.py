"""How much of a manuscript got a verdict, and the comments that would give more of it one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from lemmata.checks.results import Result
from lemmata.theorems.claim_files import MARKDOWN_SUFFIXES
from lemmata.theorems.verdicts import Verdict

COUNTED = (Verdict.PROVED, Verdict.CHECKED, Verdict.REFUTED, Verdict.DOUBTFUL, Verdict.UNREAD, Verdict.STATED)
# A context comment lasts only to the end of a proof, so steps share one only if they are near.
_NEAR_LINES = 60


class Suggestion(NamedTuple):
    """`location` is of the first display that it helps. With no `clauses`, the author must say what `symbol` is."""

    location: str
    steps: int
    clauses: str = ""
    symbol: str = ""


def inferred_steps(results: Iterable[Result]) -> list[Result]:
    return [step for result in results for step in result.steps or [result] if step.written is not None]


def coverage(results: Iterable[Result]) -> dict[str, int] | None:
    """The number of inferred steps with each verdict; None if there is none."""
    counts = Counter(step.verdict for step in inferred_steps(results))
    return {str(verdict): counts[verdict] for verdict in COUNTED} if counts else None


def nothing_was_read(results: Sequence[Result]) -> bool:
    verdicts = {step.verdict for result in results for step in result.steps or [result]}
    return coverage(results) is not None and verdicts <= {Verdict.UNREAD, Verdict.STATED}


def suggestions(results: Iterable[Result]) -> list[Suggestion]:
    """Those that help the most steps first."""
    groups: list[Suggestion] = []
    for result in results:
        for step in inferred_steps([result]):
            wishes = [(step.comment, "")] if step.comment else [("", symbol) for symbol in (step.turns_on or ())[:1]]
            for clauses, symbol in wishes:
                _count(groups, Suggestion(result.location or "", 1, clauses, symbol))
    return sorted(groups, key=lambda group: (-group.steps, not group.clauses))


def _count(groups: list[Suggestion], new: Suggestion) -> None:
    for place, group in enumerate(groups):
        if group[2:] == new[2:] and (new.symbol or _are_near(group.location, new.location)):
            groups[place] = group._replace(steps=group.steps + 1)
            return
    groups.append(new)


def _are_near(first: str, second: str) -> bool:
    (file, _, line), (other_file, _, other_line) = first.rpartition(":"), second.rpartition(":")
    return file == other_file and abs(int(line) - int(other_line)) <= _NEAR_LINES


def as_comment(text: str, location: str) -> str:
    is_markdown = Path(location.rpartition(":")[0]).suffix.lower() in MARKDOWN_SUFFIXES
    return f"<!-- {text.replace('--', '- -')} -->" if is_markdown else f"% {text}"
