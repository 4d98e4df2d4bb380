"""A root, an infimum or a supremum as a function of outer variables."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from flint import arb, arb_series, ctx

from lemmata.numerics.analysis.binders import Binder
from lemmata.numerics.analysis.derivatives import ROUGH, slope
from lemmata.numerics.analysis.monomials import calculate
from lemmata.numerics.analysis.parametric import OfBinder
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.balls import ball_on
from lemmata.numerics.exact.operations import apply, substitute
from lemmata.numerics.exact.signs import FIRST_PRECISION, compare
from lemmata.numerics.exact.terms import Failure, Infinity, Real, depends_on, is_free
from lemmata.numerics.primitives import series
from lemmata.numerics.primitives.balls import NO_INFORMATION
from lemmata.numerics.primitives.interval import Interval, NotEnclosed
from lemmata.numerics.ranges.infimum import rough_infimum
from lemmata.numerics.ranges.pieces import Box, Curve, Stopped, working_precision
from lemmata.numerics.ranges.root import shape_on
from lemmata.numerics.ranges.taylor import composed

_MOST_PIECES, _REMEMBERED = 80, 64


class _OfSolver(OfBinder):
    def curve(self, body: Real, args: Sequence[arb]) -> Curve:
        binder = self.somewhere(replace(self.binder, body=body), args)
        low, high = binder.points
        if not is_free(binder.body) or any(isinstance(x, Failure) for x in (low, high)) or compare(low, high) != -1:
            raise NotEnclosed
        return Curve(binder.body, binder.name, low, high, binder.extended)


class OfRoot(_OfSolver):
    """Once it is shown to be the only one for a whole ball of parameters, Newton's method does the rest in there."""

    def __init__(self, binder: Binder) -> None:
        super().__init__(binder)
        self.order = terms.in_order([binder.body])
        # Balls of parameters; an interval that holds the root; and one of one sign that holds the slope there.
        self.brackets: deque[tuple[Sequence[arb], Interval, Interval]] = deque(maxlen=_REMEMBERED)

    def enclosed(self, args: Sequence[arb], accuracy: int) -> arb:
        for known, bracket, rate in reversed(self.brackets):
            if all(map(arb.contains, known, args)):
                return self._narrowed(args, bracket, rate)
        with suppress(NotEnclosed, Stopped):
            bracket, rate = _isolated(self.curve(self.binder.body, args))
            self.brackets.append((args, bracket, rate))
            return self._narrowed(args, bracket, rate)
        return NO_INFORMATION

    def _narrowed(self, args: Sequence[arb], bracket: Interval, rate: Interval) -> arb:
        for _ in range(ctx.prec + 100):
            width, middle = bracket.high - bracket.low, bracket.ball().mid()
            with suppress(NotEnclosed):
                rate = rate.meet(Interval.around(self._rate(args, bracket.ball())))
            with suppress(NotEnclosed):
                value = Interval.around(ball_on(self.binder.body, self.order, self._at(args, middle)))
                if bracket.low <= middle <= bracket.high:
                    bracket = bracket.meet(Interval(middle, middle) - value * rate.reciprocal())
            if not bracket.high - bracket.low < width * 0.9:
                break
        return bracket.ball()

    def _at(self, args: Sequence[Real], t: Real) -> dict[str, Real]:
        return self.named(args) | {self.binder.name: t}

    def _rate(self, args: Sequence[arb], t: arb) -> arb:
        """The equation's slope by its unknown."""
        with series.of_length(2):
            fixed = [arb_series([x], prec=2) for x in args]
            return composed(self.binder.body, self._at(fixed, arb_series([t, 1], prec=2)))[1]

    def series(self, args: Sequence[arb_series]) -> arb_series:
        """The equation stays 0, so each coefficient follows from those before."""
        count, centres = min(x.prec for x in args), [x[0] for x in args]
        found = [Interval.around(self.ball(centres)).ball()]
        if (rate := self._rate(centres, found[0])).contains(0):
            raise NotEnclosed
        for end in self.binder.points:  # If one jumped, the root could be another.
            if type(end) is not Infinity:
                composed(end, self.named(args))
        for k in range(1, count):
            shorter = [arb_series(x.coeffs()[: k + 1], prec=k + 1) for x in args]
            found.append(-composed(self.binder.body, self._at(shorter, arb_series(found, prec=k + 1)))[k] / rate)
        return arb_series(found, prec=count)

    def slope_formula(self, name: str) -> Real:
        """By the implicit function theorem."""
        body, unknown = self.binder.body, self.binder.name
        names = {"a": slope(body, name), "b": slope(body, unknown), "rough": ROUGH}
        found = substitute(calculate("cases(b != 0, -a/b, rough)", names), {unknown: self.term()}, extended=False)
        ends = [calculate("0*x", {"x": slope(end, name)}) for end in self.binder.points if is_free(end)]
        return apply("+", (found, *ends), extended=False)


def _isolated(curve: Curve) -> tuple[Interval, Interval]:
    """An interval around the only root, and the slope on it. A sign may be unknown at a point inside a monotone run."""
    pending, boxes = deque(curve.cover()), []
    for _ in range(_MOST_PIECES):
        if pending:
            piece = pending.popleft()
            with ctx.workprec(working_precision(piece, FIRST_PRECISION)):
                shape, rate = shape_on(curve, piece)
            if shape == "unknown":
                pending += piece.split()
            elif rate and isinstance(piece, Box):
                boxes.append((piece, rate))
    if pending:
        raise NotEnclosed
    runs: list[tuple[Box, Interval]] = []
    for box, rate in sorted(boxes, key=lambda pair: pair[0].low):
        if runs and runs[-1][0].high == box.low and runs[-1][1].sign == rate.sign and not _sign(curve, box.low):
            earlier, earlier_rate = runs.pop()
            box, rate = Box(earlier.low, box.high), rate.hull(earlier_rate)
        runs.append((box, rate))
    signs = [_sign(curve, box.low) * _sign(curve, box.high) for box, _ in runs]
    if 0 in signs or signs.count(-1) != 1:
        raise NotEnclosed
    box, rate = runs[signs.index(-1)]
    # Rounded inwards, so that the slope holds on all of it; the root is inside if the signs still differ.
    bracket = Interval(arb(box.low).upper(), arb(box.high).lower())
    if not bracket.low < bracket.high or _sign(curve, bracket.low) * _sign(curve, bracket.high) != -1:
        raise NotEnclosed
    return bracket, rate


def _sign(curve: Curve, point: Real) -> int:
    value = curve.ball_on(arb(point))
    return int(value > 0) - int(value < 0)


class OfOptimum(_OfSolver):
    """Where a function has only one stationary point, and bends the right way there, that is its optimum."""

    def enclosed(self, args: Sequence[arb], accuracy: int) -> arb:
        formula = self._at_stationary_point
        if (found := ball_on(formula, terms.in_order([formula]), self.named(args))).is_finite():
            return found
        direction = 1 if self.binder.kind == "infimum" else -1
        with suppress(NotEnclosed, Stopped):
            body = self.binder.body if direction > 0 else apply("neg", (self.binder.body,), self.binder.extended)
            return direction * rough_infimum(self.curve(body, args), accuracy)
        return NO_INFORMATION

    def range(self, args: Sequence[Interval]) -> Interval:
        with suppress(NotEnclosed):
            return super().range(args)
        low, high = self.binder.points
        if is_free(low) or is_free(high) or compare(low, high) != -1:
            raise NotEnclosed
        found = self.range_of_body(self.binder, args)
        if not (found.low if self.binder.kind == "infimum" else found.high).is_finite():
            raise NotEnclosed  # The optimum may be infinite.
        return found

    def series(self, args: Sequence[arb_series]) -> arb_series:
        return composed(self._at_stationary_point, self.named(args))

    def slope_formula(self, name: str) -> Real:
        return slope(self._at_stationary_point, name)

    @cached_property
    def _at_stationary_point(self) -> Real:
        body, name = self.binder.body, self.binder.name
        if not depends_on(rate := slope(body, name), name):
            return ROUGH
        names = {"bend": slope(rate, name), "f": body, "rough": ROUGH}
        guarded = calculate(f"cases(bend {'>' if self.binder.kind == 'infimum' else '<'} 0, f, rough)", names)
        return substitute(guarded, {name: OfRoot(replace(self.binder, kind="root", body=rate)).term()}, extended=False)
