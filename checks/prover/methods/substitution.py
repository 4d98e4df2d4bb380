"""Change a variable, so that there are fewer of them, or fewer functions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations

from flint import fmpq

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Fact, Goal, context
from lemmata.checks.kernel.definedness import defined, own_conditions
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.functions import FUNCTIONS
from lemmata.checks.kernel.normal import normal, simplified
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import Rejected, cached, require
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.forms import Form, brought_into, core, off_the_boundary
from lemmata.checks.prover.plans import Move, Plan, Progress, new_variable, variables
from lemmata.checks.prover.relevance import without_known_factors
from lemmata.checks.prover.sampling import Points, batches, is_smooth_goal, plausible, side
from lemmata.checks.prover.solving import linear_parts, solutions, without_variable
from lemmata.checks.prover.sums import has_cases

NAME, RANK = "substitution", 38


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, _ = goal
    if not is_smooth_goal(goal._replace(signs=sg.POSITIVE)) or not term.free:
        return
    parts = [part for part in terms.subterms(term) if part.free]
    for atom in parts:
        if atom.op.startswith("lambertw"):
            yield from _changes(goal, atom, 0, lambda new: not any(part.op == atom.op for part in terms.subterms(new)))  # noqa: B023
    if len(term.free) > 1:
        main = core(where, term)
        for inner in _combinations(goal, parts):
            if _is_function_of(where, main if main.free else term, inner):
                yield from _changes(goal, inner, 0, lambda new: True)
    if not search.allowance:
        return
    yield Move(partial(_name_all, goal), 1)
    linear = [part.args[0] for part in parts if part.op in FUNCTIONS and len(part.free) > 1]
    for inner in dict.fromkeys(terms.primitive(argument - terms.summands(argument)[0])[1] for argument in linear):
        if inner.op == "+":
            yield from _changes(goal, inner, 1, lambda new: _entangled(new) < _entangled(term))
    roots = {base ** fmpq(1, power.q) for base, power in _roots(parts)}
    atoms = [atom for atom in parts if atom.op in ("exp", "log")]
    for inner in sorted([*roots, *atoms], key=lambda part: (-part.size, part.key))[:4]:
        yield from _changes(
            goal, inner, 1 if len(term.free) > 1 else 2, lambda new: _irrational(new) < _irrational(term)
        )


def _name_all(goal: Goal, plan: Plan) -> None:
    """Some goals hold whatever the values of their roots and functions, as sums of squares do."""
    names: dict[Term, Term] = {}

    def named(part: Term) -> Term:
        names.setdefault(part, new_variable(goal, "v", tuple(names.values())))
        return names[part]

    def visit(part: Term) -> Term:
        if part.op == "*":
            pairs = zip(part.args, part.data)
            return terms.multiplied(visit(b) ** r if r.q == 1 else named(b ** fmpq(1, r.q)) ** r.p for b, r in pairs)
        if part.op == "+":
            return terms.rebuilt(part, list(map(visit, part.args)))
        return named(part) if part.args and part.free else part

    term = visit(goal.term)
    require(names, "there is nothing to name")
    where = context([*goal.context.facts.items(), *[(name, goal.context.signs(part)) for part, name in names.items()]])
    plan.generalise(goal, Goal(where, term, goal.signs), {name: part for part, name in names.items()})


def _entangled(term: Term) -> int:
    """How many functions depend on the variable that the fewest do."""
    functions = [part for part in terms.subterms(term) if part.op in FUNCTIONS]
    return min((sum(x in part.free for part in functions) for x in term.free), default=0)


def _roots(parts: list[Term]) -> list[tuple[Term, fmpq]]:
    """The bases that hold a variable and have a fractional power, with that power."""
    powers = [pair for part in parts if part.op == "*" for pair in zip(part.args, part.data)]
    return [(base, power) for base, power in powers if base.free and power.q > 1]


def _irrational(term: Term) -> int:
    parts = [part for part in terms.subterms(term) if part.free]
    roots = {base for base, _ in _roots(parts) if base.op != "exp"}
    return len(roots) + 2 * sum(part.op in FUNCTIONS for part in parts)


def _combinations(goal: Goal, parts: list[Term]) -> list[Term]:
    candidates = [part.args[0] for part in parts if part.op in FUNCTIONS and len(part.free) > 1]
    for x, y in combinations(variables(goal.term), 2):
        candidates += [x / y, y / x, x * y, x - y, x + y]
    return [
        inner
        for inner in dict.fromkeys(candidates)
        if all(need.is_evident or plausible(need) for need in defined(goal.context, inner))
    ]


@cached
def _is_function_of(where: Context, term: Term, inner: Term) -> bool:
    """Whether moving two variables so as to keep `inner` fixed only rescales the term, at one point and another."""
    x, y = variables(inner)[:2]
    try:
        along = derivative(inner, y) * derivative(term, x) - derivative(inner, x) * derivative(term, y)
    except Rejected:
        return False
    points = next(batches(where, term.free))
    ratios = [a / b for a, b in zip(points[along], points[term])]
    if len(inner.args) == 2 and inner.op == "*":  # Euler's relation, for a homogeneous term.
        ratios = [ratio / scale for ratio, scale in zip(ratios, points[inner / (x * y)])]
    ratios = [ratio for ratio in ratios if ratio.rad() < 1e-20]
    return len(ratios) > 2 and all(ratio.overlaps(ratios[0]) for ratio in ratios)


def _changes(goal: Goal, inner: Term, cost: int, is_better: Callable[[Term], bool]) -> Iterator[Move]:
    y = new_variable(goal, "u")
    for x in variables(inner):
        for inverse in solutions(inner - y, x):
            points = next(batches(goal.context, goal.term.free))
            back = Points({**points.columns, y: points[inner]}, points.count)[inverse - x]
            if not any(value > 0 or value < 0 for value in back) and any(value.is_finite() for value in back):
                yield Move(partial(_change, goal, x, inverse, y, inner, is_better), cost)
                return


def _change(
    goal: Goal, x: Term, inverse: Term, y: Term, inner: Term, is_better: Callable[[Term], bool], plan: Plan
) -> None:
    for operand, signs in (needed for part in terms.subterms(inverse) for needed in own_conditions(part)):
        goal = goal if signs & sg.NULL else off_the_boundary(plan, goal, terms.substitute(operand, {y: inner}))
    old = goal.context
    where = without_variable(old, x).assume(y, old.signs(inner))
    where = context([*where.facts.items(), *[(z, old.signs(z)) for z in variables(inverse) if z is not y]])
    if inner.op.startswith("lambertw"):
        where = where.assume(y + 1, old.signs(inner + 1))
    for fact, signs in sorted(old.facts.items(), key=lambda pair: pair[0].size):
        if x in fact.free:
            where = where.assume(*_as_bound(where, terms.substitute(fact, {x: inverse, inner: y}), signs, y))
    term = simplified(where, terms.substitute(goal.term, {x: inverse, inner: y}))
    require(is_better(factored(term)), "nothing is gained")
    general = plan.generalise(goal, Goal(where, term, goal.signs), {y: inner})
    # What is left out is constant along the new coordinate lines, and positive.
    main = core(where, term)
    if main.free and main.free < term.free and goal.signs != sg.NULL:
        brought_into(plan, general, Form(main, factored(term) / main))


def _as_bound(where: Context, fact: Term, signs: Signs, y: Term) -> Fact:
    """The hypothesis as a bound on y, if it plainly is one."""
    fact = without_known_factors(where, normal(where, fact))
    if y in fact.free and not linear_parts(fact, y) and not has_cases(fact):
        for root in solutions(fact, y):
            if direction := side(where, fact * (y - root)):
                return (y - root) * direction, signs
    return fact, signs
