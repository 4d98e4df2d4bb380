"""The search, as the tests of the kernel drive it."""

from lemmata.checks.kernel import certificate
from lemmata.checks.prover.proving import Prover
from lemmata.numerics.effort import deep_recursion
from lemmata.theorems.library import library


def verified(document):
    return certificate.verified(document, library())


def certificate_of(claim, work=200_000, reading_work=200_000):
    """One that the kernel has accepted, or None."""
    with deep_recursion():
        prover = Prover(claim.meaning, reading_work)
        places = list(range(len(claim.meaning.steps)))
        return (
            prover.certificate(places, claim.name)[0] if all(prover.attempt(place, work) for place in places) else None
        )
