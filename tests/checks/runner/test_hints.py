"""`have`, `using` and the steps under `proof`, as a user meets them."""

import json
import pickle
import subprocess
import sys
from functools import cache

import pytest

import lemmata
from lemmata import Claim, InputError
from lemmata.checks.runner.lending import Lending
from lemmata.checks.runner.requests import Lent
from lemmata.checks.runner.run import time_limit
from lemmata.checks.runner.verdict import check_claim

LOG = Claim("log(1 + x) <= x", "x > -1", name="log")
MARKOV = Claim("P(X >= t) <= E(X)/t", ["random X >= 0", "t > 0"], name="markov")
COIN = Claim("E(exp(lam*X)) <= exp(lam^2/2)", ["random X in [-1, 1]", "lam in reals"], given="E(X) == 0", name="coin")
HOEFFDING = "classic.hoeffding-inequality"
# True, and beyond the kernel's facts about zeta.
HARD = "zeta(s)*zeta(s + 2) >= zeta(s + 1)^2"


def checked(*claims):
    lending = Lending(claims, lambda claim, lemmas: check_claim(claim, lemmas=lemmas))
    return [lending.result(claim) for claim in claims]


@cache
def certificate_of(name):
    known = {
        claim.name: claim for claim in (LOG, MARKOV, COIN, *lemmata.catalogue("classic"), *lemmata.catalogue("pac"))
    }
    return check_claim(known[name]).certificate


def citing(text, holds, ranges, **keys):
    lemma = Lent(text, "proved", certificate_of(text.split()[0]), True)
    return check_claim(Claim(holds, ranges, using=text, **keys), lemmas=[lemma])


SAMPLE = ["random Z in [-1, 1]^m", "s in (0, 1)"]
CITATIONS = {
    "one link of an argument": ("log", "log(1 + a^2*b) <= a^2*b + b", ["a in reals", "b > 0"], {}),
    "with a weight": ("log", "b*log(a) <= b*a", "a, b > 0", {}),
    "inside a mean": ("log", "E(log(1 + Y^2)) <= 2*E(Y^2)", "random Y in reals", {}),
    "under a sum": ("log", "sum(log(1 + y^2)) <= 2*sum(y^2)", "y in reals^n", {}),
    "in a chain": ("log", "log(1 + a^2) <= a^2 <= 1", "a in [0, 1]", {}),
    "at a random term": ("markov", "P(Y^2 >= s^2) <= E(Y^2)/s^2", ["random Y in reals", "s > 0"], {}),
    "at given values": ("markov with X = Y^2, t = s^2", "P(Y^2 >= s^2) <= E(Y^2)/s^2", ["random Y > 0", "s > 0"], {}),
    "at a function of the rows": (
        HOEFFDING,
        "P(sum(loss(Z[i]) for i in 1..m)/m >= E(loss(Z[1])) + sqrt(log(1/s)/(2*m))) <= s",
        SAMPLE,
        {"given": "iid(Z)", "let": "loss(z) = z^2"},
    ),
    "at each column": (
        HOEFFDING,
        "sum(P(sum(Z[i][j] for i in 1..m)/m - E(Z[1][j]) >= t) for j in 1..K) <= K*exp(-2*m*t^2)",
        ["random Z in [0, 1]^(m, K)", "t > 0"],
        {"given": "iid(Z)"},
    ),
    "over learning problems": (
        "pacman.lemma-4.2",
        "mean(gap) <= c/n",
        "c > 0",
        {"given": "info <= c", "over": "learning problems"},
    ),
}


@pytest.mark.parametrize("name", CITATIONS)
def test_a_lemma_is_found_and_cited(name):
    text, holds, ranges, keys = CITATIONS[name]
    result = citing(text, holds, ranges, **keys)
    assert result.verdict == "proved"
    assert [own["id"] for own in result.certificate["lemmas"]][-1] == text.split()[0]


def test_the_explanation_gives_the_lemma_at_its_values():
    assert "By log: a^2 >= log(1 + a^2)." in citing("log", "log(1 + a^2) <= 2*a^2", "a in reals").explanation


def test_a_lemma_does_not_prove_what_is_false():
    assert citing("markov", "P(Y >= s) <= E(Y)/s", ["random Y in reals", "s > 0"]).verdict == "refuted"


def test_hints_are_proved_in_order_and_leave_the_statement_alone():
    hints = ["E(exp(lam*Y)) <= exp(lam^2/2) for lam > 0", "E(exp(t*Y)) <= exp(t^2/2)", "Y <= 1 <= 1 + t"]
    ranges = ["random Y in [-1, 1]", "t > 0"]
    result = citing("coin", "E(exp(t*Y)) <= exp(t^2)", ranges, given="E(Y) == 0", have=hints)
    assert result.verdict == "proved" and "hint" not in result.reason
    assert result.certificate["claim"].keys() == {"holds", "for", "given"}


def test_a_free_parameter_is_chosen_best():
    rates = Claim("P(X >= t) <= exp(lam^2/2 - lam*t)", ["random X in [-1, 1]", "t, lam > 0"], given="E(X) == 0")
    claim = Claim("P(Y >= s) <= exp(-s^2/2)", ["random Y in [-1, 1]", "s > 0"], given="E(Y) == 0", using=rates)
    assert [own["statement"] for own in check_claim(claim).certificate["lemmas"]] == [rates.statement]


def test_a_hint_about_every_index_serves_a_union_bound():
    deviation = "sum(Z[i][j] for i in 1..m)/m - E(Z[1][j])"
    result = citing(
        HOEFFDING,
        f"P(max({deviation} for j in 1..K) >= t) <= K*exp(-2*m*t^2)",
        ["random Z in [0, 1]^(m, K)", "t > 0"],
        given="iid(Z)",
        have=f"all(P({deviation} >= t) <= exp(-2*m*t^2) for j in 1..K)",
    )
    assert result.verdict == "proved" and "hint" not in result.reason and result.certificate["lemmas"]


def test_a_false_hint_does_not_spoil_a_true_claim():
    result = check_claim(Claim("log(1 + x^2) <= x^2", "x in reals", have=["x^2 <= x"]))
    assert result.verdict == "proved" and "hint 1, x^2 <= x, was not proved" in result.reason


def test_a_false_hint_does_not_prove_a_false_claim():
    assert check_claim(Claim("x^2 <= x + 1", "x in reals", have=["x^2 <= x"])).verdict == "refuted"


def test_a_mean_that_only_a_hint_writes_is_not_taken_to_be_finite():
    result = check_claim(Claim("E(X)^2 <= E(X^2)", "random X in reals", have=["E(X^4) >= 0"]))
    assert result.verdict == "proved" and "writes E(X^4), which was not shown to be finite" in result.reason
    assert "E(X^4)" not in result.taken_as_finite


def test_no_proof_says_which_hints_failed_and_which_are_false():
    result = check_claim(Claim(HARD, "s >= 2", have=["s >= 1", "s <= 3", "log(s - 3) <= s"], effort=0.1))
    assert result.verdict == "checked" and "hint 1" not in result.no_proof
    assert "hint 2, s <= 3, is false (at s = " in result.no_proof
    assert "hint 3, log(s - 3) <= s, is in error" in result.no_proof


def test_a_lemma_that_is_not_proved_gives_nothing():
    false = Claim("log(1 + x) <= x/2", "x > 0", name="false")
    refuted, proved = checked(Claim("log(1 + a) <= a/2", "a > 0", using=false), Claim("a^2 >= 0", "a > 0", using=false))
    assert refuted.verdict == "refuted" and refuted.using == proved.using == {"false": "refuted"}
    assert "the lemma false gives nothing, as its verdict is refuted" in proved.reason


def test_lemmas_of_lemmas_travel_once_and_in_order():
    first = Claim("log(a) <= a", "a > 0", name="first", using="log")
    second = Claim("sum(log(1 + y^2)) <= sum(y^2)", "y in reals^n", name="second", using="log")
    both = Claim("log(b) <= b and sum(log(1 + z^2)) <= sum(z^2)", ["b > 0", "z in reals^k"], using=[first, second])
    result = checked(both, LOG)[0]
    assert [own["id"] for own in result.certificate["lemmas"]] == ["log", "first", "second"]
    assert lemmata.verify(result.certificate)[0].verdict == "proved"


def test_a_cycle_of_using_is_an_error():
    a, b, c = [Claim("x^2 >= 0", "x > 0", name=name, using=other) for name, other in ("ab", "ba", "ca")]
    results = checked(a, b, c, Claim("1 > 0", name="d", using="d"))
    assert [result.verdict for result in results] == ["error", "error", "proved", "error"]
    assert "circular (a → b → a)" in results[0].reason


def test_steps_under_proof_are_lent_unless_they_lead_back():
    lent = {}

    def record(claim, lemmas):
        lent[claim.name] = [lemma.text for lemma in lemmas]
        return check_claim(claim, lemmas=lemmas)

    claims = [Claim("1 > 0", name=name, proof=steps) for name, steps in (("a", ["b", "c"]), ("b", ["a"]), ("c", []))]
    lending = Lending(claims, record)
    assert [lending.result(claim).verdict for claim in claims] == ["proved"] * 3
    assert lent == {"a": ["c"], "b": [], "c": []}


@pytest.mark.parametrize(
    ("text", "cause"),
    [("classic.markof", "did you mean 'classic.markov'"), ("classic.markov with Z = x", "Z is not a variable of")],
)
def test_an_unknown_name_is_an_error(text, cause):
    result = check_claim(Claim("x > 0", "x > 1", using=text))
    assert result.verdict == "error" and cause in result.reason


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"have": "y > 0"}, "have: in 'y > 0'"),
        ({"have": "x + 1"}, "have: in 'x \\+ 1'"),
        ({"have": ""}, "have: the formula is empty"),
        ({"have": "x > 0 for x > 1"}, "x is given two ranges"),
        ({"have": "U > 0 for random U > 1"}, "a fixed number"),
        ({"using": 3}, "names of claims"),
        ({"using": "log with x = y"}, "using: log: the value of x"),
        ({"using": "log with x = 1, x = 2"}, "once for each name"),
    ],
)
def test_bad_hints_are_refused_at_once(keys, cause):
    with pytest.raises(InputError, match=cause):
        Claim("x > 0", "x > 1", **keys)


def test_a_file_keeps_hints_and_one_claim_of_it_finds_its_lemma(tmp_path):
    claim = Claim("log(1 + a^2) <= 2*a^2", "a in reals", name="twice", have=["a^2 >= 0"], using=[LOG])
    lemmata.save_claims([claim, LOG], tmp_path / "claims.toml")
    loaded = lemmata.load_claims(tmp_path / "claims.toml")[0]
    assert loaded.to_dict() == claim.to_dict() == pickle.loads(pickle.dumps(claim)).to_dict()
    (result,) = lemmata.check(f"{tmp_path / 'claims.toml'}:3", timeout=60)
    assert result.using == {"log": "proved"} and "citing log" in result.reason


def test_the_command_takes_hints_and_lemmas():
    arguments = ["P(Y^2 >= 4) <= E(Y^2)/4", "--for", "random Y in reals", "--timeout", "60", "--json"]
    hints = ["--have", "Y^2 >= 0", "--using", "classic.markov"]
    done = subprocess.run([sys.executable, "-m", "lemmata", "prove", *arguments, *hints], capture_output=True)
    (result,) = json.loads(done.stdout)["results"]
    assert done.returncode == 0 and "citing classic.markov" in result["reason"]


def test_only_a_long_proof_in_steps_gets_more_time():
    def limit(**keys):
        return time_limit(Claim("x > 0", "x > 1", **keys), 10)

    steps = {"have": "x > 1/2", "expect": "proved"}
    assert [limit(**steps, effort=effort) for effort in (0.1, 2, 100)] == [10, 20, 40]
    assert limit(effort=2, expect="proved") == limit(effort=2, have="x > 1/2") == 10
