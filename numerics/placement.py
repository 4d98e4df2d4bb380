"""Where arrays live. A device of None means numpy; any other names a torch device."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

import numpy as np
from array_api_compat import is_torch_array

from lemmata.numerics.batched.devices import resolve_device
from lemmata.numerics.batched.namespaces import Array, namespace
from lemmata.numerics.errors import InputError

_HOST_BYTES = 2**28


def require(extra: str, purpose: str, *modules: str) -> None:
    for module in modules:
        if find_spec(module) is None:
            raise InputError(
                f'{purpose} needs {module}, which is not installed; in lemmata\'s folder, run pip install ".[{extra}]"'
            )


def array_device(name: str) -> str | None:
    """Where `--device name` puts code that has both forms: on the CPU, numpy is the faster, and needs no torch."""
    return "cuda" if resolve_device(name) == "cuda" else None


def placed(values: Any, device: Any) -> Array:
    """Host values on a device, with numpy's choice of dtype."""
    if device is None:
        return np.asarray(values)
    import torch

    return torch.from_numpy(np.require(values, requirements=["C", "W"])).to(device)


def device_of(x: Array) -> Any:
    return x.device if is_torch_array(x) else None


def beside(x: Array, values: Any) -> Array:
    return placed(values, device_of(x))


def library(x: Array) -> Any:
    """The array API namespace of x. numpy is its own, which saves a wrapper in inner loops."""
    return np if isinstance(x, np.ndarray | np.generic) else namespace(x)


def working_bytes(device: Any) -> int:
    """How much one chunk of work may hold. It depends on the card and not on its load, so that results repeat."""
    if not str(device).startswith("cuda"):
        return _HOST_BYTES
    import torch

    return torch.cuda.get_device_properties(device).total_memory // 4


@contextmanager
def full_precision(device: Any) -> Iterator[None]:
    """On a GPU, turn off TF32, which rounds the factors of a float32 product to 10 bits."""
    if not str(device).startswith("cuda"):
        yield
        return
    import torch

    switches = torch.backends.cuda.matmul, torch.backends.cudnn
    before = [switch.allow_tf32 for switch in switches]
    try:
        for switch in switches:
            switch.allow_tf32 = False
        yield
    finally:
        for switch, allowed in zip(switches, before):
            switch.allow_tf32 = allowed
