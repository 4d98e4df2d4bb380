"""The functions, witnesses and transforms of the H-consistency part of the catalogue."""

import math
import random
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from scipy.optimize import minimize

from lemmata import Claim, InputError, evaluate
from lemmata.checks.runner.verdict import check_claim
from lemmata.theorems.dis_vs_gen.contents import claims
from lemmata.theorems.dis_vs_gen.margin import margin_transform

CLAIMS = {claim.name.removeprefix("disgen."): claim for claim in claims()}
STATED = ["defs", "def-1", "assumption-1", "thm-4", "exp-sim", "exp-deep"]
FALSE = ["thm-3", "thm-3-witness"]
TRUE = [
    *("clip", "thm-1", "thm-2", "j-all", "j-box", "thm-3-family", "thm-3-repaired", "thm-3-sharp"),
    *("prop-1", "prop-1-explicit", "cor-1", "cor-1-explicit", "thm-4-explicit", "comp-sum"),
    *(f"binary-{name}" for name in ("hinge", "logistic", "exponential", "squared", "sigmoid", "rho-margin")),
]
WITNESS = {"p": "[13/25, 47/100, 1/100]", "w": "[499/100, 5, 1]"}


def variant(name, old="", new="", effort=1):
    """The claim with no witness, and `old` replaced in its conclusion and conditions."""
    claim = CLAIMS[name]
    assert any(old in text for text in (claim.holds, *claim.given))
    given = [condition.replace(old, new) for condition in claim.given]
    return Claim(claim.holds.replace(old, new), claim.for_, given=given, let=claim.let, effort=effort)


def test_every_statement_is_there():
    for names, verdicts in ((STATED, {"stated"}), (FALSE, {"refuted"}), (TRUE, {"checked", "proved"})):
        assert {name for name in names if CLAIMS[name].expect not in verdicts} == set()
    assert len(CLAIMS) == len(claims())
    assert all(claim.source and claim.says for claim in claims())


def test_nothing_under_a_true_statement_is_false():
    false = [name for name, claim in CLAIMS.items() if claim.expect == "refuted"]
    assert [name for name in false if name.startswith(tuple(TRUE))] == []
    assert all(CLAIMS[name].witness and CLAIMS[name].finding for name in false)


def test_proofs_rest_on_true_claims_and_use_every_step():
    used = {name.split()[0].removeprefix("disgen.") for claim in claims() for name in (*claim.proof, *claim.using)}
    assert {CLAIMS[name].expect for name in used} == {"checked", "proved"}
    assert {name for name in CLAIMS if "-step-" in name} <= used


@pytest.mark.parametrize(
    ("formula", "digits", "value"),
    [
        ("disgen.logistic_excess(p, w, 5)", 15, "1.31537005909451e-4"),
        ("disgen.sqrt_bound(disgen.logistic_excess(p, w, 5))", 6, "0.0162196"),
        ("disgen.sqrt_bound(disgen.logistic_excess(p, w, 5)/log(2))", 6, "0.0194817"),
        ("disgen.logistic_risk(p, disgen.best_weights(p, 5)) - entropy(p)", 6, "0.0635977"),
    ],
)
def test_the_numbers_of_the_witness(formula, digits, value):
    assert Decimal(evaluate(formula, at=WITNESS, digits=digits).value) == Decimal(value)


@pytest.mark.parametrize(
    ("formula", "exact"),
    [
        ("disgen.zero_one_excess(p, w)", "1/20"),
        ("disgen.best_weights(p, 5)", ["5", "5", "1"]),
        ("disgen.theta(3, 5)", "4/7"),
        ("disgen.best_weights([3/5, 7/20, 1/20], 4)", ["4", "35/13", "1"]),
        ("disgen.logistic_excess([3/5, 7/20, 1/20], [4, 35/13, 1], 4)", "0"),
        ("disgen.logistic_excess([2/3, 1/3], [2, 1], 100)", "0"),
        ("disgen.best_weights([1, 0, 0], 3)", ["3", "1", "1"]),
        ("disgen.best_weights([1/2, 1/2, 0], 1)", ["1", "1", "1"]),
        ("disgen.zero_one_risk([1/4, 3/4], [2, 2])", "3/4"),
        ("disgen.minimizability_gap([1/4, 3/4], [[0, 1], [1, 0]])", "1/4"),
        ("disgen.J(0)", "0"),
        ("disgen.J(1)", "log(2)"),
    ],
)
def test_exact_values(formula, exact):
    assert evaluate(formula, at=WITNESS).exact == exact


@pytest.mark.parametrize(
    "formula",
    [
        "disgen.J(2)",
        "disgen.theta(5/2, 2)",
        "disgen.T_box(1/2, 3, 1/2)",
        "disgen.best_weights([1/2, 1/3], 2)",
        "disgen.best_weights([1/2, 1/2], 1/2)",
        "disgen.logistic_excess([1/2, 1/2], [1, 3], 2)",
        "disgen.zero_one_excess([1/2, 1/2], [1, 1, 1])",
        "disgen.zero_one_excess([1/2, 1/2], [1, 0])",
        "disgen.logistic_samples(1/10, 1/10, 1/20, 2, 1)",
    ],
)
def test_bad_arguments_are_refused(formula):
    with pytest.raises(InputError, match="needs"):
        evaluate(formula)


@pytest.mark.parametrize("seed", range(40))
def test_best_weights_against_a_numerical_solver(seed):
    rng = random.Random(seed)
    counts = [1 + rng.randrange(9)] + [rng.choice([0, 1, 1, 2, 5, 5, 30]) for _ in range(rng.randrange(7))]
    p, ceiling = [Fraction(count, sum(counts)) for count in counts], rng.choice([1, Fraction(6, 5), 2, 5, 50])
    w = [Fraction(x) for x in evaluate("disgen.best_weights(p, e2B)", at={"p": p, "e2B": ceiling}).exact]
    assert w == [min(max(sum(w) * x, 1), ceiling) for x in p]

    def risk(scores):
        return np.log(np.exp(scores).sum()) - np.array(p, float) @ scores

    found = minimize(risk, np.zeros(len(p)), bounds=[(0, math.log(ceiling))] * len(p), method="SLSQP", tol=1e-14)
    assert risk(np.log(np.array(w, float))) == pytest.approx(found.fun, abs=1e-9)


@pytest.mark.parametrize("name", [name for name, claim in CLAIMS.items() if claim.expect == "refuted"])
def test_each_witness_refutes_its_claim(name):
    result = check_claim(CLAIMS[name])
    assert result.verdict == "refuted"
    assert evaluate("p", at={"p": result.witness["p"]}) == evaluate("p", at={"p": CLAIMS[name].witness["p"]})


def test_the_search_refutes_theorem_3_unaided():
    result = check_claim(variant("thm-3"))
    assert result.verdict == "refuted"
    assert int(result.witness["K"]) >= 3


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("j-all", "disgen.sqrt_bound(X_log)", "1.41*sqrt(X_log)"),
        ("j-box", "disgen.T_box(X_01, K, e2B)", "disgen.J(X_01)"),
        ("thm-3-sharp", "K, e2B", "K + 1, e2B"),
        ("binary-hinge", "min(b, 1)*t", "b*t"),
        ("comp-sum", "K, s", "2, s"),
        ("prop-1-explicit", "disgen.logistic_bound(m, delta, 2, B)", "B*sqrt(log(1/delta)/m)/10"),
        ("cor-1-explicit", "m >= disgen", "1000*m >= disgen"),
        ("thm-4-explicit", "close <= K*(K - 1)/2*G", "0"),
    ],
)
def test_a_planted_error_is_refuted(name, old, new):
    assert check_claim(variant(name, old, new, effort=0.5)).verdict == "refuted"


QUADRATIC = "cases(t <= b, t^2, 2*b*t - b^2)"
# The loss, its transform on [-b, b], and its transform on all scores. The last two are not in the catalogue.
TRANSFORMS = [
    ("max(0, 1 - v)", "min(b, 1)*t", "t"),
    ("log(1 + exp(-v))", "cases(t <= tanh(b/2), disgen.J(t), t*b/2 - log(cosh(b/2)))", "disgen.J(t)"),
    ("exp(-v)", "cases(t <= tanh(b), 1 - sqrt(1 - t^2), 1 - cosh(b) + t*sinh(b))", "1 - sqrt(1 - t^2)"),
    ("(1 - v)^2", QUADRATIC, "t^2"),
    ("max(0, 1 - v)^2", QUADRATIC, "t^2"),
    ("1 - tanh(2*v)", "tanh(2*b)*t", "t"),
    ("clip(1 - 2*v, 0, 1)", "min(2*b, 1)*t", "t"),
    ("1/(1 + exp(v))^2", "cases(t <= tanh(b/2), t^2, 2*t*tanh(b/2) - tanh(b/2)^2)/4", "t^2/4"),
    ("sqrt(1 + v^2) - v", "cases(t <= b/sqrt(1 + b^2), 1 - sqrt(1 - t^2), 1 - sqrt(1 + b^2) + t*b)", None),
]


@pytest.mark.parametrize(("loss", "bounded", "unbounded"), TRANSFORMS)
def test_transforms_match_their_closed_forms(loss, bounded, unbounded):
    for t, b in [("0", "1"), ("1/1000", "1/3"), ("2/7", "3"), ("9/10", "1/3"), ("1", "2")]:
        at = {"t": t, "b": b}
        assert evaluate(margin_transform(loss), at=at, digits=30).value == evaluate(bounded, at=at, digits=30).value
    if unbounded:
        for at in ({"t": "2/7"}, {"t": "1"}):
            found = evaluate(margin_transform(loss, bound="inf"), at=at, digits=30)
            assert found.value == evaluate(unbounded, at=at, digits=30).value


@pytest.mark.parametrize(
    ("loss", "exact"),
    [
        ("indicator(v < 1)", "1/3"),  # Only the score b escapes the loss.
        ("indicator(v < 0)", "0"),  # The score 0 is wrong, and costs nothing.
        ("indicator(v <= 0)", "1/3"),
        ("indicator(v > -1)", "0"),  # The score -b is best of all.
    ],
)
def test_a_loss_may_jump_at_an_end(loss, exact):
    assert evaluate(margin_transform(loss), at={"t": "1/3", "b": 1}).exact == exact


@pytest.mark.parametrize(
    ("loss", "options", "at"),
    [
        ("max(0, 1 - t)", {"margin": "t"}, {"b": "1/2"}),
        ("max(0, 1 - b)", {"margin": "b"}, {"b": "1/2"}),
        ("max(0, 1 - v)", {"bound": "v"}, {"v": "1/2"}),
        ("max(0, v_ - v)", {"bound": "v/2"}, {"v": 1, "v_": 1}),
        ("max(0, wrong - v)", {"bound": "right"}, {"wrong": 1, "right": "1/2"}),
        ("max(b*(1 - v) for b in 0..1)", {}, {"b": "1/2"}),
        (sympy.Max(0, 1 - sympy.Symbol("z")), {"margin": sympy.Symbol("z"), "bound": 0.5}, {}),
    ],
)
def test_names_are_not_captured(loss, options, at):
    assert evaluate(margin_transform(loss, **options), at={"t": "1/3", **at}).exact == "1/6"


@pytest.mark.parametrize(
    ("loss", "options", "message"),
    [
        ("exp(-x)", {}, "loss: .* does not depend on v"),
        ("epx(-v)", {}, "loss: .*unknown function 'epx'"),
        ("exp(-v", {}, "loss: "),
        (None, {}, "loss: "),
        ("exp(-t*v)", {}, "loss: .*the name t"),
        ("exp(-v)", {"margin": "2*v"}, "margin: .* not the name of a variable"),
        ("exp(-v)", {"bound": "2*t"}, "bound: .*the name t"),
        ("exp(-v)", {"bound": 0}, "bound: .*positive"),
        ("exp(-v)", {"bound": "-inf"}, "bound: .*positive"),
    ],
)
def test_a_bad_loss_is_refused(loss, options, message):
    with pytest.raises(InputError, match=message):
        margin_transform(loss, **options)
