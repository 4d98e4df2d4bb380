"""Products over the cells of a factor that depends on the cell's count, such as a sample's probability."""

from functools import cached_property
from itertools import accumulate, repeat
from operator import mul

import numpy as np
from flint import arb

from lemmata.numerics.placement import Array, beside, library
from lemmata.numerics.problems.float_balls import ROUNDING


class CountProduct:
    """factors[cell][count] are positive balls with at least 80 accurate bits."""

    def __init__(self, factors: list[list[arb]]) -> None:
        self.factors = np.array(factors, dtype=object)
        # Each float factor is within one unit in the last place, and each product rounds once.
        self.relative_error = 4 * ROUNDING * len(factors)

    def balls(self, counts: np.ndarray) -> np.ndarray:
        product = self.factors[0][counts[:, 0]]
        for cell in range(1, len(self.factors)):
            product = product * self.factors[cell][counts[:, cell]]
        return product

    def scaled_floats(self, counts: Array) -> tuple[Array, Array]:
        """Mantissas in [1/2, 1) and binary exponents, since the product may be far below the range of a float."""
        xp = library(counts)
        mantissas, exponents = (beside(counts, part) for part in self._split)
        mantissa, exponent = xp.ones_like(counts[:, 0], dtype=xp.float64), xp.zeros_like(counts[:, 0])
        for cell in range(len(self.factors)):
            mantissa, shift = xp.frexp(mantissa * mantissas[cell][counts[:, cell]])
            exponent += exponents[cell][counts[:, cell]] + shift
        return mantissa, exponent

    @cached_property
    def _split(self) -> tuple[np.ndarray, np.ndarray]:
        mantissas, exponents = np.empty(self.factors.shape), np.empty(self.factors.shape, dtype=np.int64)
        for place, factor in np.ndenumerate(self.factors):
            assert factor.rel_accuracy_bits() >= 80
            mantissa, exponent = map(int, factor.mid().man_exp())
            bits = mantissa.bit_length()
            mantissas[place], exponents[place] = mantissa / 2**bits, exponent + bits
        return mantissas, exponents


def successive_powers(base: arb, n: int) -> list[arb]:
    return list(accumulate(repeat(base, n), mul, initial=arb(1)))
