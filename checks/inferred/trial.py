"""The verdict on one inferred step. It is tried with more and more of the facts in scope, and keeps the fewest."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from lemmata.checks.inferred.repairs import Repair, repairs
from lemmata.checks.results import Result
from lemmata.numerics.core.statement import Wording
from lemmata.numerics.errors import shorten
from lemmata.numerics.formulas.tree import Name
from lemmata.theorems.unmarked.drafting import Draft, drafted
from lemmata.theorems.unmarked.facts import Fact, InferredStep, Kind, Standing
from lemmata.theorems.unmarked.forms import Property, names, names_of, shown
from lemmata.theorems.unmarked.instances import Instance
from lemmata.theorems.unmarked.selection import Selection, Selector, is_a_range, loose_atoms
from lemmata.theorems.unmarked.sorts import Sorts
from lemmata.theorems.verdicts import Verdict

# A wording, the work on a proof, and the effort of the search for a counterexample.
Attempt = Callable[[Wording, float, float], Result]
_SHORT_PROOF, _LONG_PROOF = 150_000, 1_500_000
_GLANCE, _SEARCH = 0.03, 0.3
_MOST_DROPS = 8


@dataclass(frozen=True)
class _Outcome:
    selection: Selection
    draft: Draft
    result: Result
    work: float

    @property
    def verdict(self) -> str:
        return self.result.verdict


class Trial:
    def __init__(
        self, step: InferredStep, standing: Callable[[Fact], Standing], background: Sorts, attempt: Attempt
    ) -> None:
        assert step.relation
        self.step, self.relation, self.background, self.attempt = step, step.relation, background, attempt
        self.selector = Selector(step, standing)
        self._tried: dict[tuple[Wording, float, float], Result] = {}

    def result(self) -> Result:
        held: _Outcome | None = None
        failed: _Outcome | None = None
        for selection in self.selector.selections():
            outcome = self._try(selection, _SHORT_PROOF, 0 if held else _GLANCE)
            if outcome and outcome.verdict == Verdict.PROVED:
                return self._proved(outcome)
            if outcome and outcome.verdict == Verdict.REFUTED:
                failed = outcome
            elif outcome and not held and outcome.verdict != Verdict.ERROR:
                held = outcome
        settled = held and self._settle(held.selection)
        if not isinstance(settled, Result) and (selection := self.selector.with_functions()):
            settled = self._settle(selection, only_with_functions=True) or settled
        if isinstance(settled, Result):
            return settled
        return self._failing(settled or failed)

    def _settle(self, selection: Selection, only_with_functions: bool = False) -> Result | _Outcome | None:
        """A proof or a thorough search; or else the counterexample that the search found."""
        draft = self._draft(selection)
        if not draft or (only_with_functions and not draft.has_functions):
            return None
        outcome = self._try(selection, _LONG_PROOF, _GLANCE)
        if outcome and outcome.verdict in (Verdict.CHECKED, Verdict.UNDECIDED):
            outcome = self._try(selection, 0, _SEARCH)
        if outcome and outcome.verdict == Verdict.PROVED:
            return self._proved(outcome)
        if outcome and outcome.verdict == Verdict.CHECKED:
            instances = outcome.result.instances or 0
            return self._reported(outcome, Verdict.CHECKED, f"no counterexample in {instances:,} instances")
        return outcome if outcome and outcome.verdict == Verdict.REFUTED else None

    def _draft(self, selection: Selection) -> Draft | None:
        return drafted(self.relation, selection, self.background)

    def _try(self, selection: Selection, work: float, effort: float) -> _Outcome | None:
        if (draft := self._draft(selection)) is None:
            return None
        key = draft.wording, work, effort
        if key not in self._tried:
            self._tried[key] = self.attempt(*key)
        return _Outcome(selection, draft, self._tried[key], work)

    def _proved(self, outcome: _Outcome) -> Result:
        """Each fact that is no range is dropped if the proof survives without it; then the ranges, all at once."""
        facts = [instance for instance in outcome.draft.used if not is_a_range(instance)]
        for instance in reversed(facts[:_MOST_DROPS]) if len(facts) > 1 else ():
            outcome = self._without(outcome, [instance])
        bounds = [one for one in outcome.draft.used if is_a_range(one) and not _gives_a_sort(one)]
        if bounds and not outcome.draft.for_definedness:
            outcome = self._without(outcome, bounds)
        return self._reported(outcome, Verdict.PROVED, outcome.result.reason)

    def _without(self, outcome: _Outcome, instances: list[Instance]) -> _Outcome:
        shorter = self._try(outcome.selection.without(instances), outcome.work, _GLANCE)
        is_as_good = shorter and shorter.verdict == Verdict.PROVED and _added(shorter.draft) <= _added(outcome.draft)
        return shorter if shorter and is_as_good else outcome

    def _failing(self, failed: _Outcome | None) -> Result:
        if failed is None:
            return self._unread(self._why_not_tested())
        if not self.step.is_asserted:
            return self._unread("it is a goal, or holds only as the words round it say, and no proof was found")
        loose = loose_atoms(self.relation, failed.draft.used)
        if not all(map(self._has_a_range_here, loose)):
            return self._resting_on(failed, list(dict.fromkeys(map(shown, loose))))
        everything = self.selector.everything()
        whole = self._settle(everything)
        if isinstance(whole, Result):
            return whole
        failed = whole or failed
        unknowns = self._not_understood(failed) if whole else [*self._not_understood(failed), self._too_many_facts]
        if loose and unknowns:
            return self._resting_on(failed, list(dict.fromkeys(map(shown, loose))))
        repair = self._repair(failed)
        if repair and repair.gives_a_first_range:
            unknowns.append({"text": f"the range of {repair.subject}, which is not given", "location": self.step.location})
        result = self._reported(failed, Verdict.DOUBTFUL if unknowns else Verdict.REFUTED, failed.result.reason)
        return _with_repair(replace(result, not_understood=unknowns or None), repair)

    def _why_not_tested(self) -> str:
        reasons = [result.reason for result in self._tried.values() if result.verdict == Verdict.ERROR]
        if not self._tried:
            return "its two sides are not both numbers, vectors or matrices"
        return reasons[0] if reasons else "no proof was found, and the search could not test it"

    def _has_a_range_here(self, atom: object) -> bool:
        """Then its theorem claims the step for every value in that range."""
        return isinstance(atom, Name) and any(
            atom.name in fact.names and fact.kind is Kind.HYPOTHESIS for fact in self.step.scope.facts
        )

    def _resting_on(self, failed: _Outcome, symbols: list[str]) -> Result:
        listed = shorten(", ".join(symbols[:3]), 120)
        unread = self._unread(f"it turns on {listed}, of which too little was read; say more with 'let' or 'given'")
        repair = self._repair(failed, only_signs=True)
        return _with_repair(replace(unread, turns_on=symbols), repair)

    def _repair(self, failed: _Outcome, only_signs: bool = False) -> Repair | None:
        for repair in repairs(self.relation, failed.selection, only_signs):
            outcome = self._try(repair.applied_to(failed.selection), 0, _GLANCE if only_signs else _SEARCH / 3)
            if outcome and outcome.verdict == Verdict.CHECKED:
                return self._smallest(repair, failed.selection)
        return None

    def _smallest(self, repair: Repair, selection: Selection) -> Repair:
        for part in repair.parts if len(repair.parts) > 1 else ():
            smaller = repair.without(part)
            outcome = self._try(smaller.applied_to(selection), 0, _GLANCE) if smaller.parts else None
            repair = smaller if outcome and outcome.verdict == Verdict.CHECKED else repair
        return repair

    def _not_understood(self, failed: _Outcome) -> list[dict[str, str]]:
        symbols = names(self.relation) | names_of(instance.condition for instance in failed.draft.used)
        doubts = [doubt for doubt in self.step.scope.doubts if doubt.bears_on(symbols)]
        entries = [(doubt.text, doubt.location) for doubt in reversed(doubts)]
        entries += [(text, self.step.location) for text in failed.draft.unknowns]
        return [{"text": text, "location": location} for text, location in dict.fromkeys(entries)]

    @cached_property
    def _too_many_facts(self) -> dict[str, str]:
        return {"text": "whether all the facts in scope can hold at this point", "location": self.step.location}

    def _reported(self, outcome: _Outcome, verdict: str, reason: str) -> Result:
        draft, here = outcome.draft, self.step.location
        entries = [(shown(instance.condition), instance.fact.location) for instance in draft.used]
        entries += [(text, here) for text in (*draft.assumptions, *draft.for_definedness)]
        remarks = [f"{name} stands for {shorten(meaning, 80)}" for name, meaning in draft.legend.items()]
        if draft.for_definedness:
            remarks.append(f"it is taken where it is defined, which is where {', '.join(draft.for_definedness)}")
        return replace(
            outcome.result,
            verdict=verdict,
            reason="; ".join([reason, *remarks]),
            hypotheses=[{"formula": formula, "location": location} for formula, location in dict.fromkeys(entries)],
        )

    def _unread(self, reason: str) -> Result:
        return Result(id="", verdict=Verdict.UNREAD, statement=shown(self.relation), reason=reason)


def _gives_a_sort(instance: Instance) -> bool:
    return isinstance(instance.body, Property) or instance.fact.kind is Kind.USE


def _added(draft: Draft) -> set[str]:
    return {*draft.assumptions, *draft.for_definedness}


def _with_repair(result: Result, repair: Repair | None) -> Result:
    if repair is None:
        return result
    reason = f"{result.reason}; no counterexample is left if {repair.text}"
    return replace(result, reason=reason, missing_hypothesis=repair.text, comment=repair.comment)
