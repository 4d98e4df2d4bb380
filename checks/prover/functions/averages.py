"""Jensen's inequality for a finite sum, by induction from the chords, and other facts about sums of values."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms, values
from lemmata.checks.kernel.context import Context, Goal, context
from lemmata.checks.kernel.mappings import Space, call
from lemmata.checks.kernel.polynomials import expanded, factored
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.functions.combining import combine
from lemmata.checks.prover.functions.forms import Forms
from lemmata.checks.prover.functions.known import Known, by_numbers, known
from lemmata.checks.prover.functions.points import (
    PLACE,
    calls_in,
    closed_parts,
    entry_of,
    is_about_functions,
    new_names,
    space_of,
)
from lemmata.checks.prover.functions.properties import Property, derived
from lemmata.checks.prover.functions.shapes import Chord, new_points
from lemmata.checks.prover.means.parts import put_outside
from lemmata.checks.prover.means.steps import coefficient
from lemmata.checks.prover.plans import Move, Plan
from lemmata.checks.prover.solving import linear_parts
from lemmata.checks.prover.sums import Range, span_of, totals

# The subscripts in which the values of arrays are written.
_ROW, _COLUMN = terms.variable("@0", integer=True), terms.variable("@1", integer=True)


class _Jensen:
    """For weights p and points u from `low` to n, and one more point z."""

    def __init__(self, base: Context, chord: Chord, low: Term) -> None:
        self.base, self.chord, self.low, self.space = base, chord, low, chord.space
        weights, self._array, count = [next(new_names(base.facts, letter)) for letter in "pun"]
        self.n, (self.z,) = terms.variable(count, integer=True), new_points(base, [self.space], "z")
        self.p = partial(_entry, weights)
        self.u = terms.entry(self._array, [_ROW, _COLUMN] if self.space.size else [_ROW])
        each = [(self.p(_ROW), sg.NONNEGATIVE), *chord.holding(self.point(_ROW))]
        self.guards = [(self.n - low + 1, sg.NONNEGATIVE), *chord.holding(self.z)]
        self.guards += [(terms.binder("all", _ROW, low, self.n, values.test(*own)), sg.POSITIVE) for own in each]

    def point(self, i: Term) -> Term:
        entry = terms.substitute(self.u, {_ROW: i})
        return terms.binder("vector", _COLUMN, ONE, self.space.size, entry) if self.space.size else entry

    def value(self, point: Term) -> Term:
        return call(self.chord.name, point) * self.chord.side

    def summed(self, body: Term, last: Term) -> Term:
        return terms.binder("total", _ROW, self.low, last, self.p(_ROW) * body)

    def _vector(self, entry: Term) -> Term:
        return terms.binder("vector", _COLUMN, ONE, self.space.size, entry) if self.space.size else entry

    def anchored_mean(self, last: Term) -> Term:
        """z has the weight 1, so the weights never add up to 0."""
        return self._vector((entry_of(self.z, self.space, _COLUMN) + self.summed(self.u, last)) / self.mass(last))

    def mass(self, last: Term) -> Term:
        return self.summed(ONE, last) + 1

    def anchored(self) -> Property:
        n = self.n
        term = self.summed(self.value(self.point(_ROW)), n) - self.mass(n) * self.value(self.anchored_mean(n))
        return derived(self.base, [], self.guards, self.value(self.z) + term, self._by_induction)

    def _by_induction(self, plan: Plan, general: Goal) -> None:
        n, start = self.n, self.low - 1
        first, step = plan.apply(general, "induction", n=n, start=start)
        plan.rewrite(plan.apply(first, "replace", old=n, new=start, in_hypotheses=False)[1], ZERO)
        (step,) = plan.apply(step, "specialise", index=n, low=self.low, high=n)
        earlier = entry_of(self.z, self.space, _COLUMN) + self.summed(self.u, n - 1)
        last, mass = self.p(n) * terms.substitute(self.u, {_ROW: n}), self.mass(n - 1) + self.p(n)
        each, step = _replaced(plan, step, self.anchored_mean(n), self._vector((earlier + last) / mass), False)
        plan.rewrite(_peeled(plan, each, n), ZERO)
        chord = self.chord.at(self.anchored_mean(n - 1), self.point(n), self.p(n) / mass)
        combine(plan, _peeled(plan, step, n), [chord])

    def plain(self) -> Property:
        """Where the weights add up to 1 and z is their mean, it is the anchored mean too."""
        n, mean = self.n, self._vector(self.summed(self.u, self.n))
        is_law = self.summed(ONE, n) - 1, sg.NULL
        is_mean = self.space.always(lambda a, b: values.test(a - b, sg.NULL), self.z, mean), sg.POSITIVE

        def prove(plan: Plan, general: Goal) -> None:
            rest = self.anchored().at().supply(plan, general)
            each, rest = _replaced(plan, rest, self.anchored_mean(n), self.z, True)
            by_numbers(plan, each, [fact for fact in each.context.facts.items() if fact[1] == sg.NULL])
            combine(plan, rest, [])

        term = self.summed(self.value(self.point(_ROW)), n) - self.value(self.z)
        return derived(self.base, [n, self.p(_ROW), self.u, self.z], [*self.guards, is_law, is_mean], term, prove)


def _entry(name: str, index: Term) -> Term:
    return terms.entry(name, [index])


def _replaced(plan: Plan, goal: Goal, old: Term, new: Term, in_hypotheses: bool) -> tuple[Goal, Goal]:
    """The goal that two points have equal entries, and the goal with one for the other."""
    equation, rest = plan.apply(goal, "replace", old=old, new=new, in_hypotheses=in_hypotheses)
    return plan.apply(equation, "entrywise", left=old, right=new)[0] if old.op == "vector" else equation, rest


def _peeled(plan: Plan, goal: Goal, n: Term) -> Goal:
    for total in [total for total in totals(goal.term) if total.args[1] is n]:
        (goal,) = plan.apply(goal, "peel", total=total)
    return goal


@cached
def _jensen(base: Context, chord: Chord, low: Term) -> Property:
    return _Jensen(base, chord, low).plain()


def about_averages(
    where: Context, base: Context, chord: Chord, points: Sequence[Term], wholes: Sequence[Term]
) -> Iterator[Known]:
    """For each sum, or condition at all indices, that takes the function at a point that moves with the index.

    Without one, a point that is a sum of vectors shows its own weights.
    """
    binders = [own for whole in wholes for own in closed_parts(whole) if own.op in ("total", "all", "argmax")]
    forms, found = Forms(where, []), dict[tuple[Range, Term, Term], Term]()
    for binder in [own for own in binders if is_about_functions(own) and own.args[0].op == "number"]:
        span, body = span_of(binder), terms.body_at(binder, _ROW)
        for own in [own for own in calls_in(body) if own.op == "call" and own.data[0] == chord.name]:
            entry = entry_of(own.args[0], chord.space, _COLUMN)
            if _ROW in entry.free:
                for weight, mean in _weights(forms, span, entry, points, chord.space):
                    found.setdefault((span, entry, weight), mean)
                if binder.op == "total" and not chord.space.size and (pair := _own_weight(forms, span, body, own)):
                    found.setdefault((span, entry, pair[0]), pair[1])
    for point in points if chord.space.size and not found else ():
        for total in totals(entry_of(point, chord.space, _COLUMN))[:1]:
            parts = terms.factors(terms.body_at(total, _ROW))[1]
            span, entry = span_of(total), terms.product(pair for pair in parts if _COLUMN in pair[0].free)
            for weight, mean in _weights(forms, span, entry, [point], chord.space) if span[0].op == "number" else ():
                found[span, entry, weight] = mean
    for (span, entry, weight), mean in found.items():
        yield _jensen(base, chord, span[0]).at(span[1], weight, entry, mean)
        yield from summed_hypotheses(where, span, weight)


def _weights(
    forms: Forms, span: Range, entry: Term, points: Sequence[Term], space: Space
) -> Iterator[tuple[Term, Term]]:
    """Those with which some of the points are means of the moving one."""
    for mean in [point for point in points if space_of(point) == space]:
        sums = forms.sums_in(entry_of(mean, space, _COLUMN))
        if sums and all(total and span_of(total) == span for total in sums):
            body = terms.added(times * terms.body_at(total, _ROW) for total, times in sums.items() if total)
            weight = factored(body / entry)
            if _COLUMN not in weight.free and forms.vanishes(terms.binder("total", _ROW, *span, weight) - 1):
                yield weight, mean


def _own_weight(forms: Forms, span: Range, body: Term, value: Term) -> tuple[Term, Term] | None:
    """The weights that a sum gives the values, scaled to add up to 1, and the mean of the points under these."""
    parts = linear_parts(body, value)
    if not parts:
        return None
    weight = terms.product(pair for pair in terms.factors(factored(parts[0]))[1] if _ROW in pair[0].free)
    sums = [forms.of(terms.binder("total", _ROW, *span, weight * x)) for x in (ONE, value.args[0])]
    if any(form.keys() - {ONE} for form in sums) or not forms.where.shows(sums[0].get(ONE, ZERO), sg.POSITIVE):
        return None
    return factored(weight / sums[0][ONE]), sums[1].get(ONE, ZERO) / sums[0][ONE]


def summed_hypotheses(where: Context, span: Range, weight: Term = ONE) -> Iterator[Known]:
    """What holds at each index, summed with a weight."""
    for fact, signs in where.facts.items():
        if fact.op == "all" and signs == sg.POSITIVE and span_of(fact) == span and calls_in(terms.body_at(fact, _ROW)):
            for term, own in context([(terms.body_at(fact, _ROW), sg.POSITIVE)]).facts.items():
                total = terms.binder("total", _ROW, *span, weight * term)
                if not terms.is_truth(term) and own != sg.NONZERO and where.shows(total, own | sg.NULL):
                    yield known(total, own | sg.NULL)


def by_jensen(goal: Goal, fact: Known) -> Iterator[Move]:
    """The value at a mean of some points gives way to the mean of the values."""
    for value in [own for own in terms.atoms(fact.term) if own.op == "call"]:
        ours, theirs = coefficient(goal.term, value), coefficient(fact.term, value)
        if ours and theirs and goal.context.shows(ours / theirs, sg.NONNEGATIVE):
            yield Move(partial(_subtracted, goal, fact, ours / theirs), once=value, long=True)


def _subtracted(goal: Goal, fact: Known, times: Term, plan: Plan) -> None:
    """The weights come out of the sum, since they may depend on its length."""
    forms, plain = Forms(goal.context, []), fact.term
    for total in totals(fact.term):
        pairs = forms.expansion(total).items()
        outside = terms.added(terms.binder("total", PLACE, *span_of(total), own) * factor for own, factor in pairs)
        plain = put_outside(plain, {total: outside})
    parts = [times * plain, expanded(goal.term - times * plain)]
    combine(plan, plan.apply(goal, "addition", parts=parts, signs=[sg.NONNEGATIVE] * 2)[0], [fact])
