"""What holds at all points, as a hypothesis or as a general goal, and its instances at the points in sight."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice, product

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.assignments import Assignment, symbol_of, symbols_in
from lemmata.checks.kernel.context import Context, Fact, Goal, context, goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.mappings import component, sizes_of
from lemmata.checks.kernel.polynomials import expanded, factored
from lemmata.checks.kernel.rules.quantifiers import unknown
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import Rejected, cached
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.functions.known import Known, known
from lemmata.checks.prover.functions.points import PLACE, calls_in, entry_of, is_quantified, new_names, space_of
from lemmata.checks.prover.means.steps import learn
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.solving import grouped, linear_parts, solutions

_MOST_INSTANCES = 130


@dataclass(frozen=True, eq=False)
class Property:
    """Where `guards` hold, `term` has `signs`. Each variable is a real one, or the code of an array."""

    variables: tuple[Term, ...]
    guards: tuple[Fact, ...]
    term: Term
    signs: Signs
    # Gives a goal the instance at some values.
    supply: Callable[[Sequence[Term], Plan, Goal], Goal]

    def at(self, *values: Term) -> Known:
        put = Assignment(assigned(self.variables, values))
        return known(put(self.term), self.signs, partial(self.supply, values), self._guards_at(put, values))

    def _guards_at(self, put: Assignment, values: Sequence[Term]) -> list[Fact]:
        needs = [need for value in values if not value.height for need in defined(context(), value)]
        divisors = [need for need in needs if need.signs == sg.NONZERO and not need.context.facts]
        return [*[(need.term, need.signs) for need in divisors], *[(put(term), signs) for term, signs in self.guards]]

    @property
    def calls(self) -> list[Term]:
        """Those that move with its variables."""
        own = {symbol_of(leaf_of(x)) for x in self.variables}
        return [call for call in calls_in(self.term, *dict(self.guards)) if own & symbols_in(call)]


def leaf_of(variable: Term) -> Term:
    return next(iter(assigned([variable], [variable])))


def assigned(variables: Sequence[Term], values: Sequence[Term]) -> dict[Term, Term]:
    found = {}
    for x, value in zip(variables, values):
        axis = 0
        while x.op == "vector":
            index, axis = terms.variable(f"@{axis}", integer=True), axis + 1
            x, value = component(x, index, x.args[1]), component(value, index, x.args[1])
        found[x] = value
    return found


def derived(
    base: Context, variables: Sequence[Term], guards: Sequence[Fact], term: Term, prove: Callable[[Plan, Goal], object]
) -> Property:
    """That a term is not negative. `prove` is called once, on the general goal, when an instance is first needed."""
    guards = [guard for guard in guards if not base.shows(*guard)]
    general = goal(context([*base.facts.items(), *guards]), term, sg.NONNEGATIVE)

    @cache
    def proof() -> Plan:
        plan = Plan()
        prove(plan, general)
        plan.easier.update(plan.unfolded(general)[1])
        return plan

    def supply(values: Sequence[Term], plan: Plan, target: Goal) -> Goal:
        plan.extend(proof())
        at = {x: value for x, value in assigned(variables, values).items() if value is not x}
        if general == target and not at:
            return target._replace(context=target.context.assume(general.term, general.signs))
        return learn(plan, target, "recall", general=general, at=at)

    return Property(tuple(variables), tuple(guards), term, sg.NONNEGATIVE, supply)


def stated(where: Context) -> list[Property]:
    found = [fact for fact, signs in where.facts.items() if fact.op == "forall" and signs == sg.POSITIVE]
    return [own for hypothesis in found for own in parts_of(hypothesis)]


@cached
def parts_of(hypothesis: Term) -> list[Property]:
    """One for each relation that a hypothesis about all reals asserts."""
    names, variables, guards, body = new_names([hypothesis], "uvw"), list[Term](), list[Fact](), hypothesis
    while True:
        if body.op == "forall":
            variables.append(unknown(next(names), sizes_of(*terms.opened(body))))
            body = terms.body_at(body, variables[-1])
        elif body.op == "cases" and ONE in body.args[1:] and ZERO not in body.args[1:]:
            is_taken = body.args[2] is ONE
            guards.append((body.args[0], body.data[0] if is_taken else sg.other(body.data[0])))
            body = body.args[1 if is_taken else 2]
        else:
            break

    def supply(values: Sequence[Term], plan: Plan, target: Goal) -> Goal:
        put = Assignment(assigned(variables, values))
        for term, signs in guards:
            target = target if target.context.shows(put(term), signs) else plan.have(target, put(term), signs)
        return learn(plan, target, "instantiate", hypothesis=hypothesis, at=list(values))

    facts = [known(*fact) for fact in context([(body, sg.POSITIVE)]).facts.items() if not is_quantified(fact[0])]
    return [Property(tuple(variables), tuple(guards), fact.term, fact.signs, supply) for fact in facts]


def values_for(own: Property, points: Mapping[str, Sequence[Term]], stock: Sequence[Term]) -> list[tuple[Term, ...]]:
    """A variable at which a function is taken goes over that function's points. Another is solved for."""
    options: dict[Term, dict[Term, None]] = {}
    for call in own.calls:
        if call.args[0] in own.variables:
            options.setdefault(call.args[0], {}).update(dict.fromkeys(points.get(call.data[0], ())))
    rows = [dict(zip(options, row)) for row in product(*options.values()) if len(set(row)) == len(row)]
    for x in [x for x in own.variables if x not in options]:
        rows = [row | {x: value} for row in rows for value in dict.fromkeys(_values(own, row, x, points, stock))]
    return [tuple(row[x] for x in own.variables) for row in islice(rows, _MOST_INSTANCES)]


def _values(
    own: Property, row: Mapping[Term, Term], x: Term, points: Mapping[str, Sequence[Term]], stock: Sequence[Term]
) -> Iterator[Term]:
    calls = [call for call in own.calls if symbol_of(leaf_of(x)) in symbols_in(call)]
    if not calls:
        ends = [parts for term, _ in own.guards if x.op == "real" and (parts := linear_parts(term, x))]
        put = Assignment(assigned(list(row), list(row.values())))
        yield from [put(-rest / rate) for rate, rest in ends]
        # An end may be open.
        near = [point for own_points in points.values() for point in own_points[:1] if point.op != "vector"]
        yield from [(put(-rest / rate) + point) / 2 for rate, rest in ends for point in near]
        if x.op == "real" and not own.term.height:
            yield from map(put, _turning_points(own.term, x))
        yield from [value for value in stock if space_of(value) == space_of(x)]
    others = {symbol_of(leaf_of(y)) for y in own.variables if y is not x and y not in row}
    for call in [call for call in calls if not others & symbols_in(call)]:
        # The variable gets a name that no value has.
        hidden = unknown("%solved", [x.args[1]] if x.op == "vector" else [])
        pattern = Assignment(assigned([*row, x], [*row.values(), hidden]))(call.args[0])
        for point in [point for point in points.get(call.data[0], ()) if point not in row.values()]:
            yield from _solved(pattern, point, hidden)


def _turning_points(term: Term, x: Term) -> list[Term]:
    """Where a condition on numbers is tightest, or is an equation."""
    with suppress(Rejected):
        return [*solutions(derivative(term, x), x), *solutions(term, x)]
    return []


def _solved(pattern: Term, point: Term, x: Term) -> Iterator[Term]:
    space = space_of(point)
    gap = entry_of(pattern, space) - entry_of(point, space)
    parts = linear_parts(expanded(gap), entry_of(x, space_of(x)))
    if not parts or factored(parts[0]) is ZERO:
        return
    if x.op == "vector":
        yield terms.binder("vector", PLACE, ONE, x.args[1], expanded(-parts[1] / parts[0]))
        return
    # A number must suit every entry, so any one part that moves with the place settles it.
    rates, rests = [grouped(expanded(part), lambda base: PLACE in base.free) for part in parts]
    key = next(iter(rates))
    value = factored(-rests.get(key, ZERO) / rates[key])
    if value is not terms.UNDEFINED and factored(parts[0] * value + parts[1]) is ZERO:
        yield value
