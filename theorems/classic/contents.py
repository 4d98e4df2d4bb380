"""The statements, in order."""

from lemmata.theorems.claim import Claim
from lemmata.theorems.classic import concentration, divergences, online, optimisation, pac_bayes, random_variables


def claims() -> list[Claim]:
    topics = (divergences, concentration, pac_bayes, random_variables, online, optimisation)
    return [Claim(**keys) for topic in topics for keys in topic.section.statements]
