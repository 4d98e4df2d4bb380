"""The hunt for a function's worst inputs. It is seeded, and budgeted in work, so that it repeats."""

from __future__ import annotations

import math
import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, islice

from lemmata.checks.oracle import landmarks, sweeps
from lemmata.checks.oracle.judgement import Judgement
from lemmata.checks.oracle.sampling import Sampler
from lemmata.checks.oracle.space import Point, Space
from lemmata.checks.oracle.trials import Trials
from lemmata.numerics.effort import METER
from lemmata.numerics.errors import InputError

# For a function of one number. More arguments, arrays and gradients get up to `_MOST_WORK` times as much.
_WORK = 800_000
_MOST_WORK = 3
_LAYOUTS = 12
_GENERATIONS = 10
_CLIMBERS = 12
_SCREENED = 1_500


class FaultSearch:
    def __init__(self, trials: Trials, seed: int, effort: float) -> None:
        self.trials, self.space, self.reference = trials, trials.space, trials.judge.reference
        space, self.random = self.space, random.Random(seed)
        constants = [*landmarks.formula_constants(space), *landmarks.code_constants(trials.subject.call.function)]
        self.sampler = Sampler(space, self.random.random, list(dict.fromkeys(constants)))
        self.layouts = layouts(self.sampler)
        self.usual = usual_layout(space, self.layouts)
        breadth = max(space.entries(self.usual), 1) ** 0.7 * (1 + trials.subject.gradient) * (1 + space.spec.is_costly)
        self.work = _WORK * effort * min(breadth, _MOST_WORK * (1 + (space.entries(self.usual) > 100)))

    def adapt(self) -> list[Point | None]:
        """Learn from some plain inputs how the function wants to be called, and give those."""
        trials, subject = self.trials, self.trials.subject
        plain = [self.sampler.point(self.usual, plain=True) for _ in range(6)]
        drawn = [self.sampler.point(self.usual) for _ in range(60)]
        waived, inside = trials.waived, trials.admitted(list(dict.fromkeys(filter(None, plain + drawn))))
        trials.waived = waived
        # A batch as long as an axis of its rows could broadcast by accident.
        lengths = {n for shape in self.space.shapes(self.usual) for n in shape}
        rows = 1 if subject.batch_axis is None else next(n for n in count(3) if n not in lengths)
        if inside:
            subject.adapt([(inside * 6 * rows)[start : start + rows] for start in range(6)])
        return plain

    def run(self) -> None:
        trials, sampler, usual = self.trials, self.sampler, self.usual
        trials.spend(self.adapt(), self.work / 50)
        if self.space.spec.is_costly:
            trials.spend(self._suspects(), 0.5 * self.work)
            trials.spend(self._drawn(), 0.3 * self.work)
        else:
            trials.spend(sweeps.corners(sampler, usual), 0.05 * self.work)
            trials.spend(sweeps.at_landmarks(sampler, usual), 0.25 * self.work)
            trials.spend(sweeps.among_constants(sampler, usual), 0.07 * self.work)
            trials.spend(self._drawn(), 0.35 * self.work)
            # One fault settles the verdict, so the others are sought less hard.
            self.work /= 2 if any(x.is_fault for x in trials.judgements) else 1
            trials.spend(sweeps.grids(sampler, usual), 0.6 / min(self.space.entries(usual) or 1, 5) * self.work)
            some = [point for point, x in trials.seen.items() if x and point[: self.space.sizes] == usual]
            seams = sweeps.on_seams(self.reference, sampler, self.random.sample(some, min(len(some), 60)))
            trials.spend(seams, 0.1 * self.work)
            with METER.trying(0.3 * self.work):  # One long input may cost more than all the others.
                trials.spend(self._long(), 0.1 * self.work)
        self._climb(0.25 * self.work)
        if trials.subject.batch_axis is not None:
            self._mix(0.4 * self.work)

    def _drawn(self) -> Iterator[Point | None]:
        for turn in count():
            layout = self.layouts[turn % len(self.layouts)]
            # Points of one layout are evaluated together, so they come in runs.
            for _ in range(1 if self.space.spec.is_costly else min(2 + turn // 2, 24)):
                yield self.sampler.point(layout)

    def _long(self) -> Iterator[Point | None]:
        most = 40 if self.trials.subject.gradient else 400
        for _ in range(1_000 if self.space.sizes else 0):
            if (layout := self.sampler.layout(long=True)) and self.space.entries(layout) <= most:
                yield self.sampler.point(layout)

    def _suspects(self) -> Iterator[Point]:
        """Where few true values can be afforded, they go to the points at which a float estimate most disagrees."""
        trials, kind = self.trials, self.space.format
        streams = sweeps.at_landmarks(self.sampler, self.usual), sweeps.grids(self.sampler, self.usual), self._drawn()
        with METER.apart():
            drawn = [point for stream in streams for point in islice(stream, _SCREENED // 3) if point]
            points = trials.admitted(list(dict.fromkeys(drawn)))
            answers = [trials.subject([point])[0] for point in points]
            estimates = self.reference.estimates(points)
        queues = defaultdict(list)
        for point, answer, estimate in zip(points, answers, estimates):
            gaps = [abs(y - t.real) / (t.imag + kind.ulp(t.real)) for y, t in zip(answer.values, estimate)]
            gap = max((x for x in gaps if math.isfinite(x)), default=0.0)
            is_broken = bool(answer.raised) or not all(map(math.isfinite, answer.values))
            # The estimate is itself poor at extreme inputs, so those must not crowd out the rest.
            extremity = max(abs(math.frexp(x)[1]) for entries in point for x in entries)
            queues[is_broken, (extremity > 8) + (extremity > 30)].append((gap, -extremity, point))
        ranked = [sorted(queue, reverse=True) for _, queue in sorted(queues.items())]
        for turn in range(_SCREENED):
            yield from (queue[turn][2] for queue in ranked if turn < len(queue))

    def _climb(self, work: float) -> None:
        """The worst points of different neighbourhoods each try steps of every length."""
        leaders: dict[object, Judgement] = {}
        known = 0
        for _ in range(1 if self.space.spec.is_costly else _GENERATIONS):
            judgements = self.trials.judgements
            for x in judgements[known:]:
                if x.score and x.score > leaders.setdefault(key := self._neighbourhood(x), x).score:
                    leaders[key] = x
            known = len(judgements)
            best = sorted(leaders.values(), key=lambda x: x.score, reverse=True)
            # Near misses climb too: they may be on the slope of another fault.
            climbers = [x for x in best if x.is_fault][: _CLIMBERS // 3]
            climbers += [x for x in best if not x.is_fault][: _CLIMBERS - len(climbers)]
            steps = (self.sampler.neighbour(x.point) for _ in range(200) for x in climbers)
            self.trials.spend(steps, work / (1 if self.space.spec.is_costly else _GENERATIONS))

    def _neighbourhood(self, x: Judgement) -> object:
        sizes = self.space.sizes
        return x.sort, x.point[:sizes], *((row[0] < 0, math.frexp(row[0])[1] // 2) for row in x.point[sizes:])

    def _mix(self, work: float) -> None:
        """Batches whose rows are of all scales."""
        groups = defaultdict(list)
        for x in self.trials.judgements:
            if not x.is_fault:
                groups[x.point[: self.space.sizes]].append(x.point)
        pools, start = [points for points in groups.values() if len(points) > 1], METER.spent
        while pools and METER.spent - start < work:
            pool = self.random.choices(pools, [len(points) for points in pools])[0]
            METER.spend(200)
            lengths = (2, 3, len(pool[0][-1]) + 1, max(2, len(pool[0][-1])), 2, self.random.choice((5, 8, 19)))
            self.trials.together(
                self.random.choices(pool, k=min(k, 19)) for k in lengths[: 1 if self.space.spec.is_costly else None]
            )


def layouts(sampler: Sampler) -> list[Point]:
    """Some values of the sizes, the usual ones more than once."""
    drawn = [layout for _ in range(20 * _LAYOUTS) if (layout := sampler.layout()) is not None]
    if not drawn:
        raise InputError("the domain is empty: no size lies in its range")
    sampler.space.require_small(min(drawn, key=sampler.space.entries))
    least = min(map(sampler.space.entries, drawn))
    drawn = [layout for layout in drawn if sampler.space.entries(layout) <= max(100, least)]
    return [*drawn[:_LAYOUTS], *(layout for layout in dict.fromkeys(drawn) if layout not in drawn[:_LAYOUTS])][:40]


def usual_layout(space: Space, choices: list[Point]) -> Point:
    """The smallest in which no array is trivial."""
    return min(choices, key=lambda layout: (sum(size < 2 for (size,) in layout), space.entries(layout), layout))
