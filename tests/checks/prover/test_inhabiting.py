"""Laws that meet a claim's hypotheses, and the means that a verdict takes to be finite."""

import pytest

from lemmata import Claim
from lemmata.checks.prover.proving import Prover
from lemmata.checks.runner.verdict import check_claim


def proof_of(claim, known_point=None):
    prover = Prover(claim.meaning)
    assert prover.attempt(0, 3_000_000, known_point)
    return prover.certificate([0], "claim")[1]


@pytest.mark.parametrize(
    ("ranges", "given", "outcomes"),
    [
        (["random X in [1, 2]", "t > 0"], ["E(X) <= t"], 1),
        (["random X in [0, 1]^n"], ["iid(X)"], 1),
        (["random X in reals"], ["E(X) == 0", "E(X^2) == 1"], 2),
        (["random X in reals", "random Y in reals"], ["independent(X, Y)", "Var(X) > 0", "Var(Y) > 0"], 4),
        (["random X in reals^n"], ["n >= 2", "iid(X)", "E(X[1]) == 0", "Var(X[1]) > 0"], 4),
    ],
)
def test_the_simplest_law_is_found(ranges, given, outcomes):
    assert len(proof_of(Claim("s^2 >= 0", [*ranges, "s in reals"], given=given)).law) == outcomes


def test_a_law_of_the_refuter_serves():
    claim = Claim("E(X^2) >= 0", "random X in reals", given=["P(X == 1) == 1/3", "P(X == 2) == 1/3", "E(X) == 2"])
    law = {"probabilities": ["1/3"] * 3, "values": {"X": ["1", "2", "3"]}}
    assert len(proof_of(claim, {"law": law}).law) == 3


def test_a_result_names_the_means_that_it_takes_to_be_finite():
    result = check_claim(Claim("E(X^2) >= 0", "random X in reals"))
    assert result.verdict == "proved" and result.taken_as_finite == ["E(X^2)"]
    assert result.reason.startswith("where E(X^2) is finite")
