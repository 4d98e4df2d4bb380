import gc
import json
import os
import tracemalloc
from pathlib import Path

import pytest

from lemmata import InputError, Problem, load_claims
from lemmata.checks.runner.targets import jobs_for
from lemmata.numerics.files import write_text
from lemmata.numerics.formulas.parse import _parse
from lemmata.theorems.claim_files import Unreadable, read_file

CLAIMS = '[[claim]]\nname = "é"\nfor = "x > 0"\nholds = "x < x + 1"\n\n[[claim]]\nholds = "1 < 2"\n'
PROBLEM = '{"name": "é",\n"joint": [["1/4", "3/4"]],\n"hypotheses": [[["1/2", "1/2"]]], "n": 2, "learner": "erm"}\n'
SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "two boms": lambda text: f"\ufeff{text}".encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "cr cr lf and ctrl-z": lambda text: (text.replace("\n", "\r\r\n") + "\x1a").encode(),
    "fenced": lambda text: f"```toml\n{text}```\n".encode(),
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_however_it_is_saved(saved, tmp_path):
    (tmp_path / "a.toml").write_bytes(saved(CLAIMS))
    (tmp_path / "a.json").write_bytes(saved(PROBLEM))
    assert [claim.name for claim in load_claims(tmp_path / "a.toml")] == ["é", "1 < 2"]
    assert Problem.load(tmp_path / "a.json").to_dict() == Problem.from_dict(json.loads(PROBLEM)).to_dict()


def test_a_word_processor_s_quotes_and_spaces(tmp_path):
    (tmp_path / "a.toml").write_text('[[claim]]\nholds\u00a0= “1 < 2”\nnote = "a “b”"\n\ufeff' + CLAIMS, "utf-8")
    first, *rest = load_claims(tmp_path / "a.toml")
    assert (first.holds, first.note, len(rest)) == ("1 < 2", "a “b”", 2)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("holds = x < 1", "go in quotes"),
        ("holds: 'x < 1'", "key = value"),
        ('holds = "\\log x < 1"', "backslash"),
        ('holds = "x < 1', "never closed"),
        ('name = "b"', r"\[\[claim\]\] is missing"),
        ('Holds = "1 < 2"', "did you mean 'holds'"),
        ('assume = "1 < 2"', "did you mean 'given'"),
    ],
)
def test_a_slip_has_its_line_and_leaves_the_other_claims(line, cause, tmp_path):
    (tmp_path / "a.toml").write_text(f'[[claim]]\nname = "a"\n{line}\n{CLAIMS}', "utf-8")
    bad, *good = read_file(tmp_path / "a.toml")
    assert isinstance(bad, Unreadable) and [claim.location[-2:] for claim in good] == [":4", ":9"]
    with pytest.raises(InputError, match=f"a.toml:3: .*{cause}"):
        load_claims(tmp_path / "a.toml")


def test_lines_are_right_in_every_kind_of_file(tmp_path):
    (tmp_path / "a.toml").write_text('\n[[claim]]\nholds = "1 < 3"\nnote = """\n[[claim]]\n"""\n' + CLAIMS, "utf-8")
    (tmp_path / "a.py").write_text("from lemmata import Claim\n\nfirst = Claim('1 < 2')\n")
    assert [claim.location[-3:] for claim in load_claims(tmp_path / "a.toml")] == ["l:2", "l:7", ":12"]
    assert load_claims(tmp_path / "a.py")[0].location.endswith("a.py:3")
    assert [job.name for job in jobs_for([f"{tmp_path}/a.toml:7", f"{tmp_path}/a.toml:9"])] == ["é", "é"]
    assert "no claim starts" in jobs_for([f"{tmp_path}/a.toml:1"])[0].reason
    assert "did you mean 'a.toml'" in jobs_for([f"{tmp_path}/b.toml:1"])[0].reason


def test_numbers_of_a_problem():
    assert Problem([["25 %", "¾"]], [[["1⁄2", "5e−1"]]], "2").to_dict()["joint"] == [["1/4", "3/4"]]
    for text, cause in (("0,25", "decimal point"), ("1½", "not a number"), ("10²", "not a number"), ("1/2%", "not a")):
        with pytest.raises(InputError, match=rf"joint\[0\]\[0\].*{cause}"):
            Problem([[text, "3/4"]], [[["1/2", "1/2"]]], 2)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"1/4"', "1/4", "a.json:2: .*fraction goes in quotes"),
        ('"3/4"]', '"3/4",]', "a.json:2: .*remove the comma"),
        ('"joint"', "'joint'", "double quotes"),
        ('"joint"', '"JOINT"', "did you mean 'joint'"),
    ],
)
def test_slips_in_a_problem_file(old, new, cause, tmp_path):
    (tmp_path / "a.json").write_text(PROBLEM.replace(old, new), "utf-8")
    with pytest.raises(InputError, match=cause):
        Problem.load(tmp_path / "a.json")


def test_a_long_file_keeps_no_trees(tmp_path):
    def held(count):
        claims = (f'[[claim]]\nfor = "x > 0"\nholds = "log(1 + x) <= x + {count}/{k + 1}"\n' for k in range(count))
        (tmp_path / "a.toml").write_text("".join(claims))
        tracemalloc.start()
        loaded = load_claims(tmp_path / "a.toml")
        _parse.cache_clear()
        gc.collect()
        size = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        assert loaded[-1].sympy_hypotheses()
        return size

    held(1)
    assert held(100) < 100 * 2_500


def test_an_interrupted_write_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    path = tmp_path / "out.txt"
    path.write_text("old")
    path.chmod(0o600)

    def half(self, data):
        self.write_text("ne")
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "write_bytes", half)
        write_text(path, "new")
    assert (os.listdir(tmp_path), path.read_text()) == (["out.txt"], "old")
    write_text(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("#" * 20_000_000, "larger than the limit"),
        ("a." * 20_000 + "b = 1", "nested too deeply"),
        ("given = " + "[" * 3_000 + "]" * 3_000, "nested too deeply"),
        (f'given = "{"exp(" * 1_001}1{")" * 1_001} > 0"', "nested deeper than the limit"),
        ("effort = " + "9" * 9_000, "too long"),
        ("witness = { x = 0x" + "f" * 100_000 + " }", "limit"),
        ('note = """\n' + '\\"""\n' * 50_000, "never closed"),
    ],
    ids=range(7),
)
def test_past_a_limit(line, cause, tmp_path):
    (tmp_path / "a.toml").write_text(f'[[claim]]\nfor = "x > 0"\nholds = "x > 0"\n{line}\n')
    with pytest.raises(InputError, match=cause):
        load_claims(tmp_path / "a.toml")
