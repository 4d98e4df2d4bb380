import json
from pathlib import Path

import pytest

import lemmata
from lemmata import Claim
from lemmata.checks.cli import run
from lemmata.checks.kernel.rules import RULES

ROOT = Path(__file__).parents[2]
STORED = sorted((ROOT / "tests" / "cases" / "certificates").glob("*.json"))


def results(capsys, *arguments):
    status = run([*arguments, "--json"])
    return status, json.loads(capsys.readouterr().out)["results"]


def test_prove_explains_saves_and_verifies(capsys, tmp_path):
    arguments = ["-log(x) >= 1 - x", "--for", "x > 0", "--explain", "--certificates", str(tmp_path)]
    assert run(["prove", *arguments]) == 0
    assert "since its derivative" in capsys.readouterr().out
    (path,) = tmp_path.iterdir()
    status, (result,) = results(capsys, "verify", str(path))
    assert (status, result["verdict"], result["statement"]) == (0, "proved", "-log(x) >= 1 - x for x > 0")
    path.write_text(path.read_text().replace("1 - x", "2 - x"))
    status, (result,) = results(capsys, "verify", str(path))
    assert (status, result["verdict"], result["reason"]) == (2, "error", "the steps do not prove the statement")


@pytest.mark.parametrize(
    ("arguments", "status", "verdict"),
    [
        ([r"\cosh x \le e^{x^2/2}", "--for", "x in reals"], 0, "proved"),
        (["h(x) >= 0", "--for", "x in reals", "--given", "x > 1", "--let", "h(u) = log(u)"], 0, "proved"),
        (["x^2 >= x", "--for", "x > 0"], 1, "refuted"),
        (["x/x == 1", "--for", "x in reals"], 2, "error"),
        (["x >", "--for", "x > 0"], 2, "error"),
        (["augustin_information(2, [[1, 0]]) <= x", "--for", "x in [1, 2]", "--timeout", "60"], 3, "checked"),
    ],
)
def test_prove_exits_by_its_verdict(capsys, arguments, status, verdict):
    found, (result,) = results(capsys, "prove", *arguments)
    assert (found, result["verdict"]) == (status, verdict)


def test_certificates_stay_in_their_folder_and_apart(capsys, tmp_path):
    names = ["../outside", "a/b", "a_b", "plain-1.2"]
    lemmata.save_claims([Claim("x + 1 > x", "x in reals", name=name) for name in names], tmp_path / "claims.toml")
    assert run(["check", str(tmp_path / "claims.toml"), "--jobs", "1", "--certificates", str(tmp_path / "out")]) == 0
    assert {path.name for path in tmp_path.rglob("*.json")} == {
        "_outside.json",
        "a_b.json",
        "a_b-2.json",
        "plain-1.2.json",
    }
    assert {path.parent.name for path in tmp_path.rglob("*.json")} == {"out"}


def test_unreadable_certificates_are_errors_that_name_the_cause(tmp_path):
    texts = {"broken": "{", "empty": "{}", "later": '{"version": 2}', "deep": "[" * 200_000}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    found = lemmata.verify(*[tmp_path / name for name in (*texts, "missing")])
    causes = ["not JSON", "no version", "version 2", "nested too deeply", "cannot be read"]
    assert all(
        result.verdict == "error" and cause in result.reason for result, cause in zip(found, causes, strict=True)
    )


def test_a_certificate_says_whether_it_trusts_z3():
    stored = [json.loads(path.read_text()) for path in STORED]
    certificate = next(own for own in stored if own["uses_z3"])
    honest, silent = lemmata.verify(certificate, certificate | {"uses_z3": False})
    assert "trusting Z3" in honest.reason and silent.verdict == "error"


def test_stored_certificates_still_verify_and_cover_every_rule():
    assert {result.id: result.reason for result in lemmata.verify(*STORED) if result.verdict != "proved"} == {}
    assert {step["rule"] for path in STORED for step in json.loads(path.read_text())["steps"]} == RULES.keys()


def test_the_manual_gives_every_rule_and_method():
    assert all(f"`{rule}`" in (ROOT / "docs" / "kernel.md").read_text() for rule in RULES)
    methods = [path.stem for path in (ROOT / "checks" / "prover" / "methods").glob("[a-z]*.py")]
    assert all(f"`{name}`" in (ROOT / "docs" / "proofs.md").read_text() for name in methods)


def test_a_bound_that_the_kernel_cannot_read_stays_checked_and_shows_its_steps():
    bound = Claim(
        "prob(gap > log(size/delta)/sum(counts)) <= delta",
        "delta in (0, 1]",
        over="learning problems",
        effort=0.05,
        proof=["tangent", "classic.hoeffding-step-chord"],
    )
    result, _ = lemmata.check(bound, Claim("1 + x <= exp(x)", "x in reals", name="tangent"), jobs=1, timeout=60)
    assert (result.verdict, result.proof) == (
        "checked",
        {"tangent": "proved", "classic.hoeffding-step-chord": "proved"},
    )


def test_the_time_limit_holds_for_a_proof():
    result = lemmata.prove("(x + y + 1/3)^120*exp(x) >= sin(x*y)^97*(x - y)^119", "x, y > 0", timeout=0.05)
    assert result.verdict == "undecided" and "time limit" in result.reason
