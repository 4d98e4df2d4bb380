"""A mean whose body is zero outside an event, and the bound that a goal asks of a mean."""

from __future__ import annotations

from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.means.parts import put_outside
from lemmata.checks.prover.means.steps import coefficient


class Event(NamedTuple):
    """The body is at most `weight` where `excess` is at least 0, and is 0 elsewhere."""

    excess: Term
    weight: Term
    # The signs of the excess in the event.
    signs: Signs

    @property
    def indicator(self) -> Term:
        return terms.cases(self.excess, self.signs, ONE, ZERO)


def event_in(body: Term) -> Event | None:
    """The condition with the most in it, if there are several."""
    found = []
    for base, power in terms.factors(body)[1]:
        if base.op == "cases" and power == 1 and ZERO in base.args[1:]:
            test, yes, no = base.args
            guard, taken = (base.data[0], yes) if no is ZERO else (sg.other(base.data[0]), no)
            if guard & sg.NONZERO != sg.NONZERO and guard != sg.NULL:
                excess, signs = (test, guard) if guard & sg.POSITIVE else (-test, sg.opposite(guard))
                found.append(Event(excess, body / base * taken, signs))
            if inner := event_in(taken):
                found.append(inner._replace(weight=body / base * terms.cases(test, guard, inner.weight, ZERO)))
    return max(found, key=lambda event: event.excess.size, default=None)


def upper_bound(goal: Goal, part: Term) -> Term | None:
    """b, if the goal says that the part is at most b."""
    rate = coefficient(goal.term, part)
    if rate is None or not goal.context.shows(rate, sg.NEGATIVE):
        return None
    bound = put_outside(goal.term, {part: ZERO}) / -rate
    return None if bound is ZERO else bound


def is_exponential(where: Context, bound: Term, body: Term) -> bool:
    """Whether a tail bound is of the kind that exponential moments give, rather than powers."""
    about = [fact for fact in where.facts if not fact.uses_law and fact.free & bound.free]
    fixed = [part for whole in (bound, body, *about) for part in terms.subterms(whole) if not part.is_random]
    return any(part.op in ("exp", "log") for part in fixed)
