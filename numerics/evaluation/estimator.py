"""The interpreter in floats, with numerical integrals, series, limits and derivatives."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache, partial

import numpy as np

from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.evaluation import float_limits
from lemmata.numerics.evaluation.arrays import ShapeError
from lemmata.numerics.evaluation.breakpoints import breakpoints
from lemmata.numerics.evaluation.interpreter import Frame, Interpreter
from lemmata.numerics.evaluation.packed import measured, pack
from lemmata.numerics.evaluation.quadrature import Care, Rule, integrated
from lemmata.numerics.evaluation.slopes import At, NoRule, by_rules, jumps_in
from lemmata.numerics.evaluation.values import CONTEXT, Data, Value

_MOST_BREAKPOINTS = 40
_ENDLESS = ("integral", "series")
_breakpoints = lru_cache(maxsize=256)(breakpoints)
_by_rules = lru_cache(maxsize=256)(by_rules)


class Estimator(Interpreter):
    """For the arithmetic of `Floats`. Another one must say how it packs, unpacks, and takes many points at once."""

    care = Care(tolerance=1e-10, rounds=5, share=0.9)
    terms_of_a_series = 64

    def compute(self, expr: Expr, frame: Frame) -> Value:
        match expr:
            case ex.Bind(kind="integral"):
                return Value(self._integral(expr, frame))
            case ex.Bind(kind="series"):
                return Value(self._series(expr, frame))
            case ex.Limit(side=side):
                course = Course(self, expr, frame)
                return Value(self.limit(expr, course, course.outside[0], side))
            case ex.Derivative():
                with suppress(NoRule):
                    return self.value(_by_rules(expr), frame)
                return Value(self._by_differences(expr, frame))
            case At((point, body), variable):
                return self.value(body, Frame({variable: self.value(point, frame)}, frame))
        return super().compute(expr, frame)

    def packed(self, data: Data) -> np.ndarray:
        return data

    def unpacked(self, rule: Rule, course: Course) -> Data:
        return rule.value.reshape(course.context)

    def at_many(self, function: Callable[[Data], Data], points: np.ndarray) -> Data:
        """The points, and so the values, lie along a last axis after those of the context."""
        loops = self.comprehensions
        if not (spare := loops.spare_axes):
            values = [function(measured(point)) for point in np.moveaxis(points, -1, 0)]
            return np.stack(np.broadcast_arrays(*values), axis=-1)
        axis, loops.spare_axes = spare[0], spare[1:]
        try:
            return np.swapaxes(function(measured(np.swapaxes(points, axis, -1)[..., 0]))[..., None], axis, -1)
        finally:
            loops.spare_axes = spare

    def limit(self, expr: Expr, course: Course, point: np.ndarray, side: int) -> Data:
        return float_limits.limit(course, point, side).reshape(course.context)

    def _by_differences(self, expr: ex.Derivative, frame: Frame) -> Data:
        (point, body), t = expr.args, expr.variable
        quotient = ex.Apply((ex.Apply((body, At((point, body), t)), "-"), ex.Apply((t, point), "-")), "/")
        course = Course(self, ex.Limit((point, quotient), t, 0), frame)
        return self.limit(expr, course, course.outside[0], 0)

    def _integral(self, bind: ex.Bind, frame: Frame) -> Data:
        course = Course(self, bind, frame)
        start, stop = course.outside
        low, high = np.minimum(start, stop)[:, None], np.maximum(start, stop)[:, None]
        cuts = [np.zeros_like(low)]
        for point in _breakpoints(bind.args[2], bind.variable):
            with suppress(ShapeError):
                cuts.append(course.by_row(self.packed(self.value(point, frame).flat).real))
        edges = _edges(low, high, np.hstack(cuts))
        rule, sign = integrated(course, edges, self.care), np.sign(np.where(start == stop, 0, stop - start))
        value = pack(sign * rule.value.real, rule.value.imag)
        return self.unpacked(Rule(value, rule.nodes, sign[:, None] * rule.weights), course)

    def _series(self, bind: ex.Bind, frame: Frame) -> Data:
        course = Course(self, bind, frame)
        first, is_whole = course.outside[0], course.outside[0] == np.rint(course.outside[0])
        care = None if course.needs_integers else self.care
        jumps = bool(jumps_in(bind.args[2], bind.variable))
        rule = float_limits.summed(course, np.where(is_whole, first, 1), self.terms_of_a_series, care, jumps)
        return self.unpacked(rule._replace(value=np.where(is_whole, rule.value, np.nan)), course)


class Course:
    """The body of a binder as a function of its variable, with one row for each place in the context."""

    def __init__(self, estimator: Estimator, binder: ex.Binding, frame: Frame) -> None:
        self.estimator, self.binder, self.frame = estimator, binder, frame
        *outside, body = binder.args
        # A length or a recurrence that depends on the variable must be taken at one point at a time.
        self.needs_integers = any(_counts(part, binder.variable) for part in ex.walk(body))
        ends = [estimator.packed(estimator.value(end, frame).data).real for end in outside]
        self.context = np.broadcast_shapes(self.at(estimator.arrays.true.data).shape, *[end.shape for end in ends])
        self.outside = [np.broadcast_to(end, self.context).ravel() for end in ends]

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return self.estimator.packed(self.values(points)).reshape(points.shape)

    def at(self, t: Data) -> Data:
        return self.estimator.value(self.binder.args[-1], Frame({self.binder.variable: Value(t)}, self.frame)).data

    def values(self, points: np.ndarray) -> Data:
        """In the estimator's arithmetic, with the axes of the context."""
        estimator, points = self.estimator, points.reshape(*self.context, -1)
        if self.needs_integers:
            columns = [estimator.at_many(self.at, column) for column in np.split(points, points.shape[-1], axis=-1)]
            return estimator.arrays.xp.concat([*map(partial(self._spread, count=1), columns)], axis=-1)
        return self._spread(estimator.at_many(self.at, points), points.shape[-1])

    def by_row(self, points: np.ndarray) -> np.ndarray:
        """What varies along an axis that the binder's value lacks, such as the outcomes, makes more points."""
        for axis in range(CONTEXT):
            if points.shape[axis] > self.context[axis]:
                points = np.concatenate(np.split(points, points.shape[axis], axis=axis), axis=-1)
        return np.broadcast_to(points, (*self.context, points.shape[-1])).reshape(-1, points.shape[-1])

    def _spread(self, values: Data, count: int) -> Data:
        return self.estimator.arrays.xp.broadcast_to(values, (*self.context, count))


def depth_of_integrals(*roots: Expr) -> int:
    """How deeply integrals and series are nested. Each level multiplies the work."""

    @cache
    def depth(expr: Expr) -> int:
        if expr.uses.isdisjoint(_ENDLESS):
            return 0
        return max(map(depth, expr.parts), default=0) + (isinstance(expr, ex.Bind) and expr.kind in _ENDLESS)

    return max(map(depth, roots))


def _counts(part: Expr, variable: ex.Bound) -> bool:
    is_loop = isinstance(part, ex.Bind) and part.kind in ("array", "sum", "prod", "max", "min")
    counted = part.parts[:2] if is_loop else part.parts if isinstance(part, ex.Recur) else ()
    return any(variable in number.bound for number in counted)


def _edges(low: np.ndarray, high: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Rising from low to high, with the distinct cuts between them. A row that has fewer repeats its last edge."""
    cuts = np.sort(np.where((low < cuts) & (cuts < high), cuts, high), axis=1)
    cuts[:, 1:] = np.where(cuts[:, 1:] == cuts[:, :-1], high, cuts[:, 1:])
    cuts = np.sort(cuts, axis=1)[:, : min((cuts < high).sum(axis=1).max(), _MOST_BREAKPOINTS)]
    return np.hstack([low, cuts, high])
