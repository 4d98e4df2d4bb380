"""A claim's hints and lemmas as the prover takes them, and what is to be said of those that gave nothing."""

from __future__ import annotations

import time
from collections.abc import Sequence
from functools import cached_property

from lemmata.checks.prover.lemma_values import Offer
from lemmata.checks.prover.proving import Prover
from lemmata.checks.results import Result, grounds
from lemmata.checks.runner.requests import Lent
from lemmata.numerics.core.statement import Statement
from lemmata.numerics.effort import METER
from lemmata.numerics.errors import shorten
from lemmata.numerics.formulas.tree import conjuncts
from lemmata.theorems.claim import Claim
from lemmata.theorems.hints import Citation, citation, cited_values, hint_statement
from lemmata.theorems.verdicts import Verdict

# The search for a counterexample to a hint is a short one, in this share of the time that is left.
_EFFORT, _SHARE_OF_TIME = 0.1, 0.15


class Guidance:
    def __init__(self, claim: Claim, lemmas: Sequence[Lent]) -> None:
        self.claim, self.lemmas = claim, lemmas
        # What the refuter made of each hint that resisted the first search for a proof.
        self._searched: dict[int, Result] = {}

    @cached_property
    def hints(self) -> list[Statement]:
        return [hint_statement(text, self.claim.meaning) for text in self.claim.have]

    @cached_property
    def offers(self) -> dict[str, Offer]:
        found = {}
        for text, _, certificate, is_asked_for in self.lemmas:
            cited = citation(text) if is_asked_for else Citation(text, {})
            if certificate:
                found[text] = Offer(certificate, cited_values(cited, self.claim.meaning), is_asked_for)
        return found

    def abandon_false_hints(self, provers: Sequence[Prover]) -> None:
        """So that the longer search for a proof spends nothing on them."""
        for tried in filter(None, [prover.hints for prover in provers]):
            for place in sorted(tried.failures):
                if place not in self._searched:
                    self._searched[place] = self._search(self.hints[place])
                if self._searched[place].verdict in (Verdict.REFUTED, Verdict.ERROR):
                    tried.abandoned.add(place)

    def remarks(self, prover: Prover) -> list[str]:
        found = []
        for text, verdict, certificate, is_asked_for in self.lemmas:
            if is_asked_for and not certificate:
                why = "it has no certificate" if verdict == Verdict.PROVED else f"its verdict is {verdict}"
                found.append(f"the lemma {shorten(citation(text).name)} gives nothing, as {why}")
            elif is_asked_for and text in prover.unusable:
                found.append(f"the lemma {shorten(text)} cannot be cited, as {prover.unusable[text]}")
        failures = prover.hints.failures if prover.hints else {}
        for place, why in sorted(failures.items()):
            found.append(f"hint {place + 1}, {shorten(self.claim.have[place])}, {self._fate(place, why)}")
        return found

    def _fate(self, place: int, why: str) -> str:
        searched = self._searched.get(place)
        if searched and searched.verdict == Verdict.REFUTED:
            return f"is false ({grounds(searched)})"
        if searched and searched.verdict == Verdict.ERROR:
            return f"is in error ({searched.reason})"
        return f"{why} (no counterexample to it was found)" if searched and searched.verdict == Verdict.CHECKED else why

    def _search(self, hint: Statement) -> Result:
        # Loaded only now, since a quick proof needs none of it.
        from lemmata.checks.runner.searches import searched

        holds, ranges, given, let = hint.wording
        alone = Claim(holds, ranges, given=given, let=let, over=self.claim.over, problem=self.claim.problem)
        assert alone.meaning.formula
        now = time.monotonic()
        with METER.until(now + _SHARE_OF_TIME * (METER.deadline - now)):
            results = [searched(alone, link, _EFFORT)[0] for link in conjuncts(alone.meaning.formula)]
        order = (Verdict.ERROR, Verdict.REFUTED, Verdict.UNDECIDED, Verdict.CHECKED)
        return min(results, key=lambda result: order.index(Verdict(result.verdict)))
