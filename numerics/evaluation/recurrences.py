"""The entries and rows of indexed definitions, computed when they are asked for."""

from lemmata.numerics import limits
from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.arrays import Arrays, ShapeError, past_limit
from lemmata.numerics.evaluation.values import Evaluator, Value
from lemmata.numerics.formulas.declarations import Clause, Recurrence
from lemmata.numerics.formulas.scope import Scope
from lemmata.numerics.formulas.tree import Binder, Index, Name, Node


class Recurrences:
    def __init__(self, scope: Scope, top: Evaluator, arrays: Arrays) -> None:
        self.scope, self.top, self.arrays = scope, top, arrays
        # None marks a part that is being computed.
        self.parts: dict[tuple[str, tuple[int, ...]], Value | None] = {}

    def part(self, recurrence: Recurrence, places: tuple[int, ...]) -> Value:
        """An entry or, with subscripts left out, the array of them."""
        key = (recurrence.name, places)
        if key not in self.parts:
            METER.spend(30)
            self.parts[key] = None
            try:
                found = (self._entry if len(places) == recurrence.rank else self._row)(recurrence, places)
            finally:
                del self.parts[key]
            self.parts[key] = found
        value = self.parts[key]
        if value is None:
            raise ShapeError(f"{recurrence.name}{list(places)} is defined in terms of itself")
        return value

    def _entry(self, recurrence: Recurrence, places: tuple[int, ...]) -> Value:
        if max(places) > limits.RECURRENCE_STEPS:
            raise past_limit(f"{recurrence.name} has a subscript past the limit of {limits.RECURRENCE_STEPS:,}")
        for clause in sorted(recurrence.clauses, key=lambda clause: len(clause.indices)):
            if (indices := _match(recurrence, clause, places)) is not None:
                return self.top.binding({name: self.arrays.number(k) for name, k in indices.items()}).value(clause.body)
        return Value(self.arrays.arithmetic.undefined(f"no line defines {recurrence.name}{list(places)}"))

    def _row(self, recurrence: Recurrence, places: tuple[int, ...]) -> Value:
        lengths = self._extents(recurrence, len(places), frozenset())
        if len(lengths) != 1 or _first_index(recurrence, len(places)) < 1:
            raise ShapeError(f"the length of {recurrence.name} is not clear here; give all its subscripts")
        return self.arrays.stack([self.part(recurrence, (*places, place)) for place in range(1, lengths.pop() + 1)])

    def _extents(self, recurrence: Recurrence, axis: int, visiting: frozenset[tuple[str, int]]) -> set[int]:
        """The lengths of the arrays that the definition subscripts with that axis's index."""
        visiting |= {(recurrence.name, axis)}
        return {
            length + clause.subscripts[axis].offset
            for clause in recurrence.clauses
            for name, position in _subscripted(clause.body, clause.subscripts[axis].index)
            for length in self._lengths(name, position, visiting)
        }

    def _lengths(self, name: str, axis: int, visiting: frozenset[tuple[str, int]]) -> set[int]:
        other = self.scope.definitions.get(name)
        if isinstance(other, Recurrence):
            return self._extents(other, axis, visiting) if axis < other.rank and (name, axis) not in visiting else set()
        is_value = name in self.scope.variables or (other is not None and other.parameters is None)
        return set(self.top.value(Name(name)).shape[axis : axis + 1]) if is_value else set()


def _subscripted(node: Node, index: str | None) -> list[tuple[str, int]]:
    """Each array that has `index` itself as a subscript, with the axis."""
    if index not in node.free:
        return []
    children = node.args[:2] if isinstance(node, Binder) and node.variable == index else node.children
    found = [pair for child in children for pair in _subscripted(child, index)]
    if isinstance(node, Index) and isinstance(base := node.args[0], Name):
        found += [(base.name, axis) for axis, arg in enumerate(node.args[1:]) if arg == Name(index or "")]
    return found


def _first_index(recurrence: Recurrence, axis: int) -> int:
    """1, or 0 if some line gives that subscript as 0."""
    subscripts = [clause.subscripts[axis] for clause in recurrence.clauses]
    return min([1, *[subscript.offset for subscript in subscripts if subscript.index is None]])


def _match(recurrence: Recurrence, clause: Clause, places: tuple[int, ...]) -> dict[str, int] | None:
    indices: dict[str, int] = {}
    for axis, (subscript, place) in enumerate(zip(clause.subscripts, places)):
        value = place - subscript.offset
        if subscript.index is None:
            if value:
                return None
        elif value < _first_index(recurrence, axis) or indices.setdefault(subscript.index, value) != value:
            return None
    return indices
