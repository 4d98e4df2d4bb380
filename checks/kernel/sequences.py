"""A recurrence with one subscript, as an array of which some equations are known."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.kernel.values import Value, both, select, test
from lemmata.checks.kernel.vectors import Tensor, scalar
from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.builtins import RANDOM_VARIABLE


class Line(NamedTuple):
    """A sequence, and the subscript of it that is being defined."""

    sequence: ex.Sequence
    place: Term


class Sequences:
    """A line may use earlier entries only. So some array meets every equation whose right side is defined."""

    def __init__(
        self, read: Callable[[ex.Expr, Mapping[ex.Bound, Value], Line], Tensor], indices: Iterator[Term]
    ) -> None:
        self.read, self.indices = read, indices
        # Truths about the arrays that may be assumed.
        self.equations: dict[Term, None] = {}
        self.sizes: list[Term] = []
        self._unfinished: set[str] = set()

    def entry(self, sequence: ex.Sequence, subscript: Value, inside: Line | None) -> Value:
        name, subscript = sequence.name, subscript.real()
        fixed = {line.subscripts[0].offset: line for line in sequence.lines if not line.indices}
        first, place = min([1, *fixed]), subscript.finite
        require(terms.is_integral(place), "a subscript is not evidently an integer")
        found = Value(_entry(sequence, place), subscript.needs).needing(test(place - first, sg.NONNEGATIVE))
        if inside and inside.sequence is sequence:
            return found.needing(test(inside.place - place, sg.POSITIVE))
        general = [line for line in sequence.lines if line.indices]
        start = first + len(fixed)
        covered = len(general) == 1 and fixed.keys() == {*range(first, start)}
        require(covered and start - general[0].subscripts[0].offset >= first, f"the lines of {name} leave a gap")
        require(name not in self._unfinished, "no rule covers definitions that recur through each other")
        self._unfinished.add(name)
        try:
            lines = [self._line(sequence, line, terms.number(offset)) for offset, line in fixed.items()]
            needs, equation = self._line(sequence, general[0], index := next(self.indices))
        finally:
            self._unfinished.remove(name)
        # The equations hold however far they are taken, so under a sum they are taken past each size.
        under_sum = any(x.data[0].startswith("%") for x in place.free)
        sizes = [size + 1 for size in self.sizes] if under_sum else [place]
        self.equations |= {own: None for _, own in lines}
        self.equations |= {terms.binder("all", index, terms.number(start), size, equation): None for size in sizes}
        later = [terms.binder("all", index, terms.number(start), place, need) for need in needs]
        return found.needing(*[need for own, _ in lines for need in own], *later)

    def _line(self, sequence: ex.Sequence, line: ex.Line, place: Term) -> tuple[tuple[Term, ...], Term]:
        """What the right side needs at a subscript, and the equation that then holds."""
        bound = {index: Value(place - line.subscripts[0].offset) for index in line.indices.values()}
        value = scalar(self.read(line.body, bound, Line(sequence, place))).real()
        equal = test(_entry(sequence, place) - value.finite, sg.NULL)
        return value.needs, select(both(*value.needs), equal, ONE)


def _entry(sequence: ex.Sequence, place: Term) -> Term:
    return terms.entry(terms.RANDOM * (RANDOM_VARIABLE in sequence.uses) + sequence.name, [place])
