"""A float and an estimate of its error, packed as the two parts of a complex number."""

import numpy as np

EPSILON = 2.0**-52
TINY = 1e-305


def pack(value: np.ndarray | float, error: np.ndarray | float) -> np.ndarray:
    packed = np.empty(np.broadcast(value, error).shape, dtype=complex)
    packed.real, packed.imag = value, error
    return packed


def measured_laws(values: np.ndarray, axes: int) -> np.ndarray:
    """Distributions on the last axes. An entry of 1.0 beside a tiny one has been rounded."""
    shared = np.count_nonzero(values, axis=tuple(range(-axes, 0)), keepdims=True) > 1
    return pack(values, EPSILON * values * shared + TINY * (shared & (values > 0)))


def measured(values: np.ndarray) -> np.ndarray:
    """Floats that stand for nearby exact numbers. Small integers and infinities stand for themselves."""
    exact = (values == np.rint(values)) & ((np.abs(values) <= 2.0**53) | np.isinf(values))
    return pack(values, np.where(exact, 0, EPSILON * np.abs(values) + TINY))
