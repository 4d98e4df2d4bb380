"""A manuscript with no comments in the report, and in the other outputs."""

import html
import json
import re
from contextlib import chdir
from xml.etree import ElementTree

import pytest

from lemmata import InputError, Result, check, load_claims, report, save_junit, verify
from lemmata.checks import cli, reports
from lemmata.checks.output.failures import failure_lines
from lemmata.checks.output.report.rows import rows_of
from lemmata.checks.proofs import CertificateFolder

PAPER = r"""\section{<script>document.title = 'ran'</script>}
\begin{lemma}[<img src=x onerror=alert(1)>]
Let $x > 0$.
\end{lemma}
\begin{proof}
We have
\begin{align}\label{eq:a}
  x - 1 &\le x && \text{<b onclick=alert(1)>as ever} \\
        &\le x^2.
\end{align}
\end{proof}
\section{Rest}
\begin{lemma}
Let $y$ be admissible in the sense of Smith.
\end{lemma}
\begin{proof}
We have
\[ y^2 \le y \]
and
\[ \href{javascript:alert(1)}{y} + \sqrt{\nosuchmacro<i>} \approx \style{position:fixed}{1} + \color{red} 2. \]
\end{proof}
"""
MARKED = "\\section{Marked}\n% lemmata: for z > 0; assume\n\\[ z \\le 2z \\]\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    (folder / "paper.tex").write_text(PAPER)
    return folder


@pytest.fixture(scope="module")
def results(folder):
    with chdir(folder):
        return check("paper.tex", timeout=120, jobs=1)


@pytest.fixture
def known(results, folder, monkeypatch):
    """A report starts with the verdicts on the paper, and finds none itself."""
    stated = Result(id="marked", verdict="stated", statement="z <= 2*z", reason="assumed")
    monkeypatch.setattr(reports, "results", lambda *_: (result for result in [*results, stated]))
    monkeypatch.chdir(folder)


@pytest.fixture
def page(known, folder, tab):
    report("paper.tex", output="out")
    tab.goto((folder / "out/index.html").as_uri())
    return tab


def test_the_page_has_the_coverage_then_what_is_wrong_then_the_paper(page):
    assert page.inner_text("#coverage").startswith("2 of 4 steps")
    assert page.locator("#false a").all_inner_texts() == ["paper.tex:9", "paper.tex:18"]
    assert page.locator(".paper .step:not(.ends) > summary .badge").all_inner_texts() == [
        *("proved", "refuted", "doubtful", "unread")
    ]
    titles = page.locator(".paper :is(h3, h4, h5)").all_inner_texts()
    assert [title.split()[0] for title in titles[1:]] == ["Lemma", "Proof", "Rest", "Lemma", "Proof"]
    page.locator("#false a").first.click()
    assert "Counterexample" in page.inner_text(":target") and "x > 0 line 3" in page.inner_text(":target .hypotheses")
    assert "smith" in page.inner_text(".step.doubtful .doubts").lower()
    assert not page.is_visible("#claim-1-step-1 .grounds")
    page.click("#claim-1-step-1 > summary")
    assert "Understood as x - 1 <= x" in page.inner_text("#claim-1-step-1 .grounds")


def test_the_authors_text_stays_text(page):
    assert page.locator("script, img, b, i, [onerror], [onclick], math [href], math [style], [mathcolor]").count() == 0
    assert page.title().startswith("paper.tex") and "<script>" in page.locator(".paper h3").first.inner_text()
    assert page.locator(".step.unread .source").all_inner_texts() == [r"+\sqrt{\nosuchmacro<i>}"]


def test_the_filter_keeps_the_headings_of_what_it_shows(page):
    page.check("#only-doubtful")
    assert page.locator(".paper h3:visible").all_inner_texts() == ["Rest"]
    assert page.locator(".display:visible").count() == page.locator("#false li:visible").count() == 1


def test_a_phone_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_marked_display_has_its_card_in_its_place(known, folder, capsys):
    (folder / "both.tex").write_text(PAPER + MARKED)
    assert cli.run(["report", "both.tex", "--all", "-o", "both", "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["coverage"]["doubtful"] == 1
    text = (folder / "both/index.html").read_text()
    assert re.search(r"<h3>Marked</h3>\s*<article", text) and 'id="statements"' not in text
    assert re.search("lemmata check .* --all<", text)


def test_two_lemmas_with_one_title_have_a_heading_each(tmp_path):
    lemma = "\\begin{lemma}It is so.\\end{lemma}\\begin{proof}We have \\[ a \\approx b \\]\\end{proof}\n"
    (tmp_path / "two.tex").write_text(2 * lemma)
    assert cli.run(["report", str(tmp_path / "two.tex"), "-o", str(tmp_path / "out")]) == 3
    assert re.findall("<h[34]>(.*?)<", (tmp_path / "out/index.html").read_text()) == 2 * ["Lemma", "Proof"]


def words(row):
    return "".join(html.unescape(re.sub("<[^>]*>", "", row)).split())


@pytest.mark.parametrize(
    ("latex", "steps", "rows"),
    [
        (r"\[ a \leq b = c. \]", [r"a \le b", "b = c"], ["a≤b", "=c."]),
        (r"P(X \ge t) \le b \le c", [r"P(X \ge t) \le b", r"b \le c"], ["P(X≥t)≤b", "≤c"]),
        (r"a = b, \quad c := d", ["a = b", "c = d"], ["a=b,", "c:=d"]),
        (
            r"\begin{align*} a &= b \tag{if $x>0$} \\[2pt] &= c \label{z} \\ &\quad + d \\ e &< f \end{align*}",
            ["a = b", "b = c + d", "e < f"],
            ["a=b(ifx>0)", "=c+d", "e<f"],
        ),
        (r"\mathbb{R} \bigl\lbrace \bm{\theta} \bigr\rbrace = \mathds{1}", ["any"], ["ℝ{𝜽}=𝟙"]),
    ],
)
def test_each_step_gets_its_own_part_of_the_display(latex, steps, rows):
    cut = rows_of(latex, steps)
    assert cut.whole is None and list(map(words, cut.steps)) == rows


def test_steps_that_do_not_make_up_the_display_follow_it():
    cut = rows_of("a, b < 1", ["a < 1", "b < 1"])
    assert [words(row) for row in (cut.whole, *cut.steps)] == ["a,b<1", "a<1", "b<1"]


@pytest.mark.parametrize("latex", [r"a = \text{b", r"\def\a{\a\a}\a", r"\left( a", r"\frac"])
def test_what_cannot_be_typeset_is_shown_as_source(latex):
    assert 'class="source"' in rows_of(latex, [latex]).steps[0]


def test_a_doubtful_step_is_a_warning_that_says_what_was_not_understood(results):
    wrong, doubted = [line for result in results for line in failure_lines(result)]
    assert wrong.startswith("paper.tex:9: error: refuted at x = ")
    assert doubted.startswith("paper.tex:18: warning: doubtful at y = ") and "not understood at paper.tex:14" in doubted
    assert next(failure_lines(results[2], strict=True)).startswith("paper.tex:20: warning: unread")


def test_junit_skips_what_is_unread_unless_nothing_was_read(results, tmp_path):
    def outcomes(results):
        save_junit(results, tmp_path / "out.xml")
        return [case[-1].tag for case in ElementTree.parse(tmp_path / "out.xml").iter("testcase")]

    assert outcomes(results) == ["failure", "failure", "skipped"]
    assert outcomes(results[2:]) == ["skipped", "failure"]


def test_a_proved_step_has_a_certificate(results, tmp_path):
    CertificateFolder(str(tmp_path), force=False).save(results[0])
    assert [result.verdict for result in verify(tmp_path / "eq:a.step-1.json")] == ["proved"]
    assert not (tmp_path / "eq:a.step-2.json").exists()


def test_jupyter_shows_each_step_with_its_own_verdict(results):
    chain, doubted, unread = [result._repr_latex_() for result in results]
    assert re.search(r"Step 1: .*proved.*Step 2: .*refuted.*x > 0", chain)
    assert "under what was read" in doubted and unread is None


def test_what_reads_only_marked_displays_says_so(folder, capsys):
    with pytest.raises(InputError, match=r"only marked displays are read here.*lemmata check"):
        load_claims(folder / "paper.tex")
    for command in ("list", "latex"):
        assert cli.run([command, str(folder / "paper.tex")]) == 2
        assert "only marked displays" in capsys.readouterr().err
