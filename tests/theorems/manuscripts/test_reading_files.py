"""Whole manuscripts: which displays are marked, what is in force there, and how files include each other."""

import re
from pathlib import Path

import pytest

from lemmata import InputError, load_claims
from lemmata.checks.benchmarks import manuscript as benchmark
from lemmata.theorems.claim_files import read_file
from lemmata.theorems.derivation import skipped_displays


@pytest.fixture
def read(tmp_path, monkeypatch):
    """The statement of each derivation, or its first problem."""
    monkeypatch.chdir(tmp_path)

    def read(text, name="paper.tex"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        read.entries = read_file((tmp_path / name).relative_to(tmp_path))
        return [
            getattr(entry, "reason", None) or next((s.problem for s in entry.steps if s.problem), entry.statement)
            for entry in read.entries
        ]

    return read


PAPER = r"""\documentclass{article}
\def\be{\begin{equation}} \def\ee{\end{equation}}
\newcommand{\eq}[1]{\begin{align*}#1\end{align*}}
\newenvironment{steps}{\begin{align}}{\end{align}}
\begin{document}
It costs \$5, or 5\% lemmata: no. Café. \[ \unknown{x} \lesssim 1 \]
% lemmata: for x > 0
% lemmata: given x < 2
For every $x > 0$ we have
\be\label{eq:first} x \le % a remark \ee
  2 \ee
\begin{verbatim}
% lemmata: for y > 0
\[ y < 0 \]
\end{verbatim}
\iffalse
% lemmata: for y > 0
\[ y < 0 \]
\fi
%% Lemmata: for y > 0; name second
\eq{y &< 2y \\
      &< 3y}
\begin{steps} % lemmata: for z > 1
  z > 0
\end{steps}
% lemmata: for u > 0
$u \ge \ln u$.

$$ 1 = 2 $$
\end{document}
% lemmata: for v > 0
"""
STATEMENTS = ["x <= 2 for x > 0 given x < 2", "y < 2*y < 3*y for y > 0", "z > 0 for z > 1", "u >= log(u) for u > 0"]


@pytest.mark.parametrize(
    "saved",
    [
        PAPER.encode(),
        PAPER.replace("\n", "\r\n").encode("utf-8-sig"),
        PAPER.replace("\n", "  \r").encode("latin-1"),
        PAPER.replace("x > 0\n", "x\u00a0>\u00a00\n").encode("utf-16"),
    ],
    ids=["clean", "windows", "old", "utf-16"],
)
def test_only_marked_displays_are_read(read, saved):
    assert read(saved) == STATEMENTS
    assert [(entry.name, entry.location) for entry in read.entries[:2]] == [
        ("eq:first", "paper.tex:10"),
        ("second", "paper.tex:21"),
    ]
    assert [step.location for step in read.entries[1].steps] == ["paper.tex:21", "paper.tex:22"]
    assert skipped_displays(read.entries) == 2


def test_markdown(read):
    text = r"""# Notes
It costs $5 or $10. `<!-- lemmata: no -->` $\newcommand{\eps}{\varepsilon}$

```
<!-- lemmata: for y > 0 -->
$$ y < 0 $$
```

<!-- lemmata: for eps > 0
     given eps < 1 -->
For $\eps > 0$ we have

$$\eps^2 &lt; \eps$$

> <!-- lemmata: for x_1 > 0 -->
> $$
> 2x\_1
> > x_1
> $$

<!-- lemmata: for y > 0 -->
```math
y \le e^y
```

<!-- lemmata: for z > 0; inline 2 -->
As $z > 0$, also \\(\min\\{z, 1\\} > 0\\).

$$ 1 = 2 $$
"""
    assert read(text, "notes.md") == [
        "eps^2 < eps for eps > 0 given eps < 1",
        "2*x_1 > x_1 for x_1 > 0",
        "y <= exp(y) for y > 0",
        "min(z, 1) > 0 for z > 0",
    ]
    assert skipped_displays(read.entries) == 1


def test_a_context_lasts_to_the_end_of_its_proof(read):
    found = read(r"""
% lemmata context: log base 2
\begin{document}
\begin{proof}
% lemmata context: for x, unused > 0; let c = 2*x
\begin{proof}
% lemmata context: given x < 1
% lemmata:
\[ c < 2 \]
\end{proof}
% lemmata: for x > 1
\[ \log c > 1 \]
\end{proof}
% lemmata:
\[ x > 0 \]
""")
    assert found[:2] == ["c < 2 for x > 0 given x < 1 where c = 2*x", "log2(c) > 1 for x > 1 where c = 2*x"]
    assert found[2].startswith("paper.tex:15: x has no range")


@pytest.mark.parametrize("end", ["## Next", "That is all. ∎", r"$\blacksquare$", "<!-- lemmata context: end -->"])
def test_a_context_ends_in_markdown(read, end):
    marked = "<!-- lemmata: -->\n$$ x > 0 $$\n"
    found = read(f"## Proof\n<!-- lemmata context: for x > 1 -->\n### Step\n{marked}\n{end}\n\n{marked}", "notes.md")
    assert found[0] == "x > 0 for x > 1" and "x has no range" in found[1]


def test_context_that_limits_a_variable_is_kept(read):
    assert read(r"""
% lemmata context: for p in [0, 1]; for q in (p, 1); for l in [0, 1]^T; for t in 1..T; for a, b > 0; given a < b
% lemmata:
\[ p < 1 \]
% lemmata:
\[ T \ge 1 \]
""") == ["p < 1 for p in [0, 1]; q in (p, 1)", "T >= 1 for T in [1, inf) integer"]


def test_terms(read):
    found = read(r"""
% lemmata context: for p in simplex(K); for m in [0, 1]^K; for N >= 0
% lemmata: term N = \mathbb{E}[N_i(T)]
\[ \mathbb E\left[N_{i}(T)\right]^2 \ge 0 \]
% lemmata: term m[i] = \mathbb{E}[N_i(T)]
\[ \sum_j p_j \mathbb{E}[N_j(T)] \le 1 \]
% lemmata: term N = \mathbb{E}[N_i(T)]
\[ \sum_i p_i \mathbb{E}[N_i(T)] \le 1 \]
% lemmata: term N = \sum_{k=1}^\infty a_k
\[ \sum_{k=1}^\infty a_k b_k \ge 0 \]
""")
    assert found[0] == "N^2 >= 0 for N >= 0"
    assert found[1].startswith("sum(p[j]*m[j] for j in 1..K) <= 1")
    assert "changes with the index i" in found[2] and r"\sum_{k=1}^\infty" not in found[2]
    assert found[3].startswith("paper.tex:10: ")


def test_macros_are_those_in_force_at_the_display(read):
    marked = "% lemmata:\n\\[ \\c > 0 \\]\n"
    text = (
        rf"\newcommand{{\c}}{{1}} \begin{{proof}} \renewcommand{{\c}}{{2}} {marked} \end{{proof}} {marked}"
        f"\n{{\\def\\c{{3}} {marked}}} {marked}"
        rf"\ifdraft \def\c{{4}} \fi {marked}"
    )
    found = read(text)
    assert found[:4] == ["2 > 0", "1 > 0", "3 > 0", "1 > 0"] and "two definitions" in found[4]


def test_inputs_and_local_packages(read, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "mine.sty").write_text(r"\newcommand{\half}{\frac12}")
    (tmp_path / "parts" / "a.tex").write_text("\n% lemmata:\n\\[ \\half < x \\]\n\\input{parts/b}")
    (tmp_path / "parts" / "b.tex").write_text("\\input parts/a.tex ")
    found = read("\\usepackage{amsmath,mine}\n% lemmata context: for x > 1\n\\input{parts/a}\n\\include{gone}")
    assert (found[0], read.entries[0].location) == ("1/2 < x for x > 1", "parts/a.tex:3")
    assert found[1] == r"parts/b.tex:1: \input: a cycle of inputs: parts/a.tex → parts/b.tex → parts/a.tex"
    assert found[2] == r"paper.tex:4: \include: there is no file gone.tex"


def test_inputs_that_multiply_are_refused(read, tmp_path):
    for level in range(30):
        (tmp_path / f"f{level}.tex").write_text(rf"\input{{f{level + 1}}}" * 2)
    (tmp_path / "f30.tex").write_text("")
    assert "past the limit of 2,000 inputs" in read(r"\input{f0}")[0]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("\\[ x \\] \\[ y \\]", "paper.tex: the file holds no claim: 2 displays skipped"),
        ("\n% lemmata: for x > 0\nThe end.", "paper.tex:2: this comment marks nothing"),
        ("% lemmata: for x > 0\nSo $x > 0$ and $x < 1$.", "'inline 2' for $x < 1$"),
        (
            "% lemmata: gven x > 0\n\\[ x > 0 \\]",
            "paper.tex:1: the comment has the unknown clause 'gven x > 0'; did you",
        ),
        ("\\def\\a{\n" * 30, "paper.tex:21: \\def: a bracket is never closed"),
        ("% lemmata contxt: for x > 0", "did you mean 'context'?"),
        ("% lemmata: for x in (0, 1\n\\[ x > 0 \\]", "paper.tex:1: for: 'x in (0, 1' has a bracket that is never"),
        ("% lemmata: for x > 0; for x < 1\n\\[ x > 0 \\]", "two ranges"),
        ("% lemmata: expect true\n\\[ 1 > 0 \\]", "expect takes a verdict"),
        ("% lemmata: assume 3\n\\[ 1 > 0 \\]", "there is no step '3' among the 1"),
        ("% lemmata: log base 2; let c = log(3)\n\\[ c > 0 \\]", "write ln or log2"),
        ("% lemmata:\n\\begin{align} 1 > 0\n\nText.", "paper.tex:2: the display is never closed"),
        (
            "% lemmata context: given x >\n% lemmata: for x > 0\n\\[ x > 0 \\]",
            "context at paper.tex:1 could not be read",
        ),
        ("\\def\\a{\\a\\a}\n% lemmata:\n\\[ 1 <\n \\a \\]", r"paper.tex:4: the macro \a is recursive"),
    ],
)
def test_a_bad_file_names_the_cause_and_the_place(read, text, reason):
    assert reason in read(text)[-1]


def test_load_claims(read):
    read(PAPER)
    assert [claim.statement for claim in load_claims("paper.tex")] == STATEMENTS
    read("% lemmata:\n\\[ 1 < \\two \\]")
    with pytest.raises(InputError, match=r"paper\.tex:2: unknown macro"):
        load_claims("paper.tex")


def test_the_benchmark_reads_all_that_it_writes():
    figures = benchmark.run(lines=40)
    assert figures["agrees_with_peer"] and "40 lines" in benchmark.lines(figures)[0]


def test_the_manuals_examples_are_read(read):
    manual = (Path(__file__).parents[3] / "docs" / "comments.md").read_text()
    first, second = read("\n".join(re.findall(r"```latex\n(.*?)```", manual, re.DOTALL)))
    assert first.startswith("(1 - p)^n <= exp(-n*p) <= 1/(1 + n*p) for p in (0, 1)")
    assert second.startswith("sum(Delta[j]*N[j] for j in 1..K) <= ")
