"""The stages of the search: each family in each setting, and the confirmation of what it finds."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

from lemmata.checks.refuter.outcomes import Outcome
from lemmata.checks.refuter.quantified.assumptions import assumed
from lemmata.checks.refuter.quantified.confirming import Confirmer, Finding
from lemmata.checks.refuter.quantified.drafts import Draft
from lemmata.checks.refuter.quantified.families import Family
from lemmata.checks.refuter.quantified.members import Unfit
from lemmata.checks.refuter.quantified.specimens import Setting, Specimen, pairings, settings
from lemmata.checks.refuter.search import CounterexampleSearch, searching
from lemmata.numerics.effort import METER, OutOfWork
from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas.tree import Node
from lemmata.theorems.claim import Claim
from lemmata.theorems.opening import cases_of, scope_names

# The effort for one family, in one dimension and in more; and the work after which no further family is begun.
_ON_A_LINE, _IN_SPACE, _WORK = 0.13, 0.08, 4_000_000
# A search is repeated this often with the points at which its find broke a hypothesis.
_RETRIES, _RETRIES_WITHOUT_FUNCTIONS = 1, 5
_MOST_DOUBTS, _MOST_CONFIRMATIONS, _MANY_VARIABLES = 3, 4, 4


class QuantifiedSearch:
    """`proves` says whether the kernel proves a claim."""

    def __init__(self, claim: Claim, conclusion: Node, effort: float, proves: Callable[[Claim], bool]) -> None:
        self.claim, self.effort = claim, effort
        self.confirmers = [Confirmer(claim, case, proves) for case in cases_of(conclusion, claim.meaning.scope)]
        self.broken: Finding | None = None
        # Where the claim may fail, but that could not be settled.
        self.doubts: list[Finding] = []
        # For each case of the conclusion, a point at which it holds, and all the hypotheses do.
        self.held: list[Finding] = []
        # The families whose search ran to its end, and how many instances that took in which dimensions.
        self.families: dict[str, None] = {}
        self.instances, self.dimensions = 0, set[int]()
        self.finished = False

    def run(self) -> None:
        witness = self.claim.witness or {}
        for confirm in self.confirmers if witness else ():
            if not self.broken and all(variable.name in witness for variable in confirm.case.variables):
                self._record(confirm, confirm(dict(witness)))
        for confirm in self.confirmers:
            if not self.broken:
                self._search(confirm, self.effort / len(self.confirmers) ** 0.5)
        self.finished = True

    def _search(self, confirm: Confirmer, effort: float) -> None:
        draft, start = Draft.of(self.claim, confirm.case), METER.spent
        calls: list[tuple[Specimen, Outcome]] = []
        for setting, families in self._trials(draft, confirm):
            if self.broken or len(self.doubts) >= _MOST_DOUBTS or METER.spent - start > _WORK * max(effort, 0.3):
                break
            share = 1 if not families else _ON_A_LINE if setting.dimension == 1 else _IN_SPACE
            share /= 2 if any(family.slopes for family in families) else 1
            with suppress(Unfit, InputError, OutOfWork):
                calls += self._try(confirm, draft, setting, families, effort * share)
        calls.sort(key=lambda call: (call[1].closeness > 1e-9, call[1].point.complexity))
        for specimen, outcome in calls[:_MOST_CONFIRMATIONS] if not (self.broken or self.doubts) else ():
            if (found := _confirmed(confirm, specimen, outcome)).kind in ("holds", "tie"):
                self.held.append(found)
                return

    def _trials(self, draft: Draft, confirm: Confirmer) -> Iterator[tuple[Setting, Sequence[Family]]]:
        """An error outranks a refutation, so a kink comes first if nothing says that a gradient exists."""
        statement = self.claim.meaning
        takes_gradients = any("grad" in scope_names(x, statement.scope) for x in (draft.holds, *statement.given))
        kinks_first = takes_gradients and not all(assumed(draft, f.name).is_differentiable for f in statement.functions)
        is_smooth = self._taken_as_differentiable(confirm)
        usable = [
            families
            for families in pairings(len(statement.functions), kinks_first)
            if all(own.gradient or f.name not in is_smooth for f, own in zip(statement.functions, families))
        ]
        # The plainest families in every setting come before the others in any.
        everywhere = settings(draft)
        yield from product(everywhere[:1], usable[:3])
        yield from product(everywhere[1:], usable[:2])
        yield from product(everywhere[:1], usable[3:])
        yield from ((setting, families) for families in usable[2:] for setting in everywhere[1:])

    def _try(
        self, confirm: Confirmer, draft: Draft, setting: Setting, families: Sequence[Family], effort: float
    ) -> list[tuple[Specimen, Outcome]]:
        """Its closest call, if it ends without a find."""
        failures: list[Any] = []
        for _ in range(1 + (_RETRIES if families else _RETRIES_WITHOUT_FUNCTIONS)):
            specimen = Specimen.of(draft, setting, families, failures)
            search = CounterexampleSearch(specimen.goal, effort, tame=len(specimen.goal.variables) > _MANY_VARIABLES)
            search.run()
            evidence = search.evidence
            if evidence.broken:
                found = self._record(confirm, _confirmed(confirm, specimen, evidence.broken))
                if not found.failures:
                    return []
                failures += found.failures
            elif doubt := evidence.doubt:
                self.doubts.append(Finding("unknown", {}, specimen.goal, doubt))
                return []
            elif closest := evidence.closest:
                self.families |= dict.fromkeys(family.name for family in families)
                self.instances += evidence.instances
                self.dimensions.add(setting.dimension)
                return [(specimen, closest)]
            else:
                return []
        return []

    def _taken_as_differentiable(self, confirm: Confirmer) -> set[str]:
        """A function without a gradient is not smooth, which another case of that conclusion sees to."""
        others = {own.case.differentiated for own in self.confirmers if own is not confirm}
        return {function.name for function in self.claim.meaning.functions if function.name in others}

    def _record(self, confirm: Confirmer, found: Finding) -> Finding:
        if found.kind == "undefined" and self._taken_as_differentiable(confirm):
            found = found._replace(kind="unknown")
        if found.breaks:
            self.broken = found
        elif found.kind == "unknown":
            self.doubts.append(found)
        return found


def _confirmed(confirm: Confirmer, specimen: Specimen, outcome: Outcome) -> Finding:
    witness: dict[str, Any] = {}
    try:
        witness = specimen.witness(outcome.point)
        with searching():
            return confirm(witness, may_be_smooth=any(member.gradient for member in specimen.members))
    except InputError as error:
        return Finding("unknown", witness, why=str(error))
