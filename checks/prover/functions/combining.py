"""A goal as a sum of multiples of facts and of squares.

Linear programmes at a few values of the parameters pick the facts. Their multipliers are then found as formulas.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Fact, Goal, goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.mappings import Space
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.functions.forms import Form, Forms, Parameters
from lemmata.checks.prover.functions.known import Known, hypotheses_of, with_consequences
from lemmata.checks.prover.functions.points import PLACE, calls_in, closed_parts, points_in, space_of
from lemmata.checks.prover.functions.programmes import Programmes, Support
from lemmata.checks.prover.functions.squares import Squares
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.sums import Constraint, Range, by_terms, span_of
from lemmata.numerics.effort import METER

# What the programme pays for a unit of each: it prefers few facts, and those that need no cases.
_FOR_AN_EQUATION, _FOR_A_SQUARE, _FOR_A_MIXED_SQUARE, _FOR_A_FACT, _FOR_A_GUARD = 0.01, 0.3, 0.5, 1, 5
_SIGNED = (sg.POSITIVE, sg.NONNEGATIVE)
_MOST_REFUSALS = 8


class Combination(NamedTuple):
    """`doubts` are the conditions on the parameters that it needs, and that may fail."""

    forms: Forms
    parts: list[tuple[Term, Known]]
    doubts: list[Fact]


class Combiner:
    """`holds` decides a condition that no sample can. `constants` may weigh one vector against another in a square.

    The facts in `alone` are only multiplied by parameters, and never by a vector.
    """

    def __init__(
        self,
        forms: Forms,
        target: Term,
        facts: Sequence[Known],
        holds: Callable[[Goal], bool],
        constants: Sequence[Term] = (),
        alone: Sequence[Known] = (),
    ) -> None:
        self.forms, self.target, self.holds, where = forms, target, holds, forms.where
        facts = [fact for fact in facts if forms.is_unknown(fact.term)]
        wholes = [target, *[fact.term for fact in facts]]
        spaces = [Space(size) for size in sorted(forms.sizes, key=terms.by_key)] + [Space(None)] * forms.squaring
        self.squares = [own for space in spaces if (own := Squares(forms, space, wholes, constants)).options]
        facts += [own for squares in self.squares for fact in facts for own in squares.with_each(fact)]
        facts = [fact for fact in (*facts, *alone) if not terms.is_truth(fact.term)]
        keys = dict.fromkeys(key for term in (target, *[fact.term for fact in facts]) for key in forms.of(term))
        facts += [Known(key, signs) for key in keys if isinstance(key, Term) and (signs := where.signs(key)) in _SIGNED]
        facts += [fact._replace(term=-fact.term) for fact in facts if fact.signs == sg.NULL]
        self.facts = [fact._replace(guards=[own for own in fact.guards if not where.shows(*own)]) for fact in facts]
        self.rows: dict[Hashable, int] = {key: row for row, key in enumerate(keys)}
        self._places = [squares.places_in(self.rows) for squares in self.squares]
        weights = [weight for fact in (Known(target, 0), *facts) for weight in forms.of(fact.term).values()]
        weights += [term for fact in self.facts for term, _ in fact.guards if self._is_plain(term)]
        self.at = Parameters(forms, [*weights, *[weight for own in self.squares for weight in own.weights]])

    def _is_plain(self, guard: Term) -> bool:
        return not guard.height and self.forms.is_sampled(guard)

    def best(self) -> Combination | None:
        """One without doubts if the samples lead to it. None, if there is none at some sample."""
        costs = [_cost(fact) for fact in self.facts]
        costs += [_FOR_A_MIXED_SQUARE if mixed else _FOR_A_SQUARE for own in self.squares for mixed in own.are_mixed]
        programmes = Programmes(self._tableau, self.at.samples.count if self.at.free else 1, costs)
        facts = frozenset(place for place, fact in enumerate(self.facts) if fact.signs != sg.NULL or fact.guards)
        others = frozenset(range(len(costs))) - facts
        for _ in range(_MOST_REFUSALS):
            if not programmes.samples or programmes.support(0, facts | others) is None:
                return None
            used = [guard for place in sorted(programmes.used(facts | others) & facts) for guard in self._hard(place)]
            refused = next((own for own in dict.fromkeys(used) if not self.holds(goal(self.forms.where, *own))), None)
            if not refused:
                return self._simplest(programmes, facts, others) if programmes.serves(facts | others) else None
            facts = frozenset(place for place in facts if refused not in self.facts[place].guards)
        return None

    def _hard(self, place: int) -> list[Fact]:
        return [guard for guard in self.facts[place].guards if not self._is_plain(guard[0])]

    def _simplest(self, programmes: Programmes, facts: Support, others: Support) -> Combination:
        found = {}
        for allowed in programmes.common(facts, others):
            if (support := programmes.support(0, allowed)) is not None and support not in found:
                found[support] = self._exactly(support)
                if not found[support].doubts:
                    return found[support]
        return min(found.values(), key=lambda own: (len(own.doubts), sum(weight.size for weight, _ in own.parts)))

    def _exactly(self, support: Support) -> Combination:
        squares = [(own, option) for own in self.squares for option in own.options]
        count = len(self.facts)
        chosen = [self.facts[k] if k < count else Squares.known(*squares[k - count]) for k in sorted(support)]
        weights = _solved([self.forms.of(fact.term) for fact in chosen], self.forms.of(self.target), self.at)
        needs = [guard for fact in chosen for guard in fact.guards if self._is_plain(guard[0])]
        for weight, fact in zip(weights, chosen):
            needs += [need[1:] for term in (weight, fact.term) for need in self._divisors(term)]
            needs += [(weight, sg.NONNEGATIVE)] * (fact.signs != sg.NULL)
        doubts = list(filter(self._is_doubtful, dict.fromkeys(needs)))
        return Combination(self.forms, list(zip(weights, chosen)), doubts)

    def _divisors(self, term: Term) -> list[Goal]:
        needs = [need for need in defined(self.forms.where, term) if need.context == self.forms.where]
        return [need for need in needs if need.signs == sg.NONZERO and self.forms.is_sampled(need.term)]

    def _is_doubtful(self, need: Fact) -> bool:
        """Samples seldom hit a place where a term is 0."""
        wanted = goal(self.forms.where, *need)
        if wanted.is_evident:
            return False
        return not self.at.seems(*need) or (need[1] == sg.NONZERO and not self.holds(wanted))

    def _tableau(self, sample: int) -> NDArray[np.float64]:
        given = np.zeros((len(self.rows), len(self.facts) + 1))
        for place, fact in enumerate([*self.facts, Known(self.target, 0)]):
            if all(self.at.holds(*guard, sample) for guard in fact.guards if self._is_plain(guard[0])):
                METER.spend(3 * len(self.forms.of(fact.term)))
                for key, weight in self.forms.of(fact.term).items():
                    given[self.rows[key], place] = self.at.value(weight, sample)
        columns = [given[:, :-1]]
        for squares, places in zip(self.squares, self._places):
            columns.append(np.zeros((len(self.rows), len(squares.options))))
            for rows in places:
                np.add.at(columns[-1], rows, squares.products(self.at, sample).T)
        return np.column_stack([*columns, given[:, -1]])


def _cost(fact: Known) -> float:
    return (_FOR_AN_EQUATION if fact.signs == sg.NULL else _FOR_A_FACT) + _FOR_A_GUARD * len(fact.guards)


def _solved(columns: Sequence[Form], target: Form, at: Parameters) -> list[Term]:
    """Gaussian elimination, on the simplest rows that settle the weights. The kernel checks the others."""
    last, forms = len(columns), (*columns, target)
    keys = dict.fromkeys(key for form in forms for key in form)
    rows = [{place: form[key] for place, form in enumerate(forms) if key in form} for key in keys]
    pivots: dict[int, dict[int, Term]] = {}

    def less(row: dict[int, Term], place: int, other: dict[int, Term]) -> dict[int, Term]:
        if place not in row:
            return row
        found = {own: factored(row.get(own, ZERO) - row[place] * other.get(own, ZERO)) for own in {**row, **other}}
        return {own: weight for own, weight in found.items() if weight is not ZERO}

    for row in sorted(rows, key=lambda row: (len(row), sum(weight.size for weight in row.values()))):
        if len(pivots) == last:
            break
        for place, other in pivots.items():
            row = less(row, place, other)
        if usable := [place for place in row if place != last and abs(at.value(row[place], 0)) > 1e-12]:
            place = min(usable, key=lambda own: row[own].size)
            row = {own: factored(weight / row[place]) for own, weight in row.items()}
            pivots = {own: less(other, place, row) for own, other in pivots.items()} | {place: row}
    return [pivots.get(place, {}).get(last, ZERO) for place in range(last)]


def add_up(plan: Plan, target: Goal, found: Combination) -> None:
    parts = [(weight, fact) for weight, fact in found.parts if weight is not ZERO]
    for _, fact in parts:
        target = fact.supply(plan, target)
    if target.is_evident:
        return
    where, forms = target.context, found.forms
    multiples = [weight * fact.term for weight, fact in parts]
    signs = [sg.of_product(fact.signs, _sign(where, weight, target.signs)) for weight, fact in parts]
    sums: dict[Range, dict[Term, Term]] = {}
    for total, weight in forms.sums_in(target.term - terms.added(multiples)).items():
        if total and factored(weight) is not ZERO:
            sums.setdefault(span_of(total), {})[total] = factored(weight)
    laws = [_plain_sums(forms, weights) for weights in sums.values()]
    zeros = [
        terms.added([*[total * times for total, times in weights.items()], *[law.value * own[law] for law in own]])
        for weights, own in zip(sums.values(), laws)
    ]
    goals = plan.apply(target, "addition", parts=[*multiples, *zeros], signs=[*signs, *[sg.NULL] * len(zeros)])
    for own, (weight, fact) in zip(goals, parts):
        if not own.is_evident and own != target:
            wanted = [sg.ANY if fact.signs == sg.NULL else _sign(where, weight, target.signs), fact.signs]
            plan.easier.update(plan.apply(own, "product", factors=[weight, fact.term], signs=wanted))
    for own, weights, multipliers in zip(goals[len(parts) :], sums.values(), laws):
        if not own.is_evident:
            plan.rewrite(by_terms(plan, own, weights, multipliers, sg.NULL), ZERO)


def _plain_sums(forms: Forms, weights: dict[Term, Term]) -> dict[Constraint, Term]:
    """The multiples of sums of parameters that cancel what some sums add up to."""
    found: dict[Constraint, Term] = {}
    for total, weight in weights.items():
        for moving, factor in forms.expansion(total).items():
            if plain := forms.plain_sum(total, moving):
                found[plain] = factored(found.get(plain, ZERO) - weight * factor)
    return {plain: times for plain, times in found.items() if times is not ZERO}


def _sign(where: Context, weight: Term, wanted: sg.Signs) -> sg.Signs:
    return sg.POSITIVE if not wanted & sg.NULL and where.shows(weight, sg.POSITIVE) else sg.NONNEGATIVE


def forms_for(where: Context, wholes: Sequence[Term]) -> Iterator[Forms]:
    """Numbers are squared only beside a gradient, and are first tried as parameters."""
    points = [point for own in points_in(where, wholes).values() for point in own]
    # The vectors whose norms it takes matter too, as beside a loss of dot(w, x).
    sums = [own for own in closed_parts(wholes[0]) if own.op == "total" and own.args[0] is ONE]
    squared = [own for own in sums if [power for _, power in terms.factors(own.args[2])[1]] == [2]]
    points += [terms.binder("vector", PLACE, ONE, own.args[1], ZERO) for own in squared if not calls_in(own)]
    yield Forms(where, points)
    if any(call.op == "gradient" and not space_of(call.args[0]).size for call in calls_in(*wholes)):
        yield Forms(where, points, squaring=True)


def combine(plan: Plan, target: Goal, facts: Sequence[Known]) -> None:
    """From these facts and the goal's own. Their conditions are left to be shown."""
    where = target.context
    if target.is_evident:
        return None
    facts = [fact._replace(guards=()) for fact in (*facts, *hypotheses_of(where))]
    facts = [own for fact in facts for own in with_consequences(where, fact)]
    for forms in reversed(list(forms_for(where, [target.term, *[fact.term for fact in facts]]))):
        found = Combiner(forms, target.term, facts, lambda need: True).best()
        if found and not found.doubts:
            return add_up(plan, target, found)
    raise Rejected("the facts do not add up to the goal")
