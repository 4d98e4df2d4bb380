"""The two networks. Weights are drawn by numpy on the host, so that a seed means the same on every device."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn


class StackedMLPs(nn.Module):
    """Independent networks with two hidden ReLU layers. `[example, ...]` gives the scores `[run, example, class]`."""

    def __init__(self, inputs: int, width: int, classes: int, randoms: Sequence[np.random.Generator]) -> None:
        super().__init__()
        self.weights, self.biases = nn.ParameterList(), nn.ParameterList()
        for fan_in, fan_out in pairwise((inputs, width, width, classes)):
            self.weights.append(torch.stack([_uniform((fan_out, fan_in), fan_in, random) for random in randoms]))
            self.biases.append(torch.stack([_uniform((fan_out, 1), fan_in, random) for random in randoms]))

    def forward(self, x: Tensor) -> Tensor:
        return self._upper_layers(self.weights[0] @ as_floats(x).flatten(1).mT).mT

    def on_own_examples(self, x: Tensor, scratch: Tensor) -> Tensor:
        """For training: `x[run, example, input]` gives `[run, class, example]`. `scratch` is for a gradient."""
        # With more threads, numpy's would fight torch's for the cores.
        in_numpy = x.device.type == "cpu" and torch.get_num_threads() == 1
        product = _ProductInNumpy.apply(self.weights[0], x, scratch) if in_numpy else self.weights[0] @ x.float().mT
        return self._upper_layers(product * _scale(x))

    def _upper_layers(self, product: Tensor) -> Tensor:
        """Examples are on the last axis, so that narrow layers stay vectorised."""
        x = product + self.biases[0]
        for layer in (1, 2):
            x = torch.baddbmm(self.biases[layer], self.weights[layer], x.relu())
        return x


class _ProductInNumpy(torch.autograd.Function):
    """weights @ xᵀ, which is most of a step. On some processors numpy's BLAS is twice as fast at it as torch's.

    Pixels become floats one run at a time, and again on the way back, so that the floats never leave the cache.
    """

    @staticmethod
    def forward(context: Any, weights: Tensor, x: Tensor, scratch: Tensor) -> Tensor:
        context.x, context.result = x.numpy(), scratch.numpy()
        product = np.empty((*x.shape[:2], weights.shape[1]), np.float32)
        floats = context.floats = np.empty(x.shape[1:], np.float32)
        for rows, of_run, out in zip(context.x, weights.detach().numpy(), product):
            floats[:] = rows
            _multiply(floats, of_run.T, out)
        return torch.from_numpy(product).mT.contiguous()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        for rows, of_run, out in zip(context.x, gradient.numpy(), context.result):
            context.floats[:] = rows
            _multiply(of_run, context.floats, out)
        return torch.from_numpy(context.result), None, None


def _multiply(a: np.ndarray, b: np.ndarray, out: np.ndarray) -> None:
    """OpenBLAS spares a product of under a million steps its copying, so one not far above that is cut in pieces."""
    pieces = 1 + len(a) * b.size // 1_000_000
    if pieces > 4 or len(a) % pieces:
        pieces = 1
    np.matmul(a.reshape(pieces, -1, len(b)), b, out=out.reshape(pieces, -1, b.shape[1]))


class ResNet18(nn.Module):
    """Pre-activation blocks of widths k, 2k, 4k and 8k. `[image, colour, row, column]` gives `[image, class]`."""

    def __init__(self, colours: int, width: int, classes: int, random: np.random.Generator) -> None:
        super().__init__()
        widths = [width * 2 ** (block // 2) for block in range(8)]
        self.layers = nn.Sequential(
            nn.Conv2d(colours, width, 3, padding=1, bias=False),
            *(_Block(before, after) for before, after in pairwise([width, *widths])),
        )
        self.head = nn.Linear(widths[-1], classes)
        for module in self.modules():
            if isinstance(module, nn.Conv2d | nn.Linear):
                for parameter in module.parameters():
                    parameter.data = _uniform(parameter.shape, module.weight[0].numel(), random)
        self.to(memory_format=torch.channels_last)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.layers(as_floats(x)).mean(dim=(2, 3)))


class _Block(nn.Module):
    def __init__(self, before: int, after: int) -> None:
        super().__init__()
        stride = after // before
        self.activation = nn.Sequential(nn.BatchNorm2d(before), nn.ReLU())
        self.residual = nn.Sequential(
            nn.Conv2d(before, after, 3, stride, padding=1, bias=False),
            nn.BatchNorm2d(after),
            nn.ReLU(),
            nn.Conv2d(after, after, 3, padding=1, bias=False),
        )
        self.shortcut = nn.Conv2d(before, after, 1, stride, bias=False) if stride > 1 else None

    def forward(self, x: Tensor) -> Tensor:
        active = self.activation(x)
        return self.residual(active) + (x if self.shortcut is None else self.shortcut(active))


def _scale(x: Tensor) -> float:
    """Bytes are pixels, and are scaled to [0, 1]."""
    return 1 / 255 if x.dtype == torch.uint8 else 1.0


def as_floats(x: Tensor) -> Tensor:
    return x.float() * _scale(x)


def _uniform(shape: Sequence[int], fan_in: int, random: np.random.Generator) -> Tensor:
    """The law that torch itself starts linear and convolutional layers from."""
    return torch.from_numpy(random.uniform(-1, 1, tuple(shape)) / math.sqrt(fan_in)).float()
