"""Where a claim turns false as its constant moves: each witness is polished, and the refuter tries just inside."""

from __future__ import annotations

import math

from flint import fmpq

from lemmata.checks.constants.polishing import UNBOUNDED, Descent
from lemmata.checks.constants.probes import Failure, Probes, midway
from lemmata.checks.refuter.evidence import Evidence
from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.search import CounterexampleSearch, searching
from lemmata.numerics.effort import METER

_ROUNDS = 40
_POLISHED_ROUNDS = 6
_WORK = 14_000_000
_ROUNDING_WORK = 1_500_000
# The refuter's floats see no violation much smaller than this.
_RESOLUTION = fmpq(1, 10**11)
_TINY = fmpq(1, 10**30)
# A witness this long is likely the longest that was tried, and not the worst.
_LONG = 24


class Edge:
    """`side` is 1 if larger values fail. The claim fails just beyond `estimate`, and `safe` has survived a search."""

    def __init__(self, probes: Probes, safe: fmpq, failure: Failure) -> None:
        self.probes, self.failure, self.estimate = probes, failure, failure.value
        self.side = 1 if failure.value > safe else -1
        self.safe: fmpq | None = safe
        self.descent: Descent | None = None
        self._polishings = 0

    @property
    def is_unbounded(self) -> bool:
        return abs(self.limit or self.estimate) >= UNBOUNDED or not self.probes.family.allows(self.just_inside())

    @property
    def is_narrow(self) -> bool:
        return self.safe is not None and not self.is_beyond(self.just_inside(), self.safe)

    @property
    def digits(self) -> int:
        """How many digits of the estimate the searches have fixed."""
        if self.is_narrow:
            return 30 if self.descent else 11
        if self.safe is None or not self.estimate:
            return 0
        return -math.ceil(math.log10(float(abs(1 - self.safe / self.estimate)) + 1e-11))

    @property
    def limit(self) -> fmpq | None:
        """An extrapolation beyond the sizes that can be tried."""
        return self.descent.limit if self.descent else None

    @property
    def grows_with_size(self) -> bool:
        return self.limit is not None or max(self.failure.outcome.point.sizes.values(), default=0) >= _LONG

    def is_beyond(self, value: fmpq, other: fmpq) -> bool:
        return bool(self.side * (value - other) > 0)

    def just_inside(self) -> fmpq:
        if self.probes.family.is_integer:
            return self.estimate - self.side
        room = abs(self.estimate) * _RESOLUTION
        return midway(self.estimate - self.side * room, self.estimate - 2 * self.side * room)

    def narrow(self, failure: Failure) -> None:
        """Start from a failure that is no farther out than the estimate."""
        self._take(failure)
        with METER.trying(_WORK):
            for turn in range(_ROUNDS):
                inside = self.just_inside()
                if self.is_narrow or self.is_unbounded or self.limit is not None:
                    return
                is_hopeful = not self.probes.family.is_integer and (turn < 2 or turn % 3 == 0)
                value = inside if is_hopeful else self._halfway()
                if self.probes.family.allows(value) and (broken := self.probes.at(value, self.grows_with_size)):
                    self._take(broken)
                else:
                    self.safe = value

    def witness_at(self, value: fmpq) -> Failure | None:
        """A confirmed failure at that value, as simple as can be."""
        goal = Goal(self.probes.family.at(value), self.failure.link)
        evidence: Evidence = CounterexampleSearch(goal, 0.1).evidence
        with searching(), METER.trying(_ROUNDING_WORK):
            evidence.examine([self.failure.outcome.point])
            for point in self.descent.points_beyond(value) if self.descent else ():
                if evidence.broken:
                    break
                evidence.examine([point])
            if not self.failure.outcome.point.law:
                evidence.simplify()
        return Failure(value, self.failure.link, evidence.broken) if evidence.broken else None

    def _halfway(self) -> fmpq:
        if self.safe is None:
            return midway(self.estimate, self.estimate - self.side * (abs(self.estimate) or 1) * fmpq(3, 2))
        value = midway(self.estimate, self.safe)
        return fmpq(((self.estimate + self.safe) / 2).floor()) if self.probes.family.is_integer else value

    def _bisect(self) -> None:
        """The least demanding value at which this one witness still breaks the claim."""
        unbroken = self.safe
        with METER.trying(_ROUNDING_WORK):
            while unbroken is not None and abs(self.estimate - unbroken) > abs(self.estimate) * _RESOLUTION / 4 + _TINY:
                value = midway(self.estimate, unbroken)
                if failure := self.probes.at_point(value, self.failure.link, self.failure.outcome.point):
                    self.failure, self.estimate = self.probes.keep(failure), value
                else:
                    unbroken = value

    def _take(self, failure: Failure) -> None:
        self.failure, self.estimate, self.descent = failure, failure.value, None
        # A law is not polished: the refuter has its own descent for that.
        can_move = failure.is_violation and not self.probes.family.is_integer and not failure.outcome.point.law
        if can_move and self._polishings < 3 * _POLISHED_ROUNDS:
            self._polishings += 1
            descent = Descent(
                self.probes.family, failure, self.side, self._halfway() if self.safe is None else self.safe
            )
            if descent.threshold is not None and not self.is_beyond(
                descent.threshold, failure.value + self.side * _TINY
            ):
                self.descent = descent
                self.estimate = descent.threshold if abs(descent.threshold) > _TINY else fmpq(0)
        if self.descent is None and not self.probes.family.is_integer:
            self._bisect()
        if self.safe is not None and self.is_beyond(self.safe, self.estimate + self.side * _TINY):
            passed = [value for value in self.probes.survived if self.is_beyond(self.estimate, value)]
            self.safe = min(passed, key=lambda value: abs(value - self.estimate), default=None)
