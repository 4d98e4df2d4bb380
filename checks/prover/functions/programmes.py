"""Which of some columns add up to a target, with weights that are not negative, at each of several samples."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from lemmata.checks.prover.information.programme import dual_simplex

Support = frozenset[int]
# A set with more facts than this may hold a smaller one, which makes a shorter proof.
_FEW = 3


class Programmes:
    """`tableau` gives the columns at a sample, with the target last. One that does not apply there is 0."""

    def __init__(self, tableau: Callable[[int], NDArray[np.float64]], samples: int, costs: Sequence[float]) -> None:
        self._tableau, self.samples, self.costs = tableau, range(samples), np.array(costs, dtype=float)
        self._scaled, self.support = cache(self._with_unit_columns), cache(self._support)

    def _with_unit_columns(self, sample: int) -> NDArray[np.float64]:
        found = np.nan_to_num(self._tableau(sample), posinf=0, neginf=0)
        sizes = np.linalg.norm(found, axis=0)
        return np.asarray(found / np.where(sizes > 1e-12, sizes, np.inf))

    def _support(self, sample: int, allowed: Support) -> Support | None:
        columns = sorted(allowed)
        tableau = self._scaled(sample)[:, [*columns, -1]]
        tableau = tableau[np.abs(tableau).max(axis=1) > 0]
        found = dual_simplex(tableau, self.costs[columns]) if len(tableau) else []
        return None if found is None else frozenset(columns[place] for place in found)

    def serves(self, allowed: Support) -> bool:
        return all(self.support(sample, allowed) is not None for sample in reversed(self.samples))

    def used(self, allowed: Support) -> Support:
        return frozenset().union(*[self.support(sample, allowed) or () for sample in self.samples])

    def without(self, allowed: Support, order: Iterable[int]) -> Support:
        """Each column in turn is left out if the others serve."""
        for column in order:
            if self.serves(allowed - {column}):
                allowed -= {column}
        return allowed

    def common(self, facts: Support, others: Support) -> Iterator[Support]:
        """Small sets that serve at every sample, if all do. The cheapest ones often differ between samples."""
        first = self.support(0, facts | others) or frozenset()
        if len(first & facts) <= _FEW and self.serves(first):
            yield first
        used = sorted(self.used(facts | others) & facts)
        for order in (used, used[::-1]):
            fewest = self.used(self.without(frozenset(used) | others, order))
            yield self.without(fewest, sorted(fewest & others, reverse=True))
