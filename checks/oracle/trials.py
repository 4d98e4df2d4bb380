"""Running the function at points, and keeping the record of how it did."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

from lemmata.checks.oracle.judgement import Judge, Judgement
from lemmata.checks.oracle.reference import Probe
from lemmata.checks.oracle.space import Point
from lemmata.checks.oracle.subject import Subject
from lemmata.numerics.effort import METER

_LARGEST_CHUNK = 600


class Trials:
    def __init__(self, subject: Subject, judge: Judge) -> None:
        self.subject, self.judge, self.space = subject, judge, judge.space
        # None marks a point that a side condition or a waiver rules out.
        self.seen: dict[Point, Judgement | None] = {}
        self.in_batches: list[Judgement] = []
        self.waived = 0

    @property
    def judgements(self) -> list[Judgement]:
        return [*filter(None, self.seen.values()), *self.in_batches]

    def admitted(self, points: Sequence[Point]) -> list[Point]:
        reference, spec = self.judge.reference, self.space.spec
        inside = reference.admitted([Probe(point) for point in points], spec.conditions)
        points = [point for point, is_in in zip(points, inside) if is_in]
        for waiver in spec.waivers:
            is_waived = reference.admitted([Probe(point) for point in points], [waiver])
            self.waived += sum(is_waived)
            points = [point for point, is_out in zip(points, is_waived) if not is_out]
        return points

    def singly(self, points: Iterable[Point | None]) -> list[Judgement]:
        """Each point in a call of its own. None is judged twice."""
        distinct = list(dict.fromkeys(filter(None, points)))
        fresh = [point for point in distinct if point not in self.seen]
        chosen = self.admitted(fresh)
        judged = self.judge(chosen, [self.subject([point])[0] for point in chosen])
        self.seen |= dict.fromkeys(fresh) | dict(zip(chosen, judged))
        return [judgement for point in distinct if (judgement := self.seen[point])]

    def together(self, batches: Iterable[Sequence[Point]]) -> list[Judgement]:
        """The worst row of each batch. Only rows that pass alone are used, so that a fault is due to the batch."""
        fits = [
            [self.space.fitted(row) if row not in self.seen else row for row in self.subject.unified(rows)]
            for rows in batches
        ]
        sound = {x.point for x in self.singly(row for rows in fits for row in rows) if not x.is_fault}
        groups = [tuple(row for row in rows if row and row in sound) for rows in fits]
        groups = [rows for rows in groups if len(rows) > 1 and list(rows) == self.subject.unified(rows)]
        answers = [answer for rows in groups for answer in self.subject(rows)]
        judged = iter(self.judge([row for rows in groups for row in rows], answers))
        worst = [replace(max(islice(judged, len(rows)), key=lambda x: x.gravity), batch=rows) for rows in groups]
        self.in_batches += worst
        return worst

    def spend(self, points: Iterable[Point | None], work: float) -> None:
        """Try points until that much work is done, in chunks that are as long as it allows."""
        stream, start, tried, size = iter(points), METER.spent, 0, 2
        while (chunk := list(islice(stream, size))) and METER.spent - start < work:
            METER.spend(4 * len(chunk))
            self.singly(chunk)
            tried, spent = tried + len(chunk), METER.spent - start
            size = max(1, min(int((work - spent) * tried / spent), 6 * tried, _LARGEST_CHUNK))

    def confirmed(self, judgement: Judgement) -> Judgement:
        (final,) = self.judge([judgement.point], [judgement.answer], final=True)
        return replace(final, batch=judgement.batch)
