"""Hypotheses about means at every real, as for a sub-Gaussian variable, taken where the goal needs them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.assignments import Assignment
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.normal import normal
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.functions.properties import Property, stated
from lemmata.checks.prover.matching import Matcher, unknown_for
from lemmata.checks.prover.means.parts import means, put_outside
from lemmata.checks.prover.plans import Move, Plan, Progress
from lemmata.checks.prover.solving import linear_parts, solutions

NAME, RANK = "hypotheses at every rate", 3.5
_RATE = unknown_for(("rate", "real", 0))


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    if not any(fact.op == "forall" and fact.uses_law for fact in goal.context.facts):
        return
    known = [own for own in stated(goal.context) if own.term.uses_law and [x.op for x in own.variables] == ["real"]]
    rates = dict.fromkeys(rate for own in known for rate in _rates(goal, own))
    facts = [own.at(rate) for rate in rates if not defined(goal.context, rate) for own in known]
    facts = [
        fact for fact in facts if not any(goal.context.shows(term, sg.other(signs)) for term, signs in fact.guards)
    ]
    if new := [fact for fact in facts if not goal.context.shows(fact.term, fact.signs)]:

        def build(plan: Plan) -> None:
            rest = goal
            for fact in new:
                rest = fact.supply(plan, rest)

        yield Move(build, once=(NAME, *rates))


def _rates(goal: Goal, own: Property) -> Iterator[Term]:
    """Those at which it speaks of one of the goal's means, or gives the best of Chernoff's bounds on an event."""
    term = Assignment({own.variables[0]: _RATE})(own.term)
    bodies = [part.args[1] for part in terms.subterms(goal.term) if part.op in ("mean", "integrable")]
    for mean in means(term):
        for body in bodies:
            yield from [found[_RATE] for found in islice(Matcher(False).matches(mean.args[1], body, {}), 1) if found]
        bound, exponent = linear_parts(term, mean), normal(goal.context, terms.log(mean.args[1]))
        if bound and mean.args[1].op in ("exp", "*") and (slope := linear_parts(exponent, _RATE)):
            cumulant = normal(goal.context, terms.log(-bound[1] / bound[0]))
            for level in (level for body in bodies for level in _levels(body, slope[0])):
                yield from solutions(derivative(cumulant, _RATE) - level, _RATE)[:1]


def _levels(event: Term, variable: Term) -> Iterator[Term]:
    """The values of a random term at which an event starts, also under an absolute value."""
    if not terms.is_truth(event) or event.op != "cases":
        return
    corners = [part for part in terms.subterms(event.args[0]) if part.op == "cases"][:1]
    for test in [put_outside(event.args[0], {own: arg}) for own in corners for arg in own.args[1:]] or event.args[:1]:
        for sign in (1, -1):
            if not (level := variable + test * sign).is_random and level is not ZERO:
                yield level
