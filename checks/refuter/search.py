"""The search for a counterexample: sampling, descent, and then the points that only exact arithmetic can judge."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import numpy as np

from lemmata.checks.refuter import boundaries, exact_moves
from lemmata.checks.refuter.evidence import Evidence
from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Batch, Point
from lemmata.checks.refuter.levels import at_jumps
from lemmata.checks.refuter.margins import Margins
from lemmata.checks.refuter.moves import moved
from lemmata.checks.refuter.poles import hunt_poles
from lemmata.checks.refuter.sampling import NoSuchShape, Sampler
from lemmata.checks.refuter.shapes import Layout, layouts
from lemmata.numerics.effort import METER, OutOfWork
from lemmata.numerics.formulas.tree import Node

SEED = 20211213
# The work of a search at effort 1, and how it is shared out.
_WORK = 1_500_000
_SAMPLING, _DESCENT, _EXACT, _FALSE_ALARMS = 0.4, 0.35, 0.25, 0.3
_LARGEST_BATCH_WORK = 40_000
_FIRST_EXACT_WORK = 2_000_000
_CONFIRMATION_WORK = 4_000_000
_KEPT = 256


@dataclass(eq=False)
class Pool:
    """The most threatening instances of one layout, and a sample of those that floats could not judge."""

    batch: Batch
    margins: Margins
    # Of evaluating one more instance.
    cost: float

    def add(self, batch: Batch, found: Margins, rng: np.random.Generator) -> None:
        batch, found = Batch.joined([self.batch, batch]), Margins.joined([self.margins, found])
        feasible = np.flatnonzero(found.feasible)
        feasible = (
            feasible[np.unique(batch.take(feasible).fingerprints(), return_index=True)[1]]
            if len(feasible)
            else feasible
        )
        sure, unsure = feasible[~found.unsure[feasible]], feasible[found.unsure[feasible]]
        most = int(np.clip(20_000 / self.cost, 8, _KEPT))
        kept = [sure[np.argsort(found.scores[sure, kind], kind="stable")[: most // 4]] for kind in range(3)]
        kept += [rng.permutation(sure)[: most // 4], rng.permutation(unsure)[: most // 2]]
        kept.append(unsure[np.argsort(batch.awkwardness()[unsure], kind="stable")[: most // 2]])
        rows = np.unique(np.concatenate([[0], *kept])).astype(int)
        self.batch, self.margins = batch.take(rows), found.take(rows)

    @property
    def threat(self) -> float:
        return float(np.where(self.margins.unsure, np.inf, self.margins.relative).min())


class Search:
    """Seeded and budgeted in work, so that it repeats."""

    def __init__(self, goal: Goal, effort: float, patience: float = _CONFIRMATION_WORK) -> None:
        self.goal, self.effort = goal, effort
        self.work = effort * _WORK
        self.rng = np.random.default_rng(SEED)
        self.sampler = Sampler(goal, self.rng)
        self.evidence = Evidence(self.sampler, patience)
        self.pools: list[Pool] = []
        self.finished = self.domain_is_empty = False
        self._wasted = 0.0

    def run(self, proposed: Point | None = None) -> None:
        evidence = self.evidence
        if not self.goal.has_choices:
            evidence.examine([Point({}, {}, self.goal.claim.problem)])
        elif proposed and evidence.examine([proposed])[0].breaks:
            with searching(), suppress(OutOfWork, NoSuchShape):
                for layout in layouts(self.goal, self.effort)[:3]:
                    self._sample_layout(layout, 0, ceiling=self.work)
                self._hunt_undefined()
        else:
            with searching():
                self.sample()
                if not evidence.broken and self.goal.operator != "==":
                    self.descend()
                if not evidence.broken:
                    self._judge_exactly()
                self._hunt_undefined()
                evidence.simplify()
        if not evidence.met_domain and not evidence.instances:
            from lemmata.checks.refuter.emptiness import is_empty  # Z3 is slow to import.

            self.domain_is_empty, point = is_empty(self.goal)
            with searching(), _within(_FIRST_EXACT_WORK):
                evidence.examine([point] if point else [])
        self.finished = True

    def sample(self) -> None:
        todo = layouts(self.goal, self.effort)
        budget, too_large = self.work * _SAMPLING, []
        start = METER.spent
        for place, layout in enumerate(todo):
            left = budget - (METER.spent - start)
            if self.evidence.broken or (left < -budget and self.pools):
                break
            if any(_at_least(layout, other) for other in too_large):
                continue
            try:
                self._sample_layout(
                    layout, max(left, 0) / (len(todo) - place), ceiling=max(budget / 2, 1e6 * (not self.pools))
                )
            except OutOfWork:
                too_large.append(layout)
            except NoSuchShape:
                pass

    def descend(self) -> None:
        ranked = sorted((pool for pool in self.pools if np.isfinite(pool.threat)), key=lambda pool: pool.threat)
        budget = self.work * _DESCENT
        affordable = [pool for pool in ranked if pool.cost * 100 < budget]
        # Small layouts descend quickly and give simple witnesses, so they always get a turn.
        chosen = [
            *affordable[: 1 + (self.effort >= 0.4) * 2],
            *[pool for pool in self.pools if pool in affordable][1:3],
        ]
        chosen = [pool for pool in self.pools if pool in chosen]
        for pool in chosen:
            if not self.evidence.broken:
                with _within(3 * budget / len(chosen)):
                    self._descend_in(pool, budget / len(chosen))

    def _hunt_undefined(self) -> None:
        """An error outranks a refutation, so this runs even after one."""
        if not self.goal.claim.over:
            for pool in self.pools[:2]:
                if pool.margins.feasible.any() and pool.batch.values:
                    with _within(max(self.work / 5, 60_000)):
                        hunt_poles(self.evidence, pool.batch.take(np.flatnonzero(pool.margins.feasible)))

    def evaluate(self, batch: Batch, rounds: int = 1) -> tuple[Batch, Margins]:
        """Judge a batch in floats, and settle exactly whatever looks broken."""
        batch, found = at_jumps(self.sampler, batch, rounds)
        self.evidence.count(batch, found)
        with METER.apart() as cost:
            self._confirm(batch, found)
        self._wasted += cost.spent
        return batch, found

    def _confirm(self, batch: Batch, found: Margins) -> None:
        evidence, allowance = self.evidence, self.work * _FALSE_ALARMS
        for suspects, violated in ((found.undefined, False), (found.violated, True)):
            rows = np.flatnonzero(suspects)
            if not len(rows) or evidence.undefined or (evidence.broken and violated):
                continue
            plainest = rows[np.argsort(batch.take(rows).awkwardness() + 50 * found.unsure[rows], kind="stable")]
            picks = [*plainest[:2], rows[found.relative[rows].argmin()] if violated else self.rng.choice(rows)]
            if self._wasted > allowance:
                picks = picks[: self._wasted < 4 * allowance and violated]
            for row in dict.fromkeys(picks):
                if not (evidence.broken and (violated or evidence.undefined)):
                    evidence.confirm(batch.take([row]), violated)

    def _sample_layout(self, layout: Layout, share: float, ceiling: float) -> None:
        start, count, pool, turn = METER.spent, _first_count(layout), None, 0
        edges = boundaries.differences(self.goal)
        while turn < 2 or (METER.spent - start < share and not self.evidence.broken):
            before = METER.spent
            with METER.allowing(ceiling):
                batch = self.sampler.draw(layout, count, plain=turn in (0, 3))
                if edges and (turn % 2 or boundaries.differences(self.goal, only_equations=True)):
                    batch = self._with_boundary(batch, edges[turn // 2 % len(edges)])
                batch, found = self.evaluate(batch, rounds=6)
            cost = METER.spent - before
            if pool is None:
                pool = Pool(batch.take([0]), found.take(np.array([0])), cost / batch.count)
                self.pools.append(pool)
            pool.cost = min(pool.cost, cost / batch.count)
            pool.add(batch, found, self.rng)
            turn += 1 + (cost > share and turn == 0 and bool(layout.problem))
            room = min(_LARGEST_BATCH_WORK, share - (METER.spent - start))
            count = int(np.clip(room / cost * count, 2, 8 * count))

    def _with_boundary(self, batch: Batch, edge: Node) -> Batch:
        equation = edge in boundaries.differences(self.goal, only_equations=True)
        some = batch if equation else batch.take(np.arange(max(1, batch.count // 4)))
        on_edge = boundaries.on_boundary(self.sampler, edge, some, exactly=equation)
        return Batch.joined([batch, on_edge]) if on_edge else batch

    def _descend_in(self, pool: Pool, budget: float) -> None:
        """Independent chains, each with its own measure of slack and some with variables pinned.

        Most sharp inequalities touch equality somewhere harmless. A chain with a pinned variable cannot slide there.
        """
        rng, start = self.rng, METER.spent
        width = int(np.clip(budget / (40 * pool.cost), 8, 4_096))
        chains = max(2, width // 12)
        brood, kinds = width // chains, np.arange(chains) % 3
        usable = np.flatnonzero(np.isfinite(pool.margins.relative) & ~pool.margins.unsure)
        order = np.argsort(pool.margins.scores[usable], axis=0, kind="stable")
        rows = usable[order[(len(usable) * (np.arange(chains) / chains) ** 2).astype(int), kinds]]
        current = earlier = pool.batch.take(rows)
        scores = pool.margins.scores[rows, kinds]
        names = len(current.values)
        frozen = rng.integers(2 * names or 1, size=(chains, 1)) == np.arange(names)
        frozen &= names + bool(current.problems) > 1
        parents, equations = np.repeat(np.arange(chains), brood), boundaries.differences(self.goal, only_equations=True)
        while METER.spent - start < budget and not self.evidence.broken:
            children = moved(self.sampler, current.take(parents), earlier.take(parents), frozen[parents])
            if equations:
                self.evaluate(self._with_boundary(children, equations[rng.integers(len(equations))]))
            children, found = self.evaluate(children)
            tried = found.scores[np.arange(len(parents)), kinds[parents]].reshape(chains, brood)
            better = tried.min(axis=1) < scores
            picked = np.where(better, chains + np.arange(chains) * brood + tried.argmin(axis=1), np.arange(chains))
            earlier = Batch.joined([earlier, current]).take(np.arange(chains) + chains * better)
            current, scores = Batch.joined([current, children]).take(picked), np.minimum(scores, tried.min(axis=1))
        pool.add(*self.evaluate(current), rng)

    def _judge_exactly(self) -> None:
        evidence, budget, start = self.evidence, self.work * _EXACT, METER.spent
        with _within(2 * budget + _FIRST_EXACT_WORK):
            for points in self._exact_rounds():
                # A verdict needs one instance that is settled exactly, however little effort was asked for.
                for group in [points] if evidence.held else [[point] for point in points]:
                    if not evidence.held or METER.spent - start < 0.6 * budget:
                        with _within(budget / 2 + _FIRST_EXACT_WORK / 4 * (not evidence.held)):
                            evidence.examine(group)
                if evidence.broken or (METER.spent - start > 0.6 * budget and evidence.held):
                    break
        nearest = [outcome for outcome in evidence.held if outcome.closeness > 0 and outcome.point.complexity < 200]
        if self.goal.operator != "==" and not self.goal.claim.over and len(self.goal.real_scalars) <= 4:
            with _within(0.15 * budget):
                for outcome in sorted(nearest, key=lambda outcome: outcome.closeness)[:2]:
                    for found in exact_moves.polished(self.goal, outcome) if not evidence.broken else ():
                        evidence.record(found)
        bases = sorted(evidence.held, key=lambda outcome: (outcome.closeness > 1e-9, outcome.point.complexity))[:24]
        while bases and self.goal.variables and not evidence.broken and METER.spent - start < budget:
            base = bases[int(len(bases) * self.rng.random() ** 2)].point
            METER.spend(500)
            with _within(budget / 8):
                evidence.examine([exact_moves.nudged(evidence.rounder, base, self.rng) for _ in range(6)])

    def _exact_rounds(self) -> Iterator[list[Point]]:
        """Small groups of exact points, taking turns among the layouts and among the reasons to look."""
        streams = [self._exact_points(pool) for pool in self.pools if pool.margins.feasible.any()]
        threatening = sorted((pool for pool in self.pools if np.isfinite(pool.threat)), key=lambda pool: pool.threat)
        cheap = [pool for pool in threatening if pool.cost < 10 * min(other.cost for other in self.pools) + 5]
        streams = [*[self._exact_points(pool) for pool in cheap[:1]], *streams[:8]]
        while streams:
            for stream in list(streams):
                points = next(stream, None)
                if points is None:
                    streams.remove(stream)
                else:
                    yield points

    def _exact_points(self, pool: Pool) -> Iterator[list[Point]]:
        rounder, found, batch = self.evidence.rounder, pool.margins, pool.batch
        sure, unsure = (np.flatnonzero(found.feasible & (found.unsure == flag)) for flag in (False, True))
        sure = sure[np.isfinite(found.relative[sure])] if np.isfinite(found.relative[sure]).any() else sure
        awkward = batch.awkwardness()
        queues = [
            sure[np.argsort(found.relative[sure], kind="stable")],
            unsure[np.argsort(awkward[unsure], kind="stable")],
            self.rng.permutation(unsure),
            sure[np.argsort(awkward[sure], kind="stable")],
        ]
        step = 1 if batch.problems or pool.cost > 20 else 4
        for start in range(0, max(map(len, queues)), step):
            for place, queue in enumerate(queues):
                instances = [batch.take([row]) for row in queue[start : start + step]]
                tolerances = (1e-2,) if batch.problems else (1e-2, 1e-15) if place in (0, 2) else (1e-15,)
                points = [point for instance in instances for point in rounder.candidates(instance, tolerances)]
                if self.goal.strict and not self.goal.claim.over:
                    points += [rounder.identified(instance, 1e-6) for instance in instances]
                if points:
                    yield points


@contextmanager
def searching() -> Iterator[None]:
    """One comparison among thousands gets less precision and algebra than a value that a user asks for."""
    with METER.deciding(bits=4_096, algebra=3_000):
        yield


@contextmanager
def _within(work: float) -> Iterator[None]:
    with suppress(OutOfWork), METER.allowing(work):
        yield


def _first_count(layout: Layout) -> int:
    entries = int(np.prod([abs(size) or 1 for size in layout.sizes.values()])) * (
        layout.problem.entries if layout.problem else 1
    )
    return int(np.clip(2_000 // entries, 3, 512))


def _at_least(layout: Layout, other: Layout) -> bool:
    if layout.problem and other.problem and layout.problem.entries < other.problem.entries:
        return False
    return all(layout.sizes[name] >= size for name, size in other.sizes.items())
