"""Means, conditioning and independence on a finite law, whose outcomes lie along the axis of samples."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from functools import partial, reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from flint import fmpq

from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.arrays import Arrays
from lemmata.numerics.evaluation.certified import entrywise
from lemmata.numerics.evaluation.packed import EPSILON, pack
from lemmata.numerics.evaluation.values import CONTEXT, Data, Evaluator, Value, with_rank
from lemmata.numerics.exact.signs import compare
from lemmata.numerics.exact.terms import Infinity, Real

_NOT_FINITE = "what stands under a mean must be finite at every outcome"


class _Untold(Exception):
    """Two values could neither be told apart nor shown equal."""


class Run(NamedTuple):
    """The rows that an `Observed` takes in. A number counts as one row."""

    included: np.ndarray
    # Where the run can be used, and the failure that stands in elsewhere.
    trouble: tuple[Value, Value] | None = None


def run_of_rows(observed: ex.Observed, here: Evaluator, arrays: Arrays) -> Run:
    variable, *ends = map(here.value, observed.args)
    if not ends:
        return Run(np.ones((1,) * (CONTEXT + 1), dtype=bool))
    (first, first_whole), (last, last_whole) = (arrays.arithmetic.as_integers(end.data) for end in ends)
    whole, length = first_whole & last_whole, variable.shape[0]
    METER.spend(60)
    fits, rows = whole & ((last < first) | ((first >= 1) & (last <= length))), np.arange(1, length + 1)
    included = fits[..., None] & (first[..., None] <= rows) & (rows <= last[..., None])
    if fits.all():
        return Run(included)
    is_whole, does_fit = (Value(arrays.arithmetic.integers(mask.astype(int))) for mask in (whole, fits))
    outside = Value(arrays.arithmetic.undefined(f"the rows of {observed.name} run from 1 to {length}"))
    failure = arrays.apply("select", is_whole, outside, arrays.unusable("subscripts", *ends))
    return Run(included, (arrays.apply("select", arrays.compare(">", *ends), arrays.true, does_fit), failure))


class Seen(NamedTuple):
    """What an `Observed` shows. The last two axes of `codes` run over its rows and their entries."""

    # Equal where the values are, and 0 in the rows that the run leaves out.
    codes: np.ndarray
    run: Run

    @property
    def flat(self) -> np.ndarray:
        return self.codes.reshape(*self.codes.shape[:CONTEXT], -1)


class FiniteLaw(ABC):
    """A class is a set of outcomes that agree on what is observed. Its label is less than the number of outcomes."""

    def __init__(self, probabilities: Data) -> None:
        self.probabilities = probabilities

    def value(self, expr: ex.Mean | ex.Chance | ex.Independence, here: Evaluator, arrays: Arrays) -> Value:
        try:
            seen = {part: self._seen(part, here, arrays) for part in expr.args if isinstance(part, ex.Observed)}
        except _Untold:
            unknown = Value(arrays.arithmetic.unknown("precision ran out on whether two outcomes agree"))
            return arrays.spread(unknown, expr.shape, here)
        if isinstance(expr, ex.Independence):
            result = self._independence(expr, seen, arrays)
        elif isinstance(expr, ex.Chance):
            result = self._chance([part.flat for part in seen.values()], arrays)
        else:
            result = self.mean(here.value(expr.args[0]), [part.flat for part in seen.values()], arrays)
        for part in seen.values():
            if trouble := part.run.trouble:
                result = arrays.apply("select", trouble[0], result, trouble[1])
        return result

    def mean(self, body: Value, given: list[np.ndarray], arrays: Arrays) -> Value:
        apply, data = arrays.arithmetic.apply, self._finite(body.data, arrays)
        if data.shape[1] == 1:
            return Value(data)
        weighted = apply("*", with_rank(self.probabilities, len(body.shape)), data)
        if not given:
            return Value(arrays.arithmetic.reduce("+", np.moveaxis(weighted, 1, -1))[:, None])
        labels = self._labels(_side_by_side(given))
        masses = with_rank(self._totals(labels, self.probabilities, arrays), len(body.shape))
        return Value(apply("/", self._totals(labels, weighted, arrays), masses))

    def _chance(self, codes: list[np.ndarray], arrays: Arrays) -> Value:
        if not codes:
            return arrays.true
        return Value(self._totals(self._labels(_side_by_side(codes)), self.probabilities, arrays))

    def _independence(self, expr: ex.Independence, seen: dict[ex.Observed, Seen], arrays: Arrays) -> Value:
        def shown(parts: Sequence[Expr]) -> list[Seen]:
            return [seen[part] for part in parts if isinstance(part, ex.Observed)]

        given = [part.flat for part in shown(expr.given)]
        groups = [_side_by_side([part.flat for part in shown(group)]) for group in expr.groups]
        included = [np.ones((1,) * CONTEXT, dtype=bool)] * len(groups)
        if len(groups) == 1:
            (rows,) = shown(expr.groups[0])
            groups, included = (list(np.moveaxis(array, CONTEXT, 0)) for array in (rows.codes, rows.run.included))
        mass = self._chance(given, arrays)

        def chance(*codes: np.ndarray) -> Value:
            return arrays.apply("/", self._chance([*codes, *given], arrays), mass)

        # The outcomes are enough: if the product law agrees on them, it has no mass left for other combinations.
        tests = [arrays.compare("==", chance(*groups), reduce(partial(arrays.apply, "*"), map(chance, groups)))]
        for pair, (first_counts, second_counts) in zip(pairwise(groups), pairwise(included)):
            if expr.identical:
                both_count = Value(arrays.arithmetic.integers((first_counts & second_counts).astype(int)))
                tests.append(arrays.apply("select", both_count, self._alike(*pair, given, arrays), arrays.true))
        return self._everywhere(tests, arrays)

    def _alike(self, first: np.ndarray, second: np.ndarray, given: list[np.ndarray], arrays: Arrays) -> Value:
        """Whether each value is as likely for one as for the other, together with what is given."""
        codes = np.concatenate(np.broadcast_arrays(*[_side_by_side([own, *given]) for own in (first, second)]), axis=1)
        signed = np.concatenate([self.probabilities, arrays.arithmetic.apply("neg", self.probabilities)], axis=1)
        return arrays.compare("==", Value(self._totals(self._labels(codes), signed, arrays)), arrays.false)

    def _seen(self, observed: ex.Observed, here: Evaluator, arrays: Arrays) -> Seen:
        data, run = here.value(observed.args[0]).data, run_of_rows(observed, here, arrays)
        codes = self._codes(data).reshape(*data.shape[:CONTEXT], run.included.shape[-1], -1)
        return Seen(np.where(run.included[..., None], codes, 0), run)

    @abstractmethod
    def _finite(self, data: Data, arrays: Arrays) -> Data:
        """Undefined in place of infinite."""

    @abstractmethod
    def _codes(self, data: Data) -> np.ndarray:
        """Integers that are equal just where the numbers are, in this variable and in all others."""

    @abstractmethod
    def _labels(self, codes: np.ndarray) -> np.ndarray:
        """The classes of the outcomes that agree along the last axis."""

    @abstractmethod
    def _totals(self, labels: np.ndarray, data: Data, arrays: Arrays) -> Data:
        """At each outcome, the sum over its class."""

    @abstractmethod
    def _everywhere(self, tests: list[Value], arrays: Arrays) -> Value:
        """Whether they all hold at every outcome."""


class ExactLaw(FiniteLaw):
    """One law, with rational probabilities."""

    def __init__(self, probabilities: np.ndarray) -> None:
        super().__init__(probabilities[None, :, None])
        self._known: dict[Real, int] = {}

    def _finite(self, data: Data, arrays: Arrays) -> Data:
        failure = arrays.arithmetic.undefined(_NOT_FINITE).item()
        return entrywise(lambda x: failure if type(x) is Infinity else x, data)

    def _codes(self, data: Data) -> np.ndarray:
        return entrywise(self._code, data).astype(np.int64)

    def _code(self, x: Real) -> int:
        if x not in self._known:
            # Rationals are equal only as keys are. A term may equal anything.
            rivals = [other for other in self._known if type(x) is not fmpq or type(other) is not fmpq]
            orders = [compare(x, other) for other in rivals]
            if 0 not in orders and None in orders:
                raise _Untold
            self._known[x] = self._known[rivals[orders.index(0)]] if 0 in orders else len(self._known) + 1
        return self._known[x]

    def _labels(self, codes: np.ndarray) -> np.ndarray:
        METER.spend(20 + 0.1 * codes.size + 2 * codes.shape[1])
        labels = np.empty(codes.shape[:CONTEXT], dtype=int)
        members: dict[tuple[int, int, bytes], int] = {}
        for instance, outcome, index in np.ndindex(labels.shape):
            key = instance, index, codes[instance, outcome, index].tobytes()
            labels[instance, outcome, index] = members.setdefault(key, outcome)
        return labels

    def _totals(self, labels: np.ndarray, data: Data, arrays: Arrays) -> Data:
        context = np.broadcast_shapes(labels.shape, data.shape[:CONTEXT])
        labels, data = np.broadcast_to(labels, context), np.broadcast_to(data, context + data.shape[CONTEXT:])
        classes = defaultdict(list)
        for instance, outcome, index in np.ndindex(context):
            classes[instance, labels[instance, outcome, index], index].append(outcome)
        totals = np.empty(data.shape, dtype=object)
        for (instance, _, index), members in classes.items():
            terms = np.moveaxis(data[instance, :, index][members], 0, -1)
            totals[instance, members, index] = arrays.arithmetic.reduce("+", terms[None])
        return totals

    def _everywhere(self, tests: list[Value], arrays: Arrays) -> Value:
        return arrays.fold("all", Value(arrays.concatenated([np.moveaxis(x.data, 1, -1)[:, None] for x in tests])))


class FloatLaws(FiniteLaw):
    """A batch of laws with equally many outcomes."""

    def __init__(self, probabilities: np.ndarray, roundings: int) -> None:
        """Each probability has been through that many roundings."""
        super().__init__(pack(probabilities, roundings * EPSILON * probabilities)[:, :, None])

    def _finite(self, data: Data, arrays: Arrays) -> Data:
        return np.where(np.isinf(data.real) & (data.imag == 0), np.nan, data)

    def _codes(self, data: Data) -> np.ndarray:
        METER.spend(40 + 0.02 * data.size)
        return _scrambled((data.real + 0.0).view(np.uint64))

    def _labels(self, codes: np.ndarray) -> np.ndarray:
        METER.spend(60 + 0.015 * codes.size + 0.06 * codes[..., 0].size)
        hashes = _scrambled(codes + np.arange(codes.shape[-1], dtype=np.uint64)).sum(axis=-1)
        order = np.argsort(hashes, axis=1)
        ascending = np.take_along_axis(hashes, order, axis=1)
        ranks, labels = np.zeros_like(order), np.empty_like(order)
        ranks[:, 1:] = np.cumsum(ascending[:, 1:] != ascending[:, :-1], axis=1)
        np.put_along_axis(labels, order, ranks, axis=1)
        return labels

    def _totals(self, labels: np.ndarray, data: Data, arrays: Arrays) -> Data:
        labels, data = np.broadcast_arrays(with_rank(labels, data.ndim - CONTEXT), data)
        METER.spend(50 + 0.04 * data.size)
        cells = np.arange(data.size).reshape(data.shape)
        bins = (cells[:, :1] + labels * cells[0, 0].size).ravel()
        errors = data.imag + EPSILON * np.abs(data.real)
        return pack(*[np.bincount(bins, part.ravel())[bins].reshape(data.shape) for part in (data.real, errors)])

    def _everywhere(self, tests: list[Value], arrays: Arrays) -> Value:
        """What is true to within rounding counts as true."""
        holds = reduce(np.logical_and, [(test.data != 0).all(axis=1, keepdims=True) for test in tests])
        return Value(holds.astype(complex))


def _side_by_side(codes: Sequence[np.ndarray]) -> np.ndarray:
    context = np.broadcast_shapes(*[part.shape[:CONTEXT] for part in codes])
    return np.concatenate([np.broadcast_to(part, (*context, part.shape[-1])) for part in codes], axis=-1)


def _scrambled(bits: np.ndarray) -> np.ndarray:
    bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return (bits ^ (bits >> np.uint64(29))) * np.uint64(0xD1342543DE82EF95)
