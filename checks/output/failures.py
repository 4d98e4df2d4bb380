"""What does not pass, as file:line messages in the form that compilers use and editors follow."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lemmata.checks.results import LONGEST_WITNESS, Result, exit_status, point_text
from lemmata.theorems.verdicts import FAILURES, FLAGGED, Verdict

_PLACE = re.compile(r"(.+?):([0-9]+)")


def failure_lines(result: Result, strict: bool = False) -> Iterator[str]:
    """One for each step that fails. What leads to the exit status 3 is a warning."""
    status = exit_status([result], strict)
    if not status:
        return
    wanting = [*FAILURES, Verdict.DOUBTFUL, *([Verdict.UNREAD] if strict else [])]
    steps = [step for step in result.steps or () if step.verdict in wanting]
    for part in steps if steps and not result.expect else [result]:
        is_warning = part.verdict in (Verdict.UNDECIDED, Verdict.DOUBTFUL, Verdict.UNREAD) or status == 3
        file, line, words = _located(part)
        place = f"{file}:{line}" if file else "lemmata"
        name = "" if part.id in (part.location, file) else f" [{part.id}]"
        text = f"{place}: {'warning' if is_warning else 'error'}: {words}{name}"
        yield re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text)


def place_of(result: Result) -> tuple[str | None, int]:
    """The file, if there is one, and the line of the fault, or else of the claim."""
    faulty = (step for step in result.steps or () if step.verdict in (Verdict.ERROR, *FLAGGED))
    return _located(next(faulty, result))[:2]


def finding_of(result: Result) -> str:
    """The verdict and its grounds, on one line."""
    return _located(result)[2]


def _located(result: Result) -> tuple[str | None, int, str]:
    place = _PLACE.fullmatch(result.location or "")
    file, line, reason = place[1] if place else result.location, int(place[2]) if place else 1, result.reason
    # An error of reading names a line of its own, which is nearer the fault.
    if file and (nearer := re.match(rf"{re.escape(file)}(?::([0-9]+))?: ", reason)):
        line, reason = int(nearer[1] or line), reason[nearer.end() :]
    point = point_text(result.witness or {}, LONGEST_WITNESS) if result.verdict in FLAGGED else ""
    verdict = "checked, not proved" if result.verdict == Verdict.CHECKED else result.verdict
    heading = f"{verdict} at {point}" if point else verdict
    words = reason if result.verdict == Verdict.ERROR else f"{heading}: {reason}"
    if result.not_understood and not result.steps:
        first = result.not_understood[0]
        words += f"; not understood at {first['location']}: {first['text']}"
    if result.expect and not result.as_expected:
        words += f"; expected {result.expect}"
    return file, line, words
