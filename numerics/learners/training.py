"""Adam on the cross-entropy. Run r of a seed has its own start and its own shuffles, whichever runs it is beside."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from lemmata.numerics.batched.namespaces import cast, to_numpy
from lemmata.numerics.learners.architectures import ResNet18, StackedMLPs
from lemmata.numerics.learners.risks import Risks, risks
from lemmata.numerics.placement import full_precision, placed, working_bytes

_SHIFT = 4


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int
    learning_rate: float


def run_random(seed: int, width: int, run: int) -> np.random.Generator:
    return np.random.default_rng([seed, width, run])


def fit_mlps(
    x: np.ndarray,
    y: np.ndarray,
    classes: int,
    width: int,
    randoms: Sequence[np.random.Generator],
    schedule: Schedule,
    device: str,
) -> StackedMLPs:
    inputs, labels = placed(x, device).flatten(1), placed(y, device)
    network = StackedMLPs(inputs.shape[1], width, classes, randoms).to(device)
    # Allocating these afresh at each step would cost more than filling them.
    gathered = inputs.new_empty(len(randoms) * min(schedule.batch_size, len(y)), inputs.shape[1])
    scratch = torch.empty_like(network.weights[0])

    def losses(batch: Tensor) -> Tensor:
        rows = torch.index_select(inputs, 0, batch.flatten(), out=gathered[: batch.numel()])
        scores = network.on_own_examples(rows.view(*batch.shape, -1), scratch)
        return cross_entropy(scores, labels[batch], reduction="none").mean(dim=1)

    _train(network, losses, len(y), randoms, schedule, device)
    return network


def fit_resnet(
    x: np.ndarray,
    y: np.ndarray,
    classes: int,
    width: int,
    random: np.random.Generator,
    schedule: Schedule,
    augment: bool,
    device: str,
) -> ResNet18:
    images, labels = placed(x, device), placed(y, device)
    network = ResNet18(x.shape[1], width, classes, random).to(device)

    def losses(batch: Tensor) -> Tensor:
        chosen = images[batch[0]]
        return cross_entropy(network(augmented(chosen, random) if augment else chosen), labels[batch[0]])[None]

    _train(network, losses, len(y), [random], schedule, device)
    return network


def augmented(images: Tensor, random: np.random.Generator) -> Tensor:
    """Each image shifted by up to 4 pixels each way, and mirrored half the time."""
    count, colours, height, width = images.shape
    rows, columns = (random.integers(0, 2 * _SHIFT + 1, (count, 1)) + np.arange(side) for side in (height, width))
    columns = np.where(random.random((count, 1)) < 0.5, columns[:, ::-1], columns)
    places = placed(rows[:, :, None] * (width + 2 * _SHIFT) + columns[:, None], images.device)
    padded = pad(images, (_SHIFT,) * 4).flatten(2)
    return padded.gather(2, places.view(count, 1, -1).expand(-1, colours, -1)).view(images.shape)


def measured(network: nn.Module, x: np.ndarray, y: np.ndarray, floats_per_example: int, device: str) -> Risks:
    """The network's risks on these examples, on the host: one for each run of a stack."""
    step, totals = max(1, working_bytes(device) // (32 * floats_per_example)), []
    with torch.no_grad(), full_precision(device):
        for start in range(0, len(y), step):
            scores = network(placed(x[start : start + step], device)).mT
            one_hot = placed(y[start : start + step], device) == torch.arange(scores.shape[-2], device=device)[:, None]
            totals.append(torch.stack(risks(scores, cast(one_hot, torch.float64) / len(y))))
    return Risks(*to_numpy(sum(totals)))


def _train(
    network: Any,
    losses: Callable[[Tensor], Tensor],
    examples: int,
    randoms: Sequence[np.random.Generator],
    schedule: Schedule,
    device: str,
) -> None:
    """Leaves the network ready to evaluate, with `losses[epoch, run]`, the means over each epoch's batches."""
    fused = torch.device(device).type in ("cpu", "cuda")
    optimiser, history = torch.optim.Adam(network.parameters(), schedule.learning_rate, fused=fused), []
    with torch.enable_grad(), full_precision(device):
        for _ in range(schedule.epochs):
            order = placed(np.stack([random.permutation(examples) for random in randoms]), device)
            total = torch.zeros(len(randoms), device=device)
            for batch in order.split(schedule.batch_size, dim=1):
                optimiser.zero_grad()
                loss = losses(batch)
                # Adam treats each weight alone, so a sum of the runs' losses trains each as if it were alone.
                loss.sum().backward()
                optimiser.step()
                total.add_(loss.detach(), alpha=batch.shape[1] / examples)
            history.append(total)
    optimiser.zero_grad()
    network.eval()
    network.losses = to_numpy(torch.stack(history))
