"""The PACMAN catalogue: nothing is missing, the witnesses have the values quoted, and a planted error is found."""

import re
from decimal import Decimal
from fractions import Fraction
from graphlib import TopologicalSorter

import pytest

from lemmata import Claim, InputError, Problem, evaluate
from lemmata.checks.runner.verdict import check_claim
from lemmata.numerics.core.writing import Writer
from lemmata.numerics.formulas.parse import parse_formula
from lemmata.numerics.formulas.printing import to_text
from lemmata.theorems.pacman import contents

CLAIMS = {claim.name: claim for claim in contents.claims()}

NUMBERS = {
    "pacman.def": "1.1 1.2 1.3 1.4 1.5 1.6 1.7 1.8",
    "pacman.thm": "2.1 2.2 2.3 4.1 4.2 4.3 A.1",
    "pacman.lemma": "3.1 4.1 4.2 A.1",
    "pacman.cor": "4.1 4.2",
    "pacman.ex": "4.1 4.2 4.3",
    "pacman.remark": "4.1 A.1",
    "pacman.eq": "3.3 3.6 3.8 3.12 4.1 4.2 4.3 4.4 4.6 4.11 4.13 4.14 4.15 4.20 4.37 4.38 4.39 4.40 4.41 A.32 A.33",
    "pacman.text": "2.3-phi 4.1-uniform 4.1-tighter 5-rate",
    "pacman.app": "A.2-jensen A.3 A.4",
    "pacman.footnote": "5",
    "pacman.table": "A.1",
    "pacman.fig": "1",
    "extra.g": "closed-form sandwich",
    "extra.thm": "4.1-sharp 4.2-sharp",
    "extra.cor": "4.2-sharp",
}
IDS = [f"{kind}-{number}" for kind, numbers in NUMBERS.items() for number in numbers.split()]

# The ids that are themselves false, and those with a false reading or side remark.
FALSE = "thm-2.2 eq-3.12 text-4.1-uniform cor-4.2 text-4.1-tighter eq-4.11 eq-4.13 eq-4.14 eq-4.15 footnote-5 eq-4.38"
PARTLY_FALSE = "def-1.2 def-1.5 def-1.7 ex-4.2 eq-4.40 eq-4.41"


def ids(text):
    return {f"pacman.{name}" for name in text.split()}


def owner(name):
    (found,) = [id_ for id_ in IDS if name == id_ or name.startswith(f"{id_}-")]
    return found


def written_out(claim, formula):
    return to_text(Writer(claim.meaning.scope)(claim.meaning.read(parse_formula(formula))))


def at_witness(name, formula):
    """The value of a formula at a claim's witness, with that claim's own definitions."""
    claim = CLAIMS[name]
    point = dict(claim.witness)
    problem = point.pop("problem", None)
    text = written_out(claim, formula)
    return evaluate(text, at=point, problem=problem, digits=15)


def test_every_statement_is_there_and_nothing_else():
    assert len(CLAIMS) == len(contents.claims())
    assert set(IDS) <= CLAIMS.keys()
    for name, claim in CLAIMS.items():
        assert re.fullmatch(r"[A-Za-z0-9.-]+", name) and owner(name)
        assert claim.says and "Piantanida" in claim.source
        assert claim.expect in (["stated"] if claim.stated else ["refuted"] if claim.witness else ["checked", "proved"])


def test_what_is_false_has_a_finding_and_a_repair():
    refuted = [claim for claim in CLAIMS.values() if claim.expect == "refuted"]
    assert {claim.name for claim in refuted} & set(IDS) == ids(FALSE)
    assert {owner(claim.name) for claim in refuted} == ids(FALSE) | ids(PARTLY_FALSE)
    for claim in refuted:
        assert claim.finding
        assert CLAIMS[f"{owner(claim.name)}-repaired"].expect in ("checked", "proved")


def test_proofs_rest_on_true_claims_without_circles():
    proofs = {name: claim.proof for name, claim in CLAIMS.items()}
    cited = {step for steps in proofs.values() for step in steps}
    assert {CLAIMS[step].expect for step in cited} == {"checked", "proved"}
    assert {name for name in CLAIMS if "-step-" in name} <= cited
    TopologicalSorter(proofs).prepare()


@pytest.mark.parametrize(
    ("name", "formula", "quoted"),
    [
        ("def-1.2-nonnegative", "mean(exp(pacman.renyi(a, tilted, sample_given_h)))", "0.562500"),
        ("def-1.5-distance", "pacman.variation(p, q)", "0.500000"),
        ("def-1.5-distance", "pacman.variation(q, p)", "1.000000"),
        ("def-1.7-sibson", "augustin_information(a, P)", "0.325083"),
        ("def-1.7-sibson", "sibson_information(a, P)", "0.470004"),
        ("thm-2.2", "pacman.sibson_error_bound(augustin(a), a, n, delta)", "0.663864"),
        ("thm-2.2", "324*prob(error - train_error >= 2/3)", "19.000000"),
        ("eq-3.12", "mean(error - risk)", "0.400000"),
        ("eq-3.12-end-to-end", "mean(train_ce + eps)", "0.944399"),
        ("cor-4.2", "mean(pacman.prior_bound(pacman.renyi(b, posterior, r), b, n, delta))", "-5.051457"),
        ("text-4.1-tighter", "mean(by_theorem)", "6.825230"),
        ("text-4.1-tighter", "mean(by_corollary)", "4.158883"),
        ("text-4.1-tighter-any-prior", "100*mean(counts[1, 1]*by_theorem)", "5.237693"),
        ("text-4.1-tighter-any-prior", "mean(pacman.prior_bound(renyi(b, posterior, r), b, n, delta))", "4.852030"),
        ("eq-4.15", "sibson(2)", "0.470004"),
        ("eq-4.15", "mean(log(1 + CS))", "0.325083"),
        ("footnote-5", "gap(w/m)", "1.098368"),
        ("footnote-5", "eps(w/m)", "0.916735"),
        ("eq-4.38", "C(lam*n)", "1.158292"),
        ("eq-4.38", "(1 - lam)^(-nu/2)", "1.154701"),
        ("eq-4.40-finite-n", "mean(gap)", "0.683097"),
        ("eq-4.40-finite-n", "pacman.parametric_bound(nu, n, delta)", "0.607061"),
        ("eq-4.41-finite-n", "2*n*mean(gap)", "1.175573"),
    ],
)
def test_witnesses_have_the_values_quoted(name, formula, quoted):
    assert round(Decimal(at_witness(f"pacman.{name}", formula).value), 6) == Decimal(quoted)


def test_the_reduced_footnote_is_the_learning_problem_that_it_describes():
    m, w = 3, Fraction(1, 4)
    sure, unsure = ["3/4", "1/4"], ["1/4", "3/4"]
    hypotheses = [[sure if x == j else unsure for x in range(m + 1)] for j in range(m + 1)]
    problem = Problem([[1 - w, 0], *[[w / m, 0]] * m], hypotheses, 1)
    mean_term = "mean(log(1 + chi2(posterior, marginal)))"
    eps = f"(pacman.hellinger_bound(hellinger2(tilted, sample_given_h), 0, n, 1/5) + {mean_term})"
    for event, mass in (("drawn == 1", "1 - w"), ("drawn > 1", "w/m")):
        for whole, reduced in (("gap", f"gap({mass})"), (eps, f"eps({mass})")):
            text = written_out(CLAIMS["pacman.footnote-5"], reduced)
            expected = evaluate(text, at={"m": m, "w": w, "delta": "1/5"}, digits=30)
            found = evaluate(f"mean(indicator({event})*{whole})/prob({event})", problem=problem, digits=30)
            assert found.value == expected.value


@pytest.mark.parametrize("nu", ["1/3", "1", "7", "1e9"])
@pytest.mark.parametrize("delta", ["1e-300", "1e-160", "1e-12", "1/20", "1/2", "1 - 1e-20", "1"])
def test_the_two_forms_of_g_agree_to_50_digits(delta, nu):
    defined, closed = CLAIMS["extra.g-closed-form"].holds.split(" == ")
    assert defined == "pacman.g(delta, nu)" and "lambertw" in closed
    point = {"delta": delta, "nu": nu}
    assert evaluate(defined, at=point, digits=50).value == evaluate(closed, at=point, digits=50).value


@pytest.mark.parametrize(
    ("formula", "same"),
    [
        ("pacman.information_error_bound(3/2, 12, 1/2)", "1/2"),
        ("pacman.functional_bound(1, E, 3, 1/2)", "2 + 5*log(2)"),
        ("pacman.risk_bound(log(2), 1/5)", "3/5"),
        ("pacman.renyi_bound(3, 1, 3, 4, 2, 1/4)", "3/2 + log(2)"),
        ("pacman.hellinger_bound(1, 3, 6, 1/2)", "log(2)"),
        ("pacman.chi2_bound(3, 8, 1/2)", "log(2)"),
        ("pacman.information_bound(2, 10, 1/5)", "3/2"),
        ("pacman.chernoff_bound(2, 3, 1/4)", "log(2)"),
        ("pacman.finite_class_bound(8, 4, 1/2)", "log(2)"),
        ("pacman.subgaussian_bound(1, 3, 2, exp(-2))", "7/2"),
    ],
)
def test_right_sides_are_no_looser_than_printed(formula, same):
    assert evaluate(formula).value == evaluate(same).value


@pytest.mark.parametrize("formula", ["pacman.finite_class_bound(2, 1, 2)", "pacman.prior_bound(0, 1/2, 1, 1/2)"])
def test_a_bound_is_undefined_outside_its_hypotheses(formula):
    with pytest.raises(InputError):
        evaluate(formula)


@pytest.mark.parametrize(
    ("name", "term", "without"),
    [("pacman.cor-4.1", "(Hl, CS,", "(Hl, 0,"), ("pacman.ex-4.1", "(size,", "(1,")],
)
def test_a_theorem_with_a_term_dropped_is_refuted_without_a_witness(name, term, without):
    true = CLAIMS[name]
    assert term in true.holds
    result = check_claim(Claim(true.holds.replace(term, without), true.for_, let=true.let, over=true.over))
    assert result.verdict == "refuted" and "problem" in result.witness
