"""Inequalities between sums, term by term: take a tangent plane, and add multiples of the constraints."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import Rejected, require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.multipliers import Multipliers, Tangent, inner_totals, laws_for, multipliers_for, tangent_of
from lemmata.checks.prover.naming import with_names
from lemmata.checks.prover.plans import Move, Plan, Progress, one_step
from lemmata.checks.prover.sampling import plausible, side
from lemmata.checks.prover.solving import linear_parts, solutions
from lemmata.checks.prover.sums import by_terms, everything_in, generic, may_coincide, span_of, subscripts, totals

NAME, RANK = "term by term", 25


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    for fact, known in where.facts.items() if term.op == "number" else ():
        if totals(fact) and (known != sg.NULL or not terms.summands(fact)[0]):
            yield one_step(goal, "contradiction", 1, hypothesis=fact)
    if not totals(term) or any(part.op in ("cases", "infimum") for part in terms.subterms(term)):
        return
    for direction in (sg.POSITIVE, sg.NEGATIVE) if signs == sg.NONZERO else ():
        yield Move(partial(Plan.have, goal=goal, term=term, signs=direction), 1)
    if signs in (sg.POSITIVE, sg.NONNEGATIVE):
        yield from _of_an_inequality(goal, search)


def _of_an_inequality(goal: Goal, search: Progress) -> Iterator[Move]:
    """`curved` are the sums in which the term is not linear. Their signs come first, and then the tangents."""
    where, term, _ = goal
    curved = [total for total in totals(term) if not (parts := linear_parts(term, total)) or totals(parts[0])]
    wanted = [(total, sg.NONNEGATIVE) for total in curved] + [(total, sg.POSITIVE) for total in inner_totals(goal)]
    for total, sign in wanted:
        if not where.shows(total, sign) and plausible(useful := Goal(where, total, sign)) and search.solves(useful):
            yield Move(partial(Plan.have, goal=goal, term=total, signs=sign), final=True)
    # Inside one term-by-term argument, another is a long shot; so is one where a term involves the sum so far.
    cost = int(any(index.op == "integer" for index in subscripts([term])) or any(map(_is_running, totals(term))))
    # With single entries in the goal, the few terms that matter can only be taken from a linear form.
    if not (curved and any(index.op == "argmax" for index in subscripts([term]))):
        yield from _tangents(goal, cost)
        for centre in (ONE, ZERO) if curved else ():
            yield from _after(partial(_flattened, goal, curved, centre), cost)
    if curved:
        yield from _for_one_sum(goal, cost)


def _for_one_sum(goal: Goal, cost: int) -> Iterator[Move]:
    """Solve the goal for a sum, the longest first, and take the tangents of that bound."""
    term = goal.term
    for total in sorted(totals(term), key=lambda total: -total.size):
        for root in solutions(term, total):
            named, values = with_names(goal)
            margin = terms.substitute(total - root, {value: name for name, value in values.items()})
            if direction := side(named.context, named.term * margin):
                yield from _after(partial(_solved_for, goal, (total - root) * direction), cost)
                break


def _is_running(total: Term) -> bool:
    index, body = terms.opened(total)
    return any(index in inner.args[1].free for inner in totals(body))


def _after(prepare: Callable[[Plan], Goal], cost: int) -> Iterator[Move]:
    """The tangents of the goal that some first steps lead to."""
    with suppress(Rejected):
        for move in _tangents(prepare(Plan()), cost):
            yield Move(lambda plan, move=move: (prepare(plan), move.build(plan)), move.cost)  # type: ignore[misc]


def _flattened(goal: Goal, curved: list[Term], centre: Term, plan: Plan) -> Goal:
    """A term that is convex in its sums is at least its tangent at a fixed point, as in −log S ≥ 1 − S."""
    names = {total: terms.variable(f"%{place}") for place, total in enumerate(curved)}
    named, there = terms.substitute(goal.term, names), dict.fromkeys(names.values(), centre)
    slopes = [terms.substitute(derivative(named, name), there) * (total - centre) for total, name in names.items()]
    tangent = terms.added([terms.substitute(named, there), *slopes])
    require(tangent is not terms.UNDEFINED and totals(tangent), "there is no tangent there")
    flat, excess = plan.apply(
        goal, "addition", parts=[tangent, goal.term - tangent], signs=[goal.signs, sg.NONNEGATIVE]
    )
    require(plausible(plan.generalise(excess, *with_names(excess))), "the term is not convex")
    return flat


def _where_defined(plan: Plan, goal: Goal, parts: Iterable[Term]) -> Goal:
    """Split off the cases in which a sum that is divided by is zero."""
    for part in parts:
        for needed in defined(goal.context, part):
            for base, _ in terms.factors(needed.term)[1] if not needed.signs & sg.NULL else ():
                if goal.context.signs(base) in (sg.NONNEGATIVE, sg.NONPOSITIVE):
                    goal, edge = plan.apply(goal, "split", on=base, signs=sg.NONZERO)
                    plan.easier.add(edge)
    return goal


def _solved_for(goal: Goal, margin: Term, plan: Plan) -> Goal:
    """Show the bound on one sum that the goal comes to."""
    goal = _where_defined(plan, goal, [margin])
    require(not goal.context.shows(margin, goal.signs), "that is known")
    fact, rest = plan.apply(goal, "have", term=margin, signs=goal.signs)
    plan.easier.add(plan.generalise(rest, *with_names(rest)))
    return plan.rewrite(fact, simplified(fact.context, fact.term))


def _tangents(goal: Goal, cost: int) -> Iterator[Move]:
    tangent = tangent_of(goal)
    laws, (low, high) = laws_for(goal, tangent), tangent.span
    for multipliers in multipliers_for(goal, tangent, laws, tangent.height):
        yield Move(partial(_term_by_term, goal, tangent, multipliers, goal.signs, ()), cost)
    # Otherwise a few terms carry the bound, and the rest are only not negative.
    places = [index for index in subscripts([goal.term]) if index.op != "argmax" or span_of(index) == tangent.span]
    if not places and goal.signs == sg.POSITIVE:
        _, i = generic(goal, tangent.span)
        places = [terms.binder("argmax", i, low, high, law.body(i)) for law in laws[:1] if law.total] or [low]
    if len(places) == 2 and may_coincide(goal.context, *places):
        yield one_step(goal, "split", on=places[0] - places[1], signs=sg.NULL)
    elif 0 < len(places) < 3:
        for multipliers in multipliers_for(goal, tangent, laws, ZERO):
            yield Move(partial(_term_by_term, goal, tangent, multipliers, sg.NONNEGATIVE, places), cost)


def _term_by_term(
    goal: Goal, tangent: Tangent, multipliers: Multipliers, signs: Signs, apart: Sequence[Term], plan: Plan
) -> None:
    goal = _where_defined(plan, goal, [*tangent.weights.values(), *multipliers.values()])
    each = by_terms(plan, goal, tangent.weights, multipliers, signs, apart)
    (index,) = each.context.free - goal.context.free - goal.term.free
    # Unless more is to be learnt about it, a term must hold whatever the sums' values are.
    if not any(part.op == "argmax" or (part.op == "total" and index in part.free) for part in everything_in(each.term)):
        require(plausible(with_names(each)[0]), "a term is negative")
