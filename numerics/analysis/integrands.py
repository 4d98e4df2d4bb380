"""An integrand on one open interval whose ends are rational or infinite, and the first pieces that cover it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from flint import arb, fmpq

from lemmata.numerics.analysis.cuts import KINKS, Stretch
from lemmata.numerics.analysis.far import UndefinedFarOut, towards
from lemmata.numerics.analysis.monomials import calculate
from lemmata.numerics.analysis.remainders import Diverges, Remainder
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.operations import substitute
from lemmata.numerics.exact.terms import ONE, ZERO, Failure, Infinity, Real, Term, Undefined, is_free
from lemmata.numerics.primitives.interval import NotEnclosed
from lemmata.numerics.ranges.intervals import spanning
from lemmata.numerics.ranges.pieces import Box, Curve, End, Stopped

_FIRST_CLOSENESS = 5


@dataclass(frozen=True)
class EndPiece:
    """From an end to `end.point(closeness)`."""

    end: End
    closeness: int
    remainder: Remainder


class Integrand(Curve):
    def __init__(self, stretch: Stretch, name: str, extended: bool, outer: Integrand | None = None) -> None:
        """Ends that are not rational move to 0 and 1. `outer` is the integrand that this is a part of."""
        body, low, high = stretch
        self.origin, self.scale, self.outer = ZERO, ONE, outer
        if Term in (type(low), type(high)):
            if type(low) is Infinity:
                self.origin, high = high, ZERO
            elif type(high) is Infinity:
                self.origin, low = low, ZERO
            else:
                self.origin, self.scale, low, high = low, terms.subtract(high, low), ZERO, ONE
            body = substitute(body, {name: self._moved(terms.variable(name))}, extended)
        if isinstance(body, Failure | Infinity):
            raise Stopped(body if isinstance(body, Failure) else Undefined("the integrand is infinite"))
        body = terms.multiply(self.scale, body)
        body = body if is_free(body) else calculate("c + 0*t", {"c": body, "t": terms.variable(name)})
        super().__init__(body, name, low, high, extended)
        # There are too many to cut at them all, so a box is cut when it is reached.
        ops = {term.op for term in self.order}
        is_periodic = bool(ops & {"floor", "ceil"} or (ops & {"sin", "cos"} and ops & KINKS))
        self.has_endless_kinks = is_periodic and not outer
        # The ends, and between them each point at which it has been seen to be singular.
        self.points = [low, *[ZERO] * (type(low) is type(high) is Infinity), high]

    def _moved(self, point: Real) -> Real:
        return point if type(point) is Infinity else terms.add(self.origin, terms.multiply(self.scale, point))

    def where(self, point: Real) -> str:
        return self.outer.where(self._moved(point)) if self.outer else super().where(self._moved(point))

    def cut_at(self, point: fmpq) -> None:
        self.points.insert(sum(x.sign < 0 if type(x) is Infinity else x < point for x in self.points), point)

    def pieces(self, accuracy: int) -> Iterator[Box | EndPiece]:
        for first, last in pairwise(self.points):
            left, right, closeness = End(first, 1), End(last, -1), _FIRST_CLOSENESS
            ends = [end for end in (left, right) if not self._is_regular(end.value, accuracy)]
            while True:
                low, high = [end.point(closeness) if end in ends else end.value for end in (left, right)]
                if low < high:
                    break
                closeness += max(1, closeness // 8)
            for end in ends:
                yield EndPiece(end, closeness, Remainder(self._towards(end), accuracy, self.extended, False))
            yield Box(low, high)

    def on_end(self, piece: EndPiece) -> arb:
        """The integral over it. Not finite if it is not known to converge."""
        try:
            return piece.remainder.beyond(fmpq(2) ** piece.closeness)
        except Diverges:
            reason = "the integral does not converge absolutely at"
        except UndefinedFarOut as why:
            reason = f"{why} at every point near"
        raise Stopped(Undefined(f"{reason} {self.where(piece.end.value)}"))

    def _towards(self, end: End) -> Real:
        body = towards(self.body, self.name, end.value, end.inwards, self.extended)
        if type(end.value) is Infinity or isinstance(body, Failure):
            return body
        return terms.multiply(body, Term("^", (terms.variable(self.name), fmpq(-2))))

    def _is_regular(self, end: Real, accuracy: int) -> bool:
        """Whether it is smooth at the end itself. Only the speed depends on the answer."""
        if type(end) is Infinity:
            return False
        with suppress(NotEnclosed):
            room = (abs(end) or fmpq(2) ** -accuracy) / 2**accuracy
            box = Box(end - room, end + room)
            return bool(self.on_box(box)[1].coefficients(spanning(box.low, box.high).ball(), 2))
        return False
