"""What the hypotheses say of the outcomes that a mean runs over."""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.boundedness import is_bounded
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.means.parts import all_parts, hypotheses, in_order, is_open
from lemmata.checks.prover.means.steps import finite
from lemmata.checks.prover.plans import Plan, Sketch


def specialised(plan: Plan, goal: Goal, *also: Term) -> Goal:
    """With the hypotheses about whole ranges at each subscript that occurs, inside means too."""
    parts = [part for whole in (goal.term, *also, *hypotheses(goal.context)) for part in all_parts(whole)]
    entries = [part for part in parts if "entry" in part.op and not is_open(part)]
    for axis in range(max((len(entry.args) for entry in entries), default=0)):
        for index in in_order(index for entry in entries for index in entry.args[axis : axis + 1]):
            if not index.is_random and _with_index(goal.context, index, index, index) != goal.context:
                (goal,) = plan.apply(goal, "specialise", index=index, low=index, high=index)
    return goal


_with_index = cached(Context.with_index)


@cached
def everywhere(where: Context, known: Term, body: Term) -> Context:
    """What holds at the outcomes that a mean runs over, at the subscripts in its body too."""
    return specialised(Sketch(), Goal(outcomes.given(where, known), body, sg.ANY)).context


def ends_of(where: Context, x: Term, known: Term) -> Iterator[tuple[Term, int]]:
    """What the hypotheses put x below (1) or above (−1) at every outcome, as far as the bar fixes it."""
    for fact, signs in everywhere(where, known, x).facts.items():
        if (weight := dict(terms.summands(fact)[1]).get(x)) and signs != sg.NONZERO:
            end = x - fact * (1 / weight)
            if outcomes.is_fixed_by(where, end, known):
                possible = sg.of_product(signs, sg.sign_of(weight))
                yield from [
                    (end, side) for side, banned in ((1, sg.POSITIVE), (-1, sg.NEGATIVE)) if not possible & banned
                ]


def is_plainly_finite(where: Context, mean: Term) -> bool:
    known, body = mean.args
    return finite(where, body, known).is_evident or is_bounded(everywhere(where, known, body), body, known)
