import json
import signal
import subprocess
import sys

import pytest

from lemmata.checks import cli
from lemmata.checks.benchmarks import exact

FALSE = '[[claim]]\nname = "too-wide"\nfor = "x > -1"\nholds = "log(1+x) >= x - x^2"\n'
TRUE = '[[claim]]\nname = "[red]a\\u001b[2Jb"\nfor = "x > -1"\nholds = "log(1+x) <= x"\neffort = 0.1\n'
UNPROVED = '[[claim]]\nover = "learning problems"\nholds = "error <= 1 + 0*augustin(2)"\neffort = 0.1\n'


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(*arguments, file=""):
        (tmp_path / "mine.toml").write_text(file)
        status, printed = cli.run(list(arguments)), capsys.readouterr()
        return status, json.loads(printed.out)["results"] if "--json" in arguments else printed.out + printed.err

    return call


def test_a_line_for_each_claim_with_witness_and_sides(run):
    status, printed = run("check", "mine.toml", file=FALSE + TRUE)
    first, second, *_, summary = [line for line in printed.splitlines() if not line.startswith(" ")]
    assert status == 1
    assert (
        first.split()[:3] == ["refuted", "too-wide", "mine.toml:1:"]
        and "at x = -3/4: left -1.38629…, right -21/16" in first
    )
    assert second.startswith("proved     [red]a [2Jb") and "1 proved, 1 refuted" in summary


def test_json_and_strict(run):
    status, (result,) = run("check", "mine.toml", "--json", "--strict", file=UNPROVED)
    assert (status, result["verdict"], result["location"]) == (3, "checked", "mine.toml:1")
    assert result["closest"]["left"][0] == result["closest"]["right"] == "1" and result["instances"] > 100
    assert result["no_proof"] == "no rule covers Augustin's information"
    assert run("check", "mine.toml", "--strict", file=TRUE)[0] == 0


def test_a_user_file_shadows_nothing(run, tmp_path):
    for name in ("theorems", "numerics", "checks", "numpy"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit(9)")
    (tmp_path / "own.py").write_text("import lemmata\nprint('noise')\nclaim = lemmata.Claim('1 < 2')")
    assert run("check", "own.py", "--json")[0] == 0


def test_eval(run, cases):
    status, results = run("eval", "-x^2", "1/0", "prob(gap > 0)", "--at", "x=1/2", "--digits", "3", "--json",
                          "--problem", str(cases / "problems" / "boundary-erm.json"))  # fmt: skip
    assert status == 2
    assert [(result["verdict"], result.get("value"), result.get("exact")) for result in results] == [
        (None, "-0.250", "-1/4"),
        ("error", None, None),
        (None, "0.580", "297/512"),
    ]
    assert run("eval", "sqrt(8)/2", "--digits", "5") == (0, "sqrt(8)/2 = sqrt(2) = 1.4142\n")
    assert run("eval", "sqrt(3 + 2*sqrt(2)) - 1 - sqrt(2)")[0] == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check", "mine.toml"], "holds no claim"),
        (["check", "pacman.thm-41"], "did you mean 'pacman.thm-4.1'"),
        (["check", "--jobz", "2"], "--jobz"),
        (["check", "mine.toml", "--timeout", "soon"], "--timeout"),
        (["eval", "1", "--digit", "5"], "--digit"),
        (["eval", "1", "--digits", "1000000"], "limit"),
        (["eval", "x", "--at", "x"], "NAME=VALUE"),
        (["eval", "info", "--problem", "none.json"], "none.json: cannot be read"),
        (["show", "nothing"], "nothing"),
        (["bench", "exakt"], "did you mean 'exact'"),
    ],
)
def test_bad_input_exits_with_2_in_both_formats(run, arguments, cause):
    status, printed = run(*arguments)
    assert status == 2 and cause in printed
    status, (result,) = run(*arguments, "--json")
    assert (status, result["verdict"]) == (2, "error") and cause in result["reason"]


def test_list_and_show(run):
    assert {"pacman.thm-4.1", "disgen.thm-3", "classic.catoni"} <= {entry["id"] for entry in run("list", "--json")[1]}
    assert "pacman.g(delta, nu)" in run("list", "--functions")[1].splitlines()
    shown = run("show", "pacman.thm-4.2")[1]
    assert all(part in shown for part in ("Theorem 4.2", "delta in (0, 1]", "pacman.thm-4.2-step-markov"))
    assert "infimum(" in run("show", "pacman.g")[1]
    assert run("check", "mine.toml", file=run("show", "pacman.eq-3.12", "--toml")[1])[0] == 0


def test_the_benchmark_agrees_with_its_peer():
    figures = exact.run(n=30, peer_n=24)
    assert figures["agrees_with_peer"] and figures["count_matrices"] == 5_456
    assert figures["value"] in exact.lines(figures)[0]


def test_ctrl_c_keeps_what_is_finished(tmp_path):
    (tmp_path / "mine.toml").write_text(FALSE + UNPROVED.replace("0.1", "1000"))
    command = [sys.executable, "-m", "lemmata", "check", str(tmp_path / "mine.toml"), "--timeout", "900"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline().startswith("refuted")
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=120)  # A worker left behind would hold the pipe open.
    assert (process.returncode, errors) == (130, "interrupted after 1 of 2 claims\n")


def test_help_loads_nothing_heavy():
    script = "import sys, lemmata.checks.cli as c; c.run(['--help'])\n"
    script += "assert not {'numpy', 'sympy', 'flint'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0
