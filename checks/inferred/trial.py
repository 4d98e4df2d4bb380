"""The verdict on one inferred step. It is tried with more and more of the facts in scope, and keeps the fewest."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

from lemmata.checks.inferred import plans
from lemmata.checks.inferred.plans import Plan
from lemmata.checks.inferred.prospects import (
    free_atoms,
    has_unknowns,
    is_about_finiteness,
    is_hopeless,
    loose_atoms,
    may_need_functions,
    occurring_once,
    unbalanced_atoms,
)
from lemmata.checks.inferred.repairs import Repair, repairs
from lemmata.checks.results import Result, plural
from lemmata.numerics.core.statement import Wording
from lemmata.numerics.errors import shorten
from lemmata.numerics.formulas.tree import Index, Name, Node, Relation
from lemmata.theorems.unmarked.choosing.instances import Instance
from lemmata.theorems.unmarked.choosing.selection import Selection, Selector, is_a_range
from lemmata.theorems.unmarked.drafting.drafts import Draft, drafted
from lemmata.theorems.unmarked.drafting.sorts import Sorts
from lemmata.theorems.unmarked.facts import Doubt, Fact, InferredStep, Kind, Standing
from lemmata.theorems.unmarked.forms import Property, head_name, names, names_of, shown
from lemmata.theorems.verdicts import Verdict

Attempt = Callable[[Wording, Plan], Result]
_MOST_DROPS, _FEW_DOUBTS, _MOST_SHOWN, _FEWEST_INSTANCES = 8, 4, 5, 10
_MOST_TRIES_ONCE_IT_HOLDS = 2
_ADVICE = "a comment such as 'lemmata context: given …' can say more"


@dataclass(frozen=True)
class _Outcome:
    selection: Selection
    draft: Draft
    result: Result
    plan: Plan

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
        self._drafts: dict[Selection, Draft | None] = {}
        self._tried: dict[tuple[Wording, Plan], Result] = {}

    def result(self) -> Result:
        if is_about_finiteness(self.relation):
            return self._unread("it says whether something is finite, and every term is read as a finite number")
        held: _Outcome | None = None
        failed: Selection | None = None
        tries_after_it_held = 0
        for selection in self.selector.selections():
            if tries_after_it_held == _MOST_TRIES_ONCE_IT_HOLDS:
                break
            tries_after_it_held += bool(held)
            if is_hopeless(self.relation, selection):
                failed = selection
                continue
            outcome = self._try(selection, plans.SHORT_PROOF if held else plans.SORTING)
            if outcome and outcome.verdict == Verdict.PROVED:
                return self._proved(outcome)
            if outcome and outcome.verdict == Verdict.REFUTED:
                failed = selection
            elif outcome and not held and outcome.verdict != Verdict.ERROR:
                held = outcome
        survivors = [(held.selection, plans.LONG_PROOF)] if held else []
        survivors += [(selection, plans.WITH_FUNCTIONS) for selection in filter(None, [self._with_functions()])]
        outcomes = []
        for selection, plan in survivors:
            outcome = self._try(selection, plan)
            if outcome and outcome.verdict == Verdict.PROVED:
                return self._proved(outcome)
            outcomes += [outcome] if outcome else []
        for outcome in outcomes:
            searched = outcome if outcome.verdict == Verdict.REFUTED else self._try(outcome.selection, plans.SETTLING)
            if searched and _is_tested(searched):
                return self._holding(searched)
            if searched and searched.verdict == Verdict.REFUTED:
                failed = outcome.selection
        return self._failing(failed) if failed else self._unread(self._why_not_tested())

    def _with_functions(self) -> Selection | None:
        """If a function's properties, or the arguments at which it is taken, may matter."""
        selection = self.selector.with_functions()
        draft = self._draft(selection)
        return selection if draft and draft.has_functions and may_need_functions(self.relation, selection) else None

    def _draft(self, selection: Selection) -> Draft | None:
        if selection not in self._drafts:
            self._drafts[selection] = drafted(self.relation, selection, self.background)
        return self._drafts[selection]

    def _try(self, selection: Selection, plan: Plan) -> _Outcome | None:
        if (draft := self._draft(selection)) is None:
            return None
        if (draft.wording, plan) not in self._tried:
            self._tried[draft.wording, plan] = self.attempt(draft.wording, plan)
        return _Outcome(selection, draft, self._tried[draft.wording, plan], plan)

    def _holding(self, outcome: _Outcome) -> Result:
        if outcome.verdict == Verdict.PROVED:
            return self._proved(outcome)
        count = outcome.result.instances or 0
        return self._reported(outcome, Verdict.CHECKED, f"no counterexample in {count:,} {plural('instance', count)}")

    def _proved(self, outcome: _Outcome) -> Result:
        """Each hypothesis is dropped if the proof survives without it. Ranges go together, or stay."""
        used = [instance for instance in outcome.draft.used if not _gives_a_sort(instance)]
        bounds = [one for one in used if is_a_range(one) and not isinstance(one.body, Property)]
        facts = [one for one in used if one not in bounds]
        is_the_only_one = len(facts) == 1 and not is_a_range(facts[0])
        for instance in () if is_the_only_one else reversed(facts[:_MOST_DROPS]):
            outcome = self._without(outcome, [instance])
        if bounds:
            outcome = self._without(outcome, bounds)
        return self._reported(outcome, Verdict.PROVED, outcome.result.reason)

    def _without(self, outcome: _Outcome, instances: list[Instance]) -> _Outcome:
        selection = outcome.selection.without(instances)
        draft = self._draft(selection)
        if not draft or not _added(draft) <= _added(outcome.draft) or is_hopeless(self.relation, selection):
            return outcome
        shorter = self._try(selection, plans.SHORT_PROOF)
        return shorter if shorter and shorter.verdict == Verdict.PROVED else outcome

    def _failing(self, selection: Selection) -> Result:
        """It fails with the facts chosen. That is worth a word only if little is missing, or it nearly holds."""
        if not self.step.is_asserted:
            return self._unread("it is a goal, or holds only as the words round it say, and no proof was found")
        loose, doubts = loose_atoms(self.relation, selection.instances), self._doubts(names(self.relation))
        # In a scope that is nearly understood, an atom on one side may be a parameter, as in Young's inequality.
        lone = occurring_once(self.relation, loose) if len(doubts) <= _FEW_DOUBTS else loose
        if lone and (doubts or not all(map(self._has_a_range_here, lone))):
            return self._resting_on(selection, lone)
        whole = self._with_everything(may_be_refuted=not doubts) if len(doubts) <= _FEW_DOUBTS else None
        if whole and whole.verdict in (Verdict.PROVED, Verdict.CHECKED):
            return self._holding(whole)
        if whole and whole.verdict == Verdict.REFUTED:
            unknowns = self._not_understood(whole)
            strangers = dict.fromkeys(shown(atom) for atom in loose if not self._has_a_range_here(atom))
            unknowns += [{"text": f"what {stranger} is", "location": self.step.location} for stranger in strangers]
            if not unknowns or (len(unknowns) <= _FEW_DOUBTS and not lone and not _on_one_side(whole.draft)):
                return self._flagged(whole, unknowns, self._repair(selection))
        selection = self.selector.with_definitions(selection)
        if unbalanced := unbalanced_atoms(self.relation, selection.instances):
            return self._resting_on(selection, unbalanced)
        if (draft := self._draft(selection)) and (given_up := _on_one_side(draft)):
            return self._unread(f"it turns on {shorten(given_up[0], 120)}, which was not read")
        failed = self._try(selection, plans.BRIEF_SEARCH)
        if not failed or failed.verdict != Verdict.REFUTED:
            return self._unread(self._why_not_tested())
        repair = self._repair(selection)
        if not (repair or len(doubts) <= _FEW_DOUBTS or self._nearly_holds(selection)):
            return self._unread(f"it does not follow from what was read, and much was not; {_ADVICE}")
        return self._flagged(failed, self._not_understood(failed, is_whole=False), repair)

    def _with_everything(self, may_be_refuted: bool) -> _Outcome | None:
        """A search among many hypotheses is weak, so it can give `checked` only where all of them were read."""
        everything = self.selector.everything()
        draft = self._draft(everything)
        if not draft or len(draft.unknowns) + len(everything.left_out) > _FEW_DOUBTS:
            return None
        is_exact = may_be_refuted and not draft.unknowns and not everything.left_out
        searched = self._try(everything, plans.THOROUGH if is_exact else plans.SETTLING)
        if searched and searched.verdict == Verdict.REFUTED:
            return searched
        proved = self._try(everything, plans.LONG_PROOF)
        if proved and proved.verdict == Verdict.PROVED:
            return proved
        return searched if is_exact and searched and _is_tested(searched) else None

    def _nearly_holds(self, selection: Selection) -> bool:
        """An equation between the same atoms is algebra. An inequality may only point the wrong way."""
        assert isinstance(self.relation, Relation)
        if self.relation.operators == ("==",):
            return not has_unknowns(self.relation)
        draft = drafted(Relation(self.relation.args[::-1], self.relation.operators), selection, self.background)
        return bool(draft and self.attempt(draft.wording, plans.GLANCE).verdict == Verdict.CHECKED)

    def _flagged(self, failed: _Outcome, unknowns: list[dict[str, str]], repair: Repair | None) -> Result:
        if repair and repair.gives_a_first_range:
            unknowns = [
                {"text": f"the range of {repair.subject}, which is not given", "location": self.step.location},
                *unknowns,
            ]
        result = self._reported(failed, Verdict.DOUBTFUL if unknowns else Verdict.REFUTED, failed.result.reason)
        return _with_repair(replace(result, not_understood=unknowns[:_MOST_SHOWN] or None), repair)

    def _why_not_tested(self) -> str:
        reasons = [result.reason for result in self._tried.values() if result.verdict == Verdict.ERROR]
        if not self._tried:
            return "its two sides are not both real numbers, vectors or matrices"
        return reasons[0] if reasons else "no proof was found, and the search could not test it"

    def _has_a_range_here(self, atom: Node) -> bool:
        """Then its theorem claims the step for every value in that range."""
        scope = self.step.scope
        supposed = [name for fact in scope.facts if fact.kind is Kind.HYPOTHESIS for name in fact.names]
        return isinstance(atom, Name | Index) and head_name(atom) in (*supposed, *scope.arbitrary)

    def _resting_on(self, selection: Selection, loose: list[Node]) -> Result:
        symbols = list(dict.fromkeys(map(shown, free_atoms(self.relation, selection) or loose)))
        listed = shorten(", ".join(symbols[:3]), 120)
        unread = self._unread(f"it turns on {listed}, of which too little was read; {_ADVICE}")
        return _with_repair(replace(unread, turns_on=symbols), self._repair(selection, only_signs=True))

    def _repair(self, selection: Selection, only_signs: bool = False) -> Repair | None:
        for repair in repairs(self.relation, selection, only_signs):
            if self._survives(repair, selection, plans.GLANCE):
                for part in repair.parts if len(repair.parts) > 1 else ():
                    smaller = repair.without(part)
                    repair = smaller if smaller.parts and self._survives(smaller, selection, plans.GLANCE) else repair
                if self._survives(repair, selection, plans.BRIEF_SEARCH):
                    return repair
        return None

    def _survives(self, repair: Repair, selection: Selection, plan: Plan) -> bool:
        repaired = repair.applied_to(selection)
        outcome = None if is_hopeless(self.relation, repaired) else self._try(repaired, plan)
        return bool(outcome and outcome.verdict == Verdict.CHECKED)

    def _doubts(self, symbols: frozenset[str]) -> list[Doubt]:
        return [doubt for doubt in reversed(self.step.scope.doubts) if doubt.bears_on(symbols)]

    def _not_understood(self, failed: _Outcome, is_whole: bool = True) -> list[dict[str, str]]:
        symbols = names(self.relation) | names_of(instance.condition for instance in failed.draft.used)
        entries = [(doubt.text, doubt.location) for doubt in self._doubts(symbols)]
        # What gave the author a result that does not follow may give this step too.
        trusted = [one.fact for one in failed.draft.used if one.fact.steps]
        entries += [
            (f"why {shorten(shown(fact.condition), 100)} holds", fact.location)
            for fact in trusted
            if self.selector.standing(fact) is Standing.UNREAD
        ]
        entries += [
            (f"what follows here from {shorten(shown(fact.condition), 100)}", fact.location)
            for fact in failed.selection.left_out
        ]
        others = failed.draft.unknowns if is_whole else ["whether the other facts in scope can hold at this point"]
        entries += [(text, self.step.location) for text in others]
        return [{"text": text, "location": location} for text, location in dict.fromkeys(entries)]

    def _reported(self, outcome: _Outcome, verdict: str, reason: str) -> Result:
        draft, here = outcome.draft, self.step.location
        presumed = [f"presumably {shown(guard)}" for instance in draft.used for guard in instance.presumed]
        entries = [(instance.text, instance.fact.location) for instance in draft.used]
        entries += [(text, here) for text in (*presumed, *draft.assumptions, *draft.for_definedness)]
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


def _on_one_side(draft: Draft) -> list[str]:
    """The meanings of its made-up names that occur just once."""
    occurring = Counter(re.findall(r"\w+", draft.wording.holds))
    return [meaning for name, meaning in draft.legend.items() if occurring[name] == 1]


def _is_tested(outcome: _Outcome) -> bool:
    """Hypotheses may leave a search no room. It had some if it could break a tightened copy of the step."""
    result = outcome.result
    if result.verdict != Verdict.CHECKED or (result.instances or 0) < _FEWEST_INSTANCES:
        return False
    has_hypotheses = len(outcome.draft.wording.given) > len(outcome.draft.for_definedness)
    return not has_hypotheses or result.twin is None or result.twin["verdict"] == Verdict.REFUTED


def _gives_a_sort(instance: Instance) -> bool:
    is_a_sort = isinstance(instance.body, Property) and instance.body.name in (
        "integer",
        "in",
        "finite",
        "distribution",
    )
    return is_a_sort or instance.fact.kind is Kind.USE


def _added(draft: Draft) -> set[str]:
    """What it has that the paper does not say."""
    random = [text.split()[1] for text in draft.wording.for_ if text.startswith("random ")]
    return {*draft.assumptions, *draft.for_definedness, *random}


def _with_repair(result: Result, repair: Repair | None) -> Result:
    if repair is None:
        return result
    reason = f"{result.reason}; no counterexample is left if {repair.text}"
    return replace(result, reason=reason, missing_hypothesis=repair.text, comment=repair.comment)
