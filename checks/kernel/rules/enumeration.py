"""The rule that goes through all values of some bounded integers."""

from itertools import product
from math import prod

from flint import ctx as precision
from flint import fmpq

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.calculation import MOST_POINTS, Calculation, signs_of
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.rules.shape import Premises
from lemmata.checks.kernel.support import cached, require
from lemmata.checks.kernel.terms import Term

_BALL_BITS, _MOST_BITS = 128, 1_000_000


def calculate(target: Goal, bits: int) -> Premises:
    """At each value of its variables, the term has the sign or a hypothesis fails."""
    require(not unsettled(target, bits), "the sign is not certain at one of the points")
    return Premises()


@cached
def unsettled(target: Goal, bits: int) -> list[tuple[dict[Term, int], sg.Signs]]:
    """The points at which that is not certain, each with the signs that the term may have there."""
    require(1 <= bits <= _MOST_BITS, "the length of the rationals is out of range")
    with precision.workprec(_BALL_BITS):
        ranges = integer_ranges(target)
        points = list(product(*ranges.values()))
        columns = {x: [fmpq(point[place]) for point in points] for place, x in enumerate(ranges)}
        values = Calculation(columns, len(points), bits)
        found = dict(enumerate(map(signs_of, values[target.term])))
        rows = [row for row, signs in found.items() if not sg.within(signs, target.signs)]
        for fact, signs in target.context.facts.items():
            rows = [row for row in rows if signs_of(values[fact][row]) & signs]
    return [(dict(zip(ranges, points[row])), found[row]) for row in rows]


def integer_ranges(target: Goal) -> dict[Term, range]:
    """They hold the values of the term's variables at every point of the context."""
    found = {}
    for x in sorted(target.term.free, key=terms.by_key):
        bounds = target.context.box[x]
        require(x.op == "integer" and abs(bounds.low) < 2**53 and abs(bounds.high) < 2**53, "a range is not finite")
        found[x] = range(int(bounds.low.ceil().unique_fmpz()), int(bounds.high.floor().unique_fmpz()) + 1)
    require(prod(map(len, found.values())) <= MOST_POINTS, "there are too many points")
    return found


RULES = (calculate,)
