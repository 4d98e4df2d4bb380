"""The step from a suspicious law in floats to a certain outcome."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lemmata.checks.refuter.evidence import Evidence
from lemmata.checks.refuter.instances import Batch, Point
from lemmata.checks.refuter.laws.dials import Dials
from lemmata.checks.refuter.laws.drawing import PINS
from lemmata.checks.refuter.laws.family import Family, Tables
from lemmata.checks.refuter.laws.rounding import TOLERANCES, at_thresholds, merged, rounded
from lemmata.checks.refuter.laws.scoring import scored, unscored
from lemmata.checks.refuter.margins import Margins
from lemmata.checks.refuter.outcomes import Outcome
from lemmata.checks.refuter.shortlist import Shortlist
from lemmata.numerics.effort import METER, OutOfWork
from lemmata.numerics.exact.terms import Unknown

# The numbers in one batch, at which the arithmetic costs about as much as the calls.
_BATCH_ENTRIES = 3_000
# A violation this large, at moderate numbers, is no accident of rounding.
_PLAIN_VIOLATION, _MODERATE = 1e-2, 1e3


@dataclass(eq=False)
class Lead:
    """A family, with the most threatening of its instances."""

    family: Family
    dials: Dials
    shortlist: Shortlist

    @property
    def entries(self) -> int:
        return self.family.design.entries

    @property
    def width(self) -> int:
        # Many rows are mostly just added up.
        work = self.entries // 6 if self.family.design.rows else self.entries
        return int(np.clip(_BATCH_ENTRIES // work, 36 if self.entries < _BATCH_ENTRIES else 12, 240))

    @property
    def is_feasible(self) -> bool:
        return bool(self.shortlist.margins.feasible.any())

    def on(self, family: Family, instance: Batch) -> Lead:
        """Another family, with the same dials."""
        return Lead(family, self.dials.on(family), Shortlist(instance, unscored(1), self.shortlist.cost))

    def threat(self, measure: int = 0) -> float:
        return float(self.shortlist.margins.scores[:, measure].min())

    def worst(self) -> Batch:
        return self.shortlist.batch.take([int(self.shortlist.margins.relative.argmin())])


class Find(NamedTuple):
    """How a law that breaks the goal was made."""

    lead: Lead
    tables: Tables
    outcome: Outcome


class Judge:
    """What it settles goes to `evidence`."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.goal, self.rng = evidence, evidence.goal, evidence.sampler.rng
        # The best one so far.
        self.find: Find | None = None
        self._wasted = 0.0

    def __call__(self, lead: Lead, batch: Batch) -> Margins:
        """Evaluate a batch in floats, and settle exactly whatever looks broken."""
        margins = scored(lead.family, self.goal, batch)
        self.evidence.count(_without_pins(batch), margins.counted)
        for suspects, violated in ((margins.undefined, False), (margins.violated, True)):
            rows = np.flatnonzero(suspects)
            if len(rows) and self._wasted < self.evidence.false_alarms * (4 if violated else 1):
                # An error outranks a refutation, so it is followed up even after one.
                is_wanted = self.wants(lead) or not (violated or self.evidence.undefined)
                picks = _plainest(batch, rows)[0], rows[margins.relative[rows].argmin()]
                for row in dict.fromkeys(picks) if is_wanted else ():
                    if self._confirm(lead, batch.take([row]), margins.relative[row] if violated else None):
                        break
        return margins

    def wants(self, lead: Lead) -> bool:
        """After a find, only a smaller law is of use."""
        return not self.find or lead.entries < self.find.lead.entries

    def settle(self, lead: Lead, instance: Batch, tolerances: Sequence[float]) -> Outcome | None:
        """Round more and more finely, until the goal breaks. None if no rounding could meet the hypotheses."""
        outcome = None
        for tolerance in tolerances:
            if (tables := rounded(lead.family, instance, tolerance)) is None:
                continue
            outcome = self.examine(lead, tables)
            if not outcome.breaks and len(tolerances) > 1:
                for other in at_thresholds(lead.family, tables, lead.dials.thresholds, instance, tolerance):
                    if (beside := self.examine(lead, other)).breaks:
                        return beside
            if outcome.breaks:
                break
        return outcome

    def settle_plainest(self, lead: Lead, among: np.ndarray, skipped: int = 0) -> None:
        """One of the instances on its shortlist."""
        for row in _plainest(lead.shortlist.batch, np.flatnonzero(among))[skipped:][:1]:
            self.settle(lead, lead.shortlist.batch.take([row]), [0.02])

    def examine(self, lead: Lead, tables: Tables) -> Outcome:
        (outcome,) = self.evidence.examine([merged(lead.family.point(tables))])
        if outcome is self.evidence.broken:
            self.find = Find(lead, tables, outcome)
        return outcome

    def _confirm(self, lead: Lead, instance: Batch, slack: float | None) -> bool:
        """`slack` is None where floats gave no number."""
        outcome, trouble = None, "no law near it was found to meet the hypotheses exactly"
        with METER.apart() as cost:
            try:
                with METER.allowing(self.evidence.patience / (20 if slack is None else 1)):
                    outcome = self.settle(lead, instance, (0.1, 1e-13) if slack is None else TOLERANCES)
            except OutOfWork:
                trouble = "it was too costly to settle"
        if outcome and outcome.breaks:
            return True
        self._wasted += cost.spent
        if slack is not None and slack < -_PLAIN_VIOLATION and _is_moderate(instance):
            failure = Unknown(f"floats suggest a violation, but {trouble}")
            outcome = outcome or Outcome(Point(instance.sizes), "unknown", failure=failure)
            if outcome.kind == "unknown":
                self.evidence.doubt = self.evidence.doubt or outcome
        return False


def _plainest(batch: Batch, rows: np.ndarray) -> np.ndarray:
    """The rows, from those with simple numbers to those without."""
    return rows[np.argsort(_without_pins(batch).take(rows).awkwardness(), kind="stable")] if len(rows) else rows


def _is_moderate(instance: Batch) -> bool:
    sizes = [np.abs(array[array != 0]) for array in _without_pins(instance).values.values()]
    return all(((size > 1 / _MODERATE) & (size < _MODERATE)).all() for size in sizes)


def _without_pins(batch: Batch) -> Batch:
    return Batch(batch.count, batch.sizes, {name: array for name, array in batch.values.items() if name != PINS})
