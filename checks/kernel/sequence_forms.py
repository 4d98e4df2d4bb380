"""What the lines of an indexed definition show of its form, before any of them is read."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from lemmata.checks.kernel.support import Rejected, cached, require
from lemmata.numerics.core import expressions as ex


@cached
def is_written_out(sequence: ex.Sequence) -> bool:
    """Whether it is a formula in its subscripts that does not lead back to itself through other such formulas.

    One of numbers with one subscript stays an array if all that it uses are such too, and none leads back to it.
    """
    if not _is_formula(sequence) or sequence in _reached(sequence, _is_formula):
        return False
    reached = _reached(sequence, lambda _: True)
    return sequence in reached or not all(map(is_simple, (sequence, *reached)))


def is_simple(sequence: ex.Sequence) -> bool:
    return not sequence.entry_shape and len(sequence.lines[0].subscripts) == 1


def recurring_axis(sequence: ex.Sequence) -> int:
    """The one subscript that is fixed or shifted in some line. Each other is an index of its own in all lines."""
    axes = {axis for line in sequence.lines for axis, own in enumerate(line.subscripts) if own.offset or not own.index}
    require(len(axes) < 2, f"no rule covers {sequence.name}, which recurs in two subscripts")
    require(all(map(_has_distinct_indices, sequence.lines)), f"no rule covers a line of {sequence.name}")
    return min(axes, default=0)


def guessed_length(sequence: ex.Sequence, axis: int) -> ex.Expr:
    """That of an array which has the same subscript. Any length is sound, since each use must lie within it."""
    for length in _lengths(sequence, axis, frozenset()):
        if not length.bound and "recurrence" not in length.uses:
            return length
    raise Rejected(f"the range of subscript {axis + 1} of {sequence.name} is not clear")


def _lengths(sequence: ex.Sequence, axis: int, visiting: frozenset[tuple[ex.Sequence, int]]) -> Iterator[ex.Expr]:
    if (sequence, axis) in visiting:
        return
    for line in sequence.lines:
        index = line.indices.get(line.subscripts[axis].index or "")
        for part in _parts(line.body):
            if isinstance(part, ex.Entry) and part.args[1] is index:
                yield from filter(None, part.args[0].shape[:1])
            elif isinstance(part, ex.Recur) and index in part.args:
                yield from _lengths(part.sequence, part.args.index(index), visiting | {(sequence, axis)})


def _is_formula(sequence: ex.Sequence) -> bool:
    line, *others = sequence.lines
    return not others and _has_distinct_indices(line) and all(own.index and not own.offset for own in line.subscripts)


def _has_distinct_indices(line: ex.Line) -> bool:
    return len(line.indices) == sum(1 for own in line.subscripts if own.index)


def _reached(start: ex.Sequence, passes_through: Callable[[ex.Sequence], bool]) -> set[ex.Sequence]:
    found, pending = set[ex.Sequence](), [start]
    while pending:
        parts = [part for line in pending.pop().lines for part in _parts(line.body)]
        new = {part.sequence for part in parts if isinstance(part, ex.Recur)} - found
        found |= new
        pending += filter(passes_through, new)
    return found


@cached
def _parts(whole: ex.Expr) -> tuple[ex.Expr, ...]:
    found, pending = {whole: None}, [whole]
    while pending:
        new = [part for part in pending.pop().parts if part not in found]
        found |= dict.fromkeys(new)
        pending += new
    return tuple(found)
