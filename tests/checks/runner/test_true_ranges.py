"""A refuted claim in one variable comes with a range on which it is proved."""

import pytest

import lemmata
from lemmata import Claim
from lemmata.checks.results import result_for
from lemmata.checks.runner import true_ranges
from lemmata.checks.runner.true_range_task import with_true_range


@pytest.mark.parametrize(
    ("holds", "ranges", "witness", "proved_on"),
    [
        ("log(1 + x) >= x - x^2", "x > -1", "-3/4", "x in [-0.6838, inf)"),
        ("sin(x) <= x", "x in reals", "-1", "x in [0, inf)"),
        ("x^2 < x", "x > 0", "2", "x in (0, 1)"),
        ("log(x) < x/E", "x > 0", "E", "x in (E, inf)"),
        ("2^n >= n^2", "n in [1, inf) integer", "3", "n in [4, inf) integer"),
        ("x > x + 1", "x > 0", "1", None),
    ],
)
def test_ranges(holds, ranges, witness, proved_on):
    assert true_ranges.proved_range(Claim(holds, ranges), witness).proved_on == proved_on


def test_a_planted_wrong_range_is_not_given(monkeypatch):
    monkeypatch.setattr(true_ranges._Scan, "ranges", lambda self: ["x in (0, 1]", "x in (0, 1/2]"])
    assert true_ranges.proved_range(Claim("x^2 < x", "x > 0"), "2").proved_on == "x in (0, 1/2]"


def test_the_refutation_outlives_a_worker_that_is_killed():
    class Killed:
        def run(self, job, seconds):
            assert seconds == 7
            return "undecided", "stopped at the time limit"

    claim = Claim("x^2 < x", "x > 0")
    result = with_true_range(result_for(claim, "refuted", "why", witness={"x": "2"}, seconds=3), claim, Killed(), 10)
    assert (result.verdict, result.witness, result.proved_on) == ("refuted", {"x": "2"}, None)


def test_prove_gives_it():
    assert lemmata.prove("exp(x) <= 1 + 2*x", "x >= 0", timeout=120).to_dict()["proved_on"] == "x in [0, 1.256]"
