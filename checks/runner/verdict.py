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
from lemmata.checks.refuter.search import OutOfTime, Search
from lemmata.checks.refuter.twins import TIGHTENINGS, refuted_twin
from lemmata.checks.results import Result, result_for
from lemmata.checks.runner import reasons
from lemmata.numerics.effort import METER, OutOfWork, deep_recursion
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
# What a search may spend on one comparison.
_SEARCH_BITS, _SEARCH_ALGEBRA = 4_096, 3_000
# The share of the time limit after which a search stops by itself, before its worker is killed.
_PATIENCE = 0.9


def check_claim(claim: Claim, seconds: float = math.inf) -> Result:
    start = time.monotonic()
    if claim.stated or claim._holds is None:
        return result_for(claim, "stated", _STATED[claim.stated or "informal"])
    with deep_recursion(), METER.apart(), np.errstate(all="ignore"):
        links = conjuncts(claim._holds)
        deadline = start + _PATIENCE * seconds
        result = (
            _of_steps(claim, links, deadline)
            if len(links) > 1
            else _of_relation(claim, links[0], deadline, claim.effort)
        )
    return replace(result, seconds=round(time.monotonic() - start, 3))


def _of_steps(claim: Claim, links: list[Node], deadline: float) -> Result:
    def part(node: Node, name: str, parts_left: int) -> Result:
        start = time.monotonic()
        found = _of_relation(claim, node, start + (deadline - start) * min(1, 2 / parts_left), effort)
        statement = to_text(node) + claim.statement.removeprefix(" ".join(claim.holds.split()))
        bare = {"expect": None, "source": None, "note": None, "finding": None}
        return replace(
            found, id=f"{claim.name}.{name}", statement=statement, seconds=round(time.monotonic() - start, 3), **bare
        )

    effort = claim.effort * min(1, 2.5 / len(links))
    steps = [part(link, f"step-{place + 1}", len(links) - place + 1) for place, link in enumerate(links)]
    place, worst = min(enumerate(steps, start=1), key=lambda step: _WORST_FIRST.index(step[1].verdict))
    if worst.verdict == "checked":
        instances = sum(step.instances or 0 for step in steps)
        reason = f"no counterexample to any of its {len(steps)} steps in {instances:,} instances"
        return result_for(claim, "checked", reason, instances=instances, steps=steps)
    reason, conclusion, holds = f"step {place}, {to_text(links[place - 1])}: {worst.reason}", None, claim._holds
    if isinstance(holds, Relation):
        direction = next((operator[0] for operator in holds.operators if operator != "=="), "=")
        operator = direction if direction in holds.operators else direction + "="
        conclusion = part(Relation((holds.args[0], holds.args[-1]), (operator,)), "conclusion", 1)
        reason += "; the conclusion " + {"checked": "survives the search", "refuted": "fails too"}.get(
            conclusion.verdict, f"is {conclusion.verdict}"
        )
    return result_for(claim, worst.verdict, reason, witness=worst.witness, steps=steps, conclusion=conclusion)


def _of_relation(claim: Claim, node: Node, deadline: float, effort: float) -> Result:
    try:
        search = Search(Goal(claim, node), effort, deadline)
        return _searched(search)
    except InputError as error:
        return result_for(claim, "error", str(error))


def _searched(search: Search) -> Result:
    goal, evidence, claim = search.goal, search.evidence, search.goal.claim
    proposed = proposed_point(goal)
    tried = evidence.examine([proposed])[0] if proposed else None
    finished = False
    with (
        suppress(OutOfTime),
        METER.deciding(
            **(
                {"bits": _SEARCH_BITS, "algebra": _SEARCH_ALGEBRA}
                if goal.has_choices
                else {"bits": METER.max_bits, "algebra": METER.max_algebra}
            )
        ),
    ):
        if evidence.broken and goal.has_choices:
            search.look_for_errors()
        else:
            search.run()
        finished = True
        if evidence.broken and evidence.broken is not tried:
            evidence.simplify()
        if not evidence.broken and not evidence.instances and not evidence.met_domain:
            from lemmata.checks.refuter.emptiness import is_empty

            empty, point = is_empty(goal)
            if empty:
                return result_for(
                    claim, "error", "the domain is empty: its ranges and side conditions contradict each other"
                )
            with suppress(OutOfWork), METER.allowing(2_000_000):
                evidence.examine([point] if point else [])
    if broken := evidence.broken:
        verdict = "error" if evidence.undefined else "refuted"
        return result_for(
            claim, verdict, reasons.of_outcome(goal, broken), witness=broken.point.witness(bool(claim.over))
        )
    if evidence.unknown and isinstance(evidence.unknown.failure, PastLimit) and not goal.has_choices:
        return result_for(claim, "error", str(evidence.unknown.failure))
    if not finished:
        return result_for(claim, "undecided", reasons.out_of_time(evidence.instances))
    if evidence.doubt or not evidence.held:
        return result_for(claim, "undecided", reasons.undecided(evidence))
    twin = _twin(search)
    closest = evidence.closest
    assert closest
    reason = reasons.checked(evidence, twin) + "; the witness given is no counterexample" * bool(
        tried and claim.expect == "refuted" and len(conjuncts(claim._holds or goal.left)) == 1
    )
    details = {"at": closest.point.witness(bool(claim.over)), **reasons.sides(closest)}
    return result_for(claim, "checked", reason, instances=evidence.instances, closest=details, twin=twin)


def _twin(search: Search) -> dict[str, Any] | None:
    goal = search.goal
    if not goal.is_relation or goal.operator == "!=":
        return None
    try:
        with METER.deciding(bits=_SEARCH_BITS, algebra=_SEARCH_ALGEBRA):
            found = refuted_twin(search)
    except OutOfTime:
        return {"verdict": "undecided"}
    if found is None:
        return {"verdict": "checked", "tightened_by": str(TIGHTENINGS[-1])}
    amount, twin, outcome = found
    witness = outcome.point.witness(bool(goal.claim.over))
    return {"verdict": "refuted", "tightened_by": str(amount), "holds": to_text(twin), "witness": witness}
