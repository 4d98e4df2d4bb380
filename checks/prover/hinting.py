"""A claim's hints, proved in order from what one of its goals assumes."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.assignments import symbol_of
from lemmata.checks.kernel.context import Context, Goal, context, goal
from lemmata.checks.kernel.obligations import Obligations
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.terms import Term
from lemmata.checks.kernel.vectors import scalar
from lemmata.checks.prover.guided_search import GuidedSearch
from lemmata.checks.prover.known_results import KnownResult, ProvedHint, assumed
from lemmata.checks.prover.plans import Plan
from lemmata.numerics.core.statement import Statement
from lemmata.numerics.effort import METER, OutOfTime

# A hint that resists leaves the rest of the time to the others, and to the claim.
_SHARE_OF_TIME = 0.6


class _Link(NamedTuple):
    """One relation of a hint. Each need comes with the text of the mean that it shows to be finite, if it does."""

    hint: int
    variables: frozenset[Term]
    ranges: list[tuple[Term, sg.Signs]]
    needs: list[tuple[Term, sg.Signs, str | None]]
    conclusion: tuple[Term, sg.Signs]


class Hints:
    def __init__(self, hints: Sequence[Statement], claim: Obligations, search: GuidedSearch) -> None:
        self.search = search
        # The hints that are not worth another attempt.
        self.abandoned: set[int] = set()
        self._links: list[_Link] = []
        self._proved: dict[tuple[int, Context], ProvedHint] = {}
        # Why a hint cannot be read, why a link was not proved, and the work that it had with so many results at hand.
        self._unreadable: dict[int, str] = {}
        self._reasons: dict[int, str] = {}
        self._spent: dict[tuple[int, Context, int], float] = {}
        for place, statement in enumerate(hints):
            try:
                self._links += _links_of(place, statement, claim)
            except Rejected as error:
                self._unreadable[place] = f"cannot be read, as {error}"

    def proved_in(self, where: Context, lemmas: Sequence[KnownResult], work: float) -> list[KnownResult]:
        """The lemmas, and the hints that hold in a context. Each hint may take that much work."""
        known = list(lemmas)
        for place, link in enumerate(self._links):
            attempt = place, where, len(known)
            is_new = (place, where) not in self._proved and self._spent.get(attempt, 0) < work
            if is_new and link.hint not in self.abandoned:
                self._spent[attempt], found = work, self._within(work, link, where, known)
                if isinstance(found, str):
                    self._reasons[place] = found
                else:
                    self._proved[place, where] = found
            known += filter(None, [self._proved.get((place, where))])
        return known

    @property
    def failures(self) -> dict[int, str]:
        """By the place of a hint that was tried: why it was proved in no context."""
        shown = {place for place, _ in self._proved}
        unproved = {self._links[place].hint: why for place, why in self._reasons.items() if place not in shown}
        return self._unreadable | unproved

    def _within(self, work: float, link: _Link, where: Context, known: list[KnownResult]) -> ProvedHint | str:
        now = time.monotonic()
        limit = now + _SHARE_OF_TIME * (METER.deadline - now)
        with suppress(OutOfTime, Rejected), METER.apart(), METER.until(limit), METER.trying(work):
            return self._prove(link, where, known, work)
        return "was not proved"

    def _prove(self, link: _Link, where: Context, known: list[KnownResult], work: float) -> ProvedHint | str:
        term, signs = link.conclusion
        base = context([*where.facts.items(), *link.ranges])
        # Without facts about the law, a hint about numbers can later be applied to random ones.
        if link.variables and not (term.uses_law or term.is_random) and not any(x.uses_law for x, _ in link.ranges):
            plain = base.without(fact for fact in base.facts if fact.uses_law or fact.is_random)
            with METER.trying(work / 2):
                general = goal(_linked(plain, term), term, signs)
                usable = [own for own in known if not isinstance(own, ProvedHint) or own.unknowns]
                if general.context != base and self.search.prove_with(general, usable, work / 2):
                    return ProvedHint(general, map(symbol_of, link.variables), [])
        needs: list[Goal] = []
        for need, wanted, mean in link.needs:
            if not goal(base, need, wanted).is_evident or mean:
                with METER.trying(work / 2 if mean else work / 8):
                    needs += filter(None, [self._shown(goal(base, need, wanted), needs, known, work / 2)])
                if mean and goal(base, need, wanted) not in needs:
                    return f"writes {mean}, which was not shown to be finite"
        general = goal(base, term, signs)
        if not self._shown(general, needs, known, work):
            return "was not proved"
        return ProvedHint(general, map(symbol_of, link.variables), needs)

    def _shown(self, wanted: Goal, needs: list[Goal], known: list[KnownResult], work: float) -> Goal | None:
        if self.search.has_proved(wanted):
            return wanted
        plan, rest = Plan(), wanted
        for need in needs:
            fact, rest = assumed(plan, rest, need.term, need.signs)
            if fact and fact != need:
                plan.apply(fact, "instance", general=need, values={})
        return wanted if self.search.prove_with(rest, known, work) and self.search.adopt(wanted, plan) else None


def _linked(where: Context, term: Term) -> Context:
    """Only the facts that bear on the term's variables."""
    linked = set(term.free)
    while more := {x for fact in where.facts if fact.free & linked for x in fact.free} - linked:
        linked |= more
    return where.without(fact for fact in where.facts if not fact.free & linked and not term.height)


def _links_of(place: int, statement: Statement, claim: Obligations) -> list[_Link]:
    read = claim.beside(statement)
    variables = frozenset(scalar(x).finite for name, x in read.variables.items() if name not in claim.variables)
    ranges = [fact for fact in read.domain.facts.items() if fact[0].free & variables]
    links = []
    for step in statement.steps:
        last = read.goals(step)[-1]
        means = {_inner(finite.term): text for text, finite in read.taken_as_finite(step)}
        facts = [(fact, signs) for fact, signs in last.context.facts.items() if read.domain.facts.get(fact) != signs]
        # A need rests only on smaller ones. One that holds surely is shown at any one outcome.
        needs = [(fact, signs, _mean_in(fact, means)) for fact, signs in facts if fact.op != "surely"]
        links.append(_Link(place, variables, ranges, sorted(needs, key=lambda need: need[0].size), last[1:]))
    return links


def _inner(truth: Term) -> Term:
    return truth.args[0] if truth.op == "surely" else truth


def _mean_in(fact: Term, means: dict[Term, str]) -> str | None:
    def asks_for_finiteness(term: Term) -> bool:
        return term.op == "integrable" or (term.uses_law and any(map(asks_for_finiteness, term.args)))

    return means.get(fact, "a mean") if asks_for_finiteness(fact) else None
