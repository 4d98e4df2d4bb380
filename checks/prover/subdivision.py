"""Find a subdivision of a box on each cell of which a goal's sign is certain."""

from __future__ import annotations

from flint import arb

from lemmata.checks.kernel import enclosures, ranges
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.enclosures import Cell
from lemmata.checks.kernel.support import Rejected, cached, require
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.sampling import BITS
from lemmata.numerics.primitives.interval import Interval

_DEEPEST = 130


def subdivide(plan: Plan, goal: Goal, most_cells: int, order: int = 8) -> None:
    state = _state(goal, order)
    with enclosures.working_at(BITS, order):
        state.advance(most_cells)
    plan.take(goal, "subdivide", cuts="".join(state.cuts), bits=BITS, order=order)


class _Walk:
    """Kept between attempts, so that a larger allowance goes on where a smaller one stopped."""

    def __init__(self, goal: Goal, order: int) -> None:
        self.goal, self.order = goal, order
        self.whole = enclosures.whole_cell(goal)
        self.pending: list[tuple[Cell, int]] = [(self.whole, 0)]
        self.cuts: list[str] = []

    def advance(self, most_cells: int) -> None:
        while self.pending:
            cell, depth = self.pending[-1]
            require(len(self.cuts) < 2 * most_cells and depth < _DEEPEST, "too many cells")
            if enclosures.settles(self.goal, cell, self.order):
                self.cuts.append(".")
                self.pending.pop()
                continue
            x = self._widest(cell)
            self.cuts.append(chr(ord("a") + list(self.whole).index(x)))
            self.pending[-1:] = [(half, depth + 1) for half in reversed(enclosures.halves(cell, x))]

    def _widest(self, cell: Cell) -> Term:
        """The variable across whose range the term, or else the cell, changes most."""
        where, term, signs = self.goal
        require(cell, "there is nothing to cut")
        centre = ranges.Box({x: _middle(cell[x]) for x in cell})
        inside = all(sg.within(ranges.signs_in(centre[fact]), known) for fact, known in where.facts.items())
        require(not inside or ranges.signs_in(centre[term]) & signs, "the goal fails at the centre of a cell")
        if len(cell) == 1:
            return next(iter(cell))
        box, widths = ranges.Box(cell), {x: cell[x].high - cell[x].low for x in cell}
        shares = {x: _share(cell[x], self.whole[x]) for x in cell}
        try:
            slopes = {x: box[derivative(term, x)] for x in cell}
        except Rejected:
            slopes = {}
        if inside and slopes and all(interval.bounded for interval in (*slopes.values(), *cell.values())):
            changes = {
                x: float(abs(slope).high * widths[x]) * (0.05 if slope.sign else 1) for x, slope in slopes.items()
            }
            if shares[best := max(changes, key=changes.__getitem__)] > max(shares.values()) / 64:
                return best
        return max(shares, key=shares.__getitem__)


@cached
def _state(goal: Goal, order: int) -> _Walk:
    return _Walk(goal, order)


def _middle(interval: Interval) -> Interval:
    middle = enclosures.middle_of(interval)
    return Interval(middle, middle)


def _share(part: Interval, whole: Interval) -> float:
    """How much of its range a side of a cell still spans, from 0 to 1."""
    if whole.bounded:
        return float((part.high - part.low) / (whole.high - whole.low)) if whole.low < whole.high else 0
    if part.bounded:
        return float((part.high - part.low) / (1 + abs(part.low) + abs(part.high)))
    return (
        (1 + float(min(abs(part.low), abs(part.high), arb(1e300)))) ** -0.1
        if part.low.is_finite() or part.high.is_finite()
        else 1
    )
