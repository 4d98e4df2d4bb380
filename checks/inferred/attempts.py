"""A worker's part: one short try at one claim. The parent decides what to try next."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import replace

import numpy as np

from lemmata.checks.inferred.plans import Plan
from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.search import CounterexampleSearch
from lemmata.checks.results import Result, result_for
from lemmata.checks.runner.proofs import Proofs
from lemmata.checks.runner.searches import searched, with_twin
from lemmata.numerics.core.statement import Wording
from lemmata.numerics.effort import METER, OutOfTime, deep_recursion
from lemmata.numerics.errors import InputError
from lemmata.theorems.claim import Claim
from lemmata.theorems.verdicts import Verdict

_GLANCE = 0.02


def attempt(wording: Wording, plan: Plan, seconds: float) -> Result:
    try:
        claim = Claim(wording.holds, wording.for_, given=wording.given, let=wording.let)
        with deep_recursion(), METER.apart(), METER.until(time.monotonic() + seconds), np.errstate(all="ignore"):
            return _by_plan(claim, plan)
    except InputError as error:
        return Result(id="", verdict=Verdict.ERROR, statement=wording.line, reason=str(error))


def _by_plan(claim: Claim, plan: Plan) -> Result:
    proofs, result = Proofs(claim), result_for(claim, Verdict.UNDECIDED, "no proof was found")
    assert claim.meaning.formula
    if plan.first_work and (proved := proofs.whole(plan.first_work)):
        return proved
    if plan.glances:
        result = _glanced(claim) or result
    if plan.effort and result.verdict in (Verdict.CHECKED, Verdict.UNDECIDED):
        result, search = searched(claim, claim.meaning.formula, plan.effort)
        result = with_twin(result, search) if search and claim.given and plan.with_twin else result
    if plan.more_work and result.verdict in (Verdict.CHECKED, Verdict.UNDECIDED):
        return proofs.whole(plan.more_work, (result.closest or {}).get("at")) or result
    return result


def _glanced(claim: Claim) -> Result | None:
    """Only a guide to what to try next. Its `checked` is never reported, and its witness is not made simple."""
    assert claim.meaning.formula
    if claim.meaning.is_quantified or claim.meaning.random_variables:
        return searched(claim, claim.meaning.formula, _GLANCE)[0]
    search = CounterexampleSearch(Goal(claim, claim.meaning.formula), _GLANCE)
    with suppress(OutOfTime):
        search.glance()
    evidence = search.evidence
    if evidence.broken:
        return result_for(claim, Verdict.ERROR if evidence.undefined else Verdict.REFUTED, "it is undefined somewhere")
    if not evidence.instances:
        return None
    result = result_for(claim, Verdict.CHECKED, "", instances=evidence.instances)
    return replace(result, closest={"at": search.goal.witness(evidence.closest.point)}) if evidence.closest else result
