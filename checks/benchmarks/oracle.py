"""The oracle, against what one would write first: allclose with mpmath, on as many uniform samples."""

import math
import random
import statistics
import time
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import mpmath
import numpy as np

from lemmata.checks.benchmarks._oracle_cases import PLANTED, PUBLISHED, SOUND, Case
from lemmata.checks.oracle.audit import audit
from lemmata.checks.oracle.calls import Call
from lemmata.checks.oracle.reference import Reference
from lemmata.checks.oracle.report import Audit
from lemmata.checks.oracle.space import Point, Space
from lemmata.checks.oracle.specification import Specification
from lemmata.checks.oracle.subject import Subject
from lemmata.theorems.verdicts import Verdict

GROUPS = {"published": PUBLISHED, "planted": PLANTED, "sound": SOUND}
# The peer's samples lie within this distance of 0 where a range is unbounded, and its vectors have this length.
_REACH, _LENGTH = 100, 3


def run(groups: dict[str, Sequence[Case]] | None = None, effort: float = 1) -> dict[str, Any]:
    chosen = groups or GROUPS
    rows = [_measured(group, case, effort) for group, cases in chosen.items() for case in cases if case.is_available]
    figures: dict[str, Any] = {"id": "oracle"}
    for group in chosen:
        members = [row for row in rows if row["group"] == group]
        flagged = {key: sum(row[key] for row in members) for key in ("oracle", "allclose")}
        figures[group] = {"functions": len(members), **flagged}
    scalar = [row for row in rows if row["scalar"]] or rows
    return figures | {
        "skipped": [f"{x.name} (needs {x.needs})" for cases in chosen.values() for x in cases if not x.is_available],
        "scalar_median_seconds": round(statistics.median(row["seconds"] for row in scalar), 2),
        "scalar_most_seconds": max(row["seconds"] for row in scalar),
        "scalar_most_cpu_seconds": max(row["cpu_seconds"] for row in scalar),
        "agrees_with_peer": all(row["agrees"] for row in rows),
        "functions": rows,
    }


def lines(figures: dict[str, Any]) -> list[str]:
    def word(row: dict[str, Any], key: str) -> str:
        if row["group"] == "sound":
            return "FALSE ALARM" if row[key] else "passed"
        return "found" if row[key] else "missed"

    table = [f"{'':<42}{'oracle':<13}{'allclose':<13}{'inputs':>7}{'seconds':>9}"]
    table += [
        f"{row['name']:<42}{word(row, 'oracle'):<13}{word(row, 'allclose'):<13}"
        f"{row['inputs']:>7,}{row['seconds']:>9.2f}"
        for row in figures["functions"]
    ]
    titles = {"published": "faults found in known code", "planted": "planted faults found", "sound": "false alarms"}
    table += [
        "{}: oracle {oracle} of {functions}, allclose {allclose} of {functions}".format(title, **figures[group])
        for group, title in titles.items()
        if group in figures
    ]
    summary = (
        "an audit of a function of one number takes {scalar_median_seconds} s at the median, and at most "
        "{scalar_most_seconds} s; mpmath agrees with the true value of every witness: {agrees_with_peer}"
    )
    return [*table, summary.format(**figures), *[f"skipped: {name}" for name in figures["skipped"]]]


def _measured(group: str, case: Case, effort: float) -> dict[str, Any]:
    arguments = case.arguments
    space = Space(Specification(case.formula, arguments["for_"], case.given, case.let), case.dtype)
    subject = Subject(
        Call(case.function, case.name, space.spec, None), Reference(space), arguments["array"], "cpu", False, None
    )
    samples = _uniform(space)
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        subject.adapt([[next(samples)]])  # This also imports the function's library, which is no part of an audit.
        start, cpu_start = time.perf_counter(), time.process_time()
        result = audit(**arguments, effort=effort)
        seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
        inputs = sum(result.counts.values())
        is_flagged = not all(_is_close(case, subject, next(samples)) for _ in range(inputs))
    return {
        "name": case.name,
        "group": group,
        "oracle": result.verdict == Verdict.REFUTED,
        "allclose": is_flagged,
        "faults": [fault["kind"] for fault in result.faults],
        "inputs": inputs,
        "scalar": len(space.variables) == 1 and not space.variables[0].shape,
        "seconds": round(seconds, 2),
        "cpu_seconds": round(cpu_seconds, 2),
        "agrees": result.verdict in (Verdict.REFUTED, Verdict.CHECKED) and _agrees(case, space, result),
    }


def _uniform(space: Space) -> Iterator[Point]:
    chance = random.Random(0)
    while True:
        point: list[Any] = [(_LENGTH,)] * space.sizes
        for place in range(space.sizes, len(space.variables)):
            low, high = space.limits(place, point) or (0, 0)
            low, high = (math.copysign(_REACH, x) if abs(x) == space.format.largest else x for x in (low, high))
            draw = chance.randint if space.is_integer[place] else chance.uniform
            count = math.prod(space.shapes(point)[place])
            entries = [chance.expovariate(1) if space.is_law[place] else draw(low, high) for _ in range(count)]  # type: ignore[arg-type]
            point.append(space.fitted_entries(place, entries, point))
        yield tuple(point)


def _is_close(case: Case, subject: Subject, point: Point) -> bool:
    (answer,) = subject([point])
    with mpmath.workdps(30):
        true = float(_exact(case, subject.space, subject.space.named(point)))
    return not answer.raised and bool(np.allclose(answer.values, true))


def _exact(case: Case, space: Space, values: dict[str, Any]) -> Any:
    arguments = []
    for name, value in values.items():
        entries = np.frompyfunc(lambda x: mpmath.mpf(float(x)), 1, 1)(np.array(value, dtype=object))
        arguments.append(entries / entries.sum() if space.is_law[space.place[name]] else entries)
    return case.exact(*arguments)


def _agrees(case: Case, space: Space, result: Audit) -> bool:
    """Whether mpmath, at far more digits than any float needs, has the true value that each fault reports."""
    with mpmath.workprec(4_000):
        for fault in result.faults:
            if "true" in fault:
                true, reported = _exact(case, space, fault["input"]), _as_number(fault["true"])
                if true != reported and not abs(true - reported) <= abs(true) * 1e-9 + space.format.smallest:
                    return False
    return True


def _as_number(reported: str) -> Any:
    """A value too small or too large to print in digits counts as 0 or as infinite."""
    if "±" in reported or "^(-" in reported:
        return 0
    return mpmath.inf if "^" in reported else mpmath.mpf(reported)
