"""What every part of the kernel shares: its refusals, and its caches."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])
_CACHES: list[Any] = []


class Rejected(Exception):
    """A step does not follow, or is beyond what the kernel handles. Either way nothing is concluded."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Rejected(otherwise)


def cached(function: _Function) -> _Function:
    """Cache a pure function until `forget`."""
    _CACHES.append(cache(function))
    return cast(_Function, _CACHES[-1])


def forget() -> None:
    for function in _CACHES:
        function.cache_clear()
