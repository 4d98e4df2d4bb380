"""Sampling a family, and local descent on its levels, weights and parameters."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from lemmata.checks.refuter.instances import Batch
from lemmata.checks.refuter.laws.designs import Design
from lemmata.checks.refuter.laws.dials import Dials
from lemmata.checks.refuter.laws.drawing import drawn, moved
from lemmata.checks.refuter.laws.family import Family
from lemmata.checks.refuter.laws.judge import Judge, Lead
from lemmata.checks.refuter.laws.scoring import MEASURES, scored, unscored
from lemmata.checks.refuter.shortlist import Shortlist
from lemmata.numerics.core.expressions import Independence
from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.arrays import ShapeVaries

_PROBE, _BROOD = 24, 12


def new_lead(judge: Judge, design: Design, probe: Batch | None = None) -> Lead | None:
    """None if the design lacks the independence that is assumed."""
    family = Family(judge.evidence.sampler, design)
    probe = probe or drawn(family, _PROBE)
    value = family.in_floats(probe)
    for hypothesis in judge.goal.givens:
        if isinstance(hypothesis, Independence) and (value(hypothesis).data != 0).mean() < 0.6:
            return None
    family.read_hypotheses(probe)
    return Lead(family, Dials(family, probe), Shortlist(probe.take([0]), unscored(1), cost=100))


def sample(judge: Judge, lead: Lead, batch: Batch | None = None) -> None:
    """Fresh instances, unless some are given."""
    batch = lead.dials(batch or drawn(lead.family, lead.width))
    lead.shortlist.add(batch, judge(lead, batch), judge.rng)


def descend(judge: Judge, lead: Lead, budget: float, measure: int | None = None) -> None:
    """Independent chains, each with its own measure of slack, so that not all slide to where the sides only touch.

    A `measure` is for them all.
    """
    start, shortlist, count = METER.spent, lead.shortlist, max(lead.width // _BROOD, MEASURES)
    brood = lead.width // count
    chains, usable = np.arange(count), np.flatnonzero(np.isfinite(shortlist.margins.relative))
    if not len(usable):
        return
    measures, parents = chains % MEASURES if measure is None else np.full(count, measure), np.repeat(chains, brood)
    ranks = (len(usable) * ((chains - measures * (measure is None)) / count) ** 2).astype(int)
    rows = usable[np.argsort(shortlist.margins.scores[usable], axis=0, kind="stable")[ranks, measures]]
    current = earlier = shortlist.batch.take(rows)
    scores = shortlist.margins.scores[rows, measures]
    with suppress(ShapeVaries), METER.trying(3 * budget):
        while METER.spent - start < budget and judge.wants(lead):
            children = lead.dials(moved(lead.family, current.take(parents), earlier.take(parents)))
            tried = judge(lead, children).scores[np.arange(len(parents)), measures[parents]].reshape(count, brood)
            better = tried.min(axis=1) < scores
            picked = np.where(better, count + chains * brood + tried.argmin(axis=1), chains)
            earlier = Batch.joined([earlier, current]).take(chains + count * better)
            current, scores = Batch.joined([current, children]).take(picked), np.minimum(scores, tried.min(axis=1))
        shortlist.add(current, scored(lead.family, judge.goal, current), judge.rng)
