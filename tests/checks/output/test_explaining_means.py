"""The wording of proofs about means, and of what resisted one."""

import re
from functools import cache
from pathlib import Path

import pytest

from lemmata import Claim
from lemmata.checks.output.explanations import argument
from lemmata.checks.output.notation import term_text
from lemmata.checks.output.spellings import beyond_the_claim
from lemmata.checks.prover.proving import Prover
from lemmata.checks.runner.proofs import quick_proof
from lemmata.numerics.effort import deep_recursion
from lemmata.numerics.formulas.parse import parse_formula
from lemmata.numerics.formulas.tree import Name, Node, walk
from lemmata.theorems.claim_files import read_file

CASES = {claim.name: claim for claim in read_file(Path(__file__).parents[2] / "cases/probability.toml")}
FINITE_CLASS = Claim("prob(gap > log(size/delta)/n) <= delta", "delta in (0, 1]", over="learning problems")
WORK = 3e6


@cache
def explanation(claim):
    with deep_recursion():
        return quick_proof(CASES.get(claim, claim), WORK).explanation


def is_in_order(parts, lines):
    return re.search(".*".join(map(re.escape, parts)), "\n".join(lines), re.DOTALL)


def test_markov_is_one_inequality_averaged():
    lines = explanation("markov")
    assert (lines[0], lines[-1]) == ("At every outcome, indicator(X >= t) <= X/t:", "Take expectations.")


def test_cantelli_names_its_moments_and_shows_the_quadratic():
    first, second, *_ = explanation("cantelli")
    assert first == "Write m = E(X) and v = Var(X)."
    assert re.fullmatch(r"At every outcome, indicator\(X - m >= t\) <= \(.*\)\^2/\(v \+ t\^2\)\^2:", second)


def test_hoeffding_has_each_idea_of_the_textbook_proof():
    ideas = ["m = E(X[1])", "by induction on k", "By independence, E(X[k] | X[1..k - 1]) == E(X[k])", "i.i.d."]
    ideas += ["below its chord", "given X[1..k - 1]", "exp(p*u + u^2/8)", "tower property", "lambda = 4*n*t"]
    lines = explanation("hoeffding")
    assert is_in_order(ideas, lines) and len(lines) <= 30
    assert "inf" not in "".join(lines) and "a long" not in "".join(lines)


def test_an_identity_is_a_list_of_equations():
    expected = ["By linearity, Var(a*X + b*Y) == ", "tower property", "Taking out what is known", "By independence"]
    assert is_in_order(expected, explanation("variances-add"))


def test_an_equation_for_other_indices_is_not_claimed_for_all():
    assert "At each of the other indices, E(X[i]*X[j]) == 0:" in explanation("orthogonal-increments")


def test_a_claim_about_learning_problems_is_told_what_is_random():
    lines = explanation(FINITE_CLASS)
    assert is_in_order(
        ["uniform hypothesis drawn", "L = size*posterior[drawn]", "of draw i", "indicator(gap > "], lines
    )
    assert not re.search("[%~]", "".join(lines))


def test_a_short_name_does_not_hide_a_declared_one():
    claim = Claim("P(X - E(X) >= m) <= Var(X)/(Var(X) + m^2)", ["random X in reals", "m > 0", "v in reals"])
    assert explanation(claim)[0] == "Write mu = E(X) and v2 = Var(X)."


@pytest.mark.parametrize(
    "name", ["jensen-exp", "cauchy-schwarz", "donsker-varadhan", "noise-spreads", "azuma", "pacman-lemma-4.2"]
)
def test_every_name_is_introduced_before_it_is_used(name):
    claim = CASES[name]
    with deep_recursion():
        prover = Prover(claim.meaning)
        assert prover.attempt(0, WORK)
        lines = argument(prover.certificate([0], name)[1])
    known = {*claim.meaning.scope.variables, *claim.meaning.scope.definitions, "inf", "i", "k"}
    for line in lines:
        defined = [word for word, following in zip(line.words, line.words[1:]) if following == " = "]
        known = known.union(*[word.free for word in defined])
        parts = [part for word in line.words if isinstance(word, Node) for part in walk(word)]
        assert {part.name for part in parts if isinstance(part, Name)} <= known, line.text


@pytest.mark.parametrize(
    "text", ["Var(X)", "Var(X | Y)", "Var(2*X + 1)", "Cov(X, Y)", "E((X - E(Y))^2)", "E((X - E(X))^4)"]
)
def test_only_a_variance_is_printed_as_one(text):
    read = Prover(Claim("E(X) > 0", "random X, Y in reals").meaning).obligations

    def term_of(formula):
        return read.value(read.statement.read(parse_formula(formula))).finite

    printed = term_text(term_of(text))
    assert printed.partition("(")[0] == text.partition("(")[0] and term_of(printed) is term_of(text)


@pytest.mark.parametrize(
    ("claim", "written"),
    [
        (Claim("E(sum(X)^6) <= 2*n^3*Var(X[1])", "random X in reals^n", given="iid(X)"), ["E(sum(X)^6)", "Var(X[1])"]),
        (Claim("mean(gap)^3 <= info^3/n^2 + 1", over="learning problems"), ["mean(gap)", "info"]),
    ],
)
def test_what_resists_is_in_the_claims_own_words(claim, written):
    with deep_recursion():
        prover = Prover(claim.meaning)
        text = beyond_the_claim(prover.unproved(0), prover.obligations)
    assert all(part in text for part in written) and not re.search("< inf|where|joint|[%~]", text)
