"""The verdicts on inferred displays. Each step is tried once, when its display or a later step first asks for it."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace

from lemmata.checks.inferred.plans import Plan
from lemmata.checks.inferred.trial import Trial
from lemmata.checks.results import CONCLUSIONS, Result, plural
from lemmata.checks.runner.requests import Task
from lemmata.numerics.core.statement import Wording
from lemmata.numerics.errors import InputError
from lemmata.theorems.unmarked.drafting.sorts import Sorts
from lemmata.theorems.unmarked.facts import Fact, InferredDisplay, InferredStep, Standing
from lemmata.theorems.verdicts import FLAGGED, Verdict

_WORST_FIRST = (*FLAGGED, Verdict.UNREAD, Verdict.CHECKED, Verdict.PROVED, Verdict.STATED)
# The share of its time after which an attempt stops by itself, before its worker is killed.
_PATIENCE = 0.6


class Examiner:
    """`run(task, seconds)` has a worker do a task. `result` may be called from many threads.

    A step waits only for earlier steps, and for lemmas that wait for none. So no two threads wait for each other.
    """

    def __init__(self, run: Callable[[Task, float], Result], timeout: float) -> None:
        self._run, self._timeout = run, timeout
        self._lock = threading.Lock()
        self._locks: dict[InferredStep, threading.Lock] = {}
        self._results: dict[InferredStep, Result] = {}
        self._sorts: dict[int, Sorts] = {}

    def result(self, display: InferredDisplay) -> Result:
        steps = [
            replace(self._of_step(step), id=f"{display.name}.step-{number}")
            for number, step in enumerate(display.steps, start=1)
        ]
        result = steps[0] if len(steps) == 1 else self._combined(display, steps)
        reason = "; ".join([result.reason, *display.remarks])
        return replace(result, id=display.name, location=display.location, reason=reason)

    def _combined(self, display: InferredDisplay, steps: list[Result]) -> Result:
        place, worst = min(enumerate(steps), key=lambda pair: _WORST_FIRST.index(pair[1].verdict))
        hypotheses = [entry for step in steps for entry in step.hypotheses or ()]
        result = Result(
            id="",
            verdict=worst.verdict,
            statement="; ".join(step.text for step in display.steps),
            reason=_tally(steps),
            steps=steps,
            hypotheses=[entry for k, entry in enumerate(hypotheses) if entry not in hypotheses[:k]],
            seconds=round(sum(step.seconds for step in steps), 3),
        )
        if worst.verdict not in FLAGGED:
            return result
        reason = f"step {place + 1}, {display.steps[place].text}: {worst.reason}"
        ends = next((ends for chain, ends in display.conclusions if display.steps[place] in chain), None)
        conclusion = replace(self._of_step(ends), id=f"{display.name}.conclusion") if ends else None
        if conclusion:
            reason += f"; the conclusion {CONCLUSIONS[conclusion.verdict]}"
        details = {key: getattr(worst, key) for key in ("witness", "not_understood", "missing_hypothesis")}
        return replace(result, reason=reason, conclusion=conclusion, **details)

    def _of_step(self, step: InferredStep) -> Result:
        with self._lock:
            lock = self._locks.setdefault(step, threading.Lock())
        with lock:
            if step not in self._results:
                self._results[step] = replace(self._examined(step), location=step.location, written=step.written)
            return self._results[step]

    def _examined(self, step: InferredStep) -> Result:
        unread = Result(id="", verdict=Verdict.UNREAD, statement=step.text, reason=step.problem or "")
        if step.stated:
            return replace(unread, verdict=Verdict.STATED, reason=step.stated)
        if step.relation is None:
            return unread
        spent = 0.0
        late = replace(unread, reason=f"stopped at the time limit of {self._timeout:g} s; try a larger --timeout")

        def attempt(wording: Wording, plan: Plan) -> Result:
            """Past the time limit nothing more is tried, and what has been found is kept."""
            nonlocal spent
            if spent >= self._timeout:
                return replace(late, verdict=Verdict.UNDECIDED)
            task = Task("inferred.attempts", "attempt", (wording, plan, _PATIENCE * self._timeout))
            result = self._run(task, self._timeout)
            spent += result.seconds
            return result

        try:
            result = Trial(step, self._standing, self._background(step), attempt).result()
            result = late if result.verdict == Verdict.UNREAD and spent >= self._timeout else result
        except (InputError, RecursionError) as error:
            result = replace(unread, reason=str(error))
        except Exception as error:
            bug = f"lemmata itself failed on this step, which is a bug: {type(error).__name__}: {error}"
            result = replace(unread, reason=bug)
        return replace(result, seconds=round(spent, 3))

    def _background(self, step: InferredStep) -> Sorts:
        key = id(step.neighbours)
        if key not in self._sorts:
            self._sorts[key] = Sorts(step.neighbours)
        return self._sorts[key]

    def _standing(self, fact: Fact) -> Standing:
        verdicts = {self._of_step(step).verdict for step in fact.steps} - {Verdict.STATED}
        if fact.ends and not verdicts.isdisjoint(FLAGGED):
            verdicts = {self._of_step(fact.ends).verdict}
            if Verdict.UNREAD in verdicts:
                return Standing.FAILED
        if verdicts <= {Verdict.PROVED}:
            return Standing.PROVED
        if fact.needs_proof or not verdicts.isdisjoint(FLAGGED):
            return Standing.FAILED
        return Standing.UNREAD if Verdict.UNREAD in verdicts else Standing.CHECKED


def _tally(steps: Sequence[Result]) -> str:
    counts = [(sum(step.verdict == verdict for step in steps), verdict) for verdict in reversed(_WORST_FIRST)]
    return f"{len(steps)} {plural('step', len(steps))}: " + ", ".join(
        f"{count} {name}" for count, name in counts if count
    )
