"""The refuter at single values of the constant, and a first pair of values that it tells apart."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from flint import fmpq

from lemmata.checks.constants.family import Family
from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Point
from lemmata.checks.refuter.outcomes import Outcome, outcomes
from lemmata.checks.refuter.search import CounterexampleSearch, searching
from lemmata.numerics.effort import METER
from lemmata.numerics.exact.simple import simplest_between
from lemmata.numerics.formulas.tree import Node

_EFFORT = 0.12
_RECALL_WORK = 100_000
_SIZES = [fmpq(1), *[x for size in (2, 8, 64) for x in (fmpq(size), fmpq(1, size))]]
_FAR = [x for power in (4, 9) for x in (fmpq(10**power), fmpq(1, 10**power))]
# Constants are mostly positive, and a denominator makes the other sign another problem.
_LADDER = [*_SIZES, *_FAR[:2], fmpq(0), *[-size for size in _SIZES], *_FAR[2:], *[-size for size in _FAR]]
_NARROWINGS = 14


@dataclass(frozen=True)
class Failure:
    """`link` is false or undefined at the outcome's point."""

    value: fmpq
    link: Node
    outcome: Outcome

    @property
    def is_violation(self) -> bool:
        return self.outcome.kind == "violated"


class Probes:
    def __init__(self, family: Family) -> None:
        self.family = family
        self.failed: dict[fmpq, Failure] = {}
        # Where a search found nothing, and where it met no instance at all.
        self.survived: set[fmpq] = set()
        self.silent: set[fmpq] = set()

    @property
    def violations(self) -> list[Failure]:
        return [failure for failure in self.failed.values() if failure.is_violation]

    def at(self, value: fmpq, thorough: bool = False) -> Failure | None:
        """Earlier witnesses are tried first."""
        for known in sorted(self.failed.values(), key=lambda known: abs(known.value - value))[:3]:
            if failure := self.at_point(value, known.link, known.outcome.point):
                return self.keep(failure)
        effort = 1 if thorough else _EFFORT
        claim, met = self.family.at(value, effort), False
        for link in self.family.links:
            search = CounterexampleSearch(Goal(claim, link), effort)
            search.run()
            if search.evidence.broken:
                return self.keep(Failure(value, link, search.evidence.broken))
            met |= bool(search.evidence.instances)
        (self.survived if met else self.silent).add(value)
        return None

    def at_point(self, value: fmpq, link: Node, point: Point) -> Failure | None:
        with searching(), METER.trying(_RECALL_WORK + 300 * sum(point.sizes.values())):
            (outcome,) = outcomes(Goal(self.family.at(value), link), [point])
            return Failure(value, link, outcome) if outcome.breaks else None
        return None

    def keep(self, failure: Failure) -> Failure:
        self.survived.discard(failure.value)
        self.failed[failure.value] = failure
        return failure

    def bracket(self) -> tuple[fmpq, Failure] | None:
        """A value that survives beside one that fails: the highest such pair, with a violation if any has."""
        for count, value in enumerate(self._ladder(), start=1):
            self.at(value)
            pairs = self._changes()
            if (count >= 3 and any(failure.is_violation for _, failure in pairs)) or (pairs and count >= 7):
                break
        for _ in range(0 if self.survived else _NARROWINGS):
            if self.survived or (between := self._gap()) is None:
                break
            self.at(between)
        return max(self._changes(), key=lambda pair: (pair[1].is_violation, pair[1].value), default=None)

    def _ladder(self) -> Iterator[fmpq]:
        allowed = [value for value in _LADDER if self.family.allows(value)]
        yield from allowed
        # The constant's own range may be too narrow for those.
        yield from (value for value in self.family.landmarks() if value not in allowed)

    def _changes(self) -> list[tuple[fmpq, Failure]]:
        neighbours = pairwise(sorted([*self.survived, *self.failed]))
        return [
            (good, self.failed[bad])
            for pair in neighbours
            for good, bad in (pair, pair[::-1])
            if good in self.survived and bad in self.failed
        ]

    def _gap(self) -> fmpq | None:
        """Between neighbours that fail for opposite reasons, there may be a narrow range that holds."""
        for high, low in pairwise(sorted(self.violations, key=lambda failure: -failure.value)):
            if not any(self.at_point(b.value, a.link, a.outcome.point) for a, b in ((low, high), (high, low))):
                value = midway(low.value, high.value)
                if value not in self.failed and self.family.allows(value):
                    return value
        return None


def midway(a: fmpq, b: fmpq) -> fmpq:
    """A simple number near the middle, which across scales is the geometric mean."""
    low, high = sorted((a, b))
    if high <= 0 < -low:
        return -midway(-low, -high)
    if low > 0 and high > 16 * low:
        return low * 2 ** (((high / low).floor().bit_length() - 1) // 2)
    return simplest_between(low + (high - low) / 3, high - (high - low) / 3)
