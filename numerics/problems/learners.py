"""The posterior of a problem's learner on a chunk of count matrices: exactly, and as balls."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

import numpy as np
from flint import arb, ctx, fmpq

from lemmata.numerics.batched.namespaces import cast, to_numpy
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.coprime import CoprimeBase
from lemmata.numerics.exact.terms import ONE, ZERO, Real
from lemmata.numerics.placement import Array, beside, library
from lemmata.numerics.problems.float_balls import ROUNDING, UNDERFLOW, FloatBalls, scaled
from lemmata.numerics.problems.powers import CountProduct, successive_powers
from lemmata.numerics.problems.problem import Problem


class Posteriors(Protocol):
    """One law on the hypotheses for each row of a chunk. Rows for floats are on its device, and others on the host."""

    def positive(self, hypothesis: int) -> Array:
        """The rows that can draw it."""

    def floats(self, hypothesis: int, rows: Array) -> FloatBalls: ...

    def balls(self, hypothesis: int, rows: np.ndarray) -> np.ndarray: ...

    def exact(self, row: int) -> Sequence[Real]: ...


class Learner:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.tables = [problem._on_cells(table) for table in problem._hypotheses]
        self.precision = ctx.prec

    def posteriors(self, counts: Array) -> Posteriors:
        if self.problem._kind == "gibbs":
            return _Gibbs(self, counts)
        if self.problem._kind != "erm":
            laws = [self.problem._tabled_posterior(row) for row in to_numpy(counts).tolist()]
            return _FewLaws(laws, beside(counts, np.arange(len(counts))))
        xp, size = library(counts), len(self.tables)
        which, close, candidates = self._leaders(counts)
        winners = self._exact_winners(*map(to_numpy, (counts[close], which[close], candidates)))
        packed = np.ascontiguousarray(np.packbits(winners, axis=1))
        keys = packed[:, 0] if packed.shape[1] == 1 else packed.view(f"V{packed.shape[1]}").ravel()
        _, first, ties = np.unique(keys, return_index=True, return_inverse=True)
        # The laws of the clear winners that occur come first, and then those of the close rows.
        leaders = np.flatnonzero(to_numpy(xp.bincount(which, minlength=size)))
        which = beside(counts, np.searchsorted(leaders, np.arange(size)))[which]
        which[close] = beside(counts, len(leaders) + ties)
        patterns = [*(leaders[:, None] == np.arange(size)).tolist(), *winners[first].tolist()]
        shares = [(row, fmpq(1, sum(row))) for row in patterns]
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

    def _leaders(self, counts: Array) -> tuple[Array, Array, Array]:
        """Each row's best hypothesis in floats, the rows where it has rivals that may not lose, and those rivals."""
        xp = library(counts)
        scores = cast(counts, xp.float64) @ beside(counts, self._logs.T)
        # No term is positive, so in any order of summation the error is at most this fraction of the score.
        margin = 4 * ROUNDING * (counts.shape[1] + 4)
        leader, top = xp.argmax(scores, axis=1), xp.max(scores, axis=1, keepdims=True)
        candidates = scores * (1 - margin) + UNDERFLOW >= top * (1 + margin)
        (close,) = xp.nonzero(xp.sum(candidates, axis=1) > 1)
        return leader, close, candidates[close]

    def _exact_winners(self, counts: np.ndarray, leader: np.ndarray, winners: np.ndarray) -> np.ndarray:
        unequal = np.zeros(len(counts), dtype=bool)
        for lead in np.unique(leader):
            led = np.flatnonzero(leader == lead)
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

    def __init__(self, laws: Sequence[Sequence[fmpq]], which: Array) -> None:
        self.laws, self.which = laws, which

    def positive(self, hypothesis: int) -> Array:
        possible = beside(self.which, [bool(law[hypothesis]) for law in self.laws])
        return library(possible).nonzero(possible[self.which])[0]

    def floats(self, hypothesis: int, rows: Array) -> FloatBalls:
        return FloatBalls.around([arb(law[hypothesis]) for law in self.laws]).beside(rows)[self.which[rows]]

    def balls(self, hypothesis: int, rows: np.ndarray) -> np.ndarray:
        return np.array([arb(law[hypothesis]) for law in self.laws], dtype=object)[self._on_host[rows]]

    def exact(self, row: int) -> Sequence[Real]:
        return self.laws[self._on_host[row]]

    @cached_property
    def _on_host(self) -> np.ndarray:
        return to_numpy(self.which)


class _Gibbs:
    def __init__(self, learner: Learner, counts: Array) -> None:
        self.learner, self.counts = learner, counts
        self.rows_of_balls: np.ndarray | None = None
        self.laws_as_balls: list[np.ndarray] = []

    def positive(self, hypothesis: int) -> Array:
        return library(self.counts).arange(len(self.counts), device=self.counts.device)

    def floats(self, hypothesis: int, rows: Array) -> FloatBalls:
        tables = self.learner.tempered
        mid = self._float_laws[hypothesis, rows]
        return FloatBalls(mid, mid * (3 * tables[0].relative_error + 2 * ROUNDING * (len(tables) + 2)) + UNDERFLOW)

    def balls(self, hypothesis: int, rows: np.ndarray) -> np.ndarray:
        if self.rows_of_balls is None or not np.array_equal(rows, self.rows_of_balls):
            weights = [table.balls(self._on_host[rows]) for table in self.learner.tempered]
            total = sum(weights[1:], weights[0])
            self.rows_of_balls, self.laws_as_balls = rows, [weight / total for weight in weights]
        return self.laws_as_balls[hypothesis]

    def exact(self, row: int) -> Sequence[Real]:
        counts, gamma = self._on_host[row].tolist(), self.learner.problem._gamma
        weights = [terms.power(self.learner.likelihood(j, counts), gamma) for j in range(len(self.learner.tables))]
        total = terms.total([ZERO, *weights])
        return [terms.divide(weight, total) for weight in weights]

    @cached_property
    def _on_host(self) -> np.ndarray:
        return to_numpy(self.counts)

    @cached_property
    def _float_laws(self) -> Array:
        xp, parts = library(self.counts), [table.scaled_floats(self.counts) for table in self.learner.tempered]
        mantissas, exponents = map(xp.stack, zip(*parts))
        weights = scaled(mantissas, xp.clip(exponents - xp.max(exponents, axis=0), min=-2_000))
        return weights / xp.sum(weights, axis=0)
