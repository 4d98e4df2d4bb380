"""The statements, in order."""

from lemmata.theorems.claim import Claim
from lemmata.theorems.dis_vs_gen import (
    experiments,
    framework,
    logistic_regression,
    logistic_transform,
    naive_bayes,
    risks,
    surrogates,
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
    surrogates,
    experiments,
)


def claims() -> list[Claim]:
    return [claim for topic in _TOPICS for claim in topic.CLAIMS]
