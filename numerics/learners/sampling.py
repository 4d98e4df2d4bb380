"""Seeded draws of samples, as count matrices, and of hypotheses."""

from typing import Any

import numpy as np
from array_api_compat import is_torch_array

from lemmata.numerics.batched.divergences import is_distribution
from lemmata.numerics.batched.namespaces import Array, as_doubles, cast, namespace
from lemmata.numerics.errors import InputError


class Sampler:
    """A stream of draws, made where the arguments lie. A seed repeats on one library and device, not across them."""

    def __init__(self, seed: int) -> None:
        self._seed = _whole(seed, "the seed")
        self._generators: dict[Any, Any] = {}

    def counts(self, joint: Array, n: int, samples: int) -> Array:
        """The integer counts `[sample, ..., x, y]` of n independent draws from each law `joint[..., x, y]`."""
        (joint,), _ = as_doubles(joint)
        xp = namespace(joint)
        if joint.ndim < 2:
            raise InputError(f"joint must be a table joint[x][y], not an array of shape {tuple(joint.shape)}")
        cells = _law(xp.reshape(joint, (*joint.shape[:-2], -1)), "joint")
        shape = (_whole(samples, "the number of samples"), *cells.shape[:-1])
        left = xp.full(shape, _whole(n, "n"), dtype=xp.float64, device=joint.device)
        columns = []
        # One binomial per cell, whatever n is. The last cell with any mass has a share of exactly 1.
        for cell in range(cells.shape[-1]):
            rest = xp.sum(cells[..., cell:], axis=-1)
            columns.append(
                self._binomial(left, xp.broadcast_to(cells[..., cell] / xp.where(rest > 0, rest, 1.0), shape))
            )
            left = left - columns[-1]
        return cast(xp.reshape(xp.stack(columns, axis=-1), (samples, *joint.shape)), xp.int64)

    def hypotheses(self, posterior: Array) -> Array:
        """One index, counted from 0, from each law `posterior[..., j]`."""
        (posterior,), _ = as_doubles(posterior)
        xp = namespace(posterior)
        totals = xp.cumulative_sum(_law(posterior, "a posterior"), axis=-1)
        return xp.sum(totals <= self._uniform(totals[..., -1:]) * totals[..., -1:], axis=-1)

    def _generator(self, x: Array) -> Any:
        if x.device not in self._generators:
            self._generators[x.device] = (
                namespace(x).Generator(x.device).manual_seed(self._seed)
                if is_torch_array(x)
                else np.random.default_rng(self._seed)
            )
        return self._generators[x.device]

    def _uniform(self, x: Array) -> Array:
        if is_torch_array(x):
            return x.new_empty(x.shape).uniform_(generator=self._generator(x))
        return self._generator(x).random(x.shape)

    def _binomial(self, trials: Array, chance: Array) -> Array:
        if is_torch_array(trials):
            return namespace(trials).binomial(trials, chance.detach(), generator=self._generator(trials))
        return self._generator(trials).binomial(trials.astype(np.int64), chance)


def _law(p: Array, what: str) -> Array:
    if not p.ndim or not namespace(p).all(is_distribution(p)):
        raise InputError(f"{what} must hold probabilities that are not negative and sum to 1")
    return p


def _whole(value: int, what: str) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not 0 <= value < 2**53:
        raise InputError(f"{what} must be a whole number from 0 to 2^53, not {value!r}")
    return int(value)
