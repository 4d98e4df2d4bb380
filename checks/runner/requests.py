"""What a worker may be asked besides a claim or a cross-check. Making one loads nothing heavy."""

from importlib import import_module
from typing import Any, NamedTuple

from lemmata.checks.results import Result


class Verification(NamedTuple):
    name: str
    certificate: Any


class Task(NamedTuple):
    """A function of `lemmata.checks` that takes an argument and a time limit. Only the worker imports it."""

    module: str
    function: str
    argument: Any

    def run(self, seconds: float) -> Result:
        return getattr(import_module(f"lemmata.checks.{self.module}"), self.function)(self.argument, seconds)


class Typed(NamedTuple):
    """A claim as it was typed, which the worker reads itself."""

    holds: str
    for_: list[str]
    given: list[str]
    let: list[str]
