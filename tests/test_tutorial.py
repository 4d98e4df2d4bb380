"""The tutorial's commands print what it shows, in which … stands for anything."""

import re
import shlex
import shutil
from pathlib import Path

from lemmata.checks import cli

DOCS = Path(__file__).parents[1] / "docs"
PAGE = (DOCS / "tutorial.md").read_text(encoding="utf-8")


def test_its_listings_are_from_its_files():
    files = "".join((DOCS / "tutorial" / name).read_text() for name in ("hedge.tex", "hedge.py"))
    listings = re.findall(r"```(?:latex|text)\n(.*?)```", PAGE, re.DOTALL)
    assert len(listings) == 4 and all(listing in files for listing in listings)


def test_following_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(DOCS / "tutorial", tmp_path / "copy"))
    paper, statuses = Path("hedge.tex"), []
    for step in re.finditer(r"```console\n\$ lemmata (.*?)\n(.*?)```|change `(.*?)` to `(.*?)`", PAGE, re.DOTALL):
        command, shown, old, new = step.groups()
        if old:
            paper.write_text(paper.read_text().replace(old, new))
            continue
        quick = {"audit": ["--effort", "0.2"], "best": []}.get(command.split()[0], ["--jobs", "1"])
        statuses.append(cli.run([*shlex.split(command), *quick, "--timeout", "600"]))
        printed = capsys.readouterr().out
        assert re.search(".*".join(re.escape(part.strip()) for part in shown.split("…")), printed, re.DOTALL), printed
    assert statuses == [1, 0, 1, 0, 0]
    assert Path("report/index.html").read_text(encoding="utf-8").count("The proof") == 5
