"""What a plot shows, as plain numbers."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True)
class Slice:
    """The sides of a relation along one variable. A row of `slacks` is negative where that step fails."""

    variable: str
    x: np.ndarray
    sides: np.ndarray
    slacks: np.ndarray
    operators: tuple[str, ...]
    fixed: str
    is_discrete: bool = False
    is_logarithmic: bool = False
    # The sides are arrays, or random, and the entry with the least slack is shown.
    is_worst_entry: bool = False
    mark: float | None = None


@dataclass(frozen=True)
class Tail:
    """A bound that `quantity` passes with probability at most `level`, and the least constant that does the same."""

    quantity: str
    level: float
    n: tuple[int, ...]
    quantile: tuple[float, ...]
    bound: tuple[float, ...]
    is_random: bool
    tuned: tuple[str, ...]
    problem: str

    def up_to(self, n: int) -> Tail:
        count = self.n.index(n) + 1
        return replace(self, n=self.n[:count], quantile=self.quantile[:count], bound=self.bound[:count])
