"""An integral over one open interval, enclosed on a cover of the whole of it.

The piece that may hold most comes first, so the tolerance soon follows the size of the integral. A box is settled by
its range or by Gauss's rule, and a singular or infinite end by an expansion.
"""

from __future__ import annotations

import heapq
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count

from flint import arb, ctx, fmpq

from lemmata.numerics.analysis.domains import why_undefined
from lemmata.numerics.analysis.far import UndefinedFarOut, towards
from lemmata.numerics.analysis.refinable import Allowance, Estimate, refinable, whole_words
from lemmata.numerics.analysis.remainders import Diverges, Remainder
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.digits import brief
from lemmata.numerics.exact.operations import apply, substitute
from lemmata.numerics.exact.simple import simplest_between
from lemmata.numerics.exact.terms import ONE, ZERO, Failure, Infinity, Real, Term, Undefined, Unknown, is_free
from lemmata.numerics.primitives.balls import NO_INFORMATION
from lemmata.numerics.primitives.interval import ABOVE_ALL, NotEnclosed
from lemmata.numerics.primitives.quadrature import gauss
from lemmata.numerics.ranges.intervals import Ranges, spanning
from lemmata.numerics.ranges.pieces import Box, Curve, End, Stopped, magnitude
from lemmata.numerics.ranges.taylor import Smooth

_FIRST_CLOSENESS, _FINEST = 5, 300
_MOST_SINGULAR_POINTS = 8


def enclosed_integral(body: Term, name: str, low: Real, high: Real, extended: bool, accuracy: int) -> Real:
    """For low < high, not both infinite."""
    origin, scale = ZERO, ONE
    if Term in (type(low), type(high)):  # Ends that are not rational move to 0 and 1.
        if type(low) is Infinity:
            origin, high = high, ZERO
        elif type(high) is Infinity:
            origin, low = low, ZERO
        else:
            origin, scale, low, high = low, terms.subtract(high, low), ZERO, ONE
        moved = substitute(body, {name: terms.add(origin, terms.multiply(scale, terms.variable(name)))}, extended)
        if not is_free(moved):
            return Unknown("precision ran out on the ends")
        body = terms.multiply(scale, moved)
    return refinable(
        partial(_estimate, _Integrand(body, name, low, high, extended, origin, scale), [low, high]), accuracy
    )


class _Integrand(Curve):
    """The user's variable is origin + scale·ours."""

    def __init__(self, body: Term, name: str, low: Real, high: Real, extended: bool, origin: Real, scale: Real) -> None:
        super().__init__(body, name, low, high, extended)
        self.origin, self.scale = origin, scale

    def where(self, point: Real) -> str:
        if type(point) is not Infinity:
            point = terms.add(self.origin, terms.multiply(self.scale, point))
        return f"{self.name.partition('#')[0]} = {brief(point)}"


class _Singular(Exception):
    """A rational inside the interval had better be an end."""

    def __init__(self, point: fmpq) -> None:
        self.point = point


def _estimate(curve: _Integrand, points: list[Real], accuracy: int) -> Estimate | Failure:
    while True:
        try:
            with ctx.workprec(accuracy + 32):
                return _Quadrature(curve, points, accuracy).run()
        except Stopped as stop:
            return stop.value
        except _Singular as found:
            before = sum(x.sign < 0 if type(x) is Infinity else x < found.point for x in points)
            points.insert(before, found.point)


@dataclass(frozen=True)
class _EndPiece:
    end: End
    closeness: int
    remainder: Remainder


class _Quadrature:
    def __init__(self, curve: _Integrand, points: list[Real], accuracy: int) -> None:
        self.curve, self.points, self.accuracy = curve, points, accuracy
        self.allowance = Allowance(accuracy)
        # Of the pieces that are settled: their sum, and a lower bound on the sum of their sizes.
        self.total, self.mass = arb(0), arb(0)
        self.open: list[tuple[arb, int, Box | _EndPiece, arb, Smooth | None]] = []
        self.ticket = count()
        self.unknown: Unknown | None = None

    def run(self) -> Estimate | Failure:
        for low, high in zip(self.points, self.points[1:]):
            self._cover(End(low, 1), End(high, -1))
        while self.open and not self.allowance.is_spent:
            _, _, piece, rough, smooth = heapq.heappop(self.open)
            if self.unknown and rough.is_finite():
                break  # Only a proof that it is undefined could still matter.
            if rough.is_finite() and rough.rad() <= max(self.mass, rough.abs_lower()) * self._unit:
                self._settle(rough)
            elif isinstance(piece, _EndPiece):
                self._move_out(piece, rough)
            else:
                self._refine(piece, rough, smooth)
        for _, _, piece, rough, _ in self.open:
            self._leave(piece, rough)
        return self.unknown or Estimate(self.total, not self.open)

    @property
    def _unit(self) -> arb:
        return arb(2) ** (-self.accuracy - 4)

    def _settle(self, enclosure: arb) -> None:
        self.total += enclosure
        self.mass = (self.mass + enclosure.abs_lower()).lower()

    def _leave(self, piece: Box | _EndPiece, rough: arb) -> None:
        """It is refined no further."""
        self.total += rough
        if not rough.is_finite() and not self.unknown:
            where = self.curve.where(piece.point if isinstance(piece, Box) else piece.end.value)
            self.unknown = Unknown(f"no bound on the integral was found near {where}; it may not converge")

    def _cover(self, left: End, right: End) -> None:
        ends, closeness = [end for end in (left, right) if not self._is_regular(end.value)], _FIRST_CLOSENESS
        while True:
            low, high = [end.point(closeness) if end in ends else end.value for end in (left, right)]
            if low < high:
                break
            closeness += max(1, closeness // 8)
        for end in ends:
            body = towards(self.curve.body, self.curve.name, end.value, end.inwards, self.curve.extended)
            if type(end.value) is not Infinity:
                body = apply("*", (body, Term("^", (terms.variable(self.curve.name), fmpq(-2)))), self.curve.extended)
            self._add_end(_EndPiece(end, closeness, Remainder(body, self.accuracy, self.curve.extended, False)))
        self._add_box(Box(low, high))

    def _is_regular(self, end: Real) -> bool:
        """Whether the integrand is smooth at the end itself. Only the speed depends on it."""
        if type(end) is Infinity:
            return False
        with suppress(NotEnclosed):
            room = (abs(end) or fmpq(2) ** -self.accuracy) / 2**self.accuracy
            box = Box(end - room, end + room)
            return bool(self.curve.on_box(box)[1].coefficients(spanning(box.low, box.high).ball(), 2))
        return False

    def _push(self, piece: Box | _EndPiece, rough: arb, smooth: Smooth | None) -> None:
        size = rough.abs_upper() if rough.is_finite() else ABOVE_ALL
        # Among pieces without a bound the newest comes first, which soon leads to the point that is to blame.
        heapq.heappush(self.open, ((-size).lower(), -next(self.ticket), piece, rough, smooth))

    def _add_end(self, piece: _EndPiece) -> None:
        try:
            self._push(piece, piece.remainder.beyond(fmpq(2) ** piece.closeness), None)
        except Diverges:
            where = self.curve.where(piece.end.value)
            raise Stopped(Undefined(f"the integral does not converge absolutely at {where}")) from None
        except UndefinedFarOut as why:
            raise Stopped(Undefined(f"{why} at every point near {self.curve.where(piece.end.value)}")) from None

    def _move_out(self, piece: _EndPiece, rough: arb) -> None:
        closeness = piece.closeness
        if closeness <= _FINEST + 4 * self.accuracy * rough.is_finite():
            nearer = closeness + max(1, closeness // (8 if rough.is_finite() else 2))
            self._add_box(Box.near(piece.end, closeness, nearer))
            self._add_end(_EndPiece(piece.end, nearer, piece.remainder))
        else:
            self._leave(piece, rough)

    def _add_box(self, box: Box) -> None:
        curve = self.curve
        with ctx.workprec(_rough_precision(box)):
            ranges = Ranges(curve.order, {curve.name: spanning(box.low, box.high)})

            def sign(x: Real) -> int:
                return own.sign if (own := ranges[x]) else 0

            if (plain := ranges[curve.body]) and plain.bounded:
                self._push(box, plain.ball() * (box.high - box.low), Smooth(curve.order, ranges, box.low, box.high))
            elif reason := why_undefined(curve.order, ranges.__getitem__, sign, curve.extended):
                raise Stopped(Undefined(f"{reason} at every point near {curve.where(box.point)}"))
            else:
                self._push(box, NO_INFORMATION, None)

    def _refine(self, box: Box, rough: arb, smooth: Smooth | None) -> None:
        fineness = box.resolution - box.closeness
        if smooth is None and fineness > 24:
            simple = simplest_between(box.low, box.high)
            if simple.height_bits() <= 10 and simple not in self.points and len(self.points) < _MOST_SINGULAR_POINTS:
                raise _Singular(simple)
        if fineness > _FINEST + 2 * self.accuracy * rough.is_finite():
            self._leave(box, rough)
        elif smooth and not box.end and (found := self._by_gauss(box, smooth)).is_finite():
            self._settle(found)
        else:
            for part in box.split():
                assert isinstance(part, Box)
                self._add_box(part)

    def _by_gauss(self, box: Box, smooth: Smooth) -> arb:
        """Not finite if the box is too wide for that."""
        with suppress(NotEnclosed):
            with ctx.workprec(_rough_precision(box)):
                nodes = self.accuracy // 6 + 3
                coefficients = smooth.coefficients(spanning(box.low, box.high).ball(), 2 * nodes + 1)
            # What is lost to cancellation at one point is lost at all.
            bits = whole_words(self.accuracy + _rough_precision(box) - 48)
            for precision in (bits, 2 * bits, 4 * bits):
                with ctx.workprec(precision):
                    sample = self.curve.ball_on(arb((box.low + box.high) / 2)) * (box.high - box.low)
                tolerance = max(self.mass, sample.abs_lower()) * self._unit if sample.is_finite() else arb(0)
                if self.curve.body.costly or sample.rad() <= tolerance:
                    break
            with ctx.workprec(precision):
                if sample.is_finite():
                    return gauss(self.curve.ball_on, coefficients, box.low, box.high, max(tolerance, sample.rad()))
        return NO_INFORMATION


def _rough_precision(box: Box) -> int:
    """Enough to tell the ends apart, and for a few digits of exp(−x²)."""
    return 64 + box.resolution + 2 * max(0, magnitude(max(abs(box.low), abs(box.high))))
