"""Calculus, named laws, matrices and functions, from the text of a claim to its verdict."""

from pathlib import Path

import pytest

from lemmata import load_claims
from lemmata.checks.runner.verdict import check_claim

FOLDER = Path(__file__).parents[1] / "cases" / "analysis"
CASES = [*load_claims(FOLDER / "examples.toml"), *load_claims(FOLDER / "literature.toml")[::4]]


@pytest.mark.parametrize("claim", CASES, ids=lambda claim: claim.name)
def test_it_gets_its_verdict_with_no_hints(claim):
    result = check_claim(claim)
    assert result.verdict == claim.expect, result.no_proof or result.reason
