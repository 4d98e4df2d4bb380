"""The rule `cite`, and certificates that carry lemmas."""

import copy
import json
from functools import cache
from pathlib import Path

import pytest

from lemmata import Claim
from lemmata.checks.kernel import certificate, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.obligations import Obligations
from lemmata.checks.kernel.rules import Step, premises
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.prover.engine import ProofSearch
from lemmata.checks.prover.lemma_values import Offer, given_values
from lemmata.checks.runner.requests import Lent
from lemmata.checks.runner.verdict import check_claim
from lemmata.numerics.effort import METER
from lemmata.theorems.hints import citation, cited_values
from lemmata.theorems.library import library

LOG = Claim("log(1 + x) <= x", "x > -1", name="log")
ONE = Claim("x/y <= 1", "x, y in reals", given=["y != 0", "x/y <= 1"])
COUNT = Claim("k^2 >= k", "k in integers")
SQUARES = Claim("sum(exp(x)) > 0", "x in reals^n")
MARKOV = Claim("P(X >= t) <= E(X)/t", ["random X >= 0", "t > 0"], name="markov")
PRODUCT = Claim("E(X*Y) == E(X)*E(Y)", "random X, Y in [-9, 9]", given="independent(X, Y)")
TOWER = Claim("E(E(X | G)) == E(X)", "random X, G in reals")
ALIKE = Claim("E(X[n]) == E(X[1])", "random X in [-9, 9]^n", given="iid(X)")
APART = Claim("E(X[1]*X[2]) == E(X[1])*E(X[2])", "random X in [-9, 9]^n", given=["n >= 2", "independent(X)"])
BESIDE = Claim("E(X*Y | G) == E(X | G)*E(Y | G)", "random X, Y, G in [-9, 9]", given="independent(X, Y | G)")
SCALARS, ROWS = "random A, B, C in [0, 1]", ["random Z in [0, 1]^m", "random W in [0, 1]", "m in [3, inf) integer"]


def is_allowed(lemma, values, ranges, given=()):
    """Whether the rule applies there, and what it asks for can be shown. The lemma itself is not checked."""
    claim = Claim("0 == 1", ranges, given=given)
    table = {"holds": lemma.holds, "for": list(lemma.for_), "given": list(lemma.given)}
    cited = certificate.unchecked_lemma({"claim": table, "statement": lemma.statement}, library())
    read = Obligations(claim.meaning)
    offer = Offer({}, cited_values(citation(f"lemma with {values}"), claim.meaning), True)
    arguments = {"lemma": cited, "link": 0, "at": given_values(offer, cited.obligations, read)}
    try:
        side = premises(Step(read.all_goals()[-1], "cite", arguments)).side
    except Rejected:
        return False
    search = ProofSearch()
    with METER.trying(400_000):
        return all(any(search.solve(goal, allowance) for allowance in range(3)) for goal in side)
    return False


USES = {
    "a term": (LOG, "x = a^2", "a in reals"),
    "an outcome": (LOG, "x = A", SCALARS),
    "an array": (SQUARES, "x = log(y)", "y in (0, inf)^m"),
    "an integer": (COUNT, "k = 2*j", "j in integers"),
    "a random term": (MARKOV, "X = A^2, t = E(B) + 1", SCALARS),
    "functions": (PRODUCT, "X = A*B, Y = C^2", SCALARS, "independent(A, B, C)"),
    "two rows": (PRODUCT, "X = Z[1]^2, Y = Z[2]*Z[3]", ROWS, "iid(Z)"),
    "one function of the rows": (ALIKE, "X = Z^2", ROWS, "iid(Z)"),
    "a function for each row": (APART, "X = [Z[i]/i for i in 1..m]", ROWS, "iid(Z)"),
    "functions of the bar": (BESIDE, "X = A*C, Y = B*C, G = C", SCALARS, "independent(A, B | C)"),
    "an entry after a bar": (TOWER, "X = W, G = Z[1]", ROWS),
}
MISUSES = {
    "outside its range": (LOG, "x = a", "a in reals"),
    "an undefined value": (LOG, "x = sqrt(a)", "a in reals"),
    "a hypothesis that cancels": (ONE, "x = a, y = a", "a in reals"),
    "an undefined entry": (SQUARES, "x = log(y)", "y in reals^m"),
    "a real for an integer": (COUNT, "k = a", "a in reals"),
    "a random value": (MARKOV, "X = A, t = A + 1", SCALARS),
    "a conditional mean": (MARKOV, "X = A, t = E(B | C) + 1", SCALARS),
    "a sign that is not sure": (MARKOV, "X = A - 1/2, t = 1", SCALARS),
    "a mean that may be infinite": (MARKOV, "X = U^2, t = 1", "random U in reals"),
    "no independence": (PRODUCT, "X = A, Y = B", SCALARS),
    "one variable twice": (PRODUCT, "X = A, Y = A", SCALARS, "independent(A, B)"),
    "a shared variable": (PRODUCT, "X = A*C, Y = B*C", SCALARS, "independent(A, B, C)"),
    "a variable beside": (PRODUCT, "X = A*C, Y = B", SCALARS, "independent(A, B)"),
    "pairs only": (PRODUCT, "X = A*B, Y = C", SCALARS, ["independent(A, C)", "independent(B, C)"]),
    "a bar dropped": (PRODUCT, "X = A, Y = B", SCALARS, "independent(A, B | C)"),
    "a bar added": (BESIDE, "X = A, Y = B, G = C", SCALARS, "independent(A, B)"),
    "rows that may be one": (PRODUCT, "X = Z[3], Y = Z[m]", ROWS, "iid(Z)"),
    "two functions of the rows": (ALIKE, "X = [Z[i]/i for i in 1..m]", ROWS, "iid(Z)"),
    "rows of several laws": (ALIKE, "X = Z", ROWS, "independent(Z)"),
    "a shared row": (APART, "X = Z*Z[1]", ROWS, "iid(Z)"),
    "a shared factor": (APART, "X = Z*W", ROWS, "iid(Z)"),
    "rows past the hypothesis": (APART, "X = Z", ROWS, "iid(Z[1..m - 1])"),
    "a term after a bar": (TOWER, "X = A, G = B^2", SCALARS),
}


@pytest.mark.parametrize("name", USES)
def test_a_lemma_applies_at(name):
    assert is_allowed(*USES[name])


@pytest.mark.parametrize("name", MISUSES)
def test_a_lemma_does_not_apply_with(name):
    assert not is_allowed(*MISUSES[name])


def test_a_fact_about_one_outcome_meets_no_random_hypothesis():
    cited = certificate.unchecked_lemma(proof_by(MARKOV)["lemmas"][0], library())
    target = Obligations(Claim("0 == 1", ["random X in [-1, 1]", "t > 0"]).meaning).all_goals()[-1]
    x = terms.variable(terms.RANDOM + "X")
    at_this_outcome = target._replace(context=target.context.assume(x, sg.NONNEGATIVE))
    side = premises(Step(at_this_outcome, "cite", {"lemma": cited, "link": 0, "at": {}})).side
    assert any(goal.term is x and not goal.is_evident for goal in side)


@cache
def _proof_by(lemma):
    claims = {
        LOG: Claim("log(1 + a^2) <= 2*a^2", "a in reals", using=LOG),
        MARKOV: Claim("P(Y^2 >= s) <= E(Y^2)/s", ["random Y in reals", "s > 0"], using=MARKOV),
    }
    return json.dumps(check_claim(claims[lemma]).certificate)


def proof_by(lemma):
    return json.loads(_proof_by(lemma))


def citing_step(document):
    return next(step for step in document["steps"] if step["rule"] == "cite")


def assert_rejected(document, cause):
    with pytest.raises(Rejected, match=cause):
        certificate.verified(document, library())


@pytest.mark.parametrize("lemma", [LOG, MARKOV], ids=["numbers", "means"])
def test_a_certificate_carries_its_lemma(lemma):
    (cited,) = certificate.verified(proof_by(lemma), library()).lemmas
    assert cited.certificate["statement"] == lemma.statement


def test_an_absent_lemma_is_rejected():
    assert_rejected(proof_by(LOG) | {"lemmas": []}, "no lemma before it")


def test_a_false_lemma_is_rejected():
    document, false = proof_by(LOG), Claim("log(1 + x) <= x/2", "x > -1")
    document["lemmas"][0]["claim"]["holds"] = false.holds
    document["lemmas"][0]["statement"] = citing_step(document)["lemma"] = false.statement
    assert_rejected(document, "lemma 1: the steps do not prove")


def test_a_lemma_without_its_steps_is_rejected():
    document = proof_by(LOG)
    document["lemmas"][0]["steps"] = []
    assert_rejected(document, "lemma 1: the steps do not prove")


def test_a_proof_that_cites_itself_is_rejected():
    document = proof_by(LOG)
    citing_step(document).update(lemma=document["statement"], at=[])
    itself = copy.deepcopy(document)
    assert_rejected(document | {"lemmas": [itself]}, "lemma 1: no lemma before it")
    assert_rejected(document | {"lemmas": [itself | {"lemmas": [itself]}, itself]}, "lemma 1: no lemma before it")


def test_a_lemma_cited_outside_its_range_is_rejected():
    document = proof_by(LOG)
    document["lemmas"] = [check_claim(Claim(LOG.holds, "x >= 1")).certificate]
    citing_step(document)["lemma"] = document["lemmas"][0]["statement"]
    assert_rejected(document, r"\(cite\): it rests on something not shown")


def test_a_lemma_cited_at_a_random_value_is_rejected():
    document = proof_by(MARKOV)
    names = {row[2][0]: place for place, row in enumerate(document["terms"]) if row[0] == "real"}
    step = citing_step(document)
    step["at"] = [[x, names["~Y"] if x == names["t"] else value] for x, value in step["at"]]
    assert_rejected(document, "a fixed variable has a random value")


@pytest.mark.parametrize("change", [{"link": 1}, {"link": -1}, {"link": "0"}, {"lemma": 0}, {"at": [[0]]}])
def test_a_malformed_citation_is_rejected(change):
    document = proof_by(LOG)
    citing_step(document).update(change)
    assert_rejected(document, "no such link|malformed")


@pytest.mark.parametrize("lemmas", [None, "log", [None], [{}], {"log": 1}])
def test_malformed_lemmas_are_rejected(lemmas):
    assert_rejected(proof_by(LOG) | {"lemmas": lemmas}, "lemma")


def test_a_proof_trusts_z3_if_its_lemma_does():
    circle = json.loads((Path(__file__).parents[2] / "cases" / "certificates" / "circle.json").read_text())
    claim = Claim("x + y <= sqrt(2)", "x, y in reals", given="x^2 + y^2 == 1", using="circle")
    document = check_claim(claim, lemmas=[Lent("circle", "proved", circle, True)]).certificate
    assert document["lemmas"][0]["uses_z3"] and all(step["rule"] != "z3" for step in document["steps"])
    assert document["uses_z3"]
    assert_rejected(document | {"uses_z3": False}, "uses_z3")
