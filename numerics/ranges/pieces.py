"""A function on an open interval, and the pieces that cover the interval: a tail at each end and boxes between."""

from __future__ import annotations

from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field

from flint import arb, ctx, fmpq

from lemmata.numerics.effort import METER
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.balls import ball, ball_on, exact_rational, operand_ball
from lemmata.numerics.exact.digits import brief
from lemmata.numerics.exact.operations import substitute
from lemmata.numerics.exact.signs import sign
from lemmata.numerics.exact.simple import simplest_between
from lemmata.numerics.exact.terms import Failure, Infinity, Real, Term
from lemmata.numerics.primitives.interval import Interval, NotEnclosed
from lemmata.numerics.ranges.intervals import Ranges, spanning
from lemmata.numerics.ranges.tails import Expansion, Tail
from lemmata.numerics.ranges.taylor import Smooth

_MOST_PIECES = 2_000


class Stopped(Exception):
    """The search ends with this value, usually a Failure."""

    def __init__(self, value: Real) -> None:
        self.value = value


@dataclass(frozen=True, eq=False)
class End:
    value: Real
    inwards: int
    # Neighbouring pieces must meet at the very same point, even after the end's ball has been refined.
    _points: dict[int, fmpq] = field(default_factory=dict)

    def point(self, closeness: int) -> fmpq:
        """A rational about 2^−closeness inside the end, or 2^closeness out towards an infinite one."""
        if type(self.value) is Infinity:
            return self.value.sign * fmpq(2) ** closeness
        if closeness not in self._points:
            step = fmpq(2) ** -closeness
            self._points[closeness] = _within(self.value, step / 16) + self.inwards * step
        return self._points[closeness]


@dataclass(frozen=True, eq=False)
class EndPiece:
    """From an end, excluded, to `end.point(closeness)`."""

    end: End
    closeness: int

    @property
    def point(self) -> fmpq:
        return self.end.point(self.closeness)

    def split(self) -> list[Piece]:
        nearer = self.closeness + max(2, self.closeness // 2)
        return [EndPiece(self.end, nearer), Box.near(self.end, self.closeness, nearer)]


@dataclass(frozen=True, eq=False)
class Box:
    """A closed interval. One that spans many scales next to an `end` is split by scale."""

    low: fmpq
    high: fmpq
    closeness: int = 0
    end: End | None = None
    farthest: int = 0

    @staticmethod
    def near(end: End, farthest: int, nearest: int) -> Box:
        low, high = sorted((end.point(farthest), end.point(nearest)))
        return Box(low, high, nearest, end if nearest - farthest > 1 else None, farthest)

    @property
    def point(self) -> fmpq:
        """Where it is split: a simple number, so that a kink or an optimum at one is hit exactly."""
        if self.end:
            return self.end.point((self.farthest + self.closeness) // 2)
        third = (self.high - self.low) / 3
        return simplest_between(self.low + third, self.high - third)

    @property
    def resolution(self) -> int:
        """Bits needed to tell the ends apart, or to tell them from zero."""
        return max(0, magnitude(max(abs(self.low), abs(self.high), terms.ONE)) - magnitude(self.high - self.low))

    def split(self) -> list[Piece]:
        if self.end:
            middle = (self.farthest + self.closeness) // 2
            return [Box.near(self.end, self.farthest, middle), Box.near(self.end, middle, self.closeness)]
        point = self.point
        return [Box(self.low, point, self.closeness), Box(point, self.high, self.closeness)]


Piece = EndPiece | Box


def magnitude(x: fmpq) -> int:
    """log2|x|, to within one."""
    return int(x.p.bit_length() - x.q.bit_length())


def _within(x: Real, error: fmpq) -> fmpq:
    if type(x) is fmpq:
        return x
    precision = 64
    while not ball(x, precision).rad() < arb(error):
        precision *= 2
        if precision > 16 * METER.max_bits:
            raise Stopped(terms.Unknown("precision ran out on an end of the interval"))
    return exact_rational(ball(x, precision).mid())


class Curve:
    """A term with one free variable, on (low, high)."""

    def __init__(self, body: Term, name: str, low: Real, high: Real, extended: bool) -> None:
        self.body, self.name, self.extended = body, name, extended
        self.ends = End(low, 1), End(high, -1)
        self.order = terms.in_order([body])

    def cover(self) -> list[Piece]:
        left, right = self.ends
        closeness = 5
        while True:
            # Far enough in, each point is on its own side of the other, and so inside the interval.
            low, high = left.point(closeness), right.point(closeness)
            if low < high:
                return [EndPiece(left, closeness), EndPiece(right, closeness), Box(low, high)]
            closeness += max(1, closeness // 8)

    def exactly_at(self, point: fmpq) -> Real:
        value = substitute(self.body, {self.name: point}, self.extended)
        if isinstance(value, Failure):
            raise Stopped(type(value)(f"{value.reason} at {self.where(point)}"))
        return value

    def ball_at(self, point: fmpq) -> arb:
        """At the current precision. Not finite where the value is infinite; raises Stopped where it is undefined."""
        found = self.ball_on(arb(point))
        if found.is_finite() and found.rel_accuracy_bits() > 8:
            return found
        value = self.exactly_at(point)
        return arb(0) if sign(value) == 0 else operand_ball(value)

    def ball_on(self, x: arb) -> arb:
        return ball_on(self.body, self.order, {self.name: x})

    def on_box(self, box: Box) -> tuple[Interval, Smooth]:
        ranges = Ranges(self.order, {self.name: spanning(box.low, box.high)})
        found = ranges[self.body]
        if found is None:
            raise NotEnclosed
        return found, Smooth(self.order, ranges, box.low, box.high)

    def on_tail(self, piece: EndPiece) -> tuple[Expansion, Tail]:
        end, point = piece.end, piece.point
        start = (
            abs(arb(point)) if type(end.value) is Infinity else 1 / abs(operand_ball(terms.subtract(point, end.value)))
        )
        if not start > 16:
            raise NotEnclosed
        tail = Tail(start.lower())
        return tail.expand(self.order, end.value, end.inwards), tail

    def undefined_somewhere(self) -> Failure | None:
        """None only if it is shown to have a value, perhaps infinite, at every point."""
        pending = deque(self.cover())
        for _ in range(_MOST_PIECES):
            if not pending:
                return None
            piece = pending.popleft()
            if self.too_fine(piece, 64):
                break
            with ctx.workprec(working_precision(piece, 64)):
                if not self._is_defined_on(piece):
                    try:
                        self.exactly_at(piece.point)
                    except Stopped as stop:
                        return stop.value
                    pending += piece.split()
        return terms.Unknown(f"it is unbounded, but may also be undefined near {self.near(piece)}")

    def _is_defined_on(self, piece: Piece) -> bool:
        with suppress(NotEnclosed):
            return bool(self.on_box(piece) if isinstance(piece, Box) else self.on_tail(piece))
        return False

    def too_fine(self, piece: Piece, precision: int) -> bool:
        if isinstance(piece, Box):
            return piece.resolution - piece.closeness > 3 * precision + 400
        return piece.closeness > 4 * precision + min(4_000, self.body.most_bits // 16)

    def where(self, point: Real) -> str:
        return f"{self.name.partition('#')[0]} = {brief(point)}"

    def near(self, piece: Piece) -> str:
        return self.where(piece.end.value if isinstance(piece, EndPiece) else piece.point)


def working_precision(piece: Piece, precision: int) -> int:
    """Cancellation grows towards an end, and a narrow box needs its ends told apart."""
    return precision + 40 + 3 * piece.closeness + (piece.resolution if isinstance(piece, Box) else 0)


def taylor_degree(box: Box) -> int:
    """A removable singularity at an end cancels a digit of each order for every digit of closeness."""
    return min(6 + box.closeness // 2, 48)
