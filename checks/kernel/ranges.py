"""The interval of a term's values, at those points of a box where it is defined."""

from collections.abc import Mapping

from flint import arb, fmpq

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.functions import FUNCTIONS
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.terms import Term
from lemmata.numerics.effort import METER
from lemmata.numerics.primitives import ranges
from lemmata.numerics.primitives.interval import ABOVE_ALL, BELOW_ALL, EVERYTHING, NOT_NEGATIVE, Interval, NotEnclosed

_ZERO, _ONE = arb(0), arb(1)


def point(value: fmpq) -> Interval:
    return Interval.around(arb(value))


def signs_in(x: Interval) -> Signs:
    return sg.NEGATIVE * (not x.low >= 0) | sg.NULL * (not x.sign) | sg.POSITIVE * (not x.high <= 0)


class Box:
    """`bounds` holds for variables, or for any other terms."""

    def __init__(self, bounds: Mapping[Term, Interval]) -> None:
        self.bounds = bounds
        self._found: dict[Term, Interval] = {}

    def __getitem__(self, term: Term) -> Interval:
        if term not in self._found:
            METER.spend(5 + 10 * len(term.args))
            try:
                found = self._of(term)
            except NotEnclosed:
                found = EVERYTHING
            self._found[term] = found.meet(self.bounds[term]) if term in self.bounds else found
        return self._found[term]

    def _of(self, term: Term) -> Interval:
        match term.op:
            case "number":
                return point(term.data[0])
            case "pi":
                return Interval.around(arb.pi())
            case "+":
                low = high = arb(term.data[0])
                for arg, weight in zip(term.args, term.data[1:]):
                    x = self[arg]
                    least, most = (x.low, x.high) if weight > 0 else (x.high, x.low)
                    low, high = low + least * weight, high + most * weight
                return Interval.between(low, high)
            case "*":
                result, *others = [_power(self[arg], exponent) for arg, exponent in zip(term.args, term.data)]
                for factor in others:
                    result *= factor
                return result
            case "cases":
                test, yes, no = term.args
                possible = signs_in(self[test])
                if possible & term.data[0] and possible & ~term.data[0]:
                    return self[yes].hull(self[no])
                return self[yes if possible & term.data[0] else no]
            case "all" | "bounded" | "integrable" | "surely" | "independent" | "iid" | "chance":
                return Interval(_ZERO, _ONE)
            case "converges" | "summable" | "has_limit":
                return Interval(_ZERO, _ONE)
            case "mean":  # The bounds are about this outcome only.
                return Box({})[term.args[1]].hull(Interval(_ZERO, _ZERO))
            case "argmax":
                return Interval(self[term.args[0]].low, self[term.args[1]].high)
            case "log":
                return _not_negative(self[term.args[0]]).increasing(arb.log)
            case "lambertw0" | "lambertw-1":
                return _lambertw(term.op, self[term.args[0]])
            case name if name in FUNCTIONS:
                try:
                    return ranges.function(name, *[self[arg] for arg in term.args])
                except NotEnclosed:
                    return ranges.image(name)
        return EVERYTHING


def _not_negative(x: Interval) -> Interval:
    if not x.high >= 0:
        raise NotEnclosed
    return x.meet(NOT_NEGATIVE)


def _power(x: Interval, exponent: fmpq) -> Interval:
    if exponent == 1:
        return x
    size = abs(exponent)
    if size.q == 1:
        x = x.integer_power(int(size.p))
    else:
        x = _not_negative(x).increasing(lambda end: end if end.is_zero() else end ** arb(size), _ZERO)
    if exponent > 0:
        return x
    if x.low >= 0 or x.high <= 0:
        ends = [1 / end if end.is_finite() else _ZERO for end in (x.high, x.low)]  # 1/0 is not finite: no bound.
        return Interval.between(*ends)
    return EVERYTHING


def _lambertw(name: str, x: Interval) -> Interval:
    try:
        return ranges.calculate(FUNCTIONS[name].primitive, {"x": x})
    except NotEnclosed:
        return Interval(-_ONE, ABOVE_ALL) if name == "lambertw0" else Interval(BELOW_ALL, -_ONE)
