"""A proof of a whole claim within a budget, with no search for a counterexample."""

from __future__ import annotations

from lemmata.checks.results import Result
from lemmata.checks.runner.proofs import Proofs
from lemmata.theorems.claim import Claim


def quick_proof(claim: Claim, work: float) -> Result | None:
    """`work` is for each link."""
    proofs = Proofs(claim)
    found = all(proofs.prover.attempt(place, work) for place in range(len(proofs.prover.links))) and proofs.whole()
    return found or None
