"""LaTeX out: it compiles, fits the page, says no more than the verdict, and reads back."""

import re
import shutil
import subprocess
from fractions import Fraction

import pytest

import lemmata
from lemmata import Best, Claim, InputError
from lemmata.checks.cli import run
from lemmata.checks.output.latex import macros
from lemmata.checks.output.latex.arguments import typeset_argument
from lemmata.checks.output.latex.document import catalogue_tables, document
from lemmata.checks.results import result_for
from lemmata.checks.runner.verdict import check_claim
from lemmata.numerics.formulas.parse import parse_formula
from lemmata.theorems.claim_files import read_file
from lemmata.theorems.verdicts import Verdict

needs_tex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")),
    reason="needs pdflatex and pdftotext: install texlive-latex-recommended and poppler-utils",
)


def compiled(text, folder):
    """The words of the PDF, which has no line past the margin."""
    (folder / "out.tex").write_text(text)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "out.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert not re.findall(
        r"Overfull \\hbox.*|Missing character.*|multiply defined", (folder / "out.log").read_text("latin-1")
    )
    return subprocess.run(["pdftotext", "out.pdf", "-"], cwd=folder, capture_output=True, text=True).stdout


@needs_tex
def test_the_catalogue_compiles_fits_and_reads_back(tmp_path):
    # Each claim's expected verdict stands in for a search of a minute.
    entries = [(claim, result_for(claim, claim.expect, "", witness=claim.witness)) for claim in lemmata.catalogue()]
    words = compiled(document(entries, True, catalogue_tables([])), tmp_path)
    assert "Counterexample" in words and "rounded up" in words
    marked = [claim for claim, _ in entries if claim.holds and not claim.stated and not claim.problem]
    read = [derivation.claims() for derivation in read_file(tmp_path / "out.tex")]
    assert len(read) == len(marked) and all(read)


@needs_tex
def test_a_users_words_stay_words_in_a_paper(tmp_path):
    nasty = r"50% a_b #1 \input{/x} $y$ & ^^M ~ ] \end{document}"
    letters = " ".join(chr(code) for code in (*range(0xA1, 0x180), *range(0x391, 0x3CA), 0x2264, 0x211D, 0x4E2D, 7))
    wide = " + ".join(f"sqrt(x + {k})/(a_very_long_name + {k})" for k in range(12))
    claims = [
        Claim("x > 0", "x > 0", name=nasty, note=f"{nasty}\n\n{letters}", source="w" * 300, says=nasty),
        Claim("x > 0", "x > 0", name=nasty),
        Claim(
            f"exp({wide}) >= ({wide})/({wide}) >= sqrt({wide})^({wide}) - {'9' * 200}", "x, a_very_long_name, 中 > 0"
        ),
    ]
    (tmp_path / "part.tex").write_text(lemmata.latex(claims, check=False))
    paper = (
        r"\documentclass[12pt]{article}\usepackage{amsmath,amssymb}\begin{document}\input{part}The end.\end{document}"
    )
    words = "".join(compiled(paper, tmp_path).split())
    assert "50%" in words and r"#1\input{/x}" in words and words.rstrip("0123456789").endswith("Theend.")
    assert "a_b" in compiled(lemmata.latex(claims[1], check=False, standalone=True), tmp_path)


@needs_tex
def test_a_theorem_has_its_proof_and_a_false_claim_its_range(tmp_path):
    (tmp_path / "paper.tex").write_text("% lemmata: for x > 0\n\\[ \\ln(1 + x) \\le x < e^x \\]")
    claims = [Claim("kl(p, q) >= 0", "p, q in simplex"), Claim("x^2 < x", "x > 0")]
    text = lemmata.latex(claims, tmp_path / "paper.tex", standalone=True, timeout=120, jobs=1)
    words = " ".join(compiled(text, tmp_path).split())
    assert words.count("Proof.") == 1 and "over the indices" in words and "Proof of step 2." in words
    assert r"It is proved for $x \in (0, 1)$" in text and "#" not in text


def test_a_proof_about_a_function_of_vectors_is_in_symbols():
    ranges = ["f: reals^d -> reals", "x, y in reals^d"]
    claim = Claim("dot(grad(f, x) - grad(f, y), x - y) >= 0", ranges, given=["convex(f)", "differentiable(f)"])
    text = "".join(typeset_argument(check_claim(claim).certificate).explanation)
    assert r"\langle \nabla f(" in text and "dot(" not in text and "f'" not in text


def test_a_certificate_with_a_planted_error_is_not_typeset():
    certificate = check_claim(Claim("log(1 + x) <= x", "x > -1")).certificate
    assert any("derivative" in paragraph for paragraph in typeset_argument(certificate).explanation)
    with pytest.raises(InputError, match="rejected"):
        typeset_argument(certificate | {"steps": certificate["steps"][1:]})


@needs_tex
def test_constants_are_rounded_so_that_their_bounds_stay_true(tmp_path):
    claims = [
        Claim("sin(x) >= c*x", ["c > 0", "x in [0, pi/2]"], name="jordan-2"),
        Claim("exp(x) <= 1 + x + c*x^2", "x <= 1", let="c = 1", name="up\n\\input{x} ^^M"),
    ]
    text = lemmata.latex_constants(claims, timeout=300)
    # 2/pi = 0.63661… and E - 2 = 0.71828…
    assert r"\newcommand{\bestJordanTwoDecimal}{\ensuremath{0.6366}}" in text and "{0.7183}" in text
    (tmp_path / "constants.tex").write_text(text)
    paper = (
        r"\documentclass{article}\input{constants}\begin{document}$\bestUpInputXM$ \bestJordanTwoDecimal\end{document}"
    )
    assert "".join(compiled(paper, tmp_path).split()).startswith("e−20.6366")
    with pytest.raises(InputError, match="would both define"):
        lemmata.latex_constants(claims[0], claims[0])


def test_a_constant_with_no_proof_is_named_a_guess(monkeypatch):
    found = Best(id="a", verdict="checked", statement="", reason="", constant="c", direction="largest", exact="2/3")
    monkeypatch.setattr(macros, "answers", lambda questions, timeout: [found])
    text = lemmata.latex_constants(Claim("c*x <= 2*x/3", "c, x > 0", name="a"), digits=2)
    assert re.findall(r"newcommand{(.*?)}{(.*)}", text) == [
        (r"\bestAGuess", r"\ensuremath{2/3}"),
        (r"\bestADecimal", r"\ensuremath{0.66}"),
    ]


@pytest.mark.parametrize("verdict", [*Verdict, None])
def test_only_what_is_proved_is_a_theorem(verdict):
    claim = Claim("x > 0", "x > 0", expect="proved")
    text = document([(claim, verdict and result_for(claim, verdict, "why"))], standalone=False)
    assert ("Theorem" in text) == ("lemmatatheorem" in text) == (verdict == "proved")
    assert text.startswith("% Written by lemmata, format version 1")


def test_a_counterexample_names_its_step_and_rounds_apart():
    claim = Claim("0 <= log(x) <= sqrt(x)/2 <= x", "x >= 1", witness={"x": "7"}, effort=0.02)
    result = check_claim(claim)
    steps = [result.steps[0], result_for(claim, "refuted", "", witness={"x": "7"}), result.steps[2]]
    text = document([(claim, result_for(claim, "refuted", "", steps=steps, conclusion=result.conclusion))], False)
    assert r"\le \frac{\sqrt{x}}{2} \tag*{(false)}" in text and "Step 2 fails for $x = 7$" in text
    # log 7 = 1.94591… and sqrt(7)/2 = 1.32287…, which would round to 1.946 and 1.323.
    assert "at least $1.945$, and the right side is at most $1.323$. The conclusion is proved" in text


@pytest.mark.parametrize(("rounding", "sign"), [("up", 1), ("down", -1)])
def test_a_table_is_rounded_so_that_its_bound_stays_true(rounding, sign):
    text = lemmata.latex_table("x/y - 1/2", {"x": [1, 2], "y": [3, 7]}, digits=3, rounding=rounding)
    cells = [re.findall(r"\$(.*?)\$", row)[1:] for row in text.splitlines() if re.match(r"  \$\d", row)]
    for x, row in zip((1, 2), cells, strict=True):
        for y, cell in zip((3, 7), row, strict=True):
            assert 0 < sign * (Fraction(cell) - Fraction(x, y) + Fraction(1, 2)) < Fraction(1, 1000)


@pytest.mark.parametrize(
    ("at", "options", "reason"),
    [
        ({"x": [1, 0]}, {}, "at x = 0: undefined"),
        ({"x": [1, 2], "y": [1, 2], "z": [1, 2]}, {}, "one or two names"),
        ({"x": range(1, 3000)}, {}, "limit of 2,000 cells"),
        ({"x": [1]}, {"rounding": "nearest"}, "'up'"),
    ],
)
def test_a_bad_table_is_refused(at, options, reason):
    with pytest.raises(InputError, match=reason):
        lemmata.latex_table("log(x)", at, **options)


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "paper.tex").write_text(
        "% lemmata: for x > 0; effort 0.02; assume 1\n\\[ x < x^2 < 2x^2 \\]\n% lemmata:\n\\[ 1 \\approx 2 \\]"
    )
    assert run(["latex", "paper.tex", "-o", "out/part.tex", "--jobs", "1", "--timeout", "120"]) == 2
    assert r"paper.tex:4: \approx" in capsys.readouterr().err
    text = (tmp_path / "out" / "part.tex").read_text()
    assert "[checked, not proved]" in text and r"\tag*{(assumed)}" in text and "[error]" in text
    (again,) = read_file(tmp_path / "out" / "part.tex")
    assert again.chains[0].relation == parse_formula("x < x^2 < 2*x^2") and again.steps[0].assumed
    assert run(["latex", "--table", "pacman.g(delta, nu)", "--at", "delta=0.1,0.05", "--at", "nu=1"]) == 0
    assert "$0.05$ & $4.606$" in capsys.readouterr().out
    assert run(["latex", "paper.tex", "-o", "paper.tex"]) == run(["latex", "no-such-id"]) == 2


def test_claims_and_results_render_in_a_notebook():
    claim = Claim("h(x) <= x/2", "x in (0, 1)", given="x > 1/4", let="h(u) = u^2 given u > 0", name="<script>$")
    formula = r"h(x) \le \frac{x}{2} \\ & \quad \text{for } x \in (0, 1) \\ & \quad \text{given } x > 1/4"
    refuted = result_for(claim, "refuted", "", witness={"x": "3/4"})._repr_latex_()
    assert formula in claim._repr_latex_() and formula in refuted and "script" not in refuted
    assert r"\textbf{refuted}\text{ at } x = 3/4" in refuted
    assert "not proved" in result_for(claim, "checked", "")._repr_latex_()
    steps = [result_for(claim, verdict, "") for verdict in ("proved", "refuted", "refuted")]
    assert r"\textbf{refuted}\text{ in step 2}" in result_for(claim, "refuted", "", steps=steps)._repr_latex_()
    assert result_for(claim, "error", "")._repr_latex_() is None
