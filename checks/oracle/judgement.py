"""Whether an answer is accurate, explained by the conditioning of the problem, or at fault.

With t the true value, the error is |returned − t|/ulp(t) ulps. With S from conditioning.py, the
excess is |returned − t|/(S + ulp(t)).
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from flint import arb

from lemmata.checks.oracle.conditioning import Sensitivity, sensitivities
from lemmata.checks.oracle.derivatives import Derivatives
from lemmata.checks.oracle.possible import possible_values
from lemmata.checks.oracle.reference import READINGS, Probe, Reference, Truth
from lemmata.checks.oracle.space import Point, Space
from lemmata.checks.oracle.subject import Answer
from lemmata.numerics.effort import METER
from lemmata.numerics.errors import InputError, shorten, suggestion
from lemmata.numerics.exact.terms import Failure, Infinity, Undefined

# From the gravest down, as a report lists them.
FAULTS = ("exception", "nan", "infinite", "unsafe", "impossible", "unstable", "inaccurate")
# "tolerated" is within the user's own tolerance, and "reading" is at fault in some readings of a sum but not in all.
PASSES = ("undecided", "reading", "tolerated", "explained", "accurate")
SIDES = ("upper", "lower")
ULPS = 16
_GRAVITY = {kind: -place for place, kind in enumerate((*FAULTS, *PASSES))}


class UndefinedAt(Exception):
    def __init__(self, point: Point, failure: Failure) -> None:
        self.point, self.failure = point, failure


@dataclass(frozen=True)
class Tolerance:
    ulps: float | None = None
    rtol: float | None = None
    atol: float | None = None
    side: str | None = None

    def __post_init__(self) -> None:
        for key in ("ulps", "rtol", "atol"):
            x = getattr(self, key)
            if x is not None and (isinstance(x, bool) or not isinstance(x, int | float) or not 0 <= x < math.inf):
                raise InputError(f"{key} must be a finite number that is not negative, not {shorten(repr(x), 40)}")
        if self.side is not None and self.side not in SIDES:
            side = str(self.side)
            raise InputError(f"the side is upper or lower, not '{shorten(side, 40)}'{suggestion(side, SIDES)}")

    @property
    def allows_any_slack(self) -> bool:
        return self.side is not None and self.ulps is self.rtol is self.atol is None


@dataclass(slots=True)
class Judgement:
    """About the worst entry of an answer. `score` is what the search climbs."""

    point: Point
    kind: str
    score: float = 0.0
    entry: int = 0
    returned: float = math.nan
    true: Any = None
    ulps: float = 0.0
    excess: float | None = None
    answer: Answer = field(default_factory=Answer)
    of_gradient: bool = False
    # All the rows of the call, if there were several.
    batch: tuple[Point, ...] = ()

    @property
    def is_fault(self) -> bool:
        return self.kind in FAULTS

    @property
    def sort(self) -> tuple[bool, bool, str]:
        """Faults of one sort make one finding."""
        return bool(self.batch), self.of_gradient, self.kind

    @property
    def gravity(self) -> tuple[int, float]:
        return _GRAVITY[self.kind], self.score


class Judge:
    def __init__(self, space: Space, tolerance: Tolerance, reading: str | None, gradient: bool = False) -> None:
        if reading is not None and reading not in READINGS:
            hint = suggestion(str(reading), READINGS)
            raise InputError(f"the reading is {', '.join(READINGS)}, not '{shorten(str(reading), 40)}'{hint}")
        spec = space.spec
        self.space, self.format, self.tolerance, self.gradient = space, space.format, tolerance, gradient
        of_laws = READINGS if "kl" in spec.value.uses else READINGS[:2]
        readings = [reading] if reading else of_laws if spec.has_laws else READINGS[:1]
        self.references = [Reference(space, name) for name in readings]
        self.reference, self.bounds = self.references[0], possible_values(spec)

    def __call__(self, points: Sequence[Point], answers: Sequence[Answer], final: bool = False) -> list[Judgement]:
        """Raises UndefinedAt if the formula is. A `final` judgement cuts no corner, and rests on exact terms too."""
        judgements = self._in_reading(self.reference, points, answers, final)
        for other in self.references[1:]:
            doubted = [k for k, x in enumerate(judgements) if x.is_fault and not self.space.sums_exactly(x.point)]
            again = self._in_reading(other, [points[k] for k in doubted], [answers[k] for k in doubted], final)
            for k, judgement in zip(doubted, again):
                if not judgement.is_fault:
                    judgements[k] = replace(judgements[k], kind="reading", score=0.0)
        return judgements

    def allowed_ulps(self, point: Point) -> float:
        strict = self.tolerance.ulps
        return ULPS * max(1, self.space.longest(point) / 4) if strict is None else strict

    def _in_reading(
        self, reference: Reference, points: Sequence[Point], answers: Sequence[Answer], final: bool
    ) -> list[Judgement]:
        probes = [Probe(point) for point in points]
        truths = [reference.certified(probe) for probe in probes] if final else reference.truths(probes)
        for point, truth in zip(points, truths if reference is self.reference else ()):
            # Under the raw reading, what is not quite a distribution may leave the domain through no one's fault.
            if isinstance(truth, Undefined) and (reference.reading == READINGS[0] or self.space.sums_exactly(point)):
                raise UndefinedAt(point, truth)
        judgements = self._compared(reference, points, answers, truths, final)
        if self.gradient:
            sound = [k for k, x in enumerate(judgements) if x.kind in PASSES[2:] and _is_finite(truths[k], answers[k])]
            source, chosen = Derivatives(reference), [points[k] for k in sound]
            slopes = source.truths([probes[k] for k in sound])
            for k, x in zip(sound, self._compared(source, chosen, [answers[k] for k in sound], slopes, final)):
                judgements[k] = x if x.kind != "undecided" and x.gravity > judgements[k].gravity else judgements[k]
        return judgements

    def _compared(
        self,
        source: Reference | Derivatives,
        points: Sequence[Point],
        answers: Sequence[Answer],
        truths: Sequence[Truth],
        final: bool,
    ) -> list[Judgement]:
        seen = [self._entries(source, *case) for case in zip(points, answers, truths)]
        # An error well within the allowance needs no explanation, and nothing explains a fault of another kind.
        doubts = [[x for x in row if self._needs_conditioning(x, final)] for row in seen]
        unsure = [k for k, row in enumerate(seen) if doubts[k] and not any(x.kind in FAULTS[:5] for x in row)]

        def is_explained(place: int, totals: Sensitivity) -> bool:
            return not final and all((self._excess(x, totals[x.entry]) or 0) <= 1 for x in doubts[unsure[place]])

        changes = sensitivities(source, [points[k] for k in unsure], [truths[k] for k in unsure], is_explained)
        for k, totals in zip(unsure, changes):
            for x in doubts[k]:
                self._weigh(x, self._excess(x, totals[x.entry]))
        for row in seen:
            for x in row:
                if x.kind in ("unstable", "inaccurate") and math.isinf(x.returned):
                    x.kind = "infinite"
        return [max(row, key=lambda x: x.gravity) if len(row) > 1 else row[0] for row in seen]

    def _needs_conditioning(self, x: Judgement, final: bool) -> bool:
        if x.kind == "accurate":
            return self.tolerance.ulps is None and x.ulps > self.allowed_ulps(x.point) / 4 and not final
        return x.kind == "unstable" or (final and x.kind == "inaccurate")

    def _weigh(self, x: Judgement, excess: float | None) -> None:
        x.excess = excess
        if x.kind != "inaccurate":
            x.score = min(excess or 0.0, 1 / self.format.roundoff)
        if x.kind == "unstable" and not (excess and excess > self.allowed_ulps(x.point)):
            x.kind = "undecided" if excess is None else "explained"

    def _excess(self, x: Judgement, sensitivity: arb | None) -> float | None:
        if sensitivity is None:
            return None
        floor = self.format.ulp(max(abs(float(x.true)), x.answer.scales[x.entry] if x.of_gradient else 0))
        ratio = self._error(x.returned, x.true) / (sensitivity + floor)
        return float(ratio.abs_lower()) if ratio.is_finite() else 0.0

    def _error(self, returned: float, true: arb) -> arb:
        """An infinity counts as the first number past the format's largest."""
        if math.isinf(returned):
            return (math.copysign(1, returned) * arb(2) ** self.format.greatest_exponent - true).abs_lower()
        return (returned - true).abs_lower()

    def _entries(self, source: Reference | Derivatives, point: Point, answer: Answer, truth: Truth) -> list[Judgement]:
        is_slope = isinstance(source, Derivatives)
        if answer.raised:
            return [Judgement(point, "exception", answer=answer)]
        if isinstance(truth, Failure):
            # A reading in which the formula has no value excuses nan, and nothing else.
            is_number = isinstance(truth, Undefined) and source is not self.reference
            return [Judgement(point, "impossible" if is_number and all(y == y for y in answer.values) else "undecided")]
        judgements = []
        for entry, (returned, true) in enumerate(zip(answer.slopes if is_slope else answer.values, truth)):
            if returned is not None and true is not None:
                METER.spend(12)
                x = Judgement(point, "accurate", 0.0, entry, returned, true, answer=answer, of_gradient=is_slope)
                self._first_look(x, source)
                judgements.append(x)
        return judgements or [Judgement(point, "undecided")]

    def _first_look(self, x: Judgement, source: Reference | Derivatives) -> None:
        """All but the conditioning: an error that only it could explain is marked unstable."""
        kind, tolerance, returned = self.format, self.tolerance, x.returned
        near = math.inf * x.true.sign if isinstance(x.true, Infinity) else float(x.true)
        side = 0 if x.of_gradient or not tolerance.side else 1 if tolerance.side == "upper" else -1
        if returned != returned:
            x.kind = "nan"
            return
        if side and isinstance(source, Reference) and (order := self._order(x, near, source)) != side and order != 0:
            x.kind = "undecided" if order is None else "unsafe"
        if isinstance(x.true, Infinity) or math.isinf(returned):
            overflows = kind.round(near)
            if x.kind != "accurate" or returned == overflows:
                return
            if isinstance(x.true, Infinity) or not near / math.copysign(kind.largest, returned) > 0.5:
                is_loose = side and tolerance.allows_any_slack and math.isfinite(returned)
                x.kind = "tolerated" if is_loose else "infinite"
                return
        error, allowed = self._error(returned, x.true), self.allowed_ulps(x.point)
        x.ulps = float((error / kind.ulp(near)).abs_lower())
        x.score = min(x.ulps, 1 / kind.roundoff)
        if x.kind != "accurate":
            return
        if not x.of_gradient and self._is_impossible(x, source, allowed, side):
            x.kind = "impossible"
        elif x.ulps > allowed:
            x.kind = "unstable" if tolerance.ulps is None else "inaccurate"
            room = (tolerance.atol or 0) + (tolerance.rtol or 0) * abs(x.true)
            if (side and tolerance.allows_any_slack) or not error > room:
                x.kind, x.score = "tolerated", float(ULPS * error / room) if room > 0 else 0.0
        if side and not x.is_fault and tolerance.allows_any_slack:
            x.score = 1 / (1 + x.ulps)  # A bound fails where its slack runs out.

    def _order(self, x: Judgement, near: float, reference: Reference) -> int | None:
        """The sign of the returned value minus the true one."""
        if isinstance(x.true, Infinity) or math.isinf(x.returned):
            true = near if isinstance(x.true, Infinity) else 0.0
            return (x.returned > true) - (x.returned < true)
        gap = x.returned - x.true
        return (
            1 if gap > 0 else -1 if gap < 0 else 0 if gap.is_zero() else reference.order(x.point, x.entry, x.returned)
        )

    def _is_impossible(self, x: Judgement, source: Reference | Derivatives, allowed: float, side: int) -> bool:
        """A bound of 0 is strict; any other may be passed by rounding. So may one on the safe side, by any amount."""
        for bound, outwards in zip(self.bounds, (-1, 1)):
            if (x.returned > bound if outwards > 0 else x.returned < bound) and outwards != side:
                if math.isinf(x.returned) or not -self.format.largest <= bound <= self.format.largest:
                    return False
                is_law = not isinstance(source, Reference) or source.reading == READINGS[0]
                slack = max(allowed, ULPS) * self.format.ulp(float(bound)) if bound else 0
                return abs(x.returned - bound) > slack and (is_law or self.space.sums_exactly(x.point))
        return False


def _is_finite(truth: Truth, answer: Answer) -> bool:
    is_real = not isinstance(truth, Failure) and all(isinstance(x, arb) for x in truth)
    return is_real and all(map(math.isfinite, answer.values))
