"""The mixture of Gaussians in the simulations of Zheng, Wu, Bao, Cao, Li and Zhu, and their grid of sample sizes."""

import math

import numpy as np

from lemmata.numerics.datasets.splits import DataSet

POOL_PER_DIMENSION = 100
TEST_POINTS = 10_000


def gaussian_mixture(classes: int, n: int, random: np.random.Generator) -> DataSet:
    """Every coordinate of the mean is −1 in class 0 and 2^(k − 1) in class k. Half the variances are n, the rest 1."""
    means = np.array([-1, *2 ** np.arange(classes - 1)], dtype=np.float32)
    deviations = np.where(np.arange(n) < n // 2, math.sqrt(n), 1).astype(np.float32)

    def balanced(points: int) -> tuple[np.ndarray, np.ndarray]:
        y = np.arange(points) % classes
        x = random.standard_normal((points, n), dtype=np.float32)
        x *= deviations
        x += means[y, None]
        if classes > 2:
            x -= 2 ** (classes - 3)
            x /= 2 ** (classes - 3)
        return x, y

    return DataSet("Gaussian mixture", classes, *balanced(POOL_PER_DIMENSION * n), *balanced(TEST_POINTS))


def dense_grid(classes: int, n: int) -> np.ndarray:
    return np.arange(2 * classes, POOL_PER_DIMENSION * n, math.ceil(math.log(n)))
