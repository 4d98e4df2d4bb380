"""The verdict on one claim, in this process."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

import numpy as np

from lemmata.checks.results import CONCLUSIONS, Result, numbers_with, result_for, where_finite
from lemmata.checks.runner.lending import Lending
from lemmata.checks.runner.proofs import Proofs
from lemmata.checks.runner.requests import Lent
from lemmata.numerics.effort import METER, deep_recursion
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Node, Relation, conjuncts
from lemmata.theorems.claim import Claim
from lemmata.theorems.derivation import end_to_end
from lemmata.theorems.verdicts import FAILURES, Verdict

_WORST_FIRST = (*FAILURES, Verdict.CHECKED, Verdict.PROVED)
_STATED = {
    "definition": "a definition",
    "assumption": "an assumption",
    "informal": "an informal statement",
    "experiment": "an experiment that was not run",
}
# The share of the time limit after which a search stops by itself, before its worker is killed.
_PATIENCE = 0.9


def check_claim(claim: Claim, seconds: float = math.inf, lemmas: Sequence[Lent] | None = None) -> Result:
    """Without `lemmas`, those that the claim is `using` are checked first, each with that time of its own."""
    if lemmas is None and claim.using:
        return Lending([claim], lambda own, lent: check_claim(own, seconds, lent), offers_steps=False).result(claim)
    start = time.monotonic()
    if claim.stated or (formula := claim.meaning.formula) is None:
        return result_for(claim, Verdict.STATED, _STATED[claim.stated or "informal"])
    with deep_recursion(), METER.apart(), METER.until(start + _PATIENCE * seconds), np.errstate(all="ignore"):
        links = conjuncts(formula)
        proofs = None if claim.problem else Proofs(claim, lemmas or ())
        if len(links) > 1:
            result = _of_steps(claim, links, proofs)
        else:
            result = _of_relation(claim, links[0], claim.effort, proofs, 0)
    if not proofs and result.verdict in (Verdict.CHECKED, Verdict.UNDECIDED):
        result = replace(result, no_proof="no rule covers a claim about one learning problem")
    if result.verdict == Verdict.CHECKED and claim.witness and claim.expect == Verdict.REFUTED:
        result = replace(result, reason=f"the witness given is no counterexample; {result.reason}")
    return replace(result, seconds=round(time.monotonic() - start, 3))


def _of_steps(claim: Claim, links: list[Node], proofs: Proofs | None) -> Result:
    def part(node: Node, name: str, parts_left: int, proofs: Proofs | None, place: int) -> Result:
        start = time.monotonic()
        with METER.until(start + (METER.deadline - start) * min(1, 3 / parts_left)):
            result = _of_relation(claim, node, claim.effort * min(1, 2 / len(links)), proofs, place)
        statement = to_text(node) + claim.statement.removeprefix(" ".join(claim.holds.split()))
        result = replace(result, expect=None, source=None, note=None, finding=None)
        return replace(
            result, id=f"{claim.name}.{name}", statement=statement, seconds=round(time.monotonic() - start, 3)
        )

    steps = [part(link, f"step-{place + 1}", len(links) - place + 1, proofs, place) for place, link in enumerate(links)]
    place, worst = min(enumerate(steps), key=lambda step: _WORST_FIRST.index(step[1].verdict))
    if worst.verdict == Verdict.PROVED and proofs:
        reason, uses_z3 = f"each of its {len(steps)} steps is proved", any(step.uses_z3 for step in steps)
        finite = list(dict.fromkeys(mean for step in steps for mean in step.taken_as_finite or ()))
        reason = f"{where_finite(finite)}; {reason}" if finite else reason
        apart = result_for(claim, Verdict.PROVED, reason, uses_z3=uses_z3, taken_as_finite=finite or None)
        return replace(proofs.whole() or apart, steps=steps)
    if worst.verdict == Verdict.CHECKED:
        instances = sum(step.instances or 0 for step in steps)
        reason, no_proof = _checked_steps(steps, instances), worst.no_proof and f"step {place + 1}: {worst.no_proof}"
        return result_for(claim, Verdict.CHECKED, reason, instances=instances, steps=steps, no_proof=no_proof)
    reason, conclusion = f"step {place + 1}, {to_text(links[place])}: {worst.reason}", None
    if isinstance(chain := claim.meaning.formula, Relation):
        ends = end_to_end(chain.args[0], chain.operators, chain.args[-1])
        conclusion = part(ends, "conclusion", 1, proofs and Proofs(claim, proofs.lemmas, ends), 0)
        reason += f"; the conclusion {CONCLUSIONS[conclusion.verdict]}"
    return result_for(claim, worst.verdict, reason, witness=worst.witness, steps=steps, conclusion=conclusion)


def _checked_steps(steps: list[Result], instances: int) -> str:
    proved, twins = numbers_with(Verdict.PROVED, steps), enumerate((step.twin for step in steps), start=1)
    loose = [str(number) for number, twin in twins if twin and twin["verdict"] != Verdict.REFUTED]
    reason = f"no counterexample to any of its {len(steps)} steps in {instances:,} instances"
    if proved:
        reason += f"; proved: step {', '.join(proved)}"
    if loose:
        reason += f"; too loose to test: step {', '.join(loose)}"
    return reason


def _of_relation(claim: Claim, node: Node, effort: float, proofs: Proofs | None, place: int) -> Result:
    """Most true claims are proved at once, and most false ones refuted at once. The long search for a proof is last."""
    if proofs and not claim.witness:
        with share_of_time(0.6 if claim.expect == Verdict.PROVED else 0.25):
            if proved := proofs.first_try(place):
                return proved
    # Loaded only now, since a quick proof needs none of it.
    from lemmata.checks.runner.searches import searched, with_twin

    result, search = searched(claim, node, effort)
    if proofs and result.verdict in (Verdict.CHECKED, Verdict.UNDECIDED):
        with share_of_time(0.8):
            result = proofs.second_try(place, result)
    return with_twin(result, search) if search and result.verdict == Verdict.CHECKED else result


def share_of_time(share: float) -> AbstractContextManager[None]:
    """A deadline at that share of the time that is left."""
    now = time.monotonic()
    return METER.until(now + share * (METER.deadline - now))
