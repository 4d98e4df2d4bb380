"""An integral or a series as a function of outer variables."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from flint import arb, arb_series, fmpq

from lemmata.numerics.analysis.binders import Binder
from lemmata.numerics.analysis.derivatives import ROUGH, slope
from lemmata.numerics.analysis.monomials import calculate
from lemmata.numerics.analysis.parametric import SHORT_SERIES, OfBinder
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.balls import operand_ball
from lemmata.numerics.exact.operations import substitute
from lemmata.numerics.exact.terms import ONE, ZERO, Infinity, Real, is_free
from lemmata.numerics.primitives.interval import Interval, NotEnclosed
from lemmata.numerics.ranges.intervals import interval_of, spanning
from lemmata.numerics.ranges.taylor import composed

_FIRST_BOXES, _NARROWEST = 4, fmpq(1, 64)


class OfIntegral(OfBinder):
    def __init__(self, binder: Binder) -> None:
        super().__init__(binder)
        # Its ends do not move, and where it has a value, that is the binder's.
        self.steady = _with_fixed_ends(binder) if binder.kind == "integral" else binder
        self.is_finite = binder.kind == "integral" and Infinity not in map(type, binder.points)

    def enclosed(self, args: Sequence[arb], accuracy: int) -> arb:
        return self.enclosure_of(self.steady, args, accuracy)

    def range(self, args: Sequence[Interval]) -> Interval:
        with suppress(NotEnclosed):
            return super().range(args)
        if not self.is_finite:
            raise NotEnclosed
        low, high = self.steady.points
        return self.range_of_body(self.steady, args) * interval_of(terms.subtract(high, low))

    def slope_formula(self, name: str) -> Real:
        """An enclosure on a ball shows that it converges uniformly there, which is what Leibniz's rule needs."""
        if any(map(is_free, self.steady.points)):
            return ROUGH
        binder = replace(self.steady, body=slope(self.steady.body, name), only_fixed=True)
        return OfIntegral(binder).term() if binder.parameters else binder.value()

    def series(self, args: Sequence[arb_series]) -> arb_series:
        """Each coefficient is the integral of the integrand's. A long series is for an error term, and may be loose."""
        count = min(x.prec for x in args)
        if count <= SHORT_SERIES or not self.is_finite:
            return super().series(args)
        (low, high), total = map(operand_ball, self.steady.points), arb_series([], prec=count)
        pending = [(fmpq(k, _FIRST_BOXES), fmpq(k + 1, _FIRST_BOXES)) for k in range(_FIRST_BOXES)]
        while pending:
            start, end = pending.pop()
            t = arb_series([low + (high - low) * spanning(start, end).ball()], prec=count)
            try:
                total += composed(self.steady.body, self.named(args) | {self.steady.name: t}) * arb(end - start)
            except NotEnclosed:
                if end - start <= _NARROWEST:
                    raise
                pending += [(start, (start + end) / 2), ((start + end) / 2, end)]
        return total * (high - low)


def _with_fixed_ends(binder: Binder) -> Binder:
    (low, high), t = binder.points, terms.variable(binder.name)
    if not (is_free(low) or is_free(high)):
        return binder
    if Infinity in map(type, binder.points):
        origin, scale = high if type(low) is Infinity else low, ONE
        points = tuple(x if type(x) is Infinity else ZERO for x in binder.points)
    else:
        origin, scale, points = low, terms.subtract(high, low), (ZERO, ONE)
    moved = substitute(binder.body, {binder.name: terms.add(origin, terms.multiply(scale, t))}, binder.extended)
    body = calculate("scale*moved + 0*origin", {"scale": scale, "moved": moved, "origin": origin})
    return replace(binder, body=body, points=points)
