"""The tutorials' commands print what they show, in which … stands for anything."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from lemmata.checks import cli

DOCS = Path(__file__).parents[1] / "docs"
PAGE = (DOCS / "tutorial.md").read_text(encoding="utf-8")
SECOND_PAGE = (DOCS / "tutorial-probability.md").read_text(encoding="utf-8")


def test_its_listings_are_from_its_files():
    files = "".join((DOCS / "tutorial" / name).read_text() for name in ("hedge.tex", "hedge.py"))
    listings = re.findall(r"```(?:latex|text)\n(.*?)```", PAGE, re.DOTALL)
    assert len(listings) == 4 and all(listing in files for listing in listings)


def followed(page, capsys):
    """The exit status of each command."""
    paper, statuses = Path("hedge.tex"), []
    for step in re.finditer(r"```console\n\$ lemmata (.*?)\n(.*?)```|change `(.*?)` to `(.*?)`", page, re.DOTALL):
        command, shown, old, new = step.groups()
        if old:
            paper.write_text(paper.read_text().replace(old, new))
            continue
        quick = {"audit": ["--effort", "0.2"], "best": []}.get(command.split()[0], ["--jobs", "1"])
        statuses.append(cli.run([*shlex.split(command), *quick, "--timeout", "600"]))
        printed = capsys.readouterr().out
        assert re.search(".*".join(re.escape(part.strip()) for part in shown.split("…")), printed, re.DOTALL), printed
    return statuses


def test_following_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(DOCS / "tutorial", tmp_path / "copy"))
    assert followed(PAGE, capsys) == [1, 0, 1, 0, 0]
    assert Path("report/index.html").read_text(encoding="utf-8").count("The proof") == 5


@pytest.mark.parametrize(("name", "statuses"), [("../README.md", [1]), ("manuscripts.md", [3, 3])])
def test_the_paper_that_a_page_opens_with(name, statuses, tmp_path, monkeypatch, capsys):
    page = (DOCS / name).read_text(encoding="utf-8").partition("$ lemmata prove")[0]
    monkeypatch.chdir(tmp_path)
    Path("paper.tex").write_text(re.search(r"```latex\n(.*?)```", page, re.DOTALL)[1])
    assert followed(page, capsys) == statuses


def test_the_second_lists_its_files_whole():
    files = [(DOCS / "tutorial" / name).read_text() for name in ("first.toml", "fast-rate.toml")]
    assert re.findall(r"```(?:toml|text)\n(.*?)```", SECOND_PAGE, re.DOTALL) == files


def test_following_the_second(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(DOCS / "tutorial", tmp_path / "copy"))
    assert followed(SECOND_PAGE, capsys) == [1, 0, 0]
    assert len(json.loads(Path("proofs/fast-rate.json").read_text())["lemmas"]) == 1
    paper = Path("fast-rate.tex").read_text(encoding="utf-8")
    assert paper.count("Proof.") == 2 and all(
        words in paper for words in ("Chernoff", "induction", "By one-hypothesis")
    )
