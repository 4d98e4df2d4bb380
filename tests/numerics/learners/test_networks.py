import re
import sys

import numpy as np
import pytest

from lemmata import InputError, train_mlps, train_resnet18

torch = pytest.importorskip("torch")
from lemmata.checks.benchmarks._network_loop import losses_of_a_loop  # noqa: E402
from lemmata.numerics.learners import training  # noqa: E402
from lemmata.numerics.learners.architectures import ResNet18  # noqa: E402

Y = np.arange(50) % 3
X = (np.random.default_rng(0).integers(60, size=(50, 1, 9, 9)) + 90 * Y[:, None, None, None]).astype(np.uint8)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("x", [X, X / 255], ids=["bytes", "floats"])
def test_stacked_runs_are_those_of_a_plain_loop(x, threads, monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: threads)
    stacked = train_mlps(x, Y, width=5, runs=3, epochs=3, batch_size=16, learning_rate=0.01, seed=4, device="cpu")
    randoms = [training.run_random(4, 5, run) for run in range(3)]
    assert stacked.losses == pytest.approx(
        losses_of_a_loop(X, Y, 3, 5, randoms, training.Schedule(3, 16, 0.01)), rel=1e-4
    )
    assert len(set(stacked.losses[-1])) == 3


def test_measured_risks_are_torchs_own_in_any_chunks(monkeypatch):
    network = train_mlps(X, Y, width=5, runs=2, epochs=1, device="cpu")
    scores, labels = network(torch.tensor(X)).detach(), torch.tensor(Y)
    monkeypatch.setattr(training, "working_bytes", lambda device: 32 * 7)
    found = training.measured(network, X, Y, 1, "cpu")
    for run, own in enumerate(scores):
        assert found.cross_entropy[run] == pytest.approx(float(torch.nn.functional.cross_entropy(own, labels)))
        assert found.error[run] == pytest.approx(float((own.argmax(1) != labels).double().mean()))
        assert found.risk[run] == pytest.approx(1 - float(own.softmax(1)[range(50), labels].mean()))


def test_resnet18_has_its_known_size_and_learns():
    standard = ResNet18(3, 64, 10, np.random.default_rng(0))
    assert round(sum(weights.numel() for weights in standard.parameters()), -4) == 11_170_000
    network = train_resnet18(X, Y, width=3, epochs=8, batch_size=10, learning_rate=0.01, device="cpu")
    assert (network(torch.tensor(X)).argmax(1).numpy() == Y).mean() > 0.9


def test_augmentation_shifts_and_mirrors():
    image = np.arange(1, 163, dtype=np.uint8).reshape(2, 9, 9)
    padded = np.pad(image, ((0, 0), (4, 4), (4, 4)))
    crops = [padded[:, row : row + 9, column : column + 9] for row in range(9) for column in range(9)]
    possible = {crop[..., ::step].tobytes() for crop in crops for step in (1, -1)}
    found = training.augmented(torch.tensor(np.stack([image] * 2000)), np.random.default_rng(0))
    assert {one.numpy().tobytes() for one in found} == possible


def test_a_run_that_diverges_says_so():
    with pytest.warns(RuntimeWarning, match="did not converge"):
        train_mlps(X, Y, width=8, epochs=2, learning_rate=1e20, device="cpu")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: train_mlps(X, Y, width=0, epochs=1), "width must be a whole number"),
        (lambda: train_mlps(X, Y - 1, width=1, epochs=1), "y must hold 50 whole numbers from 0"),
        (lambda: train_resnet18(X[:, 0], Y, width=1, epochs=1), "[image, colour, row, column]"),
        (lambda: train_resnet18(X.transpose(0, 2, 3, 1), Y, width=1, epochs=1), "at least 9 pixels"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(InputError, match=re.escape(words)):
        call()


def test_without_torch_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=re.escape('pip install ".[torch]"')):
        train_mlps(X, Y, width=1, epochs=1)
