"""The verdict on a certificate, by the kernel alone."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from lemmata.checks.kernel.certificate import Proof, verified
from lemmata.checks.kernel.support import Rejected, forget
from lemmata.checks.output.explanations import explained
from lemmata.checks.results import Result, plural, where_finite
from lemmata.numerics.effort import METER, deep_recursion
from lemmata.numerics.errors import shorten
from lemmata.numerics.formulas.printing import let_text
from lemmata.theorems.library import library
from lemmata.theorems.verdicts import Verdict


def verdict_on(certificate: Any, name: str) -> Result:
    forget()
    claimed = certificate.get("statement") if isinstance(certificate, dict) else None
    result = Result(id=name, verdict=Verdict.ERROR, statement=claimed if isinstance(claimed, str) else "", reason="")
    changed = ", ".join(_redefined(certificate))
    try:
        with deep_recursion(), METER.apart():
            result = as_proved(result, verified(certificate, library()))
        remark = f"; its definition of {changed} differs from the library's, and this is a proof for the library's"
    except Rejected as error:
        result = replace(result, reason=str(error))
        remark = f"; it was made with a definition of {changed} that differs from the library's"
    return replace(result, reason=result.reason + remark) if changed else result


def _redefined(certificate: Any) -> list[str]:
    lemmas = certificate.get("lemmas") if isinstance(certificate, dict) else None
    parts = [certificate, *(lemmas if isinstance(lemmas, list) else ())]
    tables = [part.get("definitions") for part in parts if isinstance(part, dict)]
    pairs = [pair for table in tables if isinstance(table, dict) for pair in table.items()]
    changed = [name for name, text in pairs if name not in library() or let_text(library()[name]) != text]
    return [shorten(str(name), 40) for name in dict.fromkeys(changed)]


def as_proved(result: Result, proof: Proof) -> Result:
    """`proof` is what the kernel gave back."""
    count = len(proof.steps)
    steps = f"{count:,} {plural('step', count)}" if count else "it from the signs of its parts"
    reason = f"the kernel checked {steps}, trusting Z3" if proof.uses_z3 else f"the kernel checked {steps}"
    if proof.lemmas:
        reason += f", citing {', '.join(lemma.name for lemma in proof.lemmas)}"
    if finite := proof.taken_as_finite:
        reason = f"{where_finite(finite)}; {reason}"
    return replace(
        result,
        taken_as_finite=finite or None,
        verdict=Verdict.PROVED,
        reason=reason,
        uses_z3=proof.uses_z3,
        explanation=explained(proof),
        extended=proof.obligations.statement.extended or None,
    )
