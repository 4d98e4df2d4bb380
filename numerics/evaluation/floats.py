"""Fast floating-point arithmetic for searches. Nothing here is rigorous, and no verdict rests on it.

Each number carries a running estimate of its own error, which lets a search tell a violation from rounding noise.
The pair is packed into one complex128, value + error·i, so that indexing and stacking move both. nan marks what is
undefined or lost; a true infinity has error 0, and an overflow has an infinite one.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, reduce

import numpy as np

from lemmata.numerics.batched.functions import ON_NUMPY
from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation import float_solvers
from lemmata.numerics.evaluation.packed import EPSILON, TINY, measured, pack
from lemmata.numerics.evaluation.values import CONTEXT, Arithmetic, Data
from lemmata.numerics.primitives.functions import PRIMITIVES

_NAMED = {"pi": math.pi, "E": math.e, "inf": math.inf}


class Floats(Arithmetic):
    approximate = True

    def __init__(self, extended: bool) -> None:
        self.extended = extended

    def constant(self, value: Fraction | str) -> Data:
        return np.array(_packed_constant(value), ndmin=CONTEXT)

    def integers(self, values: np.ndarray) -> Data:
        return values.astype(complex)

    def apply(self, op: str, *args: Data) -> Data:
        # Paid first, so that a search gives up before it asks for the memory.
        each = 0.03 * PRIMITIVES[op].cost ** 0.5 if op in PRIMITIVES else 0.012 if op in ("neg", "select") else 0.03
        METER.spend(20 + np.broadcast(*args).size * each)
        return self._apply(op, *args)

    def reduce(self, op: str, data: Data) -> Data:
        METER.spend(20 + data.size * 0.02)
        values, errors = data.real, data.imag
        if op == "+":
            total = data.sum(axis=-1)
            return self._finished(total.real, total.imag, [data], scale=np.abs(values).sum(axis=-1), along=True)
        if op == "*":
            while data.shape[-1] > 1:
                half = data.shape[-1] // 2
                data = np.concatenate(
                    [self.apply("*", data[..., :half], data[..., half : 2 * half]), data[..., 2 * half :]], -1
                )
            return data[..., 0]
        if op == "argmax":
            return pack(np.where(np.isnan(values).any(axis=-1), np.nan, values.argmax(axis=-1) + 1.0), 0.0)
        direction = 1 if op == "max" else -1
        top = (direction * values).max(axis=-1)
        rivals = direction * values + errors >= top[..., None]
        return pack(direction * top, np.where(rivals, errors, 0).max(axis=-1))

    def as_integers(self, data: Data) -> tuple[np.ndarray, np.ndarray]:
        nearest = np.rint(data.real)
        valid = (np.abs(data.real - nearest) <= 1e-9) & (np.abs(nearest) < 2**52)
        return np.where(valid, nearest, 0).astype(np.int64), valid

    def decided(self, condition: Data) -> bool | None:
        first = condition.flat[0]
        return bool(first.real) if first.imag == 0 and (condition == first).all() else None

    def undefined(self, reason: str) -> Data:
        return np.full((1,) * CONTEXT, complex(math.nan, 0))

    def require(self, condition: Data, value: Data, reason: str) -> Data:
        return np.where((condition == 0) | np.isnan(condition.real), complex(math.nan, 0), value)

    def solve(self, kind: str, name: str, function: Callable[[Data], Data], low: Data, high: Data) -> Data:
        if kind == "root":
            return float_solvers.root(function, low.real, high.real)
        if kind == "infimum":
            return float_solvers.infimum(function, low.real, high.real)
        return _negated(float_solvers.infimum(lambda t: _negated(function(t)), low.real, high.real))

    def augustin(self, order: Data, weights: Data, channel: Data) -> Data:
        return float_solvers.augustin(order.real, weights.real, channel.real)

    def _apply(self, op: str, *args: Data) -> Data:
        a, b = args[0], args[-1]
        x, dx, y, dy = a.real, a.imag, b.real, b.imag
        match op:
            case "neg":
                return _negated(a)
            case "abs":
                return pack(np.abs(x), dx)
            case "select":
                return _select(*args)
            case "<" | "<=" | "==":
                return _compare(op, a, b)
            case "max" | "min":
                return self.reduce(op, np.stack(np.broadcast_arrays(a, b), axis=-1))
            case "+" | "-":
                return self._finished(x + y if op == "+" else x - y, dx + dy, args)
            case "*":
                value, nonzero = x * y, (a != 0) & (b != 0)
                error = np.abs(x) * dy + (np.abs(y) + dy) * dx
                if not np.isfinite(value).all():  # 0·∞ = 0
                    vanishes = ~nonzero & ~np.isnan(x) & ~np.isnan(y)
                    value, error = np.where(vanishes, 0, value), np.where(vanishes, 0, error)
                return self._finished(value, error + TINY * (nonzero & (np.abs(value) < 1e-290)), args)
            case "/":
                value = x / (y + 0.0)  # Adding 0.0 turns −0.0 into 0.0.
                error = (dx + np.abs(value) * dy) / np.maximum(np.abs(y) - dy, 0)
                return self._finished(value, error + TINY * ((a != 0) & (np.abs(value) < 1e-290)), args, pole=b)
            case "^":
                return self._power(a, b)
            case "xlogy":
                return self._apply("*", a, Floats(True)._apply("log", np.where((a == 0) & (y == 0), 1, b)))
            case "floor" | "ceil":
                step = np.floor if op == "floor" else np.ceil
                return pack(step(x), np.nan_to_num(step(x + dx) - step(x - dx)))
            case "binomial":
                value = ON_NUMPY.special("binom", x, y)
                return pack(value, np.abs(value) * (1e-13 + (dx + dy) * (1 + np.log1p(np.abs(x)))))
        return self._primitive(op, args)

    def _primitive(self, op: str, args: tuple[Data, ...]) -> Data:
        a, values = args[0], [arg.real for arg in args]
        value = ON_NUMPY.apply(op, *values)
        error = 0.0 * a.imag
        for place, arg in enumerate(args):
            if arg.imag.any():
                slope = ON_NUMPY.slope(op, place, value, values, guess=1 + np.abs(value))
                error = error + np.where(arg.imag == 0, 0, np.abs(slope) * arg.imag)
        if op == "exp":
            error = np.where(a.imag > 0.1, np.exp(a.real + a.imag), error)
        elif op == "log":
            error = np.where(a.imag > a.real / 2, np.inf, error)
        elif op == "sqrt":
            error = np.where(a.imag > a.real, np.sqrt(a.imag), error)
        inexact = (a != 0) & ((a != 1) | (op not in ("log", "sqrt"))) | (len(args) > 1)
        # The special functions of scipy lose a few more digits.
        error = error + inexact * (EPSILON * PRIMITIVES[op].cost * np.abs(value) + TINY)
        return self._finished(value, error, args, pole=a if op == "log" else None)

    def _power(self, a: Data, b: Data) -> Data:
        x, dx, y, dy = a.real + 0.0, a.imag, b.real, b.imag
        value = x**y
        size = np.abs(value)
        relative = np.abs(y) * dx / np.abs(x)
        if dy.any():
            relative = relative + np.abs(np.log(np.abs(x))) * dy
        error = size * relative + TINY * (size < 1e-290)
        if not (relative < 0.1).all():
            rough = np.where(y >= 0, (np.abs(x) + dx) ** y, np.inf) + size * np.expm1(np.nan_to_num(relative))
            # A base that is lost in its own error, as a deviation from a mean may be, still has a small power.
            rough = np.where((dx > np.abs(x)) & (dy == 0) & (y > 0), (np.abs(x) + dx) ** y, rough)
            error = np.where(relative < 0.1, error, np.where((a == 0) | (b == 0), 0, rough))
        value = np.where(np.isnan(x) | np.isnan(y), np.nan, value)
        return self._finished(value, error, (a, b), pole=a)

    def _finished(
        self,
        value: np.ndarray,
        error: np.ndarray,
        args: tuple[Data, ...] | list[Data],
        *,
        pole: Data | None = None,
        scale: np.ndarray | None = None,
        along: bool = False,
    ) -> Data:
        """Add the rounding, from which arithmetic on small integers is free, and sort out the infinities."""
        scale = np.abs(value) if scale is None else scale
        error = error + EPSILON * scale * ((error != 0) | (value != np.rint(value)) | (scale > 2.0**53))
        if not np.isfinite(error).all():
            infinite = [np.isinf(arg.real) & (arg.imag == 0) for arg in args]
            certain = infinite[0].any(axis=-1) if along else reduce(np.logical_or, infinite)
            certain = certain if pole is None else certain | (pole == 0)
            lost = ~np.isfinite(error)
            error = np.where(lost, np.where(certain, EPSILON * np.nan_to_num(scale, posinf=0), np.inf), error)
            if not self.extended:
                value = np.where(lost & certain, np.nan, value)
        return pack(value, error)


@lru_cache(maxsize=1_024)
def _packed_constant(value: Fraction | str) -> complex:
    if not isinstance(value, str) and value and not 1e-300 < abs(value) < 1e300:
        return complex(math.inf, math.inf) if abs(value) > 1 else complex(0, 1e-300)
    return complex(measured(np.array(_NAMED[value] if isinstance(value, str) else float(value))))


def _negated(a: Data) -> Data:
    return -a.conj()


def _compare(relation: str, a: Data, b: Data) -> Data:
    x, y = a.real, b.real
    holds = x < y if relation == "<" else x <= y if relation == "<=" else x == y
    # Two floats that are the very same are most likely one number, as in p[i] == max(p).
    same = (x == y) & (x != 0) & np.isfinite(x)
    noise = a.imag + b.imag
    unsure = (noise > 0) & ~(np.abs(x - y) > noise) & ~same
    return pack(np.where(np.isnan(x) | np.isnan(y), np.nan, holds), unsure)


def _select(condition: Data, yes: Data, no: Data) -> Data:
    result = np.where(condition.real != 0, yes, no)
    if condition.imag.any():
        spread = np.nan_to_num(np.abs(yes.real - no.real), nan=np.inf, posinf=np.inf)
        result = pack(result.real, result.imag + np.where(condition.imag > 0, spread, 0))
    return np.where(np.isnan(condition.real), complex(math.nan, 0), result)
