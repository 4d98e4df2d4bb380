"""The cross-checks that `lemmata check` runs. Listing them imports none of the code that they test."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from lemmata.checks.results import Result
from lemmata.numerics.batched.devices import INSTALL_TORCH, has_torch, resolve_device
from lemmata.theorems.verdicts import Verdict

if TYPE_CHECKING:
    from lemmata.checks.cross_validation.subjects import Implementation

_STATEMENTS = {
    "divergences": "entropy, kl, renyi, chi2, js, tv and hellinger2 in {} agree with their certified values",
    "g": "g(delta, nu) in {} agrees with its certified infimum, for delta from 1e-300 to 1",
    "posteriors": "the ERM and Gibbs posteriors in {} agree with the exact ones, ties included",
    "frequencies": "samples and hypotheses drawn in {} have the exact probabilities",
    "enumeration": "learning problems enumerated in floats in {} have their exact means",
    "logistic": "logistic regression in {}, penalised and on H_lin, finds the certified minimisers",
    "naive-bayes": "Gaussian and discrete naive Bayes in {} have the certified posteriors",
    "risks": "the linear learners in {} have the mean risks that exact enumeration gives",
    "sqrt-bound": "hypotheses trained on H_lin in {} satisfy the repaired bound X_01 <= sqrt(2 X_log)",
    "sample-complexity": "the linear learners in {} satisfy the explicit sample-complexity bounds",
    "thm-A.1": "hypotheses trained in {} satisfy R*/2 <= R <= 1 - c + R*",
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
            return Result(id=self.id, verdict=Verdict.STATED, statement=self.statement, reason=reason)
        return replace(self._compare(torch_device, implementation), seconds=time.perf_counter() - started)

    def _compare(self, torch_device: str | None, implementation: Implementation | None) -> Result:
        from lemmata.checks.cross_validation import (
            comparison,
            enumeration,
            frequencies,
            functions,
            minimisers,
            posteriors,
            subjects,
            trained_bounds,
        )

        backend, implementation = subjects.Backend(torch_device), implementation or subjects.Implementation()
        result = partial(Result, id=self.id, statement=self.statement)
        in_ulps = {
            "divergences": functions.divergence_values,
            "g": functions.g_values,
            "posteriors": posteriors.posterior_values,
        }
        in_distance = {
            "enumeration": enumeration.enumerated_means,
            "logistic": minimisers.logistic_minimisers,
            "naive-bayes": minimisers.naive_bayes_posteriors,
            "risks": minimisers.mean_risks,
        }
        if self.subject in in_ulps:
            return comparison.judged(result, backend, in_ulps[self.subject](backend, implementation))
        if self.subject in in_distance:
            return minimisers.agreement(result, backend, in_distance[self.subject](backend, implementation))
        return {
            "frequencies": frequencies.compare_frequencies,
            "sqrt-bound": trained_bounds.square_root_bound,
            "sample-complexity": trained_bounds.sample_complexity,
            "thm-A.1": trained_bounds.hard_and_soft_risk,
        }[self.subject](result, backend, implementation)


CROSS_CHECKS: tuple[CrossCheck, ...] = tuple(
    CrossCheck(f"cross.{library}.{subject}", statement.format(library), library == "torch", subject)
    for library in ("numpy", "torch")
    for subject, statement in _STATEMENTS.items()
)
