"""Split on the conditions of abs, min, max and cases, and on the signs of factors under a logarithm."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Fact, Goal
from lemmata.checks.kernel.definedness import own_conditions
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.plans import Move, Plan, Progress, is_over_reals, one_step
from lemmata.checks.prover.questions import confirmed_by_z3
from lemmata.checks.prover.sampling import is_sampled, side
from lemmata.checks.prover.small_cases import is_scalar
from lemmata.checks.prover.sums import totals

NAME, RANK = "case splits", 20
# Past this many, Z3 is asked before the cases multiply.
_MOST_CORNERS = 5


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    yield from _of_a_condition(goal)
    yield from _in_the_term(goal)
    yield from _in_hypotheses(goal)
    yield from _under_logarithms(goal)


def _of_a_condition(goal: Goal) -> Iterator[Move]:
    """The term is itself a condition, or is 0 unless one holds."""
    _, term, signs = goal
    if term.op == "cases" and ZERO in term.args[1:] and not signs & sg.NULL and not first_case(term.args[0]):
        guard = term.data[0] if term.args[2] is ZERO else sg.other(term.data[0])
        if term.args[0].op != "all" or guard & sg.POSITIVE:
            yield Move(lambda plan: plan.have(goal, term.args[0], guard), final=True)
    if term.op == "all" and signs == sg.NULL:
        yield one_step(goal, "split", final=True, on=term, signs=sg.POSITIVE)


def _in_the_term(goal: Goal) -> Iterator[Move]:
    """Its outermost condition, and one in each sum that is the same at every index."""
    term = goal.term
    corners = [part for part in terms.subterms(term) if part.op == "cases"]
    if len(corners) > _MOST_CORNERS and is_over_reals(goal) and confirmed_by_z3(goal, 1):
        yield Move(lambda plan: plan.take(goal, "z3"))
    if case := first_case(term):
        yield _split(goal, case)
    for truth in [part for part in terms.subterms(term) if part.op == "all" and part is not term][:1]:
        yield one_step(goal, "split", final=True, on=truth, signs=sg.POSITIVE)
    for total in totals(term):
        tests = [part for part in terms.subterms(terms.opened(total)[1]) if part.op == "cases"]
        for case in [case for case in tests if case.args[0].free <= total.free and is_scalar(case.args[0])][:1]:
            yield _split(goal, case)


def _in_hypotheses(goal: Goal) -> Iterator[Move]:
    """Drop those that have cases, or split on the shortest."""
    where, term, _ = goal
    conditional = [fact for fact in where.facts if first_case(fact)]
    if conditional:
        general = goal._replace(context=where.without(conditional))
        if is_over_reals(goal):
            yield Move(lambda plan: plan.generalise(goal, general))
        case = first_case(min(conditional, key=lambda fact: fact.size))
        assert case
        yield _split(goal, case)._replace(final=is_sampled(where), cost=0 if is_sampled(where) or term is ZERO else 2)


def _under_logarithms(goal: Goal) -> Iterator[Move]:
    """Show the sign of each factor under a logarithm or a root, where it seems to have only one."""
    where = goal.context
    for part in terms.subterms(goal.term):
        for operand, _ in own_conditions(part) if part.op == "log" or (part.op == "*" and part.free) else ():
            for base, _ in terms.factors(operand)[1] if operand.op == "*" else ():
                is_open = is_sampled(where) and base.op == "+" and where.signs(base) & sg.NONZERO == sg.NONZERO
                if is_open and side(where, base):
                    weak = sg.NONNEGATIVE if side(where, base) > 0 else sg.NONPOSITIVE
                    yield Move(partial(Plan.have, goal=goal, term=base, signs=weak))


def first_case(term: Term) -> Term | None:
    """An outermost one whose condition holds no other."""
    for part in reversed(terms.subterms(term)):
        if part.op == "cases":
            return first_case(part.args[0]) or part
    return None


def _split(goal: Goal, case: Term) -> Move:
    test, signs = condition_of(goal.context, case)
    return one_step(goal, "split", final=True, on=test, signs=signs)


def condition_of(where: Context, case: Term) -> Fact:
    """On which to split. A product is split factor by factor, since the hypotheses then say more."""
    test, signs = case.args[0], case.data[0]
    parts = terms.factors(factored(test))[1]
    if len(parts) > 1 or (parts and parts[0][1] != 1):
        for base, power in sorted(parts, key=lambda part: part[0].size):
            possible = where.signs(base)
            matters = sg.of_power(possible, power)
            if matters & sg.NONZERO == sg.NONZERO and signs not in (sg.NULL, sg.NONZERO):
                test, signs = base, sg.POSITIVE
                break
            if matters & sg.NULL and matters != sg.NULL:
                test, signs = base, sg.NULL
                break
    return test, signs
