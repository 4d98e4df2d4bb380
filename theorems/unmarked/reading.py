"""A manuscript's displays in order: those that a comment marks as it says, and the others as its prose does."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lemmata.numerics.errors import InputError
from lemmata.numerics.files import note_input
from lemmata.theorems.claim_files import MARKDOWN_SUFFIXES, Unreadable
from lemmata.theorems.derivation import Derivation
from lemmata.theorems.manuscripts.events import Formula, Words
from lemmata.theorems.manuscripts.reader import Reader, read_marked
from lemmata.theorems.unmarked.facts import InferredDisplay


def read_manuscript(path: Path, everything: bool = False) -> Sequence[Derivation | InferredDisplay | Unreadable]:
    """With comments, only what they mark is read, unless `everything` or one of them asks for all."""
    note_input(path)
    try:
        return _displays(path, path.suffix.lower() in MARKDOWN_SUFFIXES, everything)
    except InputError as error:
        return [Unreadable(str(path), str(path), str(error))]


def _displays(path: Path, is_markdown: bool, everything: bool) -> Sequence[Derivation | InferredDisplay]:
    marked = read_marked(path, is_markdown)
    if marked.has_comments and not (everything or marked.wants_all):
        return marked.claims()
    from lemmata.theorems.unmarked.prose.document import inferred_displays
    from lemmata.theorems.unmarked.prose.transcript import Transcript

    reader, transcript = Reader(path), Transcript()
    # Each derivation with the number of formulas before it.
    placed: list[tuple[int, Derivation | InferredDisplay]] = []
    with reader.reading():
        for event in reader.scan(is_markdown, gives_words=True):
            skipped, count = reader.manuscript.skipped, len(transcript.formulas)
            if not isinstance(event, Words):
                reader.take(event)
            transcript.take(event, reader.macros, reader.contexts.setting)
            if isinstance(event, Formula) and event.is_display:
                transcript.formulas[-1].is_marked = skipped == reader.manuscript.skipped
            placed += [(count, derivation) for derivation in reader.derivations[len(placed) :]]
        reader.finish()
        placed += [(len(transcript.formulas), derivation) for derivation in reader.derivations[len(placed) :]]
        displays = inferred_displays(transcript)
    reader.manuscript.skipped = 0
    within = {math.location: display.within for math, display in displays.items() if math.is_marked}
    placed = [(place, replace(entry, within=within.get(entry.location, ()))) for place, entry in placed]
    for place, math in enumerate(transcript.formulas):
        if math in displays and displays[math].steps and not math.is_marked:
            displays[math].manuscript = reader.manuscript
            placed.append((place, displays[math]))
    if not placed:
        raise InputError(f"{path}: the file holds no claim: it has no displayed relation")
    return [entry for _, entry in sorted(placed, key=lambda pair: pair[0])]
