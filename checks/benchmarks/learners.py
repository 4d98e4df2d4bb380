"""The learners against scikit-learn and against a loop in torch: CPU time, on one thread."""

import statistics
import time
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from lemmata.checks.experiments.gaussian_mixture import LEARNERS, samples_needed
from lemmata.checks.runner.cells import run_cell
from lemmata.numerics.batched.devices import has_torch
from lemmata.numerics.datasets.mixture import dense_grid, gaussian_mixture
from lemmata.numerics.datasets.splits import DataSet, nested_order, subset
from lemmata.numerics.learners.estimators import GaussianNaiveBayes, LogisticRegression
from lemmata.numerics.learners.naive_bayes import VARIANCE_FLOOR
from lemmata.numerics.placement import require

CLASSES = 5
# Objectives this close, in relative terms, are the same.
SAME_OBJECTIVE = 1e-7
_ROUNDS = 5
_FRESH_STRIDE = 16


def run(dimensions: Sequence[int] = (100, 200, 400), images: int = 10_000) -> dict[str, Any]:
    require("dev", "the benchmark of the learners", "sklearn")
    import sklearn.linear_model  # noqa: F401  (Its threads can be limited only once it is loaded.)

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="sklearn|scipy")
        linear = [run_cell(_linear, {"n": n}) for n in dimensions]
    networks = run_cell(_networks, {"images": images, "device": "cpu"}) if has_torch() else None
    agrees = all(row["agrees"] for row in [*linear, networks] if row)
    return {"id": "learners", "linear": linear, "mlp": networks, "agrees_with_peer": agrees}


def lines(figures: dict[str, Any]) -> list[str]:
    linear = (
        "n = {n}: {sizes} nested samples, up to m = {largest}",
        "  logistic regression  {logistic_seconds} s: {lbfgs_ratio}× L-BFGS ({lbfgs_seconds} s), "
        "{newton_cg_ratio}× warm newton-cg ({newton_cg_seconds} s)",
        "                       objective at worst {excess_objective:+.0e} of the better peer's; "
        "on fresh samples {fresh_ratio}× L-BFGS",
        "  naive Bayes          {naive_bayes_seconds} s: {naive_bayes_ratio}× GaussianNB ({gaussian_nb_seconds} s)",
    )
    networks = "{runs} MLPs of width {width}    {seconds} s: {ratio}× a torch loop ({loop_seconds} s)"
    return [
        *(line.format(**row) for row in figures["linear"] for line in linear),
        networks.format(**figures["mlp"]) if figures["mlp"] else "MLPs: not run, since torch is not installed",
        f"CPU time on one thread; agrees with the peers: {figures['agrees_with_peer']}",
    ]


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    value = work()
    return max(time.process_time() - start, 1e-9), value


def _linear(n: int) -> dict[str, Any]:
    from sklearn.linear_model import LogisticRegression as Peer

    # The authors' grid ends at the first size where logistic regression reaches the target.
    data = gaussian_mixture(CLASSES, n, np.random.default_rng(0))
    last = samples_needed(LEARNERS["logistic"], data, "nested", np.random.default_rng(1), None)["samples"]
    sizes = [int(size) for size in dense_grid(CLASSES, n) if size <= last]
    rows = nested_order(data.train_y, sizes[0], np.random.default_rng(1))[:last]
    x, y = data.train_x[rows].astype(np.float64), data.train_y[rows]
    warm = Peer(solver="newton-cg", warm_start=True, max_iter=1000)
    peers: dict[str, Callable[[int], Any]] = {
        "lbfgs": lambda m: _parameters(Peer(max_iter=1000).fit(x[:m], y[:m])),
        "newton_cg": lambda m: _parameters(warm.fit(x[:m], y[:m])),
        "gaussian_nb": lambda m: _pooled(x[:m], y[:m]),
    }
    ours = {"logistic": LogisticRegression(), "naive_bayes": GaussianNaiveBayes()}
    seconds: dict[str, list[float]] = {name: [] for name in (*ours, *peers)}
    theirs: dict[str, list[Any]] = {name: [] for name in peers}
    # Ours runs the whole grid between the peers' stretches of it, so that a machine's changing load touches both.
    for stretch in np.array_split(sizes, _ROUNDS):
        for name, learner in ours.items():
            seconds[name].append(_timed(lambda: learner.fit(x, y, sizes=sizes))[0])  # noqa: B023
        for name, fit in peers.items():
            spent, fits = _timed(lambda: list(map(fit, stretch)))  # noqa: B023
            seconds[name].append(spent)
            theirs[name] += fits
    total = {name: statistics.median(spent) if name in ours else sum(spent) for name, spent in seconds.items()}
    mine, lbfgs, newton = (
        np.array([_objective(w, b, x[:m], y[:m]) for (w, b), m in zip(fits, sizes)])
        for fits in (zip(*_parameters(ours["logistic"])), theirs["lbfgs"], theirs["newton_cg"])
    )
    excess = float((mine / np.minimum(lbfgs, newton) - 1).max())
    bayes, peer_bayes = ours["naive_bayes"].coef_, np.array(theirs["gaussian_nb"])
    same_bayes = np.allclose(bayes - bayes[:, :1], peer_bayes - peer_bayes[:, :1], rtol=1e-7, atol=1e-9)
    return {
        "n": n,
        "sizes": len(sizes),
        "largest": last,
        **{f"{name}_seconds": float(f"{spent:.3g}") for name, spent in total.items()},
        "lbfgs_ratio": round(total["lbfgs"] / total["logistic"], 1),
        "newton_cg_ratio": round(total["newton_cg"] / total["logistic"], 1),
        "naive_bayes_ratio": round(total["gaussian_nb"] / total["naive_bayes"], 1),
        "fresh_ratio": _fresh_ratio(data, sizes[::_FRESH_STRIDE]),
        "excess_objective": excess,
        "agrees": bool(excess <= SAME_OBJECTIVE and same_bayes and ours["logistic"].converged_.all()),
    }


def _fresh_ratio(data: DataSet, sizes: list[int]) -> float:
    """Samples drawn anew for each size share no rows, so here each is fitted alone."""
    from sklearn.linear_model import LogisticRegression as Peer

    random, seconds = np.random.default_rng(2), np.zeros(2)
    for rows in (subset(data.train_y, size, random) for size in sizes):
        x, y = data.train_x[rows].astype(np.float64), data.train_y[rows]
        seconds += [_timed(lambda: one.fit(x, y))[0] for one in (Peer(max_iter=1000), LogisticRegression())]  # noqa: B023
    return round(float(seconds[0] / seconds[1]), 1)


def _parameters(learner: Any) -> tuple[np.ndarray, np.ndarray]:
    return learner.coef_.copy(), learner.intercept_.copy()


def _objective(weights: np.ndarray, intercepts: np.ndarray, x: np.ndarray, y: np.ndarray) -> float:
    scores = x @ weights.T + intercepts
    return float((np.logaddexp.reduce(scores, axis=1) - scores[np.arange(len(y)), y]).sum() + (weights**2).sum() / 2)


def _pooled(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The weights of the authors' naive Bayes, from scikit-learn's moments."""
    from sklearn.naive_bayes import GaussianNB

    fit = GaussianNB(var_smoothing=0).fit(x, y)
    return fit.theta_ / (fit.class_prior_ @ fit.var_ + VARIANCE_FLOOR)


def _networks(images: int, device: str, runs: int = 20, width: int = 16) -> dict[str, Any]:
    from lemmata.checks.benchmarks._network_loop import losses_of_a_loop
    from lemmata.numerics.learners.training import Schedule, fit_mlps, run_random

    # Of the shape of Fashion-MNIST; the time does not depend on what they show.
    random, schedule = np.random.default_rng(0), Schedule(2, 128, 1e-3)
    x, y = random.integers(256, size=(images, 784), dtype=np.uint8), random.integers(10, size=images)

    def randoms() -> list[np.random.Generator]:
        return [run_random(0, width, run) for run in range(runs)]

    rounds = [
        (
            *_timed(lambda: fit_mlps(x, y, 10, width, randoms(), schedule, device).losses),
            *_timed(lambda: losses_of_a_loop(x, y, 10, width, randoms(), schedule)),
        )
        for _ in range(_ROUNDS)
    ]
    seconds, losses, loop_seconds, loop_losses = zip(*rounds)
    ours, theirs = statistics.median(seconds), statistics.median(loop_seconds)
    return {
        "runs": runs,
        "width": width,
        "seconds": round(ours, 3),
        "loop_seconds": round(theirs, 3),
        "ratio": round(theirs / ours, 1),
        "agrees": bool(np.allclose(losses[0], loop_losses[0], rtol=2e-3)),
    }
