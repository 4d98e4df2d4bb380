"""From a float instance to the simple exact points near it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np
from flint import fmpq

from lemmata.checks.refuter.instances import Batch, Point, complexity, to_float, to_floats, total_complexity
from lemmata.checks.refuter.problems import Problems, Rule
from lemmata.checks.refuter.sampling import Sampler
from lemmata.numerics.effort import METER
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.simple import of_float, simplest_between
from lemmata.numerics.exact.terms import ONE, ZERO, Real, Term
from lemmata.numerics.formulas.declarations import Interval, Variable
from lemmata.numerics.problems.problem import Problem

# Relative to the distance from the nearest of zero and the ends. The last keeps what a float can hold.
TOLERANCES = (0.9, 0.3, 0.1, 0.02, 3e-3, 3e-4, 1e-5, 1e-7, 1e-9, 1e-12, 1e-15)
_TEN = fmpq(10)
# From a float, an anchor and a tolerance.
_Rounding = Callable[[float, Real, float], Real]


def tidy(x: fmpq, anchor: Real, tolerance: float) -> Real:
    """A simple number whose distance from `anchor` is that of x, to within the tolerance."""
    METER.spend(80 + x.height_bits() // 4)
    offset = x - (anchor if type(anchor) is fmpq else of_float(to_float(anchor)))
    if not offset:
        return anchor
    margin = abs(offset) * of_float(tolerance)
    unit = _TEN ** math.floor((offset.p.bit_length() - offset.q.bit_length() + 1) * math.log10(2) + 1)
    while abs((decimal := (offset / unit + terms.HALF).floor() * unit) - offset) > margin:
        unit /= 10
    return min(terms.add(anchor, decimal), simplest_between(x - margin, x + margin), key=complexity)


def _tidy_float(x: float, anchor: Real, tolerance: float) -> Real:
    return tidy(of_float(x), anchor, tolerance)


def tidy_laws(weights: np.ndarray, axes: int, tolerance: float) -> np.ndarray:
    """A simple distribution near each one on the last `axes` axes, with the same zeros.

    Those with the same entries are rounded once.
    """
    rows = weights.reshape(-1, math.prod(weights.shape[-axes:]))
    METER.spend(20 * len(rows) + 0.1 * rows.size)
    order, result = np.argsort(rows, axis=1, kind="stable"), np.empty(rows.shape, dtype=object)
    known: dict[bytes, np.ndarray] = {}
    for row, places, target in zip(np.take_along_axis(rows, order, axis=1), order, result):
        if row.tobytes() not in known:
            known[row.tobytes()] = _tidy_ascending(row, tolerance)
        target[places] = known[row.tobytes()]
    return result.reshape(weights.shape)


def _tidy_ascending(weights: np.ndarray, tolerance: float) -> np.ndarray:
    """The simpler of: rounded ratios, normalised; and rounded entries, with the largest taking up the rest."""
    values, places, repeats = np.unique(weights, return_inverse=True, return_counts=True)
    ratios, direct = (
        np.array([tidy(of_float(x / unit), ZERO, min(tolerance, 0.6)) for x in values.tolist()], dtype=object)
        for unit in (float(values[-1]), 1.0)
    )
    options = [(ratios / (ratios * repeats.astype(object)).sum())[places], direct[places]]
    options[1][-1] += ONE - (direct * repeats.astype(object)).sum()
    if abs(options[1][-1] - of_float(values[-1])) > of_float(min(2 * tolerance + 1e-14, 0.5) * values[-1]):
        return options[0]
    return min(options, key=total_complexity)


def _by_forms(x: float, tolerance: float) -> Iterator[Real]:
    """Closed forms near x: a root, logarithm or exponential of a simple rational, or such a multiple of π or E."""
    forms: list[tuple[Callable[[float], float], Callable[[fmpq], Real]]] = [
        (lambda y: y, lambda r: r),
        (lambda y: y * abs(y), lambda r: terms.multiply(fmpq(1 if r > 0 else -1), terms.power(abs(r), terms.HALF))),
        (math.exp, lambda r: terms.function("log", r)),
        (math.log, lambda r: terms.function("exp", r)),
        (lambda y: y / math.pi, lambda r: terms.multiply(r, terms.pi())),
        (lambda y: y / math.e, lambda r: terms.multiply(r, terms.euler())),
        (lambda y: math.log(y + 1), lambda r: terms.add(-ONE, terms.function("exp", r))),
        (lambda y: y**3 if y > 0 else math.nan, lambda r: terms.power(r, fmpq(1, 3))),
    ]
    for forwards, backwards in forms:
        with suppress(ValueError, OverflowError):
            low, high = sorted(of_float(forwards(x * (1 + side * tolerance))) for side in (-1, 1))
            simple = simplest_between(low, high)
            if simple and simple.height_bits() <= -math.log2(tolerance) / 2 - 3:
                yield backwards(simple)


class Rounder:
    def __init__(self, sampler: Sampler) -> None:
        self.sampler, self.goal = sampler, sampler.goal
        self._constant_ends: dict[str, list[Real]] = {}

    def candidates(self, instance: Batch, tolerances: Sequence[float] = TOLERANCES) -> Iterator[Point]:
        """Points for a batch of one, from the coarsest to the most faithful."""
        seen = set()
        problem = self.goal.claim.problem
        for place, tolerance in enumerate(tolerances):
            if instance.problems and not instance.problems.fixed:
                rounded = self.problem(instance.problems, tolerance)
                problem = problem if problem and _tables(problem) == _tables(rounded) else rounded
            # A level must stay under a jump that moves as the problem is rounded, so it gets several tries.
            for within in tolerances[max(0, place - 1) : place + 3] if self.goal.claim.over else [tolerance]:
                point = self.point(instance, problem, _tidy_float, within)
                if point.key not in seen:
                    seen.add(point.key)
                    yield point

    def identified(self, instance: Batch, tolerance: float) -> Point:
        """The point with each number replaced by a closed form that it resembles, if there is one."""

        def closed_form(x: float, anchor: Real, tolerance: float) -> Real:
            return min(_by_forms(x, tolerance), key=complexity, default=None) or _tidy_float(x, anchor, tolerance)

        return self.point(instance, self.goal.claim.problem, closed_form, tolerance)

    def point(self, instance: Batch, problem: Problem | None, number: _Rounding, tolerance: float) -> Point:
        point = Point(instance.sizes, {}, problem)
        for variable in self.goal.variables:
            floats = instance.values[variable.name][0]
            if not isinstance(variable.domain, Interval):
                point = point.with_value(variable.name, tidy_laws(floats, variable.domain.axes, tolerance))
                continue
            float_ends = [end.flat[0] for end in self.sampler.ends(variable, instance)]
            ends = [(x, end) for x, end in zip(float_ends, self.ends(variable, point)) if type(end) in (fmpq, Term)]
            known = {x: self._entry(variable, x, ends, number, tolerance) for x in set(floats.ravel().tolist())}
            point = point.with_value(
                variable.name, np.array([known[x] for x in floats.flat], dtype=object).reshape(floats.shape)
            )
        return point

    def ends(self, variable: Variable, point: Point) -> list[Real]:
        """The exact ends of a range, given the variables before it; None for an end that is an array."""
        domain = variable.domain
        assert isinstance(domain, Interval)
        if variable.name in self._constant_ends:
            return self._constant_ends[variable.name]
        value = self.goal.exactly([point])
        ends = [data.item() if (data := value(end).data).size == 1 else None for end in (domain.low, domain.high)]
        if not any(end.variables or end.uses_problem for end in (domain.low, domain.high)):
            self._constant_ends[variable.name] = ends
        return ends

    def _entry(
        self, variable: Variable, x: float, ends: list[tuple[float, Real]], number: _Rounding, tolerance: float
    ) -> Real:
        place, anchor = min([*ends, (0.0, ZERO)], key=lambda end: abs(x - end[0]))
        if isinstance(variable.domain, Interval) and variable.domain.integer:
            return fmpq((tidy(of_float(x), ZERO, tolerance) + terms.HALF).floor())
        if x == place:
            return anchor
        if tolerance < 1e-6 and x in self.sampler.landmarks.exact:
            return self.sampler.landmarks.exact[x]
        exact_place = to_float(anchor)
        if exact_place == place and tolerance < 1e-13:  # A float's own error is relative to its size.
            rounded = tidy(of_float(x), ZERO, 2e-16)
            return rounded if (to_float(rounded) - place) * (x - place) > 0 else number(x, anchor, tolerance)
        return number(x if exact_place == place else exact_place + (x - place), anchor, tolerance)

    def problem(self, problems: Problems, tolerance: float) -> Problem:
        joint = tidy_laws(problems.joint[0], 2, tolerance).tolist()
        hypotheses = tidy_laws(problems.hypotheses[0], 1, tolerance).tolist()
        n, rule, posterior = problems.shape.n, problems.rule[0], problems.posterior[0]
        METER.spend(4 * problems.hypotheses.size + 8 * posterior.size)
        if rule == Rule.GIBBS:
            return Problem(joint, hypotheses, n, {"kind": "gibbs", "gamma": of_float(problems.parameter[0])})
        by_erm = Problem(joint, hypotheses, n, "erm")
        fit = problems.rows @ np.log(problems.hypotheses[0].reshape(len(hypotheses), -1)).T
        winners = fit >= fit.max(axis=1, keepdims=True) * (1 + 1e-12)
        if np.allclose(posterior, winners / winners.sum(axis=1, keepdims=True), rtol=1e-9, atol=0):
            return by_erm
        matrices = problems.rows.reshape(-1, *problems.joint.shape[1:]).tolist()
        rows = [
            {"counts": counts, "posterior": law}
            for counts, law in zip(matrices, tidy_laws(posterior, 1, tolerance).tolist())
        ]
        return Problem(joint, hypotheses, n, {"kind": "table", "rows": rows})


def _tables(problem: Problem) -> tuple[object, ...]:
    return problem._joint, problem._hypotheses, problem._kind, problem._rows


def as_batch(points: Sequence[Point], fixed: Problems | None) -> Batch:
    """Points that share their sizes and their problem, in floats."""
    first = points[0]
    values = {name: np.stack([to_floats(point.values[name]) for point in points]) for name in first.values}
    problems = fixed
    if first.problem and not fixed:
        problems = Problems.of(first.problem).take(np.zeros(len(points), dtype=int))
    return Batch(len(points), first.sizes, values, problems)
