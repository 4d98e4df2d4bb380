"""Lemmas and proved hints, as patterns that a goal can be given at any values."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.assignments import Assignment, Symbol, symbol_of, symbols_in
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.rules.citing import Lemma
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.lemma_values import first_entry
from lemmata.checks.prover.matching import Matcher, Values, formal_leaf, put, unknown_for
from lemmata.checks.prover.plans import Plan


class KnownResult(ABC):
    """A goal that holds at all values of some of its symbols. `given` has those that a user chose."""

    def __init__(self, general: Goal, symbols: Iterable[Symbol], given: Values, is_asked_for: bool) -> None:
        self.general, self.given, self.is_asked_for = general, given, is_asked_for
        self.unknowns = {formal_leaf(own): unknown_for(own) for own in sorted(symbols) if formal_leaf(own) not in given}
        self.matcher = Matcher(at_outcome=not general.uses_law)
        as_pattern = Assignment({**self.unknowns, **given})
        self.pattern = as_pattern(general.term)
        # Independence of terms is no term, and what holds surely is a fact by itself too.
        facts = [fact for fact in general.context.facts.items() if fact[0].op not in ("surely", "independent", "iid")]
        self.hypotheses = [(as_pattern(fact), signs) for fact, signs in facts]

    @abstractmethod
    def supply(self, plan: Plan, target: Goal, values: Values) -> Goal:
        """Adds the steps that give a goal this result as a hypothesis."""

    def at(self, values: Values) -> Term:
        return put(self.pattern, values)

    def _in_own_names(self, values: Values) -> dict[Term, Term]:
        found = {**self.given, **{leaf: values[unknown] for leaf, unknown in self.unknowns.items()}}
        return {leaf: value for leaf, value in found.items() if value is not leaf}


class CitedLink(KnownResult):
    def __init__(self, lemma: Lemma, link: int, given: Values, is_asked_for: bool) -> None:
        general = lemma.conclusions[link]
        symbols = frozenset[Symbol]().union(*map(symbols_in, (general.term, *general.context.facts)))
        # A recurrence, and the quantities of a learning problem, stand for themselves.
        declared = {symbol_of(first_entry(x)) for x in lemma.obligations.variables.values()}
        declared |= set(map(symbol_of, lemma.obligations.fixed_sizes))
        super().__init__(general, symbols & declared, given, is_asked_for)
        self.lemma, self.link = lemma, link

    def supply(self, plan: Plan, target: Goal, values: Values) -> Goal:
        (rest,) = plan.apply(target, "cite", lemma=self.lemma, link=self.link, at=self._in_own_names(values))
        if rest == target:
            del plan.steps[target]
        return rest


class ProvedHint(KnownResult):
    """`needs` were shown in the same context: that its parts are defined, and its means finite."""

    def __init__(self, general: Goal, variables: Iterable[Symbol], needs: Sequence[Goal]) -> None:
        super().__init__(general, variables, {}, is_asked_for=True)
        self.needs = needs

    def supply(self, plan: Plan, target: Goal, values: Values) -> Goal:
        for shown in (*self.needs, self.general):
            target = self._with(plan, target, shown, self._in_own_names(values))
        return target

    def supply_needs(self, plan: Plan, target: Goal) -> Goal:
        for shown in self.needs:
            target = self._with(plan, target, shown, {})
        return target

    def _with(self, plan: Plan, target: Goal, shown: Goal, values: Values) -> Goal:
        fact, rest = assumed(plan, target, terms.substitute(shown.term, values), shown.signs)
        if fact and fact != shown:
            plan.apply(fact, "instance", general=shown, values=values)
        return rest


def assumed(plan: Plan, target: Goal, term: Term, signs: sg.Signs) -> tuple[Goal | None, Goal]:
    """The goal that shows a fact, unless it is known, and the target with it. If it can, it holds almost surely."""
    where = target.context
    if term.is_random and where.elsewhere == where:
        fact, rest = plan.apply(target, "always", truth=terms.cases(term, signs, terms.ONE, terms.ZERO))
    else:
        fact, rest = plan.apply(target, "have", term=term, signs=signs)
    if rest == target:
        del plan.steps[target]
        return None, target
    plan.easier.add(fact)
    return fact, rest
