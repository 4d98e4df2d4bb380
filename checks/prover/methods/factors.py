"""The sign of a product from those of its factors, and powers and logarithms of both sides."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from flint import fmpq

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.polynomials import factored, monomials
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.forms import Form, brought_into, core, is_transcendental, two_sides
from lemmata.checks.prover.plans import Move, Plan, Progress, is_over_reals, one_step
from lemmata.checks.prover.sampling import plausible, seen, side
from lemmata.checks.prover.solving import grouped

NAME, RANK = "factorising", 31


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    if not is_over_reals(goal) or term.op == "number":
        return
    whole, main = factored(term), core(where, term)
    scale, parts = terms.factors(whole)
    if signs == sg.NONZERO and len(parts) == 1 and parts[0][1] == 1 and (direction := side(where, term)):
        yield Move(lambda plan: plan.have(goal, term * direction, sg.POSITIVE), final=True)
    if len(parts) > 1 or (parts and parts[0][1] != 1):
        # A lone transcendental factor is better differentiated in the form that it came in.
        lone = main.op == "+" and is_transcendental(main) and signs in (sg.POSITIVE, sg.NONNEGATIVE)
        changing = [base for base, _ in terms.factors(main)[1] if seen(where, base) & sg.NONZERO == sg.NONZERO]
        if changing and signs in (sg.POSITIVE, sg.NONNEGATIVE):
            yield one_step(goal, "split", on=min(changing, key=lambda base: base.size), signs=sg.POSITIVE, final=True)
        yield Move(partial(_by_factors, goal, scale, parts), 2 * lone, final=not lone)
    elif whole.size < term.size or (whole is not term and not is_transcendental(whole) and len(whole.free) < 2):
        yield Move(lambda plan: plan.rewrite(goal, whole), final=len(whole.free) < 3 or 2 * whole.size < term.size)
    if signs in (sg.POSITIVE, sg.NONNEGATIVE, sg.NULL) and main.op == "+":
        yield from _through_functions(goal, main, whole / main)
    if search.allowance and signs == sg.NONNEGATIVE and len(term.free) > 1 and is_transcendental(term):
        summands = monomials(term)
        if len(summands) > 1 and all(plausible(goal._replace(term=summand)) for summand in summands):
            yield one_step(goal, "addition", 1, parts=summands, signs=[signs] * len(summands))


def _by_factors(goal: Goal, scale: fmpq, parts: list[tuple[Term, fmpq]], plan: Plan) -> None:
    start, pieces, wanted = goal, [terms.number(scale)], [sg.sign_of(scale)]
    for base, power in parts:
        signs = _needed_of(start, base, power)
        if power != 1:
            # Once the base's sign is a hypothesis, that of its power is evident.
            goal = goal if start.context.shows(base, signs) else plan.have(goal, base, signs)
            signs = sg.of_power(signs & goal.context.signs(base), power) or signs
        pieces.append(base**power)
        wanted.append(signs)
    plan.apply(goal, "product", factors=pieces, signs=wanted)


def _needed_of(goal: Goal, base: Term, power: fmpq) -> Signs:
    """The signs to ask of the base of one factor."""
    if goal.signs == sg.NULL:
        return sg.NULL if power > 0 and seen(goal.context, base) == sg.NULL else sg.ANY
    if goal.signs == sg.NONZERO:
        return sg.NONZERO
    direction = side(goal.context, base)
    strict = sg.NEGATIVE if direction < 0 else sg.POSITIVE
    if power.q == 1 and power.p % 2:
        return strict | goal.signs & sg.NULL
    return sg.ANY if goal.signs & sg.NULL else strict if direction else sg.NONZERO


def _through_functions(goal: Goal, main: Term, multiplier: Term) -> Iterator[Move]:
    """Logarithms of two products, a power that removes a root, or the exponential of a sum of logarithms."""
    where = goal.context
    if (sides := two_sides(where, main)) and all(side(where, product) > 0 for product in sides):
        nested = any(atom.op == "exp" and is_transcendental(atom.args[0]) for atom in terms.atoms(main))
        if nested or goal.signs == sg.NULL or len(main.free) > 1:
            yield Move(partial(brought_into, goal=goal, form=Form(ZERO, multiplier, sides)), 0 if nested else 1)
    powers = [pair for monomial in monomials(main) for pair in terms.factors(monomial)[1]]
    roots = {(base, int(power.q)) for base, power in powers if power.q > 1}
    moving = [(root, order) for root, order in roots if root.free and root.op != "exp"]
    for root, order in sorted(moving, key=lambda pair: (-pair[0].size, pair[0].key))[:2]:
        if order <= 4 and root.op != "real":
            inside = terms.added(
                monomial for monomial in monomials(main) if dict(terms.factors(monomial)[1]).get(root, fmpq(1)).q > 1
            )
            cheap = (not is_transcendental(main) or is_transcendental(root)) and len(roots) < 3
            yield Move(partial(_compare, goal, multiplier, inside, inside - main, "power", order), 0 if cheap else 2)
    logarithms = grouped(main, lambda base: base.op == "log").items()
    if all(key.op == "log" and value.op == "number" and value.data[0].height_bits() < 5 for key, value in logarithms):
        above = terms.added(key * value for key, value in logarithms if value.data[0] > 0)
        yield Move(partial(_compare, goal, multiplier, above, above - main, "exp", 1))


def _compare(goal: Goal, multiplier: Term, left: Term, right: Term, through: str, power: int, plan: Plan) -> None:
    where, direction = goal.context, side(goal.context, multiplier)
    require(direction, "a factor changes sign")
    left, right = (left, right)[::direction]
    if left - right is not goal.term:
        signs = [sg.POSITIVE | goal.signs & sg.NULL, goal.signs]
        _, goal = plan.apply(goal, "product", factors=[multiplier * direction, left - right], signs=signs)
    if through == "power":
        if side(where, left) < 0 or (side(where, right) < 0 and not side(where, left)):
            left, right = -right, -left
        if side(where, right) < 0 and goal.signs != sg.NULL:
            strict = seen(where, left) == sg.POSITIVE
            wanted = [goal.signs if strict else sg.NONNEGATIVE, sg.NONNEGATIVE if strict else goal.signs]
            plan.apply(goal, "addition", parts=[left, -right], signs=wanted)
            return
        if not side(where, right) and goal.signs != sg.NULL:
            goal, easy = plan.apply(goal, "split", on=right, signs=sg.NONNEGATIVE)
            plan.apply(easy, "addition", parts=[left, -right], signs=[sg.NONNEGATIVE, sg.POSITIVE])
    plan.apply(goal, "compare", left=left, right=right, through=through, power=power)
