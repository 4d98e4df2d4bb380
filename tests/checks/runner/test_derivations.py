"""Chains are checked step by step, and a planted error is found at its step."""

import json
from dataclasses import replace
from fractions import Fraction

import pytest

from lemmata.checks.cli import run
from lemmata.checks.results import result_for
from lemmata.checks.runner.derivations import check_derivation
from lemmata.checks.runner.verdict import check_claim
from lemmata.theorems.claim_files import read_file


@pytest.fixture
def checked(tmp_path):
    def checked(comment, rows, check=check_claim):
        path = tmp_path / "paper.tex"
        path.write_text(f"% lemmata: effort 0.02; {comment}\n\\begin{{align}}\n" + "\n".join(rows) + "\n\\end{align}")
        return check_derivation(read_file(path)[0], check)

    return checked


def verdicts(result):
    return [step.verdict for step in result.steps]


def test_the_first_false_step_is_named_and_the_conclusion_is_tried(checked):
    result = checked("for x in (0, 1)", [r"x^2 &\le x \\", r"&\stackrel{(b)}{\le} x^3 \\", r"&\le 1"])
    assert (result.verdict, verdicts(result)) == ("refuted", ["proved", "refuted", "proved"])
    assert result.reason.startswith("step 2 (b), x <= x^3: ") and result.reason.endswith("is proved all the same")
    assert 0 < Fraction(result.witness["x"]) < 1 and result.steps[1].location.endswith("paper.tex:4")
    assert (result.conclusion.verdict, result.conclusion.statement) == ("proved", "x^2 <= 1 for x in (0, 1)")
    assert checked("for x in (0, 1)", [r"x \le x^2 < x^2 + x^3/9"]).conclusion.verdict == "refuted"


def test_a_planted_error_in_a_step_of_hedge(checked):
    ranges = "for p in simplex(K); for l in [0, 1]^K; for eta > 0"
    step = r"\ln \sum_i p_i e^{-\eta \ell(i)} \le -\eta \langle p, \ell \rangle + \frac{\eta^2}{%d}"
    assert checked(ranges, [step % 8]).verdict in ("checked", "proved")
    assert checked(ranges, [step % 16]).verdict == "refuted"


def test_an_unreadable_step_hides_no_other(checked):
    result = checked("for x > 0", [r"x &\lesssim 2x \\", r"&\le x \\", r"&\le \log 3 \cdot x"])
    assert (result.verdict, verdicts(result)) == ("error", ["error", "refuted", "proved"])
    assert "paper.tex:3: \\lesssim" in result.reason and "step 2, 2*x <= x" in result.reason and result.witness
    assert "natural logarithm" in result.reason


def test_an_unreadable_step_of_a_claim_file_hides_no_other(tmp_path):
    (tmp_path / "c.toml").write_text('[[claim]]\nfor = "x > 0"\neffort = 0.02\nholds = "f(x) <= x <= x/2 <= x"')
    result = check_derivation(read_file(tmp_path / "c.toml")[0], check_claim)
    assert verdicts(result) == ["error", "refuted", "proved"] and "c.toml:4: in 'f(x)'" in result.reason


def test_mixed_directions_are_an_error(checked):
    result = checked("for x > 0", [r"x \le 3x \ge 2x"])
    assert (result.verdict, verdicts(result), "mixes" in result.reason) == ("error", ["proved"] * 2, True)


def test_an_assumed_step_is_stated_and_keeps_its_chain_from_being_proved(checked):
    def prove(claim):
        return result_for(claim, "proved", "")

    ranges, rows = r"term N = \mathbb{E}[N]; for N, x > 0", [r"\mathbb{E}[N] &\le x \\", r"&\le 2x"]
    assert checked(ranges, rows, prove).verdict == "proved"
    for result in (
        checked(f"{ranges}; assume 1", rows, prove),
        checked(ranges, [rows[0] + " % lemmata: assume", rows[1]], prove),
    ):
        assert (result.verdict, verdicts(result)) == ("checked", ["stated", "proved"])
    assert checked(f"{ranges}; assume", rows, prove).verdict == "stated"
    assert verdicts(checked("for x > 0; assume (a)", [r"O(x) \overset{(a)}{\approx} x < 2x"])) == ["stated", "proved"]


def test_the_conclusion_may_use_the_assumed_steps(checked):
    result = checked("for N, x > 0; assume 1", [r"N \le x \le x/2 \le 2x"])
    assert (result.verdict, result.conclusion.verdict) == ("refuted", "proved")


def test_an_equivalence_is_checked_both_ways(checked):
    assert verdicts(checked("for x in reals", [r"x \ge 1 \iff x^2 \ge 1"])) == ["proved", "refuted"]


def test_a_premise_is_not_claimed_and_the_result_says_so(checked):
    result = checked("for x in reals", [r"x^2 \ge 0 \\", r"x > 1 \implies x^2 > x \implies x^3 > 2x"])
    assert verdicts(result) == ["proved", "proved", "refuted"] and "'x > 1' is taken as a premise" in result.reason


def test_a_worse_verdict_is_never_lost(checked):
    def undecided_at_the_end(claim):
        return replace(check_claim(claim), verdict="undecided") if claim.holds.endswith("3*x") else check_claim(claim)

    assert checked("for x > 0", [r"x < 2x < 3x"], undecided_at_the_end).verdict == "undecided"


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "paper.tex").write_text(
        "\\[ a \\]\n% lemmata: for x > 0; effort 0.02\n\\begin{align}\\label{eq:x} x &< 2x \\\\\n &< x^2 \\end{align}"
    )
    assert run(["check", "paper.tex", "--jobs", "1", "--timeout", "120"]) == 1
    shown = capsys.readouterr().out
    assert "paper.tex:4  step 2, refuted: 2*x < x^2 for x > 0" in shown and "1 display with no lemmata" in shown
    assert "step 1, proved: x < 2*x" in shown and "It is proved for x in (2, inf)." in shown
    (tmp_path / "notes.md").write_text("$$a$$\n<!-- lemmata: expect error -->\n$$ 1 \\approx 2 $$")
    assert run(["check", "notes.md", "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert (document["skipped"], document["results"][0]["location"]) == (1, "notes.md:3")
