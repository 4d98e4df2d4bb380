"""The meaning of a formula. Searches and verdicts share it, and differ only in the arithmetic."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, replace

import numpy as np

from lemmata.numerics import limits
from lemmata.numerics.effort import METER
from lemmata.numerics.errors import InputError, shorten
from lemmata.numerics.evaluation import learning
from lemmata.numerics.evaluation.arrays import Arrays, ShapeError
from lemmata.numerics.evaluation.values import Arithmetic, Data, Space, Value
from lemmata.numerics.formulas import builtins
from lemmata.numerics.formulas.declarations import Clause, Definition, Recurrence
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.scope import Scope
from lemmata.numerics.formulas.tree import (
    Array,
    Call,
    Index,
    Loop,
    Name,
    Node,
    Number,
    Operation,
    Relation,
    Solve,
    walk,
)

# In a batch whose instances disagree on a range of indices, longer ranges are not evaluated.
_LONGEST_VARYING_LOOP = 200
Item = tuple[int, Value, Value | None]


@dataclass(slots=True)
class _Frame:
    """Names in scope, and the values of the nodes that need these names and no later ones."""

    names: Mapping[str, Value]
    parent: _Frame | None
    in_library: bool
    known: dict[Node, Value] = field(default_factory=dict)

    def inner(self, names: Mapping[str, Value]) -> _Frame:
        return _Frame(names, self, self.in_library)


class Interpreter:
    """Evaluates formulas that `scope` has validated, at one batch of values for its variables."""

    def __init__(
        self, scope: Scope, arithmetic: Arithmetic, values: Mapping[str, Value], space: Space | None = None
    ) -> None:
        self.scope, self.arithmetic, self.space = scope, arithmetic, space
        self.arrays = Arrays(arithmetic, space)
        self.user, self.library = _Frame(dict(values), None, False), _Frame({}, None, True)
        self.entries: dict[tuple[str, tuple[int, ...]], Value | None] = {}
        self.at: Node | None = None

    def with_values(self, values: Mapping[str, Value]) -> Interpreter:
        """A copy with some variables changed, which keeps all that does not depend on them."""
        other = copy(self)
        known = {node: x for node, x in self.user.known.items() if self.scope.variables_in(node).isdisjoint(values)}
        other.user, other.entries = _Frame({**self.user.names, **values}, None, False, known), {}
        return other

    def __call__(self, node: Node) -> Value:
        self.arithmetic.place = self._place
        try:
            with np.errstate(all="ignore"):
                return self._value(node, self.user)
        except ShapeError as error:
            raise InputError(f"{self._place()}: {error}") from None

    def _place(self) -> str:
        return shorten(to_text(self.at), 60) if self.at else ""

    def _value(self, node: Node, frame: _Frame) -> Value:
        while frame.parent and node.free.isdisjoint(frame.names):
            frame = frame.parent
        value = frame.known.get(node)
        if value is None:
            METER.spend(25)
            outer = self.at
            self.at = outer if frame.in_library else node
            value = frame.known[node] = self._compute(node, frame)
            self.at = outer
        return value

    def _compute(self, node: Node, frame: _Frame) -> Value:
        arrays = self.arrays
        match node:
            case Number(value):
                return arrays.number(value)
            case Name(name):
                return self._named(name, frame)
            case Operation((a, b), "and"):
                return self._cases(self._value(a, frame), b, arrays.false, frame)
            case Operation((a, b), "or"):
                return self._cases(self._value(a, frame), arrays.true, b, frame)
            case Operation((a,), "not"):
                return arrays.apply("select", self._value(a, frame), arrays.false, arrays.true)
            case Operation(args, operator):
                return arrays.apply(operator, *[self._value(arg, frame) for arg in args])
            case Relation(args, operators):
                sides = [self._value(arg, frame) for arg in args]
                links = [arrays.compare(*link) for link in zip(operators, sides, sides[1:])]
                while len(links) > 1:
                    links.append(arrays.apply("min", links.pop(), links.pop()))
                return links[0]
            case Array(items):
                return arrays.stack([self._value(item, frame) for item in items])
            case Index():
                return self._index(node, frame)
            case Loop():
                terms, failure = self._items(node, frame)
                if not terms or any(kept for _, _, kept in terms) or failure:
                    raise ShapeError("an array needs at least one entry, and a length that is the same everywhere")
                return arrays.stack([value for _, value, _ in terms])
            case Solve():
                return self._solve(node, frame)
            case Call():
                return self._call(node, frame)
        raise TypeError(node)

    def _definition(self, name: str, frame: _Frame) -> tuple[Definition | Recurrence | None, _Frame]:
        if not frame.in_library and name in self.scope.definitions:
            return self.scope.definitions[name], self.user
        return self.scope.library.get(name), self.library

    def _named(self, name: str, frame: _Frame) -> Value:
        if name in frame.names:
            return frame.names[name]
        definition, home = self._definition(name, frame)
        if isinstance(definition, Recurrence):
            return self._slice(definition, ())
        if definition:
            return self._defined(definition, home)
        if name in builtins.CONSTANTS:
            return self.arrays.number(name)
        assert self.space
        return learning.problem_constant(name, self.space, self.arrays)

    def _defined(self, definition: Definition, frame: _Frame) -> Value:
        conditions = [self._value(requirement, frame) for requirement in definition.requirements]
        value = self._value(definition.body, frame)
        for requirement, condition in reversed(list(zip(definition.requirements, conditions))):
            if not self.arithmetic.decided(condition.data):
                needed = f"{definition.name} needs {to_text(requirement)}"
                if "is_distribution" in requirement.free:
                    needed = f"{definition.name} needs distributions: probabilities that are not negative and sum to 1"
                value = self.arrays.require(condition, value, needed)
        return value

    def _call(self, node: Call, frame: _Frame) -> Value:
        arrays, name, first = self.arrays, node.name, node.args[0]
        definition, home = self._definition(name, frame)
        if not definition and name == "cases":
            return self._cases(self._value(first, frame), node.args[1], node.args[2], frame)
        if not definition and name in builtins.REDUCTIONS and isinstance(first, Loop) and len(node.args) == 1:
            items, failure = self._items(first, frame)
            result = arrays.fold_items(name, items)
            return arrays.apply("select", failure[0], result, failure[1]) if failure else result
        args = [self._value(arg, frame) for arg in node.args]
        if isinstance(definition, Definition):
            return self._defined(definition, home.inner(dict(zip(definition.parameters or (), args))))
        if name in builtins.PROBLEM_FUNCTIONS and self.space:
            return learning.problem_function(name, args[0], self.space, arrays)
        if name in builtins.REDUCTIONS:
            while len(args) > 2:
                args.append(arrays.apply(name, args.pop(), args.pop()))
            return arrays.fold(name, args[0]) if len(args) == 1 else arrays.apply(name, *args)
        match name:
            case "len":
                if not args[0].shape or args[0].sequences:
                    raise ShapeError(f"{args[0].describe()} has no length")
                return arrays.number(args[0].shape[0])
            case "is_distribution":
                return arrays.is_distribution(args[0])
            case "_law":
                return replace(args[0], law=True)
            case "_augustin":
                return learning.augustin(args[0], args[1], args[2], self.space, arrays)
            case "lambertw":
                branch = self._fixed_integer(args[1]) if len(args) > 1 else 0
                if branch not in (0, -1):
                    raise ShapeError("the real branches of lambertw are 0 and -1")
                return arrays.apply(f"lambertw{branch}", args[0])
        return arrays.apply(name, *args)

    def _cases(self, condition: Value, yes: Node | Value, no: Node | Value, frame: _Frame) -> Value:
        """A branch that no entry takes is not evaluated, so a recurrence can stop."""
        truth = None if condition.shape else self.arithmetic.decided(condition.data)
        branches = (yes, no) if truth is None else (yes if truth else no,)
        values = [branch if isinstance(branch, Value) else self._value(branch, frame) for branch in branches]
        return self.arrays.apply("select", condition, *values) if truth is None else values[0]

    def _solve(self, node: Solve, frame: _Frame) -> Value:
        low, high, body = node.args
        if node.kind == "root" and isinstance(body, Relation):
            body = Operation(body.args, "-")

        def function(t: Data) -> Data:
            value = self._value(body, frame.inner({node.variable: Value(t)}))
            return self.arrays.scalar(value, f"the body of {node.kind}")

        ends = [self.arrays.scalar(self._value(end, frame), "an end") for end in (low, high)]
        return Value(self.arithmetic.solve(node.kind, node.variable, function, *ends))

    def _items(self, loop: Loop, frame: _Frame) -> tuple[list[Item], tuple[Value, Value] | None]:
        """The terms of a comprehension; and, if its range is unusable somewhere, where it is usable and the failure."""
        arrays, arithmetic = self.arrays, self.arithmetic
        low, high = (self._value(end, frame) for end in loop.args[:2])
        (first, first_whole), (last, last_whole) = (
            arithmetic.as_integers(arrays.scalar(x, "an end")) for x in (low, high)
        )
        first, last, usable = np.broadcast_arrays(first, last, first_whole & last_whole)
        if len(usable) > 1 and (np.ptp(first) or np.ptp(last)):
            usable = usable & (np.abs(first) <= _LONGEST_VARYING_LOOP) & (np.abs(last) <= _LONGEST_VARYING_LOOP)
        failure = None
        if not usable.all():
            whole = arrays.both(*[arrays.compare("==", arrays.apply("floor", end), end) for end in (low, high)])
            unknown, undefined = (
                arithmetic.unknown("the range varies too much"),
                arithmetic.undefined("the ends of a range must be integers"),
            )
            failure = (
                Value(arithmetic.integers(usable.astype(int))),
                arrays.apply("select", whole, Value(unknown), Value(undefined)),
            )
        if not usable.any():
            return [], failure
        first, last = first[usable], last[usable]
        if int(last.max()) - int(first.min()) >= limits.LOOP_LENGTH:
            raise ShapeError(f"the range is longer than the limit of {limits.LOOP_LENGTH:,} terms")
        METER.spend(10 * max(0, last.max() - first.min()))
        items: list[Item] = []
        for index in range(first.min(), last.max() + 1):
            position = arrays.number(index)
            inner, kept = frame.inner({loop.variable: position}), None
            if index < first.max() or index > last.min():
                kept = arrays.both(arrays.compare("<=", low, position), arrays.compare("<=", position, high))
            for condition in loop.args[3:]:
                test = Value(arrays.scalar(self._value(condition, inner), "a condition"))
                kept = arrays.both(kept, test) if kept else test
            truth = arithmetic.decided(kept.data) if kept else True
            if truth is False:
                continue
            body, kept = loop.args[2], None if truth else kept
            if not (loop.continued and isinstance(body, Loop)):
                items.append((index, self._value(body, inner), kept))
                continue
            deeper, problem = self._items(body, inner)
            if problem:
                deeper.append((index, problem[1], arrays.compare("==", problem[0], arrays.false)))
            items += [
                (index, value, arrays.both(kept, own) if kept and own else kept or own) for _, value, own in deeper
            ]
        return items, failure

    def _fixed_integer(self, value: Value) -> int | None:
        places, whole = self.arithmetic.as_integers(self.arrays.scalar(value, "a subscript"))
        return int(places.flat[0]) if whole.all() and not np.ptp(places) else None

    def _index(self, node: Index, frame: _Frame) -> Value:
        base, subscripts = node.args[0], list(node.args[1:])
        while isinstance(base, Index):
            base, subscripts = base.args[0], [*base.args[1:], *subscripts]
        values = [self._value(subscript, frame) for subscript in subscripts]
        recurrence = self._recurrence(base, frame)
        if recurrence:
            fixed: list[int] = []
            while values and len(fixed) < recurrence.rank and (place := self._fixed_integer(values[0])) is not None:
                fixed.append(place)
                values.pop(0)
            result = self._slice(recurrence, tuple(fixed))
        else:
            result = self._value(base, frame)
        for value in values:
            result = self.arrays.entry(result, value)
        return result

    def _recurrence(self, node: Node, frame: _Frame | None) -> Recurrence | None:
        if not isinstance(node, Name) or (frame and frame.in_library):
            return None
        while frame:
            if node.name in frame.names:
                return None
            frame = frame.parent
        definition = self.scope.definitions.get(node.name)
        return definition if isinstance(definition, Recurrence) else None

    def _slice(self, recurrence: Recurrence, places: tuple[int, ...]) -> Value:
        """An entry of an indexed definition or, with subscripts left out, the array of them."""
        key = (recurrence.name, places)
        if key not in self.entries:
            self.entries[key] = None
            METER.spend(30)
            self.entries[key] = (self._entry if len(places) == recurrence.rank else self._row)(recurrence, places)
        value = self.entries[key]
        if value is None:
            raise ShapeError(f"{recurrence.name}{list(places)} is defined in terms of itself")
        return value

    def _row(self, recurrence: Recurrence, places: tuple[int, ...]) -> Value:
        length = self._extent(recurrence, len(places), frozenset())
        if length is None:
            raise ShapeError(f"the length of {recurrence.name} is not known here; give all its subscripts")
        return self.arrays.stack([self._slice(recurrence, (*places, place)) for place in range(1, length + 1)])

    def _entry(self, recurrence: Recurrence, places: tuple[int, ...]) -> Value:
        if max(places) > limits.RECURRENCE_STEPS:
            raise ShapeError(f"{recurrence.name} has a subscript past the limit of {limits.RECURRENCE_STEPS:,}")
        for clause in sorted(recurrence.clauses, key=lambda clause: len(clause.indices)):
            if (indices := _match(recurrence, clause, places)) is not None:
                return self._value(
                    clause.body, self.user.inner({name: self.arrays.number(k) for name, k in indices.items()})
                )
        return Value(self.arithmetic.undefined(f"no line defines {recurrence.name}{list(places)}"))

    def _extent(self, recurrence: Recurrence, axis: int, visiting: frozenset[tuple[str, int]]) -> int | None:
        """The length of an axis, from an array that the definition subscripts with that axis's index."""
        visiting |= {(recurrence.name, axis)}
        for clause in recurrence.clauses:
            index, offset = clause.subscripts[axis].index, clause.subscripts[axis].offset
            for node in walk(clause.body):
                if not (index and isinstance(node, Index) and Name(index) in node.args[1:]):
                    continue
                base, position = node.args[0], node.args[1:].index(Name(index))
                other, length = self._recurrence(base, None), None
                if other and position < other.rank and (other.name, position) not in visiting:
                    length = self._extent(other, position, visiting)
                elif not other and isinstance(base, Name) and base.name in self.user.names:
                    length = (*self.user.names[base.name].shape[position:], None)[0]
                if length is not None:
                    return length + offset
        return None


def _match(recurrence: Recurrence, clause: Clause, places: tuple[int, ...]) -> dict[str, int] | None:
    """An index starts at 1, or at 0 if some line gives that subscript as 0."""
    indices: dict[str, int] = {}
    for axis, (subscript, place) in enumerate(zip(clause.subscripts, places)):
        value = place - subscript.offset
        if subscript.index is None:
            if value:
                return None
            continue
        least = min([1, *[own.offset for line in recurrence.clauses if (own := line.subscripts[axis]).index is None]])
        if value < least or indices.setdefault(subscript.index, value) != value:
            return None
    return indices
