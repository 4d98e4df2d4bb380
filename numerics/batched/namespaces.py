"""The little that numpy and torch code needs in order to share one source."""

from collections.abc import Callable, Sequence
from functools import reduce, wraps
from typing import Any

import numpy as np
from array_api_compat import array_namespace, is_torch_array

from lemmata.numerics.errors import InputError, shorten

# A numpy array or a torch tensor. torch is optional, so its type cannot be named.
Array = Any


def namespace(x: Array) -> Any:
    return array_namespace(x)


def as_doubles(*values: Any) -> tuple[list[Array], Any]:
    """The values as float64 arrays of one library on one device, and the dtype that a result should have.

    That is float32 if every floating array is; Python numbers, lists and integer arrays have no say in it.
    """
    tensors = [value for value in values if is_torch_array(value)]
    # As in torch itself, a lone number on the CPU may meet tensors on any device.
    devices = {x.device for x in tensors if x.ndim or x.device.type != "cpu"} or {x.device for x in tensors}
    if len(devices) > 1:
        raise InputError(f"the tensors are on different devices: {', '.join(sorted(map(str, devices)))}")
    xp, device = (namespace(tensors[0]), devices.pop()) if tensors else (namespace(np.empty(0)), "cpu")
    kinds = {str(value.dtype).removeprefix("torch.") for value in values if hasattr(value, "dtype")}
    floating = {kind for kind in kinds if "float" in kind or "complex" in kind}
    if unsupported := floating - {"float32", "float64"}:
        raise InputError(f"arrays must hold float64, float32 or integers, not {min(unsupported)}")
    arrays = [
        value.to(device, xp.float64) if is_torch_array(value) else xp.asarray(_numbers(value), device=device)
        for value in values
    ]
    return arrays, xp.float32 if floating == {"float32"} else xp.float64


def in_double(function: Callable[..., Array]) -> Callable[..., Array]:
    """Work in float64 and round once, so that a float32 result is as good as float32 can be."""

    @wraps(function)
    def converted(*args: Any, **named: Any) -> Array:
        arrays, dtype = as_doubles(*args, *named.values())
        with np.errstate(all="ignore"):
            return cast(function(*arrays[: len(args)], **dict(zip(named, arrays[len(args) :]))), dtype)

    return converted


def cast(x: Array, dtype: Any) -> Array:
    return x.to(dtype) if is_torch_array(x) else np.asarray(x, dtype=dtype)


def like(x: Array, values: Any) -> Array:
    """Numbers from the host, as float64 on the device of x."""
    return namespace(x).asarray(np.array(values, dtype=np.float64), device=x.device)


def to_numpy(x: Array) -> np.ndarray:
    return x.detach().cpu().numpy() if is_torch_array(x) else np.asarray(x)


def detached(x: Array) -> Array:
    """The same values, which autograd treats as constants."""
    return x.detach() if is_torch_array(x) else x


def common_shape(*shapes: Sequence[int]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*map(tuple, shapes))
    except ValueError:
        raise InputError(f"the batch shapes {', '.join(str(tuple(s)) for s in shapes)} do not broadcast") from None


def polynomial(x: Array, coefficients: Sequence[float]) -> Array:
    """Horner's rule; the constant term comes first."""
    return reduce(lambda total, coefficient: total * x + coefficient, reversed(coefficients))


def _numbers(value: Any) -> np.ndarray:
    try:
        if value is None:  # numpy would read it as nan.
            raise TypeError
        return np.require(value, np.float64, ["C", "W", "E"])
    except (TypeError, ValueError):
        raise InputError(f"{shorten(repr(value), 40)} is not a number or an array of numbers") from None
