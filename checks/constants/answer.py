"""What `best` is asked, and what it answers. Neither loads anything heavy."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

from lemmata.checks.results import Result


class Question(NamedTuple):
    """All in the claim language, or in LaTeX."""

    formula: str
    for_: tuple[str, ...] = ()
    given: tuple[str, ...] = ()
    let: tuple[str, ...] = ()
    constant: str | None = None
    digits: int = 10
    maximise: bool = False
    name: str | None = None


@dataclass(frozen=True, kw_only=True)
class Best(Result):
    """A best constant, and the verdict on the claim with it. docs/constants.md describes each field."""

    constant: str | None = None
    direction: str | None = None
    edge: bool | None = None
    value: str | None = None
    low: str | None = None
    high: str | None = None
    uncertain: str | None = None
    estimate: str | None = None
    exact: str | None = None
    guess: bool | None = None
    proved_at: str | None = None
    fails_at: str | None = None
    optimiser: str | None = None

    @property
    def is_upper(self) -> bool:
        """Whether it is the values just above it that fail."""
        return self.direction in ("largest", "upper edge")

    @classmethod
    def of(cls, result: Result, **facts: Any) -> Best:
        return cls(**(vars(result) | facts))
