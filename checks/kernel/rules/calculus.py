"""Rules that move one real variable along an interval while the others stay fixed, and subdivision of a box."""

from collections.abc import Sequence

from lemmata.checks.kernel import enclosures, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context, Goal, goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.derivatives import derivative, smoothness
from lemmata.checks.kernel.limits import limit
from lemmata.checks.kernel.rules.shape import Premises
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import Term

_MOST_BITS, _HIGHEST_ORDER = 16_384, 40


class Segment:
    """The line through a point of a goal's context along x, from `low` to `high`.

    An end named in `closed` belongs to it. Hypotheses about x are dropped, since they may fail along the way.
    `side` shows that the point is on it, and that the term is continuous on it and analytic strictly inside.
    """

    def __init__(self, where: Context, term: Term, x: Term, low: Term, high: Term, closed: Sequence[str]) -> None:
        require(x.op == "real" and x not in low.free | high.free, "the ends must be free of a real variable")
        self.term, self.x, self.closed, self.ends = term, x, closed, {"low": low, "high": high}
        self.slope = derivative(term, x)
        self.base = where.without(fact for fact in where.facts if x in fact.free)
        if low is not terms.LOWEST and high is not terms.HIGHEST:
            self.base = self.base.assume(high - low, sg.NONNEGATIVE if {*closed} >= {*self.ends} else sg.POSITIVE)
        self.inside = self.base.between(x, low, high)
        self.whole = self.base
        self.side: list[Goal] = []
        # The possible signs of the point's distance from each end.
        self.distances: dict[str, Signs] = {}
        for name, end, unbounded, direction in (("low", low, terms.LOWEST, 1), ("high", high, terms.HIGHEST, -1)):
            self.distances[name] = signs = sg.NONNEGATIVE if name in closed else sg.POSITIVE
            if end is unbounded:
                require(name not in closed, "an infinite end is open")
            else:
                self.whole = self.whole.assume((x - end) * direction, signs)
                self.side += [*defined(where, end), goal(where, (x - end) * direction, signs)]
                self.distances[name] &= where.signs((x - end) * direction)
        self.side += [*defined(self.whole, term), *[goal(self.inside, *needed) for needed in smoothness(term, x)]]

    def value_at(self, name: str) -> Term:
        """The value at a closed end, and the limit at an open one."""
        require(name in self.ends, "an end is low or high")
        if name in self.closed:
            return terms.substitute(self.term, {self.x: self.ends[name]})
        return limit(self.base, self.term, self.x, self.ends[name], name == "low")

    def both_ends(self, signs: Signs, strict_inside: bool) -> list[Goal]:
        """A strict sign is only needed at an end that the point may reach, if the inside gives it otherwise."""
        require(signs in (sg.POSITIVE, sg.NONNEGATIVE), "this rule shows that a term is positive or not negative")
        reached = {name: self.distances[name] & sg.NULL or not strict_inside for name in self.ends}
        return [goal(self.base, self.value_at(name), signs if reached[name] else sg.NONNEGATIVE) for name in self.ends]


def monotone(
    target: Goal, x: Term, low: Term, high: Term, closed: Sequence[str], start: str, value: Signs, slope: Signs
) -> Premises:
    """The term is its value at the end `start`, plus the integral of its derivative from there."""
    segment = Segment(target.context, target.term, x, low, high, closed)
    at_start = segment.value_at(start)
    # Near an open end, a derivative of both signs could undo an infinite limit. of_sum then gives any sign.
    change = sg.of_product(slope if start == "low" else sg.opposite(slope), segment.distances[start])
    require(slope not in (sg.NEVER, sg.NONZERO), "the derivative must keep to one side")
    require(sg.within(sg.of_sum(value, change), target.signs), "those signs do not give the goal's")
    return Premises([goal(segment.inside, segment.slope, slope), goal(segment.base, at_start, value)], segment.side)


def concave(target: Goal, x: Term, low: Term, high: Term, closed: Sequence[str], strictly: bool) -> Premises:
    """A concave function is at least the smaller of its values at the ends."""
    segment = Segment(target.context, target.term, x, low, high, closed)
    bend = goal(segment.inside, derivative(segment.slope, x), sg.NEGATIVE if strictly else sg.NONPOSITIVE)
    return Premises([bend, *segment.both_ends(target.signs, strictly)], segment.side)


def critical(target: Goal, x: Term, low: Term, high: Term, closed: Sequence[str]) -> Premises:
    """A function that dips as low as both its ends has a least value inside, where its derivative is zero."""
    segment = Segment(target.context, target.term, x, low, high, closed)
    stationary = goal(segment.inside.assume(segment.slope, sg.NULL), target.term, target.signs)
    return Premises([stationary, *segment.both_ends(target.signs, strict_inside=True)], segment.side)


def subdivide(target: Goal, cuts: str, bits: int, order: int) -> Premises:
    """`cuts` walks a tree of cells, lower halves first: a letter halves that variable, and a dot ends a branch."""
    require(2 <= bits <= _MOST_BITS and 1 <= order <= _HIGHEST_ORDER, "the precision or the order is out of range")
    whole = enclosures.whole_cell(target)
    variables = {chr(ord("a") + place): x for place, x in enumerate(whole)}
    pending: list[enclosures.Cell] = [whole]
    with enclosures.working_at(bits, order):
        for letter in cuts:
            require(pending and (letter == "." or letter in variables), "the subdivision is malformed")
            cell = pending.pop()
            if letter == ".":
                require(enclosures.settles(target, cell, order), "the sign is not certain on one of the cells")
            else:
                pending += reversed(enclosures.halves(cell, variables[letter]))
    require(not pending, "the cells do not cover the box")
    return Premises()


RULES = (monotone, concave, critical, subdivide)
