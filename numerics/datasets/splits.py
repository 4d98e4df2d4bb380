"""A data set with a training part and a test part, and random subsets of it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

_REDRAWS = 2_000


@dataclass(frozen=True, repr=False)
class DataSet:
    """Inputs lie along the first axis, and labels count from 0."""

    name: str
    classes: int
    train_x: np.ndarray
    train_y: np.ndarray
    test_x: np.ndarray
    test_y: np.ndarray

    def head(self, train: int | None, test: int | None) -> DataSet:
        """The first so many of each part; None keeps all."""
        return replace(
            self,
            train_x=self.train_x[:train],
            train_y=self.train_y[:train],
            test_x=self.test_x[:test],
            test_y=self.test_y[:test],
        )

    def __repr__(self) -> str:
        return f"{self.name} ({len(self.train_y):,} training and {len(self.test_y):,} test examples)"


def subset(labels: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
    """Indices drawn without replacement, and redrawn until they meet every class.

    Where that almost never happens, one example of each class is taken first.
    """
    classes = np.count_nonzero(np.bincount(labels))
    for _ in range(_REDRAWS):
        chosen = random.choice(len(labels), size, replace=False)
        if np.count_nonzero(np.bincount(labels[chosen])) == classes:
            return chosen
    order = random.permutation(len(labels))
    firsts = np.unique(labels[order], return_index=True)[1]
    return np.concatenate([order[firsts], np.delete(order, firsts)])[:size]


def nested_order(labels: np.ndarray, first: int, random: np.random.Generator) -> np.ndarray:
    """A random order of all the examples, whose first `first` meet every class."""
    start = subset(labels, first, random)
    return np.concatenate([start, random.permutation(np.delete(np.arange(len(labels)), start))])
