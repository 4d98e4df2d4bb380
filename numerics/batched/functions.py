"""Every operation on arrays of float64, with its derivative. A condition is 1 or 0, and nan marks what is undefined."""

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from lemmata.numerics.primitives.functions import FUNCTIONS
from lemmata.numerics.primitives.record import Array, Calculator

_CONSTANTS = {"pi": math.pi, "E": math.e, "inf": math.inf}
_OPERATORS: dict[str, Callable[..., Array]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "neg": operator.neg,
    "/": lambda a, b: a / (b + 0.0),  # Adding 0.0 turns −0.0 into 0.0.
}
_RELATIONS = {"<": operator.lt, "<=": operator.le, "==": operator.eq}
# Those of torch.special that are as accurate as scipy's. The others are computed by scipy, on the host.
_ON_DEVICE = frozenset({"erf", "erfc", "gammaln", "ndtri"})


class Functions:
    """An array namespace on one device, with the operations of the language."""

    def __init__(self, xp: Any, device: Any = "cpu") -> None:
        self.xp, self.device = xp, device
        self.calculate: Calculator[Array] = Calculator(self.apply, self.constant)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.xp, name)

    def constant(self, value: Fraction | str) -> Array:
        try:
            rounded = _CONSTANTS[value] if isinstance(value, str) else float(value)
        except OverflowError:
            rounded = math.inf if Fraction(value) > 0 else -math.inf
        return self.xp.full((), rounded, dtype=self.xp.float64, device=self.device)

    def special(self, name: str, *args: Array) -> Array:
        if isinstance(args[0], np.ndarray | np.generic):
            import scipy.special

            return getattr(scipy.special, name)(*args)
        if name in _ON_DEVICE:
            return getattr(self.xp.special, name)(*args)
        return self.xp.asarray(self.special(name, *[x.detach().cpu().numpy() for x in args]), device=self.device)

    def apply(self, op: str, *args: Array) -> Array:
        xp, a, b = self.xp, args[0], args[-1]
        if op in _OPERATORS:
            return _OPERATORS[op](*args)
        if op in _RELATIONS:
            return xp.where(xp.isnan(a) | xp.isnan(b), math.nan, xp.astype(_RELATIONS[op](a, b), xp.float64))
        match op:
            case "^":  # IEEE's pow makes 1 of nan⁰ and of 1^nan.
                return xp.where(xp.isnan(a) | xp.isnan(b), math.nan, (a + 0.0) ** b)
            case "select":
                return xp.where(xp.isnan(a), math.nan, xp.where(a != 0, args[1], b))
            case "max" | "min":
                return getattr(xp, f"{op}imum")(a, b)
        return self.function(op, *args)

    def function(self, name: str, *args: Array) -> Array:
        record = FUNCTIONS[name]
        if isinstance(record.array, str):  # The standard's functions are nan outside their domains.
            return getattr(self.xp, record.array)(*args)
        assert record.array
        if not record.domain:
            return record.array(self, *args)
        inside = self.calculate(record.domain, record.named(args)) == 1
        return self.xp.where(inside, record.array(self, *[self.xp.where(inside, x, math.nan) for x in args]), math.nan)

    def slope(self, name: str, place: int, value: Array, args: Sequence[Array], guess: Array = None) -> Array:
        """By one argument. Where the record has no formula it is `guess`, or else comes from differences."""
        record = FUNCTIONS[name]
        if formula := (record.array_derivative or record.derivative)[place]:
            return self.calculate(formula, record.named(args) | {"value": value})
        if guess is not None:
            return guess
        x = args[place]
        step = self.calculate(record.room, {"x": x}) / 4096
        at = {k: self.apply(name, *args[:place], x + k * step, *args[place + 1 :]) for k in (-2, -1, 1, 2)}
        return (8 * (at[1] - at[-1]) - (at[2] - at[-2])) / (12 * step)


ON_NUMPY = Functions(np)
