"""Claims with random variables in a paper, the report, a notebook and SymPy."""

from pathlib import Path

import pytest

from lemmata import Claim, latex
from lemmata.checks.output.latex.document import document
from lemmata.checks.output.report.cards import card_of
from lemmata.checks.output.report.page import page
from lemmata.checks.results import result_for
from lemmata.checks.runner.verdict import check_claim
from lemmata.numerics.core.writing import Writer
from lemmata.numerics.formulas.parse import parse_formula
from lemmata.numerics.formulas.printing import to_text
from lemmata.theorems.claim_files import read_file
from lemmata.theorems.typesetting.formulas import Printer
from lemmata.theorems.typesetting.presentation import presented
from tests.checks.output.test_latex_output import compiled, needs_tex

CASES = read_file(Path(__file__).parents[2] / "cases/probability.toml")
RANGES = ["random X, Y, Z in 1..K", "K >= 2 integer", "random A in [0, 1]^n", "t > 0", "k in 1..n"]
MARKOV = Claim("P(X >= t) <= E(X)/t", ["random X in reals", "t > 0"])
COIN = {"t": "1", "law": {"probabilities": ["1/2", "1/2"], "values": {"X": ["1", "-1"]}}}


def html(entries):
    cards = [card_of(claim, result, f"claim-{k}", []) for k, (claim, result) in enumerate(entries)]
    return page(cards, [], [], title="Claims", skipped={}, example=None, unfinished=None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("E(X)^2 + E", r"\mathbb{E}[X]^2 + e"),
        ("P(X >= t | Y, Z)", r"\mathbb{P}(X \ge t \mid Y, Z)"),
        ("Var(X | Y)*t", r"\operatorname{Var}(X \mid Y) t"),
        ("E(A[k] | A[1..k - 1])", r"\mathbb{E}[A_k \mid A_{1:k - 1}]"),
        ("I(X; Y | Z) - H(X, Y)", r"I(X; Y \mid Z) - H(X, Y)"),
        ("E(sum(A))", r"\mathbb{E}\biggl[\sum_{i=1}^n A_i\biggr]"),
    ],
)
def test_means_look_usual(text, expected):
    shown = presented(Claim(f"{text} > 0", RANGES).meaning)
    assert Printer(shown.setting).quantity(shown.holds.args[0]).text == expected


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("iid(A)", r"A_1, \dots, A_n\text{ are i.i.d.}"),
        ("independent(A[2..k] | X)", r"A_2, \dots, A_k\text{ are independent}\text{ given }X"),
        ("independent(X, Y; A)", r"(X, Y)\text{ and }A\text{ are independent}"),
        ("X <= Y", r"X \le Y\text{ almost surely}"),
        ("all(E(A[i] | X) == 0 for i in 1..n)", r"= 0\text{ almost surely}\text{ for }i = 1, \dots, n"),
    ],
)
def test_hypotheses_are_in_words(given, expected):
    assert expected in Claim("E(X) > 0", RANGES, given=given)._repr_latex_()


def test_only_a_random_conclusion_is_said_to_be_almost_sure():
    ranges = ["random X, Y > 0", "t > 0"]
    random, fixed = (latex(Claim(text, ranges), check=False) for text in ("E(X | Y) > 0", "E(X) > 0"))
    assert "For all $t > 0$ and random variables $X, Y > 0$, almost surely" in random and "almost" not in fixed


def test_a_users_own_p_is_not_a_probability():
    assert r"\bigl[P(X)\bigr]" in Claim("E(P(X)) >= 0", "random X > 0", let="P(u) = u^2")._repr_latex_()


def test_a_law_is_a_table_in_the_report_and_a_notebook():
    result = result_for(MARKOV, "refuted", "", witness=COIN)
    assert r"\text{probability} & X \\ \hline 1/2 & 1 \\ 1/2 & -1" in result._repr_latex_()
    text = html([(MARKOV, result)])
    assert text.partition('class="data law"')[2].partition("</table>")[0].count("<tr>") == 3
    assert "The learning problem of" not in text and "random variables" in text


def test_the_law_of_one_row_says_how_many_there_are():
    claim = Claim("E(sum(X)) <= 0", "random X in reals^n")
    witness = {"n": "40", "law": {"probabilities": ["1"], "values": {"X": ["1"]}, "rows": "40"}}
    result = result_for(claim, "refuted", "", witness=witness)
    for text in (result._repr_latex_(), html([(claim, result)]), document([(claim, result)], False, [])):
        assert "40 independent rows, each with this law" in text


@needs_tex
def test_a_paper_has_the_proof_its_finite_means_and_the_refuters_law(tmp_path):
    cantelli = next(claim for claim in CASES if claim.name == "cantelli")
    words = " ".join(compiled(latex([cantelli, MARKOV], standalone=True, jobs=1, timeout=120), tmp_path).split())
    assert "This holds wherever" in words and "Proof." in words
    assert "this law: probability" in words and "The left side is then" in words
    assert r"\text{ is finite}" in check_claim(cantelli)._repr_latex_()


def test_every_case_is_typeset_in_the_report():
    assert all(card_of(claim, result_for(claim, "checked", ""), "a", []).statements for claim in CASES)


@needs_tex
def test_the_cases_and_long_or_wide_laws_compile_and_fit(tmp_path):
    arrays = Claim("E(sum(X)) <= 0", "random X in reals^n")
    long = {"n": "1", "law": {"probabilities": ["1/64"] * 64, "values": {"X": [[str(k)] for k in range(64)]}}}
    wide = {"n": "30", "law": {"probabilities": ["1"], "values": {"X": [["1/3"] * 30]}}}
    entries = [(claim, result_for(claim, "checked", "")) for claim in CASES]
    for claim, witness in ((MARKOV, COIN), (arrays, long), (arrays, wide)):
        entries.append((claim, result_for(claim, "refuted", "", witness=witness)))
    words = " ".join(compiled(document(entries, True, []), tmp_path).split())
    assert "are i.i.d." in words and "and this law: probability" in words and "with probability 1." in words


@pytest.mark.parametrize(
    "text",
    [
        "E(X | Y, A[1..k - 1])",
        "P(X > t)",
        "Var(X | A[k])",
        "Cov(X, Y)",
        "H(X, Y)",
        "iid(A | X)",
        "independent(X, Y; Z)",
    ],
)
def test_a_mean_is_written_out_as_it_was_typed(text):
    meaning = Claim("E(X) > 0", RANGES).meaning
    assert to_text(Writer(meaning.scope)(meaning.read(parse_formula(text)))) == text


def test_sympy_gets_undefined_functions():
    claim = Claim("E(X | A[1..k]) >= P(X > t)", RANGES, given="independent(X, Y; Z)")
    assert str(claim.to_sympy()) == "E(X, given(rows(A, 1, k))) >= P(X > t)"
    assert {"random(X)", "independent((X, Y), (Z,))"} <= set(map(str, claim.sympy_hypotheses()))


@pytest.mark.parametrize("expand", [False, True])
def test_every_case_goes_to_sympy(expand):
    assert all(claim.to_sympy(expand=expand).free_symbols and claim.sympy_hypotheses() for claim in CASES)
