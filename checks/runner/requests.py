"""What a worker may be asked besides a claim or a cross-check. Making one loads nothing heavy."""

from typing import Any, NamedTuple


class Verification(NamedTuple):
    name: str
    certificate: Any


class Typed(NamedTuple):
    """A claim as it was typed, which the worker reads itself."""

    holds: str
    for_: list[str]
    given: list[str]
    let: list[str]
