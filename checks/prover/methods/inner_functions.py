"""A goal that reads some variables only through one expression, which need not be solvable for any of them.

Equality then holds wherever that expression has one value: along a curve, or at a point with no closed form.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Fact, Goal, context
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.functions import FUNCTIONS
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import HALF, ONE, Term
from lemmata.checks.prover.contact import simple_between
from lemmata.checks.prover.plans import Move, Plan, Progress, is_over_reals, new_variable
from lemmata.checks.prover.sampling import plausible, side
from lemmata.checks.prover.solving import linear_parts

# Before the normal form, which takes logarithms of products apart.
NAME, RANK = "an inner function as a variable", -1
_LARGEST = 200
_OTHER_WAVE = {"sin": "cos", "cos": "sin"}


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    if goal.term.size > _LARGEST or not is_over_reals(goal):
        return
    for inner in _candidates(goal.term):
        u = new_variable(goal, "u")
        for values in _rewritings(inner, u):
            term = terms.substitute(goal.term, values)
            if term.free.isdisjoint(inner.free) and (general := _general(goal, inner, u, values)):
                yield Move(partial(Plan.generalise, goal=goal, general=general, values={u: inner}))
                break


@cached
def _candidates(term: Term) -> list[Term]:
    """Arguments of functions, in which no variable is linear. Terms write exp(a + log b) as a product."""
    parts = [part for part in terms.subterms(term) if part.free]
    found = [part.args[-1] for part in parts if part.op in FUNCTIONS]
    for part in [part for part in parts if part.op == "*" and any(base.op == "exp" for base in part.args)]:
        pairs = [(base, power) for base, power in zip(part.args, part.data) if base.free]
        found.append(terms.combination((base.args[0], power) for base, power in pairs if base.op == "exp"))
        if all(base.op in ("exp", "real") for base, _ in pairs) and any(own.op == "log" for own in parts):
            found.append(terms.combination((terms.log(base), power) for base, power in pairs))
    shapes = dict.fromkeys(terms.primitive(own - terms.summands(own)[0])[1] for own in found if len(own.args) > 1)
    nonlinear = [own for own in shapes if len(own.args) > 1 and not any(linear_parts(own, x) for x in own.free)]
    return [*nonlinear, *[part for part in parts if part.op in _OTHER_WAVE]]


def _rewritings(inner: Term, u: Term) -> Iterator[dict[Term, Term]]:
    """Sums and products lose their brackets, so the equation inner = u is solved for one summand or factor."""
    if inner.op in _OTHER_WAVE:
        yield {inner: u, terms.function(_OTHER_WAVE[inner.op], *inner.args): (ONE - u**2) ** HALF}
    elif inner.op == "*":
        for base, power in terms.factors(inner)[1]:
            if base.args and abs(power) == 1:
                yield {base: base * (u / inner) ** power}
    else:
        solved = {part: part + (u - inner) / weight for part, weight in terms.summands(inner)[1]}
        exponentials = {terms.exp(part): terms.exp(value) for part, value in solved.items() if not part.args}
        for part in [part for part in solved if part.args]:
            yield {part: solved[part]}
            if len(exponentials) == 1:
                yield {part: solved[part]} | exponentials


def _general(goal: Goal, inner: Term, u: Term, values: dict[Term, Term]) -> Goal | None:
    """With as little about the range of u as seems to be enough."""
    rewritten = [(terms.substitute(fact, values), signs) for fact, signs in goal.context.facts.items()]
    where = context(fact for fact in rewritten if fact[0].free.isdisjoint(inner.free))
    for fact in _bounds(goal.context, inner, u):
        where = where.assume(*fact)
        general = Goal(where, terms.substitute(goal.term, values), goal.signs)
        if all(map(plausible, [general, *defined(where, general.term)])):
            return general
    return None


def _bounds(where: Context, inner: Term, u: Term) -> Iterator[Fact]:
    yield u, where.signs(inner)
    if direction := side(where, inner):
        yield u * direction, sg.NONNEGATIVE
    for end, direction in ((where.box[inner].low, 1), (where.box[inner].high, -1)):
        if abs(end) < 1e30:
            yield (u - simple_between(end, end - direction * 1e-9)) * direction, sg.NONNEGATIVE
