"""What a worker may be asked besides a Claim. Making one loads nothing heavy."""

from collections.abc import Sequence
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
    have: Sequence[str] = ()


class Lent(NamedTuple):
    """What became of a claim that another names, under `using` or else under `proof`. `text` is as it was named."""

    text: str
    verdict: str
    certificate: dict[str, Any] | None
    is_asked_for: bool


class WithLemmas(NamedTuple):
    claim: Any
    lemmas: Sequence[Lent]
