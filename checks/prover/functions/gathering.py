"""The facts from which a goal about functions may follow, in stages from the plainest."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import combinations

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.assignments import symbols_in
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.mappings import call, gradient
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.polynomials import expanded, factored
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.functions.averages import about_averages, summed_hypotheses
from lemmata.checks.prover.functions.consequences import consequences
from lemmata.checks.prover.functions.known import Known, at_index, has_size, hypotheses_of, with_consequences
from lemmata.checks.prover.functions.norms import about_norms
from lemmata.checks.prover.functions.points import PLACE, closed_parts, is_about_functions, points_in, space_of
from lemmata.checks.prover.functions.properties import Property, stated, values_for
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.solving import grouped, linear_parts
from lemmata.checks.prover.sums import lies_in, span_of, totals

Points = Mapping[str, Sequence[Term]]
_MOST_POINTS, _MOST_NEW_POINTS = 5, 3


class Gatherer:
    def __init__(self, goal: Goal) -> None:
        self.goal, self.where = goal, goal.context
        self.wholes = [goal.term, *sorted(self.where.facts, key=lambda fact: fact.op == "forall")]
        self.points = {name: own[:_MOST_POINTS] for name, own in points_in(self.where, self.wholes).items()}
        names = [name for whole in self.wholes for name, kind, _ in sorted(symbols_in(whole)) if kind == "call"]
        self.points |= {name: [] for name in names if name not in self.points}
        self.functions = [consequences(self.where, name) for name in self.points]
        self._instances: dict[tuple[Property, tuple[Term, ...]], list[Known]] = {}

    def stages(self) -> Iterator[tuple[Callable[[], list[Known]], bool]]:
        """Each adds to an earlier one, and says whether it is costly."""
        properties = stated(self.where)
        yield partial(self._facts, properties, self.points), False
        for stage in ("first", "second"):
            if more := [own for function in self.functions for own in getattr(function, stage)]:
                properties = [*properties, *more]
                yield partial(self._facts, properties, self.points), False
        if self.more_points != self.points:
            yield partial(self._facts, properties, self.more_points), True
        facts = self._facts(properties, self.points)
        if any(has_size(fact.term) for fact in (Known(self.goal.term, 0), *facts)):
            yield lambda: [*facts, *about_norms(self.where, self.goal.term, facts)], True

    def _facts(self, properties: Sequence[Property], points: Points) -> list[Known]:
        return [*self._given, *self.instances(properties, points)]

    @cached_property
    def _given(self) -> list[Known]:
        given = [own for fact in hypotheses_of(self.where) for own in self._with_consequences(fact)]
        return [*given, *self._about_sums()]

    @property
    def constants(self) -> list[Term]:
        return [own.curvature for function in self.functions for own in function.parabolas]

    def instances(self, properties: Sequence[Property], points: Points) -> list[Known]:
        found: dict[tuple[Term, frozenset[tuple[Term, sg.Signs]]], Known] = {}
        for own in properties:
            for values in values_for(own, points, self.stock):
                if (own, values) not in self._instances:
                    fact = own.at(*values)
                    is_idle = fact.term is terms.UNDEFINED or any(self._fails(*guard) for guard in fact.guards)
                    self._instances[own, values] = [] if is_idle else self._with_consequences(fact)
                for fact in self._instances[own, values]:
                    found.setdefault((fact.term, frozenset(fact.guards)), fact)
        return list(found.values())

    def _with_consequences(self, fact: Known) -> list[Known]:
        found = with_consequences(self.where, fact)
        places = dict.fromkeys(part.args[1] for part in terms.subterms(self.goal.term) if part.op == "component")
        return [*found, *[new for own in found for index in places for new in at_index(self.where, own, index)]]

    def _fails(self, term: Term, signs: sg.Signs) -> bool:
        return term is terms.UNDEFINED or not self.where.signs(term) & signs

    @cached_property
    def stock(self) -> list[Term]:
        """Values for a variable at which no function is taken."""
        numbers = [x for x in sorted(self.goal.term.free or self.where.free, key=terms.by_key) if x.op == "real"]
        arrays = [
            terms.binder("vector", PLACE, ONE, total.args[1], part)
            for total in closed_parts(self.goal.term)
            for part in (terms.subterms(terms.body_at(total, PLACE)) if total.op == "total" else ())
            if part.op == "entry" and part.args[-1] is PLACE
        ]
        points = [point for own in self.points.values() for point in own]
        return list(dict.fromkeys([*numbers[:3], ZERO, ONE, -ONE, *points, *arrays[:3]]))

    def _about_sums(self) -> Iterator[Known]:
        for span in dict.fromkeys(span_of(total) for total in totals(self.goal.term)):
            yield from summed_hypotheses(self.where, span)
        yield from self.averages

    @property
    def averages(self) -> Iterator[Known]:
        for function in self.functions:
            for chord in function.chords:
                yield from about_averages(self.where, function.base, chord, self.points[function.name], self.wholes)

    @cached_property
    def more_points(self) -> Points:
        """With the weighted means that the goal suggests, steps along the gradient, and midpoints."""
        found = {}
        for function in self.functions:
            name, own = function.name, self.points[function.name]
            new = list(self._means(name)) if function.chords else []
            lengths = [
                own.curvature for own in function.parabolas if self.where.shows(own.curvature * own.side, sg.NEGATIVE)
            ]
            new += [_stepped(name, x, length) for length in lengths for x in own]
            new += [_mean([(a, ONE), (b, ONE)]) for a, b in combinations(own, 2) if function.chords and len(own) == 2]
            new = [simplified(self.where, call(name, point)).args[0] for point in new if point is not terms.UNDEFINED]
            found[name] = list(dict.fromkeys([*own, *new]))[: len(own) + _MOST_NEW_POINTS]
        return found

    def _means(self, name: str) -> Iterator[Term]:
        """Of the points whose values have weights of one sign."""
        weights = grouped(expanded(simplified(self.where, self.goal.term)), is_about_functions)
        own = [(key.args[0], weight) for key, weight in weights.items() if key.op == "call" and key.data[0] == name]
        for signs in (sg.NONNEGATIVE, sg.NONPOSITIVE):
            alike = [pair for pair in own if self.where.shows(pair[1], signs)]
            for count in range(len(alike), 1, -1):
                yield from map(_mean, combinations(alike, count))


def _stepped(name: str, x: Term, curvature: Term) -> Term:
    return space_of(x).each(lambda a, g: a - g / curvature, x, gradient(name, x))


def _mean(pairs: Sequence[tuple[Term, Term]]) -> Term:
    points, weights = zip(*pairs)
    mass = terms.added(weights)

    def entry(*own: Term) -> Term:
        return factored(terms.added(x * weight for x, weight in zip(own, weights)) / mass)

    return space_of(points[0]).each(entry, *points)


def specialised(plan: Plan, goal: Goal) -> Goal:
    """With what holds at all indices of a range, at those at which it reads an entry that the goal does."""
    where = goal.context
    given = [entry for fact in where.facts if fact.op not in ("all", "forall") for entry in rows_in(fact)]
    wanted = {(entry.data[0], entry.args[0]): None for entry in rows_in(goal.term) or given}
    for fact in [fact for fact, signs in where.facts.items() if fact.op == "all" and signs == sg.POSITIVE]:
        i, body = terms.opened(fact, where.free | goal.term.free)
        shifts = {(own.data[0], parts[1]): None for own in rows_in(body) if (parts := linear_parts(own.args[0], i))}
        hits = Counter(row - shift for name, row in wanted for own, shift in shifts if own == name)
        # Of the steps of a recurrence, those that join two rows in sight matter most.
        for index in [
            index for index, count in hits.items() if count > 1 or max(hits.values()) == 1 or len(shifts) == 1
        ]:
            more = goal.context.with_index(index, *span_of(fact)) if lies_in(where, index, span_of(fact)) else None
            if more and not all(goal.context.shows(*own) for own in more.facts.items()):
                (goal,) = plan.apply(goal, "specialise", index=index, low=fact.args[0], high=fact.args[1])
    return goal


def rows_in(term: Term) -> list[Term]:
    """Its entries, under binders too, whose first subscript is not bound there."""
    own = [term] if "entry" in term.op and term.args[0] in closed_parts(term.args[0]) else []
    return [*own, *[entry for arg in term.args for entry in rows_in(arg)]]
