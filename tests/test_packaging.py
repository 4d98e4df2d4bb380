"""The wheel, as a user without torch gets it."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
CLAIMS = '[[claim]]\nfor = "x > -1"\nholds = "log(1 + x) <= x"\n'


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Built from the source archive, as pip and build do."""
    pytest.importorskip("hatchling")
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", folder], cwd=ROOT, check=True)
    subprocess.run([sys.executable, "-m", "tarfile", "-e", *folder.glob("*.tar.gz"), folder / "source"], check=True)
    (source,) = (folder / "source").iterdir()
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=source, check=True)
    with zipfile.ZipFile(*folder.glob("*.whl")) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def test_the_wheel_holds_the_whole_package_and_nothing_else(site):
    def files(folder):
        parts = [part for top in folder.iterdir() for part in (top, *top.glob("**/*"))]
        return {part.relative_to(folder) for part in parts if part.is_file() and "__pycache__" not in part.parts}

    assert [path.name for path in site.iterdir() if path.suffix != ".dist-info"] == ["lemmata"]
    assert files(site / "lemmata") == files(ROOT / "src" / "lemmata") >= {Path("py.typed")}


def test_it_runs_from_another_folder_without_torch(site, tmp_path):
    (tmp_path / "hidden").mkdir()
    (tmp_path / "hidden" / "sitecustomize.py").write_text("import sys\nsys.modules['torch'] = None\n")
    (tmp_path / "mine.toml").write_text(CLAIMS)

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), str(tmp_path / "hidden")])}
        done = subprocess.run([sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True)
        return done.stdout.decode()

    assert run("-c", "import lemmata; print(lemmata.__file__)").startswith(str(site))
    printed = run("-m", "lemmata", "check", "mine.toml", "cross.torch.g", "--json", "--jobs", "1", "--timeout", "120")
    proved, skipped = json.loads(printed)["results"]
    assert (proved["verdict"], skipped["verdict"]) == ("proved", "stated") and "pip install" in skipped["reason"]
