"""True values at exact inputs, to a small fraction of an ulp."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from flint import arb, ctx, fmpq

from lemmata.checks.oracle.space import Point, Shape, Space
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.core.standard import library_of
from lemmata.numerics.core.statement import elaborated
from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.certified import Certified
from lemmata.numerics.evaluation.enclosures import Enclosures
from lemmata.numerics.evaluation.estimator import Estimator
from lemmata.numerics.evaluation.floats import Floats
from lemmata.numerics.evaluation.interpreter import Interpreter
from lemmata.numerics.evaluation.values import CONTEXT, Arithmetic, Value
from lemmata.numerics.exact.balls import ball
from lemmata.numerics.exact.signs import compare
from lemmata.numerics.exact.simple import of_float
from lemmata.numerics.exact.terms import Failure, Infinity, Real, Undefined, Unknown

# How a vector that misses the sum 1 by a rounding is understood.
READINGS = ("normalised", "raw", "generalised")
_GENERALISED_KL = "kl(p, q) = sum(cases(p > 0, p*log(p/q), 0) - p + q)"
# The last is enough to cancel a square of the largest float64 down to the smallest.
PRECISIONS = (128, 384, 1_280, 3_328)
# An enclosure is used once it is narrower than an ulp by this many bits.
GUARD_BITS = 12
_WORK_AT_A_POINT = 300_000

# The entries of a true value: a ball, an Infinity, or None where there is nothing to compare with.
Truth: TypeAlias = tuple[Any, ...] | Failure


class Nudge(NamedTuple):
    place: int
    entry: int
    by: fmpq


class Probe(NamedTuple):
    """A point, moved off the floats by exact amounts."""

    point: Point
    nudges: tuple[Nudge, ...] = ()


class Reference:
    """Balls of rising precision settle most points. Exact terms settle the rest, or say why there is no value."""

    def __init__(self, space: Space, reading: str = READINGS[0]) -> None:
        self.space, self.spec, self.reading = space, space.spec, reading
        self.value, meaning = self.spec.value, self.spec.meaning
        if reading == "generalised":
            library = {**meaning.scope.library, **library_of([_GENERALISED_KL])}
            (self.value,) = elaborated(meaning.wording, library, is_quantity=True).steps
        self._shapes: dict[Point, Shape] = {}

    def truths(self, probes: Sequence[Probe], guard: int = GUARD_BITS) -> list[Truth]:
        return self.values(self.value, probes, guard)

    def shape(self, point: Point) -> Shape:
        layout = point[: self.space.sizes]
        if layout not in self._shapes:
            self._shapes[layout] = self.evaluate(self.value, [Probe(point)], Enclosures(), arb).shape
        return self._shapes[layout]

    def values(self, node: Expr, probes: Sequence[Probe], guard: int = GUARD_BITS) -> list[Truth]:
        truths: list[Any] = [None] * len(probes)
        for pending in self.by_layout(probes):
            for precision in () if self.spec.is_costly and node is self.value else PRECISIONS:
                with ctx.workprec(precision + guard):
                    value = self.evaluate(node, [probes[k] for k in pending], Enclosures(), arb)
                for k, row in zip(pending, rows_of(value, len(pending))):
                    truths[k] = tuple(row) if all(self.is_tight(x, guard) for x in row) else None
                if not (pending := [k for k in pending if truths[k] is None]):
                    break
            for k in pending:
                truths[k] = self.certified(probes[k], node, guard)
        return truths

    def admitted(self, probes: Sequence[Probe], conditions: Sequence[Expr]) -> list[bool]:
        """Whether all the conditions certainly hold, at every entry."""
        kept = list(range(len(probes)))
        for condition in conditions:
            values = self.values(condition, [probes[k] for k in kept])
            kept = [k for k, x in zip(kept, values) if not isinstance(x, Failure) and all(e > 0 for e in x)]
        chosen = set(kept)
        return [k in chosen for k in range(len(probes))]

    def certified(self, probe: Probe, node: Expr | None = None, guard: int = GUARD_BITS) -> Truth:
        """By the arithmetic that every other verdict rests on."""
        with METER.trying(_WORK_AT_A_POINT), METER.deciding(bits=8_192, algebra=500):
            entries = self._terms(node or self.value, probe)
            failures = sorted(
                (x for x in entries if isinstance(x, Failure)), key=lambda x: not isinstance(x, Undefined)
            )
            if failures:
                return failures[0]
            balls = tuple(self._enclosed(x, guard) for x in entries)
            if not any(x is None for x in balls):
                return balls
        return Unknown("precision ran out")

    def order(self, point: Point, entry: int, x: float) -> int | None:
        """The sign of x minus the true value, where balls cannot tell them apart."""
        with METER.trying(_WORK_AT_A_POINT), METER.deciding(bits=4_096, algebra=500):
            true = self._terms(self.value, Probe(point))[entry]
            return None if isinstance(true, Failure) else compare(of_float(x), true)
        return None

    def estimates(self, points: Sequence[Point]) -> list[list[complex]]:
        """Values in floats, each with a guess at its error as the imaginary part. They only guide a search."""
        estimates: list[list[complex]] = [[]] * len(points)
        probes = [Probe(point) for point in points]
        for group in self.by_layout(probes):
            value = self.evaluate(self.value, [probes[k] for k in group], Floats(self.spec.meaning.extended), complex)
            for k, row in zip(group, rows_of(value, len(group))):
                estimates[k] = row
        return estimates

    def is_tight(self, x: arb, guard: int = GUARD_BITS) -> bool:
        return x.rel_accuracy_bits() >= self.space.format.bits + guard or (x.is_finite() and x.rad() < self._negligible)

    @cached_property
    def _negligible(self) -> arb:
        return arb(self.space.format.smallest) / 2**GUARD_BITS

    def by_layout(self, probes: Sequence[Probe]) -> Iterator[list[int]]:
        groups = defaultdict(list)
        for k, probe in enumerate(probes):
            groups[probe.point[: self.space.sizes]].append(k)
        return iter(groups.values())

    def evaluate(
        self,
        node: Expr,
        probes: Sequence[Probe],
        arithmetic: Arithmetic,
        lift: Callable[[Any], Any],
        prepare: Callable[[list[np.ndarray]], None] | None = None,
    ) -> Value:
        """On probes of one layout. `prepare` turns arrays of balls into the arithmetic's own, the variables' first."""
        space, first = self.space, probes[0].point
        columns = []
        for place, entries in enumerate(first):
            rows = probes[:1] if place < space.sizes else probes
            column = np.empty((len(rows), len(entries)), dtype=complex if lift is complex else object)
            column.flat[:] = [lift(x) for probe in rows for x in probe.point[place]]
            columns.append(column)
            METER.spend(5 + 0.6 * column.size)
        for row, probe in enumerate(probes):
            for place, entry, by in probe.nudges:
                columns[place][row, entry] += by
        totals = {}
        for place, column in enumerate(columns):
            if space.is_law[place] and self.reading == "normalised":
                laws = column.reshape(len(column), 1, 1, -1, space.law_length(place, first))
                totals[place] = (Enclosures() if prepare else arithmetic).reduce("+", laws)[..., None]
        if prepare:
            prepare([*columns, *totals.values()])
        values = {}
        for place, (variable, column, shape) in enumerate(zip(space.variables, columns, space.shapes(first))):
            if place in totals:
                column = arithmetic.apply("/", column.reshape(*totals[place].shape[:-1], -1), totals[place])
            data = column.reshape((len(column),) + (1,) * (CONTEXT - 1) + shape)
            values[variable.name] = Value(data)
        return (Estimator if arithmetic.approximate else Interpreter)(arithmetic, values)(node)

    def _terms(self, node: Expr, probe: Probe) -> list[Real]:
        return rows_of(self.evaluate(node, [probe], Certified(self.spec.meaning.extended), of_float), 1)[0]

    def _enclosed(self, x: Real, guard: int) -> arb | Infinity | None:
        if isinstance(x, Infinity):
            return x
        for precision in (max(64, self.space.format.bits + guard + 4), *PRECISIONS, 8_192):
            if self.is_tight(enclosure := ball(x, precision), guard):
                return enclosure
        return None


def rows_of(value: Value, count: int) -> list[list[Any]]:
    rows = value.data.reshape(len(value.data), -1).tolist()
    return rows * count if len(rows) < count else rows
