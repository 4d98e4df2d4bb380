"""Means that all have one density as a factor are plain averages under it, so tangents apply to what it weighs."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.normal import normal
from lemmata.checks.kernel.outcomes import mean
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.means.branches import branches
from lemmata.checks.prover.means.equalities import by_independence, value_of, with_independence
from lemmata.checks.prover.means.multipliers import bars
from lemmata.checks.prover.means.numbers import seems_true
from lemmata.checks.prover.means.parts import closed, is_random_leaf, marked, means, slope
from lemmata.checks.prover.means.pieces import as_product, as_sum, by_tangents, with_positive_means
from lemmata.checks.prover.means.steps import averaged
from lemmata.checks.prover.plans import Move, Plan, Progress

NAME, RANK = "averaging under a density", 36


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    for known in bars(goal)[-1:] if goal.signs == sg.NONNEGATIVE else ():
        own = [part for part in means(goal.term) if part.args[0] is known]
        if known.args and any(any(_densities(goal.context, part)) for part in own):
            yield from _given_as_much(goal, known)
        for guard, weight in dict.fromkeys(pair for part in own for pair in _densities(goal.context, part)):
            weighed = {part: _weighed(part.args[1], guard, weight) for part in own}
            others = [part for part in own if weighed[part] is None]
            if all(terms.log(part) in terms.subterms(goal.term) for part in others) and len(others) < 2:
                yield Move(partial(_average, goal, known, (guard, weight), weighed), once=(NAME, known))


def _given_as_much(goal: Goal, known: Term) -> Iterator[Move]:
    """A moment that is independent of the bar is averaged with the others, once it has that bar too."""
    for old in means(goal.term):
        new = mean(old.args[1], known)
        if not old.is_random and terms.log(old) in terms.subterms(goal.term):
            symmetry = by_independence(goal.context, new)
            if symmetry and symmetry.new is old:
                yield Move(partial(_replace, goal, old, new), once=(NAME, old))


def _replace(goal: Goal, old: Term, new: Term, plan: Plan) -> None:
    plan.apply(with_independence(plan, goal, new), "replace", old=old, new=new, in_hypotheses=False)


def _densities(where: Context, average: Term) -> Iterator[tuple[Term, Term]]:
    """A variable, and the density where that is positive: the variable itself, or its ratio to its own mean."""
    known, body = average.args
    guarded = [body.args[0]] if body.op == "cases" else []
    for guard in filter(is_random_leaf, [*guarded, *[base for base, _ in terms.factors(body)[1]]]):
        if where.elsewhere.shows(guard, sg.NONNEGATIVE):
            if value_of(where, mean(guard, known)) is ONE:
                yield guard, guard
            elif mean(guard, known) in terms.subterms(body):
                yield guard, guard / mean(guard, known)


def _weighed(body: Term, guard: Term, weight: Term) -> Term | None:
    """The body over the density, if it vanishes with that."""
    if body.op == "cases" and body.args[0] is guard and body.args[2] is ZERO:
        return body.args[1] / weight
    return body / weight if (guard, 1) in terms.factors(body)[1] else None


def _average(
    goal: Goal, known: Term, densities: tuple[Term, Term], weighed: dict[Term, Term | None], plan: Plan
) -> None:
    (guard, weight), rates = densities, {part: slope(goal.term, part) for part in weighed}
    density = guard if weight is guard else terms.cases(guard, sg.POSITIVE, weight, ZERO)
    constant = goal.term - terms.added(rate * part for part, rate in rates.items())
    form = constant * marked(density) + terms.added(rate * marked(part.args[1]) for part, rate in rates.items())
    goal = plan.have(with_positive_means(plan, goal), ONE - mean(density, known), sg.NULL)
    main = as_sum(plan, goal, [closed(form, known), constant * (ONE - mean(density, known))])[0]
    pointwise = averaged(plan, main, known, form)
    tangent = constant + terms.added(rates[part] * own for part, own in weighed.items() if own)
    # A moment under another law gives the inequality of Donsker and Varadhan.
    if x := next((rates[part] * part.args[1] / weight for part, own in weighed.items() if own is None), None):
        for branch in branches(plan, pointwise, guard):
            rest = normal(branch.context, tangent + 1 + terms.log(x))
            require(seems_true(by_tangents(plan, branch, [(weight, x)], weight * rest)), "it fails at an outcome")
    else:
        inside = plan.apply(pointwise, "split", on=guard, signs=sg.POSITIVE)[0]
        require(seems_true(as_product(plan, inside, weight, tangent)), "it fails at an outcome")
