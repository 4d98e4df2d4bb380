"""The verdict on a certificate, by the kernel alone."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from lemmata.checks.kernel.certificate import Proof, verified
from lemmata.checks.kernel.support import Rejected, forget
from lemmata.checks.output.explanations import explained
from lemmata.checks.results import Result
from lemmata.numerics.effort import METER, deep_recursion


def verdict_on(certificate: Any, name: str) -> Result:
    forget()
    claimed = certificate.get("statement") if isinstance(certificate, dict) else None
    result = Result(id=name, verdict="error", statement=claimed if isinstance(claimed, str) else "", reason="")
    try:
        with deep_recursion(), METER.apart():
            return as_proved(result, verified(certificate))
    except Rejected as error:
        return replace(result, reason=str(error))


def as_proved(result: Result, proof: Proof) -> Result:
    """`proof` is what the kernel gave back."""
    count = len(proof.steps)
    steps = f"{count:,} step{'s' * (count != 1)}" if count else "it from the signs of its parts"
    reason = f"the kernel checked {steps}" + ", trusting Z3" * proof.uses_z3
    return replace(result, verdict="proved", reason=reason, uses_z3=proof.uses_z3, explanation=explained(proof))
