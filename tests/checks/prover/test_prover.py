from importlib.util import find_spec
from pathlib import Path

import pytest

from lemmata import Claim, load_claims
from lemmata.checks.benchmarks import _prover_analysis, _prover_means
from lemmata.checks.benchmarks import prover as benchmark
from lemmata.checks.kernel.certificate import verified
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.prover.engine import _methods
from lemmata.checks.prover.proving import Prover
from lemmata.checks.runner.verdict import check_claim
from lemmata.numerics.effort import deep_recursion
from lemmata.theorems.library import library

CASES = Path(__file__).parents[2] / "cases"
OWN = [claim for path in (benchmark.CLAIMS, *sorted(CASES.glob("*.toml"))) for claim in load_claims(path)]
LITERATURE = [claim for path in sorted((CASES / "literature").glob("*.toml")) for claim in load_claims(path)]
TRUE = [claim for claim in (*OWN, *LITERATURE[::4]) if claim.expect == "proved" and not claim.over]
TRUE = [claim for claim in TRUE if not claim.meaning.random_variables]  # test_means.py has these.
LAWS = "p, q in simplex"
# A true claim for each method, and the same with a slip planted in it.
BY_METHOD = [
    ("normal form", "log(x*y) == log(x) + log(y){}", "x, y > 0", " + 1e-30"),
    ("case splits", "abs(x + y) <= abs(x) + abs(y){}", "x, y in reals", " - 1e-30"),
    ("factorising", "sqrt(x + y) <= sqrt(x) + sqrt(y){}", "x, y >= 0", " - 1e-30"),
    ("signs of derivatives", "sin(x) >= x - x^3/(6{})", "x >= 0", " + 1e-30"),
    ("monotonicity and convexity", "x*y <= x*log(x) - x + exp(y){}", ["x > 0", "y in reals"], " - 1e-30"),
    ("substitution", "lambertw(x) <= log(1 + x){}", "x >= 0", " - 1e-30"),
    ("periodicity", "sin(x) + cos(x) <= sqrt(2){}", "x in reals", " - 1e-30"),
    ("chords", "sum(p*x)*sum(p/x) <= 25/16{}", ["p in simplex(K)", "x in [1, 4]^K"], " - 1e-30"),
    ("identities", "atan(x) + atan(1/x) == pi/2{}", "x > 0", " + 1e-30"),
    ("integers and induction", "2^n >= n^2{}", "n >= 4 integer", " + 1e-30"),
    ("integers and induction", "floor(x) + floor(y) <= floor(x + y){}", "x, y in reals", " - 1"),
    ("steps of 1", "factorial(n) <= E*sqrt(n)*(n/E)^n{}", "n >= 1 integer", " - 1e-30"),
    (
        "linearity of sums",
        "sum(p*(x - sum(p*x))^2) == sum(p*x^2) - sum(p*x)^2{}",
        ["p in simplex(K)", "x in reals^K"],
        " + 1e-30",
    ),
    ("term by term", "entropy(p) <= log(K){}", "p in simplex(K)", " - 1e-30"),
    ("single terms of sums", "max(p) >= 1/K{}", "p in simplex(K)", " + 1e-30"),
    ("induction on a sum", "sum(1/(i*(i + 1)) for i in 1..n) == 1 - 1/(n + 1){}", "n >= 1 integer", " + 1e-30"),
    ("reduction to two points", "tv(p, q)^2 <= 1 - exp(-kl(p, q)){}", LAWS, " - 1e-30"),
    ("infima", "infimum(a*t + 1/t, t, 0, inf) == 2*sqrt(a){}", "a > 0", " + 1e-30"),
    ("least values", "min(infimum(abs(t - a), t, 0, 1), 1) == clip(a - 1, 0, 1){}", "a > 0", " + 1e-30"),
    (
        "listed entries",
        "sum(cases(i <= 2, a*i, cases(i == 3, 0, 1)) for i in 1..K) == 3*a + K - 3{}",
        ["K >= 3 integer", "a > 0"],
        " + 1e-30",
    ),
    ("sums of sums", "sum(3*a*P) == 3*a{}", ["P in simplex(A, B)", "a > 0"], " + 1e-30"),
    ("single terms of sums", "max(p) + (K - 1)*min(p) <= 1{}", "p in simplex(K)", " - 1e-30"),
]


def proof_of(claim, work=5e6):
    with deep_recursion():
        prover = Prover(claim.meaning)
        places = list(range(len(claim.meaning.steps)))
        return (
            prover.certificate(places, claim.name)[1] if all(prover.attempt(place, work) for place in places) else None
        ), prover


@pytest.mark.parametrize("claim", TRUE, ids=lambda claim: claim.name)
def test_true_cases_are_proved(claim):
    proof, _ = proof_of(claim)
    assert proof and proof.obligations.statement.wording.line == claim.statement


@pytest.mark.parametrize(("method", "text", "ranges", "slip"), BY_METHOD, ids=[row[1][:30] for row in BY_METHOD])
def test_each_method_proves_its_kind_and_not_a_slip(method, text, ranges, slip):
    proof, prover = proof_of(Claim(text.format(""), ranges))
    assert proof and method in prover.search.tried
    assert proof_of(Claim(text.format(slip), ranges), work=3e5)[0] is None


@pytest.mark.parametrize("for_means", [False, True])
def test_methods_are_asked_in_one_order(for_means):
    assert len({method.RANK for method in _methods(for_means)}) == len(_methods(for_means)) > 10


def test_a_fixed_size_is_proved_as_any_size_or_as_itself():
    assert check_claim(Claim("kl(p, q) >= hellinger2(p, q)", "p, q in simplex(5)")).certificate["any_size"]
    certificate = check_claim(Claim("sum(p^2) >= 1/3", "p in simplex(3)")).certificate
    assert not certificate["any_size"]
    with pytest.raises(Rejected):
        verified(certificate | {"any_size": True}, library())


def test_a_long_formula_is_read_as_finite_only_if_it_is():
    text = "kl(p, w/sum(w)) >= 0"
    certificate = check_claim(Claim(text, ["p in simplex(K)", "w in (0, inf)^K"])).certificate
    assert certificate["all_finite"]
    with pytest.raises(Rejected):
        verified(certificate | {"all_finite": False}, library())
    with deep_recursion():
        assert not Prover(Claim(text, ["p in simplex(K)", "w in [0, inf)^K"], given="sum(w) > 0").meaning).all_finite


def test_a_divergence_under_a_root_is_bounded_by_lemmas():
    keys = {"for_": ["p, q in (0, 1)", "c >= 0"], "given": "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) <= c"}
    proof, prover = proof_of(Claim("q <= p + sqrt(2*p*c) + 2*c", **keys))
    assert proof and "standard bounds" in prover.search.tried
    assert not proof_of(Claim("q <= p + sqrt(1.999999*p*c) + 2*c", **keys), work=3e5)[0]


def test_a_recurrence_is_proved_by_induction():
    keys = {"let": ["x[1] = 1", "x[t+1] = x[t]/2 + 1"]}
    assert proof_of(Claim("x[n] < 2", "n >= 1 integer", **keys))[0]
    assert not proof_of(Claim("x[n] < 2 - 1e-30", "n >= 1 integer", **keys), work=3e5)[0]


def test_a_polynomial_approximation_is_proved_by_subdivision():
    text = "abs(exp(x) - (1 + x + x^2/2 + x^3/6 + x^4/24 + x^5/120)) <= {}"
    assert "subdivide" in {step.rule for step in proof_of(Claim(text.format("1.616e-3"), "x in [-1, 1]"))[0].steps}
    assert not proof_of(Claim(text.format("1.615e-3"), "x in [-1, 1]"), work=3e5)[0]


def test_a_domain_of_one_point_is_found():
    assert proof_of(Claim("exp(x) >= 4", "x > 0", given="x^2 == 2"))[0]
    assert not proof_of(Claim("exp(x) >= 4", "x > 2", given="x^2 == 2"), work=3e5)[0]


def test_without_a_proof_the_result_says_what_resisted():
    result = check_claim(Claim("augustin_information(2, [[1, 0]]) <= x", "x > 0", effort=0.05))
    assert (result.verdict, result.no_proof) == ("checked", "no rule covers _augustin")
    hard = "cases(x <= 1, 1, lgamma(x + 1/3) + lgamma(x*5/3) - 2*lgamma(x*4/3 + 1/6)) >= 0"
    result = check_claim(Claim(hard, "x > 0", effort=0.05))
    assert result.verdict == "checked" and "where x > 1" in result.no_proof and "case splits" in result.no_proof


def test_a_chain_is_proved_whole_or_shows_its_proved_steps():
    whole = check_claim(Claim("x/(1 + x) <= log(1 + x) <= x", "x > -1"))
    assert [part.verdict for part in (whole, *whole.steps)] == ["proved"] * 3
    assert (
        whole.certificate["statement"] == whole.statement
        and whole.steps[1].certificate["claim"]["holds"] == "log(1 + x) <= x"
    )
    broken = check_claim(Claim("log(1 + x) <= x^2 <= x + x^2", "x > 0"))
    assert [part.verdict for part in (broken, *broken.steps, broken.conclusion)] == [
        "refuted",
        "refuted",
        "proved",
        "proved",
    ]


def test_the_benchmark_tallies_each_tool():
    claims = [Claim("x^2 >= 2*x - 1", "x in reals", expect="proved"), Claim("x^2 >= x", "x > 0", expect="refuted")]
    figures = benchmark.run(claims, timeout=60)
    assert all((figures[tool]["proved"], figures[tool]["refuted"]) == (1, 1) for tool in ("lemmata", "sympy", "z3"))
    assert figures["agrees_with_peer"] and len(benchmark.lines(figures)) == 5


def test_the_benchmark_times_a_proof_about_a_mean_beside_its_peer():
    row = _prover_means.timed("markov", timeout=60)
    assert row["verdict"] == "proved" and row["sympy_verdict"] != "refuted"
    assert _prover_means.line(row).startswith("markov     proved in ")


@pytest.mark.parametrize(("name", "peer"), [("arctangent", "SymPy"), ("descent", "PEPit")])
def test_the_benchmark_times_an_integral_and_a_function_beside_their_peers(name, peer):
    row = _prover_analysis.timed(name, timeout=60)
    assert (row["verdict"], row["peer"]) == ("proved", peer)
    if peer == "PEPit" and not find_spec("PEPit"):
        assert _prover_analysis.line(row).endswith("PEPit is not installed")
    else:
        assert row["peer_agrees"] and f"{peer} agrees in " in _prover_analysis.line(row)
