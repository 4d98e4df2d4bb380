"""The CUDA path against our own CPU path, by the wall clock, with all the CPU's threads."""

import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from lemmata.checks.benchmarks import exact
from lemmata.numerics.batched.devices import resolve_device
from lemmata.numerics.batched.namespaces import to_numpy
from lemmata.numerics.datasets.mixture import dense_grid, gaussian_mixture
from lemmata.numerics.datasets.splits import DataSet
from lemmata.numerics.errors import InputError
from lemmata.numerics.evaluation.evaluate import evaluate_formula
from lemmata.numerics.learners.estimators import GaussianNaiveBayes, LogisticRegression
from lemmata.numerics.placement import placed
from lemmata.numerics.problems.problem import Problem
from lemmata.numerics.problems.stream import floats_on
from lemmata.theorems.library import library


def run() -> dict[str, Any]:
    try:
        device = resolve_device("cuda")
    except InputError as error:
        return {"id": "gpu", "not_run": str(error), "tasks": [], "agrees_with_peer": True}
    return compare(device)


def compare(device: str, n: int = 400, images: int = 10_000, sample_size: int = 300) -> dict[str, Any]:
    """Each task ends with its result on the host, so the clock waits for the device."""
    tasks: dict[str, tuple[Callable[[str | None], np.ndarray], float]] = {
        f"logistic regression, n = {n}": (partial(_linear, LogisticRegression, n), 1e-2),
        f"naive Bayes, n = {n}": (partial(_linear, GaussianNaiveBayes, n), 1e-6),
        "20 MLPs of width 64": (partial(_network, "mlp", images), 1e-2),
        "ResNet-18 of width 16": (partial(_network, "resnet", images // 10), 5e-2),
        f"enumeration, n = {sample_size}": (partial(_enumeration, sample_size), 1e-11),
    }
    rows = []
    for name, (task, tolerance) in tasks.items():
        task(device)  # The first call loads the kernels.
        (seconds, there), (cpu_seconds, here) = _timed(task, device), _timed(task, None)
        rows.append(
            {
                "task": name,
                "seconds": round(seconds, 3),
                "cpu_seconds": round(cpu_seconds, 3),
                "ratio": round(cpu_seconds / seconds, 1),
                "agrees": bool(np.allclose(there, here, rtol=0, atol=tolerance)),
            }
        )
    return {"id": "gpu", "tasks": rows, "agrees_with_peer": all(row["agrees"] for row in rows)}


def lines(figures: dict[str, Any]) -> list[str]:
    line = "{task:<30} {seconds} s on the GPU, {cpu_seconds} s on the CPU: {ratio}×; agrees: {agrees}"
    return [line.format(**row) for row in figures["tasks"]] or [f"gpu: not run, since {figures['not_run']}"]


def _timed(task: Callable[[str | None], np.ndarray], device: str | None) -> tuple[float, np.ndarray]:
    start = time.perf_counter()
    value = task(device)
    return time.perf_counter() - start, value


@cache
def _mixture(n: int) -> DataSet:
    return gaussian_mixture(5, n, np.random.default_rng(0))


def _linear(learner: Any, n: int, device: str | None) -> np.ndarray:
    """Five repeats of the dense grid, up to 4n examples."""
    data, grid = _mixture(n), dense_grid(5, n)
    x, y = data.train_x[: 20 * n].reshape(5, -1, n), data.train_y[: 20 * n].reshape(5, -1)
    return to_numpy(learner().fit(placed(x, device), y, sizes=grid[grid <= 4 * n]).predict_proba(data.test_x[:20]))


def _network(kind: str, images: int, device: str | None) -> np.ndarray:
    from lemmata.numerics.learners.training import Schedule, fit_mlps, fit_resnet, run_random

    random, schedule = np.random.default_rng(0), Schedule(1, 128, 1e-3)
    x, y = random.integers(256, size=(images, 1, 28, 28), dtype=np.uint8), random.integers(10, size=images)
    if kind == "resnet":
        return fit_resnet(x, y, 10, 16, random, schedule, True, device or "cpu").losses
    return fit_mlps(x, y, 10, 64, [run_random(0, 64, run) for run in range(20)], schedule, device or "cpu").losses


def _enumeration(n: int, device: str | None) -> np.ndarray:
    with floats_on(device):
        problem = Problem(exact._JOINT, exact._HYPOTHESES, n)
        evaluation = evaluate_formula(exact.FORMULA, {}, problem, 12, library(), None)
    return np.array(float(evaluation))
