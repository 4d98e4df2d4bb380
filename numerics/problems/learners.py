"""The posterior of a problem's learner on a chunk of count matrices: exactly, and as balls."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

import numpy as np
from flint import arb, ctx, fmpq

from lemmata.numerics.exact import terms
from lemmata.numerics.exact.coprime import CoprimeBase
from lemmata.numerics.exact.terms import ONE, ZERO, Real
from lemmata.numerics.problems.float_balls import ROUNDING, UNDERFLOW, FloatBalls
from lemmata.numerics.problems.powers import CountProduct, successive_powers
from lemmata.numerics.problems.problem import Problem


class Posteriors(Protocol):
    """One law on the hypotheses for each row of a chunk."""

    def positive(self, hypothesis: int) -> np.ndarray:
        """The rows that can draw it."""

    def floats(self, hypothesis: int, rows: np.ndarray) -> FloatBalls: ...

    def balls(self, hypothesis: int, rows: np.ndarray) -> np.ndarray: ...

    def exact(self, row: int) -> Sequence[Real]: ...


class Learner:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.tables = [problem._on_cells(table) for table in problem._hypotheses]
        self.precision = ctx.prec

    def posteriors(self, counts: np.ndarray) -> Posteriors:
        if self.problem._kind == "gibbs":
            return _Gibbs(self, counts)
        if self.problem._kind != "erm":
            return _FewLaws([self.problem._tabled_posterior(row) for row in counts.tolist()], np.arange(len(counts)))
        winners = self._most_likely(counts)
        packed = np.ascontiguousarray(np.packbits(winners, axis=1))
        keys = packed[:, 0] if packed.shape[1] == 1 else packed.view(f"V{packed.shape[1]}").ravel()
        _, first, which = np.unique(keys, return_index=True, return_inverse=True)
        shares = [(row, fmpq(1, sum(row))) for row in winners[first].tolist()]
        return _FewLaws([[share if won else ZERO for won in row] for row, share in shares], which)

    def likelihood(self, hypothesis: int, counts: Sequence[int]) -> fmpq:
        product = ONE
        for entry, count in zip(self.tables[hypothesis], counts):
            if count:
                product *= entry**count
        return product

    @cached_property
    def tempered(self) -> list[CountProduct]:
        """Each hypothesis's likelihood to the power gamma."""
        gamma = self.problem._gamma
        with ctx.workprec(self.precision + 128 + gamma.height_bits()):
            bases = [[arb(entry) ** arb(gamma) for entry in table] for table in self.tables]
            return [CountProduct([successive_powers(base, self.problem.n) for base in table]) for table in bases]

    @cached_property
    def _logs(self) -> np.ndarray:
        with ctx.workprec(128 + max(entry.height_bits() for table in self.tables for entry in table)):
            return np.array([[float(arb(entry).log()) for entry in table] for table in self.tables])

    @cached_property
    def _exponents(self) -> np.ndarray:
        """[hypothesis, cell, base] over coprime bases: two likelihoods are equal exactly when their exponents are."""
        integers = CoprimeBase()
        for _ in range(2):  # The first pass settles the bases.
            factored = [[(integers.factor(entry.p), integers.factor(entry.q)) for entry in row] for row in self.tables]
        bases = [int(base) for base in integers.bases]
        exponents = [[[up.get(b, 0) - down.get(b, 0) for b in bases] for up, down in row] for row in factored]
        return np.array(exponents, dtype=np.int64)

    def _most_likely(self, counts: np.ndarray) -> np.ndarray:
        """Floats set aside the hypotheses that certainly lose; the rest is exact."""
        scores = counts.astype(float) @ self._logs.T
        # No term is positive, so in any order of summation the error is at most this fraction of the score.
        margin = 4 * ROUNDING * (counts.shape[1] + 4)
        leader, top = scores.argmax(axis=1), scores.max(axis=1, keepdims=True)
        winners = scores * (1 - margin) + UNDERFLOW >= top * (1 + margin)
        close = np.flatnonzero(winners.sum(axis=1) > 1)
        unequal = np.zeros(len(counts), dtype=bool)
        for lead in np.unique(leader[close]):
            led = close[leader[close] == lead]
            for rival in np.flatnonzero(winners[led].any(axis=0)):
                rows = led[winners[led, rival]]
                unequal[rows] |= (counts[rows] @ (self._exponents[rival] - self._exponents[lead])).any(axis=1)
        for row in np.flatnonzero(unequal):
            rivals = np.flatnonzero(winners[row]).tolist()
            exact = [self.likelihood(rival, counts[row].tolist()) for rival in rivals]
            winners[row, rivals] = [value == max(exact) for value in exact]
        return winners


class _FewLaws:
    """Row i has the rational law laws[which[i]]."""

    def __init__(self, laws: Sequence[Sequence[fmpq]], which: np.ndarray) -> None:
        self.laws, self.which = laws, which

    def positive(self, hypothesis: int) -> np.ndarray:
        return np.flatnonzero(np.array([bool(law[hypothesis]) for law in self.laws])[self.which])

    def floats(self, hypothesis: int, rows: np.ndarray) -> FloatBalls:
        return FloatBalls.around([arb(law[hypothesis]) for law in self.laws])[self.which[rows]]

    def balls(self, hypothesis: int, rows: np.ndarray) -> np.ndarray:
        return np.array([arb(law[hypothesis]) for law in self.laws], dtype=object)[self.which[rows]]

    def exact(self, row: int) -> Sequence[Real]:
        return self.laws[self.which[row]]


class _Gibbs:
    def __init__(self, learner: Learner, counts: np.ndarray) -> None:
        self.learner, self.counts = learner, counts
        self.rows_of_balls: np.ndarray | None = None
        self.laws_as_balls: list[np.ndarray] = []

    def positive(self, hypothesis: int) -> np.ndarray:
        return np.arange(len(self.counts))

    def floats(self, hypothesis: int, rows: np.ndarray) -> FloatBalls:
        tables = self.learner.tempered
        mid = self._float_laws[hypothesis, rows]
        return FloatBalls(mid, mid * (3 * tables[0].relative_error + 2 * ROUNDING * (len(tables) + 2)) + UNDERFLOW)

    def balls(self, hypothesis: int, rows: np.ndarray) -> np.ndarray:
        if self.rows_of_balls is None or not np.array_equal(rows, self.rows_of_balls):
            weights = [table.balls(self.counts[rows]) for table in self.learner.tempered]
            total = sum(weights[1:], weights[0])
            self.rows_of_balls, self.laws_as_balls = rows, [weight / total for weight in weights]
        return self.laws_as_balls[hypothesis]

    def exact(self, row: int) -> Sequence[Real]:
        counts, gamma = self.counts[row].tolist(), self.learner.problem._gamma
        weights = [terms.power(self.learner.likelihood(j, counts), gamma) for j in range(len(self.learner.tables))]
        total = terms.total([ZERO, *weights])
        return [terms.divide(weight, total) for weight in weights]

    @cached_property
    def _float_laws(self) -> np.ndarray:
        mantissas, exponents = map(
            np.array, zip(*[table.scaled_floats(self.counts) for table in self.learner.tempered])
        )
        weights = np.ldexp(mantissas, np.maximum(exponents - exponents.max(axis=0), -2_000))
        return weights / weights.sum(axis=0)
