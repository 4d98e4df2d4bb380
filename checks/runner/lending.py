"""Checks the lemmas of a claim before the claim, each once, and hands their certificates on."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from lemmata.checks.results import Result, result_for
from lemmata.checks.runner.requests import Lent
from lemmata.numerics.errors import InputError, shorten, suggestion
from lemmata.theorems.catalogue import catalogue
from lemmata.theorems.claim import Claim
from lemmata.theorems.claim_files import Unreadable
from lemmata.theorems.derivation import Derivation
from lemmata.theorems.hints import citation
from lemmata.theorems.verdicts import Verdict


class _Named(NamedTuple):
    """`claim` is None for a name that belongs to something that could not be read as one claim."""

    text: str
    claim: Claim | None
    is_asked_for: bool


class Lending:
    """`result` may be called from many threads. A name is looked for in the claim's file, the run and the catalogue."""

    def __init__(
        self, jobs: Iterable[object], check: Callable[[Claim, Sequence[Lent]], Result], offers_steps: bool = True
    ) -> None:
        self._check = check
        named = [job for job in jobs if isinstance(job, Claim | Derivation | Unreadable)]
        self._in_run = {job.name: job if isinstance(job, Claim) else None for job in reversed(named)}
        self._lemmas: dict[Claim, list[_Named]] = {}
        self._errors: dict[Claim, str] = {}
        pending = [job for job in named if isinstance(job, Claim) and (job.using or job.proof)]
        while pending:
            if (claim := pending.pop()) not in self._lemmas:
                self._lemmas[claim] = self._looked_up(claim, offers_steps)
                pending += [own.claim for own in self._lemmas[claim] if own.claim]
        self._break_cycles()
        cited = {own.claim for lemmas in self._lemmas.values() for own in lemmas if own.claim}
        self._locks = {claim: threading.Lock() for claim in cited}
        self._results: dict[Claim, Result] = {}

    def result(self, claim: Claim) -> Result:
        if claim not in self._locks:
            return self._checked(claim)
        # No cycle is left, so no two threads wait for each other.
        with self._locks[claim]:
            if claim not in self._results:
                self._results[claim] = self._checked(claim)
            return self._results[claim]

    def _checked(self, claim: Claim) -> Result:
        if claim in self._errors:
            return result_for(claim, Verdict.ERROR, self._errors[claim])
        lemmas = []
        for text, own, is_asked_for in self._lemmas.get(claim, ()):
            result = self.result(own) if own else None
            verdict, certificate = (result.verdict, result.certificate) if result else (Verdict.ERROR, None)
            if certificate or is_asked_for:
                lemmas.append(Lent(text, verdict, certificate, is_asked_for))
        verdicts = {citation(own.text).name: str(own.verdict) for own in lemmas if own.is_asked_for}
        return replace(self._check(claim, lemmas), using=verdicts or None)

    def _looked_up(self, claim: Claim, offers_steps: bool) -> list[_Named]:
        try:
            found = [_Named(text, self._lemma(text, claim), True) for text in claim.using]
        except InputError as error:
            self._errors[claim] = f"using: {error}"
            return []
        # A claim that is expected to fail has no use for lemmas, and need not wait for them.
        if offers_steps and claim.holds and not claim.stated and claim.expect != Verdict.REFUTED:
            steps = [self._in_run.get(name) for name in claim.proof]
            asked_for = [own.claim for own in found]
            found += [_Named(step.name, step, False) for step in steps if step and step not in asked_for]
        return found

    def _lemma(self, text: str, citing: Claim) -> Claim | None:
        name, values = citation(text)
        known = {**self._in_run, **citing.lemmas}
        if name not in known:
            known = {claim.name: claim for claim in catalogue()} | known
        if name not in known:
            raise InputError(f"no claim is named '{shorten(name)}'{suggestion(name, known)}")
        if (lemma := known[name]) and values:
            variables = [own.name for own in lemma.meaning.declared] + [own.name for own in lemma.meaning.functions]
            for unknown in [own for own in values if own not in variables]:
                hint = suggestion(unknown, variables) or f"; its variables are {', '.join(variables) or 'none'}"
                raise InputError(f"{unknown} is not a variable of {shorten(name)}{hint}")
        return lemma

    def _break_cycles(self) -> None:
        """A cycle of `using` is an error. A step under `proof` that leads back to its claim lends nothing."""
        for claim in self._lemmas:
            if path := self._path(claim, claim, only_using=True):
                names = " → ".join(shorten(own.name, 40) for own in (claim, *path))
                self._errors[claim] = f"using: the lemmas are circular ({names})"
        for claim in self._errors:
            self._lemmas[claim] = []
        self._lemmas = {
            claim: [own for own in lemmas if own.is_asked_for or not self._path(own.claim, claim, only_using=False)]
            for claim, lemmas in self._lemmas.items()
        }

    def _path(self, start: Claim | None, end: Claim, only_using: bool) -> list[Claim]:
        """The claims after `start` on a way to `end`, or none."""
        paths: dict[Claim, list[Claim]] = {}
        pending: list[tuple[Claim, list[Claim]]] = [(start, [])] if start else []
        while pending and end not in paths:
            claim, path = pending.pop(0)
            for _, lemma, is_asked_for in self._lemmas[claim]:
                if lemma and lemma not in paths and (is_asked_for or not only_using):
                    paths[lemma] = [*path, lemma]
                    pending.append((lemma, paths[lemma]))
        return paths.get(end, [])
