"""The value of an expression. Searches, verdicts and array functions share it, and differ only in the arithmetic."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import partial, reduce

import numpy as np

from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.effort import METER
from lemmata.numerics.errors import InputError, shorten
from lemmata.numerics.evaluation import learning
from lemmata.numerics.evaluation.arrays import Arrays, ShapeError
from lemmata.numerics.evaluation.comprehensions import Comprehensions
from lemmata.numerics.evaluation.iid_rows import IidRows
from lemmata.numerics.evaluation.laws import FiniteLaw
from lemmata.numerics.evaluation.recurrences import Recurrences
from lemmata.numerics.evaluation.square_matrices import of_matrix
from lemmata.numerics.evaluation.values import Arithmetic, Data, Evaluator, Space, Value
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.primitives.binders import REDUCTIONS, SOLVERS


@dataclass(slots=True)
class Frame:
    """Bound variables, and the values of the expressions that need these and no later ones."""

    bound: Mapping[ex.Bound, Value]
    parent: Frame | None = None
    known: dict[Expr, Value] = field(default_factory=dict)


class Interpreter:
    """Evaluates at one batch of values for the declared variables."""

    def __init__(
        self,
        arithmetic: Arithmetic,
        values: Mapping[str, Value],
        space: Space | None = None,
        law: FiniteLaw | IidRows | None = None,
    ) -> None:
        self.arithmetic, self.values, self.space, self.law = arithmetic, values, space, law
        self.arrays = Arrays(arithmetic, space)
        # Without a problem, the axes of S and h are free. Exact arithmetic keeps to the plain loop.
        spare_axes = () if space or not arithmetic.approximate else (2,) if law else (1, 2)
        self.comprehensions = Comprehensions(self.arrays, spare_axes)
        self.top = Frame({})
        self.recurrences = Recurrences(self._within(self.top), self.arrays)
        # The innermost part that the user wrote, of those being evaluated.
        self.at: Expr | None = None

    def with_values(self, values: Mapping[str, Value]) -> Interpreter:
        """A copy with some variables changed, which keeps all that does not depend on them."""
        other = copy(self)
        other.values = {**self.values, **values}
        other.top = Frame(
            {}, None, {expr: x for expr, x in self.top.known.items() if expr.variables.isdisjoint(values)}
        )
        other.recurrences = Recurrences(other._within(other.top), self.arrays)
        return other

    def __call__(self, expr: Expr, indices: Mapping[ex.Bound, int] | None = None) -> Value:
        """`indices` are for an expression that was taken out of its binders."""
        self.arithmetic.place = self._place
        bound = {index: self.arrays.number(place) for index, place in (indices or {}).items()}
        try:
            with np.errstate(all="ignore"):
                return self.value(expr, Frame(bound, self.top))
        except ShapeError as error:
            source = self.at and self.at.source
            column = f"column {source.column}: " if source and source.column else ""
            raise type(error)(f"{column}{self._place()}: {error}") from None

    def _place(self) -> str:
        return shorten(self.at.text, 60) if self.at else ""

    def value(self, expr: Expr, frame: Frame) -> Value:
        while frame.parent and expr.bound.isdisjoint(frame.bound):
            frame = frame.parent
        value = frame.known.get(expr)
        if value is None:
            METER.spend(25)
            outer = self.at
            self.at = expr if expr.source else outer
            value = frame.known[expr] = self.compute(expr, frame)
            self.at = outer
        return value

    def compute(self, expr: Expr, frame: Frame) -> Value:
        """The kinds that do not simply need the values of all their parts."""
        match expr:
            case ex.Constant(constant):
                return self.arrays.number(constant)
            case ex.Free(name):
                return self.values[name]
            case ex.Bound():
                return frame.bound[expr]
            case ex.Apply((a, b), "and"):
                return self._cases(expr, (a, b, ex.ZERO), frame)
            case ex.Apply((a, b), "or"):
                return self._cases(expr, (a, ex.ONE, b), frame)
            case ex.Cases(args):
                return self._cases(expr, args, frame)
            case ex.Use():
                return self._use(expr, frame)
            case ex.Bind(kind="array"):
                return self.comprehensions.array(expr, self._within(frame))
            case ex.Bind(kind=kind) if kind in REDUCTIONS:
                return self.comprehensions.reduce(expr, self._within(frame))
            case ex.Bind() | ex.Limit() | ex.Derivative():
                return Value(self._of_function(expr, frame))
            case ex.Every():
                raise InputError(f"{self._place()}: a condition on all reals cannot be computed; check it as a claim")
            case ex.Recur():
                return self.recurrences.at(expr, self._within(frame))
            case ex.Mean() | ex.Chance() | ex.Independence():
                if self.law is None:
                    raise InputError(f"'{self._place()}' has a value only once the random variables have a law")
                return self.law.value(expr, self._within(frame), self.arrays)
        return self._combined(expr, [self.value(part, frame) for part in expr.parts])

    def _combined(self, expr: Expr, args: list[Value]) -> Value:
        arrays = self.arrays
        match expr:
            case ex.Apply(_, "not"):
                return arrays.apply("select", args[0], arrays.false, arrays.true)
            case ex.Apply(_, "max" | "min" as op):
                return reduce(partial(arrays.apply, op), args)
            case ex.Apply(_, op):
                return arrays.apply(op, *args)
            case ex.Compare(_, operators):
                return reduce(partial(arrays.apply, "min"), map(arrays.compare, operators, args, args[1:]))
            case ex.Stack():
                return arrays.stack(args)
            case ex.Entry():
                return arrays.entry(*args)
            case ex.Length():
                return arrays.length(args[0])
            case ex.Law():
                return args[0]
            case ex.IsDistribution((array,)):
                return arrays.is_distribution(args[0], array.sort.is_law)
            case ex.Fold(_, name):
                return arrays.fold(name, args[0])
            case ex.OfMatrix(_, name):
                return of_matrix(name, args[0], arrays)
            case ex.Quantity(_, name):
                return learning.quantity(name, args, self.space, arrays)
        raise TypeError(expr)

    def _use(self, use: ex.Use, frame: Frame) -> Value:
        value = self.value(use.body, frame)
        for written, requirement in reversed(list(zip(use.definition.requirements, use.requirements))):
            if use.in_library and isinstance(requirement, ex.IsDistribution) and requirement.args[0].sort.is_law:
                continue  # Where that law is undefined, so is the body.
            condition = self.value(requirement, frame)
            if not self.arrays.decided(condition):
                needed = to_text(written)
                if "is_distribution" in written.free:
                    needed = "distributions: probabilities that are not negative and sum to 1"
                value = self.arrays.require(condition, value, f"{use.definition.name} needs {needed}")
        return value

    def _cases(self, whole: Expr, args: tuple[Expr, ...], frame: Frame) -> Value:
        """A branch that no entry takes is not evaluated, so a recurrence can stop."""
        condition = self.value(args[0], frame)
        truth = None if condition.shape else self.arrays.decided(condition)
        taken = args[1 if truth else 2]
        if truth is not None and (len(taken.shape) == len(whole.shape) or ex.is_mixed(whole)):
            return self.value(taken, frame)
        return self.arrays.apply("select", condition, self.value(args[1], frame), self.value(args[2], frame))

    def _of_function(self, binder: ex.Bind | ex.Limit | ex.Derivative, frame: Frame) -> Data:
        """The binders whose body the arithmetic evaluates wherever it needs to."""
        *outside, body = binder.args
        arithmetic, name = self.arithmetic, binder.variable.name
        points = [self.value(point, frame).data for point in outside]

        def function(t: Data) -> Data:
            return self.value(body, Frame({binder.variable: Value(t)}, frame)).data

        match binder:
            case ex.Limit(side=side):
                return arithmetic.limit(name, function, points[0], side)
            case ex.Derivative():
                return arithmetic.derivative(name, function, points[0])
            case ex.Bind(kind="series"):
                return arithmetic.series(name, function, points[0])
            case ex.Bind(kind="integral"):
                return arithmetic.integral(name, function, *points)
            case ex.Bind(kind=kind) if kind in SOLVERS:
                return arithmetic.solve(kind, name, function, *points)
        raise TypeError(binder)

    def _within(self, frame: Frame) -> Evaluator:
        return Evaluator(lambda expr: self.value(expr, frame), lambda bound: self._within(Frame(bound, frame)))
