import csv
import json
import re
import sys
from dataclasses import replace

import numpy as np
import pytest

from lemmata import InputError, reproduce
from lemmata.checks import cli
from lemmata.checks.benchmarks import learners
from lemmata.checks.experiments import fashion_mlp, features, gaussian_mixture, linear_evaluation, resnet_width, wilks
from lemmata.checks.experiments.intervals import Estimate
from lemmata.checks.experiments.tables import Column, Table
from lemmata.numerics.datasets.images import SOURCES

HERE = {"device": "cpu", "jobs": 1}


@pytest.fixture(autouse=True)
def tiny(monkeypatch, tmp_path):
    monkeypatch.setenv("LEMMATA_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    for module, changes in (
        (wilks, {"sizes": (1, 100), "draws": 500}),
        (gaussian_mixture, {"classes": (2,), "dimensions": (16, 20, 24), "runs": 2}),
        (fashion_mlp, {"widths": (4, 8), "runs": 2, "epochs": 1}),
        (resnet_width, {"widths": (1, 2), "runs": 2, "epochs": 1}),
    ):
        monkeypatch.setitem(module.SCALES, "quick", replace(module.SCALES["quick"], **changes))


@pytest.fixture
def images(tmp_path):
    random, y = np.random.default_rng(0), np.arange(30) % 10
    x = random.integers(20, size=(30, 9, 9)) + 25 * y[:, None, None]
    for name, array in zip(SOURCES["fashion-mnist"].checksums, (x, y, x[:12], y[:12])):
        header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
        (tmp_path / name).write_bytes(header + array.astype(np.uint8).tobytes())
    return tmp_path


@pytest.mark.parametrize("name", ["wilks", "gaussian-mixture", "fashion-mlp", "resnet-width"])
def test_an_experiment_writes_its_folder(name, images, tmp_path):
    if needs_images := name in ("fashion-mlp", "resnet-width"):
        pytest.importorskip("torch")
    results = reproduce(name, data=images if needs_images else None, **HERE)
    folder = tmp_path / "results" / f"{name}-quick"
    document = json.loads((folder / "result.json").read_text())
    assert (document["version"], document["scale"]) == (1, "quick")
    assert document["results"] == [result.to_dict() for result in results]
    for result in results:
        assert result.verdict in ("reproduced", "not-reproduced")
        assert f"quick scale, on {document['data']}" in result.reason
        assert result.experiment["low"] <= result.experiment["high"]
    assert ("Fashion-MNIST (30 training and 12 test" in document["data"]) == needs_images
    rows = list(csv.DictReader((folder / "table.csv").read_text().splitlines()))
    assert [{key: float(value) for key, value in row.items()} for row in rows] == document["tables"][0]["rows"]
    assert (folder / "table.tex").read_text().count(r"\\") == len(rows) + 1
    assert [(folder / f"figure.{kind}").read_bytes()[1:4] for kind in ("png", "pdf")] == [b"PNG", b"PDF"]


def test_an_interrupted_run_resumes_to_the_same_table(tmp_path):
    def interrupt(what, done, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        reproduce("wilks", output="broken", progress=interrupt, **HERE)
    saved = sorted((tmp_path / "broken" / "cells").iterdir())
    assert len(saved) == 3
    saved[0].write_text('{"version": 1, "val')
    steps = []
    reproduce("wilks", output="broken", progress=lambda what, done, total: steps.append(done), **HERE)
    assert steps == [2, 3, 4]
    reproduce("wilks", output="whole", device="cpu", jobs=2)
    table = (tmp_path / "whole" / "table.csv").read_text()
    assert (tmp_path / "broken" / "table.csv").read_text() == table
    reproduce("wilks", output="whole", seed=1, **HERE)
    assert (tmp_path / "whole" / "table.csv").read_text() != table


def test_features_are_computed_once(images, monkeypatch):
    pytest.importorskip("transformers")
    calls = []

    def flattened(images, backbone, device):
        calls.append(len(images))
        return images.reshape(len(images), -1).astype(np.float32)

    monkeypatch.setattr(features, "extract_features", flattened)
    monkeypatch.setattr(features, "SHARD", 20)
    first, again = (
        reproduce("linear-evaluation", data=images, backbones="microsoft/resnet-50", output=folder, **HERE)
        for folder in ("one", "two")
    )
    assert calls == [20, 10, 12]
    protocol = json.loads((images / "one" / "result.json").read_text())["protocol"]
    assert protocol["backbones"] == ["microsoft/resnet-50"]
    assert [result.reason for result in first] == [result.reason for result in again]
    assert [result.id.rpartition("resnet-50-")[2] for result in first] == ["faster", "two-regimes"]


def test_own_features_from_the_command_line(tmp_path, capsys):
    random, y = np.random.default_rng(0), np.arange(300) % 2
    arguments = ["reproduce", "linear-evaluation", "--features", "$a_b$.npz", "--C", "0.5", "-o", "out", "--jobs", "1"]
    arguments += ["--device", "cpu"]
    errors = []
    for apart in (9, 0):
        x = random.normal(size=(300, 3)) + apart * y[:, None]
        np.savez("$a_b$.npz", train_x=x[:60], train_y=y[:60], test_x=x[60:], test_y=y[60:])
        assert cli.run([*arguments, "--json"] if apart else arguments) == 1
        errors.append(
            json.loads((tmp_path / "out" / "result.json").read_text())["tables"][0]["rows"][0]["logistic_error"]
        )
        out, err = capsys.readouterr()
        assert "cells: 3 of 3" in err
        assert json.loads(out)["results"][0]["experiment"]["scale"] == "quick" if apart else "two_regimes" in out
    # The second file has the name of the first, and must not be served its cells.
    assert errors == pytest.approx([0, 0.5], abs=0.1)
    assert r"\$a\_b\$.npz" in (tmp_path / "out" / "table.tex").read_text()


def test_a_fit_that_did_not_converge_is_reported(monkeypatch):
    fit = linear_evaluation.fit_logistic
    monkeypatch.setattr(linear_evaluation, "fit_logistic", lambda samples, C: fit(samples, C, steps=0))
    x, y = np.arange(30.0)[:, None], np.arange(30) // 15
    np.savez("mine.npz", train_x=x, train_y=y, test_x=x, test_y=y)
    with pytest.warns(RuntimeWarning, match="6 fits of logistic regression did not converge"):
        assert "did not converge" in reproduce("linear-evaluation", features="mine.npz", **HERE)[0].note


def test_tables_in_latex():
    columns = [Column("a", "$a$", ".1f"), Column("b", "$b$", ".1f"), Column("c", "c", ".0e"), Column("d", "d")]
    text = Table("table", "", columns, [[Estimate(1, 0, 2), Estimate(1, 0, 3), 2e-9, "5% & #1"]]).latex("")
    assert r"$1.0 \pm 1.0$ & $1.0\ [0.0, 3.0]$ & $2\cdot 10^{-9}$ & 5\% \& \#1 \\" in text


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("wilk", {}, "did you mean 'wilks'"),
        ("wilks", {"scale": "full"}, "quick or paper"),
        ("wilks", {"backbones": ["a"]}, "wilks takes no --backbone"),
        ("wilks", {"seed": -1}, "the seed must be"),
        ("wilks", {"output": "t10k-labels-idx1-ubyte.gz/out"}, "t10k-labels-idx1-ubyte.gz is not a folder"),
        ("gaussian-mixture", {"sampling": "both"}, "nested or fresh"),
        ("linear-evaluation", {"scale": "paper", "data": "."}, "CIFAR-10 was not found"),
        ("linear-evaluation", {"features": "f.npz", "backbones": "a"}, "--backbone cannot go with it"),
        ("linear-evaluation", {"C": -1}, "C must be"),
    ],
)
def test_bad_input_is_named(name, options, words, images):
    with pytest.raises(InputError, match=re.escape(words)):
        reproduce(name, **options, **HERE)


@pytest.mark.parametrize(
    ("module", "name", "options", "extra"),
    [
        ("torch", "linear-evaluation", {"data": ".", "device": "cpu"}, "vision"),
        ("torch", "fashion-mlp", {}, "torch"),
        ("distributed", "wilks", {"scheduler": "127.0.0.1:0"}, "cluster"),
    ],
)
def test_a_missing_extra_is_named(module, name, options, extra, images, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=re.escape(f'pip install ".[{extra}]"')):
        reproduce(name, **options)


def test_the_benchmark_notices_a_worse_objective(monkeypatch):
    monkeypatch.setattr(gaussian_mixture, "TARGET_ERROR", 0.25)
    monkeypatch.setattr(learners, "_ROUNDS", 1)
    figures = learners.run(dimensions=(12,), images=20)
    assert figures["agrees_with_peer"]
    assert "L-BFGS" in learners.lines(figures)[1]
    loose = learners.LogisticRegression(tol=10)
    monkeypatch.setattr(learners, "LogisticRegression", lambda: loose)
    assert not learners._linear(12)["agrees"]
