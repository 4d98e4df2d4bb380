from fractions import Fraction
from math import comb, exp
from pathlib import Path

import pytest

from lemmata import Claim, InputError, load_claims
from lemmata.checks.oracle.specification import Specification
from lemmata.checks.output.terminal import law_table
from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.hint import proposed_point
from lemmata.checks.refuter.outcomes import outcomes
from lemmata.checks.runner.searches import searched, with_twin
from lemmata.numerics.effort import METER
from lemmata.numerics.formulas.tree import conjuncts

FOLDER = Path(__file__).parents[2] / "cases"
CASES = [claim for name in ("probability", "probability-false") for claim in load_claims(FOLDER / f"{name}.toml")]
REAL, LEVEL, SAMPLE = "random X in reals", "t > 0", "random X in [0, 1]^n"
COIN = {"probabilities": ["1/2", "1/2"], "values": {"X": ["0", "1"]}}


def search(claim, effort=1):
    with METER.apart():
        return searched(claim, conjuncts(claim.meaning.formula)[0], effort)[0]


def kind_at(claim, witness):
    """Read back from its text."""
    table = claim.to_dict() | {"witness": witness}
    claim = Claim(for_=table.pop("for"), **table)
    goal = Goal(claim, conjuncts(claim.meaning.formula)[0])
    return outcomes(goal, [proposed_point(goal, claim.witness)])[0].kind


def refutation(claim):
    result = search(claim)
    assert result.verdict == "refuted", result.reason
    assert kind_at(claim, result.witness) == "violated"
    return result.witness


@pytest.mark.parametrize("claim", [case for case in CASES if case.expect == "refuted"], ids=lambda claim: claim.name)
def test_false_cases_are_refuted_by_small_laws(claim):
    assert len(refutation(claim)["law"]["probabilities"]) <= 32


@pytest.mark.parametrize("claim", [case for case in CASES if case.expect == "proved"], ids=lambda claim: claim.name)
def test_true_cases_are_checked_at_a_law_that_meets_their_hypotheses(claim):
    result = search(claim, effort=0.03)
    assert result.verdict == "checked", result.reason
    assert kind_at(claim, result.closest["at"]) == "holds"


@pytest.mark.parametrize(
    ("holds", "ranges", "given"),
    [
        ("P(X > t) <= 0.99*E(X)/t", ["random X >= 0", LEVEL], []),
        ("P(X >= t) <= 0.99/(1 + t^2)", [REAL, LEVEL], ["E(X) == 0", "Var(X) == 1"]),
        ("P(X > a*E(X)) >= (1 - a)^1.9*E(X)^2/E(X^2)", ["random X >= 0", "a in (0, 1)"], ["E(X) > 0"]),
        ("P(X >= 1) <= 0.3", [REAL], ["E(X) == 0", "E(X^2) == 1", "E(X^3) == 0", "E(X^4) == 3"]),
        ("P(X >= 1) <= 0.3", [REAL], ["E(exp(X)) == 1"]),
        (
            "P(X + Y + Z == 3) <= 1/10",
            ["random X, Y, Z in 0..1"],
            ["independent(X, Y)", "independent(Y, Z)", "independent(X, Z)", "E(X) == E(Y) == E(Z) == 1/3"],
        ),
    ],
)
def test_sharp_bounds_fail_when_tightened(holds, ranges, given):
    assert refutation(Claim(holds, ranges, given=given))


def test_a_constant_in_an_exponent_fails_on_many_rows():
    witness = refutation(Claim("P(sum(X)/n - E(X[1]) >= t) <= exp(-2.2*n*t^2)", [SAMPLE, LEVEL], given="iid(X)"))
    law, n, t = witness["law"], int(witness["n"]), Fraction(witness["t"])
    (q, p), (low, high) = map(Fraction, law["probabilities"]), map(Fraction, law["values"]["X"])
    tail = sum(comb(n, k) * p**k * q ** (n - k) for k in range(n + 1) if (Fraction(k, n) - p) * (high - low) >= t)
    assert law["rows"] == witness["n"]
    assert tail > exp(-2.2 * n * t**2)


def test_a_witness_is_as_plain_as_can_be():
    witness = refutation(Claim("E(X*Y) <= E(X)*E(Y)", "random X, Y in [0, 1]"))
    assert law_table(witness["law"]) == ["probability  X  Y", "1/2          0  0", "1/2          1  1"]


def test_an_integrand_that_is_undefined_is_an_error():
    result = search(Claim("E(log(X)) <= log(E(X))", "random X >= 0"))
    assert (result.verdict, result.witness) == ("error", {"law": {"probabilities": ["1"], "values": {"X": ["0"]}}})


def test_hypotheses_that_no_law_meets_leave_it_undecided():
    assert search(Claim("E(X^2) <= 0", "random X >= 0", given="E(X) == -1"), 0.05).verdict == "undecided"


def test_a_sharp_bound_has_a_twin_that_fails():
    claim = Claim("P(X >= t) <= E(X)/t", ["random X >= 0", LEVEL])
    twin = with_twin(*searched(claim, claim.meaning.formula, 0.05)).twin
    assert (twin["verdict"], twin["tightened_by"]) == ("refuted", "1/100")


@pytest.mark.parametrize(
    ("given", "kind"),
    [("X >= 0", "violated"), ("X > 0", "outside"), ("E(X | X) < 1", "outside"), ("1/X > 0", "undefined")],
)
def test_a_random_hypothesis_must_hold_at_every_outcome(given, kind):
    assert kind_at(Claim("X <= 1/2", REAL, given=given), {"law": COIN}) == kind


@pytest.mark.parametrize(
    ("witness", "message"),
    [
        ({}, "no value for law"),
        ({"X": "1"}, "X is random"),
        ({"law": "1"}, "must be a table"),
        ({"law": COIN | {"values": {"Y": ["0", "1"]}}}, "just the random variables"),
        ({"law": COIN | {"values": {"X": ["0"]}}}, "one entry for each outcome"),
        ({"law": COIN | {"values": {"X": [["0"], ["1"]]}}}, "has the shape"),
        ({"law": COIN | {"probabilities": ["1/2", "1/3"]}}, "sum to exactly 1"),
        ({"law": COIN | {"probabilities": ["0", "1"]}}, "positive rationals"),
        ({"law": COIN | {"rows": "0"}}, "positive integer"),
        ({"law": COIN | {"rows": 3}}, "list all the outcomes"),
    ],
)
def test_a_malformed_law_is_refused(witness, message):
    with pytest.raises(InputError, match=message):
        kind_at(Claim("E(X) <= 0", REAL), witness)


def test_an_audit_refuses_random_arguments():
    with pytest.raises(InputError, match="X is random"):
        Specification("E(X)", REAL)
