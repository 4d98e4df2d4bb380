"""Average an inequality that holds at each outcome, or that holds given more."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.outcomes import OPEN, includes, is_fixed_by, joined, mean
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.means.multipliers import Setting, bars, by_programme, expansions, setting, working_value
from lemmata.checks.prover.means.numbers import as_numbers, seems_true
from lemmata.checks.prover.means.parts import (
    closed,
    hypotheses,
    in_order,
    independences,
    marked,
    means,
    nested_means,
    random_names,
    roots,
    slope,
    with_marks,
)
from lemmata.checks.prover.means.steps import averaged, bounding, coefficient, learn, where_defined
from lemmata.checks.prover.plans import Move, Plan, Progress

NAME, RANK = "averaging", 48


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    for known in bars(goal) if goal.signs != sg.NONZERO else ():
        start = Plan()
        found = setting(start, goal, known, search.solves_at_once)
        for place, form in enumerate(expansions(found, goal.term)):
            yield Move(partial(_average, start, found, form, known))
            for finer in _finer_bars(found) if not place else ():
                yield Move(partial(_average, start, found, form, finer), _cost(found, finer), once=(NAME, finer))
        for part, bound, side in _solved_for(found):
            for form in expansions(found, (bound - part) * side):
                yield Move(partial(_through_a_bound, start, found, part, bound, side, form))
        if search.allowance and found.own and any(working_value(goal.context, own) is not own for own in found.others):
            for form in by_programme(found, goal.term):
                yield Move(partial(_average, start, found, form, known), 1)
    if goal.signs == sg.NONZERO and goal.term.uses_law:
        for signs in (sg.POSITIVE, sg.NEGATIVE):
            yield Move(partial(Plan.have, goal=goal, term=goal.term, signs=signs))


def _cost(found: Setting, finer: Term) -> int:
    return 0 if any(mean.args[0] is finer for mean in nested_means(found.goal.term)) else 1


def _average(start: Plan, found: Setting, form: Term, finer: Term, plan: Plan) -> None:
    plan.extend(start)
    goal = _without_poles(plan, found.goal, form)
    if finer is found.known:
        require(seems_true(averaged(plan, goal, found.known, form)), "it fails at an outcome")
    else:
        _given_more(plan, goal, found.known, form, finer)


def _without_poles(plan: Plan, goal: Goal, form: Term) -> Goal:
    weights = [slope(form, mark) for mark in means(form) if mark.args[0] is OPEN]
    return where_defined(plan, goal, *weights)


def _solved_for(found: Setting) -> Iterator[tuple[Term, Term, int]]:
    """Bounds on one mean that give the goal. Their tangents may serve where those of the term itself do not."""
    goal = found.goal
    is_linear = all((rate := coefficient(goal.term, part)) and not means(rate) for part in found.own)
    for part in found.own if goal.signs == sg.NONNEGATIVE and not is_linear else ():
        rate = slope(goal.term, part)
        if rate.op != "number":
            for bound in roots(goal.term, part)[:1]:
                for side in (1, -1):
                    if seems_true(goal._replace(term=-rate * side)):
                        yield part, bound, side


def _through_a_bound(start: Plan, found: Setting, part: Term, bound: Term, side: int, form: Term, plan: Plan) -> None:
    plan.extend(start)
    gap, rest = bounding(plan, where_defined(plan, _without_poles(plan, found.goal, form), bound), part, bound, side)
    require(seems_true(averaged(plan, gap, found.known, form)), "it fails at an outcome")
    if not rest.is_evident:
        as_numbers(plan, rest)


def _finer_bars(found: Setting) -> list[Term]:
    where, known, names = found.goal.context, found.known, random_names(found.goal.term)
    stated = [mean for fact in hypotheses(where) for mean in means(fact) if random_names(mean.args[1]) & names]
    options = in_order(mean.args[0] for mean in (*nested_means(found.goal.term), *stated))[::-1]
    for fact in independences(where):
        common, *groups = fact.args
        used = [group for group in groups if any(part.data[0] in names for part in group.args)]
        options += [common, *[joined(common, group) for group in used if len(used) > 1]]
    bars = dict.fromkeys(joined(known, option) for option in options)
    return [finer for finer in bars if not includes(where, known, finer)]


def _given_more(plan: Plan, goal: Goal, known: Term, form: Term, finer: Term) -> None:
    """Each mean is that of its mean given the finer bar."""
    bodies = [mark.args[1] for mark in means(form) if mark.args[0] is OPEN]
    bodies = [body for body in bodies if not is_fixed_by(goal.context, body, finer)]
    require(bodies, "the bar fixes everything")
    nested = with_marks(form, lambda body: marked(mean(body, finer) if body in bodies else body))
    vanishing = []
    for body in bodies:
        goal = learn(plan, goal, "tower", body=body, outer=known, inner=finer)
        vanishing.append(slope(form, marked(body)) * (mean(body, known) - mean(mean(body, finer), known)))
    signs = [goal.signs, *[sg.NULL] * len(vanishing)]
    goal = plan.apply(goal, "addition", parts=[closed(nested, known), *vanishing], signs=signs)[0]
    inner = averaged(plan, goal, known, nested)
    for body in bodies:
        inner = learn(plan, inner, "tower", body=body, outer=known, inner=finer)
