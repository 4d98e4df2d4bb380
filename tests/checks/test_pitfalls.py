"""A verdict is about what the claim means, and a certificate about the definitions that it names."""

import copy
from pathlib import Path

import pytest
import sympy

import lemmata
from lemmata import Claim, InputError
from lemmata.checks.runner.verdict import check_claim
from lemmata.numerics.core.standard import LEARNING_NAMES
from lemmata.theorems.library import library

PITFALLS = Path(__file__).parents[1] / "cases" / "pitfalls"


@pytest.mark.parametrize("path", sorted(PITFALLS.iterdir()), ids=lambda path: path.stem)
def test_each_pitfall_has_its_verdict(path):
    results = lemmata.check(path, jobs=1, timeout=600)
    assert len(results) == path.read_text().count("[[claim]]")
    assert {result.id: result.verdict for result in results if not result.as_expected} == {}


def test_an_infimum_is_undefined_if_its_function_is_anywhere():
    with pytest.raises(InputError, match="undefined"):
        lemmata.evaluate("infimum(log(t) + sqrt(1/2 - t), t, 0, 1)")
    assert lemmata.evaluate("infimum(log(t) + sqrt(1 - t), t, 0, 1)").value == "-inf"


@pytest.mark.parametrize(
    ("holds", "column"), [("1 + sum(p + [1, 2, 3]) > 0", 9), ("0 < sum(p)[1]", 5), ("argmax(outer(p, p)) >= 1", 1)]
)
def test_a_shape_that_does_not_fit_is_an_error_at_its_column(holds, column):
    with pytest.raises(InputError, match=f"column {column}:"):
        Claim(holds, "p in simplex(2)")


def test_a_result_says_if_it_was_read_in_the_extended_reals():
    extended, plain = Claim("entropy(p) >= 0", "p in simplex(2)", effort=0.1), Claim("x^2 >= 0", "x in reals")
    assert check_claim(extended).to_dict()["extended"] and "extended" not in check_claim(plain).to_dict()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("gammaln", "lgamma"), ("arcsin", "asin"), ("klinv", "kl_inverse"), ("digama", "digamma"), ("expit", "sigmoid")],
)
def test_an_unknown_function_gets_a_suggestion(typed, meant):
    with pytest.raises(InputError, match=f"did you mean '?{meant}"):
        lemmata.evaluate(f"{typed}(1/2)")


def test_verify_says_if_a_definition_differs_from_the_librarys():
    certificate = lemmata.prove("sigmoid(x) < 1", "x in reals", timeout=600).certificate
    assert certificate["definitions"] == {"sigmoid": "sigmoid(x) = 1/(1 + exp(-x))"}
    changed = certificate | {"definitions": {"sigmoid": "sigmoid(x) = 1/(2 + exp(-x))"}}
    # Under the definition that it carries, this one would be true.
    forged = copy.deepcopy(changed)
    forged["claim"]["holds"], forged["statement"] = "sigmoid(x) < 1/2", "sigmoid(x) < 1/2 for x in reals"
    same, other, false = lemmata.verify(certificate, changed, forged)
    assert "differs" not in same.reason and "sigmoid differs from the library's" in other.reason
    assert false.verdict == "error" and "differs from the library's" in false.reason


def test_every_bound_is_a_sympy_expression():
    for claim in lemmata.catalogue():
        if claim.holds:
            left_over = {call.name for call in claim.to_sympy(expand=True).atoms(sympy.core.function.AppliedUndef)}
            assert left_over & library().keys() <= LEARNING_NAMES, claim.name
    bound = Claim("classic.hoeffding(n, delta) > 0", ["n >= 1", "delta in (0, 1)"]).to_sympy(expand=True).lhs
    n, delta = sympy.symbols("n delta")
    assert sympy.simplify(bound.diff(n) + bound / (2 * n)) == 0 and bound.free_symbols == {n, delta}


def test_a_condition_stays_inside_its_own_sum_in_sympy():
    formula = "sum(1/sum(j for j in 1..K if j <= i) for i in 1..K)"
    nested = Claim(f"{formula} > 0", "K in 1..9").to_sympy().lhs.subs("K", 3)
    assert nested.doit() == sympy.Rational(3, 2) and lemmata.evaluate(nested).exact == "3/2"


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("betainc(70000000, 30000001, 0.7)", "0.500049331927"),
        ("betaincinv(201, 9800, 0.95)", "0.0224593530171"),
        ("kl_inverse(0.02, classic.seeger_maurer(5000, 60000, 0.025))", "0.134351941249"),
    ],
)
def test_special_functions_at_the_sizes_of_real_samples(formula, value):
    assert lemmata.evaluate(formula, digits=12).value == value


def test_the_inverse_of_kl_is_within_pinskers_bound():
    ranges = ["q in [0, 1]", "c >= 0"]
    assert lemmata.prove("kl_inverse(q, c) <= q + sqrt(c/2)", ranges, timeout=600).verdict == "proved"
    assert lemmata.prove("kl_inverse(q, c) <= q + sqrt(c/3)", ranges, timeout=600).verdict == "refuted"


def test_an_audit_reads_a_list_of_ranges_as_a_claim_does():
    assert lemmata.audit(max, "max(x, y)", "x > 0; y > 0", effort=0.02).verdict == "checked"
