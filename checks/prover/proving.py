"""From a claim to a checked certificate, or to the reason why there is none."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from flint import ctx as precision

from lemmata.checks.kernel import certificate
from lemmata.checks.kernel.certificate import Proof
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.learning.obligations import obligations_of
from lemmata.checks.kernel.obligations import Obligations
from lemmata.checks.kernel.rules import left_to_show
from lemmata.checks.kernel.support import Rejected, forget, require
from lemmata.checks.prover.finite_reading import is_better_finite
from lemmata.checks.prover.guided_search import GuidedSearch
from lemmata.checks.prover.hinting import Hints
from lemmata.checks.prover.inhabiting import Inhabitant, candidate_points
from lemmata.checks.prover.known_results import CitedLink, KnownResult
from lemmata.checks.prover.lemma_values import Offer, given_values
from lemmata.checks.prover.sampling import BITS
from lemmata.numerics.core.statement import Statement
from lemmata.numerics.effort import METER, OutOfTime
from lemmata.numerics.formulas.tree import conjuncts

_READING, _FINITENESS = 1_000_000, 60_000
# The steps under `proof` were not asked for, so they get this share of the work, after the plain search.
_FOR_STEPS = 0.3
# The most work for showing a part defined before the hints are tried on it.
_PLAIN_NEED = 300_000


class Prover:
    """Works on the links of one claim, and keeps what it finds from one attempt to the next."""

    def __init__(
        self,
        statement: Statement,
        reading_work: float = _READING,
        any_size: bool = False,
        witness: Mapping[str, Any] | None = None,
        hints: Sequence[Statement] = (),
        offers: Mapping[str, Offer] | None = None,
    ) -> None:
        forget()
        self.statement, self.any_size, self.witness, self.search = statement, any_size, witness, GuidedSearch()
        self._hint_statements, self._offers = hints, offers or {}
        # Read when they are first needed.
        self.hints: Hints | None = None
        # Why a lemma that was asked for cannot be cited.
        self.unusable: dict[str, str] = {}
        self._links: dict[str, list[KnownResult]] = {}
        # Why there is nothing to search for, for each link that the kernel cannot read.
        self.obstacles: dict[int, str] = {}
        self._goals: dict[int, list[Goal]] = {}
        self._point: Inhabitant | None = None
        self.obligations: Obligations | None = None
        self.all_finite = False
        with self._working(reading_work):
            self.all_finite = is_better_finite(statement, any_size)
        for place, link in enumerate(statement.steps):
            self.obstacles[place] = "the kernel ran out of work or time in reading the formula"
            with self._working(reading_work if self.obligations or not place else 0):
                try:
                    self.obligations = self.obligations or obligations_of(statement, any_size, self.all_finite)
                    self._goals[place] = self.obligations.goals(link)
                    del self.obstacles[place]
                except Rejected as error:
                    self.obstacles[place] = str(error)

    def attempt(self, place: int, work: float, known_point: Mapping[str, Any] | None = None) -> bool:
        """Whether a proof of that link has been found. `known_point` is one that the refuter saw in the domain."""
        if place not in self._goals:
            return False
        goals = self._goals[place][::-1]
        is_guided = self._hint_statements or any(offer.is_asked_for for offer in self._offers.values())
        if is_guided:
            self._try_guided(goals, work, with_steps=False)
        with self._working(work / 2 if is_guided else work):
            all(map(self.search.prove, goals))
        if not all(offer.is_asked_for for offer in self._offers.values()):
            self._try_guided(goals, work if is_guided else work * _FOR_STEPS, with_steps=True)
        with self._working(max(work, _READING)):
            if all(map(self.search.has_proved, goals)):
                self._point = self._point if self._point is not None else self._inhabitant(known_point)
                return self._point is not None
        return False

    def _try_guided(self, goals: list[Goal], work: float, with_steps: bool) -> None:
        """The first goal is the relation. The others, that it is defined, seldom need help."""
        for goal in goals:
            with self._working(_READING):
                if self.search.has_proved(goal):
                    continue
            if goal is not goals[0]:
                with self._working(min(work / 8, _PLAIN_NEED)):
                    if self.search.prove(goal):
                        continue
            is_proved = False
            with self._working(work + _READING):
                assert self.obligations
                self.hints = self.hints or Hints(self._hint_statements, self.obligations, self.search)
                known = self.hints.proved_in(goal.context, self._lemmas(with_steps), work)
                with METER.allowing(work):
                    is_proved = self.search.prove_with(goal, known, work)
            if not is_proved:
                return

    def _lemmas(self, with_steps: bool) -> list[KnownResult]:
        offered = {name: offer for name, offer in self._offers.items() if offer.is_asked_for or with_steps}
        for name, offer in offered.items():
            if name not in self._links and name not in self.unusable:
                assert self.obligations
                try:
                    with METER.apart():
                        lemma = certificate.unchecked_lemma(offer.certificate, self.statement.scope.library)
                        given = given_values(offer, lemma.obligations, self.obligations)
                        places = range(len(lemma.conclusions))
                        self._links[name] = [CitedLink(lemma, link, given, offer.is_asked_for) for link in places]
                except Rejected as error:
                    self.unusable[name] = str(error)
        return [link for name in offered for link in self._links.get(name, ())]

    def unproved(self, place: int) -> Goal | None:
        """The part of a link that resisted."""
        with self._working(_READING):
            for goal in reversed(self._goals.get(place, ())):
                for left in left_to_show(goal):
                    if left not in self.search.proved:
                        return self.search.resisting(left)
        return None

    def certificate(self, places: list[int], name: str) -> tuple[dict[str, Any], Proof]:
        """For all links, or for one as a claim of its own. It has been through the kernel, as JSON."""
        assert self._point is not None
        statement = self.statement
        if len(places) < len(statement.steps) and statement.formula:
            statement, name = (
                statement.concluding(conjuncts(statement.formula)[places[0]]),
                f"{name}.step-{places[0] + 1}",
            )
        with METER.apart(), precision.workprec(BITS):
            obligations = obligations_of(statement, self.any_size, self.all_finite)
            goals = [*obligations.all_goals(), *obligations.inhabited(*self._point)]
            require(all(map(self.search.prove, goals)), "a link has no proof of its own")
            steps = self.search.steps_for([*goals, *self._shown_finite(obligations)])
            written = certificate.written(Proof(obligations, self._point.point, steps, self._point.law), name)
            return written, certificate.verified(written, statement.scope.library)

    def _shown_finite(self, obligations: Obligations) -> Iterator[Goal]:
        """The claim takes its means to be finite. Where a short search shows that, the verdict need not say it."""
        pairs = [pair for link in obligations.statement.steps for pair in obligations.taken_as_finite(link)]
        for goal in dict.fromkeys(goal for _, goal in pairs):
            is_shown = False
            with self._working(_FINITENESS):
                is_shown = any(self.search.solve(goal, allowance) for allowance in range(3))
            if is_shown:
                yield goal

    def _inhabitant(self, known: Mapping[str, Any] | None) -> Inhabitant | None:
        assert self.obligations
        for point in candidate_points(self.obligations, [known, self.witness]):
            with suppress(Rejected):
                if all(self.search.solve(goal, 1) for goal in self.obligations.inhabited(*point)):
                    return point
        return None

    @contextmanager
    def _working(self, work: float) -> Iterator[None]:
        with suppress(OutOfTime, Rejected), METER.apart(), METER.trying(work), precision.workprec(BITS):
            yield
