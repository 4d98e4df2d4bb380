"""The arithmetic that verdicts rest on: numpy arrays of exact numbers."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import count

import numpy as np
from flint import fmpq

from lemmata.numerics.analysis.binders import Binder
from lemmata.numerics.analysis.dispatch import value_of
from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.values import CONTEXT, Arithmetic, Data
from lemmata.numerics.exact import operations, terms
from lemmata.numerics.exact.signs import as_integer, compare, sign
from lemmata.numerics.exact.terms import ONE, ZERO, Failure, Real, Term, Undefined, Unknown
from lemmata.numerics.ranges.augustin import Augustin

_SERIAL = count()


class NeedsWholeProblem(Exception):
    """The formula cannot be evaluated on a problem that is enumerated in chunks."""


def single(x: Real) -> Data:
    data = np.empty((1,) * CONTEXT, dtype=object)
    data.flat[0] = x
    return data


def entrywise(function: Callable[..., Real], *args: Data) -> Data:
    """Entries that are the very same objects share one result, and so share all later work on it."""
    assert all(arg.dtype == object for arg in args)  # The arrays keep the entries, and so their ids, alive.
    METER.spend(10 + np.broadcast(*args).size)
    known: dict[tuple[int, ...], Real] = {}

    def once(*entries: Real) -> Real:
        key = tuple(map(id, entries))
        if key not in known:
            METER.spend(4)
            known[key] = function(*entries)
        return known[key]

    return np.frompyfunc(once, len(args), 1)(*args)


class Certified(Arithmetic):
    def __init__(self, extended: bool) -> None:
        self.extended = extended
        self._enclosing: list[str] = []

    def constant(self, value: Fraction | str) -> Data:
        return single(terms.constant(value))

    def integers(self, values: np.ndarray) -> Data:
        return entrywise(fmpq, values.astype(object))

    def apply(self, op: str, *args: Data) -> Data:
        return entrywise(lambda *entries: self._placed(operations.apply(op, entries, self.extended)), *args)

    def reduce(self, op: str, data: Data) -> Data:
        if data.shape[-1] == 1 and op != "argmax":
            return data[..., 0]
        METER.spend(10 + 1.5 * data.size)
        result = np.empty(data.shape[:-1], dtype=object)
        for place, row in enumerate(data.reshape(-1, data.shape[-1]).tolist()):
            result.flat[place] = self._placed(self._reduce(op, row))
        return result

    def as_integers(self, data: Data) -> tuple[np.ndarray, np.ndarray]:
        found = [as_integer(x) for x in data.flat]
        valid = [x is not None and abs(x) < 2**62 for x in found]
        return np.reshape([x if fits else 0 for x, fits in zip(found, valid)], data.shape), np.reshape(
            valid, data.shape
        )

    def decided(self, condition: Data) -> bool | None:
        truths = {bool(x) if type(x) is fmpq else None for x in condition.flat}
        return truths.pop() if len(truths) == 1 else None

    def undefined(self, reason: str) -> Data:
        return single(Undefined(reason, self.place()))

    def unknown(self, reason: str) -> Data:
        return single(Unknown(reason, self.place()))

    def require(self, condition: Data, value: Data, reason: str) -> Data:
        failure = self.undefined(reason).item()
        return entrywise(
            lambda test, x: self._placed(operations.apply("select", (test, x, failure), True)), condition, value
        )

    def solve(self, kind: str, name: str, function: Callable[[Data], Data], low: Data, high: Data) -> Data:
        return self._bound(kind, name, function, (low, high))

    def integral(self, name: str, function: Callable[[Data], Data], low: Data, high: Data) -> Data:
        return self._bound("integral", name, function, (low, high))

    def series(self, name: str, function: Callable[[Data], Data], first: Data) -> Data:
        return self._bound("series", name, function, (first,))

    def limit(self, name: str, function: Callable[[Data], Data], point: Data, side: int) -> Data:
        return self._bound("limit", name, function, (point,), side)

    def derivative(self, name: str, function: Callable[[Data], Data], point: Data) -> Data:
        return self._bound("derivative", name, function, (point,))

    def augustin(self, order: Data, weights: Data, channel: Data) -> Data:
        context = np.broadcast_shapes(*[data.shape[:CONTEXT] for data in (order, weights, channel)])
        order, weights, channel = (np.broadcast_to(x, context + x.shape[CONTEXT:]) for x in (order, weights, channel))
        result = np.empty(context, dtype=object)
        for place in np.ndindex(context):
            result[place] = self._placed(_augustin(order[place], weights[place], channel[place]))
        return result

    def _placed(self, x: Real) -> Real:
        return replace(x, place=self.place()) if isinstance(x, Failure) and not x.place else x

    def _reduce(self, op: str, row: list[Real]) -> Real:
        def apply(name: str, *args: Real) -> Real:
            return operations.apply(name, args, self.extended)

        if op == "+":
            return apply("+", *row)
        if op != "argmax":
            return reduce(lambda a, b: apply(op, a, b), row)
        best, place = row[0], row[0] if isinstance(row[0], Failure) else ONE
        for index, x in enumerate(row[1:], start=2):
            place, best = apply("select", apply("<", best, x), fmpq(index), place), apply("max", best, x)
        return place

    def _bound(
        self, kind: str, name: str, function: Callable[[Data], Data], points: tuple[Data, ...], side: int = 0
    ) -> Data:
        """The body is evaluated once, at a variable, which gives it as a term."""
        self._enclosing.append(unknown := f"{name}#{next(_SERIAL)}")
        try:
            body = function(single(terms.variable(unknown)))
        finally:
            self._enclosing.pop()

        def value(own: Real, *ends: Real) -> Real:
            return self._placed(value_of(Binder(kind, own, unknown, ends, self.extended, side), self._enclosing))

        return entrywise(value, body, *points)


def _augustin(order: Real, weights: np.ndarray, channel: np.ndarray) -> Real:
    entries = [order, *weights.flat, *channel.flat]
    if failure := next((x for x in entries if isinstance(x, Failure)), None):
        return failure
    if type(order) is terms.Infinity or any(type(x) is Term and (x.free or sign(x) is None) for x in entries):
        return Unknown("Augustin's information is only computed at a fixed, finite order of a fixed law")
    if not sign(order) or not compare(order, ONE) or any(sign(x) == -1 for x in entries):
        return Undefined("the order must be positive and the law must not be negative")
    masses, rows = [_zeroed(x) for x in weights], [[_zeroed(x) for x in row] for row in channel]
    met = [row for mass, row in zip(masses, rows) if not terms.is_zero(mass)]
    if all(compare(a, b) == 0 for row in met for a, b in zip(row, met[0])):
        return ZERO
    return terms.leaf(Augustin(order, masses, rows))


def _zeroed(x: Real) -> Real:
    return x if sign(x) else ZERO
