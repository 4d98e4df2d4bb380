"""True claims about random variables get certificates, by counted work alone."""

import tomllib
from pathlib import Path

import pytest

from lemmata import Claim
from lemmata.checks.runner.verdict import check_claim

CASES = Path(__file__).parents[2] / "cases"
TRUE = {
    table["name"]: table
    for name in ("probability", "probability-literature", "probability-exercises")
    for table in tomllib.loads((CASES / f"{name}.toml").read_text(encoding="utf-8"))["claim"]
    # The one that cites lemmas is disgen.thm-1-any-inputs in the catalogue.
    if table.get("expect") != "refuted" and "using" not in table
}


def verdict_on(holds, ranges, **more):
    return check_claim(Claim(holds, ranges, expect="proved", **more))


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_is_proved(name):
    table = TRUE[name]
    more = {key: table[key] for key in ("given", "let", "have") if key in table}
    result = verdict_on(table["holds"], table["for"], **more)
    assert result.verdict == "proved", result.no_proof


@pytest.mark.parametrize(
    ("holds", "ranges", "finite"),
    [
        ("P(X >= 1) <= E(X)", "random X >= 0", ["E(X)"]),
        ("P(X >= 1) <= E(X)", "random X in [0, 5]", None),
        ("E(X)^2 <= E(X^2)", "random X in reals", ["E(X^2)"]),
    ],
)
def test_only_the_means_that_may_be_infinite_are_named(holds, ranges, finite):
    assert verdict_on(holds, ranges).taken_as_finite == finite


@pytest.mark.parametrize("seconds", [0.02, 0.2])
def test_a_time_limit_that_falls_anywhere_still_gives_a_verdict(seconds):
    table = TRUE["finite-class"]
    result = check_claim(Claim(table["holds"], table["for"], given=table["given"]), seconds)
    assert result.verdict in ("undecided", "checked", "proved")
