"""The meaning of a formula. Searches and verdicts share it, and differ only in the arithmetic."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, replace

import numpy as np

from lemmata.numerics.effort import METER
from lemmata.numerics.errors import InputError, shorten
from lemmata.numerics.evaluation import learning
from lemmata.numerics.evaluation.arrays import Arrays, ShapeError
from lemmata.numerics.evaluation.comprehensions import Comprehensions
from lemmata.numerics.evaluation.recurrences import Recurrences
from lemmata.numerics.evaluation.values import Arithmetic, Data, Evaluator, Space, Value
from lemmata.numerics.formulas import builtins
from lemmata.numerics.formulas.declarations import Definition, Recurrence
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
)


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
        # Without a problem, the axes of S and h are free. Exact arithmetic keeps to the plain loop.
        self.comprehensions = Comprehensions(self.arrays, (1, 2) if arithmetic.approximate and not space else ())
        self.user, self.library = _Frame(dict(values), None, False), _Frame({}, None, True)
        self.recurrences = Recurrences(scope, self._within(self.user), self.arrays)
        self.at: Node | None = None

    def with_values(self, values: Mapping[str, Value]) -> Interpreter:
        """A copy with some variables changed, which keeps all that does not depend on them."""
        other = copy(self)
        known = {node: x for node, x in self.user.known.items() if self.scope.variables_in(node).isdisjoint(values)}
        other.user = _Frame({**self.user.names, **values}, None, False, known)
        other.recurrences = Recurrences(self.scope, other._within(other.user), self.arrays)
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
                return self.comprehensions.array(node, self._within(frame))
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
            return self.recurrences.part(definition, ())
        if definition:
            return self._defined(definition, home)
        if name in builtins.CONSTANTS:
            return self.arrays.number(name.lstrip("#"))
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
            return self.comprehensions.reduce(name, first, self._within(frame))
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
                branch = arrays.fixed_integer(args[1]) if len(args) > 1 else 0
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

    def _within(self, frame: _Frame) -> Evaluator:
        return Evaluator(
            lambda node: self._value(node, frame),
            lambda names: self._within(frame.inner(names)),
            lambda node: not frame.in_library and self.scope.recurs(node),
        )

    def _index(self, node: Index, frame: _Frame) -> Value:
        base, *subscripts = node.args
        while isinstance(base, Index):
            base, *subscripts = *base.args, *subscripts
        values = [self._value(subscript, frame) for subscript in subscripts]
        recurrence = self._recurrence(base, frame)
        if recurrence:
            fixed: list[int] = []
            while (
                values and len(fixed) < recurrence.rank and (place := self.arrays.fixed_integer(values[0])) is not None
            ):
                fixed.append(place)
                values.pop(0)
            result = self.recurrences.part(recurrence, tuple(fixed))
        else:
            result = self._value(base, frame)
        for value in values:
            result = self.arrays.entry(result, value)
        return result

    def _recurrence(self, node: Node, frame: _Frame) -> Recurrence | None:
        if not isinstance(node, Name) or frame.in_library:
            return None
        while frame.parent:
            if node.name in frame.names:
                return None
            frame = frame.parent
        definition = self.scope.definitions.get(node.name)
        return definition if isinstance(definition, Recurrence) else None
