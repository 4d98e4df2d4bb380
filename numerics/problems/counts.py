"""The count matrices of a sample, as rows of counts over the cells of positive probability."""

import math
from collections.abc import Iterator

import numpy as np


def how_many(n: int, cells: int) -> int:
    return math.comb(n + cells - 1, min(n, cells - 1))


def in_chunks(n: int, cells: int, rows: int) -> Iterator[np.ndarray]:
    """Every way to put n draws into the cells, once, in arrays of at most `rows` rows."""
    # at_most[k][m] is the number of ways to fill k + 1 cells with at most m draws.
    at_most = [np.arange(1, n + 2, dtype=np.int64)]
    for _ in range(cells - 2):
        at_most.append(np.cumsum(at_most[-1]))
    total = how_many(n, cells)
    for start in range(0, total, rows):
        rank = np.arange(start, min(start + rows, total), dtype=np.int64)
        chunk = np.empty((cells, len(rank)), dtype=np.int64)
        left = np.full(len(rank), n)
        for cell in range(cells - 1):
            table = at_most[cells - 2 - cell]
            later = np.searchsorted(table, rank, side="right")
            rank = rank - np.where(later > 0, table[later - 1], 0)
            chunk[cell], left = left - later, later
        chunk[-1] = left
        yield chunk.T


def all_counts(n: int, cells: int) -> np.ndarray:
    return next(in_chunks(n, cells, how_many(n, cells)))


def sequences_with(counts: list[int]) -> int:
    """The multinomial coefficient."""
    result, drawn = 1, 0
    for count in counts:
        drawn += count
        result *= math.comb(drawn, count)
    return result
