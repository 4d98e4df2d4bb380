"""The part of a search that needs exact arithmetic: ties, gaps below a float's resolution, and very far points."""

from collections.abc import Iterator, Sequence

import numpy as np

from lemmata.checks.refuter import exact_moves
from lemmata.checks.refuter.evidence import Evidence
from lemmata.checks.refuter.instances import Point
from lemmata.checks.refuter.shortlist import Shortlist
from lemmata.numerics.effort import METER

# A verdict needs one instance that is settled exactly, however little effort was asked for.
FIRST_INSTANCE_WORK = 2_000_000


def search_exactly(evidence: Evidence, shortlists: Sequence[Shortlist], budget: float) -> None:
    start = METER.spent
    _settle(evidence, shortlists, 0.6 * budget)
    with METER.trying(0.15 * budget):
        _polish(evidence)
    _nudge(evidence, budget - (METER.spent - start))


def _settle(evidence: Evidence, shortlists: Sequence[Shortlist], budget: float) -> None:
    start = METER.spent
    with METER.trying(3 * budget + FIRST_INSTANCE_WORK):
        for points in _in_turns(evidence, shortlists):
            for group in [points] if evidence.held else [[point] for point in points]:
                if evidence.broken or (evidence.held and METER.spent - start > budget):
                    return
                with METER.trying(budget + FIRST_INSTANCE_WORK / 4 * (not evidence.held)):
                    evidence.examine(group)


def _polish(evidence: Evidence) -> None:
    goal = evidence.goal
    if goal.operator == "==" or goal.claim.over or len(goal.real_scalars) > 4:
        return
    nearest = [outcome for outcome in evidence.held if outcome.closeness > 0 and outcome.point.complexity < 200]
    for outcome in sorted(nearest, key=lambda outcome: outcome.closeness)[:2]:
        for nearer in exact_moves.polished(goal, outcome):
            if evidence.broken:
                return
            evidence.record(nearer)


def _nudge(evidence: Evidence, budget: float) -> None:
    """Around the simplest points of contact: first a tiny step along each axis, and then steps at random."""
    rng, start = evidence.sampler.rng, METER.spent
    bases = sorted(evidence.held, key=lambda outcome: (outcome.closeness > 1e-9, outcome.point.complexity))[:24]
    for base in bases:
        if base.closeness <= 1e-9 and not evidence.broken and METER.spent - start < budget / 2:
            with METER.trying(budget / 3):
                evidence.examine(exact_moves.along_axes(evidence.goal, base.point))
    while bases and evidence.goal.variables and not evidence.broken and METER.spent - start < budget:
        point = bases[int(len(bases) * rng.random() ** 2)].point
        with METER.trying(budget / 3):
            METER.spend(500)
            evidence.examine([exact_moves.nudged(evidence.rounder, point, rng) for _ in range(6)])


def _in_turns(evidence: Evidence, shortlists: Sequence[Shortlist]) -> Iterator[list[Point]]:
    """The most threatening of the cheap layouts, and the smallest ones."""
    feasible = [shortlist for shortlist in shortlists if shortlist.margins.feasible.any()]
    cheap = [one for one in feasible if one.cost < 10 * min(other.cost for other in feasible) + 5]
    chosen = [*sorted(cheap, key=lambda shortlist: shortlist.threat)[:1], *feasible[:8]]
    streams = [_points(evidence, shortlist) for shortlist in dict.fromkeys(chosen)]
    while streams:
        stream = streams.pop(0)
        if points := next(stream, None):
            streams.append(stream)
            yield points


def _points(evidence: Evidence, shortlist: Shortlist) -> Iterator[list[Point]]:
    """Small groups, in turn the closest, the plainest unsure, any unsure, and the plainest."""
    goal, rounder, margins, batch = evidence.goal, evidence.rounder, shortlist.margins, shortlist.batch
    sure, unsure = (np.flatnonzero(margins.feasible & (margins.unsure == flag)) for flag in (False, True))
    telling, awkward = np.isfinite(margins.relative[sure]), batch.awkwardness()
    sure = sure[telling] if telling.any() else sure
    queues = [
        (sure[np.argsort(margins.relative[sure], kind="stable")], (1e-2, 1e-15)),
        (unsure[np.argsort(awkward[unsure], kind="stable")], (1e-15,)),
        (evidence.sampler.rng.permutation(unsure), (1e-2, 1e-15)),
        (sure[np.argsort(awkward[sure], kind="stable")], (1e-15,)),
    ]
    step = 1 if batch.problems or shortlist.cost > 20 else 4
    for start in range(0, max(len(sure), len(unsure)), step):
        for queue, tolerances in queues:
            points: list[Point] = []
            for instance in (batch.take([row]) for row in queue[start : start + step]):
                points += rounder.candidates(instance, (1e-2,) if goal.claim.over else tolerances)
                if goal.strict and not goal.claim.over:
                    points.append(rounder.identified(instance, 1e-6))
            if points:
                yield points
