"""What the interpreter computes with.

Data is an array whose first three axes run over a batch of instances, the samples S of a learning problem (or
the outcomes of a law), and its hypotheses h. An axis that nothing depends on has length 1. The axes after those are
the value's own shape.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Protocol, TypeAlias

import numpy as np

from lemmata.numerics.core.expressions import Bound, Expr

Data: TypeAlias = np.ndarray
CONTEXT = 3


@dataclass(frozen=True, slots=True)
class Value:
    data: Data
    # The last axis runs over count matrices, and each entry stands for all the sequences with those counts.
    sequences: bool = False
    # The number, if it is a short rational that the formula alone gives. A range or a subscript then costs nothing.
    known: Fraction | int | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.data.shape[CONTEXT:])

    @property
    def flat(self) -> Data:
        """All its entries along one last axis."""
        return self.data.reshape(*self.data.shape[:CONTEXT], math.prod(self.shape))

    def describe(self) -> str:
        if self.sequences:
            return "an array over sample sequences"
        return f"an array of size {'×'.join(map(str, self.shape))}" if self.shape else "a number"


@dataclass(frozen=True, slots=True)
class Evaluator:
    """The interpreter at one place in a formula: the value of an expression there, and the same further in."""

    value: Callable[[Expr], Value]
    binding: Callable[[Mapping[Bound, Value]], Evaluator]


def with_rank(data: Data, rank: int) -> Data:
    """Pad with axes of length 1 at the end, so that a number meets every entry of an array."""
    missing = CONTEXT + rank - data.ndim
    return data.reshape(*data.shape, *(1,) * missing) if missing else data


class Arithmetic(Protocol):
    """Entrywise operations. What is undefined is marked in its entry and never raised; a condition is 1 or 0."""

    # The part of the user's formula that is being evaluated, for messages.
    place: Callable[[], str] = str
    # Whether it only guides a search, which allows shortcuts that lose the reason for a failure.
    approximate: bool = False
    # The namespace of its arrays, and whether their entries can be read without waiting for a device.
    xp: Any = np
    on_host: bool = True

    def constant(self, value: Fraction | str) -> Data:
        """A rational, "pi", "E" or "inf"."""

    def integers(self, values: np.ndarray) -> Data: ...

    def apply(self, op: str, *args: Data) -> Data: ...

    def reduce(self, op: str, data: Data) -> Data:
        """+, *, max, min or argmax along the last axis."""

    def as_integers(self, data: Data) -> tuple[np.ndarray, np.ndarray]:
        """The entries as int64, and which of them really are integers."""

    def decided(self, condition: Data) -> bool | None:
        """The truth value, if every entry certainly has the same one."""

    def undefined(self, reason: str) -> Data: ...

    def unknown(self, reason: str) -> Data:
        return self.undefined(reason)

    def require(self, condition: Data, value: Data, reason: str) -> Data:
        """`value`, or undefined where the condition fails."""

    def solve(self, kind: str, name: str, function: Callable[[Data], Data], low: Data, high: Data) -> Data:
        """An infimum, a supremum or a root. Here and below, `name` is that of the function's variable."""

    def integral(self, name: str, function: Callable[[Data], Data], low: Data, high: Data) -> Data:
        """The ends may be infinite, equal or reversed. It must converge absolutely."""
        return self.unknown("an integral is not computed here")

    def series(self, name: str, function: Callable[[Data], Data], first: Data) -> Data:
        """The limit of the partial sums over the integers from `first` on."""
        return self.unknown("a series is not computed here")

    def limit(self, name: str, function: Callable[[Data], Data], point: Data, side: int) -> Data:
        """`side` is 1 from above, −1 from below, or 0 for both. The point may be infinite."""
        return self.unknown("a limit is not computed here")

    def derivative(self, name: str, function: Callable[[Data], Data], point: Data) -> Data:
        return self.unknown("a derivative is not computed here")

    def augustin(self, order: Data, weights: Data, channel: Data) -> Data: ...


class Space(Protocol):
    """The samples and hypotheses of a batch of learning problems of one shape."""

    n: int
    joint: Data
    hypotheses: Data
    counts: Data
    posterior: Data

    def sum_over_samples(self, x: Data, with_hypothesis: bool) -> Data:
        """Σ_S p(S)·x, or Σ_S p(S)·p(h|S)·x. Entries of probability zero are never looked at."""

    def over_draws(self, op: str, table: Data) -> Data:
        """The sum (+) or product (*) of table[x, y] over the draws of the sample."""

    def by_sample(self, x: Data) -> Data:
        """The sample axis moved to the end."""

    def weigh_sequences(self, x: Data) -> Data:
        """Each entry times the number of sequences that it stands for."""

    def reduce_sequences(self, op: str, x: Data) -> Data: ...
