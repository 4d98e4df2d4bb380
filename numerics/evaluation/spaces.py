"""Learning problems as the interpreter sees them: held whole and exactly, streamed in chunks, or batched in floats."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from flint import fmpq

from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.certified import Certified, NeedsWholeProblem, entrywise
from lemmata.numerics.evaluation.floats import Floats
from lemmata.numerics.evaluation.packed import EPSILON, TINY, measured_laws, pack
from lemmata.numerics.evaluation.values import CONTEXT, Arithmetic, Data, with_rank
from lemmata.numerics.exact import operations, terms
from lemmata.numerics.exact.terms import ONE, ZERO, Real, is_free, is_zero
from lemmata.numerics.problems import counts as count_matrices
from lemmata.numerics.problems import stream
from lemmata.numerics.problems.learners import Learner
from lemmata.numerics.problems.problem import Problem


def _apply(op: str, *args: Real) -> Real:
    return operations.apply(op, args, extended=True)


def _times(weight: Real, x: Real) -> Real:
    return ZERO if is_zero(weight) else _apply("*", weight, x)


class _HeldSamples:
    """For a space that holds all its count matrices as `rows`."""

    arithmetic: Arithmetic
    rows: np.ndarray
    sequences: Data

    def by_sample(self, x: Data) -> Data:
        return np.moveaxis(np.broadcast_to(x, (len(x), len(self.rows), *x.shape[2:])), 1, -1)[:, None]

    def weigh_sequences(self, x: Data) -> Data:
        return self.arithmetic.apply("*", self.sequences, x)

    def reduce_sequences(self, op: str, x: Data) -> Data:
        return self.arithmetic.reduce(op, self.weigh_sequences(x) if op == "+" else x)


class _OneProblem:
    """What does not depend on how the samples are enumerated."""

    def __init__(self, problem: Problem, cell_counts: np.ndarray, posterior: np.ndarray) -> None:
        self.problem, self.n = problem, problem.n
        self.arithmetic: Arithmetic = Certified(extended=True)
        self.joint = np.array(problem._joint, dtype=object)[None, None, None]
        self.hypotheses = np.array(problem._hypotheses, dtype=object)[None, None, None]
        self.cell_counts = cell_counts
        flat = np.full((len(cell_counts), self.joint.size), ZERO, dtype=object)
        flat[:, problem._cells] = cell_counts
        self.counts = flat.reshape(1, -1, 1, *problem._shape)
        self.posterior = posterior[None, :, None]

    def over_draws(self, op: str, table: Data) -> Data:
        cells = table.reshape(*table.shape[:CONTEXT], -1)[..., self.problem._cells]
        never = ZERO if op == "+" else ONE
        repeated = "*" if op == "+" else "^"
        # Each sample touches few of the cells: gather those, padding with counts of zero.
        seen = ~entrywise(is_zero, self.cell_counts).astype(bool)
        touched = np.argsort(~seen, axis=1, kind="stable")[:, : seen.sum(axis=1).max()]
        counts = np.take_along_axis(self.cell_counts, touched, axis=1)[None, :, None]
        entries = np.take_along_axis(cells, touched[None, :, None], axis=-1)
        parts = entrywise(
            lambda x, count: never if is_zero(count) else self._repeated(repeated, x, count, never), entries, counts
        )
        return self.arithmetic.reduce(op, parts)

    def _repeated(self, op: str, entry: Real, count: Real, never: Real) -> Real:
        return _apply(op, entry, count)


class WholeProblem(_OneProblem, _HeldSamples):
    def __init__(self, problem: Problem) -> None:
        self.rows = count_matrices.all_counts(problem.n, len(problem._cells))
        posteriors = Learner(problem).posteriors(self.rows)
        laws = np.array([posteriors.exact(row) for row in range(len(self.rows))], dtype=object)
        super().__init__(problem, entrywise(fmpq, self.rows.astype(object)), laws)
        METER.spend(200 + 2 * self.rows.size + 3 * laws.size)
        self.sequences = np.array(
            [fmpq(count_matrices.sequences_with(row)) for row in self.rows.tolist()], dtype=object
        )
        self.sample_weights = entrywise(terms.multiply, self.over_draws("*", self.joint), self.sequences[None, :, None])
        self.pair_weights = entrywise(terms.multiply, self.sample_weights, laws[None])

    @cached_property
    def possible(self) -> np.ndarray:
        """The pairs (S, h) of positive probability."""
        return ~entrywise(is_zero, self.pair_weights).astype(bool)

    def sum_over_samples(self, x: Data, with_hypothesis: bool) -> Data:
        weights = with_rank(self.pair_weights if with_hypothesis else self.sample_weights, x.ndim - CONTEXT)
        return self.arithmetic.reduce("+", np.moveaxis(entrywise(_times, weights, x), 1, -1))[:, None]


class StreamedProblem(_OneProblem):
    """One symbolic sample stands for all of them, until a sum over samples is taken."""

    def __init__(self, problem: Problem, precision: int, progress: stream.Progress | None) -> None:
        self.precision, self.progress = precision, progress
        counts, posterior = self._variables(problem, "drawn")
        super().__init__(problem, np.array([counts], dtype=object), np.array([posterior], dtype=object))
        others = [x for part in self._variables(problem, "other") for x in part]
        self.renamed = {drawn.detail: other for drawn, other in zip([*counts, *posterior], others) if is_free(drawn)}

    @staticmethod
    def _variables(problem: Problem, family: str) -> tuple[list[Real], list[Real]]:
        counts = [stream.count_variable(family, cell) for cell in range(len(problem._cells) - 1)]
        # With the last count eliminated, algebra can see a tie that holds for every sample.
        counts.append(terms.total([fmpq(problem.n), *map(terms.negate, counts)]))
        return counts, [stream.posterior_variable(family, j) for j in range(len(problem._hypotheses))]

    def sum_over_samples(self, x: Data, with_hypothesis: bool) -> Data:
        if with_hypothesis:
            x = np.broadcast_to(x, (*x.shape[:2], len(self.problem._hypotheses), *x.shape[CONTEXT:]))
        return self._totals(x, "drawn", with_hypothesis)

    def by_sample(self, x: Data) -> Data:
        return entrywise(lambda entry: operations.substitute(entry, self.renamed, extended=True), x)[..., None]

    def weigh_sequences(self, x: Data) -> Data:
        raise NeedsWholeProblem

    def reduce_sequences(self, op: str, x: Data) -> Data:
        if op != "+":
            raise NeedsWholeProblem
        law = self.by_sample(self.over_draws("*", self.joint)).item()
        return self._totals(entrywise(lambda entry: _apply("/", entry, law), x[..., 0]), "other", False)

    def _repeated(self, op: str, entry: Real, count: Real, never: Real) -> Real:
        if type(entry) in (fmpq, terms.Term) and not is_free(entry):
            return _apply(op, entry, count)
        return _apply("select", _apply("<", ZERO, count), _apply(op, entry, count), never)

    def _totals(self, x: Data, family: str, with_hypothesis: bool) -> Data:
        if any(not name.startswith(f"{family}#") for entry in x.flat if is_free(entry) for name in entry.free):
            raise NeedsWholeProblem
        summands = [stream.Summand(x[place], place[2] if with_hypothesis else None) for place in np.ndindex(x.shape)]
        sums = stream.totals(self.problem, summands, self.precision, self.progress)
        return np.array(sums, dtype=object).reshape(x.shape)


class FloatProblems(_HeldSamples):
    """A batch of problems with one shape and one support. `rows` are counts over all the cells."""

    def __init__(self, rows: np.ndarray, joint: np.ndarray, hypotheses: np.ndarray, posterior: np.ndarray) -> None:
        self.arithmetic = Floats(extended=True)
        self.rows, self.n = rows.astype(float), int(rows[0].sum())
        self.joint, self.hypotheses = (
            measured_laws(joint, 2)[:, None, None],
            measured_laws(hypotheses, 1)[:, None, None],
        )
        self.counts = self.rows.astype(complex).reshape(1, -1, 1, *joint.shape[1:])
        self.posterior = measured_laws(posterior, 1)[:, :, None]
        log_factorials = np.concatenate([[0], np.cumsum(np.log(np.arange(1, self.n + 1)))])
        log_sequences = log_factorials[-1] - log_factorials[rows].sum(axis=1)
        self.sequences = pack(np.exp(log_sequences), np.exp(log_sequences) * EPSILON * (1 + log_factorials[-1]))
        self.sample_weights = self.arithmetic.apply(
            "*", self.over_draws("*", self.joint), self.sequences[None, :, None]
        )
        self.pair_weights = self.arithmetic.apply("*", self.sample_weights, self.posterior[:, :, 0])
        self.possible = posterior > 0

    def sum_over_samples(self, x: Data, with_hypothesis: bool) -> Data:
        weights = with_rank(self.pair_weights if with_hypothesis else self.sample_weights, x.ndim - CONTEXT)
        weighted = self.arithmetic.apply("*", weights, np.where(weights == 0, 0, x))
        return self.arithmetic.reduce("+", np.moveaxis(weighted, 1, -1))[:, None]

    def over_draws(self, op: str, table: Data) -> Data:
        cells = table.reshape(*table.shape[:CONTEXT], -1)
        seen = self.rows.any(axis=0)
        cells, rows = cells[..., seen], self.rows[:, seen]
        if op == "*" and (cells.real > 0).all():
            return self.arithmetic.apply("exp", self._summed(self.arithmetic.apply("log", cells), rows))
        if op == "+":
            return self._summed(cells, rows)
        counts = rows.astype(complex)[None, :, None]
        return self.arithmetic.reduce("*", self.arithmetic.apply("^", np.where(counts == 0, 1, cells), counts))

    def _summed(self, cells: Data, rows: np.ndarray) -> Data:
        if cells.shape[1] > 1 or not np.isfinite(cells).all():
            counts = rows.astype(complex)[None, :, None]
            return self.arithmetic.reduce("+", self.arithmetic.apply("*", np.where(counts == 0, 0, cells), counts))
        METER.spend(30 + cells.size * (0.02 + 0.001 * len(rows)) + 0.02 * len(rows) * cells.size / cells.shape[-1])
        values, errors = (np.swapaxes(part[:, 0], 1, 2) for part in (cells.real, cells.imag))
        return pack(rows @ values, rows @ (errors + (errors > 0) * (EPSILON * np.abs(values) + TINY)))
