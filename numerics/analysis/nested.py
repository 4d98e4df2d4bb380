"""A binder that depends on the variables of outer ones, as a function of those.

To enclose it on a ball, the usual algorithm runs on a number of which nothing is known but that ball. Whatever it shows
then holds for every point of the ball.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import factorial

from flint import arb, arb_series, ctx, fmpq

from lemmata.numerics.analysis import binders
from lemmata.numerics.analysis.derivatives import ROUGH, slope
from lemmata.numerics.analysis.monomials import calculate
from lemmata.numerics.analysis.refinable import FIRST_ACCURACY
from lemmata.numerics.effort import METER
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.balls import ball, combine, exact_rational, operand_ball
from lemmata.numerics.exact.operations import apply, substitute
from lemmata.numerics.exact.signs import FIRST_PRECISION
from lemmata.numerics.exact.terms import ONE, ZERO, Failure, Infinity, Real, Term, is_free
from lemmata.numerics.primitives.balls import NO_INFORMATION
from lemmata.numerics.primitives.interval import Interval, NotEnclosed
from lemmata.numerics.ranges.intervals import Ranges, spanning
from lemmata.numerics.ranges.taylor import Smooth

_LEAST_ACCURACY, _MOST_SLOPES, _NARROWEST = 6, 3, fmpq(1, 64)
# For a ball so wide that a search on it may never end.
_WORK_ON_A_BALL = 400_000


@dataclass(frozen=True)
class Binder:
    """`points` are its ends, the point of a limit, or the first index of a series."""

    kind: str
    body: Real
    name: str
    points: tuple[Real, ...]
    extended: bool
    side: int = 0
    only_fixed: bool = False

    @property
    def parameters(self) -> list[str]:
        return sorted({name for x in (self.body, *self.points) if is_free(x) for name in x.free} - {self.name})

    def value(self, accuracy: int = FIRST_ACCURACY) -> Real:
        """It has no parameters."""
        body, name, points, extended = self.body, self.name, self.points, self.extended
        if failures := [x for x in points if isinstance(x, Failure)]:
            return failures[0]
        if self.kind == "integral":
            return binders.integral(body, name, points[0], points[1], extended, accuracy, self.only_fixed)
        if self.kind == "series":
            return binders.series(body, name, points[0], extended, accuracy)
        if self.kind == "limit":
            return binders.limit(body, name, points[0], self.side, extended)
        precision = accuracy if accuracy < FIRST_ACCURACY else FIRST_PRECISION
        return binders.solution(self.kind, body, name, points[0], points[1], extended, precision)

    def given(self, values: dict[str, Real]) -> Binder:
        body, *points = [substitute(x, values, self.extended) for x in (self.body, *self.points)]
        return replace(self, body=body, points=tuple(points))

    def term(self) -> Real:
        if not (parameters := self.parameters):
            return self.value()
        return Term("nested", tuple(map(terms.variable, parameters)), _OfBinder(self))

    def with_fixed_ends(self) -> Binder:
        """An integral that is the same wherever it has a value."""
        if self.kind != "integral" or not any(map(is_free, self.points)):
            return self
        (low, high), t = self.points, terms.variable(self.name)
        if Infinity in map(type, self.points):
            origin, scale = high if type(low) is Infinity else low, ONE
            points = tuple(x if type(x) is Infinity else ZERO for x in self.points)
        else:
            origin, scale, points = low, terms.subtract(high, low), (ZERO, ONE)
        moved = substitute(self.body, {self.name: terms.add(origin, terms.multiply(scale, t))}, self.extended)
        body = calculate("scale*moved + 0*origin", {"scale": scale, "moved": moved, "origin": origin})
        return replace(self, body=body, points=points)


class _Somewhere:
    """A number in a ball, which no precision narrows."""

    def __init__(self, enclosure: arb) -> None:
        self.enclosure = enclosure

    def ball(self, precision: int) -> arb:
        return self.enclosure


class _Function:
    """What a binder and its derivatives share. See `terms.Nested`."""

    def __init__(self, parameters: list[str]) -> None:
        self.parameters = parameters
        self._slopes: dict[int, _Slope] = {}
        self._recent: dict[tuple, tuple[int, arb]] = {}

    def _enclosed(self, args: Sequence[arb], accuracy: int) -> arb:
        raise NotImplementedError

    def _slope_formula(self, name: str) -> Real:
        raise NotImplementedError

    def ball(self, args: Sequence[arb]) -> arb:
        if not all(x.is_finite() for x in args):
            return NO_INFORMATION
        known = min((abs(x) + 1).rel_accuracy_bits() for x in args if not x.is_exact()) if _is_wide(args) else ctx.prec
        accuracy = max(_LEAST_ACCURACY, min(ctx.prec - 16, known + 2))
        key = tuple((x.mid().man_exp(), x.rad().man_exp()) for x in args)
        if key not in self._recent or self._recent[key][0] < accuracy:
            self._recent = dict(list(self._recent.items())[-16:]) | {key: (accuracy, self._enclosed(args, accuracy))}
        return self._recent[key][1]

    def slope(self, place: int) -> _Slope:
        if place not in self._slopes:
            self._slopes[place] = _Slope(self, self._slope_formula(self.parameters[place]))
        return self._slopes[place]

    def series(self, args: Sequence[arb_series]) -> arb_series:
        count, centres = min(x.prec for x in args), [x[0] for x in args]
        moving = [place for place, x in enumerate(args) if x.length() > 1]
        if len(moving) > 1 or (moving and count > _MOST_SLOPES):
            raise NotEnclosed
        function, found = self, arb_series([self.ball(centres)], prec=count)
        for k in range(1, count if moving else 0):
            function, step = function.slope(moving[0]), arb_series([0, *args[moving[0]].coeffs()[1:]], prec=count)
            if not (coefficient := function.ball(centres) / factorial(k)).is_finite():
                raise NotEnclosed
            found += (step if k == 1 else step * step) * coefficient
        return found

    def _on_balls(self, formula: Real, args: Sequence[arb]) -> arb:
        values, found = dict(zip(self.parameters, args)), dict[Term, arb]()
        for term in terms.in_order([formula]):
            METER.spend(4)
            operands = [found[x] if is_free(x) else operand_ball(x) for x in term.args]
            found[term] = values[term.detail] if term.op == "variable" else combine(term, operands)
        return found[formula] if is_free(formula) else operand_ball(formula)


def _is_wide(args: Sequence[arb]) -> bool:
    return not all(x.is_exact() for x in args)


class _Slope(_Function):
    """The formula is the derivative inside any ball on which it and the function both have an enclosure."""

    def __init__(self, function: _Function, formula: Real) -> None:
        super().__init__(function.parameters)
        self.function, self.formula = function, formula

    def at(self, args: Sequence[Real]) -> Real:
        with ctx.workprec(FIRST_PRECISION):
            centres = [operand_ball(x) for x in args]
            if not self.ball([x + arb(0, 2.0**-24) * (1 if x.contains(0) else x) for x in centres]).is_finite():
                return ROUGH
        found = substitute(self.formula, dict(zip(self.parameters, args)), extended=False)
        return ROUGH if isinstance(found, Failure) else found

    def _enclosed(self, args: Sequence[arb], accuracy: int) -> arb:
        return self._on_balls(self.formula, args) if self.function.ball(args).is_finite() else NO_INFORMATION

    def _slope_formula(self, name: str) -> Real:
        return slope(self.formula, name)


class _OfBinder(_Function):
    def __init__(self, binder: Binder) -> None:
        super().__init__(binder.parameters)
        self.binder, self.steady = binder, binder.with_fixed_ends()

    def at(self, args: Sequence[Real]) -> Real:
        return self.binder.given(dict(zip(self.parameters, args))).value()

    def series(self, args: Sequence[arb_series]) -> arb_series:
        count = min(x.prec for x in args)
        if count <= _MOST_SLOPES or self.binder.kind != "integral" or Infinity in map(type, self.steady.points):
            return super().series(args)
        return self._rough_series(args, count)

    def _enclosed(self, args: Sequence[arb], accuracy: int) -> arb:
        kind, found = self.binder.kind, NO_INFORMATION
        if kind in ("infimum", "supremum") and (found := self._on_balls(self._optimum, args)).is_finite():
            return found
        numbers = [exact_rational(x) if x.is_exact() else terms.leaf(_Somewhere(x)) for x in args]
        with METER.trying(_WORK_ON_A_BALL * (1 if accuracy < FIRST_ACCURACY else 100)):
            value = self.steady.given(dict(zip(self.parameters, numbers))).value(accuracy)
            found = NO_INFORMATION if isinstance(value, Failure | Infinity) else ball(value, max(accuracy, 64))
        METER.spend(0)  # It may have been an outer allowance that ran out.
        return found

    def _slope_formula(self, name: str) -> Real:
        binder = self.steady
        rate = slope(binder.body, name)
        if binder.kind in ("integral", "series"):
            # Its enclosure on a ball shows that it converges uniformly, which is what Leibniz's rule needs.
            is_usable = binder.kind == "integral" or not is_free(binder.points[0])
            return replace(binder, body=rate, only_fixed=True).term() if is_usable else ROUGH
        if binder.kind == "limit":
            return ROUGH
        if binder.kind == "root":  # By the implicit function theorem.
            implicit = calculate(
                "cases(b != 0, -a/b, rough)", {"a": rate, "b": slope(binder.body, binder.name), "rough": ROUGH}
            )
            found = substitute(
                implicit, {binder.name: Term("nested", tuple(map(terms.variable, self.parameters)), self)}, False
            )
        else:  # By the envelope theorem.
            found = self._at_stationary_point(rate)
        ends = [calculate("0*x", {"x": slope(end, name)}) for end in binder.points if is_free(end)]
        return apply("+", (found, *ends), extended=False)

    @cached_property
    def _optimum(self) -> Real:
        return self._at_stationary_point(self.binder.body)

    @cached_property
    def _stationary_point(self) -> Real:
        return replace(self.binder, kind="root", body=slope(self.binder.body, self.binder.name)).term()

    def _at_stationary_point(self, x: Real) -> Real:
        """Where a function has only one, and bends the right way there, that is its optimum."""
        name = self.binder.name
        if isinstance(self._stationary_point, Failure):
            return ROUGH
        names = {"bend": slope(slope(self.binder.body, name), name), "x": x, "rough": ROUGH}
        guarded = calculate(f"cases(bend {'>' if self.binder.kind == 'infimum' else '<'} 0, x, rough)", names)
        return substitute(guarded, {name: self._stationary_point}, extended=False)

    def _rough_series(self, args: Sequence[arb_series], count: int) -> arb_series:
        """Each coefficient is the integral of the integrand's. A few boxes give its size, which is enough."""
        binder, given = self.steady, dict(zip(self.parameters, args))
        order, (low, high) = terms.in_order([binder.body]), map(operand_ball, binder.points)
        intervals = {name: Interval.around(x[0]) for name, x in given.items()}
        total, pending = arb_series([], prec=count), [(fmpq(k, 4), fmpq(k + 1, 4)) for k in range(4)]
        while pending and order:
            start, end = pending.pop()
            t = low + (high - low) * spanning(start, end).ball()
            try:
                smooth = Smooth(order, Ranges(order, intervals | {binder.name: Interval.around(t)}), start, end)
                total += smooth.composed(given | {binder.name: arb_series([t], prec=count)}, count) * arb(end - start)
            except NotEnclosed:
                if end - start <= _NARROWEST:
                    raise
                pending += [(start, (start + end) / 2), ((start + end) / 2, end)]
        if not order:
            raise NotEnclosed
        return total * (high - low)
