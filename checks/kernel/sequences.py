"""An indexed definition, as an array of which some equations are known, or else as the formula that it stands for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms, vectors
from lemmata.checks.kernel.sequence_forms import guessed_length, is_simple, is_written_out, recurring_axis
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.kernel.values import Value, both, select, test
from lemmata.checks.kernel.vectors import Tensor, Vector, entrywise, scalar
from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.builtins import RANDOM_VARIABLE


@dataclass
class Line:
    """A sequence, and the value of its recurring subscript that is being defined."""

    sequence: ex.Sequence
    place: Term
    # Whether it uses an entry that is not plainly an earlier one, and whether it leaves part of an array unread.
    may_look_ahead: bool = False
    takes_apart: bool = False


class _Form(NamedTuple):
    """The subscript on `axis` recurs from `first`. Each other runs from 1 to its length. An entry has `shape`."""

    axis: int
    first: int
    lengths: dict[int, Term]
    shape: tuple[Term, ...]


class _Lines(NamedTuple):
    """Each value is a line's equation, with what its right side needs. `general` is at `time`, from `start` on."""

    fixed: list[Value]
    general: Value
    time: Term
    start: Term


class Sequences:
    """A line may use earlier entries only. So some array meets every equation whose right side is defined."""

    def __init__(
        self,
        read: Callable[[ex.Expr, Mapping[ex.Bound, Value], Line | None], Tensor],
        indices: Iterator[Term],
        everywhere: list[Term],
    ) -> None:
        self.read, self.indices, self.everywhere = read, indices, everywhere
        # Truths about the arrays that may be assumed.
        self.equations: dict[Term, None] = {}
        self.sizes: list[Term] = []
        self._forms: dict[ex.Sequence, _Form] = {}
        self._lines: dict[ex.Sequence, _Lines] = {}
        self._unfinished: set[ex.Sequence] = set()

    def at(self, recur: ex.Recur, subscripts: Sequence[Value], inside: Line | None) -> Tensor:
        """An entry, or the array over the subscripts that are left out."""
        sequence, subscripts = recur.sequence, [subscript.real() for subscript in subscripts]
        require(all(terms.is_integral(own.finite) for own in subscripts), "a subscript is not evidently an integer")
        extents = [{self._length(length) for length in extent} for extent in recur.extents]
        require(all(len(own) == 1 for own in extents), f"the length of {sequence.name} is not evident")
        entry = self._formula if is_written_out(sequence) else self._entry

        def at(rest: list[Term]) -> Tensor:
            return entry(sequence, [*subscripts, *map(Value, rest)], inside)

        found = _array([length for (length,) in extents], at)
        vectors.shape(found)  # This reads one entry, so that a line knows of each use of its own sequence.
        return found

    def _length(self, length: ex.Expr) -> Term:
        require("recurrence" not in length.uses, "no rule covers a length that depends on an indexed definition")
        size = scalar(self.read(length, {}, None)).real()
        require(terms.is_integral(size.finite), "a length is not evidently an integer")
        self.everywhere += size.needing(test(size.finite, sg.POSITIVE)).needs
        return size.finite

    def _formula(self, sequence: ex.Sequence, subscripts: list[Value], inside: Line | None) -> Tensor:
        (line,) = sequence.lines
        require(all(sequence.entry_shape) or self._has_one_shape(line, inside), f"the shape of {sequence.name} varies")
        places = [own.finite for own in subscripts]
        usable = Value(ONE).after(*subscripts).needing(*[test(place - 1, sg.NONNEGATIVE) for place in places])
        return entrywise(lambda own: own.after(usable), self.read(line.body, _bound(line, places), inside))

    def _has_one_shape(self, line: ex.Line, inside: Line | None) -> bool:
        """Otherwise its rows would make no array, and `len` would read a subscript that may be undefined."""
        places = [next(self.indices) for _ in line.subscripts]
        entry = self.read(line.body, _bound(line, places), inside and Line(inside.sequence, inside.place))
        return all(size.free.isdisjoint(places) for size in vectors.shape(entry))

    def _entry(self, sequence: ex.Sequence, subscripts: list[Value], inside: Line | None) -> Tensor:
        form, places = self._form(sequence), [own.finite for own in subscripts]
        place = places[form.axis]
        margins = [place - form.first]
        margins += [own for axis, size in form.lengths.items() for own in (places[axis] - 1, size - places[axis])]
        usable = Value(ONE).after(*subscripts).needing(*[test(margin, sg.NONNEGATIVE) for margin in margins])
        if inside and inside.sequence is sequence:
            is_earlier = test(inside.place - place, sg.POSITIVE)
            inside.may_look_ahead |= is_earlier is not ONE
            usable = usable.needing(is_earlier)
        else:
            usable = usable.needing(*self._up_to(sequence, place))
        return _array(form.shape, lambda rest: Value(_leaf(sequence, [*places, *rest]), usable.needs))

    def _up_to(self, sequence: ex.Sequence, place: Term) -> list[Term]:
        """What all entries up to a place need. Their equations are noted."""
        (fixed, general, index, start), form = self._read_lines(sequence), self._form(sequence)
        # The equations hold however far they are taken, so under a sum they are taken past each size.
        under_sum = any(x.data[0].startswith("%") for x in place.free)
        widths = () if is_simple(sequence) else (*form.lengths.values(), *form.shape)
        horizons = [size for size in self.sizes if size not in widths] or self.sizes
        ends = [size + 1 for size in horizons] if under_sum else [place]
        self.equations |= {line.finite: None for line in fixed}
        self.equations |= {terms.binder("all", index, start, end, general.finite): None for end in ends}
        later = [terms.binder("all", index, start, place, need) for need in general.needs]
        return [*[need for line in fixed for need in line.needs], *later]

    def _form(self, sequence: ex.Sequence) -> _Form:
        if sequence not in self._forms:
            axis = recurring_axis(sequence)
            others = [own for own in range(len(sequence.lines[0].subscripts)) if own != axis]
            self._forms[sequence] = _Form(
                axis,
                min([1, *_fixed_lines(sequence, axis)]),
                {own: self._length(guessed_length(sequence, own)) for own in others},
                self._entry_shape(sequence),
            )
        return self._forms[sequence]

    def _entry_shape(self, sequence: ex.Sequence) -> tuple[Term, ...]:
        """Where the elaborator leaves a size open, a first line gives it. Every line is then held to that."""
        if all(sequence.entry_shape):
            return tuple(map(self._length, filter(None, sequence.entry_shape)))
        starts = [line.body for line in sequence.lines if not line.indices and "recurrence" not in line.body.uses]
        require(starts and not sequence.may_be_number, f"the shape of an entry of {sequence.name} is not evident")
        return vectors.shape(self.read(starts[0], {}, None))

    def _read_lines(self, sequence: ex.Sequence) -> _Lines:
        if sequence not in self._lines:
            axis, first = self._form(sequence)[:2]
            fixed = _fixed_lines(sequence, axis)
            general = [line for line in sequence.lines if line.subscripts[axis].index]
            start = first + len(fixed)
            covered = len(general) == 1 == len(sequence.lines) - len(fixed) and fixed.keys() == {*range(first, start)}
            has_no_gap = covered and start - general[0].subscripts[axis].offset >= first
            require(has_no_gap, f"the lines of {sequence.name} leave a gap")
            require(sequence not in self._unfinished, "no rule covers definitions that recur through each other")
            self._unfinished.add(sequence)
            try:
                starts = [self._line(sequence, line, terms.number(offset)) for offset, line in fixed.items()]
                later = self._line(sequence, general[0], index := next(self.indices))
            finally:
                self._unfinished.remove(sequence)
            self._lines[sequence] = _Lines(starts, later, index, terms.number(start))
        return self._lines[sequence]

    def _line(self, sequence: ex.Sequence, line: ex.Line, place: Term) -> Value:
        """At one value of the recurring subscript and all of the others: the equations, and what they need."""
        form, inside = self._form(sequence), Line(sequence, place)

        def equations(others: list[Term]) -> Tensor:
            places = [*others[: form.axis], place, *others[form.axis :]]
            right = self.read(line.body, _bound(line, places), inside)
            require(vectors.shape(right) in ((), form.shape), f"the entries of {sequence.name} differ in shape")
            return entrywise(
                _equation, _array(form.shape, lambda rest: Value(_leaf(sequence, [*places, *rest]))), right
            )

        found = vectors.of_all_entries("all", _array(list(form.lengths.values()), equations), self.indices)
        # What the unread entries need would be lost, and with it that the line uses only earlier ones.
        is_risky = inside.may_look_ahead and inside.takes_apart
        require(not is_risky, "no rule covers a line of a recurrence that takes an array of its entries apart")
        return found


def _equation(left: Value, right: Value) -> Value:
    right = right.real()
    return Value(select(both(*right.needs), test(left.finite - right.finite, sg.NULL), ONE), right.needs)


def _fixed_lines(sequence: ex.Sequence, axis: int) -> dict[int, ex.Line]:
    return {line.subscripts[axis].offset: line for line in sequence.lines if not line.subscripts[axis].index}


def _bound(line: ex.Line, places: list[Term]) -> dict[ex.Bound, Value]:
    pairs = zip(line.subscripts, places, strict=True)
    return {line.indices[own.index]: Value(place - own.offset) for own, place in pairs if own.index}


def _array(sizes: Sequence[Term], at: Callable[[list[Term]], Tensor]) -> Tensor:
    if not sizes:
        return at([])
    return Vector(sizes[0], lambda i: _array(sizes[1:], lambda rest: at([i, *rest])))


def _leaf(sequence: ex.Sequence, places: list[Term]) -> Term:
    return terms.entry(terms.RANDOM * (RANDOM_VARIABLE in sequence.uses) + sequence.name, places)
