"""The statements, in order."""

from lemmata.theorems.claim import Claim
from lemmata.theorems.dis_vs_gen import (
    comp_sum,
    experiments,
    framework,
    logistic_regression,
    logistic_transform,
    margin_losses,
    naive_bayes,
    risks,
    theorem_3,
    theorem_3_repaired,
)

_TOPICS = (
    risks,
    framework,
    logistic_transform,
    theorem_3,
    theorem_3_repaired,
    logistic_regression,
    naive_bayes,
    margin_losses,
    comp_sum,
    experiments,
)


def claims() -> list[Claim]:
    return [Claim(**keys) for topic in _TOPICS for keys in topic.section.statements]
