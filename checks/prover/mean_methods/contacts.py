"""Bound one mean of a function of one variable by others, through a curve that touches it where an extreme law sits.

Such a law sits at the ends of the range, at jumps, and at points of tangency.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations, product
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal, context
from lemmata.checks.kernel.limits import limit
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.support import Rejected, cached, require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.means.multipliers import Setting, bars, setting, solved, working_value
from lemmata.checks.prover.means.numbers import seems_true
from lemmata.checks.prover.means.parts import closed, in_order, marked, moving, put_outside, roots, slope
from lemmata.checks.prover.means.products import exponent_of
from lemmata.checks.prover.means.ranges import ends_of
from lemmata.checks.prover.means.steps import averaged, bounding, where_defined
from lemmata.checks.prover.plans import Move, Plan, Progress

NAME, RANK = "extreme laws", 50
_TANGENCY = terms.variable("%tangency")
_MOST_MOMENTS = 2


class _Problem(NamedTuple):
    """`body` is to lie below (side 1) or above (side −1) a combination of 1 and `basis`, whose means are `values`."""

    where: Context
    known: Term
    x: Term
    body: Term
    side: int
    basis: tuple[Term, ...]
    values: tuple[Term, ...]


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    for known in bars(goal) if goal.signs in (sg.NONNEGATIVE, sg.POSITIVE) else ():
        start = Plan()
        found = setting(start, goal, known, search.solves_at_once)
        where = found.goal.context
        for target in in_order(part for part in found.own if part.op == "mean")[::-1][:2]:
            unknowns = moving(where, target.args[1], known)
            rivals = [
                mean for mean in in_order([*found.own, *found.others]) if mean.op == "mean" and mean is not target
            ]
            rivals = [mean for mean in rivals if moving(where, mean.args[1], known) == unknowns]
            if len(unknowns) != 1 or target.args[1] is unknowns[0]:
                continue
            sides = [side for side in (1, -1) if seems_true(found.goal._replace(term=slope(goal.term, target) * -side))]
            for side, moments in product(sides, _subsets(rivals)):
                values = [mean if mean in found.own else working_value(where, mean) for mean in moments]
                basis = tuple(mean.args[1] for mean in moments)
                problem = _Problem(where, known, unknowns[0], target.args[1], side, basis, tuple(values))
                for weights in _curves(problem):
                    yield Move(partial(_bound, start, found, target, problem, weights))


def _subsets(rivals: list[Term]) -> Iterator[tuple[Term, ...]]:
    for count in range(_MOST_MOMENTS, 0, -1):
        yield from combinations(rivals[:4], count)


def _bound(start: Plan, found: Setting, target: Term, problem: _Problem, weights: tuple[Term, ...], plan: Plan) -> None:
    known, side, (constant, *rest) = found.known, problem.side, weights
    bound = factored(constant + terms.added(weight * value for weight, value in zip(rest, problem.values)))
    form = (
        constant
        + terms.added(weight * marked(body) for weight, body in zip(rest, problem.basis))
        - marked(problem.body)
    ) * side
    plan.extend(start)
    goal = where_defined(plan, found.goal, *weights, bound)
    gap, left = bounding(plan, goal, target, bound, side)
    slack = [
        w * (value - closed(marked(body), known)) * side for w, value, body in zip(rest, problem.values, problem.basis)
    ]
    if slack := [part for part in slack if part is not ZERO]:
        gap = plan.apply(
            gap, "addition", parts=[closed(form, known), *slack], signs=[sg.NONNEGATIVE] * (len(slack) + 1)
        )[0]
    require(seems_true(averaged(plan, gap, known, form)) and seems_true(left), "the curve crosses, or is too far")
    _by_a_tangent(plan, left, -slope(goal.term, target) * side, bound)


def _by_a_tangent(plan: Plan, left: Goal, weight: Term, bound: Term) -> None:
    """If what is left is bound ≤ exp(u), then bound ≤ 1 + u is often true too, and much easier."""
    scale, exponent = exponent_of(weight)
    tangent, u = terms.exp(-exponent) - 1 + exponent, terms.variable("u")
    simpler = left._replace(term=factored(ONE - exponent - bound))
    if exponent is not ZERO and factored(left.term - scale + weight * bound) is ZERO and seems_true(simpler):
        parts = [weight * tangent, weight * simpler.term]
        pieces = plan.apply(left, "addition", parts=parts, signs=[sg.NONNEGATIVE, left.signs])
        first, _ = [
            plan.apply(piece, "product", factors=[weight, own], signs=[sg.POSITIVE, piece.signs])[1]
            for piece, own in zip(pieces, (tangent, simpler.term))
        ]
        plan.generalise(first, Goal(context(), terms.exp(u) - 1 - u, sg.NONNEGATIVE), {u: -exponent})


@cached
def _curves(problem: _Problem) -> list[tuple[Term, ...]]:
    """The weights of 1 and of the basis. A contact is a point and the branch of the body that is met there."""
    where, known, x, body, _, basis, values = problem
    branches = _branches(body, x)
    corners = [root for term in (body, *basis) for test in _tests(term) for root in roots(test, x)]
    points = list(dict.fromkeys([*[end for end, _ in ends_of(where, x, known)], *corners]))
    contacts = [(point, branch) for point in points for branch in _met(problem, point, branches, point in corners)]
    centres = [*[value for own, value in zip(basis, values) if own is x], ZERO]
    patterns = [(chosen, None) for chosen in combinations(contacts, len(basis) + 1)]
    for place in dict.fromkeys([_TANGENCY, *centres]):
        patterns += product(combinations(contacts, len(basis) - 1), [(place, branch) for branch in branches])  # type: ignore[arg-type]
    found: dict[tuple[Term, ...], None] = {}
    for chosen, tangency in patterns:
        with suppress(Rejected):
            found |= dict.fromkeys(_through(problem, chosen, tangency))
    return sorted(found, key=lambda weights: sum(weight.size for weight in weights))


def _value(problem: _Problem, function: Term, point: Term) -> Term:
    """At an open end, its limit from above."""
    value = put_outside(function, {problem.x: point})
    if value is terms.UNDEFINED:
        with suppress(Rejected):
            value = limit(problem.where, put_outside(function, {problem.x: _TANGENCY}), _TANGENCY, point, True)
    return simplified(problem.where, value)


def _met(problem: _Problem, point: Term, branches: list[Term], is_corner: bool) -> list[Term]:
    if is_corner and terms.is_truth(problem.body):
        return [ONE if problem.side > 0 else ZERO]
    value = _value(problem, problem.body, point)
    return branches if any(part.op == "cases" for part in terms.subterms(value)) or is_corner else [value]


def _through(
    problem: _Problem, contacts: tuple[tuple[Term, Term], ...], tangency: tuple[Term, Term] | None
) -> Iterator[tuple[Term, ...]]:
    def row(point: Term, *functions: Term) -> list[Term]:
        return [_value(problem, own, point) for own in functions]

    rows = [row(point, ONE, *problem.basis, branch) for point, branch in contacts]
    places = [] if tangency is None else _places(problem, rows) if tangency[0] is _TANGENCY else [tangency[0]]
    for place in places if tangency else [ZERO]:
        functions = (ONE, *problem.basis, tangency[1]) if tangency else ()
        touching = (
            [row(place, *functions), row(place, *[slope(own, problem.x) for own in functions])] if tangency else []
        )
        if (weights := solved(problem.where, [*rows, *touching], exactly=True)) and any(
            w is not ZERO for w in weights[1:]
        ):
            yield tuple(weights)


def _places(problem: _Problem, rows: list[list[Term]]) -> list[Term]:
    """Where one more point must lie, for a law on it and on the contacts to have the right means."""
    there = [put_outside(own, {problem.x: _TANGENCY}) - value for own, value in zip(problem.basis, problem.values)]
    if not rows:
        return roots(there[0], _TANGENCY)
    first, second = [entry - value for entry, value in zip(rows[0][1:], problem.values)]
    return roots(there[0] * second - there[1] * first, _TANGENCY)


def _branches(term: Term, x: Term) -> list[Term]:
    """What it is where none of its conditions changes."""
    case = next(
        (part for part in reversed(terms.subterms(term)) if part.op == "cases" and x in terms.subterms(part.args[0])),
        None,
    )
    if case is None:
        return [term]
    found = [own for branch in case.args[1:] for own in _branches(put_outside(term, {case: branch}), x)]
    return list(dict.fromkeys(found))[:4]


def _tests(term: Term) -> list[Term]:
    cases = [part for part in terms.subterms(term) if part.op == "cases"]
    plain = [part for case in cases for part in _without_cases(case.args[0])]
    return list(dict.fromkeys(plain))


def _without_cases(test: Term) -> list[Term]:
    case = next((part for part in terms.subterms(test) if part.op == "cases"), None)
    return (
        [test] if case is None else [own for b in case.args[1:] for own in _without_cases(put_outside(test, {case: b}))]
    )
