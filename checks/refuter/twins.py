"""Tightened twins of a bound. If the same search refutes one, then `checked` had something to find."""

from __future__ import annotations

from fractions import Fraction

from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.outcomes import Outcome
from lemmata.checks.refuter.search import CounterexampleSearch, searching
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.formulas.tree import Call, Node, Number, Operation, Relation, number

TIGHTENINGS = (Fraction(1, 100), Fraction(1, 10), Fraction(1, 2), Fraction(9, 10))


@searching()
def refuted_twin(search: CounterexampleSearch) -> tuple[Fraction, Node, Outcome] | None:
    """The mildest twin that breaks at the closest calls of `search`. The harshest one gets a search of its own."""
    goal = search.goal
    shortlists = sorted(search.shortlists, key=lambda shortlist: (shortlist.cost > 300, shortlist.threat))[:4]
    # The closest calls may all be degenerate, with both sides zero.
    shortlists += [shortlist for shortlist in search.shortlists[4:7] if shortlist not in shortlists]
    for amount in TIGHTENINGS:
        twin = _tightened(goal, amount)
        attempt = CounterexampleSearch(
            Goal(goal.claim, twin), search.effort / 2, patience=max(search.work / 3, 200_000)
        )
        if (closest := search.evidence.closest) and not closest.point.problem:
            attempt.evidence.examine([closest.point])
        for shortlist in sorted(shortlists, key=lambda shortlist: shortlist.cost):
            if not attempt.evidence.broken:
                attempt.evidence.judge(shortlist.batch, rounds=3)
        if attempt.laws and search.laws:
            attempt.laws.retry(search.laws.leads, thorough=amount == TIGHTENINGS[-1])
        elif not attempt.evidence.broken and amount == TIGHTENINGS[-1] and goal.has_choices:
            attempt.sample()
            attempt.descend()
        if (broken := attempt.evidence.broken) and broken.kind == "violated":
            return amount, twin, broken
    return None


def _tightened(goal: Goal, amount: Fraction) -> Node:
    """The right side moves by that fraction of its size. In a bound on a probability, the event's threshold moves."""
    if goal.probability_sides:
        chance, level, above = goal.probability_sides
        event = chance.parts[0].source
        if isinstance(event, Relation) and len(event.operators) == 1 and event.operators[0][0] in "<>":
            threshold = _moved(event.args[1], amount, down=above == (event.operators[0][0] == ">"))
            twin = Call((Relation((event.args[0], threshold), event.operators),), "prob")
            direction = "<" if above else ">"
            return Relation((twin, _written(level)), (direction if goal.strict else f"{direction}=",))
    return Relation(
        (_written(goal.left), _moved(_written(goal.right), amount, down=goal.operator[0] == "<")), (goal.operator,)
    )


def _written(side: Expr) -> Node:
    assert side.source
    return side.source


def _moved(side: Node, amount: Fraction, down: bool) -> Node:
    if isinstance(side, Number):
        return number(side.value + (side.value or 1) * amount * (-1 if down else 1))
    # Either product may be the lower one, and unlike side − amount·|side| this is defined at infinity.
    products = tuple(Operation((number(1 + sign * amount), side), "*") for sign in (-1, 1))
    return Call(products, "min" if down else "max")
