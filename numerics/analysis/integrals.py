"""An integral, enclosed on a cover of the whole of its range.

The piece that may hold most comes first, so the tolerance soon follows the size of the integral. A box is settled by
its range or by Gauss's rule, and a singular or infinite end by an expansion.
"""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import count

from flint import arb, ctx

from lemmata.numerics.analysis.cuts import Stretch, stretches
from lemmata.numerics.analysis.domains import why_undefined
from lemmata.numerics.analysis.gauss import gauss
from lemmata.numerics.analysis.integrands import EndPiece, Integrand
from lemmata.numerics.analysis.refinable import Allowance, Estimate, refinable, whole_words
from lemmata.numerics.effort import METER
from lemmata.numerics.exact.simple import simplest_between
from lemmata.numerics.exact.terms import Failure, Real, Undefined, Unknown
from lemmata.numerics.primitives.balls import NO_INFORMATION
from lemmata.numerics.primitives.interval import ABOVE_ALL, NotEnclosed
from lemmata.numerics.ranges.intervals import Ranges, spanning
from lemmata.numerics.ranges.pieces import Box, Stopped, magnitude
from lemmata.numerics.ranges.taylor import Smooth

# In bits: how narrow a box may get, and how close to an end.
_FINEST = 300
_MOST_POINTS, _WIDEST_TO_CUT = 10, 8


def enclosed_integral(parts: Sequence[Stretch], name: str, extended: bool, only_fixed: bool, accuracy: int) -> Real:
    """The sum of the integrals over the stretches."""
    try:
        integrands = [Integrand(stretch, name, extended) for stretch in parts]
    except Stopped as stop:
        return stop.value
    return refinable(partial(_estimate, integrands, only_fixed), accuracy)


class _NewEnd(Exception):
    """An integrand has been cut at a singular point, so the work starts again."""


def _estimate(integrands: list[Integrand], only_fixed: bool, accuracy: int) -> Estimate | Failure:
    while True:
        try:
            with ctx.workprec(accuracy + 32), suppress(_NewEnd):
                return _Quadrature(integrands, only_fixed, accuracy).run()
        except Stopped as stop:
            return stop.value


class _Quadrature:
    def __init__(self, integrands: list[Integrand], only_fixed: bool, accuracy: int) -> None:
        self.integrands, self.only_fixed, self.accuracy = integrands, only_fixed, accuracy
        self.allowance = Allowance([own.body for own in integrands], accuracy)
        self.unit = arb(2) ** (-accuracy - 4)
        # Of the pieces that are settled: their sum, and a lower bound on the sum of their sizes.
        self.total, self.mass = arb(0), arb(0)
        # Each has an enclosure of its integral, which may not be finite.
        self.open: list[tuple[arb, int, Integrand, Box | EndPiece, arb, Smooth | None]] = []
        self.ticket = count()
        self.unknown: Unknown | None = None

    def run(self) -> Estimate | Failure:
        for curve in self.integrands:
            self._cover(curve)
        while self.open and not self.allowance.is_spent:
            _, _, curve, piece, rough, smooth = heapq.heappop(self.open)
            if self.unknown and rough.is_finite():
                break  # Only a proof that it is undefined could still matter.
            if rough.is_finite() and rough.rad() <= max(self.mass, rough.abs_lower()) * self.unit:
                self._settle(rough)
            elif isinstance(piece, EndPiece):
                self._move_out(curve, piece, rough)
            else:
                self._refine(curve, piece, rough, smooth)
        for _, _, curve, piece, rough, _ in self.open:
            self._leave(curve, piece, rough)
        return self.unknown or Estimate(self.total, not self.open)

    def _cover(self, curve: Integrand) -> None:
        for piece in curve.pieces(self.accuracy):
            self._add(curve, piece)

    def _add(self, curve: Integrand, piece: Box | EndPiece) -> None:
        rough, smooth = _on_box(curve, piece) if isinstance(piece, Box) else (curve.on_end(piece), None)
        size = rough.abs_upper() if rough.is_finite() else ABOVE_ALL
        # Among pieces without a bound the newest comes first, which soon leads to the point that is to blame.
        heapq.heappush(self.open, ((-size).lower(), -next(self.ticket), curve, piece, rough, smooth))

    def _settle(self, enclosure: arb) -> None:
        self.total += enclosure
        self.mass = (self.mass + enclosure.abs_lower()).lower()

    def _leave(self, curve: Integrand, piece: Box | EndPiece, rough: arb) -> None:
        """It is refined no further."""
        self.total += rough
        if not rough.is_finite() and not self.unknown:
            where = curve.where(piece.point if isinstance(piece, Box) else piece.end.value)
            self.unknown = Unknown(f"no bound on the integral was found near {where}; it may not converge")
            # A proof that it is undefined elsewhere would tell more, and is usually quick.
            self.allowance.end = min(self.allowance.end, METER.spent + (0 if self.only_fixed else 100_000))

    def _move_out(self, curve: Integrand, piece: EndPiece, rough: arb) -> None:
        closeness = piece.closeness
        if closeness <= _FINEST + 4 * self.accuracy * rough.is_finite():
            nearer = closeness + max(1, closeness // (8 if rough.is_finite() else 2))
            self._add(curve, Box.near(piece.end, closeness, nearer))
            self._add(curve, EndPiece(piece.end, nearer, piece.remainder))
        else:
            self._leave(curve, piece, rough)

    def _refine(self, curve: Integrand, box: Box, rough: arb, smooth: Smooth | None) -> None:
        if smooth is None and not curve.outer and len(curve.points) < _MOST_POINTS:
            simple = simplest_between(box.low, box.high)
            if simple.height_bits() <= 10 and simple not in curve.points and not curve.ball_on(arb(simple)).is_finite():
                curve.cut_at(simple)
                raise _NewEnd
        finest = _FINEST + 2 * self.accuracy if smooth else min(_FINEST, 4 * self.accuracy)
        if box.resolution - box.closeness > finest:
            self._leave(curve, box, rough)
        elif smooth and not box.end and (found := self._by_gauss(curve, box, smooth)).is_finite():
            self._settle(found)
        elif box.high - box.low <= _WIDEST_TO_CUT and curve.has_endless_kinks:
            for stretch in stretches(
                Stretch(curve.body, box.low, box.high), curve.name, curve.extended, self.only_fixed
            ):
                self._cover(Integrand(stretch, curve.name, curve.extended, curve))
        else:
            for part in box.split():
                assert isinstance(part, Box)
                self._add(curve, part)

    def _by_gauss(self, curve: Integrand, box: Box, smooth: Smooth) -> arb:
        """Not finite if the box is too wide for that."""
        with suppress(NotEnclosed):
            with ctx.workprec(_rough_precision(box)):
                whole, nodes = spanning(box.low, box.high).ball(), self.accuracy // 6 + 3
                smooth.coefficients(whole, 2)  # A kink shows at far less cost in a short series.
                coefficients = smooth.coefficients(whole, 2 * nodes + 1)
            # What is lost to cancellation at one point is lost at all.
            bits = whole_words(self.accuracy + _rough_precision(box) - 48)
            for precision in (bits, 2 * bits, 4 * bits):
                with ctx.workprec(precision):
                    sample = curve.ball_on(arb((box.low + box.high) / 2)) * (box.high - box.low)
                tolerance = max(self.mass, sample.abs_lower()) * self.unit if sample.is_finite() else arb(0)
                if curve.body.costly or sample.rad() <= tolerance:
                    break
            with ctx.workprec(precision):
                if sample.is_finite():
                    return gauss(curve.ball_on, coefficients, box.low, box.high, max(tolerance, sample.rad()))
        return NO_INFORMATION


def _on_box(curve: Integrand, box: Box) -> tuple[arb, Smooth | None]:
    with ctx.workprec(_rough_precision(box)):
        ranges = Ranges(curve.order, {curve.name: spanning(box.low, box.high)})
        if (plain := ranges[curve.body]) and plain.bounded:
            return plain.ball() * (box.high - box.low), Smooth(curve.order, ranges, box.low, box.high)

        def sign(x: Real) -> int:
            return own.sign if (own := ranges[x]) else 0

        if reason := why_undefined(curve.order, ranges.__getitem__, sign, curve.extended):
            raise Stopped(Undefined(f"{reason} at every point near {curve.where(box.point)}"))
    return NO_INFORMATION, None


def _rough_precision(box: Box) -> int:
    """Enough to tell the ends apart, and for a few digits of exp(−x²)."""
    return 64 + box.resolution + 2 * max(0, magnitude(max(abs(box.low), abs(box.high))))
