"""The textbook part of the catalogue."""

import math

import pytest

from lemmata import Claim, InputError, evaluate
from lemmata.checks.runner.verdict import check_claim
from lemmata.theorems.classic.contents import claims

CLAIMS = {claim.name.removeprefix("classic."): claim for claim in claims()}
BOUNDS = [
    *("pinsker", "bretagnolle-huber", "hoeffding", "bernstein"),
    *("mcallester", "seeger-maurer", "catoni", "xu-raginsky"),
]


def test_every_bound_is_there_with_its_proof():
    assert len(CLAIMS) == len(claims())
    assert all(CLAIMS[name].proof for name in BOUNDS)
    assert all(claim.source and claim.says and claim.expect in ("checked", "proved") for claim in claims())
    used = {name.split()[0].removeprefix("classic.") for claim in claims() for name in (*claim.proof, *claim.using)}
    to_cite = {name for name, claim in CLAIMS.items() if claim.meaning.random_variables and claim.expect == "proved"}
    rates = {name for name in CLAIMS if name.startswith(("hedge-tuned", "gradient-", "descent-", "cocoercivity"))}
    assert used | set(BOUNDS) | rates | to_cite == set(CLAIMS) and {"markov", "azuma", "fano"} <= to_cite


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("classic.pinsker(1/2)", 0.5),
        ("classic.bretagnolle_huber(log(4/3))", 0.5),
        ("classic.bretagnolle_huber(kl([1, 0], [0, 1]))", 1),
        ("classic.hoeffding(100, exp(-2))", 0.1),
        ("classic.bernstein(1/6, 300, exp(-9))", 0.11),
        ("classic.seeger_maurer(3, 100, 1/20)", (3 + math.log(400)) / 100),
        ("classic.mcallester(3, 100, 1/20)", math.sqrt((3 + math.log(400)) / 200)),
        ("classic.catoni(1/10, 3, 100, exp(-2), 2)", math.expm1(-0.25) / math.expm1(-2)),
        ("classic.xu_raginsky(2, 100)", 0.1),
    ],
)
def test_values(formula, value):
    assert float(evaluate(formula)) == pytest.approx(value, rel=1e-14)


@pytest.mark.parametrize(
    "formula", ["classic.pinsker(-1)", "classic.hoeffding(10, 2)", "classic.catoni(0, 1, 10, 1/2, 0)"]
)
def test_bad_arguments_are_refused(formula):
    with pytest.raises(InputError, match="needs"):
        evaluate(formula)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("pinsker", "kl(p, q)", "0.99*kl(p, q)"),
        ("bretagnolle-huber", "kl(p, q)", "kl(p, q)/3"),
        ("hoeffding", "(n, delta)", "(2*n, delta)"),
        ("bernstein", "classic.bernstein(variance, n, delta)", "sqrt(2*variance*log(1/delta)/n)"),
        ("mcallester", "classic.mcallester(divergence, n, delta)", "classic.hoeffding(n, delta)"),
        ("seeger-maurer", "classic.seeger_maurer(divergence, n, delta)", "(divergence + log(1/delta))/n"),
        ("catoni", "train, divergence", "train, 0"),
        ("xu-raginsky", "(info, n)", "(info, 2*n)"),
    ],
)
def test_a_planted_error_is_refuted(name, old, new):
    claim = CLAIMS[name]
    assert old in claim.holds
    planted = Claim(claim.holds.replace(old, new), claim.for_, let=claim.let, over=claim.over)
    assert check_claim(planted).verdict == "refuted"
