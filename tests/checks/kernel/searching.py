"""The search, as the tests of the kernel drive it."""

from lemmata.checks.prover.proving import Prover
from lemmata.numerics.effort import deep_recursion


def certificate_of(claim, work=200_000, reading_work=200_000):
    """One that the kernel has accepted, or None."""
    with deep_recursion():
        prover = Prover(claim, reading_work)
        places = list(range(len(prover.links)))
        return prover.certificate(places)[0] if all(prover.attempt(place, work) for place in places) else None
