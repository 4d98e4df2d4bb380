"""Many independent copies of a row with two values, which is where a constant in an exponent shows.

The number of rows climbs a ladder, and each rung starts from the closest calls of the one below.
"""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from lemmata.checks.refuter.instances import Batch
from lemmata.checks.refuter.laws.descent import descend, new_lead, sample
from lemmata.checks.refuter.laws.designs import Design
from lemmata.checks.refuter.laws.drawing import PINS, drawn
from lemmata.checks.refuter.laws.family import Family
from lemmata.checks.refuter.laws.judge import Judge, Lead
from lemmata.checks.refuter.laws.scoring import OF_TAILS
from lemmata.checks.refuter.laws.units import Cast
from lemmata.checks.refuter.sampling import NoSuchShape
from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.arrays import ShapeVaries
from lemmata.numerics.evaluation.iid_rows import tallies

_LADDER = (12, 32, 96, 256)
_MOST_ROWS, _DRAWN_ENTRIES = 512, 600_000
_LEAST_PATIENCE = 1_000_000
_CARRIED, _SWEPT = 4, 25


def climb(judge: Judge, least: Cast, budget: float) -> None:
    """From the least sizes that the claim allows. Only the number of rows grows."""
    lengths = {name for variable in judge.goal.random_variables for name in variable.shape[0].variables}
    ladder = [least.sizes] if _LADDER[0] // 2 < _rows(least) <= _MOST_ROWS else []
    if len(lengths) == 1:
        ladder += [{**least.sizes, **dict.fromkeys(lengths, rows)} for rows in _LADDER if rows > 2 * _rows(least)]
    below = None
    for sizes in ladder:
        with suppress(ShapeVaries, NoSuchShape), METER.trying(max(2 * budget, _LEAST_PATIENCE)):
            cast = Cast(judge.evidence.sampler, sizes)
            if not judge.find and 0 < _rows(cast) <= _MOST_ROWS:
                below = _rung(judge, _design(cast), below, budget / len(ladder))


def _rows(cast: Cast) -> int:
    """0 if the arrays differ in that."""
    lengths = {shape[0] for shape in cast.shapes.values()}
    return lengths.pop() if len(lengths) == 1 else 0


def _design(cast: Cast) -> Design:
    rows, start, slots = _rows(cast), 0, {}
    choices = tallies(rows, 2).choices
    ranks: list[int] = []
    for name, shape in cast.shapes.items():
        width = int(np.prod(shape[1:]))
        slots[name] = (start + choices[..., None] * width + np.arange(width)).reshape(-1, *shape)
        start, ranks = start + 2 * width, [*ranks, *[0] * width, *[1] * width]
    return Design(cast.sizes, slots, choices[:, :1], np.zeros(2, dtype=int), np.array(ranks), rows=rows)


def _rung(judge: Judge, design: Design, below: Lead | None, budget: float) -> Lead | None:
    start = METER.spent
    count = int(np.clip(_DRAWN_ENTRIES // design.entries, 6, 240))
    family = Family(judge.evidence.sampler, design)
    probe = drawn(family, min(24, count))
    carried = below and _carried(below, design, probe)
    if below:
        # Trying dials on so many rows would be costly, and those that served below will serve here.
        family.read_hypotheses(probe.take([0]))
    lead = below.on(family, probe.take([0])) if below else new_lead(judge, design, probe)
    if lead is None:
        return None
    sample(judge, lead, carried or drawn(lead.family, count))
    if not judge.evidence.held:
        judge.settle_plainest(lead, lead.shortlist.margins.counted)
    if lead.dials.thresholds and judge.wants(lead):
        _sweep(judge, lead)
    descend(judge, lead, budget - (METER.spent - start), OF_TAILS)
    return lead if np.isfinite(lead.threat()) else None


def _sweep(judge: Judge, lead: Lead) -> None:
    """Thresholds all along the tail of the worst law. Its rows are then added up only once, so this is cheap."""
    batch = lead.shortlist.batch.take([int(lead.shortlist.margins.scores[:, OF_TAILS].argmin())] * (2 * _SWEPT))
    outcomes = np.rint(np.linspace(0, lead.family.design.rows, _SWEPT))
    pins = np.column_stack([batch.values[PINS][:, 0], np.tile(outcomes, 2), np.repeat([-1, 1], _SWEPT)])
    sample(judge, lead, batch.with_values({PINS: pins}))


def _carried(below: Lead, design: Design, model: Batch) -> Batch:
    """The same laws of a row, with a threshold at the same share of the rows."""
    best = np.argsort(below.shortlist.margins.scores[:, OF_TAILS], kind="stable")[:_CARRIED]
    batch = below.shortlist.batch.take(np.resize(best, _CARRIED))
    values = {
        name: np.broadcast_to(array[:, :1], (_CARRIED, *shape)) if array.shape[1:] != shape else array
        for name, array in batch.values.items()
        for shape in [model.values[name].shape[1:]]
    }
    values[PINS] = np.rint(values[PINS] * [1, design.rows / below.family.design.rows, 1])
    return Batch(_CARRIED, design.sizes, values)
