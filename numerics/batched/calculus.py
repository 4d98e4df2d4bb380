"""Integrals, series and derivatives in an array function. The host chooses the nodes, and the device evaluates."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping

import numpy as np

from lemmata.numerics.batched.doubles import Doubles
from lemmata.numerics.batched.namespaces import Array, detached, like, to_numpy
from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.errors import InputError, shorten
from lemmata.numerics.evaluation.estimator import Course, Estimator
from lemmata.numerics.evaluation.packed import EPSILON, pack
from lemmata.numerics.evaluation.quadrature import Care, Rule
from lemmata.numerics.evaluation.slopes import jumps_in
from lemmata.numerics.evaluation.values import Value

# A value is given only if its error seems to be within one of these.
_RELATIVE, _ABSOLUTE, _OF_THE_PARTS = 1e-6, 1e-12, 1e-11


class Calculus(Estimator):
    care = Care(tolerance=1e-13, rounds=60, share=1)
    terms_of_a_series = 512

    def __init__(self, doubles: Doubles, values: Mapping[str, Value]) -> None:
        super().__init__(doubles, values)
        self.doubles = doubles

    def packed(self, data: Array) -> np.ndarray:
        values = to_numpy(data)
        return pack(values, EPSILON * np.abs(np.nan_to_num(values, posinf=0, neginf=0)))

    def at_many(self, function: Callable[[Array], Array], points: np.ndarray) -> Array:
        return self.doubles.at_many(function, like(self.doubles.model, points))

    def limit(self, expr: Expr, course: Course, point: np.ndarray, side: int) -> Array:
        what = "a limit, which floats cannot tell from rounding" if isinstance(expr, ex.Limit) else "this derivative"
        raise InputError(f"{shorten(expr.text, 60)}: arrays have no way to compute {what}; write its closed form")

    def unpacked(self, rule: Rule, course: Course) -> Array:
        is_sound = rule.value.imag <= _RELATIVE * np.abs(rule.value.real) + _ABSOLUTE
        if not is_sound.all():  # Where the body cancels, the error is to be judged by the size of its parts.
            sizes = np.nansum(np.abs(course(rule.nodes).real * rule.weights), axis=1)
            is_sound |= rule.value.imag <= _OF_THE_PARTS * sizes
        value = like(self.doubles.model, np.where(is_sound, rule.value.real, math.nan).reshape(course.context))
        moving = {name for name, x in self.values.items() if getattr(x.data, "requires_grad", False)}
        if moving.isdisjoint(course.binder.variables) and not (moving and course.binder.bound):
            return value
        if any(jump.variables & moving for jump in jumps_in(course.binder.args[-1], course.binder.variable)):
            raise InputError(f"{shorten(course.binder.text, 60)} has no gradient through a jump; move it into an end")
        return value + self._gradient(rule, course)

    def _gradient(self, rule: Rule, course: Course) -> Array:
        """It adds 0, and hands autograd the derivatives by the body and by the ends."""
        xp, weights = self.doubles.xp, like(self.doubles.model, rule.weights.reshape(*course.context, -1))
        (heights,) = self.doubles.guarded([course.values(rule.nodes)])
        heights = xp.where((weights != 0) & xp.isfinite(heights), heights, 0.0)
        total = xp.sum((heights - detached(heights)) * xp.nan_to_num(weights), axis=-1)
        for sign, end in zip((-1, 1), course.binder.args[:2]):
            point: Array = self.value(end, course.frame).data
            if point.requires_grad:
                point = xp.where(xp.isfinite(point), point, 0.0)
                height = xp.nan_to_num(detached(course.at(detached(point))), posinf=0, neginf=0)
                total = total + sign * height * (point - detached(point))
        return total
