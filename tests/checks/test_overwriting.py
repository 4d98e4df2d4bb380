"""A command replaces only what lemmata wrote, unless it is forced, and never an input."""

import importlib
import io
import json
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure

import lemmata
from lemmata.checks import cli, overwriting
from lemmata.checks.experiments import gaussian_mixture, wilks
from lemmata.checks.experiments.folder import file_names
from lemmata.checks.runner.pool import Pool

CLAIM = '[[claim]]\nname = "easy"\nfor = "x > -1"\nholds = "log(1+x) <= x"\n'
PAPER = r"""\documentclass{article}
\begin{document}
\input{part}
% lemmata: for x > 0
\[ x \le 2x \]
\end{document}
"""
MINE = "Years of work.\n"
AUDIT = ["audit", "audited.py:f", "--against", "2*x", "--for", "x in [0, 1]", "--at", "x=1/2", "--plot"]
WILKS = ["reproduce", "wilks", "--jobs", "1", "--device", "cpu", "-o", "out"]
FEATURES = ["reproduce", "linear-evaluation", "--features", "mine.npz", *WILKS[2:]]
# A command, and a file that it writes.
WRITERS = {
    "junit": (["check", "ok.toml", "--junit", "out/a.xml"], "a.xml"),
    "check": (["check", "ok.toml", "--certificates", "out"], "easy.json"),
    "prove": (["prove", "1<2", "--certificates", "out"], "1_2.json"),
    "best": (["best", "x<=c", "--constant", "c", "--for", "x in [0, 1]", "--certificates", "out"], "x_=c.json"),
    "latex": (["latex", "ok.toml", "--standalone", "-o", "out/a.tex"], "a.tex"),
    "table": (["latex", "--table", "x^2", "--at", "x=1,2", "-o", "out/a.tex"], "a.tex"),
    "constant": (["latex", "constant.toml", "--constant", "c", "-o", "out/a.tex"], "a.tex"),
    "report": (["report", "ok.toml", "-o", "out"], "index.html"),
    "vectors": (["vectors", "2*x", "--for", "x > 0", "--count", "2", "-o", "out/a.json"], "a.json"),
    **{kind: ([*AUDIT, f"out/a.{kind}"], f"a.{kind}") for kind in ("png", "svg", "pdf")},
    "reproduce": (WILKS, "table.csv"),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, cases):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setitem(wilks.SCALES, "quick", replace(wilks.SCALES["quick"], sizes=(1, 100), draws=500))
    importlib.invalidate_caches()  # Python remembers which folder "." was.
    shutil.copy(cases / "problems" / "erm-ties.json", "problem.json")
    x, y = np.random.default_rng(0).normal(size=(30, 2)), np.arange(30) % 2
    np.savez("mine.npz", train_x=x, train_y=y, test_x=x, test_y=y)
    for name, text in {
        "ok.toml": CLAIM,
        "constant.toml": '[[claim]]\nname = "top"\nfor = "x in [0, 1]"\nlet = "c = 2"\nholds = "x <= c"\n',
        "on-problem.toml": '[[claim]]\nproblem = "problem.json"\nholds = "error <= 1"\n',
        "misspelt.toml": '[[claim]]\nproblem = "problem.json"\nhold = "error <= 1"\n',
        "paper.tex": PAPER,
        "part.tex": "Some words.\n",
        "notes": CLAIM,
        "audited.py": "def f(x):\n    return 2 * x\n",
        "claims.py": "import audited, lemmata\nclaim = lemmata.Claim('1 < 2')\n",
    }.items():
        Path(name).write_text(text)
    Path("out").mkdir()
    yield
    sys.modules.pop("audited", None)


@pytest.fixture
def refused(capsys, monkeypatch):
    """The message of a command that must stop before any work, and change no file."""

    def contents():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file() and path.suffix != ".pyc"}

    def call(*arguments, early=True):
        before = contents()
        capsys.readouterr()
        with monkeypatch.context() as patch:
            if early:
                patch.setattr(Pool, "run", lambda *job: pytest.fail("the run began"))
            assert cli.run(list(arguments)) == 2
        printed = capsys.readouterr()
        assert contents() == before and not printed.out
        return printed.err

    return call


@pytest.mark.parametrize("name", WRITERS)
def test_a_users_file_needs_force_and_our_own_does_not(name, refused):
    command, file = WRITERS[name]
    path = Path("out", file)
    path.write_text(MINE)
    # The name of prove's certificate is that of the claim as the worker reads it.
    message = refused(*command, early=name != "prove")
    assert f"{path} is not " in message and "--force" in message
    status = cli.run([*command, "--force"])
    assert status in (0, 1) and path.read_bytes() != MINE.encode()
    assert cli.run(command) == status


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("check --junit constant.toml ok.toml", "constant.toml is not JUnit XML"),
        ("latex ok.toml -o paper.tex", "paper.tex is not LaTeX that lemmata wrote"),
        ("latex ok.toml -o missing/../paper.tex", "is not LaTeX"),
        ("latex ok.toml -o out", "it is a folder"),
    ],
)
def test_a_slip_on_the_command_line(command, cause, refused):
    assert cause in refused(*command.split())


@pytest.mark.parametrize("force", [[], ["--force"]])
@pytest.mark.parametrize(
    "command",
    [
        "check paper.tex --junit paper.tex",
        "check paper.tex --junit part.tex",
        "check ok.toml --junit out/../ok.toml",
        "check ok.toml --junit missing/../ok.toml",
        "check on-problem.toml --junit problem.json",
        "check misspelt.toml --junit problem.json",
        "check problem.json --junit problem.json",
        "check notes --junit notes",
        "check claims.py --junit audited.py",
        "latex paper.tex:5 -o paper.tex",
        "latex paper.tex --no-check -o part.tex",
        "latex constant.toml --constant c -o constant.toml",
    ],
)
def test_an_input_is_never_replaced(command, force, refused):
    assert f"{command.split()[-1]} is an input" in refused(*command.split(), *force)


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize(
    ("command", "file", "source"),
    [
        (*WRITERS["junit"], "ok.toml"),
        (*WRITERS["check"], "ok.toml"),
        (*WRITERS["report"], "ok.toml"),
        (["report", "ok.toml", "-o", "out", "--problem", "problem.json"], "index.html", "problem.json"),
        (*WRITERS["png"], "audited.py"),
        (["audit", "audited:f", *AUDIT[2:], "out/a.png"], "a.png", "audited.py"),
        (FEATURES, "curves.csv", "mine.npz"),
    ],
)
def test_nor_through_a_link(command, file, source, link, refused):
    link(Path(source).absolute(), Path("out", file))
    assert f"{file} is an input" in refused(*command, "--force")


def test_what_one_command_read_the_next_may_replace():
    command = WRITERS["latex"][0]
    assert cli.run([*command, "--no-check"]) == cli.run(["list", "out/a.tex"]) == cli.run(command) == 0


def test_a_symbolic_link_is_kept_and_its_target_written(refused):
    command, link = WRITERS["table"][0], Path("out/a.tex")
    link.symlink_to("../elsewhere/b.tex")
    for _ in range(2):
        assert cli.run(command) == 0
        assert link.is_symlink() and "tabular" in Path("elsewhere/b.tex").read_text()
    Path("elsewhere/b.tex").write_text(MINE)
    assert "is not LaTeX" in refused(*command)
    link.unlink()
    link.symlink_to("a.tex")
    assert "circle" in refused(*command)


def test_an_empty_file_and_a_device():
    command = WRITERS["table"][0]
    Path("out/a.tex").touch()
    assert cli.run(command) == cli.run([*command[:-1], os.devnull]) == 0
    assert "tabular" in Path("out/a.tex").read_text() and Path(os.devnull).is_char_device()


@pytest.mark.parametrize("file", ["easy.step-1.json", "easy.conclusion.json", "easy-2.json"])
def test_the_certificates_of_steps_and_of_namesakes(file, refused):
    Path("out", file).write_text(MINE)
    assert f"{file} is not a certificate" in refused("check", "ok.toml", "ok.toml", "--certificates", "out")


def test_other_files_in_a_folder_are_no_obstacle():
    others = [Path("out", name) for name in ("other.json", "curves.csv", "interrupted.html")]
    for path in others:
        path.write_text(MINE)
    assert all(cli.run([*WRITERS[name][0], "--force"]) in (0, 1) for name in ("check", "report", "reproduce"))
    assert all(cli.run(WRITERS[name][0]) in (0, 1) for name in ("check", "reproduce"))
    assert [path.read_text() for path in others] == [MINE] * 3


def test_an_interrupted_report_spares_a_users_page(refused, monkeypatch):
    def interrupt(*job):
        raise KeyboardInterrupt

    monkeypatch.setattr(Pool, "run", interrupt)
    Path("out/interrupted.html").write_text(MINE)
    assert "interrupted.html is not a report" in refused(*WRITERS["report"][0], early=False)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("command", [WILKS, FEATURES, ["reproduce", "gaussian-mixture", *WILKS[2:]]])
def test_every_file_of_an_experiment(command, refused, monkeypatch):
    small = replace(gaussian_mixture.SCALES["quick"], classes=(2,), dimensions=(16, 20, 24), runs=2)
    monkeypatch.setitem(gaussian_mixture.SCALES, "quick", small)
    status = cli.run(command)
    assert {path.name for path in Path("out").iterdir()} == {*file_names(command[1]), "cells"}
    for path in [*Path("out").glob("*.*"), next(Path("out/cells").iterdir())]:
        ours = path.read_bytes()
        path.write_bytes(_picture(path.suffix[1:]) if path.stem == "figure" else b"n,error\n1,0.5\n")
        assert f"{path} is not " in refused(*command)
        path.write_bytes(ours)
    Path("out/result.json").unlink()
    assert cli.run(command) == status < 2


def _picture(kind, **options):
    data = io.BytesIO()
    Figure(**options).savefig(data, format=kind)
    return data.getvalue()


def test_a_plot_is_known_whatever_the_users_style():
    with rc_context({"savefig.bbox": "tight"}):
        assert cli.run(WRITERS["png"][0]) == cli.run(WRITERS["png"][0]) == 0


KINDS = {
    "JUNIT": ["junit.xml"],
    "LATEX": ["part.tex", "whole.tex", "values.tex"],
    "REPORT": ["index.html"],
    "CERTIFICATE": ["easy.json"],
    "VECTORS": ["vectors.json"],
    "PLOT": ["plot.png", "plot.svg", "plot.pdf", "tall.png", "tall.pdf"],
    "EXPERIMENT": [f"wilks/{name}" for name in file_names("wilks")],
}


@pytest.mark.parametrize("name", KINDS)
def test_each_file_of_the_first_release_is_of_its_kind_alone(name, cases):
    written, kind = cases / "written", getattr(overwriting, name)
    assert {path.relative_to(written).as_posix() for path in written.rglob("*") if kind.includes(path)} == {
        *KINDS[name]
    }


@pytest.mark.parametrize(
    "data",
    [
        b'<?xml version="1.0"?><testsuites><testsuite name="pytest"/></testsuites>',
        b'\xef\xbb\xbf<!-- Surefire -->\r\n<testsuite xmlns="urn:junit"/>',
        "<testsuite/>".encode("utf-16"),
    ],
)
def test_anyones_junit_may_be_replaced(data):
    Path("a.xml").write_bytes(data)
    assert overwriting.JUNIT.includes(Path("a.xml"))


def test_what_only_resembles_ours(cases):
    part, whole = ((cases / "written" / name).read_text() for name in ("part.tex", "whole.tex"))
    texts = [
        PAPER,
        PAPER.replace("\\input{part}", part),
        part + PAPER,
        part + "\\section{Mine}\n",
        whole.replace("\\end{document}", "\\section{Mine}\n\\end{document}"),
        "% Written by lemmata's admirer\n\nWords.",
        "<!DOCTYPE html><html><body>A lemmata report, which I liked</body></html>",
        "<project><testsuite/></project>",
        "<testsuite/> is the tag to use",
        '<?xml version="1.0" encoding="none"?><a/>',
        json.dumps({"version": 1, "id": "a", "vectors": [], "lemmata": []}),
        json.dumps(["version", "formula", "for", "vectors"]),
        '{"a":' * 100_000,
        "n,error,error_low,error_high\n",
    ]
    pictures = [_picture(kind, dpi=110, figsize=(12, 4)) for kind in ("png", "svg", "pdf")]
    for data in [*(text.encode() for text in texts), *pictures]:
        for path in map(Path, ("table.csv", "figure.png", "figure.pdf", "result.json", "table.tex")):
            path.write_bytes(data)
            assert not any(getattr(overwriting, name).includes(path) for name in KINDS), data[:80]


def test_the_python_writers_do_not_refuse():
    path = Path("out/table.csv")
    for write in (
        lambda: lemmata.save_junit([], path),
        lambda: lemmata.save_claims([], path),
        lambda: lemmata.export_vectors("2*x", "x > 0", path, count=1),
        lambda: lemmata.reproduce("wilks", output="out", jobs=1, device="cpu"),
    ):
        path.write_text(MINE)
        write()
        assert path.read_text() != MINE
