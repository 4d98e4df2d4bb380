"""Holding a function against a formula."""

from __future__ import annotations

import math
import time
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from flint import ctx

from lemmata.checks.oracle import report
from lemmata.checks.oracle.calls import Call
from lemmata.checks.oracle.judgement import FAULTS, Judge, Judgement, Tolerance, UndefinedAt
from lemmata.checks.oracle.loading import load_function
from lemmata.checks.oracle.regions import region
from lemmata.checks.oracle.report import Audit
from lemmata.checks.oracle.search import FaultSearch
from lemmata.checks.oracle.shrinking import simplest
from lemmata.checks.oracle.space import Point, Space
from lemmata.checks.oracle.specification import Specification, Texts
from lemmata.checks.oracle.subject import Subject
from lemmata.checks.oracle.timing import time_limit
from lemmata.checks.oracle.trials import Trials
from lemmata.checks.results import point_text
from lemmata.numerics.effort import METER, OutOfTime, deep_recursion
from lemmata.numerics.errors import InputError, UndecidedError, located, shorten
from lemmata.theorems.claim import MOST_EFFORT
from lemmata.theorems.verdicts import Verdict

Inputs = Mapping[str, Any] | Sequence[Mapping[str, Any]]
_SHRINKING_WORK = 150_000
_RAISED: dict[str, type[Exception]] = {
    Verdict.REFUTED: AssertionError,
    Verdict.ERROR: InputError,
    Verdict.UNDECIDED: UndecidedError,
}


def audit(
    function: Callable[..., Any] | str,
    against: Any,
    for_: Texts = (),
    *,
    given: Texts = (),
    let: Texts = (),
    call: str | None = None,
    dtype: Any = "float64",
    array: str | None = None,
    device: str = "cpu",
    batch_axis: int | None = None,
    ulps: float | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    waive: Texts = (),
    reading: str | None = None,
    side: str | None = None,
    gradient: bool = False,
    at: Inputs | None = None,
    plot: str | PathLike[str] | None = None,
    effort: float = 1,
    seed: int = 0,
    timeout: float = 60,
) -> Audit:
    """Hunt for inputs at which a function, or "module:function", strays from the true value of a formula.

    docs/testing-code.md describes the arguments. Raises InputError if they are malformed, or if the function takes
    other arguments or returns another shape than the formula does.

    >>> import numpy as np
    >>> audit(lambda x: np.log(1 + x), "log(1 + x)", "x in [0, 1]").verdict
    'refuted'
    """
    _require_sane(effort, seed, timeout, batch_axis)
    batch_axis = 0 if batch_axis is True else None if batch_axis is False else batch_axis
    if plot is not None:
        from lemmata.checks.oracle import picture

        picture.require_drawable(Path(plot))
    with deep_recursion():
        spec = Specification(against, for_, given, let, waive)
    space, tolerance = Space(spec, dtype), Tolerance(ulps, rtol, atol, side)
    if gradient and not space.reals:
        raise InputError("there is no gradient to check: every variable is an integer")
    name = function.strip() if isinstance(function, str) else _name_of(function)
    target = load_function(function) if isinstance(function, str) else function
    start = time.monotonic()
    with deep_recursion():
        judge, calling = Judge(space, tolerance, reading, gradient), Call(target, name, spec, call)
    subject = Subject(calling, judge.reference, array, device, gradient, batch_axis)
    with deep_recursion(), METER.apart(), ctx.workprec(64), np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        options = {"call": call, "batch_axis": batch_axis, "reading": reading, "gradient": gradient or None}
        run = _Run(Trials(subject, judge), options | asdict(tolerance))
        with subject.mode():
            outcome = run.outcome(at, seed, effort, timeout)
        result = Audit(
            id=name,
            statement=spec.statement,
            dtype=space.format.name,
            array=subject.library,
            device=subject.device if subject.library == "torch" else "cpu",
            seed=seed,
            seconds=round(time.monotonic() - start, 3),
            **outcome,
        )
        if plot is not None and result.verdict != Verdict.ERROR:
            picture.draw(run.trials, run.witnesses, result, Path(plot))
    return result


def assert_matches(function: Callable[..., Any] | str, against: Any, for_: Texts = (), **options: Any) -> Audit:
    """`audit`, as an assertion: a fault raises AssertionError, with the report as its message.

    A formula that is undefined on its domain raises InputError, and an audit that judged no input UndecidedError.

    >>> import numpy as np
    >>> assert_matches(np.log1p, "log(1 + x)", "x > -1").verdict
    'checked'
    """
    __tracebackhide__ = True
    result = audit(function, against, for_, **options)
    if result.verdict != Verdict.CHECKED:
        raise _RAISED[result.verdict](str(result))
    return result


class _Run:
    def __init__(self, trials: Trials, options: dict[str, Any]) -> None:
        self.trials, self.space, self.options = trials, trials.space, options
        self.witnesses: list[Judgement] = []
        self.regions: dict[int, str] = {}

    def outcome(self, at: Inputs | None, seed: int, effort: float, timeout: float) -> dict[str, Any]:
        """The fields of the result that depend on the run."""
        late = None
        try:
            try:
                with time_limit(timeout):
                    self._search(seed, effort) if at is None else self._try(at)
            except OutOfTime:
                late = f"time ran out after {timeout:g} s"
                if running := self.trials.subject.running:
                    late += f", during a call at {point_text(report.witness_of(self.space, tuple(running)), 200)}"
            if at is not None or late:
                self._confirm_as_found()
            return self._verdict(late)
        except UndefinedAt as undefined:
            witness = report.witness_of(self.space, (undefined.point,))
            reason = f"the formula is undefined at {point_text(witness, 200)}: {undefined.failure}"
            reason += "; narrow the range, or use cases(…)"
            return {"verdict": Verdict.ERROR, "reason": reason, "witness": witness}

    def _search(self, seed: int, effort: float) -> None:
        FaultSearch(self.trials, seed, effort).run()
        work = (
            _SHRINKING_WORK
            * (4 if self.space.spec.is_costly else min(len(self.space.variables), 2))
            * min(0.3 + effort, 1)
        )
        for faults in self._by_sort():
            if (witness := simplest(self.trials, faults, work)) and all(witness.sort != x.sort for x in self.witnesses):
                self.witnesses.append(witness)
                self.regions[id(witness)] = region(self.trials, witness, work / 5)

    def _try(self, at: Inputs) -> None:
        trials, subject = self.trials, self.trials.subject
        with located("at"):
            batches = [self._rows(item) for item in (at if isinstance(at, list | tuple) else [at])]
            points = [point for rows in batches for point in rows]
            if not points or len(trials.admitted(points)) < len(points):
                raise InputError("an input is waived, or breaks a side condition" if points else "it is empty")
        FaultSearch(trials, 0, 1).adapt()
        trials.singly(points)
        trials.together(rows for rows in batches if subject.batch_axis is not None)

    def _rows(self, values: Any) -> list[Point]:
        """One point; or with a batch axis, several, if each variable is the list of its rows."""
        if not isinstance(values, Mapping):
            raise InputError(f"an input is a dictionary such as {{'x': 0.5}}, not {shorten(repr(values), 40)}")
        space, any_sum = self.space, self.options["reading"] == "normalised"
        arrays = {str(name): space.numbers(str(name), value) for name, value in values.items()}
        is_batch = all(x.ndim == len(space.variables[space.place[name]].shape) + 1 for name, x in arrays.items())
        if self.trials.subject.batch_axis is None or not is_batch or len({len(x) for x in arrays.values()}) != 1:
            return [space.read(arrays, any_sum)]
        return [space.read(dict(zip(arrays, map(np.asarray, row))), any_sum) for row in zip(*arrays.values())]

    def _by_sort(self) -> list[list[Judgement]]:
        groups = defaultdict(list)
        for x in self.trials.judgements:
            if x.is_fault:
                groups[x.sort].append(x)
        return [groups[sort] for sort in sorted(groups, key=lambda sort: (*sort[:2], FAULTS.index(sort[2])))]

    def _confirm_as_found(self) -> None:
        for faults in self._by_sort():
            finals = (self.trials.confirmed(x) for x in sorted(faults, key=lambda x: -x.score)[:4])
            if all(faults[0].sort != x.sort for x in self.witnesses):
                self.witnesses += filter(None, [next((x for x in finals if x.is_fault), None)])

    def _verdict(self, late: str | None) -> dict[str, Any]:
        trials, judgements = self.trials, self.trials.judgements
        # A fault that no final judgement upheld is only a suspicion.
        fault = "faulty" if self.witnesses else "undecided"
        counts = +Counter([*(fault if x.is_fault else x.kind for x in judgements), *["waived"] * trials.waived])
        judged = len(judgements) - counts["undecided"]
        fields: dict[str, Any] = {"counts": dict(counts), "instances": judged, "notes": self._notes(counts)}
        if self.witnesses:
            faults = [self._fault(x) for x in self.witnesses]
            first = faults[0]
            details = first.get("raised") or f"returned {first['returned']}, true {first['true']}"
            reason = "; ".join(filter(None, [first["summary"], details, report.error_text(first)]))
            return fields | {"verdict": Verdict.REFUTED, "reason": reason, "witness": first["input"], "faults": faults}
        if late:
            return fields | {"verdict": Verdict.UNDECIDED, "reason": f"{late}; raise the timeout, or lower the effort"}
        if not trials.seen:
            raise InputError(f"the domain is empty: no {self.space.format.name} or int64 values lie in the ranges")
        if not judged or any(x.is_fault for x in judgements):
            cause = "no true value could be certified" if judgements else "none that was drawn met the conditions"
            reason = f"no input was judged: {cause}" if not judged else "a suspected fault could not be confirmed"
            return fields | {"verdict": Verdict.UNDECIDED, "reason": f"{reason}; try narrower ranges"}
        worst = trials.confirmed(max((x for x in judgements if x.true is not None), key=_error_seen))
        facts = report.facts_of(trials, worst) if worst.true is not None else None
        reason = f"no fault in {report.counts_text(counts)}"
        if facts:
            size = report.error_text(facts) or "none"
            what = "greatest slack" if self.options["side"] and not worst.of_gradient else "worst error"
            what += f" (in the gradient by {facts['gradient']})" if worst.of_gradient else ""
            reason += f"; {what}: {size}"
            if "ulps" in facts:
                reason += f", at {point_text(facts['input'], 200)}"
        return fields | {"verdict": Verdict.CHECKED, "reason": reason, "worst": facts}

    def _fault(self, x: Judgement) -> dict[str, Any]:
        trials, spec, subject = self.trials, self.space.spec, self.trials.subject
        facts = report.facts_of(trials, x)
        facts["summary"] = report.summary_of(trials, x, facts)
        facts |= {"region": self.regions[id(x)]} if id(x) in self.regions else {}
        options = {
            "given": spec.given or None,
            "let": spec.let or None,
            "dtype": None if self.space.format.name == "float64" else self.space.format.name,
            "array": None if subject.library == "numpy" else subject.library,
            "device": subject.device if subject.library == "torch" and subject.device != "cpu" else None,
            **self.options,
        }
        facts["test"] = report.regression_line(
            subject.call.name,
            [spec.formula, spec.ranges[0] if len(spec.ranges) == 1 else spec.ranges],
            {key: value for key, value in options.items() if value is not None},
            report.values_of(self.space, x.batch or (x.point,)),
        )
        return facts

    def _notes(self, counts: Mapping[str, int]) -> list[str]:
        space, subject = self.space, self.trials.subject
        indices = ", ".join(name for name in subject.call.passed if name in space.spec.indices)
        shared = ", ".join(space.variables[place].name for place in sorted(subject.shared) if place >= space.sizes)
        narrower = subject.narrower_result
        notes = {
            f"{indices} is shown counted from 1, and was passed counted from 0.": indices and self.witnesses,
            f"The rows of a batch shared {shared}, which the function does not take as a batch.": shared,
            f"The result was {narrower}, but the inputs were {space.format.name}.": narrower,
            "No tolerance was set, so any slack on the safe side passes.": self.trials.judge.tolerance.allows_any_slack,
            "Where a vector misses the sum 1 by a rounding, the verdict depends on reading it as normalised or raw; "
            "name a reading to hold the function to it.": counts.get("reading"),
        }
        return [note for note, applies in notes.items() if applies]


def _error_seen(x: Judgement) -> tuple[bool, float]:
    """A derivative that is nearly 0 has no digits to lose, so its error counts beside the others."""
    return x.kind not in ("undecided", "reading"), x.excess if x.of_gradient and x.excess is not None else x.ulps


def _name_of(function: Any) -> str:
    if not callable(function):
        raise InputError(
            f"the first argument must be a function or 'module:function', not {shorten(repr(function), 40)}"
        )
    return str(getattr(function, "__name__", None) or f"<{type(function).__name__}>")


def _require_sane(effort: Any, seed: Any, timeout: Any, batch_axis: Any) -> None:
    if not isinstance(effort, int | float) or not 0 < effort <= MOST_EFFORT:
        raise InputError(f"effort must be a positive number, at most {MOST_EFFORT}")
    if not isinstance(timeout, int | float) or not 0 < timeout <= math.inf:
        raise InputError("timeout must be a positive number of seconds")
    if not isinstance(seed, int):
        raise InputError(f"the seed must be an integer, not {shorten(repr(seed), 40)}")
    if not isinstance(batch_axis, int | None):
        raise InputError(f"the batch axis must be an integer, such as 0, not {shorten(repr(batch_axis), 40)}")
