"""The prover's part in a verdict."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from lemmata.checks.kernel.support import Rejected
from lemmata.checks.output.notation import conditions, relation
from lemmata.checks.prover.proving import Prover
from lemmata.checks.results import Result, result_for
from lemmata.checks.runner.verification import as_proved
from lemmata.numerics.effort import METER, OutOfTime
from lemmata.numerics.errors import shorten
from lemmata.numerics.formulas.printing import to_text
from lemmata.theorems.claim import Claim

# Units of work at effort 1: before the refuter's search, and after it.
_FIRST_TRY, _SECOND_TRY = 500_000, 4_500_000


class Proofs:
    def __init__(self, claim: Claim) -> None:
        self.claim, self.deadline = claim, METER.deadline
        # A low effort shortens the search for a proof only where none was asked for.
        self.effort = max(claim.effort, 1 if claim.expect == "proved" else 0)

    @cached_property
    def prover(self) -> Prover:
        return Prover(self.claim, 2 * _FIRST_TRY * max(self.effort, 0.2))

    def first_try(self, place: int) -> Result | None:
        work = _SECOND_TRY * self.effort / 2 if self.claim.expect == "proved" else _FIRST_TRY * min(self.effort, 1)
        return self._result([place]) if self.prover.attempt(place, work) else None

    def second_try(self, place: int, unproved: Result) -> Result:
        """`unproved` is what the refuter found, which may name a point of the domain."""
        point = (unproved.closest or {}).get("at")
        found = self.prover.attempt(place, _SECOND_TRY * self.effort, point) and self._result([place])
        return found or replace(unproved, no_proof=self._why_not(place))

    def whole(self) -> Result | None:
        return self._result(list(range(len(self.prover.links))))

    def _result(self, places: list[int]) -> Result | None:
        # Checking is not search, so only the claim's own time limit ends it.
        with suppress(OutOfTime, Rejected), METER.until(self.deadline):
            certificate, proof = self.prover.certificate(places)
            return as_proved(result_for(self.claim, "undecided", "", certificate=certificate), proof)
        return None

    def _why_not(self, place: int) -> str:
        if place in self.prover.obstacles:
            return self.prover.obstacles[place]
        tried = f"; tried {', '.join(self.prover.search.tried)}" if self.prover.search.tried else ""
        with METER.until(self.deadline):
            goal = self.prover.unproved(place)
        if goal is None:
            return "no exact point of the domain was found, or time ran out; a witness may supply one"
        where = ", ".join(map(to_text, conditions(goal.context)))
        what = (
            "ruling out the case"
            if goal.term.op == "number"
            else shorten(to_text(relation(goal.term, goal.signs)), 200)
        )
        return f"what resisted is {what}{f' where {shorten(where, 300)}' * bool(where)}{tried}"
