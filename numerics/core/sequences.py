"""Indexed definitions: the one shape of their entries, and the lengths of their rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, Protocol

from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.builtins import RANDOM_VARIABLE
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.core.scope import Scope
from lemmata.numerics.errors import InputError, located
from lemmata.numerics.formulas import tree
from lemmata.numerics.formulas.declarations import Clause, Recurrence
from lemmata.numerics.formulas.tree import Node

_MOST_AXES = 16


class _Entries(NamedTuple):
    shape: ex.Shape = ()
    uses: frozenset[str] = frozenset()
    may_be_number: bool = False

    @property
    def outline(self) -> object:
        return [size is None for size in self.shape], self.uses


class _HasSequences(Protocol):
    sequences: Sequences


class Sequences:
    """`elaborate` gives a formula's meaning under some indices. `on_trial` makes an elaborator that ignores shapes."""

    def __init__(
        self,
        scope: Scope,
        elaborate: Callable[[Node, Mapping[str, Expr]], Expr],
        on_trial: Callable[[], _HasSequences],
    ) -> None:
        self.scope, self.elaborate, self.on_trial = scope, elaborate, on_trial
        self._entries: dict[str, _Entries] = {}
        self._sequences: dict[str, ex.Sequence] = {}
        self._is_trial = False
        # The arrays whose lengths are being looked for. One that is made from a row cannot give that row's length.
        self._measuring: set[str] = set()

    def at(self, recurrence: Recurrence, subscripts: tuple[Expr, ...], source: Node | None) -> Expr:
        extents = [
            tuple(self._extents(recurrence, axis, frozenset())) for axis in range(len(subscripts), recurrence.rank)
        ]
        return ex.Recur(subscripts, self.sequence(recurrence), tuple(extents), source=source)

    def sequence(self, recurrence: Recurrence) -> ex.Sequence:
        name = recurrence.name
        if name not in self._sequences:
            self._entries = self._entries or self._fixed_point()
            shape, uses, may_be_number = self._entries[name]
            variables = self.scope.variables_in([name])
            variables |= self.scope.laws_in([name]) if RANDOM_VARIABLE in uses else frozenset()
            sequence = self._sequences[name] = ex.Sequence(name, shape, variables, uses, may_be_number)
            with located(f"let {name}", once=True):
                sequence.lines += [self._line(clause, shape) for clause in recurrence.clauses]
        return self._sequences[name]

    def _line(self, clause: Clause, shape: ex.Shape) -> ex.Line:
        indices = {index: ex.Bound(index, source=tree.Name(index)) for index in sorted(clause.indices)}
        body = self.elaborate(clause.body, indices)
        if len(body.shape) not in (0, len(shape)) and not self._is_trial:
            raise InputError(
                f"column {clause.body.column}: this line gives {ex.describe(body.shape)}, but another gives "
                f"{ex.describe(shape)}"
            )
        return ex.Line(clause.subscripts, indices, body)

    def _fixed_point(self) -> dict[str, _Entries]:
        """Entries start as numbers, and take the shapes that their lines then have until nothing changes."""
        recurrences = [let for let in self.scope.definitions.values() if isinstance(let, Recurrence)]
        assumed = {recurrence.name: _Entries() for recurrence in recurrences}
        for _ in range(_MOST_AXES + 4 * len(recurrences)):
            trial = self.on_trial().sequences
            trial._entries, trial._is_trial = assumed, True
            entries = {let.name: _entries_of(trial.sequence(let).lines) for let in recurrences}
            if changed := [name for name in entries if entries[name].outline != assumed[name].outline]:
                # A line that is a number may yet turn out to be an array.
                entries = {name: own._replace(may_be_number=False) for name, own in entries.items()}
            elif not (changed := [x for x in entries if entries[x].may_be_number != assumed[x].may_be_number]):
                return entries
            assumed = entries
        raise InputError(f"let {changed[0]}: its entries have no one shape")

    def _extents(self, recurrence: Recurrence, axis: int, visiting: frozenset[tuple[str, int]]) -> Iterator[Expr]:
        """The lengths of the arrays that the definition subscripts with that axis's index."""
        if any(clause.fixed[axis] == 0 for clause in recurrence.clauses) and not visiting:
            return  # An array starts at 1.
        visiting |= {(recurrence.name, axis)}
        for clause in recurrence.clauses:
            index, offset = clause.subscripts[axis].index, clause.subscripts[axis].offset
            for name, position in _subscripted(clause.body, index):
                for size in self._lengths(name, position, visiting):
                    yield ex.Apply((size, self.elaborate(tree.number(offset), {})), "+") if offset else size

    def _lengths(self, name: str, axis: int, visiting: frozenset[tuple[str, int]]) -> Iterator[Expr]:
        other = self.scope.definitions.get(name)
        if isinstance(other, Recurrence):
            if axis < other.rank and (name, axis) not in visiting:
                yield from self._extents(other, axis, visiting)
        elif name not in self._measuring and (name in self.scope.variables or (other and other.parameters is None)):
            self._measuring.add(name)
            try:
                array = self.elaborate(tree.Name(name), {})
            finally:
                self._measuring.remove(name)
            if axis < len(array.shape):
                # Where a branch decides the length, only a value tells; but that value may itself need the row.
                foreseen = array.shape[axis] if isinstance(array, ex.Free) or "recurrence" in array.uses else None
                yield foreseen or ex.length(array, axis)


def _entries_of(lines: list[ex.Line]) -> _Entries:
    shape = ex.shared_shape(line.body.shape for line in lines)
    uses = frozenset().union(*[line.body.uses for line in lines])
    may_be_number = bool(shape) and any(ex.may_stand_for_array(line.body) for line in lines)
    return _Entries(tuple(None if size is None or size.bound else size for size in shape), uses, may_be_number)


def _subscripted(node: Node, index: str | None) -> Iterator[tuple[str, int]]:
    """Each array that has `index` itself as a subscript, with the axis."""
    if index in node.free:
        is_hiding = isinstance(node, tree.Binder) and node.variable == index
        for child in node.children[:2] if is_hiding else node.children:
            yield from _subscripted(child, index)
        if isinstance(node, tree.Index) and isinstance(base := node.args[0], tree.Name):
            yield from ((base.name, axis) for axis, arg in enumerate(node.args[1:]) if arg == tree.Name(index or ""))
