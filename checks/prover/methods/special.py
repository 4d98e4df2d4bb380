"""Special functions: take what the kernel's table knows of them, and then forget what they are."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal, context
from lemmata.checks.kernel.context import goal as goal_of
from lemmata.checks.kernel.definedness import own_conditions
from lemmata.checks.kernel.functions import FUNCTIONS, applied, facts, names_in
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.naming import with_unknowns
from lemmata.checks.prover.plans import Move, Plan, Progress, one_step, variables
from lemmata.checks.prover.sampling import has_points, is_sampled, side
from lemmata.checks.prover.small_cases import is_scalar
from lemmata.checks.prover.solving import ends, linear_parts

NAME, RANK = "special functions", 19
# Algebraic bounds that may serve where a function's own equation is too hard. The search proves each where it is used.
_BOUNDS = {
    "kl_inverse": [f"q <= value <= 1 and (value - q)^2 <= {variance}*2*c" for variance in ("1/4", "value", "(1 - q)")],
}


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, _ = goal
    if not (is_sampled(where) and is_scalar(term)):
        return
    specials = [part for part in _calls(goal) if _usable_facts(where, part) or _open_edge(where, part)]
    if not specials:
        return
    once = (NAME, frozenset(specials))
    if any(one.op == other.op and FUNCTIONS[one.op].directions for one, other in combinations(specials, 2)):
        yield Move(partial(_by_order, goal, specials))
    for call in [call for call in specials if call.op in _BOUNDS and has_points(where)]:
        for bound in _BOUNDS[call.op]:
            yield Move(partial(_bounded, goal, call, bound), once=(NAME, call.op))
    if edge := next(filter(None, [_open_edge(where, part) for part in specials]), None):
        yield one_step(goal, "split", on=edge, signs=sg.POSITIVE)
        return
    if inverses := [call for call in specials if not FUNCTIONS[call.op].derivative]:
        yield Move(partial(_by_contraposition, goal, inverses), once=once)
    yield Move(partial(_named, goal, specials), once=once)
    # Inequalities that cancel the function may leave others of it, as at x + 1, which are better kept.
    yield Move(partial(_with_facts, goal, specials), 1, once=once)
    for x in [x for x in variables(term) if x.op == "real" and any(_steps_with(call, x) for call in specials)]:
        (low, *_), _ = ends(where, x)
        if low.end is not terms.LOWEST and side(where, term - terms.substitute(term, {x: x + 1})) > 0:
            yield Move(partial(Plan.attempt, goal=goal, rule="descent", x=x, low=low.end), once=(NAME, "descent"))


def _steps_with(call: Term, x: Term) -> bool:
    """Whether the table's recurrence takes the call at x to that at x + 1."""
    return call.op in ("digamma", "polygamma") and x not in (call.args[-1] - x).free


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


def _by_order(goal: Goal, calls: list[Term], plan: Plan) -> None:
    require(_with_facts(goal, calls, plan).is_evident, "the order of the calls is not enough")


def _bounded(goal: Goal, call: Term, bound: str, plan: Plan) -> None:
    entry = FUNCTIONS[call.op]
    general = applied(call.op, *map(terms.variable, entry.parameters.split(", ")))
    domain, lemmas = context(own_conditions(general)), facts(bound, names_in(general))
    for (lemma, signs), (fact, _) in zip(lemmas, facts(bound, names_in(call))):
        if not goal.context.shows(fact, signs):
            needed, goal = plan.apply(goal, "have", term=fact, signs=signs)
            proved_once = goal_of(domain, lemma, signs)
            plan.easier.add(plan.generalise(needed, proved_once, dict(zip(general.args, call.args))))
    _forget(goal, [call], plan)


def _named(goal: Goal, calls: list[Term], plan: Plan) -> None:
    goal = _with_facts(goal, calls, plan)
    if not goal.is_evident:
        _forget(goal, [call for call in _calls(goal) if call.op != "lgamma" or call in calls], plan)


def _by_contraposition(goal: Goal, calls: list[Term], plan: Plan) -> None:
    """A hypothesis such as kl(q, p) <= 0 may leave no points to sample. Wherever the goal fails, so must it."""
    goal = _with_facts(goal, calls, plan)
    require(not goal.is_evident, "no more is needed")
    goal = _forget(goal, calls, plan)
    closed = [fact for fact, signs in goal.context.facts.items() if signs & sg.NULL and fact.free]
    hard = [fact for fact in closed if not any(linear_parts(fact, x) for x in fact.free)]
    require(len(hard) == 1, "there is no one such hypothesis")
    _, denied = plan.apply(goal, "split", on=goal.term, signs=goal.signs)
    (broken,) = plan.apply(denied, "contradiction", hypothesis=hard[0])
    if broken.signs == sg.NONZERO and (direction := side(broken.context, broken.term)):
        plan.have(broken, broken.term * direction, sg.POSITIVE)


def _forget(goal: Goal, calls: list[Term], plan: Plan) -> Goal:
    """The goal with an unknown for each call."""
    return plan.generalise(goal, *with_unknowns(goal, calls))
