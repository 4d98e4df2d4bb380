"""The statements, in order."""

from lemmata.theorems.claim import Claim
from lemmata.theorems.classic import concentration, divergences, pac_bayes


def claims() -> list[Claim]:
    return [*divergences.CLAIMS, *concentration.CLAIMS, *pac_bayes.CLAIMS]
