"""The stages of the search for a counterexample, and the work that each gets."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np

from lemmata.checks.refuter import boundaries, special_arrays
from lemmata.checks.refuter.descent import descend
from lemmata.checks.refuter.evidence import Evidence
from lemmata.checks.refuter.exact_search import FIRST_INSTANCE_WORK, search_exactly
from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Point
from lemmata.checks.refuter.laws.search import LawSearch
from lemmata.checks.refuter.poles import hunt_poles
from lemmata.checks.refuter.sampling import NoSuchShape, Sampler
from lemmata.checks.refuter.shapes import Layout, layouts
from lemmata.checks.refuter.shortlist import Shortlist
from lemmata.numerics.effort import METER, OutOfWork

SEED = 20211213
# The work of a search at effort 1, and how it is shared out.
_WORK = 1_500_000
_SAMPLING, _DESCENT, _EXACT, _POLES, _FALSE_ALARMS = 0.4, 0.35, 0.25, 0.2, 0.3
_LARGEST_BATCH_WORK = 40_000
_ESSENTIAL_LAYOUTS = 5
_CONFIRMATION_WORK = 4_000_000


@contextmanager
def searching() -> Iterator[None]:
    """One comparison among thousands gets less precision and algebra than a value that a user asks for."""
    with METER.deciding(bits=4_096, algebra=3_000):
        yield


class CounterexampleSearch:
    """Seeded and budgeted in work, so that it repeats. What it finds is in `evidence`."""

    def __init__(self, goal: Goal, effort: float, patience: float = _CONFIRMATION_WORK, tame: bool = False) -> None:
        self.goal, self.effort, self.work = goal, effort, effort * _WORK
        self.sampler = Sampler(goal, np.random.default_rng(SEED), tame)
        self.evidence = Evidence(self.sampler, patience, self.work * _FALSE_ALARMS)
        self.shortlists: list[Shortlist] = []
        self.laws = LawSearch(self.evidence, self.work) if goal.random_variables else None
        # Bisection to the edge of a side condition is costly, and gets a third of the sampling.
        self._edge_credit = 0.0
        self.finished = self.domain_is_empty = False

    def run(self, proposed: Point | None = None) -> None:
        evidence = self.evidence
        if not self.goal.has_choices:
            evidence.examine([Point({}, {}, self.goal.claim.problem)])
        elif self.laws:
            if not (proposed and evidence.examine([proposed])[0].breaks):
                evidence.doubt = evidence.doubt or evidence.unknown
                with searching():
                    self.laws.run()
        elif proposed and evidence.examine([proposed])[0].breaks:
            with searching(), suppress(OutOfWork, NoSuchShape):
                for layout in layouts(self.goal, self.effort)[:3]:
                    self._sample_layout(layout, 0, ceiling=self.work)
                self._hunt_poles()
        else:
            evidence.doubt = evidence.doubt or evidence.unknown  # The proposed point, if it could not be settled.
            with searching():
                self.sample()
                self.descend()
                # Claims about a few reals are the ones whose faults hide below a float's resolution.
                few_reals = not self.goal.sizes and not self.goal.claim.over
                search_exactly(evidence, self.shortlists, self.work * _EXACT * (2 if few_reals else 1))
                self._hunt_poles()
                evidence.simplify()
        if not evidence.met_domain and not evidence.instances and not self.laws:
            from lemmata.checks.refuter.emptiness import is_empty  # Z3 is slow to import.

            self.domain_is_empty, point = is_empty(self.goal)
            with searching(), METER.trying(FIRST_INSTANCE_WORK):
                evidence.examine([point] if point else [])
        self.finished = True

    def glance(self) -> None:
        """A few samples, to tell quickly that a claim is plainly false."""
        if not self.goal.has_choices:
            self.run()
            return
        with searching():
            self.sample(essential_layouts=3)

    def sample(self, essential_layouts: int = _ESSENTIAL_LAYOUTS) -> None:
        todo, budget, start = layouts(self.goal, self.effort), self.work * _SAMPLING, METER.spent
        # Most faults in a claim about arrays show on short ones, whereas a problem's shapes are all different families.
        weights = [1 if layout.problem else 1 / (place + 3) for place, layout in enumerate(todo)]
        too_large: list[Layout] = []
        for place, layout in enumerate(todo):
            left = budget - (METER.spent - start)
            # The very smallest layouts are often degenerate, so a few are tried however little the effort.
            essential = len(self.shortlists) < essential_layouts
            if self.evidence.broken or (left < -budget and not essential):
                break
            if any(layout.at_least(other) for other in too_large):
                continue
            ceiling = max(budget / 2, FIRST_INSTANCE_WORK / (8 if self.shortlists else 2) * essential)
            try:
                self._sample_layout(layout, max(left, 0) * weights[place] / sum(weights[place:]), ceiling)
            except OutOfWork:
                too_large.append(layout)
            except NoSuchShape:
                pass

    def descend(self) -> None:
        """In the most threatening layouts; and in two small ones, which are quick and give simple witnesses."""
        budget = self.work * _DESCENT
        usable = [one for one in self.shortlists if math.isfinite(one.threat) and one.cost * 100 < budget]
        threatening = sorted(usable, key=lambda shortlist: shortlist.threat)[: 3 if self.effort >= 0.4 else 1]
        chosen = [shortlist for shortlist in usable if shortlist in threatening or shortlist in usable[1:3]]
        for shortlist in chosen:
            if not self.evidence.broken and self.goal.operator != "==":
                with METER.trying(3 * budget / len(chosen)):
                    descend(self.evidence, shortlist, budget / len(chosen))

    def _hunt_poles(self) -> None:
        """An error outranks a refutation, so this runs even after one."""
        for shortlist in self.shortlists[:2]:
            feasible = np.flatnonzero(shortlist.margins.feasible)
            if len(feasible) and self.goal.variables and not self.goal.claim.over:
                with METER.trying(max(self.work * _POLES, 100_000)):
                    hunt_poles(self.evidence, shortlist.batch.take(feasible))

    def _sample_layout(self, layout: Layout, share: float, ceiling: float) -> None:
        """A plain batch and a wild one, and then more for as long as the share lasts."""
        varies = bool(self.goal.variables or layout.problem)
        count = least = int(np.clip(2_000 // (layout.entries * self.goal.dearness), 3, 512)) if varies else 1
        start, turn = METER.spent, 0
        edges, equations = boundaries.differences(self.goal), boundaries.differences(self.goal, only_equations=True)
        while turn < 2 or (METER.spent - start < share and not self.evidence.broken):
            before = METER.spent
            is_plain = turn % 3 != 1 if self.sampler.tame else turn in (0, 3)
            is_special = turn % 2 == 0 and special_arrays.suit(self.goal, layout)
            with METER.allowing(ceiling):
                if is_special:
                    batch = special_arrays.draw(self.sampler, layout, count)
                else:
                    batch = self.sampler.draw(layout, count, plain=is_plain)
            if (equations and not is_special) or (edges and turn % 2 and self._edge_credit > 0):
                with METER.trying(ceiling / 2):
                    batch = boundaries.with_boundary(self.sampler, edges[turn // 2 % len(edges)], batch)
                self._edge_credit -= METER.spent - before
            with METER.allowing(ceiling):
                batch, margins = self.evidence.judge(batch, rounds=6)
            cost = METER.spent - before
            self._edge_credit += cost / 3
            if turn == 0:
                self.shortlists.append(Shortlist(batch.take([0]), margins.take(np.array([0])), math.inf))
            shortlist = self.shortlists[-1]
            shortlist.cost = min(shortlist.cost, cost / batch.count)
            shortlist.add(batch, margins, self.sampler.rng)
            if (layout.problem and cost > share) or not varies:
                return
            room = min(_LARGEST_BATCH_WORK, share - (METER.spent - start))
            count, turn = int(np.clip(room / cost * count, least, 8 * count)), turn + 1
