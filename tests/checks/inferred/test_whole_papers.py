"""A paper with no comments, from the command line."""

import json

import pytest

from lemmata import check
from lemmata.checks.benchmarks import paper
from lemmata.checks.cli import run

PAPER = r"""\begin{lemma}
Let $x \in [0, 1]$. Then all is well.
\end{lemma}
\begin{proof}
Clearly
\begin{align}\label{eq:chain}
  x^3 &\le x^2 \\ &\le x.
\end{align}
Also \[ \eta x^2 \le \eta x, \] and \[ R_T = O(\sqrt T). \]
\end{proof}
"""


@pytest.fixture
def lemmata_check(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def lemmata_check(text, *options, name="paper.tex"):
        (tmp_path / name).write_text(text)
        status = run(["check", name, "--jobs", "1", "--timeout", "300", *options])
        return status, capsys.readouterr().out

    return lemmata_check


def test_every_slip_of_the_sample_paper_is_flagged_at_its_step(cases):
    key = json.loads((cases / "manuscripts/unmarked.json").read_text())
    results = check(cases / "manuscripts/unmarked.tex", timeout=300, jobs=2)
    steps = {result.id: [step.verdict for step in result.steps or [result]] for result in results}
    assert {name: len(verdicts) for name, verdicts in steps.items()} == {name: key[name]["steps"] for name in key}
    flagged = {
        (name, number)
        for name, verdicts in steps.items()
        for number, verdict in enumerate(verdicts, start=1)
        if verdict in ("refuted", "doubtful")
    }
    assert flagged == {(name, entry["false_step"]) for name, entry in key.items() if entry["false_step"]}
    claims = [verdict for verdicts in steps.values() for verdict in verdicts if verdict != "stated"]
    assert claims.count("doubtful") <= 2 and claims.count("unread") <= len(claims) / 10


def test_the_summary_leads_with_what_is_wrong_and_ends_with_what_would_help(lemmata_check):
    status, output = lemmata_check(PAPER)
    lines = output.splitlines()
    flagged = next(k for k, line in enumerate(lines) if line.startswith("doubtful") and "it may need eta > 0" in line)
    counted = next(k for k, line in enumerate(lines) if line.startswith("4 steps in "))
    assert status == 3 and flagged < counted and lines[-1].endswith("% lemmata context: for eta > 0")
    assert lines[counted].endswith("2 proved, 0 checked, 0 refuted, 1 doubtful, 1 unread.")


def test_what_suggest_prints_can_be_pasted(lemmata_check, tmp_path):
    _, comments = lemmata_check(PAPER, "--suggest")
    assert comments.startswith("% lemmata: check all\n") and (tmp_path / "paper.tex").read_text() == PAPER
    status, output = lemmata_check(comments + PAPER, "--json")
    document = json.loads(output)
    assert [result["verdict"] for result in document["results"]] == ["proved", "proved", "unread"] and status == 0
    assert document["coverage"] == {"proved": 3, "checked": 0, "refuted": 0, "doubtful": 0, "unread": 1, "stated": 0}
    assert lemmata_check(comments + PAPER, "--strict")[0] == 3


def test_one_comment_switches_the_rest_off_unless_all_is_asked_for(lemmata_check):
    marked = "% lemmata: for y > 0\n\\[ y \\le 2y \\]\n\n" + PAPER
    status, output = lemmata_check(marked)
    assert status == 0 and "3 displays with no lemmata comment skipped. --all checks them too." in output
    document = json.loads(lemmata_check(marked, "--all", "--json")[1])
    assert [result["id"] for result in document["results"]][:2] == ["paper.tex:2", "eq:chain"]
    assert document["skipped"] == 0 and "hypotheses" not in document["results"][0]


def test_a_paper_of_which_nothing_was_read_does_not_pass(lemmata_check):
    assert lemmata_check(r"We have \[ a \approx b. \]")[0] == 3
    status, output = lemmata_check("Only words, and $x$.")
    assert status == 2 and "holds no claim" in output


def test_markdown_gets_its_comments_in_its_own_form(lemmata_check):
    _, comments = lemmata_check("We have\n\n$$\\eta x^2 \\le 2 \\eta x^2$$\n", "--suggest", name="post.md")
    assert comments.startswith("<!-- lemmata: check all -->") and "<!-- lemmata context: for eta > 0 -->" in comments


def test_the_benchmark_gets_the_same_verdicts_from_prose_as_from_claims():
    figures = paper.run(steps=10)
    assert figures["agrees_with_peer"] and figures["verdicts"] == {"proved": 9, "refuted": 1}
    assert "10 steps with no comments" in paper.lines(figures)[0]
