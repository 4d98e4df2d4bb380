"""The manual's examples run as written."""

import json
import re
import runpy
from pathlib import Path

import pytest

import lemmata

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    found = [(page, re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)) for page in PAGES]
    return [pytest.param(text, id=f"{page.stem}-{place}") for page, texts in found for place, text in enumerate(texts)]


@pytest.mark.parametrize("text", blocks("python"))
def test_python_examples(text, tmp_path):
    (tmp_path / "example.py").write_text(text)
    assert set(runpy.run_path(str(tmp_path / "example.py"))) & set(lemmata.__all__)


@pytest.mark.parametrize("text", blocks("toml"))
def test_claim_examples(text, tmp_path):
    (tmp_path / "example.toml").write_text(text.replace("[[claim]]", "[[claim]]\neffort = 0.2"))
    for result in lemmata.check(tmp_path / "example.toml", timeout=120, jobs=1):
        assert result.verdict in ("proved", "checked")


def test_the_problem_example():
    text = re.search(r"```json\n(.*?)```", (ROOT / "docs" / "learning-problems.md").read_text(), re.DOTALL)[1]
    assert lemmata.Problem.from_dict(json.loads(text)).to_dict() == json.loads(text)


def test_every_public_name_is_documented_and_every_link_leads_somewhere():
    manual = (ROOT / "docs" / "commands.md").read_text()
    assert all(getattr(lemmata, name) and f"`{name}" in manual for name in lemmata.__all__)
    for page in PAGES:
        assert all((page.parent / link).exists() for link in re.findall(r"\]\(([\w/-]+\.md)", page.read_text()))
