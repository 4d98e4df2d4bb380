"""The cheapest way to write a vector as a sum of others with multipliers that are not negative.

These programmes are small, and a dense simplex solves most in less time than SciPy's solver takes to import.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray

from lemmata.numerics.effort import METER

Vector = Mapping[Hashable, fmpq | int]
_TOLERANCE = 1e-9
_PIVOTS_FOR_A_ROW = 40


class Programme:
    def __init__(self, vectors: Sequence[Vector]) -> None:
        self._vectors = vectors
        self._rows = {key: row for row, key in enumerate({key: None for vector in vectors for key in vector})}
        METER.spend(2 * len(vectors))
        self._matrix = np.zeros((len(self._rows), len(vectors)))
        for column, vector in enumerate(vectors):
            for key, value in vector.items():
                self._matrix[self._rows[key], column] = float(value)

    def cheapest(self, target: Vector, costs: Mapping[int, float]) -> dict[int, fmpq] | None:
        """Exact multipliers, by the vector's place. Only those with a cost, which must be positive, are used."""
        if not self._rows.keys() >= {key for key, value in target.items() if value}:
            return None
        columns = list(costs)
        right = np.array([float(target.get(key, 0)) for key in self._rows])
        tableau = np.column_stack([self._matrix[:, columns], right / (np.abs(right).max(initial=0) or 1)])
        support = dual_simplex(tableau, np.array(list(costs.values())))
        return None if support is None else self._exactly([columns[place] for place in support], target)

    def _exactly(self, support: list[int], target: Vector) -> dict[int, fmpq] | None:
        vectors = [*[self._vectors[place] for place in support], target]
        keys = list({key: None for vector in vectors for key in vector})
        entries = [vector.get(key, 0) for key in keys for vector in vectors]
        reduced, rank = fmpq_mat(len(keys), len(vectors), entries).rref()
        if rank != len(support) or any(reduced[row, row] != 1 or reduced[row, rank] < 0 for row in range(rank)):
            return None
        return {place: reduced[row, rank] for row, place in enumerate(support) if reduced[row, rank]}


def dual_simplex(tableau: NDArray[np.float64], costs: NDArray[np.float64]) -> list[int] | None:
    """The columns that an optimal solution uses. The last column is the right side.

    Positive costs make the empty basis dual feasible, so there is no first phase.
    """
    # Ties are the rule here, and would let the pivots cycle.
    costs = costs * (1 + 1e-4 * (np.arange(len(costs)) * 0.6180339887 % 1))
    basis, right = np.full(len(tableau), -1), tableau[:, -1]
    for _ in range(_PIVOTS_FOR_A_ROW * len(tableau) + 1):
        METER.spend(20 + tableau.size / 1000)
        errors = np.where(basis < 0, np.abs(right), -right)
        if not (wrong := np.flatnonzero(errors > _TOLERANCE)).size:
            return [int(column) for column in basis[(basis >= 0) & (right > _TOLERANCE)]]
        row = wrong[np.argmax(errors[wrong] / np.linalg.norm(tableau[wrong], axis=1))]
        slopes = tableau[row, :-1] * np.sign(right[row])
        if not (usable := np.flatnonzero(slopes > 100 * _TOLERANCE)).size:
            return None
        column = basis[row] = usable[np.argmin(costs[usable] / slopes[usable])]
        pivot = tableau[row] / tableau[row, column]
        costs = costs - costs[column] * pivot[:-1]
        changed = np.flatnonzero(np.abs(tableau[:, column]) > _TOLERANCE / 1000)
        tableau[changed] -= np.outer(tableau[changed, column], pivot)
        tableau[row] = pivot
    return None
