from fractions import Fraction
from pathlib import Path

import pytest

from lemmata import Claim, evaluate, load_claims
from lemmata.checks.benchmarks.prover import CLAIMS
from lemmata.checks.runner.verdict import check_claim

FILES = [CLAIMS, *sorted((Path(__file__).parents[2] / "cases").glob("*.toml"))]
# Those about random variables are in test_laws.py.
CASES = [claim for path in FILES for claim in load_claims(path) if not claim.meaning.random_variables]
KL = "p*log(p/q) + (1-p)*log((1-p)/(1-q))"
PROBLEMS = {"over": "learning problems"}
DELTA = "delta in (0, 1]"
HEDGE = ["w[1, i] = 1", "w[t+1, i] = w[t, i]*exp(-eta*l[t, i])", "p[t, i] = w[t, i]/sum(w[t])"]
REGRET = "sum(sum(p[t]*l[t]) for t in 1..T) - min(sum(l[t] for t in 1..T))"


@pytest.fixture(autouse=True)
def _without_the_prover(monkeypatch):
    monkeypatch.setattr("lemmata.checks.runner.verdict.Proofs", lambda *args: None)


def _variant(claim, **changes):
    table = claim.to_dict() | changes
    return Claim(for_=table.pop("for", ()), **table)


def assert_refuted(claim):
    """The witness, read back from its text, meets the side conditions and breaks the relation."""
    result = check_claim(claim)
    assert result.verdict == "refuted", result.reason
    at = dict(result.witness)
    problem = at.pop("problem", None)
    at |= dict(let.split(" = ", 1) for let in claim.let)
    event = " and ".join([*claim.given, f"not all({claim.holds})"])
    assert float(evaluate(f"{'prob' if problem else 'indicator'}({event})", at=at, problem=problem, digits=3)) > 0
    return result


@pytest.mark.parametrize("claim", [case for case in CASES if case.expect == "refuted"], ids=lambda claim: claim.name)
def test_false_cases_are_refuted_without_their_witness(claim):
    assert_refuted(_variant(claim, witness=None))


@pytest.mark.parametrize("claim", [case for case in CASES if case.expect != "refuted"], ids=lambda claim: claim.name)
def test_the_other_cases(claim):
    assert check_claim(_variant(claim, effort=0.2)).verdict == claim.expect.replace("proved", "checked")


@pytest.mark.parametrize(
    "claim",
    [
        Claim(f"{KL} >= (2 + 1e-30)*(p - q)^2", "p, q in (0, 1)"),
        Claim("1 - p + p*exp(t) <= exp(p*t + t^2/8.00000001)", ["p in [0, 1]", "t in reals"]),
        Claim("x*log(x) >= -0.36787944117144232159552377016", "x > 0"),
        Claim("log(log(log(n))) <= 7", "n >= 100"),
        Claim("exp(-(x - 0.123456)^2*1e12) <= 1/2", "x in [0, 1]"),
        Claim("(x^2 - 2)^2 > 0", "x > 0"),
        Claim("sin(x) < 1", "x in (0, 3)"),
        Claim("x + y <= 1.41421", "x, y in reals", given="x^2 + y^2 == 1"),
        Claim("a + b + c >= 3.0001", "a, b, c > 0", given="a*b*c == 1"),
        Claim("sum(1/i for i in 1..n) <= 6", "n in [1, inf) integer"),
        Claim("entropy(p) <= 6", "p in simplex"),
        Claim("log(sum(p*exp(x))) <= 0.49*max(abs(x))^2", ["p in simplex(K)", "x in reals^K"], given="sum(p*x) == 0"),
        Claim(f"{REGRET} <= log(K)/eta + eta*T/16", ["l in [0, 1]^(T, K)", "eta > 0"], let=HEDGE),
        Claim("x > 0 or x < 0", "x in reals"),
        Claim("x <= 1", ["inf in [0, 1]", "x > 0"]),
        Claim("n >= 2", "n in [1, 10] integer", let="floor(x) = max(x, 2)"),
        Claim("log(x) < x/exp(1) + E - E", ["x > 0", "E in [0, 1]"]),
        Claim("prob(gap > log(1/delta)/n) <= delta", DELTA, given="n >= 50", **PROBLEMS),
        Claim("error <= 1.99*risk", **PROBLEMS),
        Claim("prob(gap <= (log(size)/2 + log(1/delta))/n) >= 1 - delta", DELTA, **PROBLEMS),
        Claim("prob(error - train_error > eps) <= size*exp(-2.5*n*eps^2)", "eps > 0", **PROBLEMS),
        Claim("prob(gap > (info + 1)/(1.3*n*delta)) <= delta", DELTA, **PROBLEMS),
        Claim(
            "prob(test_mean(loss[drawn]) - train_mean(loss[drawn]) > sqrt(log(2*sqrt(n)/delta)/(2*n))) <= delta",
            [DELTA, "loss in [0, 1]^(size, inputs, labels)"],
            **PROBLEMS,
        ),
    ],
    ids=lambda claim: claim.holds[:50],
)
def test_faults_that_hide(claim):
    assert_refuted(claim)


@pytest.mark.parametrize(
    ("holds", "point"),
    [
        ("1/(3*x - 7/5)^2 >= 0", "7/15"),
        ("1/(x^2 - 2) >= 100", "sqrt(2)"),
        ("tan(x)^2 >= 0", "pi/2"),
        ("log(x^2 - 0.74*x + 0.1369) <= 10", "37/100"),
        ("1/(cos(x) - x)^2 >= 0", "root(cos(x) - x, x, 0, 1)"),
    ],
)
def test_a_pole_is_an_error_and_is_named(holds, point):
    result = check_claim(Claim(holds, "x in [0, 2]"))
    assert result.verdict == "error"
    assert evaluate(result.witness["x"]).value == evaluate(point).value
    assert check_claim(Claim(holds, "x in [0, 2]", witness=result.witness, effort=0.3)).witness


@pytest.mark.parametrize(
    ("ranges", "given"), [("x in [2, 1]", ()), ("x, y in reals", ["x > y", "y > x"]), ("x in [0, 1]", "exp(x) > 3")]
)
def test_an_empty_domain_is_an_error(ranges, given):
    result = check_claim(Claim("x > 0", ranges, given=given, effort=0.1))
    assert (result.verdict, "empty" in result.reason) == ("error", True)


@pytest.mark.parametrize(
    "claim",
    [
        Claim("x > 0", "x > 0", given="x == cos(x)", effort=0.1),
        Claim("sqrt(3 + 2*sqrt(2)) == 1 + sqrt(2)"),
        Claim("prob(gap > 0) <= 1 + delta", DELTA, effort=0.1, **PROBLEMS),
    ],
    ids=["no instance", "no precision", "trivial bound"],
)
def test_undecided_rather_than_checked(claim):
    assert check_claim(claim).verdict == "undecided"


@pytest.mark.parametrize("holds", ["erf(x) < 1", "1 + exp(-exp(x)) > 1", "sin(x)^2 + cos(x)^2 == 1"])
def test_what_floats_get_wrong_is_no_alarm(holds):
    assert check_claim(Claim(holds, "x in reals", effort=0.3)).verdict == "checked"


def test_witnesses_are_simple():
    assert assert_refuted(Claim("p*(1 - p) <= 0.2499", "p in (0, 1)")).witness == {"p": "1/2"}
    assert assert_refuted(Claim("log(x) < x/E", "x > 0")).witness == {"x": "E"}


def test_a_given_witness_is_checked_and_not_believed():
    assert check_claim(Claim("x^2 <= 2", "x > 0", witness={"x": "sqrt(7)"})).witness == {"x": "sqrt(7)"}
    outside = Claim("x^2 <= 2", "x in [0, 1]", witness={"x": 3}, expect="refuted", effort=0.1)
    assert check_claim(outside).reason.startswith("the witness given is no counterexample")
    not_a_law = Claim("max(p) <= 1", "p in simplex", witness={"p": [2, 1]}, effort=0.1)
    assert check_claim(not_a_law).verdict == "checked"


def test_instances_are_distinct():
    assert check_claim(Claim("n^2 >= n", "n in 0..4", effort=0.1)).instances == 5


def test_a_checked_bound_has_a_false_twin_or_says_that_it_is_loose():
    sharp = Claim("prob(gap > log(size/delta)/n) <= delta", DELTA, effort=0.3, **PROBLEMS)
    twin = check_claim(sharp).twin
    assert Fraction(twin["tightened_by"]) <= Fraction(1, 10)
    assert check_claim(_variant(sharp, holds=twin["holds"], witness=twin["witness"])).witness == twin["witness"]
    assert "too loose to test" in check_claim(Claim("sin(x) <= 100", "x > 0", effort=0.1)).reason


def test_a_chain_names_its_failing_step_and_judges_its_conclusion():
    result = check_claim(Claim("x <= x + 1 < x + 1/2 <= x + 2", "x in [0, 1]", effort=0.1))
    assert [step.verdict for step in result.steps] == ["checked", "refuted", "checked"]
    assert (result.verdict, result.conclusion.verdict) == ("refuted", "checked")
    assert result.reason.startswith("step 2") and result.conclusion.statement.startswith("x < x + 2")


def test_a_search_repeats_whatever_ran_before():
    claim = Claim("log(1 + x) <= x*E/pi + x", "x >= 0", effort=0.1)
    first = check_claim(claim).to_dict()
    evaluate("E + pi", digits=2_000)
    assert check_claim(claim).to_dict() | {"seconds": 0} == first | {"seconds": 0}
