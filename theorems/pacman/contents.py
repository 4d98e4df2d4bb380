"""The statements, in the paper's order, and the table that goes with them."""

from lemmata.theorems.claim import Claim
from lemmata.theorems.pacman import (
    additions,
    any_learner,
    chernoff_bounds,
    deferred_proofs,
    earlier_bounds,
    experiments,
    hard_and_soft_risk,
    information_measures,
    likelihood_ratio,
    little_information,
    losses,
    parametric_classes,
    renyi_bounds,
    sibson_comparison,
    two_sided_gap,
)

_TOPICS = (
    *(information_measures, earlier_bounds, losses),
    *(likelihood_ratio, renyi_bounds, sibson_comparison, little_information, chernoff_bounds, parametric_classes),
    *(hard_and_soft_risk, two_sided_gap, deferred_proofs, experiments, additions, any_learner),
)
_G_AT = {"delta": ["0.1", "0.05", "0.01", "0.001", "1e-6"], "nu": ["1", "2", "5", "10", "100", "1000"]}
TABLES = [("pacman", "pacman.g(delta, nu)", _G_AT)]


def claims() -> list[Claim]:
    return [Claim(**keys) for topic in _TOPICS for keys in topic.section.statements]
