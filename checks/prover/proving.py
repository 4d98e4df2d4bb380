"""From a claim to a checked certificate, or to the reason why there is none."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from flint import ctx as precision

from lemmata.checks.kernel import certificate
from lemmata.checks.kernel.certificate import Proof
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.rules import left_to_show
from lemmata.checks.kernel.statement import Statement
from lemmata.checks.kernel.support import Rejected, forget, require
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.engine import Search
from lemmata.checks.prover.inhabiting import candidate_points
from lemmata.checks.prover.sampling import BITS
from lemmata.numerics.effort import METER, OutOfTime
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Node
from lemmata.theorems.claim import Claim, conjuncts

_READING = 1_000_000


def about(claim: Claim, relation: Node, name: str) -> Claim:
    """Another relation on the same domain."""
    keys: dict[str, Any] = {"given": claim.given, "let": claim.let, "effort": claim.effort}
    return Claim(to_text(relation), claim.for_, name=f"{claim.name}.{name}", **keys)


class Prover:
    """Works on the links of one claim, and keeps what it finds from one attempt to the next."""

    def __init__(self, claim: Claim, reading_work: float = _READING, any_size: bool = False) -> None:
        forget()
        assert claim._holds is not None
        self.claim, self.any_size, self.search = claim, any_size, Search()
        self.links = conjuncts(claim._holds)
        # Why there is nothing to search for, for each link that the kernel cannot read.
        self.obstacles: dict[int, str] = {}
        self._goals: dict[int, list[Goal]] = {}
        self._point: Mapping[Term, Term] | None = None
        self.statement: Statement | None = None
        for place, link in enumerate(self.links):
            self.obstacles[place] = "the kernel ran out of work or time in reading the formula"
            with self._working(reading_work if self.statement or not place else 0):
                try:
                    self.statement = self.statement or Statement(claim, any_size)
                    self._goals[place] = self.statement.goals(link)
                    del self.obstacles[place]
                except Rejected as error:
                    self.obstacles[place] = str(error)

    def attempt(self, place: int, work: float, known_point: Mapping[str, Any] | None = None) -> bool:
        """Whether a proof of that link has been found. `known_point` is one that the refuter saw in the domain."""
        if place in self._goals:
            with self._working(work):
                if all(map(self.search.prove, reversed(self._goals[place]))):
                    self._point = self._point if self._point is not None else self._inhabitant(known_point)
                    return self._point is not None
        return False

    def unproved(self, place: int) -> Goal | None:
        """The part of a link that resisted."""
        with self._working(_READING):
            for goal in reversed(self._goals.get(place, ())):
                for left in left_to_show(goal):
                    if left not in self.search.proved:
                        return self.search.resisting(left)
        return None

    def certificate(self, places: list[int]) -> tuple[dict[str, Any], Proof]:
        """For all links, or for one as a claim of its own. It has been through the kernel, as JSON."""
        assert self._point is not None
        whole = len(places) == len(self.links)
        claim = self.claim if whole else about(self.claim, self.links[places[0]], f"step-{places[0] + 1}")
        with METER.apart(), precision.workprec(BITS):
            statement = Statement(claim, self.any_size)
            goals = [*statement.all_goals(), *statement.inhabited(self._point)]
            require(all(map(self.search.prove, goals)), "a link has no proof of its own")
            written = certificate.written(Proof(statement, self._point, self.search.steps_for(goals)))
            return written, certificate.verified(written)

    def _inhabitant(self, known: Mapping[str, Any] | None) -> Mapping[Term, Term] | None:
        assert self.statement
        for point in candidate_points(self.statement, known):
            with suppress(Rejected):
                if all(self.search.solve(goal, 1) for goal in self.statement.inhabited(point)):
                    return point
        return None

    @contextmanager
    def _working(self, work: float) -> Iterator[None]:
        with suppress(OutOfTime, Rejected), METER.apart(), METER.trying(work), precision.workprec(BITS):
            yield
