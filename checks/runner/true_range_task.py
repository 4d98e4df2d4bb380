"""Asks a worker for a range on which a refuted claim in one variable is proved. Only the worker loads `true_ranges`."""

from __future__ import annotations

import time
from dataclasses import replace

from lemmata.checks.results import Result
from lemmata.checks.runner.pool import Pool
from lemmata.checks.runner.requests import Task
from lemmata.theorems.verdicts import Verdict

_LEAST_SECONDS = 0.2


def with_true_range(result: Result, claim: object, pool: Pool, timeout: float) -> Result:
    """It is a job of its own, in the time that is left, so that nothing that befalls it can lose the refutation."""
    witness, left = result.witness or {}, timeout - result.seconds
    in_one_variable = [type(value) for value in witness.values()] == [str]
    if result.verdict != Verdict.REFUTED or not in_one_variable or left < _LEAST_SECONDS:
        return result
    start = time.monotonic()
    answer = pool.run(Task("runner.true_ranges", "proved_range", (claim, *witness.values(), left)), left)
    seconds = round(result.seconds + time.monotonic() - start, 3)
    return replace(result, proved_on=answer.proved_on if isinstance(answer, Result) else None, seconds=seconds)
