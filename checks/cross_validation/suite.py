"""The cross-checks that `lemmata check` runs. Listing them imports none of the code that they test."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from lemmata.checks.results import Result
from lemmata.numerics.batched.devices import INSTALL_TORCH, has_torch, resolve_device

if TYPE_CHECKING:
    from lemmata.checks.cross_validation.subjects import Implementation

_STATEMENTS = {
    "divergences": "entropy, kl, renyi, chi2, js, tv and hellinger2 in {} agree with their certified values",
    "g": "g(delta, nu) in {} agrees with its certified infimum, for delta from 1e-300 to 1",
    "posteriors": "the ERM and Gibbs posteriors in {} agree with the exact ones, ties included",
    "frequencies": "samples and hypotheses drawn in {} have the exact probabilities",
}


@dataclass(frozen=True)
class CrossCheck:
    id: str
    statement: str
    uses_torch: bool
    subject: str

    def run(self, device: str, implementation: Implementation | None = None) -> Result:
        """The verdict on the package's own code, or on `implementation`. A missing device is an InputError."""
        started = time.perf_counter()
        torch_device = resolve_device(device) if self.uses_torch else None
        if self.uses_torch and not has_torch():
            reason = f"not run: torch is not installed; {INSTALL_TORCH}"
            return Result(id=self.id, verdict="stated", statement=self.statement, reason=reason)
        return replace(self._compare(torch_device, implementation), seconds=time.perf_counter() - started)

    def _compare(self, torch_device: str | None, implementation: Implementation | None) -> Result:
        from lemmata.checks.cross_validation import comparison, functions, posteriors, subjects

        backend, implementation = subjects.Backend(torch_device), implementation or subjects.Implementation()
        if self.subject == "frequencies":
            from lemmata.checks.cross_validation.frequencies import compare_frequencies

            return compare_frequencies(self.id, self.statement, backend, implementation)
        values = {
            "divergences": functions.divergence_values,
            "g": functions.g_values,
            "posteriors": posteriors.posterior_values,
        }[self.subject]
        return comparison.judged(self.id, self.statement, backend, values(backend, implementation))


CROSS_CHECKS: tuple[CrossCheck, ...] = tuple(
    CrossCheck(f"cross.{library}.{subject}", statement.format(library), library == "torch", subject)
    for library in ("numpy", "torch")
    for subject, statement in _STATEMENTS.items()
)
