"""Integers: treat them as reals, take the first values one by one, or use induction."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.plans import Move, Plan, Progress, is_over_reals, new_variable, one_step
from lemmata.checks.prover.sampling import batches, plausible
from lemmata.checks.prover.solving import ends

NAME, RANK = "integers and induction", 26
_MOST_VALUES = 200


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    if not is_over_reals(goal):
        return
    parts = [part for whole in (term, *where.facts) for part in terms.subterms(whole)]
    floors = [part for part in parts if part.op == "floor" and part.free]
    if floors:
        yield Move(partial(_name_floor, goal, floors[0]), final=True)
    integers = [x for x in sorted(term.free | where.free, key=terms.by_key) if x.op == "integer"]
    if not integers:
        return
    relaxes = plausible(_over_reals(goal)[0])
    if relaxes:
        yield Move(lambda plan: plan.generalise(goal, *_over_reals(goal)))
    elif signs == sg.NONNEGATIVE and terms.is_integral(term):
        yield Move(partial(_above_minus_one, goal))
    if not relaxes:
        yield from _nearly_constant(goal, integers)
    for n in [n for n in integers if n in term.free]:
        if (cut := _cut(goal, n)) is not None:
            yield one_step(goal, "split", int(relaxes), on=n - cut, signs=sg.NONNEGATIVE)
        for start, _ in ends(where, n)[0]:
            if start is not terms.LOWEST:
                yield one_step(goal, "induction", 1, n=n, start=start)._replace(once=n)


def _nearly_constant(goal: Goal, integers: list[Term]) -> Iterator[Move]:
    """The sum or the difference of two integers, if it seems to take at most three values."""
    where = goal.context
    for a, b in combinations(integers, 2):
        for both in (a + b, a - b):
            samples = [value for points in batches(where, goal.term.free) for value in points[both]]
            values = {int(value.mid().floor().unique_fmpz() or 0) for value in samples}
            if values and max(values) - min(values) < 3 and not where.shows(both - min(values), sg.NULL):
                yield Move(partial(_few_values, goal, both, min(values), max(values)))


def _cut(goal: Goal, n: Term) -> int | None:
    """Where the goal begins to hold for reals; or else the middle of a short range, or 0 in an endless one."""
    low, high = goal.context.box[n].low, goal.context.box[n].high
    if not abs(low) < 1e30:
        return 0 if high > 0 and low < 0 else None
    first = int(low.ceil().unique_fmpz())
    for cut in [first + step for step in (1, 2, 3, 4, 6, 10, 20, 50) if not first + step > high]:
        if plausible(_over_reals(goal._replace(context=goal.context.assume(n - cut, sg.NONNEGATIVE)))[0]):
            return cut
    return first + int(float(high - low) + 1) // 2 if high - low < _MOST_VALUES else None


def _few_values(goal: Goal, term: Term, least: int, most: int, plan: Plan) -> None:
    """As floor(x) + floor(−x), which is 0 or −1."""
    for margin in (term - least + 1, -term + most + 1):
        if goal.context.assume(margin, sg.POSITIVE) != goal.context:
            fact, goal = plan.apply(goal, "have", term=margin, signs=sg.POSITIVE)
            plan.generalise(fact, *_over_reals(fact))
    for value in range(least, most):
        goal, _ = plan.apply(goal, "split", on=term - value, signs=sg.POSITIVE)


def _above_minus_one(goal: Goal, plan: Plan) -> None:
    """An integer above −1 is not negative."""
    fact, _ = plan.apply(goal, "have", term=goal.term + 1, signs=sg.POSITIVE)
    plan.generalise(fact, *_over_reals(fact))


def _over_reals(goal: Goal) -> tuple[Goal, dict[Term, Term]]:
    reals = {x: terms.variable(x.data[0]) for x in goal.term.free | goal.context.free if x.op == "integer"}
    where = context((terms.substitute(fact, reals), signs) for fact, signs in goal.context.facts.items())
    return Goal(where, terms.substitute(goal.term, reals), goal.signs), {
        real: x for x, real in sorted(reals.items(), key=lambda pair: pair[0].key)
    }


def _name_floor(goal: Goal, floor: Term, plan: Plan) -> None:
    m = new_variable(goal, "m", integer=True)
    (bounded,) = plan.apply(goal, "floor", of=floor.args[0])
    where = context((terms.substitute(fact, {floor: m}), signs) for fact, signs in bounded.context.facts.items())
    where = where.assume(m, goal.context.signs(floor))
    plan.generalise(bounded, Goal(where, terms.substitute(goal.term, {floor: m}), goal.signs), {m: floor})
