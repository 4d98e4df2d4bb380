import re
from xml.etree import ElementTree

import pytest

from lemmata import Result, save_junit
from lemmata.checks import cli

CLAIMS = """
[[claim]]
name = "<b> & \\u0007]]>"
for = "x > -1"
holds = "log(1+x) >= x - x^2"

[[claim]]
for = "x > -1"
holds = "log(1+x) <= x"

[[claim]]
name = "typo"
holds = "sqr(2) < 2"
"""
PAPER = "% lemmata: for x > 0\n\\begin{align}\n\\ln x &\\le x \\\\\n &\\le x^2\n\\end{align}\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.toml").write_text(CLAIMS)
    (tmp_path / "paper.tex").write_text(PAPER)


def test_messages_and_junit_point_at_each_fault(capsys):
    assert cli.run(["check", "mine.toml", "paper.tex", "--brief", "--junit", "out/j.xml", "--jobs", "1"]) == 2
    messages = re.findall(r"^(\S+):(\d+): error: (\w+)", capsys.readouterr().out, re.MULTILINE)
    assert messages == [("mine.toml", "2", "refuted"), ("mine.toml", "13", "holds"), ("paper.tex", "4", "refuted")]
    root = ElementTree.parse("out/j.xml").getroot()
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["4", "2", "1"]
    false, true, typo, display = root.iter("testcase")
    assert false.get("name") == "<b> & \ufffd]]>" and '{"x": "-3/4"}' in false.find("failure").text
    assert true.find("failure") is None and true.find("properties/property").get("value") == "proved"
    assert (typo.get("line"), display.get("file"), display.get("line")) == ("13", "paper.tex", "4")


@pytest.mark.parametrize(
    ("verdict", "expect", "options", "outcomes"),
    [
        ("checked", None, {}, []),
        ("checked", None, {"strict": True}, ["failure"]),
        ("checked", "proved", {}, ["failure"]),
        ("undecided", None, {}, ["failure"]),
        ("refuted", "refuted", {}, []),
        ("proved", "refuted", {}, ["failure"]),
        ("stated", None, {}, ["skipped"]),
        ("proved", None, {"unfinished": 3}, ["error"]),
    ],
)
def test_a_case_fails_as_the_command_would(verdict, expect, options, outcomes):
    save_junit([Result(id="a", verdict=verdict, expect=expect, statement="", reason="")], "j.xml", **options)
    tags = [element.tag for element in ElementTree.parse("j.xml").iter()]
    assert [tag for tag in tags if tag in ("failure", "error", "skipped")] == outcomes


def test_a_file_that_cannot_be_written_is_known_before_the_run(capsys):
    assert cli.run(["check", "mine.toml", "--junit", "mine.toml/j.xml"]) == 2
    assert capsys.readouterr() == ("", "error: mine.toml/j.xml: cannot be written: mine.toml is not a folder\n")
