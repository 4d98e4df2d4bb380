"""The refuter's part in a verdict."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.hint import proposed_point
from lemmata.checks.refuter.search import CounterexampleSearch
from lemmata.checks.refuter.twins import TIGHTENINGS, refuted_twin
from lemmata.checks.results import Result, result_for
from lemmata.checks.runner import reasons
from lemmata.numerics.effort import METER, OutOfTime
from lemmata.numerics.errors import InputError
from lemmata.numerics.exact.terms import PastLimit
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Node
from lemmata.theorems.claim import Claim
from lemmata.theorems.verdicts import Verdict


def searched(claim: Claim, node: Node, effort: float) -> tuple[Result, CounterexampleSearch | None]:
    """The search comes along if it ended in `checked`."""
    if claim.meaning.is_quantified:
        from lemmata.checks.runner.quantified import searched_with_quantifiers

        return searched_with_quantifiers(claim, node, effort), None
    search = None
    try:
        with suppress(OutOfTime):
            search = CounterexampleSearch(Goal(claim, node), effort)
            search.run(proposed_point(search.goal, claim.witness))
    except InputError as error:
        return result_for(claim, Verdict.ERROR, str(error)), None
    if search is None or not (search.finished or search.evidence.broken):
        reason = reasons.out_of_time(search.evidence.instances if search else 0)
        return result_for(claim, Verdict.UNDECIDED, reason), None
    with METER.until(math.inf):
        verdict = _verdict(search)
    if verdict is not None:
        return verdict, None
    closest = search.evidence.closest
    assert closest
    with METER.until(math.inf):
        details = {"at": search.goal.witness(closest.point), **reasons.sides(closest)}
    return result_for(claim, Verdict.CHECKED, "", instances=search.evidence.instances, closest=details), search


def with_twin(checked: Result, search: CounterexampleSearch) -> Result:
    twin = _twin(search)
    with METER.until(math.inf):
        return replace(checked, reason=reasons.checked(search.evidence, twin), twin=twin)


def _verdict(search: CounterexampleSearch) -> Result | None:
    """Any verdict but `checked`."""
    goal, evidence, claim = search.goal, search.evidence, search.goal.claim
    if broken := evidence.broken:
        verdict = Verdict.ERROR if evidence.undefined else Verdict.REFUTED
        witness = goal.witness(broken.point)
        return result_for(claim, verdict, reasons.of_outcome(goal, broken), witness=witness)
    if search.domain_is_empty:
        reason = "the domain is empty: its ranges and side conditions contradict each other"
        return result_for(claim, Verdict.ERROR, reason)
    if evidence.unknown and isinstance(evidence.unknown.failure, PastLimit) and not evidence.held:
        return result_for(claim, Verdict.ERROR, str(evidence.unknown.failure))
    if evidence.doubt or not evidence.held:
        return result_for(claim, Verdict.UNDECIDED, reasons.undecided(evidence))
    return None


def _twin(search: CounterexampleSearch) -> dict[str, Any] | None:
    goal = search.goal
    if not goal.is_relation or goal.operator == "!=" or any(map(goal.statement.scope.declares, ("min", "max"))):
        return None
    try:
        refutation = refuted_twin(search)
    except OutOfTime:
        return {"verdict": Verdict.UNDECIDED}
    if refutation is None:
        return {"verdict": Verdict.CHECKED, "tightened_by": str(TIGHTENINGS[-1])}
    amount, twin, outcome = refutation
    witness = goal.witness(outcome.point)
    return {"verdict": Verdict.REFUTED, "tightened_by": str(amount), "holds": to_text(twin), "witness": witness}
