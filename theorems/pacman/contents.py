"""The statements, in order."""

from lemmata.theorems.claim import Claim


def claims() -> list[Claim]:
    return []
