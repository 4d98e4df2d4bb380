"""Inequalities between sums, term by term: take a tangent plane, and add multiples of the constraints."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import permutations

from flint import fmpq

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.normal import normal, simplified
from lemmata.checks.kernel.polynomials import expanded, factored
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import Rejected, require
from lemmata.checks.kernel.terms import HALF, ONE, ZERO, Term
from lemmata.checks.prover.naming import with_names
from lemmata.checks.prover.plans import Move, Plan, Progress, one_step
from lemmata.checks.prover.sampling import plausible, side
from lemmata.checks.prover.solving import grouped, linear_parts, solutions
from lemmata.checks.prover.sums import (
    Constraint,
    arrays,
    by_terms,
    constraints,
    everything_in,
    generic,
    interior,
    rational_bounds,
    subscripts,
    totals,
)

NAME, RANK = "term by term", 24
_SHARES = (fmpq(1), fmpq(0), HALF, fmpq(1, 3), fmpq(2, 3))


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    own = totals(term)
    for fact in where.facts if term.op == "number" else ():
        if totals(fact) and (where.facts[fact] != sg.NULL or not terms.summands(fact)[0]):
            yield one_step(goal, "contradiction", 1, hypothesis=fact)
    if not own or any(part.op in ("cases", "infimum") for part in terms.subterms(term)):
        return
    if signs == sg.NONZERO:
        for direction in (sg.POSITIVE, sg.NEGATIVE):
            yield Move(partial(Plan.have, goal=goal, term=term, signs=direction), 1)
    if signs not in (sg.POSITIVE, sg.NONNEGATIVE):
        return
    for total in own:
        if total is not term and where.signs(total) & sg.NONZERO == sg.NONZERO and _seems_nonnegative(goal, total):
            fact = Goal(where, total, sg.NONNEGATIVE)
            if search.solves(fact):
                yield Move(partial(Plan.have, goal=goal, term=total, signs=sg.NONNEGATIVE), final=True)
    for total in _inner_totals(goal):
        if where.signs(total) == sg.NONNEGATIVE and plausible(fact := Goal(where, total, sg.POSITIVE)):
            if search.solves(fact):
                yield Move(partial(Plan.have, goal=goal, term=total, signs=sg.POSITIVE), final=True)
    # Inside one term-by-term argument, another is a long shot; so is one where a term involves the sum so far.
    cost = int(any(index.op == "integer" for index in subscripts([term])) or any(map(_is_running, own)))
    curved = [total for total in own if not (parts := linear_parts(term, total)) or totals(parts[0])]
    # With single entries in the goal, the few terms that matter can only be taken from a linear form.
    if not (curved and any(index.op == "argmax" for index in subscripts([term]))):
        yield from _tangents(goal, cost)
        for centre in (ONE, ZERO) if curved else ():
            yield from _after(partial(_flattened, goal, curved, centre), cost)
    for total in sorted(own, key=lambda total: -total.size) if curved else ():
        for root in solutions(term, total):
            named, values = with_names(goal)
            margin = terms.substitute(total - root, {value: name for name, value in values.items()})
            if direction := side(named.context, named.term * margin):
                yield from _after(partial(_solved_for, goal, (total - root) * direction), cost)
                break


def _inner_totals(goal: Goal) -> list[Term]:
    """Those that stand inside another sum and are the same at each of its indices."""
    inside = [part for total in totals(goal.term) for part in totals(terms.opened(total)[1]) if part.free <= total.free]
    return list(dict.fromkeys(inside))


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


def _seems_nonnegative(goal: Goal, total: Term) -> bool:
    """Only sums under a root or a logarithm, or in a product with other sums, need a sign."""
    parts = linear_parts(goal.term, total)
    return not parts or bool(totals(parts[0]))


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
    where, term, signs = goal
    require(totals(term) and not any(part.op == "cases" for part in terms.subterms(term)), "there is no tangent")
    span = max(totals(term), key=lambda total: total.size).args[:2]
    own = [total for total in totals(term) if total.args[:2] == span]
    names = {total: terms.variable(f"%{place}") for place, total in enumerate(own)}
    back, named = {name: total for total, name in names.items()}, terms.substitute(term, names)
    weights = {total: terms.substitute(factored(derivative(named, name)), back) for total, name in names.items()}
    height = normal(where, term - terms.added(total * weight for total, weight in weights.items()))
    laws = [law for law in constraints(where, span, arrays(term)) if where.shows(law.value, sg.POSITIVE)]
    inner, i = generic(goal, span)
    # Any positive sum can serve as a law, once it is divided by itself.
    masses = [*[total for total in own if "entry" in terms.body_at(total, i).op], *_inner_totals(goal)]
    laws += [
        Constraint(total, total)
        for total in dict.fromkeys(masses)
        if total.args[:2] == span
        and where.shows(total, sg.POSITIVE)
        and inner.shows(terms.body_at(total, i), sg.NONNEGATIVE)
    ]
    body = interior(inner, terms.added(weight * terms.body_at(total, i) for total, weight in weights.items()), i)
    shifts = _shifts(inner, body, i, laws)
    options: list[dict[Constraint, Term]] = [{law: height / law.value} for law in laws] or [{}]
    for first, second, shift, fixed in shifts:
        for share in _SHARES[: 1 if fixed or height is ZERO else None]:
            amount = height - shift if fixed else shift + height * share
            options.append({first: amount / first.value, second: (height - amount) / second.value})
    for multipliers in options:
        for each in (signs,) if height is not ZERO or signs != sg.POSITIVE else (sg.POSITIVE,):
            yield Move(partial(_term_by_term, goal, weights, multipliers, each, ()), cost)
    # Otherwise a few terms carry the bound, and the rest are only not negative.
    places = [index for index in subscripts([term]) if index.op != "argmax" or index.args[:2] == span]
    if not places and signs == sg.POSITIVE:
        places = [terms.binder("argmax", i, *span, law.body(i)) for law in laws[:1] if law.total] or [span[0]]
    if len(places) == 2 and where.signs(places[0] - places[1]) not in (sg.NULL, sg.NONZERO, sg.POSITIVE, sg.NEGATIVE):
        yield one_step(goal, "split", on=places[0] - places[1], signs=sg.NULL)
    elif 0 < len(places) < 3:
        for multipliers in [
            {},
            *[{a: shift / a.value, b: -shift / b.value} for a, b, shift, fixed in shifts if not fixed],
        ]:
            yield Move(partial(_term_by_term, goal, weights, multipliers, sg.NONNEGATIVE, places), cost)


def _shifts(
    inner: Context, body: Term, i: Term, laws: list[Constraint]
) -> list[tuple[Constraint, Constraint, Term, bool]]:
    """Multiples of (first law − second law) to add. A fixed one is instead all that the second law gets."""
    found = []
    smooth = terms.substitute(
        body, {part: (part.args[1] + part.args[2]) / 2 for part in terms.subterms(body) if part.op == "cases"}
    )
    for first, second in permutations(laws, 2):
        entry, other = first.body(i), second.body(i) / second.value
        if "entry" not in entry.op:
            continue
        x = terms.variable("%x")
        with suppress(Rejected):
            rate = terms.substitute(derivative(terms.substitute(smooth, {entry: x}), x), {x: other * first.value})
            rate = normal(inner.assume(other, sg.POSITIVE), rate * first.value)
            # A slope that varies with another bounded entry is met halfway.
            bounded = [own for own in terms.atoms(rate) if "entry" in own.op and inner.box[own].bounded]
            rate = terms.substitute(rate, {own: sum(rational_bounds(inner, own), ZERO) / 2 for own in bounded})
            if laws.index(first) < laws.index(second):
                found.append(
                    (first, second, -rate if i not in rate.free and rate is not terms.UNDEFINED else ZERO, False)
                )
        plain = grouped(expanded(body), lambda base: i in base.free).get(second.body(i))
        if plain is not None:
            found.append((first, second, -plain * second.value, True))
    return found


def _term_by_term(
    goal: Goal,
    weights: Mapping[Term, Term],
    multipliers: Mapping[Constraint, Term],
    signs: Signs,
    apart: Sequence[Term],
    plan: Plan,
) -> None:
    goal = _where_defined(plan, goal, [*weights.values(), *multipliers.values()])
    multipliers = {
        law: factored(multiplier) for law, multiplier in multipliers.items() if factored(multiplier) is not ZERO
    }
    each = by_terms(plan, goal, weights, multipliers, signs, apart)
    (index,) = each.context.free - goal.context.free - goal.term.free
    needs_more = any(
        part.op == "argmax" or (part.op == "total" and index in part.free) for part in everything_in(each.term)
    )
    if not needs_more:
        general, values = with_names(each)
        require(plausible(general), "a term is negative")
