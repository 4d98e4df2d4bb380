import json
import math
import os
import re
import shlex
import shutil
from contextlib import chdir

import numpy as np
import pytest
from matplotlib.image import imsave

from lemmata import Claim, InputError, Problem, catalogue, evaluate, report
from lemmata.checks import cli
from lemmata.checks.output.report.examples import EXAMPLE
from lemmata.checks.output.report.mathml import typeset
from lemmata.checks.output.report.slices import slice_of
from lemmata.checks.output.report.tails import tail_of
from lemmata.checks.runner.targets import jobs_for

SCRIPT = "<script>document.title = 'ran'</script>"
CLAIMS = f"""
[[claim]]
name = "../outside"
for = ["p in simplex(K)", "l in [0, 1]^K", "eta > 0"]
holds = "log(sum(p*exp(-eta*l))) <= -eta*sum(p*l) + eta^2/2*sum(p[i]*l[i]^2 for i in 1..K) + 0*eta + 0*eta^3"

[[claim]]
name = "{SCRIPT}"
note = "</p><img src=x onerror=alert(1)> {"long" * 40}"
for = "x > -1"
holds = "x >= log(1+x) >= x - x^2"

[[claim]]
name = "finite-class"
over = "learning problems"
for = "delta in (0, 1]"
holds = "prob(gap > log(size/delta)/sum(counts)) <= delta"
effort = 0.05

[[claim]]
name = "no-size"
over = "learning problems"
for = "delta in (0, 1]"
holds = "prob(gap <= log(1/delta)/n) >= 1 - delta"

[[claim]]
name = "typo"
holds = "{SCRIPT}"
"""
PAPER = "% lemmata: for x > 0\n\\begin{align}\n\\ln x &\\le x \\label{eq:a} \\\\\n &\\le x^2\n\\end{align}\n"
COIN = Problem([["3/5", "2/5"]], [[["3/4", "1/4"]], [["1/4", "3/4"]]], 1)
RECORD = {
    "version": 1,
    "experiment": "toy",
    "scale": "quick",
    "data": SCRIPT,
    "seed": 0,
    "lemmata": "0.1.0",
    "command": "lemmata reproduce toy",
    "warnings": [],
    "figure": {"png": "figure.png"},
    "results": [{"id": "toy.a", "verdict": "reproduced", "statement": "It rises.", "reason": "by 2"}],
    "tables": [{"caption": "Errors", "header": ["n"], "text": [[SCRIPT]]}],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "my claims.toml").write_text(CLAIMS)
    (folder / "paper.tex").write_text(PAPER)
    (folder / "coin.json").write_text(json.dumps(COIN.to_dict()))
    (folder / "results/toy").mkdir(parents=True)
    (folder / "results/toy/result.json").write_text(json.dumps(RECORD))
    imsave(folder / "results/toy/figure.png", np.eye(3))
    with chdir(folder):
        arguments = ["my claims.toml", "paper.tex", "--problem", "coin.json", "--jobs", "1", "--timeout", "120"]
        assert cli.run(["report", *arguments, "-o", "out"]) == 2
    return folder


@pytest.fixture(scope="module")
def page(folder, tab):
    tab.goto((folder / "out/index.html").as_uri())
    return tab


def shown(page):
    return page.locator("#statements article:visible h3 a").all_inner_texts()


def test_it_writes_one_file_whatever_a_claim_is_called(folder):
    assert os.listdir(folder / "out") == ["index.html"]
    assert sorted(os.listdir(folder)) == ["coin.json", "my claims.toml", "out", "paper.tex", "results"]


def test_each_command_repeats_its_own_claim(folder):
    commands = re.findall('class="command">(lemmata check.*?)<', (folder / "out/index.html").read_text())
    with chdir(folder):
        names = [[job.name for job in jobs_for(shlex.split(own.replace("&#39;", "'"))[2:3])] for own in commands]
    assert names == [[SCRIPT], ["no-size"], ["eq:a"], ["typo"], ["finite-class"], ["../outside"]]


def test_what_is_false_comes_first_and_text_stays_text(page):
    assert page.locator("#false a").all_inner_texts() == [SCRIPT, "no-size", "eq:a", "typo"]
    assert page.locator("script, [onerror]").count() == 0 and page.title().startswith("my claims.toml")
    assert page.locator("#claim-2 .steps .badge").all_inner_texts() == ["proved", "refuted"]
    assert page.locator("#claim-3 .badge").all_inner_texts() == ["checked, not proved"]
    assert page.locator("#bounds a").all_inner_texts() == ["no-size", "finite-class"]


def test_formulas_proofs_and_figures_are_drawn(page):
    top, bottom = (part.bounding_box() for part in page.locator("#claim-1 mfrac > *").all()[:2])
    assert top["y"] + top["height"] <= bottom["y"] + 1
    page.locator("#claim-1 .proof summary").click()
    assert "eta" in page.locator("#claim-1 .proof pre").inner_text()
    decoded = "images => Promise.all(images.map(i => (i.loading = 'eager', i.decode().then(() => i.naturalWidth))))"
    for place in ("#claim-1", "#claim-2", "#claim-3", "#claim-4", "#claim-6", "#bounds", "#experiments"):
        assert min(page.locator(f"{place} img").evaluate_all(decoded)) > 0


def test_the_filter(page):
    page.check("#only-proved")
    assert shown(page) == ["../outside"] and not page.is_visible("#experiments")
    page.check("#only-reproduced")
    assert shown(page) == [] and page.is_visible("#experiments img")
    page.check("#only-all")
    assert len(shown(page)) == 6


def test_a_phone_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator(".formula").evaluate_all("all => all.every(e => e.scrollWidth <= e.clientWidth + 1)")


def test_every_statement_of_the_catalogue_is_typeset_whole():
    for claim in [*catalogue()[::8], *[claim for claim in catalogue("classic") if claim.meaning.functions]]:
        own = typeset(claim)
        assert "\\" not in "".join([*own.ranges, *own.givens, *own.rows, *own.definitions]), claim.name
    (row,) = typeset(Claim("abs(1/(1 + x)^2) < argmax([my_é, 数])", "x, my_é, 数 > 0")).rows
    assert re.sub("<.*?>", "", row) == "|1(1+x)2|&lt;argmax((my_é,数))"


def test_the_quantile_is_the_certified_one():
    claim = Claim("prob(gap > log(size/delta)/n) <= delta", "delta in (0, 1]", over="learning problems")
    tail = tail_of(claim, claim.meaning.formula, COIN)
    assert tail.bound == pytest.approx([math.log(2 / 0.05) / n for n in tail.n])
    for n, quantile in list(zip(tail.n, tail.quantile))[::3]:
        problem = COIN.to_dict() | {"n": n}
        above, below = (evaluate("prob(gap > q)", at={"q": quantile + d}, problem=problem) for d in (1e-9, -1e-9))
        assert float(above) <= 0.05 < float(below)


def test_a_plot_shows_a_planted_error_and_no_rounding_error():
    false = Claim("log(1 + x) >= x - x^2", "x > -1")
    found = slice_of(false, false.meaning.formula, {"x": "-3/4"}, EXAMPLE)
    assert ((found.slacks[0] < 0) == (found.x < -0.6838)).all() and found.mark == -0.75
    true = Claim("(x + 0.1)^2 - 0.01 <= x^2 + x/5", "x > 0", given="x < 2")
    found = slice_of(true, true.meaning.formula, None, EXAMPLE)
    assert (found.slacks[0, found.x < 2] == 0).all() and np.isnan(found.sides[:, found.x >= 2]).all()


def test_ctrl_c_keeps_the_last_report_and_what_is_finished(folder, tmp_path):
    shutil.copy(folder / "out/index.html", tmp_path)

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        report(Claim("1 > 2"), Claim("2 > 3"), output=tmp_path, jobs=1, progress=interrupt)
    assert (tmp_path / "index.html").read_bytes() == (folder / "out/index.html").read_bytes()
    kept = (tmp_path / "interrupted.html").read_text()
    assert "after 1 of 2 claims" in kept and "lemmata.check(lemmata.Claim(holds=&#39;1 &gt; 2&#39;))" in kept


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("out/index.html", "<h1>Mine</h1>", "is not a report"),
        ("out", "", "out is not a folder"),
        ("runs/notes.txt", "", "no result.json"),
        ("runs/result.json", json.dumps(RECORD | {"version": 2}), "version 2"),
        ("runs/result.json", json.dumps(RECORD).replace('"reproduced"', '"proved"'), "can only reproduce"),
        ("runs/result.json", json.dumps(RECORD), "missing.toml: cannot be read"),
    ],
    ids=range(6),
)
def test_bad_input_writes_nothing(file, text, cause, tmp_path):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text(text)
    with pytest.raises(InputError, match=cause):
        report(tmp_path / "missing.toml", output=tmp_path / "out", experiments=tmp_path / "runs")
    assert [(path, path.read_text()) for path in tmp_path.rglob("*") if path.is_file()] == [(tmp_path / file, text)]
