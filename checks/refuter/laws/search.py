"""The stages of the search for a law, and the work that each gets."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np

from lemmata.checks.refuter.evidence import Evidence
from lemmata.checks.refuter.instances import Batch
from lemmata.checks.refuter.laws.designs import Design, designs
from lemmata.checks.refuter.laws.dials import Dials
from lemmata.checks.refuter.laws.drawing import PINS, drawn, moved
from lemmata.checks.refuter.laws.family import Family, Tables
from lemmata.checks.refuter.laws.rounding import TOLERANCES, at_thresholds, merged, rounded
from lemmata.checks.refuter.laws.scoring import MEASURES, scored
from lemmata.checks.refuter.laws.units import Cast
from lemmata.checks.refuter.margins import Margins
from lemmata.checks.refuter.outcomes import Outcome
from lemmata.checks.refuter.sampling import NoSuchShape
from lemmata.checks.refuter.shapes import layouts
from lemmata.checks.refuter.shortlist import Shortlist
from lemmata.numerics.core.expressions import Independence
from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.arrays import ShapeVaries

_SAMPLING, _DESCENT, _EXACT, _FALSE_ALARMS = 0.4, 0.45, 0.1, 0.25
_MOST_UNITS = 40
_PROBE, _BROOD = 24, 12
# The numbers in one batch, at which the arithmetic costs about as much as the calls.
_BATCH_ENTRIES = 3_000
_LARGEST_BATCH_WORK = 300_000


@dataclass(eq=False)
class Lead:
    """A family that has met the hypotheses, with its most threatening instances."""

    family: Family
    dials: Dials
    shortlist: Shortlist

    @property
    def width(self) -> int:
        return int(np.clip(_BATCH_ENTRIES // self.family.design.entries, 2 * _BROOD, 240))


class LawSearch:
    """What it finds goes to `evidence`."""

    def __init__(self, evidence: Evidence, work: float) -> None:
        self.evidence, self.goal, self.rng, self.work = evidence, evidence.goal, evidence.sampler.rng, work
        self.leads: list[Lead] = []
        self._wasted = 0.0

    def run(self) -> None:
        self.sample(self.work * _SAMPLING)
        self.settle_plain_laws(self.work * _EXACT)
        self.descend(self.work * _DESCENT)

    def retry(self, leads: list[Lead], thorough: bool) -> None:
        """Start from the closest calls of a search for another conclusion on the same domain."""
        for lead in sorted(leads, key=lambda lead: _threat(lead, 0))[:6]:
            if not self.evidence.broken:
                batch = lead.shortlist.batch
                self.leads.append(Lead(lead.family, lead.dials, Shortlist(batch, self.judge(lead, batch), cost=100)))
        if thorough:
            self.descend(self.work * _DESCENT)

    def sample(self, budget: float) -> None:
        start = METER.spent
        for design in self._designs():
            spent = METER.spent - start
            if self.evidence.broken or spent > budget * (1 if len(self.leads) > 2 else 3):
                return
            with suppress(ShapeVaries), METER.trying(_LARGEST_BATCH_WORK):
                self._try_design(design)

    def descend(self, budget: float) -> None:
        """In rounds: many leads briefly, and then the better ones for longer."""
        leads = [lead for lead in self.leads if np.isfinite(lead.shortlist.margins.relative).any()]
        if self.goal.operator == "==" or not leads:
            return
        for kept in (8, 4, 2):
            smallest = sorted(leads, key=lambda lead: lead.family.design.entries)[: kept // 4]
            by_measure = [sorted(leads, key=lambda lead: _threat(lead, measure)) for measure in range(MEASURES)]
            leads = list(dict.fromkeys([*smallest, *[lead for tier in zip(*by_measure) for lead in tier]]))[:kept]
            for lead in leads:
                with suppress(ShapeVaries), METER.trying(budget):
                    self._descend(lead, budget / 3 / len(leads))

    def settle_plain_laws(self, budget: float) -> None:
        """Floats cannot judge a tie, and `checked` rests on instances that were settled exactly."""
        start = METER.spent
        for turn in range(3):
            for lead in sorted(self.leads, key=lambda lead: lead.family.design.entries):
                if self.evidence.broken or METER.spent - start > budget * (1 if self.evidence.held else 5):
                    return
                batch, margins = lead.shortlist.batch, lead.shortlist.margins
                rows = np.flatnonzero(margins.feasible & (margins.unsure if turn else margins.counted))
                for row in rows[np.argsort(_awkwardness(batch.take(rows)), kind="stable")][turn // 2 :][:1]:
                    with METER.trying(budget):
                        self._settle(lead, batch.take([row]), TOLERANCES[2:3])

    def judge(self, lead: Lead, batch: Batch) -> Margins:
        """Evaluate a batch in floats, and settle exactly whatever looks broken."""
        margins = scored(lead.family, self.goal, batch)
        self.evidence.count(_without_pins(batch), margins.counted)
        for suspects in (margins.undefined, margins.violated):
            rows = np.flatnonzero(suspects)
            if not len(rows) or self._wasted > self.work * _FALSE_ALARMS * (1 if suspects is margins.undefined else 4):
                continue
            plainest = rows[_awkwardness(batch.take(rows)).argmin()]
            for row in dict.fromkeys([plainest, rows[margins.relative[rows].argmin()]]):
                with METER.apart() as cost, METER.trying(self.evidence.patience):
                    if not self.evidence.broken:
                        self._confirm(lead, batch.take([row]), suspects is margins.violated)
                self._wasted += cost.spent
        return margins

    def _designs(self) -> Iterator[Design]:
        """Small sizes come first and more often, so that the first witness is a small one."""
        streams: list[Iterator[Design]] = []
        waiting = self._casts()
        while True:
            streams += [designs(cast, self.rng) for cast in islice(waiting, 1 if streams else 3)]
            batch = [design for place, own in enumerate(streams) for design in islice(own, 2 if 0 < place < 3 else 1)]
            if not batch:
                return
            yield from batch

    def _casts(self) -> Iterator[Cast]:
        on_sizes = [given for given in self.goal.givens if given.variables <= {x.name for x in self.goal.sizes}]
        for layout in layouts(self.goal, effort=1):
            value = self.goal.in_floats(Batch(1, layout.sizes, {}))
            if layout.entries < 100 * _MOST_UNITS and all((value(given).data != 0).all() for given in on_sizes):
                with suppress(NoSuchShape):
                    yield Cast(self.evidence.sampler, layout.sizes)

    def _try_design(self, design: Design) -> None:
        family = Family(self.evidence.sampler, design)
        probe = drawn(family, _PROBE)
        value = family.in_floats(probe)
        for hypothesis in self.goal.givens:
            if isinstance(hypothesis, Independence) and (value(hypothesis).data != 0).mean() < 0.6:
                return
        family.read_hypotheses(probe)
        dials = Dials(family, probe)
        nothing = np.zeros(1, dtype=bool)
        blank = Margins(nothing, nothing, nothing, nothing, nothing, np.full((1, MEASURES), np.inf))
        lead = Lead(family, dials, Shortlist(probe.take([0]), blank, cost=100))
        batch = dials(drawn(family, lead.width))
        margins = self.judge(lead, batch)
        if margins.feasible.any():
            lead.shortlist.add(batch, margins, self.rng)
            self.leads.append(lead)

    def _descend(self, lead: Lead, budget: float) -> None:
        """Independent chains, each with its own measure of slack."""
        start, shortlist, count = METER.spent, lead.shortlist, max(lead.width // _BROOD, MEASURES)
        chains, usable = np.arange(count), np.flatnonzero(np.isfinite(shortlist.margins.relative))
        measures, parents = chains % MEASURES, np.repeat(chains, _BROOD)
        ranks = (len(usable) * (chains // MEASURES * MEASURES / count) ** 2).astype(int)
        rows = usable[np.argsort(shortlist.margins.scores[usable], axis=0, kind="stable")[ranks, measures]]
        current = earlier = shortlist.batch.take(rows)
        scores = shortlist.margins.scores[rows, measures]
        while METER.spent - start < budget and not self.evidence.broken:
            children = lead.dials(moved(lead.family, current.take(parents), earlier.take(parents)))
            tried = self.judge(lead, children).scores[np.arange(len(parents)), measures[parents]].reshape(count, -1)
            better = tried.min(axis=1) < scores
            picked = np.where(better, count + chains * _BROOD + tried.argmin(axis=1), chains)
            earlier = Batch.joined([earlier, current]).take(chains + count * better)
            current, scores = Batch.joined([current, children]).take(picked), np.minimum(scores, tried.min(axis=1))
        shortlist.add(current, scored(lead.family, self.goal, current), self.rng)

    def _confirm(self, lead: Lead, instance: Batch, violated: bool) -> None:
        self._settle(lead, instance, TOLERANCES if violated else (0.1, 1e-13))

    def _settle(self, lead: Lead, instance: Batch, tolerances: tuple[float, ...]) -> Outcome | None:
        """Round an instance more and more finely, until it breaks the goal."""
        outcome = None
        for tolerance in tolerances:
            if (tables := rounded(lead.family, instance, tolerance)) is None:
                continue
            outcome = self._examine(lead.family, tables)
            if not outcome.breaks and len(tolerances) > 1:
                for other in at_thresholds(lead.family, tables, lead.dials.thresholds, instance, tolerance):
                    if (outcome := self._examine(lead.family, other)).breaks:
                        break
            if outcome.breaks:
                break
        return outcome

    def _examine(self, family: Family, tables: Tables) -> Outcome:
        return self.evidence.examine([merged(family.point(tables))])[0]


def _threat(lead: Lead, measure: int) -> float:
    return float(lead.shortlist.margins.scores[:, measure].min(initial=math.inf))


def _without_pins(batch: Batch) -> Batch:
    return Batch(batch.count, batch.sizes, {name: array for name, array in batch.values.items() if name != PINS})


def _awkwardness(batch: Batch) -> np.ndarray:
    return _without_pins(batch).awkwardness() if batch.count else np.zeros(0)
