"""Hypotheses, goals, and the signs that are evident from hypotheses without any step."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from flint import ctx as precision

from lemmata.checks.kernel import ranges, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.functions import Fact
from lemmata.checks.kernel.ranges import Box
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.numerics.effort import METER
from lemmata.numerics.primitives.interval import Interval

_BITS = 128
_LINEAR_DEPTH = 3


class Context:
    """The points at which each term of `facts` is defined and has one of its signs."""

    def __init__(self, facts: frozenset[Fact]) -> None:
        self._identity = facts
        self.facts = dict(sorted(facts, key=lambda fact: fact[0].key))
        self.free: frozenset[Term] = frozenset().union(*[term.free for term in self.facts])
        self.uses_law = any(term.uses_law for term in self.facts)
        self.is_finite = self.facts.get(terms.FINITE) == sg.POSITIVE
        self._signs: dict[Term, Signs] = {}
        self._plain_signs: dict[Term, Signs] = {}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Context) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def assume(self, term: Term, signs: Signs) -> Context:
        return context([*self.facts.items(), (term, signs)])

    def without(self, dropped: Iterable[Term]) -> Context:
        gone = set(dropped)
        return _context(frozenset(fact for fact in self._identity if fact[0] not in gone))

    def between(self, x: Term, low: Term, high: Term) -> Context:
        """With x strictly inside an interval, and nothing about the law: that could leave a null set for each x."""
        sides = [x - low] * (low is not terms.LOWEST) + [high - x] * (high is not terms.HIGHEST)
        facts = [*self.facts.items(), *[(side, sg.POSITIVE) for side in sides]]
        return context(fact for fact in facts if not fact[0].uses_law)

    def with_index(self, index: Term, low: Term, high: Term) -> Context:
        """With an integer in a range, and what the hypotheses about a whole range that covers it say of it."""
        if high is terms.HIGHEST:
            return self.assume(index - low, sg.NONNEGATIVE)
        found = [(index - low, sg.NONNEGATIVE), (high - index, sg.NONNEGATIVE)]
        for fact, signs in self.facts.items():
            is_sure = fact.op == "surely" and not any(part.is_random for part in (index, low, high))
            if (term := fact.args[0] if is_sure else fact).op == "all" and signs == sg.POSITIVE:
                margins = low - term.args[0], term.args[1] - high
                if is_sure and any(margin.is_random for margin in margins):
                    continue
                if all(not margin.height and self._without_binders.shows(margin, sg.NONNEGATIVE) for margin in margins):
                    body = terms.body_at(term, index)
                    found.append((terms.over_outcomes("surely", [body]) if is_sure else body, sg.POSITIVE))
        return context([*self.facts.items(), *found, *sure_facts(context(found).facts)])

    def inside(self, binder: Term, taken: frozenset[Term] = frozenset()) -> tuple[Context, Term, Term]:
        """The context of a binder's body, its new variable, and the body."""
        x, body = terms.opened(binder, self.free | taken)
        return (self.with_index if binder.op in terms.OVER_INDICES else self.between)(x, *binder.args[:2]), x, body

    @cached_property
    def elsewhere(self) -> Context:
        """What holds at almost every outcome, if the context is met at all."""
        kept = [fact for fact in self.facts.items() if not fact[0].is_random]
        return context([*kept, *sure_facts(self.facts)])

    @cached_property
    def _without_binders(self) -> Context:
        return self.without(term for term in self.facts if term.height)

    @cached_property
    def box(self) -> Box:
        """Each hypothesis bounds each of its summands by the others. Two rounds pass bounds along short chains."""
        bounds: dict[Term, Interval] = {}
        rows = [_row(*fact) for fact in self.facts.items() if fact[1] != sg.NONZERO and len(fact[0].data) <= 7]
        with precision.workprec(_BITS):
            for several in (False, True, True):
                earlier = Box(dict(bounds))
                for part, rest, others in (own for row in rows if (len(row) > 1) == several for own in row):
                    METER.spend(3 + 15 * len(others))
                    for other, times in others:
                        rest += earlier[other] * times
                    bounds[part] = rest.meet(bounds[part]) if part in bounds else rest
        return Box(bounds)

    @cached_property
    def is_absurd(self) -> bool:
        """True only if there is no such point."""
        # Contexts with means are many and large, and a conflict in one shows once the means are numbers.
        return not all(map(self._plain if self.uses_law else self.signs, self.facts))

    def signs(self, term: Term) -> Signs:
        """The term has one of these signs at each point of the context where it is defined."""
        if term not in self._signs:
            found = self._plain(term)
            if term in self.facts or found not in (sg.NEGATIVE, sg.NULL, sg.POSITIVE, sg.NEVER):
                found &= self._by_structure(term, Context.signs)
                found &= self._from_below(term, _LINEAR_DEPTH) & sg.opposite(self._from_below(-term, _LINEAR_DEPTH))
            self._signs[term] = found
        return self._signs[term]

    def shows(self, term: Term, signs: Signs) -> bool:
        return sg.within(self.signs(term), signs)

    def _plain(self, term: Term) -> Signs:
        """By looking it up, by its structure and by its interval."""
        if term.op == "number" and term not in self.facts:
            return sg.sign_of(term.data[0])
        if term not in self._plain_signs:
            METER.spend(10)
            scale, base = terms.primitive(term)
            found = sg.of_product(self.facts.get(base, sg.ANY), sg.sign_of(scale))
            found &= self._by_structure(term, Context._plain)
            if term in self.facts or found not in (sg.NEGATIVE, sg.NULL, sg.POSITIVE):
                with precision.workprec(_BITS):
                    found &= ranges.signs_in(self.box[term])
            self._plain_signs[term] = found
        return self._plain_signs[term]

    def _by_structure(self, term: Term, signs: Callable[[Context, Term], Signs]) -> Signs:
        match term.op:
            case "+":
                found = sg.sign_of(term.data[0])
                for arg, weight in zip(term.args, term.data[1:]):
                    if found != sg.ANY:
                        found = sg.of_sum(found, sg.of_product(signs(self, arg), sg.sign_of(weight)))
                return found
            case "*":
                found = sg.POSITIVE
                for arg, exponent in zip(term.args, term.data):
                    found = sg.of_product(found, sg.of_power(signs(self, arg), exponent))
                return found
            case "exp" | "erfc" | "pi":
                return sg.POSITIVE
            case "log":
                return signs(self, term.args[0] - 1)
            case "atan" | "lambertw0":
                return signs(self, term.args[0])
            case "cases":
                test, yes, no = term.args
                possible, found = signs(self, test), sg.NEVER
                for guard, branch in ((term.data[0], yes), (sg.other(term.data[0]), no)):
                    if possible & guard:
                        is_guarded = possible & ~guard and (branch.args or branch.is_random)
                        found |= signs(self.assume(test, guard) if is_guarded else self, branch)
                return found
            case "total" | "all":
                inner, _, body = self.inside(term)
                each = signs(inner, body)
                if term.op == "all":
                    return sg.POSITIVE if sg.within(each, sg.POSITIVE) else sg.NONNEGATIVE
                may_be_empty = signs(self, term.args[1] - term.args[0]) & sg.NEGATIVE
                return sg.of_sum(each, each) | (sg.NULL if may_be_empty else sg.NEVER)
            case "integral" | "series":
                inner, _, body = self.inside(term)
                each, (low, high) = signs(inner, body), term.args[:2]
                is_endless = low is terms.LOWEST or high is terms.HIGHEST
                may_be_empty = not is_endless and signs(self, high - low) & sg.NONPOSITIVE
                return sg.of_sum(each, each) | (sg.NULL if may_be_empty else sg.NEVER)
            case "forall" if self.facts.get(term) != sg.POSITIVE:  # Of a hypothesis, the body would tell no more.
                inner, _, body = self.inside(term)
                return sg.POSITIVE if sg.within(signs(inner, body), sg.POSITIVE) else sg.NONNEGATIVE
            case "differentiable":
                return sg.NONNEGATIVE
            case "chance" if terms.is_discrete(term.args[0]):
                # Its values of probability 0 are countably many, so almost no outcome has one.
                return sg.POSITIVE
            case "integrable" if self.is_finite:
                return sg.POSITIVE
            case "mean" if self.is_finite:  # The present outcome is one of its terms.
                return sg.of_sum(signs(self, term.args[1]), signs(self.elsewhere, term.args[1]) | sg.NULL)
            case "mean":
                return signs(self.elsewhere, term.args[1]) | sg.NULL
        return sg.ANY

    def _from_below(self, term: Term, depth: int) -> Signs:
        """By subtracting multiples of hypotheses, each of which cancels a summand that may be negative."""
        found = self._plain(term)
        if found & sg.NEGATIVE:
            found = sg.ANY
        if not (depth and found & sg.NULL):
            return found
        parts = [(part, weight) for part, weight in terms.summands(term)[1] if not terms.is_constant(part)]
        doubtful = [pair for pair in parts if sg.of_product(self._plain(pair[0]), sg.sign_of(pair[1])) & sg.NEGATIVE]
        for part, weight in doubtful[:1] or parts:
            for fact, coefficient in self._sums_with.get(part, ()):
                multiple = sg.of_product(self.facts[fact], sg.sign_of(weight / coefficient))
                if not multiple & sg.NEGATIVE:
                    found &= sg.of_sum(multiple, self._from_below(term - fact * (weight / coefficient), depth - 1))
        return found

    @cached_property
    def _sums_with(self) -> dict[Term, list[tuple[Term, terms.fmpq]]]:
        found: dict[Term, list[tuple[Term, terms.fmpq]]] = {}
        for fact in self.facts:
            for part, weight in terms.summands(fact)[1] if fact.op == "+" else ():
                found.setdefault(part, []).append((fact, weight))
        return found


def sure_facts(facts: Mapping[Term, Signs]) -> list[Fact]:
    """What those that say `surely` give at one outcome."""
    return [(term.args[0], signs) for term, signs in facts.items() if term.op == "surely" and signs == sg.POSITIVE]


@cached
def _row(term: Term, signs: Signs) -> list[tuple[Term, Interval, list[tuple[Term, Interval]]]]:
    """A hypothesis solved for each summand, as an interval plus multiples of the other summands."""
    constant, parts = terms.summands(term)
    METER.spend(20 * len(parts) ** 2)
    with precision.workprec(_BITS):
        whole = ranges.EVERYTHING if signs & sg.NEGATIVE else ranges.NOT_NEGATIVE
        whole = whole if signs & sg.POSITIVE else whole.meet(-ranges.NOT_NEGATIVE)
        return [
            (
                part,
                whole * ranges.point(1 / weight) - ranges.point(constant / weight),
                [(other, ranges.point(-times / weight)) for other, times in parts if other is not part],
            )
            for part, weight in parts
        ]


@cached
def _context(facts: frozenset[Fact]) -> Context:
    METER.spend(20 + 3 * len(facts))
    return Context(facts)


def context(facts: Iterable[Fact] = ()) -> Context:
    """Holds wherever all of `facts` do."""
    found: dict[Term, Signs] = {}
    pending = list(facts)
    while pending:
        METER.spend(2)
        for term, signs in _restated(*pending.pop()):
            merged = found.get(term, sg.ANY) & signs
            if term in found and merged != found[term]:
                del found[term]
                pending.append((term, merged))
            else:
                found[term] = merged
    if sg.NEVER in found.values():
        return _context(frozenset([(ONE, sg.NEVER)]))
    return _context(frozenset(found.items()))


@cached
def _restated(term: Term, signs: Signs) -> tuple[Fact, ...]:
    """The same hypothesis in a standard form."""
    if term.op == "number" or term is terms.UNDEFINED:
        return () if term.op == "number" and sg.sign_of(term.data[0]) & signs else ((ONE, sg.NEVER),)
    scale, term = terms.primitive(term)
    signs = signs if scale > 0 else sg.opposite(signs)
    if term.op == "cases":
        test, yes, no = term.args
        for taken, guard, left in ((yes, term.data[0], no), (no, sg.other(term.data[0]), yes)):
            if left.op == "number" and not sg.sign_of(left.data[0]) & signs:
                return *_restated(test, guard), *_restated(taken, signs)
    if terms.is_truth(term):
        signs &= sg.NONNEGATIVE
    elif signs in (sg.POSITIVE, sg.NEGATIVE) and terms.is_integral(term):
        return _restated(term - 1 if signs == sg.POSITIVE else term + 1, signs | sg.NULL)
    return () if signs == sg.ANY else ((term, signs),)


class Goal(NamedTuple):
    """At every point of `context`, `term` is defined and has one of `signs`. With means: at almost every outcome."""

    context: Context
    term: Term
    signs: Signs

    @property
    def uses_law(self) -> bool:
        return self.term.uses_law or self.context.uses_law

    @property
    def is_evident(self) -> bool:
        """Apart from whether the term is defined."""
        return self.context.shows(self.term, self.signs) or self.context.is_absurd


def goal(where: Context, term: Term, signs: Signs) -> Goal:
    """The same goal in a standard form: x ≥ 0 for −x ≤ 0, and a test for its truth value."""
    if signs == sg.POSITIVE and term.op == "cases" and {*term.args[1:]} == {ZERO, ONE}:
        return goal(where, term.args[0], term.data[0] if term.args[1] is ONE else sg.other(term.data[0]))
    if term.op != "cases" and term.args and terms.is_truth(term):
        return Goal(where, term, signs & sg.NONNEGATIVE)
    if signs in (sg.NEGATIVE, sg.NONPOSITIVE):
        return Goal(where, -term, sg.opposite(signs))
    return Goal(where, term, signs)


def absurdity(where: Context) -> Goal:
    return Goal(where, ZERO, sg.POSITIVE)
