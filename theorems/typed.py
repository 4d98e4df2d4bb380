"""A claim from what a user typed, in the claim language or in LaTeX."""

from collections.abc import Sequence
from typing import Any

from lemmata.theorems.claim import Claim


def as_claim(
    holds: Any, for_: Any = (), given: Any = (), let: str | Sequence[str] = (), have: Any = (), using: Any = ()
) -> Claim:
    # The LaTeX reader is slow to load, and has nothing to do without one of its marks.
    if isinstance(holds, str) and not set(holds).isdisjoint("\\${"):
        from lemmata.theorems.manuscripts.relation import claim_from_latex

        read = claim_from_latex(holds, for_, given=given, let=let)
        if not (have or using):
            return read
        holds, for_, given, let = read.holds, read.for_, read.given, read.let
    return Claim(holds, for_, given=given, let=let, have=have, using=using)
