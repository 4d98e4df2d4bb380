"""The prover's part in a verdict."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from lemmata.checks.kernel.support import Rejected
from lemmata.checks.output.notation import goal_text
from lemmata.checks.output.spellings import beyond_the_claim
from lemmata.checks.prover.proving import Prover
from lemmata.checks.results import Result, result_for
from lemmata.checks.runner.guidance import Guidance
from lemmata.checks.runner.requests import Lent
from lemmata.checks.runner.verification import as_proved
from lemmata.numerics.effort import METER, OutOfTime
from lemmata.numerics.formulas.tree import Node, Number
from lemmata.theorems.claim import Claim
from lemmata.theorems.verdicts import Verdict

# Units of work at effort 1: before the refuter's search, and after it.
_FIRST_TRY, _SECOND_TRY = 500_000, 4_500_000


class Proofs:
    def __init__(self, claim: Claim, lemmas: Sequence[Lent] = (), conclusion: Node | None = None) -> None:
        """`conclusion` stands in for the claim's own."""
        self.claim, self.lemmas, self.deadline = claim, lemmas, METER.deadline
        self.guidance = Guidance(claim, lemmas)
        self.statement = claim.meaning.concluding(conclusion) if conclusion else claim.meaning
        self.name = f"{claim.name}.conclusion" if conclusion else claim.name
        # A low effort shortens the search for a proof only where none was asked for.
        self.effort = max(claim.effort, 1 if claim.expect == Verdict.PROVED or claim.have or claim.using else 0)

    @cached_property
    def provers(self) -> list[Prover]:
        """A claim about a few entries is often easier for any number of them, so that is tried first."""
        sizes = [size for variable in self.statement.declared for size in variable.shape]
        has_few_entries = any(isinstance(size.source, Number) and size.source.value > 2 for size in sizes)
        is_about_psd = any("psd" in hypothesis.uses for hypothesis in self.statement.hypotheses)
        has_few_entries |= is_about_psd and any(isinstance(size.source, Number) for size in sizes)
        readings = (True, False) if has_few_entries else (False,)
        work = 2 * _FIRST_TRY * max(self.effort, 0.2)
        hints, offers = self.guidance.hints, self.guidance.offers
        return [Prover(self.statement, work, any_size, self.claim.witness, hints, offers) for any_size in readings]

    def first_try(self, place: int) -> Result | None:
        if self.claim.expect == Verdict.PROVED:
            return self._attempt([place], _SECOND_TRY * self.effort / 2)
        if self.claim.have or self.claim.using:
            return self._attempt([place], _SECOND_TRY / 4)
        # A proof about means has more steps, and a search for a law takes longer too.
        return self._attempt([place], _FIRST_TRY * min(self.effort, 1) * (3 if self.statement.random_variables else 1))

    def second_try(self, place: int, unproved: Result) -> Result:
        """`unproved` is what the refuter found, which may name a point of the domain."""
        self.guidance.abandon_false_hints(self.provers)
        proved = self._attempt(
            [place], _SECOND_TRY * self.effort / len(self.provers), (unproved.closest or {}).get("at")
        )
        # Saying why is no search, and must not be cut short.
        with METER.until(math.inf):
            remarks = [] if proved else [*self.guidance.remarks(self.provers[-1]), self._why_not(place)]
        return proved or replace(unproved, no_proof="; ".join(remarks))

    def whole(self, work: float = _SECOND_TRY / 2, point: Mapping[str, Any] | None = None) -> Result | None:
        """`work` is for each link. `point` is one of the domain, if any is known."""
        return self._attempt(list(range(len(self.statement.steps))), work, point)

    def _attempt(self, places: list[int], work: float, point: Mapping[str, Any] | None = None) -> Result | None:
        for prover in self.provers:
            if all(prover.attempt(place, work, point) for place in places):
                # Checking is not search, so only the claim's own time limit ends it.
                with suppress(OutOfTime, Rejected), METER.until(self.deadline):
                    certificate, proof = prover.certificate(places, self.name)
                    proved = as_proved(result_for(self.claim, Verdict.UNDECIDED, "", certificate=certificate), proof)
                    remarks = [f"{remark}, and was not needed" for remark in self.guidance.remarks(prover)]
                    return replace(proved, reason="; ".join([proved.reason, *remarks]))
        return None

    def _why_not(self, place: int) -> str:
        prover = self.provers[-1]
        if place in prover.obstacles:
            return prover.obstacles[place]
        tried = f"; tried {', '.join(prover.search.tried)}" if prover.search.tried else ""
        with METER.until(self.deadline):
            goal = prover.unproved(place)
        if goal and goal.uses_law and prover.obligations:
            return f"what resisted is {beyond_the_claim(goal, prover.obligations)}{tried}"
        if goal is None:
            return "no exact point of the domain was found, or time ran out; a witness may supply one"
        return f"what resisted is {goal_text(goal)}{tried}"


def quick_proof(claim: Claim, work: float) -> Result | None:
    """A proof of the whole claim, with no search for a counterexample."""
    return Proofs(claim).whole(work)
