"""The sign of a term on one cell of a subdivision, by intervals, a Taylor model or the mean value theorem."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from flint import arb, arb_series
from flint import ctx as precision

from lemmata.checks.kernel import ranges, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.definedness import own_conditions
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.functions import FUNCTIONS
from lemmata.checks.kernel.ranges import Box
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.terms import Term
from lemmata.numerics.effort import METER
from lemmata.numerics.primitives import series as power_series
from lemmata.numerics.primitives.interval import Interval, NotEnclosed

Cell = Mapping[Term, Interval]


@contextmanager
def working_at(bits: int, order: int) -> Iterator[None]:
    with precision.workprec(bits), power_series.of_length(order + 1):
        yield


def whole_cell(goal: Goal) -> dict[Term, Interval]:
    where = goal.context
    with precision.workprec(128):
        return {
            x: where.box.bounds.get(x, ranges.EVERYTHING) for x in sorted(goal.term.free | where.free, key=terms.by_key)
        }


def middle_of(interval: Interval) -> arb:
    """An unbounded interval is cut ever further out."""
    low, high = interval.low, interval.high
    if interval.bounded:
        return ((low + high) / 2).mid()
    return (low + abs(low) + 1 if low.is_finite() else high - abs(high) - 1 if high.is_finite() else arb(0)).mid()


def halves(cell: Cell, x: Term) -> list[Cell]:
    middle = middle_of(cell[x])
    return [{**cell, x: Interval(cell[x].low, middle)}, {**cell, x: Interval(middle, cell[x].high)}]


def settles(goal: Goal, cell: Cell, order: int) -> bool:
    """Whether the goal's sign holds at those points of the cell that are in its context."""
    box = Box(cell)
    if sg.within(ranges.signs_in(box[goal.term]), goal.signs):
        return True
    if any(not ranges.signs_in(box[term]) & signs for term, signs in goal.context.facts.items()):
        return True
    own = {x: cell[x] for x in cell if x in goal.term.free}
    if own and all(x.op == "real" and own[x].bounded for x in own):
        with suppress(NotEnclosed, Rejected):
            if len(own) == 1:
                return sg.within(ranges.signs_in(_taylor_model(goal.term, *own.popitem(), order)), goal.signs)
            return sg.within(sg.NONNEGATIVE, goal.signs | sg.NULL) and _least_value(goal.term, own, box) > 0
    return False


def _taylor_model(term: Term, x: Term, interval: Interval, order: int) -> Interval:
    """f(m + h) = Σ cₖ(m)·hᵏ over k < order, plus the next coefficient somewhere in the interval times h^order."""
    middle = middle_of(interval)
    offsets = interval - Interval(middle, middle)
    coefficients = [*series(term, x, middle, order), series(term, x, interval.ball().union(middle), order + 1)[order]]
    found = Interval.around(coefficients[0])
    for k in range(1, order + 1):
        found += Interval.around(coefficients[k]) * offsets.integer_power(k)
    return found


def series(term: Term, x: Term, at: arb, length: int) -> list[arb]:
    """Taylor coefficients at every point of a ball, on all of which the term is then analytic."""
    found: dict[Term, arb_series] = {}
    for part in terms.subterms(term):
        METER.spend(6 + (2 + length) * len(part.args))
        args = [found[arg] for arg in part.args] if part.op not in terms.BINDERS else []
        found[part] = value = arb_series([at, 1], prec=length) if part is x else _series_of(part, args, length)
        if value.prec < length or not all(coefficient.is_finite() for coefficient in value.coeffs()):
            raise NotEnclosed
    return [found[term][k] for k in range(length)]


def _series_of(term: Term, args: list[arb_series], length: int) -> arb_series:
    match term.op:
        case "number" | "pi":
            return arb_series([arb.pi() if term.op == "pi" else arb(term.data[0])], prec=length)
        case "+":
            start = arb_series([arb(term.data[0])], prec=length)
            return sum((arg * arb(weight) for arg, weight in zip(args, term.data[1:])), start)
        case "*":
            result = arb_series([1], prec=length)
            for base, power in zip(args, term.data):
                if power.q == 1:
                    result *= power_series.integer_power(base, int(power.p))
                else:
                    result *= (power_series.function("log", base) * arb(power)).exp()
            return result
        case name if name in FUNCTIONS:
            entry = FUNCTIONS[name]
            return (
                power_series.calculate(entry.primitive, {"x": args[0]})
                if entry.primitive
                else power_series.function(name, *args)
            )
    raise NotEnclosed


def _least_value(term: Term, cell: Cell, box: Box) -> arb:
    """A lower bound. A variable in which the term is monotone is moved to its worse end first."""
    for part in terms.subterms(term):
        if part.op in ("cases", "floor") or any(
            not sg.within(ranges.signs_in(box[operand]), signs & sg.NONZERO) for operand, signs in own_conditions(part)
        ):
            raise NotEnclosed
    cell = dict(cell)
    while True:
        slopes = {x: box[derivative(term, x)] for x in cell if cell[x].low < cell[x].high}
        ends = {x: cell[x].low if slope.low >= 0 else cell[x].high for x, slope in slopes.items() if slope.sign}
        if not ends:
            break
        cell |= {x: Interval(end, end) for x, end in ends.items()}
        box = Box(dict(cell))
    middles = {x: middle_of(cell[x]).max(cell[x].low).min(cell[x].high) for x in cell}
    centre = {x: Interval.around(middle).meet(cell[x]) for x, middle in middles.items()}
    found = Box(centre)[term]
    for x, slope in slopes.items():
        found += slope * (cell[x] - centre[x])
    return max(found.low, box[term].low)
