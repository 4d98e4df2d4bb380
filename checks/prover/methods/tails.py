"""A stronger induction hypothesis: a sum is at most its first terms plus G(n) − G(m), for a G that rises faster."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.functions import FUNCTIONS
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover import antidifferences
from lemmata.checks.prover.analysis.parts import sampled
from lemmata.checks.prover.inducting import increase, inducted
from lemmata.checks.prover.plans import Move, Plan, Progress, new_variable
from lemmata.checks.prover.small_cases import is_scalar
from lemmata.checks.prover.sum_bounds import seems_true, wanted_side, with_bound
from lemmata.checks.prover.sums import by_terms, span_of, totals

NAME, RANK = "tails of sums", 27.5
# How many terms may be written out before the bound takes over.
_HEADS = (0, 1, 2, 4, 10, 40)
_MOST_TRIED = 3
_FAR = 10**9


class _Bound(NamedTuple):
    """On the sum up to n, for each n from `start` on. `direction` is 1 for an upper one, and 0 for the value."""

    n: Term
    start: Term
    value: Term
    direction: int


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    for total in totals(goal.term):
        if total.height == 1 and is_scalar(terms.opened(total)[1]) and (total.args[1] - total.args[0]).free:
            for bound in _bounds(goal, total):
                yield Move(partial(_by_induction, goal, total, bound), once=(NAME, total), long=True)


@cached
def _bounds(goal: Goal, total: Term) -> list[_Bound]:
    return list(islice(_candidates(goal, total), _MOST_TRIED))


def _candidates(goal: Goal, total: Term) -> Iterator[_Bound]:
    """A closed form first, unless it needs a special function. Then the fewer terms written out, the better."""
    low, n = total.args[0], new_variable(goal, "N", integer=True)
    where = sampled(goal.context)
    inside = where.assume(n - low, sg.NONNEGATIVE)
    body, direction = simplified(inside, terms.body_at(total, n)), wanted_side(goal, total)

    def fitting(primitive: Term, count: int, direction: int) -> Iterator[_Bound]:
        start = low + (count - 1)
        head = terms.added(terms.body_at(total, low + k) for k in range(count))
        bound = _Bound(n, start, head + primitive - terms.substitute(primitive, {n: start}), direction)
        rise = primitive - terms.substitute(primitive, {n: n - 1}) - body
        step = Goal(where.assume(n - start, sg.POSITIVE), rise * direction, sg.NONNEGATIVE)
        is_defined = seems_true(Goal(where.assume(n - start, sg.NONNEGATIVE), bound.value, sg.ANY))
        if is_defined and _suffices(goal, total, bound) and seems_true(step):
            yield bound

    closed = antidifferences.exact(inside, body, n)
    is_special = closed and any(part.op in FUNCTIONS and FUNCTIONS[part.op].known for part in terms.subterms(closed))
    if closed and not is_special:
        yield from fitting(closed, 0, 0)
    guesses = antidifferences.approximate(inside, body, n) if direction else []
    for count in _HEADS[: 3 if low.free else None]:
        for primitive in guesses:
            yield from fitting(primitive, count, direction)
        if closed and is_special and count == _HEADS[2]:
            yield from islice(chain(fitting(closed, 0, 0), fitting(closed, 1, 0)), 1)


def _suffices(goal: Goal, total: Term, bound: _Bound) -> bool:
    high = total.args[1]
    term = terms.substitute(goal.term, {total: terms.substitute(bound.value, {bound.n: high})})
    # Most bounds that are not enough fail only in the limit, where few samples fall.
    places = [goal.context.assume(high - start, sg.NONNEGATIVE) for start in (bound.start + _FAR, bound.start)]
    return all(seems_true(Goal(where, term, goal.signs)) for where in places[bool(term.height) :])


def _by_induction(goal: Goal, total: Term, bound: _Bound, plan: Plan) -> None:
    (low, high), (n, start, value, direction) = span_of(total), bound
    if not goal.context.shows(high - start, sg.NONNEGATIVE):
        goal, short = plan.apply(goal, "split", on=high - start, signs=sg.NONNEGATIVE)
        plan.easier.add(_without_empty_sum(plan, short, total) if start is low - 1 else short)
    there = terms.substitute(value, {n: high})
    if direction:
        fact = with_bound(plan, goal, total, there, direction)
    else:
        fact, _ = plan.apply(goal, "replace", old=total, new=there, in_hypotheses=False)
    longer = terms.binder("total", n, low, n, terms.body_at(total, n))
    where = _about(sampled(goal.context), value.free | longer.free).assume(n - start, sg.NONNEGATIVE)
    lemma = plan.generalise(fact, Goal(where, (value - longer) * (direction or -1), fact.signs), {n: high})
    increase(plan, lemma, inducted(plan, lemma, n, start)[1], n, start)


def _about(where: Context, variables: frozenset[Term]) -> Context:
    return where.without(fact for fact in where.facts if fact.free.isdisjoint(variables))


def _without_empty_sum(plan: Plan, goal: Goal, total: Term) -> Goal:
    equation, rest = plan.apply(goal, "replace", old=total, new=ZERO, in_hypotheses=False)
    by_terms(plan, equation, {total: ONE}, {}, sg.NULL)
    return rest
