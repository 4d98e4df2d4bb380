"""The random variables of a Shannon programme: the pieces into which some bars cut one another."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context
from lemmata.checks.kernel.terms import Term

# With more rows than this, a run of a fixed length stays in one piece.
MOST_SINGLE_ROWS = 8


class Cells:
    """A set of cells is a bit mask."""

    def __init__(self, where: Context, bars: Iterable[Term]) -> None:
        self.where = where
        by_name: dict[tuple[object, ...], list[Term]] = {}
        for part in sorted({part for own in bars for part in own.args}, key=terms.by_key):
            by_name.setdefault(part.data, []).append(part)
        pieces = [piece for name in sorted(by_name) for piece in _pieces(where, by_name[name])]
        rows = [row for piece in pieces for row in _rows(piece)]
        self.parts = rows if len(rows) <= MOST_SINGLE_ROWS else pieces
        self.everything = (1 << len(self.parts)) - 1

    def mask(self, known: Term) -> int:
        return sum(cell for cell in singles(self.everything) if outcomes.includes(self.where, known, self.bar(cell)))

    def bar(self, mask: int) -> Term:
        return outcomes.bar(part for place, part in enumerate(self.parts) if mask >> place & 1)


def singles(mask: int) -> list[int]:
    return [1 << place for place in range(mask.bit_length()) if mask >> place & 1]


def subsets(mask: int) -> Iterator[int]:
    """The empty one last."""
    subset = mask
    while subset:
        yield subset
        subset = (subset - 1) & mask
    yield 0


def leaf_of(part: Term) -> Term | None:
    """The variable or entry that is observed, unless it is a longer run."""
    if not part.args:
        return terms.variable(part.data[0], integer=True)
    return terms.entry(part.data[0], part.args[:1], integer=True) if part.args[0] is part.args[1] else None


def _run(like: Term, low: Term, high: Term) -> Term:
    return terms.over_outcomes("observed", (low, high), like.data)


def _pieces(where: Context, runs: list[Term]) -> list[Term]:
    """Of one array. Runs whose ends are in no evident order stay as they are."""

    def is_before(a: Term, b: Term) -> bool:
        return where.elsewhere.shows(b - a, sg.NONNEGATIVE)

    if len(runs) == 1:
        return runs
    ends = list({end: None for run in runs for end in (run.args[0], run.args[1] + 1)})
    cuts = sorted(ends, key=lambda cut: sum(is_before(other, cut) for other in ends))
    if not all(is_before(a, b) for a, b in pairwise(cuts)):
        return runs
    pieces = [_run(runs[0], a, b - 1) for a, b in pairwise(cuts) if not is_before(b, a)]
    return [piece for piece in pieces if outcomes.includes(where, outcomes.bar(runs), outcomes.bar([piece]))]


def _rows(part: Term) -> list[Term]:
    span = part.args[1] - part.args[0] if part.args else part
    if span.op != "number" or span.data[0] >= MOST_SINGLE_ROWS:
        return [part]
    return [_run(part, part.args[0] + step, part.args[0] + step) for step in range(int(span.data[0]) + 1)]
