"""The one zero of a function on an open interval. The rest of the interval is shown to have none."""

from collections import deque
from contextlib import suppress

from flint import arb, ctx, fmpq

from lemmata.numerics.exact import terms
from lemmata.numerics.exact.balls import exact_rational
from lemmata.numerics.exact.signs import FIRST_PRECISION, sign
from lemmata.numerics.exact.simple import simplest_between
from lemmata.numerics.exact.terms import Real, Undefined, Unknown
from lemmata.numerics.primitives.interval import Interval, NotEnclosed
from lemmata.numerics.ranges.intervals import spanning
from lemmata.numerics.ranges.pieces import Box, Curve, Piece, Stopped, taylor_degree, working_precision


def root(curve: Curve) -> Real:
    try:
        return _isolate(curve)
    except Stopped as stop:
        return stop.value


def _isolate(curve: Curve) -> Real:
    points: list[fmpq] = []
    crossings: list[Box] = []
    pending = deque(curve.cover())
    for _ in range(5_000):
        if len(points) + len(crossings) > 1:
            first, second = [*points, *[box.point for box in crossings]][:2]
            return Undefined(
                f"the root is not unique: there is one near {curve.where(first)}, and near {curve.where(second)}"
            )
        if not pending:
            if crossings:
                return _exact_or_leaf(curve, crossings[0])
            return points[0] if points else Undefined("there is no root inside the interval")
        piece = pending.popleft()
        if curve.too_fine(piece, FIRST_PRECISION):
            break
        with ctx.workprec(working_precision(piece, FIRST_PRECISION)):
            shape, _ = shape_on(curve, piece)
            if shape == "monotone" and isinstance(piece, Box):
                signs = [_sign_at(curve, end) for end in (piece.low, piece.high)]
                points += [end for end, found in zip((piece.low, piece.high), signs) if not found and end not in points]
                crossings += [piece] * (signs[0] * signs[1] < 0)
            elif shape == "unknown":
                point = piece.point
                if curve.ball_at(point).is_zero() and point not in points:
                    points.append(point)
                pending += piece.split()
    return Unknown(f"the roots near {curve.near(piece)} could not be told apart; a multiple root cannot be isolated")


def shape_on(curve: Curve, piece: Piece) -> tuple[str, Interval | None]:
    """It is "nonzero", "monotone" or "unknown". A monotone one comes with the range of its slope."""
    with suppress(NotEnclosed):
        if not isinstance(piece, Box):
            expansion, tail = curve.on_tail(piece)
            return "nonzero" if tail.sign(expansion) else "unknown", None
        plain, smooth = curve.on_box(piece)
        if plain.sign:
            return "nonzero", None
        if not piece.end:
            value, slope, _ = smooth.derivatives(taylor_degree(piece))
            return ("nonzero", None) if value.sign else ("monotone", slope) if slope.sign else ("unknown", None)
    return "unknown", None


def _sign_at(curve: Curve, point: fmpq) -> int:
    enclosure = curve.ball_at(point)
    found = 1 if enclosure > 0 else -1 if enclosure < 0 else sign(curve.exactly_at(point))
    if found is None:
        raise Stopped(Unknown(f"precision ran out on the sign at {curve.where(point)}"))
    return found


def _exact_or_leaf(curve: Curve, box: Box) -> Real:
    crossing = _Crossing(curve, box)
    crossing.ball(2 * FIRST_PRECISION)
    simple = simplest_between(crossing.low, crossing.high)
    return simple if simple.height_bits() < 48 and sign(curve.exactly_at(simple)) == 0 else terms.leaf(crossing)


class _Crossing:
    """The zero in a box on which the function is smooth and strictly monotone."""

    def __init__(self, curve: Curve, box: Box) -> None:
        self.curve, self.box = curve, box
        self.low, self.high = box.low, box.high

    def ball(self, precision: int) -> arb:
        bits = working_precision(self.box, precision)
        with ctx.workprec(bits), suppress(Stopped):
            rising = _sign_at(self.curve, self.box.high)
            smooth = self.curve.on_box(self.box)[1]
            self._cut(terms.ZERO, rising)  # No relative accuracy is ever reached around zero.
            for _ in range(precision + 4_000):
                width = self.high - self.low
                if width * 2**precision <= max(abs(self.low), abs(self.high)):
                    break
                middle = exact_rational(arb((self.low + self.high) / 2).mid())
                if not self.low < middle < self.high:
                    break
                with suppress(NotEnclosed):  # An interval Newton step.
                    slope = smooth.coefficients(spanning(self.low, self.high).ball(), 2)[1]
                    step = middle - self.curve.ball_at(middle) / slope
                    if step.is_finite():
                        self.low = max(self.low, exact_rational(step.lower()))
                        self.high = min(self.high, exact_rational(step.upper()))
                self._cut(middle, rising)
        with ctx.workprec(bits):
            return spanning(self.low, self.high).ball()

    def _cut(self, point: fmpq, rising: int) -> None:
        if self.low < point < self.high:
            side = _sign_at(self.curve, point) * rising
            self.low, self.high = self.low if side > 0 else point, self.high if side < 0 else point
