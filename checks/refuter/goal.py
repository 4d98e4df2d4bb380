"""One relation on a claim's domain, and the interpreters that evaluate it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq

from lemmata.checks.refuter.instances import Batch, Point
from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.evaluation.certified import Certified, single
from lemmata.numerics.evaluation.estimator import Estimator, depth_of_integrals
from lemmata.numerics.evaluation.floats import Floats
from lemmata.numerics.evaluation.iid_rows import IidRows, ignores_order, tallies
from lemmata.numerics.evaluation.interpreter import Interpreter
from lemmata.numerics.evaluation.laws import ExactLaw
from lemmata.numerics.evaluation.packed import measured, measured_laws
from lemmata.numerics.evaluation.spaces import WholeProblem
from lemmata.numerics.evaluation.values import Value
from lemmata.numerics.formulas.declarations import Interval, Simplex, Variable
from lemmata.numerics.formulas.parse import parse_formula
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Node, substitute
from lemmata.numerics.problems.problem import Problem
from lemmata.theorems.claim import Claim

_NEGATIONS = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_DEARER = 30


class Goal:
    """`left operator right`. A condition that is no relation is read as `condition >= 1`."""

    def __init__(self, claim: Claim, node: Node) -> None:
        self.claim, self.statement = claim, claim.meaning
        self.sizes, self.givens = claim.meaning.sizes, claim.meaning.hypotheses
        self.variables = tuple(variable for variable in claim.meaning.variables if not variable.is_random)
        self.random_variables = claim.meaning.random_variables
        match condition := self.statement.read.condition(node):
            case ex.Apply((ex.Compare(sides, (operator,)),), "not"):
                condition = ex.Compare(sides, (_NEGATIONS[operator],))
        self.is_relation = isinstance(condition, ex.Compare) and len(condition.operators) == 1
        if not (isinstance(condition, ex.Compare) and self.is_relation):
            condition = ex.Compare((condition, ex.ONE), (">=",))
        (self.left, self.right), (self.operator,) = condition.args, condition.operators
        self._space: WholeProblem | None = None

    @property
    def strict(self) -> bool:
        return self.operator in ("<", ">", "!=")

    @property
    def has_choices(self) -> bool:
        return bool(self.sizes or self.statement.variables or self.claim.over)

    @cached_property
    def dearness(self) -> int:
        """Roughly by how much its integrals and series multiply the work on one instance in floats."""
        return int(_DEARER ** depth_of_integrals(self.left, self.right, *self.givens))

    @cached_property
    def size_conditions(self) -> list[Expr]:
        return [condition for size in self.sizes for condition in self.statement.in_range(size)]

    @cached_property
    def domain_conditions(self) -> list[Expr]:
        """All that a point must meet, apart from being an integer or a distribution where it should."""
        ranges = [condition for variable in self.statement.variables for condition in self.statement.in_range(variable)]
        return [*self.size_conditions, *ranges, *self.givens]

    @cached_property
    def gaps(self) -> list[tuple[Expr, str]]:
        """left − right, and the operator, of each side condition that is a relation."""
        return [(ex.Apply(x.args, "-"), x.operators[0]) for x in self.givens if isinstance(x, ex.Compare)]

    @cached_property
    def real_scalars(self) -> list[Variable]:
        return [v for v in self.variables if isinstance(v.domain, Interval) and not v.domain.integer and not v.shape]

    @cached_property
    def probability_sides(self) -> tuple[Expr, Expr, bool] | None:
        """For a bound on a probability: the probability, its level, and whether the level is above."""
        for chance, level in ((self.left, self.right), (self.right, self.left)):
            is_chance = isinstance(chance, ex.Use) and chance.in_library and chance.definition.name == "prob"
            if is_chance and "prob" not in level.uses and self.operator not in ("==", "!="):
                return chance, level, (chance is self.left) == (self.operator[0] == "<")
        return None

    @cached_property
    def suits_iid_rows(self) -> bool:
        """Whether a law may be given as that of one row."""
        are_arrays = all(
            len(x.shape) > (x.domain.axes if isinstance(x.domain, Simplex) else 0) for x in self.random_variables
        )
        return are_arrays and ignores_order(self.domain_conditions, [self.left, self.right])

    def in_floats(self, batch: Batch) -> Interpreter:
        values = {name: Value(np.full((1, 1, 1), complex(size))) for name, size in batch.sizes.items()}
        values |= {name: self.float_value(name, array) for name, array in batch.values.items()}
        return Estimator(Floats(self.statement.extended), values, batch.problems.space if batch.problems else None)

    def float_value(self, name: str, array: np.ndarray) -> Value:
        axes = self._simplex_axes.get(name)
        packed = measured_laws(array, axes) if axes else measured(array)
        return Value(packed[:, None, None])

    def exactly(self, points: Sequence[Point]) -> Interpreter:
        """The points share their sizes, and their problem or law."""
        first = points[0]
        values = {name: Value(single(fmpq(size))) for name, size in first.sizes.items()}
        for name in first.values:
            data = np.stack([point.values[name] for point in points])
            values[name] = Value(data[:, None, None])
        arithmetic = Certified(self.statement.extended)
        if (law := first.law) and law.rows:
            choices = tallies(law.rows, len(law.probabilities)).choices
            values |= {name: Value(array[choices][None, :, None]) for name, array in law.values.items()}
            return Interpreter(arithmetic, values, law=IidRows.exact(law.probabilities, law.rows))
        if law:
            values |= {name: Value(array[None, :, None]) for name, array in law.values.items()}
            return Interpreter(arithmetic, values, law=ExactLaw(law.probabilities))
        return Interpreter(arithmetic, values, self.space(first.problem) if first.problem else None)

    def witness(self, point: Point) -> dict[str, Any]:
        """With each named law at the point's values."""
        texts = point.witness(bool(self.claim.over))
        values = {name: parse_formula(text) for name, text in texts.items() if isinstance(text, str)}
        for name, law in self.statement.scope.laws.items():
            numbers = [point.texts(x) for x in self.parameters(name, point)]
            # A number such as an integral has no short formula of its own.
            written = [number or to_text(substitute(x, values)) for number, x in zip(numbers, law.formulas)]
            texts[name] = f"{law.law}({', '.join(written)})"
        return texts

    def parameters(self, name: str, point: Point) -> list[np.ndarray]:
        """Of a named law."""
        value = self.exactly([point])
        return [value(self.statement.read(x)).data[0, 0, 0, ...] for x in self.statement.scope.laws[name].formulas]

    def space(self, problem: Problem) -> WholeProblem:
        if self._space is None or self._space.problem is not problem:
            self._space = WholeProblem(problem)
        return self._space

    @cached_property
    def _simplex_axes(self) -> dict[str, int]:
        return {
            variable.name: variable.domain.axes for variable in self.variables if isinstance(variable.domain, Simplex)
        }
