"""The refuter's part in a verdict on a claim with arbitrary functions, or with conditions on all reals."""

from __future__ import annotations

import math
import time
from contextlib import suppress

from lemmata.checks.refuter.quantified.confirming import Finding
from lemmata.checks.refuter.quantified.search import QuantifiedSearch
from lemmata.checks.results import LONGEST_WITNESS, Result, plural, point_text, result_for
from lemmata.checks.runner import reasons
from lemmata.checks.runner.proofs import quick_proof
from lemmata.numerics.effort import METER, OutOfTime
from lemmata.numerics.errors import InputError, shorten
from lemmata.numerics.formulas.tree import Node
from lemmata.theorems.claim import Claim
from lemmata.theorems.verdicts import Verdict

_PROOF_WORK, _SHARE_OF_TIME = 2_000_000, 0.75


def searched_with_quantifiers(claim: Claim, node: Node, effort: float) -> Result:
    known: dict[str, bool] = {}

    def proves(obligation: Claim) -> bool:
        if obligation.statement not in known:
            known[obligation.statement] = quick_proof(obligation, _PROOF_WORK * max(effort, 1)) is not None
        return known[obligation.statement]

    search, now = QuantifiedSearch(claim, node, effort, proves), time.monotonic()
    try:
        # Some time is kept for the long search for a proof.
        with suppress(OutOfTime), METER.until(now + _SHARE_OF_TIME * (METER.deadline - now)):
            search.run()
    except InputError as error:
        return result_for(claim, Verdict.ERROR, str(error))
    with METER.until(math.inf):
        if found := search.broken:
            verdict = Verdict.ERROR if found.kind == "undefined" else Verdict.REFUTED
            return result_for(claim, verdict, _of_find(found), witness=found.witness)
        if not search.finished:
            return result_for(claim, Verdict.UNDECIDED, reasons.out_of_time(search.instances))
        if search.doubts or len(search.held) < len(search.confirmers):
            return result_for(claim, Verdict.UNDECIDED, _undecided(search))
        closest = search.held[0]
        details = {"at": closest.witness, **(reasons.sides(closest.outcome) if closest.outcome else {})}
        return result_for(claim, Verdict.CHECKED, _checked(search), instances=search.instances, closest=details)


def _of_find(found: Finding) -> str:
    if found.kind == "undefined":
        at = f" at {point_text(found.witness, LONGEST_WITNESS)}" if found.witness else ""
        return f"undefined{at}: {found.why or (found.outcome and found.outcome.failure)}"
    reason = reasons.of_outcome(found.goal, found.outcome) if found.goal and found.outcome else found.why
    return f"{reason}; the kernel proved {shorten(', '.join(found.proved), 160)} there" if found.proved else reason


def _undecided(search: QuantifiedSearch) -> str:
    if not search.doubts:
        return "no instance was shown to meet the hypotheses, or the search kept breaking them; give one as witness"
    found = search.doubts[0]
    at = f" at {point_text(found.witness, 160)}" if found.witness else ""
    why = found.why or (found.outcome and found.outcome.failure) or "precision ran out"
    return f"it may fail{at}, but that is not certain: {why}"


def _checked(search: QuantifiedSearch) -> str:
    reason = f"no counterexample in {search.instances:,} {plural('instance', search.instances)}"
    if not search.families:
        return reason
    dimensions = " and ".join(map(str, sorted(search.dimensions)))
    where = f", in dimension {dimensions}" if search.dimensions != {1} else ""
    return f"{reason}; tried {', '.join(search.families)} functions{where}"
