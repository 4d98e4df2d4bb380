"""What a search has established so far, and the step from a suspicious float to a certain outcome."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import compress, groupby

import numpy as np

from lemmata.checks.refuter import exact_moves
from lemmata.checks.refuter.boundaries import differences
from lemmata.checks.refuter.instances import Batch, Point, to_float
from lemmata.checks.refuter.levels import at_jumps
from lemmata.checks.refuter.margins import Margins, margins
from lemmata.checks.refuter.outcomes import Outcome, outcomes
from lemmata.checks.refuter.rounding import TOLERANCES, Rounder, as_batch
from lemmata.checks.refuter.sampling import Sampler
from lemmata.numerics.effort import METER, OutOfWork
from lemmata.numerics.exact.terms import Infinity, Unknown

_SIMPLIFICATION_WORK = 400_000
# Two sides that tie at a point this plain are more likely equal than merely close.
_PLAIN_COMPLEXITY = 4
_MODERATE = 1e6


class Evidence:
    def __init__(self, sampler: Sampler, patience: float, false_alarms: float) -> None:
        """One confirmation may take `patience` units of work; after `false_alarms` in all, fewer are tried."""
        self.patience, self.false_alarms, self._wasted = patience, false_alarms, 0.0
        self.sampler, self.goal, self.rounder = sampler, sampler.goal, Rounder(sampler)
        self.broken: Outcome | None = None
        # Where the claim may fail, but precision ran out.
        self.doubt: Outcome | None = None
        self.unknown: Outcome | None = None
        self.held: list[Outcome] = []
        self.met_domain = False
        self._seen: dict[tuple[object, ...], Outcome] = {}
        self._fingerprints = [np.zeros(0, dtype=np.uint64)]

    @property
    def undefined(self) -> bool:
        return self.broken is not None and self.broken.kind == "undefined"

    @property
    def instances(self) -> int:
        """Distinct instances that met the hypotheses with a bound that is not trivial."""
        prints = np.sort(np.concatenate(self._fingerprints))
        return max(len(prints) - int((prints[1:] == prints[:-1]).sum()), len(self.held))

    @property
    def closest(self) -> Outcome | None:
        """Slacks under a millionth count as equally close, so that the simplest of them is shown."""

        def rank(outcome: Outcome) -> tuple[float, float]:
            return outcome.closeness and max(outcome.closeness, 1e-6), outcome.point.complexity

        # It serves the prover as a point of the domain, for which a law had better be listed in full, and rational.
        listed = [one for one in self.held if one.point.law and not one.point.law.rows and one.point.is_rational]
        return min(listed or self.held, key=rank, default=None)

    def judge(self, batch: Batch, rounds: int = 1) -> tuple[Batch, Margins]:
        """Evaluate a batch in floats, and settle exactly whatever looks broken."""
        batch, scored = at_jumps(self.sampler, batch, rounds)
        self.count(batch, scored.counted)
        with METER.apart() as cost:
            self._follow_up(batch, scored, scored.undefined, violated=False)
            self._follow_up(batch, scored, scored.violated, violated=True)
        self._wasted += cost.spent
        return batch, scored

    def count(self, batch: Batch, counted: np.ndarray) -> None:
        METER.spend(100 + 0.4 * batch.count)
        self._fingerprints.append(batch.fingerprints()[counted])

    def _follow_up(self, batch: Batch, scored: Margins, suspects: np.ndarray, violated: bool) -> None:
        rows = np.flatnonzero(suspects)
        if not len(rows):
            return
        plainest = rows[np.argsort(batch.take(rows).awkwardness() + 50 * scored.unsure[rows], kind="stable")]
        picks = [*plainest[:2], rows[scored.relative[rows].argmin()] if violated else self.sampler.rng.choice(rows)]
        if self._wasted > self.false_alarms:
            picks = picks[:1] if violated and self._wasted < 4 * self.false_alarms else []
        for row in dict.fromkeys(picks):
            if not self.undefined and not (self.broken and violated):
                self._confirm(batch.take([row]), violated)

    def examine(self, points: Iterable[Point]) -> list[Outcome]:
        points = [point if point.law else exact_moves.meeting_equations(self.goal, point) for point in points]
        fresh = list({point.key: point for point in points if point.key not in self._seen}.values())
        for outcome in outcomes(self.goal, fresh):
            self.record(outcome)
        return [self._seen[point.key] for point in points]

    def record(self, outcome: Outcome) -> None:
        if outcome.point.key in self._seen and not outcome.breaks:
            return
        self._seen[outcome.point.key] = outcome
        self.met_domain |= outcome.kind != "outside"
        if outcome.breaks:
            options = [outcome, *filter(None, [self.broken])]
            self.broken = min(options, key=lambda option: (option.kind != "undefined", option.point.complexity))
        elif outcome.kind == "unknown":
            self.unknown = self.unknown or outcome
        elif outcome.kind == "tie" and (self.goal.strict or not self.goal.has_choices):
            self.unknown = self.unknown or outcome
            if outcome.point.complexity <= _PLAIN_COMPLEXITY * max(1, len(outcome.point.values)):
                self.doubt = self.doubt or outcome
        elif outcome.kind != "outside" and self._telling(outcome):
            self.held.append(outcome)

    def _confirm(self, instance: Batch, violated: bool) -> None:
        """Round an instance at which floats saw a violation, or a nan, and settle it exactly."""
        last: Outcome | None = None
        candidates = self.rounder.candidates(instance, TOLERANCES if violated else (0.3, 1e-3, 1e-15))
        try:
            with METER.allowing(self.patience if violated else self.patience / 20):
                for _, group in groupby(candidates, key=lambda point: id(point.problem)):
                    for point in self._plausible(sorted(group, key=lambda point: point.complexity)):
                        (last,) = self.examine([point])
                        if last.breaks:
                            return
        except OutOfWork:
            if not last or last.kind == "unknown":
                failure = Unknown("floats suggest a violation, but it was too costly to settle")
                last = Outcome(Point(instance.sizes), "unknown", failure=failure)
        # At extreme points the floats' own estimate of their error is not to be believed.
        sizes = [np.abs(array[array != 0]) for array in instance.values.values()]
        moderate = all(((size > 1 / _MODERATE) & (size < _MODERATE)).all() for size in sizes)
        if violated and moderate and last and last.kind == "unknown":
            self.doubt = self.doubt or last

    def simplify(self) -> None:
        with METER.trying(_SIMPLIFICATION_WORK):
            previous = None
            while (outcome := self.broken) and outcome is not previous:
                previous = outcome
                for name, place in exact_moves.parts_of(self.rounder, outcome.point):
                    assert self.broken
                    options = exact_moves.simplifications(self.rounder, self.broken.point, name, place)
                    for point in self._plausible(options):
                        if self.examine([point])[0].kind == outcome.kind:
                            break

    def _plausible(self, points: Sequence[Point]) -> list[Point]:
        """Without those that floats show to be harmless."""
        if not points or differences(self.goal, only_equations=True):
            return list(points)
        batch = as_batch(points, self.sampler.fixed)
        scored = margins(self.goal, batch)
        extreme = ~(batch.awkwardness() < 900)
        return list(compress(points, scored.violated | scored.unsure | scored.undefined | extreme))

    def _telling(self, outcome: Outcome) -> bool:
        if not self.goal.has_choices:
            return True
        if Infinity in (type(outcome.left), type(outcome.right)):
            return False
        if self.goal.probability_sides is None:
            return True
        _, level, above = self.goal.probability_sides
        height = to_float(outcome.left if level is self.goal.left else outcome.right)
        return height < 1 if above else height > 0
