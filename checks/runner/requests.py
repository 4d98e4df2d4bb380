"""What a worker may be asked besides a Claim. Making one loads nothing heavy."""

from importlib import import_module
from operator import attrgetter
from typing import Any, NamedTuple

from lemmata.checks.results import Result


class Task(NamedTuple):
    """A call of a function of `lemmata.checks`. Only the worker imports it."""

    module: str
    function: str
    arguments: tuple[Any, ...]

    def run(self) -> Result:
        return attrgetter(self.function)(import_module(f"lemmata.checks.{self.module}"))(*self.arguments)


class Typed(NamedTuple):
    """A claim as it was typed, which the worker reads itself."""

    holds: str
    for_: list[str]
    given: list[str]
    let: list[str]
