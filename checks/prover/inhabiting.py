"""Exact points that may lie in a claim's domain."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice, product
from typing import Any, NamedTuple

from flint import arb, fmpq

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context, context
from lemmata.checks.kernel.laws import FiniteSpace, Law
from lemmata.checks.kernel.learning.obligations import ProblemObligations
from lemmata.checks.kernel.obligations import Obligations, at_point
from lemmata.checks.kernel.reading import Reader
from lemmata.checks.kernel.support import Rejected, require
from lemmata.checks.kernel.terms import Term
from lemmata.checks.kernel.vectors import Tensor, Vector, scalar
from lemmata.checks.prover.contact import simple_between
from lemmata.checks.prover.functions.sketches import sketches
from lemmata.checks.prover.sampling import batches, is_sampled
from lemmata.checks.prover.small_cases import with_plain_subscripts
from lemmata.checks.prover.small_problems import small_problems
from lemmata.checks.prover.solving import solutions
from lemmata.checks.prover.sums import everything_in, subscripts
from lemmata.numerics.core.statement import elaborator
from lemmata.numerics.formulas.parse import parse_formula

_MOST_SHAPES, _MOST_POINTS = 12, 4
# More independent coins than this make too many outcomes.
_MOST_COINS = 4


class Inhabitant(NamedTuple):
    """Values for the variables. Without a law, the random ones are constant."""

    point: Mapping[Term, Term]
    law: Law = ()


def candidate_points(obligations: Obligations, witnesses: Iterable[Mapping[str, Any] | None]) -> Iterator[Inhabitant]:
    """Simple laws come before those of witnesses, which may be long."""
    if isinstance(obligations, ProblemObligations):
        yield from _with_problems(obligations)
        return
    is_random = any(variable.is_random for variable in obligations.statement.declared)
    guessed = _guessed(obligations, is_random)
    bounds_every_tail = any(fact.op == "forall" and fact.uses_law for fact in obligations.hypotheses)
    for found in islice(guessed, 3 * _MOST_POINTS * is_random):
        if bounds_every_tail and found.law:
            yield found._replace(law=[(terms.ONE, dict.fromkeys(found.law[0][1], terms.ZERO))])
        yield found
    for table in filter(None, witnesses):
        with suppress(Rejected):
            yield _read(obligations, table)
    yield from guessed


def _guessed(obligations: Obligations, is_random: bool) -> Iterator[Inhabitant]:
    sizes = [scalar(obligations.variables[size.name]).finite for size in obligations.statement.sizes]
    # An entry must have its place before it can have a value.
    parts = [part for fact in obligations.hypotheses if not fact.uses_law for part in everything_in(fact)]
    declared = [x.finite for x in obligations.variables.values() if not isinstance(x, Vector)]
    sizes += [index for index in subscripts(parts) if index in declared and index not in sizes]
    starts = [obligations.domain.box[size].low.max(arb(1)).ceil().unique_fmpz() or 1 for size in sizes]
    for steps in islice(sorted(product(range(3), repeat=min(len(sizes), 6)), key=sum), _MOST_SHAPES):
        shape = {
            size: terms.number(start + step) for size, start, step in zip(sizes, starts, (*steps, *[0] * len(sizes)))
        }
        fixed = partial(terms.substitute, values=shape | obligations.fixed_sizes)
        with suppress(Rejected):
            if not is_random:
                for sketch in sketches(obligations, fixed):
                    for point in islice(_solutions(sketch.hypotheses), sketch.most_points):
                        yield Inhabitant(sketch.completed(shape | point))
                continue
            leaves = [leaf for x in obligations.variables.values() for leaf in _entries(x, fixed) if leaf.is_random]
            for (weights, sides), sketch in product(_tosses(leaves), sketches(obligations, fixed)):
                with suppress(Rejected):
                    for fixed_values, law in islice(
                        _laws(sketch.hypotheses, fixed, weights, sides), sketch.most_points
                    ):
                        yield Inhabitant(sketch.completed({**shape, **fixed_values}), law)


def _with_problems(obligations: ProblemObligations) -> Iterator[Inhabitant]:
    declared = [scalar(obligations.variables[size.name]).finite for size in obligations.statement.sizes]
    for problem, size in product(small_problems(), (1, 2, 3) if declared else (1,)):
        shape = problem | dict.fromkeys(declared, terms.number(size))
        with suppress(Rejected):
            space = FiniteSpace(obligations.law_at(shape), partial(at_point, shape | obligations.fixed_sizes))
            facts = [space.value(truth, 0) for truth in (*obligations.hypotheses, *obligations.about_the_problem)]
            for point in islice(_solutions(facts), 3 * _MOST_POINTS):
                yield Inhabitant(shape | point)


def _entries(x: Tensor, fixed: Callable[[Term], Term]) -> list[Term]:
    if not isinstance(x, Vector):
        return [x.finite]
    size = fixed(x.size)
    require(size.op == "number" and size.data[0] < terms.LONGEST_UNROLLED, "an array has no small size")
    return [leaf for place in range(int(size.data[0])) for leaf in _entries(x.at(terms.number(place + 1)), fixed)]


def _tosses(leaves: list[Term]) -> Iterator[tuple[list[fmpq], list[dict[Term, int]]]]:
    """Probabilities, and which of two values each leaf takes: with no coin, one coin for all, or one for each row."""
    yield [fmpq(1)], [dict.fromkeys(leaves, 0)]
    yield [terms.HALF] * 2, [dict.fromkeys(leaves, side) for side in (0, 1)]
    coins = list(dict.fromkeys(map(outcomes.observed, leaves)))
    if 1 < len(coins) <= _MOST_COINS:
        throws = [dict(zip(coins, sides)) for sides in product((0, 1), repeat=len(coins))]
        sides = [{leaf: throw[outcomes.observed(leaf)] for leaf in leaves} for throw in throws]
        yield [fmpq(1, len(throws))] * len(throws), sides
    yield [fmpq(1, 8), fmpq(7, 8)], [dict.fromkeys(leaves, side) for side in (0, 1)]


class _SketchedSpace(FiniteSpace):
    """Its values are unknowns. What is observed is read from `numbered`, so two unknowns count as different."""

    def __init__(self, law: Law, numbered: Law, fixed: Callable[[Term], Term]) -> None:
        super().__init__(law, fixed)
        self._values = FiniteSpace(numbered, fixed)._values


def _laws(
    hypotheses: list[Term], fixed: Callable[[Term], Term], weights: list[fmpq], sides: list[dict[Term, int]]
) -> Iterator[Inhabitant]:
    def unknown(leaf: Term, side: int) -> Term:
        # The rows of an array share their two values, so that they can have one law.
        columns = [str(subscript.data[0]) for subscript in leaf.args[1:]]
        return terms.variable(" ".join(["%", leaf.data[0], *columns, str(side)]), terms.is_integral(leaf))

    def law_with(value: Callable[[Term, int], Term]) -> Law:
        return [(terms.number(p), {x: value(x, side) for x, side in own.items()}) for p, own in zip(weights, sides)]

    space = _SketchedSpace(law_with(unknown), law_with(lambda _, side: terms.number(side)), fixed)
    facts = [space.value(truth, outcome) for truth in hypotheses for outcome in range(len(weights))]
    for point in islice(_solutions(facts), 3 * _MOST_POINTS):
        law = law_with(lambda leaf, side: point.get(unknown(leaf, side), terms.ZERO))  # noqa: B023
        yield Inhabitant({x: value for x, value in point.items() if not x.data[0].startswith("%")}, law)


def _solutions(facts: list[Term]) -> Iterator[dict[Term, Term]]:
    facts = [with_plain_subscripts(at_point({}, fact)) for fact in facts]
    entries = {part: None for fact in facts for part in terms.subterms(fact) if "entry" in part.op}
    names = {entry: terms.variable(f"%{place}", terms.is_integral(entry)) for place, entry in enumerate(entries)}
    where = context((terms.substitute(fact, names), sg.POSITIVE) for fact in facts)
    for point in _points_in(where) if is_sampled(where) and not where.is_absurd else ():
        variables = {x: value for x, value in point.items() if x not in names.values()}
        yield variables | {entry: point.get(name, terms.ZERO) for entry, name in names.items()}


def _points_in(where: Context) -> Iterator[dict[Term, Term]]:
    """Equations are solved first. The other variables are rounded from a sample, coarsely and then finely."""
    for fact, signs in where.facts.items():
        for x in sorted(fact.free, key=terms.by_key) if signs == sg.NULL else ():
            for root in solutions(fact, x):
                rest = context(
                    (terms.substitute(other, {x: root}), wanted)
                    for other, wanted in where.facts.items()
                    if other is not fact
                )
                rest = context([*rest.facts.items(), *[(y**2 + 1, sg.POSITIVE) for y in root.free - rest.free]])
                for point in _points_in(rest) if not rest.is_absurd else ():
                    yield point | {x: terms.substitute(root, point)}
    for points in batches(where, frozenset()):
        for k, tolerance in product(range(min(points.count, _MOST_POINTS)), (0.3, 1e-3, 1e-40)):
            nearby = {
                x: (column[k], abs(column[k]) * tolerance)
                for x, column in sorted(points.columns.items(), key=lambda pair: pair[0].key)
            }
            yield {
                x: simple_between(value - slack * (x.op == "real"), value + slack * (x.op == "real"))
                for x, (value, slack) in nearby.items()
            }


def _read(obligations: Obligations, table: Mapping[str, Any]) -> Inhabitant:
    read, meaning = Reader({}, False), elaborator(obligations.statement.scope.library)

    def number(text: str) -> Term:
        return scalar(read(meaning(parse_formula(text)))).finite

    def pairs(x: Tensor, value: Any) -> Iterator[tuple[Term, Term]]:
        if isinstance(x, Vector) and isinstance(value, list):
            if x.size.op == "integer":
                yield x.size, terms.number(len(value))
            for place, item in enumerate(value, start=1):
                yield from pairs(x.at(terms.number(place)), item)
        elif isinstance(value, str):
            yield scalar(x).finite, number(value)

    def values(named: Mapping[str, Any]) -> dict[Term, Term]:
        declared = [(obligations.variables[name], own) for name, own in named.items() if name in obligations.variables]
        return dict(pair for x, value in declared for pair in pairs(x, value))

    point = values({name: value for name, value in table.items() if name in obligations.statement.scope.variables})
    if not isinstance(given := table.get("law"), Mapping):
        return Inhabitant(point)
    law = []
    for outcome, probability in enumerate(given["probabilities"]):
        at = values({name: column[outcome] for name, column in given["values"].items()})
        point |= {size: value for size, value in at.items() if not size.is_random}
        law.append((number(probability), {leaf: value for leaf, value in at.items() if leaf.is_random}))
    return Inhabitant(point, [row for row in law if row[0] is not terms.ZERO])
