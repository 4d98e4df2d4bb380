"""Taylor coefficients of a term, on an interval where it follows one smooth branch."""

from collections.abc import Mapping, Sequence

from flint import arb, arb_poly, arb_series, ctx, fmpq

from lemmata.numerics.effort import METER
from lemmata.numerics.exact.balls import operand_ball
from lemmata.numerics.exact.terms import ZERO, Real, Term, in_order, is_free
from lemmata.numerics.primitives import series
from lemmata.numerics.primitives.interval import Interval, NotEnclosed
from lemmata.numerics.ranges.intervals import Ranges, spanning


def composed(x: Real, variables: Mapping[str, arb_series]) -> arb_series:
    """The power series of a term, given that of each variable. Raises NotEnclosed unless it is smooth around them."""
    order, count = in_order([x]), min(own.prec for own in variables.values())
    if not order:
        return arb_series([Interval.around(operand_ball(x)).ball()], prec=count)
    # On a single point, every function would pass for a constant.
    margin = arb(0, arb(2) ** (4 - ctx.prec))
    reach = {name: own[0] + margin * (abs(own[0]) + 1) * int(own.length() > 1) for name, own in variables.items()}
    ranges = Ranges(order, {name: Interval.around(own) for name, own in reach.items()})
    return Smooth(order, ranges, ZERO, ZERO).composed(variables, count)


class Smooth:
    """A function on [low, high], with the branch of each abs, min, max and cases that `ranges` shows it to take."""

    def __init__(self, order: Sequence[Term], ranges: Ranges, low: fmpq, high: fmpq) -> None:
        self.order, self.ranges, self.low, self.high = order, ranges, low, high

    def coefficients(self, at: arb, count: int) -> list[arb]:
        """Enclose f(x), f'(x), f''(x)/2, … for every x in `at`."""
        with series.of_length(count):
            result = self.composed({self.order[0].detail: arb_series([at, 1], prec=count)}, count)
            return [result[k] for k in range(count)]

    def composed(self, variables: Mapping[str, arb_series], count: int) -> arb_series:
        """With a series for each variable, whose constant term lies in that variable's range."""
        found: dict[Term, arb_series | None] = {}
        with series.of_length(count):
            for term in self.order:
                METER.spend(6 + count * (2 + ctx.prec // 128))
                try:
                    found[term] = self._series(term, found, variables, count)
                except (NotEnclosed, ValueError, ZeroDivisionError):
                    found[term] = None
        result = found[self.order[-1]]
        if result is None:
            raise NotEnclosed
        return result

    def derivatives(self, degree: int) -> list[Interval]:
        """Enclose f, f' and f'' on the interval, by Taylor's theorem with Lagrange's remainder."""
        if any(term.op == "nested" for term in self.order):  # Each coefficient costs an integral or a search.
            degree = 2
        box = spanning(self.low, self.high).ball()
        middle = arb((self.low + self.high) / 2)
        wide = self.coefficients(box, degree + 1)
        polynomial = arb_poly([*self.coefficients(middle, degree), wide[degree]])
        enclosures = []
        for k in range(3):
            centred = Interval.around(polynomial(box - middle))
            enclosures.append(centred.meet(Interval.around(wide[k] * max(k, 1))))
            polynomial = polynomial.derivative()
        return enclosures

    def _series(
        self, term: Term, found: dict[Term, arb_series | None], variables: Mapping[str, arb_series], count: int
    ) -> arb_series:
        def operand(x: Real) -> arb_series:
            known = found[x] if is_free(x) else arb_series([operand_ball(x)], prec=count)
            if known is None:
                raise NotEnclosed
            return known

        own = self.ranges[term]
        if own is None:
            raise NotEnclosed
        if own.low == own.high:
            return arb_series([own.low], prec=count)
        if term.op == "variable":
            return variables[term.detail]
        if term.op == "test":  # It is not constant, so it jumps.
            raise NotEnclosed
        if term.op in ("abs", "max", "min", "select"):
            place, sign = self._branch(term)
            return sign * operand(term.args[place])
        args = [operand(arg) for arg in term.args]
        result = term.detail.series(args) if term.op == "nested" else series.apply(term.op, *args)
        if result.prec < count or not sum(result.coeffs(), arb(0)).is_finite():
            raise NotEnclosed
        return result

    def _branch(self, term: Term) -> tuple[int, int]:
        """Which operand the term equals on the whole interval, and with what sign."""
        first, last = self.ranges[term.args[0]], self.ranges[term.args[-1]]
        if first and term.op == "select" and (first.sign or first.is_zero):
            return 1 if first.sign else 2, 1
        if first and term.op == "abs" and (first.low >= 0 or first.high <= 0):
            return 0, 1 if first.low >= 0 else -1
        if first and last and term.op in ("max", "min") and (first.low >= last.high or first.high <= last.low):
            return int((first.low >= last.high) != (term.op == "max")), 1
        raise NotEnclosed
