"""What an experiment is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from lemmata.checks.experiments.intervals import Estimate
    from lemmata.checks.experiments.tables import Table

# Told what is being counted, how many are done, and how many there are.
Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Cell:
    """A piece of work that any machine can do: `function(*data, **arguments)`.

    The arguments are plain JSON and hold every seed. The data are large, and are sent to a cluster only once.
    """

    function: Callable[..., Any]
    arguments: Mapping[str, Any]
    data: tuple[Any, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Setting:
    folder: Path
    seed: int
    # "cpu" or "cuda".
    device: str
    options: Mapping[str, Any]
    # Gives each cell's place in the list and its value, as they finish.
    execute: Callable[[Sequence[Cell]], Iterator[tuple[int, Any]]]
    progress: Progress

    @property
    def array_device(self) -> str | None:
        """For the learners that have a numpy form."""
        return None if self.device == "cpu" else self.device


@dataclass(frozen=True)
class Finding:
    """A claim, the estimate that decides it, and the words that say how."""

    id: str
    statement: str
    holds: bool
    estimate: Estimate
    reason: str


@dataclass(frozen=True, kw_only=True)
class Outcome:
    data: str
    source: str
    findings: Sequence[Finding]
    # The first is the experiment's own, and is named "table".
    tables: Sequence[Table]
    draw: Callable[[Figure], None]
    # What the options changed in the protocol, or added to it.
    settings: Mapping[str, Any] = field(default_factory=dict)
    warnings: Sequence[str] = ()
