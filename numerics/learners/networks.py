"""Training the MLP and ResNet-18 on a user's arrays. torch is imported only once the arguments are in order."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from lemmata.numerics.batched.devices import resolve_device
from lemmata.numerics.batched.namespaces import to_numpy
from lemmata.numerics.errors import InputError
from lemmata.numerics.learners.arguments import features, number, whole
from lemmata.numerics.placement import require

_IMAGES = {4: "[image, colour, row, column]"}
_MOST_CLASSES = 100_000
# ResNet-18 halves an image three times, and batch normalisation needs more than one value.
_SMALLEST_SIDE = 9


def train_mlps(
    X: Any,
    y: Any,
    *,
    width: int,
    epochs: int,
    runs: int = 1,
    batch_size: int = 128,
    learning_rate: float = 1e-3,
    seed: int = 0,
    device: str = "auto",
) -> Any:
    """Independent networks with two hidden ReLU layers, trained at once by Adam on labels that count from 0.

    The result is a torch module that takes `[example, ...]` to the scores `[run, example, class]`. Its
    `losses[epoch, run]` shows how far training came. Inputs of dtype uint8 are scaled to [0, 1].
    """
    x, labels = _examples(X, y, {2: "[example, feature]", 3: "[image, row, column]", **_IMAGES})
    width, seed, schedule = whole(width, "width"), whole(seed, "seed", 0), _schedule(epochs, batch_size, learning_rate)
    from lemmata.numerics.learners.training import fit_mlps, run_random

    randoms = [run_random(seed, width, run) for run in range(whole(runs, "runs"))]
    return _reported(fit_mlps(x, labels, int(labels.max()) + 1, width, randoms, schedule, resolve_device(device)))


def train_resnet18(
    X: Any,
    y: Any,
    *,
    width: int,
    epochs: int,
    batch_size: int = 128,
    learning_rate: float = 1e-3,
    augment: bool = False,
    seed: int = 0,
    device: str = "auto",
) -> Any:
    """One ResNet-18, whose standard width is 64, as a torch module from images to the scores `[image, class]`.

    `augment` shifts and mirrors the images at random. The rest is as in `train_mlps`.
    """
    x, labels = _examples(X, y, _IMAGES)
    require_resnet_size(x)
    width, seed, schedule = whole(width, "width"), whole(seed, "seed", 0), _schedule(epochs, batch_size, learning_rate)
    from lemmata.numerics.learners.training import fit_resnet, run_random

    random, classes = run_random(seed, width, 0), int(labels.max()) + 1
    return _reported(fit_resnet(x, labels, classes, width, random, schedule, augment, resolve_device(device)))


def require_resnet_size(x: np.ndarray) -> None:
    if min(x.shape[2:]) < _SMALLEST_SIDE:
        raise InputError(
            f"the images have the shape {x.shape}, but must be {_IMAGES[4]}, at least {_SMALLEST_SIDE} pixels a side"
        )


def _examples(X: Any, y: Any, layouts: dict[int, str]) -> tuple[np.ndarray, np.ndarray]:
    if str(getattr(X, "dtype", "")).endswith("uint8") and X.ndim in layouts and all(X.shape):
        x = to_numpy(X)
    else:
        x = to_numpy(features(X, "X", layouts)).astype(np.float32)
    labels = to_numpy(y)
    if (
        labels.shape != (len(x),)
        or labels.dtype.kind not in "iu"
        or not 0 <= labels.min() <= labels.max() < _MOST_CLASSES
    ):
        raise InputError(f"y must hold {len(x):,} whole numbers from 0 to {_MOST_CLASSES - 1:,}, one for each example")
    return x, labels.astype(np.int64)


def _schedule(epochs: int, batch_size: int, learning_rate: float) -> Any:
    values = whole(epochs, "epochs"), whole(batch_size, "batch_size"), number(learning_rate, "learning_rate")
    require("torch", "training a network", "torch")
    from lemmata.numerics.learners.training import Schedule

    return Schedule(*values)


def _reported(network: Any) -> Any:
    first, last = network.losses[0], network.losses[-1]
    if failed := int((~np.isfinite(last) | (last > first)).sum()):
        message = f"{failed} of {len(last)} runs did not converge: the loss rose; lower learning_rate"
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    return network
