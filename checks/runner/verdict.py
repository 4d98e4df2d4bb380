"""The verdict on one claim, in this process."""

from __future__ import annotations

import math
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.hint import proposed_point
from lemmata.checks.refuter.search import Search
from lemmata.checks.refuter.twins import TIGHTENINGS, refuted_twin
from lemmata.checks.results import Result, result_for
from lemmata.checks.runner import reasons
from lemmata.numerics.effort import METER, OutOfTime, deep_recursion
from lemmata.numerics.errors import InputError
from lemmata.numerics.exact.terms import PastLimit
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Node, Relation
from lemmata.theorems.claim import Claim, conjuncts

_WORST_FIRST = ("error", "refuted", "undecided", "checked")
_STATED = {
    "definition": "a definition",
    "assumption": "an assumption",
    "informal": "an informal statement",
    "experiment": "an experiment that was not run",
}
_CONCLUSIONS = {
    "checked": "survives the search",
    "refuted": "fails too",
    "error": "is undefined",
    "undecided": "is undecided",
}
# The share of the time limit after which a search stops by itself, before its worker is killed.
_PATIENCE = 0.9


def check_claim(claim: Claim, seconds: float = math.inf) -> Result:
    start = time.monotonic()
    if claim.stated or claim._holds is None:
        return result_for(claim, "stated", _STATED[claim.stated or "informal"])
    with deep_recursion(), METER.apart(), METER.until(start + _PATIENCE * seconds), np.errstate(all="ignore"):
        links = conjuncts(claim._holds)
        result = _of_steps(claim, links) if len(links) > 1 else _of_relation(claim, links[0], claim.effort)
    if result.verdict == "checked" and claim.witness and claim.expect == "refuted":
        result = replace(result, reason=f"the witness given is no counterexample; {result.reason}")
    return replace(result, seconds=round(time.monotonic() - start, 3))


def _of_steps(claim: Claim, links: list[Node]) -> Result:
    def part(node: Node, name: str, parts_left: int) -> Result:
        start = time.monotonic()
        with METER.until(start + (METER.deadline - start) * min(1, 3 / parts_left)):
            found = _of_relation(claim, node, claim.effort * min(1, 2 / len(links)))
        statement = to_text(node) + claim.statement.removeprefix(" ".join(claim.holds.split()))
        found = replace(found, expect=None, source=None, note=None, finding=None)
        return replace(
            found, id=f"{claim.name}.{name}", statement=statement, seconds=round(time.monotonic() - start, 3)
        )

    steps = [part(link, f"step-{place + 1}", len(links) - place + 1) for place, link in enumerate(links)]
    place, worst = min(enumerate(steps), key=lambda step: _WORST_FIRST.index(step[1].verdict))
    if worst.verdict == "checked":
        instances = sum(step.instances or 0 for step in steps)
        return result_for(claim, "checked", reasons.checked_steps(steps, instances), instances=instances, steps=steps)
    reason, conclusion = f"step {place + 1}, {to_text(links[place])}: {worst.reason}", None
    if isinstance(chain := claim._holds, Relation):
        direction = next((operator[0] for operator in chain.operators if operator != "=="), "=")
        operator = direction if direction in chain.operators else direction + "="
        conclusion = part(Relation((chain.args[0], chain.args[-1]), (operator,)), "conclusion", 1)
        reason += f"; the conclusion {_CONCLUSIONS[conclusion.verdict]}"
    return result_for(claim, worst.verdict, reason, witness=worst.witness, steps=steps, conclusion=conclusion)


def _of_relation(claim: Claim, node: Node, effort: float) -> Result:
    search = None
    try:
        with suppress(OutOfTime):
            search = Search(Goal(claim, node), effort)
            search.run(proposed_point(search.goal))
    except InputError as error:
        return result_for(claim, "error", str(error))
    if search is None or not (search.finished or search.evidence.broken):
        return result_for(claim, "undecided", reasons.out_of_time(search.evidence.instances if search else 0))
    with METER.until(math.inf):
        verdict = _verdict(search)
    if verdict is not None:
        return verdict
    twin, closest = _twin(search), search.evidence.closest
    assert closest
    with METER.until(math.inf):
        details = {"at": closest.point.witness(bool(claim.over)), **reasons.sides(closest)}
        reason = reasons.checked(search.evidence, twin)
    return result_for(claim, "checked", reason, instances=search.evidence.instances, closest=details, twin=twin)


def _verdict(search: Search) -> Result | None:
    """Any verdict but `checked`."""
    goal, evidence, claim = search.goal, search.evidence, search.goal.claim
    if broken := evidence.broken:
        verdict, witness = "error" if evidence.undefined else "refuted", broken.point.witness(bool(claim.over))
        return result_for(claim, verdict, reasons.of_outcome(goal, broken), witness=witness)
    if search.domain_is_empty:
        return result_for(claim, "error", "the domain is empty: its ranges and side conditions contradict each other")
    if evidence.unknown and isinstance(evidence.unknown.failure, PastLimit) and not evidence.held:
        return result_for(claim, "error", str(evidence.unknown.failure))
    if evidence.doubt or not evidence.held:
        return result_for(claim, "undecided", reasons.undecided(evidence))
    return None


def _twin(search: Search) -> dict[str, Any] | None:
    goal = search.goal
    if not goal.is_relation or goal.operator == "!=" or any(map(goal.scope.declares, ("min", "max"))):
        return None
    try:
        found = refuted_twin(search)
    except OutOfTime:
        return {"verdict": "undecided"}
    if found is None:
        return {"verdict": "checked", "tightened_by": str(TIGHTENINGS[-1])}
    amount, twin, outcome = found
    witness = outcome.point.witness(bool(goal.claim.over))
    return {"verdict": "refuted", "tightened_by": str(amount), "holds": to_text(twin), "witness": witness}
