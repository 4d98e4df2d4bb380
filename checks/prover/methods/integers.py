"""Integers: treat them as reals, take the first values one by one, or use induction."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from flint import arb

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.plans import Move, Plan, new_variable, one_step
from lemmata.checks.prover.sampling import (
    is_sampled,
    is_scalar,
    plausible,
)

if TYPE_CHECKING:
    from lemmata.checks.prover.engine import Search

NAME, RANK = "integers and induction", 25
_MOST_VALUES = 200


def moves(goal: Goal, search: Search) -> Iterator[Move]:
    where, term, _ = goal
    if not (is_sampled(where) and is_scalar(term)):
        return
    floors = [part for own in (term, *where.facts) for part in terms.subterms(own) if part.op == "floor" and part.free]
    if floors:
        yield Move(partial(_name_floor, goal, floors[0]), final=True)
    integers = [x for x in sorted(term.free | where.free, key=terms.by_key) if x.op == "integer"]
    if not integers:
        return
    if plausible(_over_reals(goal)[0]):
        yield Move(lambda plan: plan.generalise(goal, *_over_reals(goal)))
    for n in [n for n in integers if n in term.free]:
        low, high = where.box[n].low, where.box[n].high
        cuts = [int(low.ceil().unique_fmpz()) + k for k in (1, 2, 3, 4, 6, 10, 20, 50)] if low.is_finite() else []
        for cut in cuts:
            if not cut > high and plausible(_over_reals(goal._replace(context=where.assume(n - cut, sg.NONNEGATIVE)))[0]):
                yield one_step(goal, "split", int(plausible(_over_reals(goal)[0])), on=n - cut, signs=sg.NONNEGATIVE)
                break
        if high - low < _MOST_VALUES or not low.is_finite():
            middle = ((low + high) / 2).mid().ceil() if low.is_finite() else high.floor().min(arb(0))
            yield one_step(goal, "split", on=n - middle.unique_fmpz(), signs=sg.NONNEGATIVE, cost=0 if low.is_finite() else 1)
        if low.is_finite():
            yield one_step(goal, "induction", 1, n=n, start=terms.number(low.ceil().unique_fmpz()))


def _over_reals(goal: Goal) -> tuple[Goal, dict[Term, Term]]:
    reals = {x: terms.variable(x.data[0]) for x in goal.term.free | goal.context.free if x.op == "integer"}
    where = context((terms.substitute(fact, reals), signs) for fact, signs in goal.context.facts.items())
    return Goal(where, terms.substitute(goal.term, reals), goal.signs), {real: x for x, real in sorted(reals.items(), key=lambda pair: pair[0].key)}


def _name_floor(goal: Goal, floor: Term, plan: Plan) -> None:
    m = new_variable(goal, "m", integer=True)
    (bounded,) = plan.apply(goal, "floor", of=floor.args[0])
    where = context((terms.substitute(fact, {floor: m}), signs) for fact, signs in bounded.context.facts.items())
    where = where.assume(m, goal.context.signs(floor))
    plan.generalise(bounded, Goal(where, terms.substitute(goal.term, {floor: m}), goal.signs), {m: floor})
