"""MLP runs one after another, as a user of torch would write them. It is the peer of the stacked runs."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from lemmata.numerics.learners.architectures import StackedMLPs, as_floats
from lemmata.numerics.learners.training import Schedule


def losses_of_a_loop(
    x: np.ndarray, y: np.ndarray, classes: int, width: int, randoms: Sequence[np.random.Generator], schedule: Schedule
) -> np.ndarray:
    """[epoch, run], from the same starts and shuffles as the stacked runs."""
    inputs, labels = as_floats(torch.tensor(x)).flatten(1), torch.tensor(y)
    losses = np.zeros((schedule.epochs, len(randoms)))
    for run, random in enumerate(randoms):
        start = StackedMLPs(inputs.shape[1], width, classes, [random])
        layers = [nn.Linear(*weight.shape[:0:-1]) for weight in start.weights]
        for layer, weight, bias in zip(layers, start.weights, start.biases):
            layer.weight.data, layer.bias.data = weight.data[0], bias.data[0, :, 0]
        network = nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU(), layers[2])
        optimiser = torch.optim.Adam(network.parameters(), schedule.learning_rate, fused=True)
        for epoch in range(schedule.epochs):
            for batch in torch.from_numpy(random.permutation(len(y))).split(schedule.batch_size):
                optimiser.zero_grad()
                loss = nn.functional.cross_entropy(network(inputs[batch]), labels[batch])
                loss.backward()
                optimiser.step()
                losses[epoch, run] += loss.item() * len(batch) / len(y)
    return losses
