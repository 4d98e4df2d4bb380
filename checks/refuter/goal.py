"""One relation on a claim's domain, and the interpreters that evaluate it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from flint import fmpq

from lemmata.checks.refuter.instances import Batch, Point
from lemmata.numerics.evaluation.certified import Certified, single
from lemmata.numerics.evaluation.floats import Floats
from lemmata.numerics.evaluation.interpreter import Interpreter
from lemmata.numerics.evaluation.packed import measured, measured_laws
from lemmata.numerics.evaluation.spaces import WholeProblem
from lemmata.numerics.evaluation.values import Value
from lemmata.numerics.formulas.declarations import Interval, Simplex, Variable
from lemmata.numerics.formulas.tree import Call, Name, Node, Operation, Relation, number
from lemmata.numerics.problems.problem import Problem
from lemmata.theorems.claim import Claim, conjuncts

_NEGATIONS = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


class Goal:
    """`left operator right`. A condition that is no relation is read as `condition >= 1`."""

    def __init__(self, claim: Claim, node: Node) -> None:
        self.claim, self.scope = claim, claim._scope
        self.sizes, self.variables = claim._domain.sizes, claim._domain.variables
        match node:
            case Operation((Relation(sides, (operator,)),), "not"):
                node = Relation(sides, (_NEGATIONS[operator],))
        self.is_relation = isinstance(node, Relation) and len(node.operators) == 1
        relation = node if isinstance(node, Relation) and self.is_relation else Relation((node, number(1)), (">=",))
        (self.left, self.right), (self.operator,) = relation.args, relation.operators
        self.givens = [part for given in claim._given for part in conjuncts(given)]
        self._space: WholeProblem | None = None

    @property
    def strict(self) -> bool:
        return self.operator in ("<", ">", "!=")

    @property
    def has_choices(self) -> bool:
        return bool(self.sizes or self.variables or self.claim.over)

    @cached_property
    def size_conditions(self) -> list[Node]:
        return [condition for size in self.sizes for condition in range_conditions(size)]

    @cached_property
    def domain_conditions(self) -> list[Node]:
        """All that a point must meet, apart from being an integer or a distribution where it should."""
        ranges = [condition for variable in self.variables for condition in range_conditions(variable)]
        return [*self.size_conditions, *ranges, *self.givens]

    @cached_property
    def real_scalars(self) -> list[Variable]:
        return [v for v in self.variables if isinstance(v.domain, Interval) and not v.domain.integer and not v.shape]

    @cached_property
    def probability_sides(self) -> tuple[Node, Node, bool] | None:
        """For a bound on a probability: the probability, its level, and whether the level is above."""
        for chance, level in ((self.left, self.right), (self.right, self.left)):
            if (
                self.is_probability(chance)
                and not self.scope.calls(level, "prob")
                and self.operator not in ("==", "!=")
            ):
                return chance, level, (chance is self.left) == (self.operator[0] == "<")
        return None

    def is_probability(self, node: Node) -> bool:
        return isinstance(node, Call) and node.name == "prob" and not self.scope.declares("prob")

    def in_floats(self, batch: Batch) -> Interpreter:
        values = {name: Value(np.full((1, 1, 1), complex(size))) for name, size in batch.sizes.items()}
        values |= {name: self.float_value(name, array) for name, array in batch.values.items()}
        return Interpreter(
            self.scope, Floats(self.claim._extended), values, batch.problems.space if batch.problems else None
        )

    def float_value(self, name: str, array: np.ndarray) -> Value:
        axes = self._simplex_axes.get(name)
        packed = measured_laws(array, axes) if axes else measured(array)
        return Value(packed[:, None, None], law=axes == array.ndim - 1)

    def exactly(self, points: Sequence[Point]) -> Interpreter:
        """The points share their sizes and their problem."""
        first = points[0]
        values = {name: Value(single(fmpq(size))) for name, size in first.sizes.items()}
        for name in first.values:
            data = np.stack([point.values[name] for point in points])
            values[name] = Value(data[:, None, None], law=self._simplex_axes.get(name) == data.ndim - 1)
        return Interpreter(
            self.scope, Certified(self.claim._extended), values, self.space(first.problem) if first.problem else None
        )

    def space(self, problem: Problem) -> WholeProblem:
        if self._space is None or self._space.problem is not problem:
            self._space = WholeProblem(problem)
        return self._space

    @cached_property
    def _simplex_axes(self) -> dict[str, int]:
        return {
            variable.name: variable.domain.axes for variable in self.variables if isinstance(variable.domain, Simplex)
        }


def range_conditions(variable: Variable) -> list[Node]:
    x, domain = Name(variable.name), variable.domain
    if not isinstance(domain, Interval):
        return []
    operators = ("<=" if domain.low_closed else "<", "<=" if domain.high_closed else "<")
    return list(Relation((domain.low, x, domain.high), operators).links())
