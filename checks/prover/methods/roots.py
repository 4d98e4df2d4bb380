"""Show that an equation has one solution, and take that solution as an unknown which meets the equation."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.limits import limit
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.rules.roots import solvable
from lemmata.checks.kernel.support import Rejected, require
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.naming import with_unknowns
from lemmata.checks.prover.plans import Move, Plan, Progress
from lemmata.checks.prover.sampling import is_sampled
from lemmata.checks.prover.small_cases import is_scalar
from lemmata.checks.prover.solving import solutions, without_variable

NAME, RANK = "roots", 8
_HIGHEST_ORDER = 3


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    if is_scalar(term) and is_sampled(where):
        return
    roots = [part for whole in (term, *where.facts) for part in terms.subterms(whole) if part.op == "root"]
    if roots:
        yield Move(partial(_named, goal, roots[0]))
        yield Move(partial(_by_contraposition, goal, roots[0]))
    if term.op == "solvable" and signs & sg.POSITIVE:
        plain = goal._replace(context=where.without(fact for fact in where.facts if fact.op == "solvable"))
        for vanishing in dict.fromkeys([_vanishing_ends(plain), ()]):
            for rising in (True, False):
                yield Move(partial(_crossing, goal, plain, rising, vanishing))


def _named(goal: Goal, root: Term, plan: Plan) -> tuple[Goal, Term]:
    """The goal about an unknown, and its equation."""
    (goal,) = plan.apply(goal, "solution", root=root)
    idle = [solvable(root)]
    general, names = with_unknowns(goal._replace(context=goal.context.without(idle)), [root])
    return plan.generalise(goal, general, names), terms.body_at(root, *names)


def _by_contraposition(goal: Goal, root: Term, plan: Plan) -> None:
    """An equation leaves no points to sample, but its failure wherever the goal fails does."""
    goal, equation = _named(goal, root, plan)
    require(not goal.is_evident, "no more is needed")
    _, denied = plan.apply(goal, "split", on=goal.term, signs=goal.signs)
    hypothesis = terms.primitive(equation)[1]
    sides = plan.apply(denied, "split", on=goal.term, signs=sg.POSITIVE) if goal.signs == sg.NULL else [denied]
    for side in sides:
        plan.apply(side, "contradiction", hypothesis=hypothesis)


def _vanishing_ends(goal: Goal) -> tuple[str, ...]:
    """Those that solve the equation too, as 0 does tanh(b·t) = t. Each is named as often as it does so."""
    inner, x, body = goal.context.inside(goal.term)
    found = []
    for name, end in zip(("low", "high"), goal.term.args):
        rest = body
        with suppress(Rejected):
            for _ in range(_HIGHEST_ORDER if end not in (terms.LOWEST, terms.HIGHEST) else 0):
                if limit(without_variable(inner, x), rest, x, end, name == "low") is not ZERO:
                    break
                found.append(name)
                rest /= x - end
    return tuple(found)


def _crossing(goal: Goal, plain: Goal, rising: bool, vanishing: tuple[str, ...], plan: Plan) -> None:
    goal = plan.generalise(goal, plain)
    inner, x, body = goal.context.inside(goal.term)
    low, high = goal.term.args[:2]
    # An end at which the function tends to 0 shows no sign, and the nearest turning point then does.
    turns = [simplified(inner, place) for place in solutions(derivative(body, x), x)]
    for first, last in product([low, *turns], [high, *turns]):
        below, above = (first, last) if rising else (last, first)
        if plan.attempt(goal, "crossing", below=below, above=above, rising=rising, vanishing=vanishing):
            return
    raise Rejected("no two points were found at which the function has opposite signs")
