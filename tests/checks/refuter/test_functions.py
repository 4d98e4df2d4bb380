"""Counterexamples that are explicit functions, or points of a condition on all reals."""

from fractions import Fraction

import pytest

from lemmata import Claim
from lemmata.checks.refuter.quantified.confirming import Confirmer
from lemmata.checks.results import point_text
from lemmata.checks.runner.proofs import quick_proof
from lemmata.checks.runner.searches import searched
from lemmata.numerics.effort import deep_recursion
from lemmata.numerics.errors import InputError
from lemmata.theorems.opening import cases_of
from lemmata.theorems.typesetting.notebook import verdict_rows

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
ON_REALS = ["f: reals -> reals", "a, b in reals"]
MIDPOINT = "f((a + b)/2) <= (f(a) + f(b))/2"


def search(claim, effort=0.2):
    with deep_recursion():
        return searched(claim, claim.meaning.formula, effort)[0]


def confirmed(claim, witness, proves=lambda obligation: bool(quick_proof(obligation, 300_000))):
    (case,) = cases_of(claim.meaning.formula, claim.meaning.scope)
    with deep_recursion():
        return Confirmer(claim, case, proves)(witness)


def test_a_long_step_is_refuted_and_the_witness_is_taken_back():
    ranges = ["f: reals^d -> reals", "x in reals^d", "L > 0", "eta in (0, 2/L]"]
    holds, given = "f(x - eta*grad(f, x)) <= f(x) - eta/2*norm(grad(f, x))^2", ["convex(f)", "smooth(f, L)"]
    result = search(Claim(holds, ranges, given=given))
    assert result.verdict == "refuted"
    assert "the kernel proved convex(f), smooth(f, L)" in result.reason
    assert point_text(result.witness, 200).startswith("f(x) = ")
    assert "f(x) = " in verdict_rows(result.statement, "refuted", result.witness, [], [])
    assert search(Claim(holds, ranges, given=given, witness=result.witness)).witness == result.witness


def test_a_function_without_the_property_is_no_counterexample():
    claim = Claim(MIDPOINT, ON_REALS, given="convex(f)")
    assert confirmed(claim, {"f": "-x^2", "a": "-1", "b": "1"}).kind == "outside"


def test_nor_is_one_that_leaves_its_target():
    claim = Claim("f(a) <= 1", ["f: reals -> [0, 1]", "a in reals"])
    assert confirmed(claim, {"f": "x", "a": "2"}).kind == "outside"


def test_nothing_is_refuted_without_the_kernel():
    claim, witness = Claim(MIDPOINT, ON_REALS, given="increasing(f)"), {"f": "min(x, 0)", "a": "-1", "b": "1"}
    assert confirmed(claim, witness).kind == "violated"
    assert confirmed(claim, witness, proves=lambda obligation: "==" in obligation.holds).kind == "unknown"


def test_a_formula_with_a_gap_is_no_function():
    assert confirmed(Claim("f(a) <= 0", ["f: reals -> reals", "a in reals"]), {"f": "1/x", "a": "1"}).kind == "unknown"


def test_a_kink_is_not_smooth_but_huber_is():
    claim = Claim("grad(f, a) <= 0", ["f: reals -> reals", "a in reals"], given="smooth(f, 1)")
    assert confirmed(claim, {"f": "abs(x)", "a": "1"}).kind == "outside"
    assert confirmed(claim, {"f": "cases(abs(x) <= 1, x^2/2, abs(x) - 1/2)", "a": "1"}).kind == "violated"


def test_a_kink_in_a_vector_makes_smoothness_false_and_not_undefined():
    claim = Claim("f(x) <= 0", ["f: reals^1 -> reals", "x in reals^1"], given="smooth(f, 1)")
    assert not confirmed(claim, {"f": "abs(x[1])", "x": ["1"]}).breaks


def test_a_kink_at_an_end_of_the_domain_is_no_error():
    claim = Claim("grad(f, a) <= 1", ["f: [0, 1] -> reals", "a in [0, 1]"])
    assert not confirmed(claim, {"f": "abs(x)", "a": "0"}).breaks


def test_a_function_on_a_single_point_has_no_gradient():
    claim = Claim("grad(f, a) == 0", ["a, b in reals", "f: [a, b] -> reals"], given=["differentiable(f)", "a == b"])
    assert not confirmed(claim, {"f": "x", "a": "0", "b": "0"}).breaks


@pytest.mark.parametrize(
    ("holds", "given", "let"),
    [
        ("a < b", "a < b or smooth(f, 1)", []),
        ("a < b", "c(0) >= 0", ["c(u) = 1 given smooth(f, 1)"]),
        ("all(z <= 0 for z in [0, grad(f, a)])", "a == b", []),
    ],
)
def test_nor_has_it_wherever_the_claim_asks_for_one(holds, given, let):
    claim = Claim(holds, ["a in reals", "b >= a", "f: [a, b] -> reals"], given=given, let=let)
    assert "no interior" in confirmed(claim, {"f": "x", "a": "0", "b": "0", "z": "1"}).why


def test_a_gradient_in_a_range_is_taken_from_one_side_too():
    claim = Claim("all(z <= 1 for z in [0, grad(f, a)])", ["a in [0, 1]", "f: [0, 1] -> reals"])
    assert confirmed(claim, {"f": "2*x", "a": "0", "z": "2"}).kind == "violated"


@pytest.mark.parametrize("formula", ["inf", "cases(x > 0, inf, 0)", "max(x, inf)"])
def test_a_formula_with_an_infinite_value_is_no_function(formula):
    claim = Claim("f(a) < inf", ["f: reals -> reals", "a in reals"])
    assert confirmed(claim, {"f": formula, "a": "1"}).kind == "unknown"


def test_an_alternative_on_an_array_may_fail_in_one_entry():
    given = "all(x >= z or all(z >= w for w in [0, 1]) for z in [0, 2])"
    assert not confirmed(Claim("x[1] >= 1", "x in [0, 1]^2", given=given), {"x": ["1/2", "1"]}).breaks
    of_a_number = Claim("x[1] >= 1", "x in [0, 1]^2", given=given.replace("x >= z", "x[2] >= z"))
    assert confirmed(of_a_number, {"x": ["1/2", "1"]}).kind == "violated"


@pytest.mark.parametrize(("bound", "kind"), [("2", "holds"), ("1/2", "violated")])
def test_a_derivative_by_a_parameter_moves_no_definition(bound, kind):
    let = ["g = a^2", f"Q(u) = all(derivative(u*g, u) <= {bound} + z^2 for z in reals)"]
    assert confirmed(Claim("Q(a)", "a in [0, 1]", let=let), {"a": "1", "z": "0"}).kind == kind


@pytest.mark.parametrize(("formula", "kind"), [("-1", "unknown"), ("1/2", "undefined")])
def test_the_second_part_of_an_and_need_only_be_defined_where_the_first_holds(formula, kind):
    claim = Claim("all(f(z) > 0 for z in reals) and log(f(a) - 1) <= f(a)", ["f: reals -> reals", "a in reals"])
    _, second = cases_of(claim.meaning.formula, claim.meaning.scope)
    confirm = Confirmer(claim, second, lambda obligation: bool(quick_proof(obligation, 300_000)))
    assert confirm({"f": formula, "a": "0"}).kind == kind


def test_a_variable_named_inf_is_not_taken_for_no_end():
    claim = Claim("all(a <= inf + z^2 for z in reals)", ["inf in [0, 1]", "a in [0, inf]"])
    assert not confirmed(claim, {"inf": "0", "a": "1", "z": "0"}).breaks


def test_a_witness_that_mentions_a_variable_is_one_fixed_function():
    claim = Claim("derivative(f(a), a) <= 1", ["f: reals -> reals", "a in reals"], given="lipschitz(f, 1)")
    assert confirmed(claim, {"f": "a*x", "a": "1"}).kind == "holds"


@pytest.mark.parametrize(
    ("holds", "ranges", "cause"),
    [
        ("f(a + b) <= 1 + f(a) + f(b)", ["f: [0, 1] -> reals", "a, b in [0, 1]"], "a point of its domain"),
        ("f(b) >= f(a) + grad(f, a)*(b - a)", ON_REALS, "grad(f, a)"),
    ],
)
def test_what_is_undefined_for_some_function_is_an_error(holds, ranges, cause):
    result = search(Claim(holds, ranges, given="convex(f)"))
    assert (result.verdict, "f" in result.witness) == ("error", True)
    assert cause in result.reason


def test_a_quantified_conclusion_fails_at_a_point():
    result = search(Claim("convex(g)", let="g(x) = x^3"))
    assert (result.verdict, set(result.witness)) == ("refuted", {"x", "y", "t"})
    assert search(Claim("convex(g)", let="g(x) = x^3", witness=result.witness)).witness == result.witness


def test_a_quantified_hypothesis_is_proved_of_the_witness():
    result = search(Claim("b^2 <= 3*c", "b, c in reals", given="all(z^2 + b*z + c >= 0 for z in reals)"))
    b, c = (Fraction(result.witness[name]) for name in "bc")
    assert 3 * c < b**2 <= 4 * c


def test_a_true_claim_is_checked_and_names_the_families():
    result = search(Claim("f(0) <= f(1)", "f: reals -> reals", given="increasing(f)"), effort=0.01)
    assert result.verdict == "checked"
    assert "linear, hinge" in result.reason


def test_contradictory_properties_are_not_checked():
    claim = Claim("f(0) <= 0", "f: reals -> reals", given=["strongly_convex(f, 1)", "concave(f)"])
    assert search(claim, effort=0.01).verdict == "undecided"


@pytest.mark.parametrize(("formula", "cause"), [(3, "formula in quotes"), ("f(x, y) = x", "one argument")])
def test_a_malformed_function_is_refused(formula, cause):
    with pytest.raises(InputError, match=f"witness: f: .*{cause}"):
        Claim(MIDPOINT, ON_REALS, witness={"f": formula, "a": "0", "b": "0"})
