"""The statements, in order."""

from lemmata.theorems.claim import Claim
from lemmata.theorems.classic import concentration, divergences, pac_bayes


def claims() -> list[Claim]:
    return [Claim(**keys) for topic in (divergences, concentration, pac_bayes) for keys in topic.section.statements]
