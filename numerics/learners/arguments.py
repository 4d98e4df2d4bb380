"""Checks on what a user passes to a learner."""

import math
import numbers
from typing import Any

import numpy as np
from array_api_compat import is_torch_array

from lemmata.numerics.batched.namespaces import Array, cast
from lemmata.numerics.errors import InputError, shorten
from lemmata.numerics.placement import library

LARGEST_FEATURE = 1e30


def number(value: Any, name: str, *, may_be_zero: bool = False) -> float:
    real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not real or not (0 < value < math.inf or (may_be_zero and value == 0)):
        wanted = "at least 0" if may_be_zero else "above 0"
        raise InputError(f"{name} must be a finite number that is {wanted}, not {shorten(repr(value), 40)}")
    return float(value)


def penalty(C: Any) -> float:
    if not 1e-30 <= number(C, "C") <= 1e30:
        raise InputError(f"C must be from 1e-30 to 1e30, not {C:g}")
    return float(C)


def whole(value: Any, name: str, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {shorten(repr(value), 40)}")
    return int(value)


def features(values: Any, name: str, layouts: dict[int, str]) -> Array:
    """Finite float64 numbers, where they were. `layouts` describes each number of axes that is allowed."""
    if is_torch_array(values):
        x, real = values.detach(), not values.is_complex()
    else:
        try:
            x = np.asarray(values)
            x = x.astype(np.float64) if x.dtype == object else x
            real = x.dtype.kind in "biuf"
        except (TypeError, ValueError):
            real = False
    if not real:
        raise InputError(f"{name} must be a dense array of real numbers, not {shorten(repr(values), 60)}")
    if x.ndim not in layouts or not math.prod(x.shape):
        raise InputError(
            f"{name} has the shape {tuple(x.shape)}, but must be {' or '.join(layouts.values())}, not empty"
        )
    xp = library(x)
    x = cast(x, xp.float64)
    if not -LARGEST_FEATURE <= float(xp.min(x)) <= float(xp.max(x)) <= LARGEST_FEATURE:
        place = tuple(int(axis[0]) for axis in xp.nonzero(~(xp.abs(x) <= LARGEST_FEATURE)))
        raise InputError(f"{name}{list(place)} is {float(x[place])}, not a number within ±{LARGEST_FEATURE:g}")
    return x


def encoded(values: np.ndarray, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The distinct labels in order, and the place of each value among them."""
    if values.dtype.kind in "fc" and not (np.isfinite(values) & (values == np.round(values.real))).all():
        raise InputError(f"{name} must hold class labels, but has fractions or nan")
    try:
        classes, codes = np.unique(values, return_inverse=True)
    except TypeError:
        raise InputError(f"{name} mixes labels of different types, or has missing ones") from None
    if len(classes) < 2:
        raise InputError(f"{name} has only one class")
    return classes, codes.reshape(values.shape)
