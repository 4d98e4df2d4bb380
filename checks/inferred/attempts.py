"""A worker's part: one short try at one claim. The parent decides what to try next."""

from __future__ import annotations

import time

import numpy as np

from lemmata.checks.results import Result, result_for
from lemmata.checks.runner.proofs import quick_proof
from lemmata.checks.runner.searches import searched
from lemmata.numerics.core.statement import Wording
from lemmata.numerics.effort import METER, deep_recursion
from lemmata.numerics.errors import InputError
from lemmata.theorems.claim import Claim
from lemmata.theorems.verdicts import Verdict


def attempt(wording: Wording, work: float, effort: float, seconds: float) -> Result:
    """A search for a counterexample at that `effort`, and then that much `work` on a proof. Either may be 0."""
    try:
        claim = Claim(wording.holds, wording.for_, given=wording.given, let=wording.let)
    except InputError as error:
        return Result(id="", verdict=Verdict.ERROR, statement=wording.line, reason=str(error))
    result = result_for(claim, Verdict.UNDECIDED, "no proof was found")
    assert claim.meaning.formula
    with deep_recursion(), METER.apart(), METER.until(time.monotonic() + seconds), np.errstate(all="ignore"):
        if effort:
            result = searched(claim, claim.meaning.formula, effort)[0]
        if work and result.verdict in (Verdict.CHECKED, Verdict.UNDECIDED):
            return quick_proof(claim, work, (result.closest or {}).get("at")) or result
    return result
