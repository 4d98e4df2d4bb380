"""The count matrices of a sample, as rows of counts over the cells of positive probability."""

import math
from collections.abc import Iterator

import numpy as np

from lemmata.numerics.placement import Array, library, placed


def how_many(n: int, cells: int) -> int:
    return math.comb(n + cells - 1, min(n, cells - 1))


def in_chunks(n: int, cells: int, rows: int, device: str | None = None) -> Iterator[Array]:
    """Every way to put n draws into the cells, once, in arrays of at most `rows` rows that are made on the device."""
    # at_most[k][m] is the number of ways to fill k + 1 cells with at most m draws.
    at_most = [np.arange(1, n + 2, dtype=np.int64)]
    for _ in range(cells - 2):
        at_most.append(np.cumsum(at_most[-1]))
    tables, total = [placed(table, device) for table in at_most], how_many(n, cells)
    xp = library(tables[0])
    for start in range(0, total, rows):
        rank = xp.arange(start, min(start + rows, total), dtype=xp.int64, device=device)
        chunk = xp.empty((cells, len(rank)), dtype=xp.int64, device=device)
        left = xp.full_like(rank, n)
        for cell in range(cells - 1):
            table = tables[cells - 2 - cell]
            later = xp.searchsorted(table, rank, side="right")
            rank = rank - xp.where(later > 0, table[later - 1], 0)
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
