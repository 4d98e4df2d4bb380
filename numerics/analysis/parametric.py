"""What all functions of outer variables share: enclosures, derivatives and short power series. See `terms.Nested`.

To enclose a binder on a ball, its usual algorithm runs on a number of which nothing is known but that ball. Whatever it
shows then holds for every point of the ball.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping, Sequence

from flint import arb, arb_series, ctx

from lemmata.numerics.analysis.binders import Binder
from lemmata.numerics.analysis.derivatives import ROUGH, slope
from lemmata.numerics.effort import METER
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.balls import ball, ball_on, exact_rational, operand_ball
from lemmata.numerics.exact.operations import substitute
from lemmata.numerics.exact.signs import FIRST_PRECISION
from lemmata.numerics.exact.terms import Failure, Infinity, Real, Term
from lemmata.numerics.primitives.balls import NO_INFORMATION
from lemmata.numerics.primitives.interval import Interval, NotEnclosed
from lemmata.numerics.ranges.intervals import Ranges

# So many coefficients come from as many binders: the function, and its first two derivatives.
SHORT_SERIES = 3
_LEAST_ACCURACY, _MARGIN_BITS, _REMEMBERED = 6, 20, 16


class Parametric:
    def __init__(self, parameters: list[str]) -> None:
        self.parameters = parameters
        self._slopes: dict[int, _Slope] = {}
        self._recent: dict[tuple, tuple[int, arb]] = {}

    def enclosed(self, args: Sequence[arb], accuracy: int) -> arb:
        raise NotImplementedError

    def slope_formula(self, name: str) -> Real:
        """It is the derivative inside any ball on which it and the function both have an enclosure."""
        raise NotImplementedError

    def term(self) -> Term:
        return Term("nested", tuple(map(terms.variable, self.parameters)), self)

    def ball(self, args: Sequence[arb]) -> arb:
        if not all(x.is_finite() for x in args):
            return NO_INFORMATION
        known = [(abs(x) + 1).rel_accuracy_bits() + 2 for x in args if not x.is_exact()]
        accuracy = max(_LEAST_ACCURACY, min([ctx.prec - 16, *known]))
        key = tuple((x.mid().man_exp(), x.rad().man_exp()) for x in args)
        if key not in self._recent or self._recent[key][0] < accuracy:
            METER.spend(100)
            found = accuracy, self.enclosed(args, accuracy)
            self._recent = dict(list(self._recent.items())[-_REMEMBERED:]) | {key: found}
        return self._recent[key][1]

    def range(self, args: Sequence[Interval]) -> Interval:
        return Interval.around(self.ball([x.ball() for x in args]))

    def slope(self, place: int) -> _Slope:
        if place not in self._slopes:
            self._slopes[place] = _Slope(self, self.slope_formula(self.parameters[place]))
        return self._slopes[place]

    def series(self, args: Sequence[arb_series]) -> arb_series:
        count, centres = min(x.prec for x in args), [x[0] for x in args]
        moving = [place for place, x in enumerate(args) if x.length() > 1]
        if len(moving) > 1 or (moving and count > SHORT_SERIES):
            raise NotEnclosed
        function, found, power = self, arb_series([self.ball(centres)], prec=count), arb_series([1], prec=count)
        for k in range(1, count if moving else 0):
            function = function.slope(moving[0])
            power *= arb_series([0, *args[moving[0]].coeffs()[1:]], prec=count) * (arb(1) / k)
            if not (derivative := function.ball(centres)).is_finite():
                raise NotEnclosed
            found += power * derivative
        return found

    def named(self, args: Sequence[Real]) -> dict[str, Real]:
        return dict(zip(self.parameters, args))


class OfBinder(Parametric):
    """This is all that is known of a limit."""

    def __init__(self, binder: Binder) -> None:
        super().__init__(binder.parameters)
        self.binder = binder

    def at(self, args: Sequence[Real]) -> Real:
        return self.binder.given(self.named(args)).value()

    def enclosed(self, args: Sequence[arb], accuracy: int) -> arb:
        return self.enclosure_of(self.binder, args, accuracy)

    def enclosure_of(self, binder: Binder, args: Sequence[arb], accuracy: int) -> arb:
        value = self.somewhere(binder, args).value(accuracy)
        return NO_INFORMATION if isinstance(value, Failure | Infinity) else ball(value, max(accuracy, FIRST_PRECISION))

    def slope_formula(self, name: str) -> Real:
        return ROUGH

    def somewhere(self, binder: Binder, args: Sequence[arb]) -> Binder:
        return binder.given(self.named([exact_rational(x) if x.is_exact() else terms.leaf(_InBall(x)) for x in args]))

    def range_of_body(self, binder: Binder, args: Sequence[Interval]) -> Interval:
        """Between its ends, which may be in either order."""
        intervals = self.named(args)
        ends = [_range_of(end, intervals) for end in binder.points]
        return _range_of(binder.body, intervals | {binder.name: ends[0].hull(ends[1])})


def _range_of(x: Real, intervals: Mapping[str, Interval]) -> Interval:
    if type(x) is Infinity:
        return Interval(*[arb("inf") * x.sign] * 2)
    if found := Ranges(terms.in_order([x]), intervals)[x]:
        return found
    raise NotEnclosed


class _InBall:
    """A number that no precision narrows."""

    def __init__(self, enclosure: arb) -> None:
        self.enclosure = enclosure

    def ball(self, precision: int) -> arb:
        return self.enclosure


class _Slope(Parametric):
    def __init__(self, function: Parametric, formula: Real) -> None:
        super().__init__(function.parameters)
        self.function, self.formula, self.order = function, formula, terms.in_order([formula])
        # Balls of parameters inside which the formula is known to be the derivative.
        self._regions: deque[list[arb]] = deque(maxlen=_REMEMBERED)

    def at(self, args: Sequence[Real]) -> Real:
        with ctx.workprec(FIRST_PRECISION):
            centres = [operand_ball(x) for x in args]
            if not (self._is_inside_a_region(centres) or self._around(centres).is_finite()):
                return ROUGH
        found = substitute(self.formula, self.named(args), extended=False)
        return ROUGH if isinstance(found, Failure) else found

    def enclosed(self, args: Sequence[arb], accuracy: int) -> arb:
        if not self._is_inside_a_region(args):
            rough = self._around(args)
            if not rough.is_finite() or accuracy < _MARGIN_BITS:
                return rough
        return ball_on(self.formula, self.order, self.named(args))

    def _is_inside_a_region(self, args: Sequence[arb]) -> bool:
        return any(all(map(arb.contains_interior, region, args)) for region in self._regions)

    def _around(self, args: Sequence[arb]) -> arb:
        """At a single point, the formula could miss a jump that moves."""
        region = [x + arb(0, 2.0**-_MARGIN_BITS) * (1 if x.contains(0) else x) for x in args]
        if not all(x.is_finite() for x in region) or not self.function.ball(region).is_finite():
            return NO_INFORMATION
        if (found := ball_on(self.formula, self.order, self.named(region))).is_finite():
            self._regions.append(region)
        return found

    def slope_formula(self, name: str) -> Real:
        return slope(self.formula, name)
