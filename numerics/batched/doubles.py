"""The arithmetic of array functions: plain float64 on numpy or torch, with gradients. Nothing in it is certified."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache

import numpy as np

from lemmata.numerics.batched import search
from lemmata.numerics.batched.functions import Functions
from lemmata.numerics.batched.gradients import with_slopes
from lemmata.numerics.batched.namespaces import Array, cast, detached, like, namespace, to_numpy
from lemmata.numerics.evaluation.values import CONTEXT, Arithmetic
from lemmata.numerics.primitives.functions import FUNCTIONS

_REDUCTIONS = {"+": "sum", "*": "prod", "max": "max", "min": "min"}
_NEVER_ROUNDED = frozenset({"neg", "select", "max", "min", "abs", "floor", "ceil", "<", "<=", "=="})


class _Differentiable(Functions):
    """A function's gradient comes from its record. Autograd would differentiate the tricks that keep it accurate."""

    def function(self, name: str, *args: Array) -> Array:
        return _with_gradient(name)(*self.xp.broadcast_arrays(*args))


@cache
def _with_gradient(name: str) -> Callable[..., Array]:
    record = FUNCTIONS[name]

    def slopes(value: Array, *args: Array) -> list[Array | None]:
        functions = _Differentiable(namespace(value), value.device)
        is_smooth = functions.calculate(record.smooth or "1", record.named(args)) != 0
        places = [place for place, x in enumerate(args) if record.derivative[place] or x.requires_grad]
        by_place = {place: functions.slope(name, place, value, args) for place in places}
        return [
            functions.broadcast_to(functions.where(is_smooth, by_place[place], 0.0), value.shape)
            if place in places
            else None
            for place in range(len(args))
        ]

    return with_slopes(slopes)(lambda *args: Functions(namespace(args[0]), args[0].device).function(name, *args))


def _without_nan(gradient: Array) -> Array:
    return None if gradient is None else gradient.masked_fill(gradient.isnan(), 0.0)


class Doubles(Arithmetic):
    """On the device of `model`. The whole batch is on the first axis, and a search takes one of the next two."""

    on_host = False

    def __init__(self, model: Array, extended: bool) -> None:
        self.model, self.extended, self.xp = model, extended, namespace(model)
        self.functions = _Differentiable(self.xp, model.device)
        self._searches = 0
        # The axes of the searches that want to see their rounding noise.
        self._shaken: list[int] = []
        self._shakes = 0

    def constant(self, value: Fraction | str) -> Array:
        return self.functions.constant(value).reshape((1,) * CONTEXT)

    def integers(self, values: np.ndarray) -> Array:
        return like(self.model, values)

    def apply(self, op: str, *args: Array) -> Array:
        args = self.guarded(args)
        if op == "*" and self.extended:  # 0·∞ = 0
            args = tuple(self.xp.where((b == 0) & self.xp.isinf(a), 0.0, a) for a, b in (args, args[::-1]))
        return self._noisy(op, self.functions.apply(op, *args))

    def guarded(self, args: Sequence[Array]) -> tuple[Array, ...]:
        """A branch that is not taken gets the gradient 0, which a slope of ∞ or nan there must not turn into nan."""
        if not any(getattr(x, "requires_grad", False) for x in args):
            return tuple(args)
        views = tuple(x[...] for x in self.xp.broadcast_arrays(*args))
        for view in views:
            if view.requires_grad:
                view.register_hook(_without_nan)
        return views

    def reduce(self, op: str, data: Array) -> Array:
        xp = self.xp
        if op == "argmax":
            return xp.where(xp.any(xp.isnan(data), axis=-1), math.nan, cast(xp.argmax(data, axis=-1), xp.float64) + 1)
        return self._noisy(op, getattr(xp, _REDUCTIONS[op])(*self.guarded([data]), axis=-1))

    def as_integers(self, data: Array) -> tuple[np.ndarray, np.ndarray]:
        values = to_numpy(data)
        is_whole = (values == np.rint(values)) & (np.abs(values) < 2**52)
        return np.where(is_whole, values, 0).astype(np.int64), is_whole

    def decided(self, condition: Array) -> None:
        """It would have to wait for the device."""

    def undefined(self, reason: str) -> Array:
        return self.constant(Fraction(0)) + math.nan

    def require(self, condition: Array, value: Array, reason: str) -> Array:
        return self.xp.where(condition == 1, value, math.nan)

    def augustin(self, order: Array, weights: Array, channel: Array) -> Array:
        raise NotImplementedError  # A formula that needs it is refused when it is read.

    def solve(self, kind: str, name: str, function: Callable[[Array], Array], low: Array, high: Array) -> Array:
        xp, sign, axis = self.xp, -1 if kind == "supremum" else 1, self._searches + 1
        self._searches += 1
        try:
            # It takes on the axis of an enclosing search only if it depends on that one.
            low, high, _ = xp.broadcast_arrays(low, high, detached(function(self.constant(Fraction(0)))))

            def at(points: Array, is_shaken: bool) -> Array:
                if axis >= CONTEXT:
                    return xp.stack([xp.broadcast_to(sign * function(point), low.shape) for point in points])
                self._shaken.append(axis if is_shaken else 0)
                values = sign * function(xp.squeeze(xp.swapaxes(points, 0, axis + 1), axis=0))
                self._shaken.pop()
                return xp.broadcast_to(xp.swapaxes(values[None, ...], 0, axis + 1), points.shape)

            return sign * (search.root if kind == "root" else search.infimum)(at, low, high)
        finally:
            self._searches -= 1

    def at_many(self, function: Callable[[Array], Array], points: Array) -> Array:
        """The points, and so the values, lie along a last axis after those of the context."""
        xp, axis = self.xp, self._searches + 1
        self._searches += 1
        try:
            if axis < CONTEXT:
                return xp.swapaxes(function(xp.swapaxes(points, axis, -1)[..., 0])[..., None], axis, -1)
            return xp.stack(xp.broadcast_arrays(*[function(points[..., k]) for k in range(points.shape[-1])]), axis=-1)
        finally:
            self._searches -= 1

    def _noisy(self, op: str, data: Array) -> Array:
        """Move a rounded value by a few ulps, each by a different amount, if it depends on a search that asks."""
        if op in _NEVER_ROUNDED or not any(axis and data.shape[axis] > 1 for axis in self._shaken):
            return data
        self._shakes += 1
        shaken = data * (1 + (-1) ** self._shakes * (3 + self._shakes % 7) * 2.0**-52)
        return shaken + 4 * math.ulp(0) if op == "exp" else shaken
