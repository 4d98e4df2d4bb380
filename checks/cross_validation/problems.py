"""The learning problems on which the batched learners are tried."""

from typing import Any

from lemmata.checks.cross_validation.subjects import Implementation
from lemmata.numerics.batched.namespaces import Array


def _binary(*chances: tuple[int, ...], out_of: int) -> list[list[list[str]]]:
    """Hypotheses with two labels, from the chance that each gives the first label at each input."""
    return [[[f"{k}/{out_of}", f"{out_of - k}/{out_of}"] for k in row] for row in chances]


PROBLEMS: tuple[dict[str, Any], ...] = (
    {
        # The tied likelihoods have the same factors in different orders.
        "name": "mirrored-ties",
        "joint": [["3/10", "1/5"], ["1/5", "3/10"]],
        "hypotheses": _binary((3, 3), (3, 1), (1, 3), (1, 1), out_of=4),
        "learner": {"kind": "erm"},
        "n": 6,
    },
    {
        # These have different factors: 1·6 = 2·3.
        "name": "factored-ties",
        "joint": [["1/3", "1/6"], ["1/4", "1/4"]],
        "hypotheses": _binary((1, 6), (2, 3), (4, 4), out_of=10),
        "learner": {"kind": "erm"},
        "n": 4,
    },
    {
        # The two hypotheses are the same in floats, and never tie.
        "name": "near-ties",
        "joint": [["2/5", "3/5"]],
        "hypotheses": _binary((10**20,), (10**20 + 1,), out_of=3 * 10**20),
        "learner": {"kind": "erm"},
        "n": 5,
    },
    {
        "name": "gibbs-with-an-empty-cell",
        "joint": [["1/2", "0"], ["1/5", "3/10"]],
        "hypotheses": _binary((27, 6), (20, 20), (3, 27), out_of=30),
        "learner": {"kind": "gibbs", "gamma": "3/2"},
        "n": 4,
    },
)


def posterior(implementation: Implementation, problem: dict[str, Any], counts: Array) -> Array:
    if problem["learner"]["kind"] == "erm":
        return implementation.erm_posterior(counts, problem["hypotheses"])
    return implementation.gibbs_posterior(counts, problem["hypotheses"], problem["learner"]["gamma"])
