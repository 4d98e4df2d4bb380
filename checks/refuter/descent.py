"""Local descent on the slack, in independent chains.

Most sharp inequalities touch equality somewhere harmless, and a descent likes to slide there. So the chains differ:
each has its own measure of slack, and some have a variable pinned.
"""

import numpy as np

from lemmata.checks.refuter import boundaries
from lemmata.checks.refuter.evidence import Evidence
from lemmata.checks.refuter.instances import Batch
from lemmata.checks.refuter.moves import moved
from lemmata.checks.refuter.shortlist import Shortlist
from lemmata.numerics.effort import METER

_GENERATIONS, _BROOD = 40, 12


def descend(evidence: Evidence, shortlist: Shortlist, budget: float) -> None:
    sampler, rng, start = evidence.sampler, evidence.sampler.rng, METER.spent
    width = int(np.clip(budget / (_GENERATIONS * shortlist.cost), 8, 4_096))
    count = max(2, width // _BROOD)
    brood, chains = width // count, np.arange(count)
    measures = chains % shortlist.margins.scores.shape[1]
    rows = _starts(shortlist, measures)
    current = earlier = shortlist.batch.take(rows)
    scores = shortlist.margins.scores[rows, measures]
    variables = len(current.values)
    pinned = rng.integers(2 * variables or 1, size=(count, 1)) == np.arange(variables)
    pinned &= variables + bool(current.problems) > 1
    parents, equations = np.repeat(chains, brood), boundaries.differences(evidence.goal, only_equations=True)
    while METER.spent - start < budget and not evidence.broken:
        children = moved(sampler, current.take(parents), earlier.take(parents), pinned[parents])
        if equations:
            evidence.judge(boundaries.with_boundary(sampler, equations[rng.integers(len(equations))], children))
        children, margins = evidence.judge(children)
        tried = margins.scores[np.arange(len(parents)), measures[parents]].reshape(count, brood)
        better = tried.min(axis=1) < scores
        picked = np.where(better, count + chains * brood + tried.argmin(axis=1), chains)
        earlier = Batch.joined([earlier, current]).take(chains + count * better)
        current, scores = Batch.joined([current, children]).take(picked), np.minimum(scores, tried.min(axis=1))
    shortlist.add(*evidence.judge(current), rng)


def _starts(shortlist: Shortlist, measures: np.ndarray) -> np.ndarray:
    """Mostly the best instances by each chain's measure, and a few ordinary ones."""
    usable = np.flatnonzero(np.isfinite(shortlist.margins.relative) & ~shortlist.margins.unsure)
    order = np.argsort(shortlist.margins.scores[usable], axis=0, kind="stable")
    ranks = len(usable) * np.linspace(0, 1, len(measures), endpoint=False) ** 2
    return usable[order[ranks.astype(int), measures]]
