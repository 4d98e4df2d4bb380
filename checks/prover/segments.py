"""Plans that follow one variable to an end of its range."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import Any

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.definedness import own_conditions
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.normal import normal
from lemmata.checks.kernel.support import cached, require
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.sampling import has_points, seen
from lemmata.checks.prover.solving import Bound, ends, without_variable


@cached
def _reaches(where: Context, term: Term, x: Term, bound: Bound) -> bool:
    """Whether the term seems to be defined at an end, so that no limit is needed."""
    if bound.end in (terms.LOWEST, terms.HIGHEST):
        return False
    if bound.closed:
        return True
    base = without_variable(where, x)
    for operand, signs in (needed for part in terms.subterms(term) for needed in own_conditions(part)):
        if x in operand.free:
            there = normal(base, terms.substitute(operand, {x: bound.end}))
            if there is terms.UNDEFINED or not (
                base.shows(there, signs) or (there is not ZERO and sg.within(seen(where, there), signs))
            ):
                return False
    return True


def segments(goal: Goal, x: Term, preferred: Term | None = None) -> Iterator[dict[str, Any]]:
    """The arguments that name an interval of x around every point of the goal."""
    lows, highs = [sorted(side, key=lambda bound: bound.end is not preferred) for side in ends(goal.context, x)]
    for low, high in product(lows, highs):
        pairs = (("low", low), ("high", high))
        closed = [name for name, bound in pairs if _reaches(goal.context, goal.term, x, bound)]
        yield {"x": x, "low": low.end, "high": high.end, "closed": closed}
        if len(closed) == 2 and not (low.closed and high.closed) and (low.end.free or high.end.free):
            yield {"x": x, "low": low.end, "high": high.end, "closed": [name for name, bound in pairs if bound.closed]}


def monotonically(plan: Plan, goal: Goal, x: Term, preferred: Term | None = None, splits: int = 2) -> None:
    """From the end at which the term is least. Rival bounds on that side are compared, if need be."""
    if not has_points(goal.context):
        return
    rate = seen(goal.context, derivative(goal.term, x)) & sg.NONZERO
    require(rate != sg.NONZERO, "the derivative changes sign")
    start, direction = ("high", sg.NEGATIVE) if rate == sg.NEGATIVE else ("low", sg.POSITIVE)
    options = [(goal.signs, direction | sg.NULL)]
    if goal.signs == sg.POSITIVE:
        options.append((sg.NONNEGATIVE, direction))
    for segment in segments(goal, x, preferred):
        for value, slope in options:
            if plan.attempt(goal, "monotone", **segment, start=start, value=value, slope=slope):
                return
    rivals = max(ends(goal.context, x)[:: 1 if start == "low" else -1], key=len)
    require(splits and len(rivals) > 1, "no end will do")
    for part in plan.apply(goal, "split", on=rivals[0].end - rivals[1].end, signs=sg.POSITIVE):
        monotonically(plan, part, x, preferred, splits - 1)
