"""Use side conditions: show that they conflict, solve them for a variable, or subtract them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.forms import is_transcendental
from lemmata.checks.prover.plans import Move, Plan, Progress, is_over_reals, one_step, variables
from lemmata.checks.prover.sampling import has_points, plausible, seen, side
from lemmata.checks.prover.solving import by_powers, linear_parts, solutions

NAME, RANK = "side conditions", 35


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, _ = goal
    if not is_over_reals(goal):
        return
    if not has_points(where):
        yield from _conflicts(goal)
    hard = [fact for fact in where.facts if _is_hard(fact)]
    for fact, signs in where.facts.items():
        if signs == sg.NONZERO:
            yield from _sides_of(goal, fact)
        elif signs == sg.NULL and fact in hard:
            yield from _roots_of(goal, fact)
    for fact in hard:
        if where.facts[fact] != sg.NONZERO and term.free:
            yield from _subtracted(goal, fact)
    yield from _without_unsolved(goal, hard, search)
    if term.free and has_points(where):
        yield from _contrapositives(goal, hard, search)
    if search.allowance >= 2 and has_points(where):
        yield from _edges(goal, hard)


def _is_hard(fact: Term) -> bool:
    """Whether it is not linear."""
    return is_transcendental(fact) or any(part.op == "*" for part in terms.subterms(fact))


def _conflicts(goal: Goal) -> Iterator[Move]:
    """Deny one hypothesis from the others. That is free if they can be met without it."""
    where = goal.context
    for fact in sorted(where.facts, key=lambda fact: -fact.size):
        yield one_step(goal, "contradiction", 0 if has_points(where.without([fact])) else 1, hypothesis=fact)


def _without_unsolved(goal: Goal, hard: list[Term], search: Progress) -> Iterator[Move]:
    """Drop the hypotheses that are linear in no variable of the term, or else split at their roots."""
    where, term, _ = goal
    unsolved = [fact for fact in hard if not any(linear_parts(fact, x) for x in fact.free & term.free)]
    if unsolved and plausible(general := goal._replace(context=where.without(unsolved))):
        yield Move(lambda plan: plan.generalise(goal, general))
    if not search.allowance:
        return
    for fact in unsolved:
        for x in variables(fact):
            for root in solutions(fact, x):
                if where.signs(x - root) & sg.NONZERO == sg.NONZERO and all(map(plausible, defined(where, root))):
                    signs = sg.NONNEGATIVE if side(where, x - root) >= 0 else sg.NONPOSITIVE
                    yield one_step(goal, "split", 1, on=x - root, signs=signs)


def _contrapositives(goal: Goal, hard: list[Term], search: Progress) -> Iterator[Move]:
    """Assume that the goal fails, and deny a hypothesis."""
    for fact in hard:
        is_easier = is_transcendental(fact) and not is_transcendental(goal.term)
        yield Move(
            partial(_contrapositive, goal, fact, is_easier), 0 if search.allowance and is_easier else 2, once=NAME
        )


def _edges(goal: Goal, hard: list[Term]) -> Iterator[Move]:
    """Split off the case of equality in a linear bound."""
    for fact, signs in goal.context.facts.items():
        if signs in (sg.NONNEGATIVE, sg.NONPOSITIVE) and fact not in hard and (goal.signs == sg.POSITIVE or hard):
            yield one_step(goal, "split", 2, on=fact, signs=sg.NULL)


def _sides_of(goal: Goal, fact: Term) -> Iterator[Move]:
    """What is not zero is positive or negative."""
    if fact.free & goal.term.free or not goal.term.free:
        yield one_step(goal, "split", int(fact.size > 4), on=fact, signs=sg.POSITIVE)


def _roots_of(goal: Goal, fact: Term) -> Iterator[Move]:
    """An equation holds where a factor vanishes, or where a variable is at a root."""
    where = goal.context
    equations = {other for other, signs in where.facts.items() if not signs & sg.NONZERO}
    for base, power in terms.factors(factored(fact))[1]:
        if power > 0 and terms.primitive(base)[1] not in equations and where.signs(base) & sg.NULL:
            yield one_step(goal, "split", on=base, signs=sg.NULL)
    for x in variables(fact):
        for root in solutions(fact, x):
            if where.signs(x - root) & sg.NULL:
                yield one_step(goal, "split", 1, on=x - root, signs=sg.NULL)


def _subtracted(goal: Goal, fact: Term) -> Iterator[Move]:
    """A multiple of the hypothesis that cancels its hardest part, or all of the term."""
    where, term, signs = goal
    known = where.facts[fact]
    ratios = [factored(term / fact)] if term.size < 60 else []
    hardest = max((atom for atom in terms.atoms(fact) if atom.free), key=lambda atom: (atom.size, atom.key))
    mine, theirs = by_powers(term, hardest), by_powers(fact, hardest)
    ratios += [factored(mine[key] / theirs[key]) for key in theirs if key is not ONE and key in mine]
    sums = [base for base, _ in terms.factors(factored(fact))[1] if base.op == "+"]
    for ratio in dict.fromkeys(ratios):
        if any(
            power < 0 and (base in sums or not where.without([fact]).shows(base, sg.NONZERO))
            for base, power in terms.factors(ratio)[1]
        ):
            continue
        direction = sg.ANY if known == sg.NULL else sg.NONNEGATIVE if known & sg.POSITIVE else sg.NONPOSITIVE
        rest = factored(term - ratio * fact)
        strictly = signs == sg.POSITIVE and not known & sg.NULL and seen(where, rest) != sg.POSITIVE
        if signs != sg.NONZERO and (signs != sg.NULL or known == sg.NULL):
            yield Move(
                partial(_subtract, goal, fact, ratio, direction & (sg.NONZERO if strictly else sg.ANY), rest),
                int(rest is not ZERO),
            )


def _subtract(goal: Goal, fact: Term, ratio: Term, direction: Signs, rest: Term, plan: Plan) -> None:
    known = goal.context.facts[fact]
    of_multiple = sg.of_product(known, direction)
    wanted = sg.NONNEGATIVE if of_multiple == sg.POSITIVE else goal.signs
    part = goal
    if rest is not ZERO or of_multiple != goal.signs:
        part, _ = plan.apply(
            goal, "addition", parts=[ratio * fact, rest], signs=[of_multiple, sg.NULL if rest is ZERO else wanted]
        )
    plan.apply(part, "product", factors=[ratio, fact], signs=[direction, known])


def _contrapositive(goal: Goal, fact: Term, is_easier: bool, plan: Plan) -> None:
    _, denied = plan.apply(goal, "split", on=goal.term, signs=goal.signs)
    left = plan.apply(denied, "contradiction", hypothesis=fact)
    if is_easier:
        plan.easier.update(left)
