"""A manuscript that is read whole, as the page shows it: its displays in order, under their sections and theorems."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from markupsafe import Markup

from lemmata.checks.output.report.cards import Card, Part, card_of, command_for, part_of_step
from lemmata.checks.output.report.rows import rows_of
from lemmata.checks.results import Result
from lemmata.checks.runner.targets import Check
from lemmata.numerics.effort import deep_recursion
from lemmata.theorems.derivation import Heading
from lemmata.theorems.unmarked.facts import InferredDisplay


@dataclass(frozen=True)
class StepRow:
    """`formula` is its part of the display, and `understood` is the relation that was read there."""

    anchor: str
    formula: Markup
    understood: str | None
    part: Part

    @property
    def result(self) -> Result:
        return self.part.result


@dataclass(frozen=True)
class Display:
    """`place` names a file only if the manuscript inputs it. It has a `whole` unless its steps make it up."""

    anchor: str
    result: Result
    place: str
    within: tuple[Heading, ...]
    whole: Markup | None
    steps: list[StepRow]
    conclusion: Part | None
    command: str | None

    @property
    def verdicts(self) -> list[str]:
        return [step.result.verdict for step in self.steps]


@dataclass
class Section:
    """Or a theorem, or a proof. A display that a comment marks has a card."""

    heading: Heading
    entries: list[Section | Display | Card] = field(default_factory=list)

    @property
    def verdicts(self) -> list[str]:
        return [verdict for entry in self.entries for verdict in entry.verdicts]

    def leaves(self) -> Iterator[Display | Card]:
        for entry in self.entries:
            yield from entry.leaves() if isinstance(entry, Section) else [entry]


def entry_of(job: Check, result: Result, anchor: str, options: list[str]) -> Display | Card:
    """`options` are those of the command that repeats it."""
    if not isinstance(job, InferredDisplay):
        return card_of(job, result, anchor, options)
    with deep_recursion():
        rows = rows_of(job.latex, [step.written for step in job.steps])
    steps = [
        StepRow(f"{anchor}-step-{number}", formula, step.text if step.relation else None, part_of_step(outcome))
        for number, (step, formula, outcome) in enumerate(zip(job.steps, rows.steps, result.steps or [result]), start=1)
    ]
    conclusion = part_of_step(result.conclusion) if result.conclusion else None
    file, _, line = job.location.rpartition(":")
    place = f"line {line}" if file == _manuscript_of(job) else job.location
    return Display(anchor, result, place, job.within, rows.whole, steps, conclusion, command_for(job, result, options))


def papers_of(jobs: Sequence[Check], entries: Sequence[Display | Card]) -> list[Section]:
    """One for each manuscript that was read whole, with its path for a title."""
    papers = []
    for path, pairs in groupby(zip(jobs, entries), key=lambda pair: _manuscript_of(pair[0])):
        displays = [entry for _, entry in pairs]
        if path and any(isinstance(display, Display) for display in displays):
            papers.append(_outlined(path, displays))
    return papers


def _manuscript_of(job: Check) -> str | None:
    manuscript = getattr(job, "manuscript", None)
    return manuscript.path if manuscript else None


def _outlined(path: str, displays: Sequence[Display | Card]) -> Section:
    paper = section = Section(Heading(path))
    for display in displays:
        # A comment on an inline formula has no place in the outline, and stays with the display before it.
        section = paper if display.within or isinstance(display, Display) else section
        for heading in display.within:
            last = section.entries[-1] if section.entries else None
            if not (isinstance(last, Section) and last.heading is heading):
                last = Section(heading)
                section.entries.append(last)
            section = last
        section.entries.append(display)
    return paper
