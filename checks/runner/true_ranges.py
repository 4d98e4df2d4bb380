"""Floats find where a claim in one variable seems to hold, and the prover is asked for that range or a smaller one."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

import numpy as np
from flint import fmpq

from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Batch, Point, to_float
from lemmata.checks.refuter.margins import margins
from lemmata.checks.refuter.outcomes import outcomes
from lemmata.checks.refuter.search import searching
from lemmata.checks.results import Result, result_for
from lemmata.checks.runner.proofs import quick_proof
from lemmata.checks.runner.requests import Typed
from lemmata.numerics.effort import METER, OutOfTime, deep_recursion
from lemmata.numerics.evaluation.evaluate import constant_value
from lemmata.numerics.exact.digits import certain_digits
from lemmata.numerics.exact.simple import of_float, simplest_between
from lemmata.numerics.exact.terms import rational
from lemmata.numerics.formulas.declarations import UNBOUNDED, Interval
from lemmata.numerics.formulas.tree import conjuncts
from lemmata.theorems.claim import Claim
from lemmata.theorems.typed import as_claim
from lemmata.theorems.verdicts import Verdict

_PATIENCE = 0.8
_SCAN_WORK, _PROOF_WORK = 400_000, 250_000
_LARGEST_SIZE = 64
_HOLDS, _UNSURE, _FAILS = 0, 1, 2


class _End(NamedTuple):
    value: float
    text: str
    closed: bool


def proved_range(job: Claim | Typed, witness: str, seconds: float = math.inf) -> Result:
    """Only `proved_on` of the result means anything."""
    claim = job if isinstance(job, Claim) else as_claim(*job)
    deadline, proved_on = time.monotonic() + _PATIENCE * seconds, None
    with suppress(OutOfTime), deep_recursion(), METER.apart(), METER.until(deadline), np.errstate(all="ignore"):
        ranges: list[str] = []
        is_plain = not (claim.problem or claim.meaning.is_quantified or claim.meaning.scope.laws)
        if len(declared := claim.meaning.declared) == 1 and not declared[0].shape and is_plain:
            with searching(), METER.trying(_SCAN_WORK):
                ranges = list(dict.fromkeys(_Scan(claim, witness).ranges()))
        narrowed = (Claim(claim.holds, text, given=claim.given, let=claim.let) for text in ranges)
        proved_on = next((part.for_[0] for part in narrowed if quick_proof(part, _PROOF_WORK)), None)
    return result_for(claim, Verdict.REFUTED, "", proved_on=proved_on)


class _Scan:
    def __init__(self, claim: Claim, witness: str) -> None:
        (self.variable,) = claim.meaning.declared
        assert claim.meaning.formula and isinstance(self.variable.domain, Interval)
        self.goals = [Goal(claim, link) for link in conjuncts(claim.meaning.formula)]
        domain, value = self.variable.domain, self.goals[0].exactly([Point({})])
        self.is_integer, self.is_size = domain.integer, bool(claim.meaning.sizes)
        self.low, self.high = (
            _End(
                x := to_float(value(end).data.item()),
                end.text.replace(UNBOUNDED, "inf"),
                closed and abs(x) < math.inf,
            )
            for end, closed in ((domain.low, domain.low_closed), (domain.high, domain.high_closed))
        )
        # A claim may fail at one point alone, which no grid would meet.
        self.witness = _End(to_float(constant_value(witness, claim.meaning.scope.library).data.item()), witness, False)

    def ranges(self) -> Iterator[str]:
        """The widest stretch with its simplest ends, then with ends rounded inwards, and then its middle."""
        grid = self._grid()
        states = self._states(grid)
        runs = [list(run) for fails, run in groupby(range(len(grid)), lambda k: states[k] == _FAILS) if not fails]
        runs = [run for run in runs if (states[run] == _HOLDS).sum() > (not self.is_integer)]
        if not runs:
            return
        run = max(runs, key=lambda run: (np.arcsinh(grid[run[-1]]) - np.arcsinh(grid[run[0]]), len(run)))
        sure = [grid[place] for place in run if states[place] == _HOLDS]
        lows = self._ends(sure[0], grid[run[0] - 1], sure[-1]) if run[0] else [self.low] * 2
        highs = self._ends(sure[-1], grid[run[-1] + 1], sure[0]) if run[-1] + 1 < len(grid) else [self.high] * 2
        yield from (self._text(low, high) for low, high in zip(lows, highs) if low.value <= high.value)
        first, last = np.arcsinh([sure[0], sure[-1]])
        nearest = float(np.clip(0, first, last))
        first, last = max(first, nearest - 4), min(last, nearest + 4)
        inner = np.sinh([first + (last - first) / 20, last - (last - first) / 20])
        low, high = self._inward(inner[0], inner[1], 2), self._inward(inner[1], inner[0], 2)
        if low.value < high.value:
            yield self._text(low, high)

    def _text(self, low: _End, high: _End) -> str:
        interval = f"{'(['[low.closed]}{low.text}, {high.text}{')]'[high.closed]}"
        return f"{self.variable.name} in {interval}{' integer' if self.is_integer else ''}"

    def _grid(self) -> np.ndarray:
        low, high = self.low.value, self.high.value
        steps = np.concatenate([np.logspace(-12, 12, 385), np.logspace(13, 300, 42), np.arange(1, 800) / 32])
        steps = np.arange(_LARGEST_SIZE) if self.is_size else steps
        anchors = [x for x in (low, high, 0.0) if math.isfinite(x)]
        parts = [anchors, *[anchor + side * steps for anchor in anchors for side in (1, -1)]]
        if math.isfinite(self.witness.value) and not self.is_size:
            parts.insert(1, [self.witness.value])
        if math.isfinite(high - low) and not self.is_size:
            parts.append(np.linspace(low, high, 513))
        grid = np.concatenate(parts)
        grid = np.unique(np.rint(grid) if self.is_integer else grid)
        return grid[(low < grid) & (grid < high) | (grid == low) & self.low.closed | (grid == high) & self.high.closed]

    def _states(self, grid: np.ndarray) -> np.ndarray:
        name = self.variable.name
        batches = [Batch(1, {name: int(x)}, {}) for x in grid] if self.is_size else [Batch(len(grid), {}, {name: grid})]
        rows = []
        for goal in self.goals:
            scored = [margins(goal, batch) for batch in batches]
            states = [np.select([one.violated & ~one.unsure, one.counted], [_FAILS, _HOLDS], _UNSURE) for one in scored]
            rows.append(np.concatenate(states))
        worst = np.max(rows, axis=0)
        worst[grid == self.witness.value] = _FAILS
        # A strict inequality may fail by a tie alone, which floats cannot see.
        plain = (worst == _UNSURE) & (np.abs(grid) <= _LARGEST_SIZE) & (grid * 4 == np.rint(grid * 4))
        for place in np.flatnonzero(plain)[:12]:
            worst[place] = _FAILS if self._breaks(of_float(float(grid[place]))) else _HOLDS
        return worst

    def _breaks(self, x: fmpq) -> bool:
        name = self.variable.name
        point = Point({name: int(x.floor())}) if self.is_size else Point({}).with_value(name, x)
        return any(outcomes(goal, [point])[0].breaks for goal in self.goals)

    def _ends(self, good: float, bad: float, other: float) -> list[_End]:
        """Two choices for an end between a point that holds and one that fails."""
        for _ in range(0 if self.is_size else 4):
            grid = np.linspace(good, bad, 129)
            grid = np.rint(grid) if self.is_integer else grid
            states = self._states(grid)
            states[0], states[-1] = _HOLDS, _FAILS
            stop = int(np.argmax(states == _FAILS))
            good, bad = grid[np.flatnonzero(states[:stop] == _HOLDS)[-1]], grid[stop]
        if self.is_integer:
            return [self._inward(good, other, 3)] * 2
        simplest = simplest_between(*sorted(of_float(float(x)) for x in (good, bad)))
        if bad == self.witness.value and (simplest.q > 100 or simplest == of_float(float(bad))):
            return [self.witness, self._inward(good, other, 2)]
        if simplest.q > 100 or abs(simplest) > 10**9:
            return [self._inward(good, other, 4), self._inward(good + (other - good) * 1e-15, other, 2)]
        end = _End(float(simplest), str(simplest), not self._breaks(simplest))
        return [end, end if not end.value else self._inward(good, other, 2)]

    def _inward(self, x: float, towards: float, digits: int) -> _End:
        """A short decimal on the way from x to `towards`, with more digits if the stretch is short."""
        if self.is_integer and abs(x) < 1e15:
            whole = math.ceil(x) if towards > x else math.floor(x)
            return _End(whole, str(whole), True)
        while True:
            decimals = certain_digits(of_float(float(x)), digits)
            text = decimals.high if towards > x else decimals.low
            if abs(float(text) - x) <= abs(towards - x) / 4 or digits > 16:
                exact = rational(Fraction(text))
                return _End(float(text), str(exact) if exact.q == 1 and abs(exact) < 10**9 else text, True)
            digits += 1
