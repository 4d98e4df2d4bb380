"""Special functions: take what the kernel's table knows of them, and then forget what they are."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal, context
from lemmata.checks.kernel.definedness import own_conditions
from lemmata.checks.kernel.functions import FUNCTIONS, facts, names_in
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.plans import Move, Plan, Progress, new_variable, one_step
from lemmata.checks.prover.sampling import is_sampled
from lemmata.checks.prover.small_cases import is_scalar

NAME, RANK = "special functions", 19


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, _ = goal
    if not (is_sampled(where) and is_scalar(term)):
        return
    specials = [part for part in _calls(goal) if _usable_facts(where, part) or _open_edge(where, part)]
    if not specials:
        return
    if edge := next(filter(None, [_open_edge(where, part) for part in specials]), None):
        yield one_step(goal, "split", on=edge, signs=sg.POSITIVE)
    else:
        yield Move(partial(_named, goal, specials), once=(NAME, frozenset(specials)))
        # Inequalities that cancel the function may leave others of it, as at x + 1, which are better kept.
        yield Move(partial(_with_facts, goal, specials), 1, once=(NAME, frozenset(specials)))


def _calls(goal: Goal) -> list[Term]:
    parts = dict.fromkeys(part for own in (goal.term, *goal.context.facts) for part in terms.subterms(own))
    return [part for part in parts if part.op in FUNCTIONS and FUNCTIONS[part.op].known]


def _usable_facts(where: Context, call: Term) -> bool:
    conditions = [facts(condition, names_in(call)) for condition, _ in FUNCTIONS[call.op].known]
    return any(all(where.shows(*fact) for fact in condition) for condition in conditions)


def _open_edge(where: Context, call: Term) -> Term | None:
    """An operand that may or may not be at the edge of its domain, where other facts hold than inside."""
    edges = [operand for operand, signs in own_conditions(call) if signs in (sg.NONNEGATIVE, sg.NONPOSITIVE)]
    inwards = [operand if where.signs(operand) & sg.POSITIVE else -operand for operand in edges]
    return next((operand for operand in inwards if where.signs(operand) == sg.NONNEGATIVE), None)


def _with_facts(goal: Goal, calls: list[Term], plan: Plan) -> Goal:
    for call in calls:
        (informed,) = plan.apply(goal, "known", of=call)
        if informed == goal:
            del plan.steps[goal]
        goal = informed
    return goal


def _named(goal: Goal, calls: list[Term], plan: Plan) -> None:
    goal = _with_facts(goal, calls, plan)
    if goal.is_evident:
        return
    names: dict[Term, Term] = {}
    for call in [call for call in _calls(goal) if call.op != "lgamma" or call in calls]:
        names[call] = new_variable(goal, "y", tuple(names.values()))
    known = [(terms.substitute(fact, names), signs) for fact, signs in goal.context.facts.items()]
    known += [(name, goal.context.signs(call)) for call, name in names.items()]
    general = Goal(context(known), terms.substitute(goal.term, names), goal.signs)
    plan.generalise(goal, general, {name: call for call, name in names.items()})
