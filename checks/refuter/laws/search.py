"""The stages of the search for a law, and the work that each gets."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle, islice

import numpy as np

from lemmata.checks.refuter.evidence import Evidence
from lemmata.checks.refuter.instances import Batch
from lemmata.checks.refuter.laws.descent import descend, new_lead, sample
from lemmata.checks.refuter.laws.designs import Design, designs
from lemmata.checks.refuter.laws.drawing import drawn
from lemmata.checks.refuter.laws.judge import Judge, Lead
from lemmata.checks.refuter.laws.powers import climb
from lemmata.checks.refuter.laws.programme import reweigh
from lemmata.checks.refuter.laws.scoring import MEASURES
from lemmata.checks.refuter.laws.shrinking import shrink
from lemmata.checks.refuter.laws.units import Cast
from lemmata.checks.refuter.sampling import NoSuchShape
from lemmata.checks.refuter.shapes import layouts
from lemmata.checks.refuter.shortlist import Shortlist
from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.arrays import ShapeVaries

_SAMPLING, _EXACT, _PROGRAMMES, _DESCENT, _POWERS = 0.45, 0.08, 0.1, 0.55, 0.5
_SMALLER_LAWS_WORK, _SHRINKING_WORK, _LARGEST_BATCH_WORK = 150_000, 250_000, 300_000
_MOST_ENTRIES = 4_000


class LawSearch:
    """What it finds goes to `evidence`."""

    def __init__(self, evidence: Evidence, work: float) -> None:
        self.evidence, self.goal, self.work, self.judge = evidence, evidence.goal, work, Judge(evidence)
        self.leads: list[Lead] = []

    @np.errstate(all="ignore")
    def run(self) -> None:
        self.sample(self.work * _SAMPLING)
        self.settle_plain_laws(self.work * _EXACT)
        if self.goal.givens:
            self.reweigh(self.work * _PROGRAMMES * (1 if self.evidence.held else 5))
        self.descend(self.work * _DESCENT)
        if not self.judge.find and self.goal.suits_iid_rows and (least := next(self._casts(), None)):
            climb(self.judge, least, self.work * _POWERS)
        self.shrink()

    @np.errstate(all="ignore")
    def retry(self, leads: list[Lead], thorough: bool) -> None:
        """Start from the closest calls of a search for another conclusion on the same domain."""
        for lead in _most_threatening(leads, 6):
            if not self.judge.find:
                batch = lead.shortlist.batch
                self.leads.append(Lead(lead.family, lead.dials, Shortlist(batch, self.judge(lead, batch), cost=100)))
        if thorough:
            self.descend(self.work * _DESCENT)

    def sample(self, budget: float) -> None:
        start = METER.spent
        for design in self._designs():
            has_enough = sum(lead.is_feasible for lead in self.leads) > 2
            if self.judge.find or METER.spent - start > budget * (1 if has_enough else 2):
                return
            with suppress(ShapeVaries), METER.trying(_LARGEST_BATCH_WORK):
                if lead := new_lead(self.judge, design):
                    sample(self.judge, lead)
                    self.leads.append(lead)

    def settle_plain_laws(self, budget: float) -> None:
        """Floats cannot judge a tie, and `checked` rests on instances that were settled exactly."""
        start = METER.spent
        for turn in range(3):
            for lead in sorted(self.leads, key=lambda lead: lead.entries):
                if self.judge.find or METER.spent - start > budget * (1 if self.evidence.held else 5):
                    return
                margins = lead.shortlist.margins
                with METER.trying(max(budget, _LARGEST_BATCH_WORK)):
                    self.judge.settle_plainest(lead, margins.unsure if turn == 1 else margins.counted, turn // 2)

    def reweigh(self, budget: float) -> None:
        """From the closest calls, and from designs that no dial could bring onto the hypotheses."""
        start, leads = METER.spent, sorted(self.leads, key=lambda lead: lead.family.design.outcomes == 1)
        for turn, lead in zip(range(200), cycle(leads)):
            if self.judge.find or METER.spent - start > budget:
                return
            with suppress(ShapeVaries), METER.trying(_LARGEST_BATCH_WORK):
                is_first = turn < len(leads) and lead.is_feasible
                instance = lead.worst() if is_first else drawn(lead.family, 1)
                if found := reweigh(self.judge, lead, instance):
                    self.leads.append(found)

    def descend(self, budget: float) -> None:
        """In rounds: many leads briefly, and then the better ones for longer."""
        leads = [lead for lead in self.leads if np.isfinite(lead.threat())]
        for kept in (8, 4, 2):
            # Small laws are quick, and give simple witnesses.
            smallest = sorted(leads, key=lambda lead: (lead.family.design.outcomes == 1, lead.entries))[: kept // 4]
            leads = list(dict.fromkeys([*smallest, *_most_threatening(leads, kept)]))[:kept]
            for lead in leads:
                if not self.judge.find:
                    descend(self.judge, lead, budget / 3 / len(leads))

    def shrink(self) -> None:
        """Smaller designs get another chance, and then the numbers are made plain."""
        if not self.judge.find:
            return
        with suppress(ShapeVaries), METER.trying(_SMALLER_LAWS_WORK):
            leads = sorted((lead for lead in self.leads if lead.is_feasible), key=lambda lead: lead.entries)
            for lead in filter(self.judge.wants, leads):
                sample(self.judge, lead)
            for lead in filter(self.judge.wants, _most_threatening(list(filter(self.judge.wants, leads)), 3)):
                descend(self.judge, lead, _SMALLER_LAWS_WORK / 5)
        with suppress(ShapeVaries), METER.trying(_SHRINKING_WORK):
            shrink(self.judge)

    def _designs(self) -> Iterator[Design]:
        """Small sizes come first and more often, so that the first witness is a small one."""
        streams: list[Iterator[Design]] = []
        waiting = self._casts()
        while True:
            casts = islice(waiting, 1 if streams else 3)
            streams += [designs(cast, self.judge.rng, with_constants=not streams) for cast in casts]
            batch = [design for place, own in enumerate(streams) for design in islice(own, 2 if place < 3 else 1)]
            if not batch:
                return
            yield from batch

    def _casts(self) -> Iterator[Cast]:
        on_sizes = [given for given in self.goal.givens if given.variables <= {x.name for x in self.goal.sizes}]
        for layout in layouts(self.goal, effort=1):
            value = self.goal.in_floats(Batch(1, layout.sizes, {}))
            if layout.entries < _MOST_ENTRIES and all((value(given).data != 0).all() for given in on_sizes):
                with suppress(NoSuchShape):
                    yield Cast(self.evidence.sampler, layout.sizes)


def _most_threatening(leads: list[Lead], count: int) -> list[Lead]:
    """By each measure in turn."""
    by_measure = [sorted(leads, key=lambda lead: lead.threat(measure)) for measure in range(MEASURES)]
    return list(dict.fromkeys(lead for tier in zip(*by_measure) for lead in tier))[:count]
