"""The infimum of a function on an open interval, by branch and bound over a cover of the whole interval."""

from __future__ import annotations

import heapq
from contextlib import suppress
from functools import reduce
from itertools import count

from flint import arb, ctx, fmpq

from lemmata.numerics.exact import terms
from lemmata.numerics.exact.balls import ball, exact_rational, operand_ball
from lemmata.numerics.exact.operations import apply
from lemmata.numerics.exact.signs import FIRST_PRECISION
from lemmata.numerics.exact.simple import simplest_between
from lemmata.numerics.exact.terms import MINUS_INFINITY, Failure, Infinity, Real, Unknown
from lemmata.numerics.primitives.balls import NO_INFORMATION
from lemmata.numerics.primitives.interval import ABOVE_ALL, BELOW_ALL, Interval, NotEnclosed
from lemmata.numerics.ranges import tails
from lemmata.numerics.ranges.pieces import Box, Curve, EndPiece, Piece, Stopped, taylor_degree, working_precision
from lemmata.numerics.ranges.taylor import Smooth

_NEAR = fmpq(1, 32)
_ANYTHING = Interval(BELOW_ALL, ABOVE_ALL)


def infimum(curve: Curve) -> Real:
    """Exact where it is a value at a rational point or a limit at an end; else a leaf that can be refined."""
    search = _Search(curve, FIRST_PRECISION)
    found = search.run()
    return terms.leaf(_Infimum(search, found)) if type(found) is arb else found


def rough_infimum(curve: Curve, precision: int) -> arb:
    """After few steps. A curve that is only known roughly would not repay more."""
    found = _Search(curve, precision, most_steps=20 + 4 * precision).run()
    return found if type(found) is arb else operand_ball(found)


class _Infimum:
    def __init__(self, search: _Search, enclosure: arb) -> None:
        self.search, self.enclosure = search, enclosure

    def ball(self, precision: int) -> arb:
        if precision > self.search.precision and self.search.converged:
            self.search = _Search(self.search.curve, precision)
            found = self.search.run()
            if not isinstance(found, Failure | Infinity):
                self.enclosure = found if type(found) is arb else ball(found, precision)
        return self.enclosure


class _Search:
    def __init__(self, curve: Curve, precision: int, most_steps: int = 0) -> None:
        self.curve, self.precision = curve, precision
        self.most_steps = most_steps or 3_000 + 10 * precision
        self.converged = True
        self.best = ABOVE_ALL  # The infimum is at most this,
        self.floor = ABOVE_ALL  # and at least this on the pieces that are split no further.
        # Values and limits, as (enclosure, point or None, limit). Each piece that is dropped is no lower than one.
        self.candidates: list[tuple[arb, fmpq | None, Real]] = []
        self.lowest_point: fmpq | None = None
        self.open: list[tuple[arb, int, Piece]] = []
        self.ticket = count()

    def run(self) -> Real | arb:
        try:
            with ctx.workprec(self.precision + 40):
                return self._narrow()
        except Stopped as stop:
            return (self.curve.undefined_somewhere() or stop.value) if stop.value == MINUS_INFINITY else stop.value

    def _narrow(self) -> Real | arb:
        for piece in self.curve.cover():
            self._examine(piece, BELOW_ALL)
        steps = 0
        while self.open and not self.open[0][0] >= self.best - self._tolerance():
            lower, _, piece = self.open[0]
            steps += 1
            exhausted = steps > self.most_steps
            if not lower.is_finite() and (exhausted or self.curve.too_fine(piece, self.precision)):
                self.converged = False
                return Unknown(f"no bound was found near {self.curve.near(piece)}; it may be undefined there")
            if exhausted:
                break
            heapq.heappop(self.open)
            if self.curve.too_fine(piece, self.precision):
                self.floor = min(self.floor, lower)
                continue
            for part in piece.split():
                self._examine(part, lower)
        lower = min(self.floor, self.open[0][0]) if self.open else self.floor
        self.converged = lower >= self.best - 4 * self._tolerance()
        contenders = [candidate for candidate in self.candidates if not candidate[0] > self.best]
        if lower >= self.best and 0 < len(contenders) <= 20:
            values = [limit if point is None else self.curve.exactly_at(point) for _, point, limit in contenders]
            return reduce(lambda a, b: apply("min", (a, b), True), values)
        lower = min([lower, *[enclosure.lower() for enclosure, _, _ in contenders]])
        enclosure = lower.union(self.best) if self.best.is_finite() else NO_INFORMATION
        return enclosure if enclosure.is_finite() else Unknown("no finite value was found")

    def _tolerance(self) -> arb:
        unit = arb(2) ** -self.precision
        return unit * max(abs(self.best).upper(), unit) if self.best.is_finite() else arb(0)

    def _examine(self, piece: Piece, inherited: arb) -> None:
        with ctx.workprec(working_precision(piece, self.precision)):
            try:
                lower = self._on_box(piece) if isinstance(piece, Box) else self._on_tail(piece)
            except NotEnclosed:
                lower = BELOW_ALL
            if lower is None:
                return
            lower = max(lower, inherited)
            if not lower > self.best:
                self._visit(piece.point)
                # Among equal bounds an end goes first, since its bound is the one that the others inherited.
                order = next(self.ticket)
                heapq.heappush(self.open, (lower, -order if isinstance(piece, EndPiece) else order, piece))

    def _visit(self, point: fmpq) -> arb:
        enclosure = self.curve.ball_at(point)
        for factor in (3, 9, 27):
            if enclosure.is_finite() and (enclosure > self.best or enclosure.rel_accuracy_bits() > self.precision + 4):
                break
            with ctx.workprec(factor * ctx.prec):
                enclosure = self.curve.ball_at(point)
        if not enclosure.is_finite() and self.curve.exactly_at(point) == MINUS_INFINITY:
            raise Stopped(MINUS_INFINITY)
        self._record(enclosure, point, None)
        return enclosure

    def _record(self, enclosure: arb, point: fmpq | None, limit: Real) -> None:
        repeated = point is not None and any(point == other for _, other, _ in self.candidates[-50:])
        if enclosure.is_finite() and not enclosure > self.best and not repeated:
            self.lowest_point = point if enclosure.upper() < self.best else self.lowest_point
            self.best = min(self.best, enclosure.upper())
            self.candidates.append((enclosure, point, limit))

    def _on_tail(self, piece: EndPiece) -> arb | None:
        """A lower bound, or None if the piece is nowhere below its limit."""
        expansion, tail = self.curve.on_tail(piece)
        limit = tail.limit(expansion)
        if limit == MINUS_INFINITY:
            raise Stopped(limit)
        if limit is not None and type(limit) is not Infinity and operand_ball(limit).is_finite():
            self._record(operand_ball(limit), None, limit)
            if tail.range(tail.subtract(expansion, tails.constant(limit))).low >= 0:
                return None
        return tail.range(expansion).low

    def _on_box(self, box: Box) -> arb | None:
        """A lower bound, or None if the box needs no more splitting."""
        plain, smooth = self.curve.on_box(box)
        if plain.low > self.best or box.end:
            return plain.low
        try:
            value, slope, curvature = smooth.derivatives(taylor_degree(box))
        except NotEnclosed:
            value, slope, curvature = plain, _ANYTHING, _ANYTHING
        lower = max(plain.low, value.low)
        if lower > self.best:
            return lower
        ends: list[fmpq] = []
        if slope.low >= 0 or slope.high <= 0:
            ends = [box.low if slope.low >= 0 else box.high]
        elif curvature.high <= 0:
            ends = [box.low, box.high]
        elif curvature.low > 0:
            with suppress(NotEnclosed):
                return self._on_convex_box(smooth, curvature, lower)
        elif box.high - box.low <= _NEAR and any(
            self.lowest_point is not None
            and end == self.lowest_point
            and self._rises_from(end, inwards, box.high - box.low)
            for end, inwards in ((box.low, 1), (box.high, -1))
        ):
            return None
        return None if ends and all(self._visit(end).is_finite() for end in ends) else lower

    def _on_convex_box(self, smooth: Smooth, curvature: Interval, lower: arb) -> arb | None:
        """Newton's method finds the minimum; f ≥ f(x) − f′(x)²/(2·min f″) then certifies it."""
        low, high = smooth.low, smooth.high
        for end, inwards in ((low, 1), (high, -1)):
            if inwards * smooth.coefficients(arb(end), 2)[1] >= 0:
                return None if self._visit(end).is_finite() else lower
        point = (low + high) / 2
        for boost in (1, 3, 9):
            with ctx.workprec(boost * ctx.prec):
                for _ in range(60):
                    value, slope, half_curvature = smooth.coefficients(arb(point), 3)
                    if not (slope > 0 or slope < 0) or not half_curvature > 0:
                        break
                    low, high = (low, point) if slope > 0 else (point, high)
                    guess = exact_rational((point - slope / (2 * half_curvature)).mid())
                    if guess == point or slope * slope < curvature.low * abs(value) * arb(2) ** (-self.precision - 8):
                        break
                    point = guess if low < guess < high else (low + high) / 2
                value, slope = smooth.coefficients(arb(point), 2)
                bound = max(lower, (value - slope * slope / (2 * curvature.low)).lower())
                self._visit(point)
            if bound >= self.best - self._tolerance():
                break
        else:
            return bound
        margin = (smooth.high - smooth.low) / 2 ** (self.precision // 3)
        simple = simplest_between(max(smooth.low, point - margin), min(smooth.high, point + margin))
        if all(self._rises_from(simple, inwards, _NEAR**6) for inwards in (1, -1)):
            return None  # A local minimum of a convex function.
        self.floor = min(self.floor, bound)
        return None

    def _rises_from(self, point: fmpq, inwards: int, reach: fmpq) -> bool:
        """Whether f is nowhere below f(point) within that reach of a simple point. Its exact series shows this."""
        with suppress(NotEnclosed):
            if point.height_bits() < 24 and self._visit(point).is_finite():
                tail = tails.Tail((1 / arb(reach)).lower())
                expansion = tail.expand(self.curve.order, point, inwards)
                return bool(tail.range(tail.subtract(expansion, tails.constant(self.curve.exactly_at(point)))).low >= 0)
        return False
