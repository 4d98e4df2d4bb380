"""Sums over every count matrix of a large problem, in chunks and in flat memory.

What is summed is a term in the counts and the posterior. Each row is settled by the cheapest arithmetic that can
certify it: float balls, then Arb, and for ties and boundaries exact terms.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property, partial, reduce

import numpy as np
from flint import arb, ctx, fmpq

from lemmata.numerics.batched.namespaces import to_numpy
from lemmata.numerics.exact import balls, terms
from lemmata.numerics.exact.operations import apply, substitute
from lemmata.numerics.exact.signs import FIRST_PRECISION
from lemmata.numerics.exact.terms import ZERO, Failure, Infinity, Real, Term, is_free
from lemmata.numerics.placement import Array, library, working_bytes
from lemmata.numerics.problems import float_balls
from lemmata.numerics.problems.counts import in_chunks
from lemmata.numerics.problems.float_balls import UNDERFLOW, FloatBalls, scaled
from lemmata.numerics.problems.learners import Learner, Posteriors
from lemmata.numerics.problems.powers import CountProduct
from lemmata.numerics.problems.problem import Problem

# Told how many count matrices are done, and how many there are.
Progress = Callable[[int, int], None]
_CHUNK_ENTRIES = 2**19
_DEVICE: ContextVar[str | None] = ContextVar("device", default=None)
_is_finite = np.frompyfunc(arb.is_finite, 1, 1)
_is_zero = np.frompyfunc(arb.is_zero, 1, 1)


@contextmanager
def floats_on(device: str | None) -> Iterator[None]:
    """Sums that are started inside make their counts and do their float balls on this torch device, or in numpy."""
    token = _DEVICE.set(device)
    try:
        yield
    finally:
        _DEVICE.reset(token)


def count_variable(family: str, cell: int) -> Term:
    return terms.variable(f"{family}#count#{cell}")


def posterior_variable(family: str, hypothesis: int) -> Term:
    return terms.variable(f"{family}#posterior#{hypothesis}")


@dataclass(frozen=True)
class Summand:
    """p(S)·value, times p(h|S) if there is a `hypothesis`."""

    value: Real
    hypothesis: int | None

    @cached_property
    def order(self) -> list[Term]:
        return terms.in_order([self.value])


def totals(problem: Problem, summands: Sequence[Summand], precision: int, progress: Progress | None) -> list[Real]:
    """The sum of each summand. One pass serves them all, now and whenever more precision is asked for."""
    stream = _Stream(problem, summands, progress)
    return [terms.leaf(_Total(stream, place)) if type(x) is arb else x for place, x in enumerate(stream.at(precision))]


class _Stream:
    def __init__(self, problem: Problem, summands: Sequence[Summand], progress: Progress | None) -> None:
        self.problem, self.summands, self.progress = problem, summands, progress
        self.precision, self.device = 0, _DEVICE.get()
        self.sums: list[Real] = []

    def at(self, precision: int) -> list[Real]:
        if precision > self.precision:
            with ctx.workprec(precision + 32), np.errstate(all="ignore"):
                self.sums, self.precision = self._run(precision), precision
        return self.sums

    def _run(self, precision: int) -> list[Real]:
        problem = self.problem
        learner, law = Learner(problem), _sample_law(problem)
        sums: list[Real] = [ZERO] * len(self.summands)
        # Past the precision of floats the work is Arb's, on the host.
        device, done = self.device if precision <= FIRST_PRECISION else None, 0
        for counts in in_chunks(problem.n, len(problem._cells), self._rows(precision, device), device):
            chunk = _Chunk(counts, law, learner.posteriors(counts), precision)
            for place, summand in enumerate(self.summands):
                sums[place] = reduce(_add, chunk.parts(summand), sums[place])
            done += len(counts)
            if self.progress:
                self.progress(done, problem.count_matrices)
        return sums

    def _rows(self, precision: int, device: str | None) -> int:
        width = len(self.problem._cells) + len(self.problem._hypotheses)
        if device is None:
            return max(64, _CHUNK_ENTRIES // width) // (1 if precision <= FIRST_PRECISION else 4)
        # Each term of a summand holds a ball for each row. Rows that floats cannot settle must fit the host too.
        held = max(len(summand.order) for summand in self.summands)
        return min(2**22, max(64, working_bytes(device) // (64 * width + 16 * held + 512)))


class _Total:
    def __init__(self, stream: _Stream, place: int) -> None:
        self.stream, self.place = stream, place

    def ball(self, precision: int) -> arb:
        total = self.stream.at(precision)[self.place]
        return total if type(total) is arb else balls.operand_ball(total)


def _add(a: Real, b: Real) -> Real:
    if any(isinstance(x, Failure | Infinity) for x in (a, b)):
        return apply("+", [ZERO if type(x) is arb else x for x in (a, b)], extended=True)
    return a + b


def _sample_law(problem: Problem) -> CountProduct:
    """p(S) = n!·Π P^count/count!"""
    with ctx.workprec(ctx.prec + 64):
        factors: list[list[arb]] = []
        for mass in problem._on_cells(problem._joint):
            row = [arb(1) if factors else arb.fac_ui(problem.n)]
            for count in range(1, problem.n + 1):
                row.append(row[-1] * mass / count)
            factors.append(row)
    return CountProduct(factors)


class _Chunk:
    def __init__(self, counts: Array, law: CountProduct, posteriors: Posteriors, precision: int) -> None:
        self.counts, self.law, self.posteriors, self.precision = counts, law, posteriors, precision
        self.in_floats, self.xp = precision <= FIRST_PRECISION, library(counts)

    def parts(self, summand: Summand) -> list[Real]:
        """Balls, infinities and failures that add up to the chunk's share. Rows that are exactly 0 add nothing."""
        hypothesis = summand.hypothesis
        if hypothesis is None:
            rows = self.xp.arange(len(self.counts), device=self.counts.device)
        else:
            rows = self.posteriors.positive(hypothesis)
        parts: list[Real] = []
        if len(rows) and (self.in_floats or (is_free(summand.value) and summand.value.op in ("test", "select"))):
            rows = self._by_floats(summand, rows, parts)
        rows = to_numpy(rows)
        if len(rows):
            rows = self._by_arb(summand, rows, parts)
        for row in rows.tolist():
            value = self._exactly(summand.value, row)
            if isinstance(value, Failure):
                return [value]
            if type(value) is Infinity:
                parts.append(value)
            elif not terms.is_zero(value):
                parts.append(self._weights(summand, np.array([row]))[0] * self._constant(value))
        return parts

    def _by_floats(self, summand: Summand, rows: Array, parts: list[Real]) -> Array:
        def operand(x: Real) -> FloatBalls:
            return known[x] if is_free(x) else FloatBalls.around([self._constant(x)]).beside(rows)

        known: dict[Term, FloatBalls] = {}
        for term in summand.order:
            if term.op != "variable":
                known[term] = float_balls.combine(term, [operand(arg) for arg in term.args])
            elif (source := _source(term.detail))[0] == "count":
                known[term] = FloatBalls.exactly(self.counts[rows, source[1]])
            else:
                known[term] = self.posteriors.floats(source[1], rows)
        values = operand(summand.value).spread(len(rows))
        settled = values.finite & (abs(values.mid) + values.rad < 2.0**500) & (self.in_floats | (values.rad == 0))
        counted = settled & ~values.is_zero
        if counted.any() and self.in_floats:
            weights = self._float_law[rows[counted]]
            if summand.hypothesis is not None:
                weights = weights * self.posteriors.floats(summand.hypothesis, rows[counted])
            parts.append((weights * values[counted]).total())
        elif counted.any():
            parts.append((self._weights(summand, rows[counted]) * values.mid[counted].astype(object)).sum())
        return rows[~settled]

    def _by_arb(self, summand: Summand, rows: np.ndarray, parts: list[Real]) -> np.ndarray:
        def operand(x: Real) -> np.ndarray:
            return known[x] if is_free(x) else np.array([self._constant(x)], dtype=object)

        known: dict[Term, np.ndarray] = {}
        for term in summand.order:
            args = [operand(arg) for arg in term.args]
            if term.op == "+":
                known[term] = sum(args[1:], args[0])
            elif term.op == "*" and not terms.is_zero(term.args[0]):
                known[term] = args[0] * args[1]
            elif term.op != "variable":
                known[term] = np.frompyfunc(partial(_decided, term), len(args), 1)(*args)
            elif (source := _source(term.detail))[0] == "count":
                known[term] = np.frompyfunc(arb, 1, 1)(self._on_host[rows, source[1]].astype(object))
            else:
                known[term] = self.posteriors.balls(source[1], rows)
        values = np.broadcast_to(operand(summand.value), len(rows))
        settled = _is_finite(values).astype(bool)
        counted = settled & ~_is_zero(values).astype(bool)
        if counted.any():
            parts.append((self._weights(summand, rows[counted]) * values[counted]).sum())
        return rows[~settled]

    def _constant(self, x: Real) -> arb:
        """An earlier sum is asked for no guard bits, which would cost another pass over the samples."""
        return balls.ball(x, self.precision) if type(x) is Term and x.costly else balls.operand_ball(x)

    def _exactly(self, value: Real, row: int) -> Real:
        if not is_free(value):
            return value
        values, posterior = {}, None
        for name in value.free:
            kind, place = _source(name)
            if kind == "count":
                values[name] = fmpq(int(self._on_host[row, place]))
            else:
                posterior = posterior or self.posteriors.exact(row)
                values[name] = posterior[place]
        return substitute(value, values, extended=True)

    def _weights(self, summand: Summand, rows: np.ndarray) -> np.ndarray:
        weights = self.law.balls(self._on_host[rows])
        return weights if summand.hypothesis is None else weights * self.posteriors.balls(summand.hypothesis, rows)

    @cached_property
    def _on_host(self) -> np.ndarray:
        return to_numpy(self.counts)

    @cached_property
    def _float_law(self) -> FloatBalls:
        mantissa, exponent = self.law.scaled_floats(self.counts)
        mid = scaled(mantissa, self.xp.clip(exponent, min=-2_000))
        return FloatBalls(mid, mid * self.law.relative_error + UNDERFLOW)


def _source(name: str) -> tuple[str, int]:
    _, kind, place = name.split("#")
    return kind, int(place)


def _decided(term: Term, *args: arb) -> arb:
    """A step function that a ball straddles is left to exact arithmetic."""
    result = balls.combine(term, list(args))
    return balls.NO_INFORMATION if term.op in ("test", "floor", "ceil") and not result.is_exact() else result
