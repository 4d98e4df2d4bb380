"""Write means in terms of simpler ones, by linearity, independence and the tower property."""

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms, values
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.context import goal as goal_of
from lemmata.checks.kernel.support import require
from lemmata.checks.prover.means.bounds import with_bounds
from lemmata.checks.prover.means.numbers import as_numbers, seems_true
from lemmata.checks.prover.means.parts import hypotheses, random_names
from lemmata.checks.prover.means.reductions import reduced
from lemmata.checks.prover.plans import Move, Plan, Progress, Sketch
from lemmata.checks.prover.sums import span_of, totals

NAME, RANK = "linearity and independence", 52


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    if goal.term.uses_law and goal.signs != sg.NULL:
        yield Move(partial(reduce_means, goal, search))


def reduce_means(goal: Goal, search: Progress, plan: Plan) -> None:
    linked = [fact for fact in hypotheses(goal.context) if random_names(fact) & random_names(goal.term)]
    start = goal if goal.signs == sg.NULL else with_bounds(plan, goal)
    end = reduced(plan, start, search.solves_at_once, linked)
    require(end != start, "nothing changes")
    if any(total.uses_law for total in totals(end.term)):
        end = _with_reduced_ranges(plan, end, search)
    if end.term is goal.term:
        require(seems_true(end), "the hypotheses are not enough")
        as_numbers(plan, end)


def _with_reduced_ranges(plan: Plan, goal: Goal, search: Progress) -> Goal:
    """The hypotheses about every index, in the same simple means as the sums of the term."""
    for fact, signs in goal.context.facts.items():
        if fact.op == "all" and signs == sg.POSITIVE and fact.uses_law and random_names(fact) & random_names(goal.term):
            inner, index, body = goal.context.inside(fact, goal.term.free)
            test = goal_of(inner, body, sg.POSITIVE)
            if not terms.is_truth(test.term):
                simple = reduced(Sketch(), test._replace(signs=sg.ANY), search.solves_at_once, []).term
                goal = plan.have(
                    goal, terms.binder("all", index, *span_of(fact), values.test(simple, test.signs)), sg.POSITIVE
                )
    return goal
