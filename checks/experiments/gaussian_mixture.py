"""Samples needed against dimension, for logistic regression and naive Bayes on a mixture of Gaussians."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lemmata.checks.experiments import plots
from lemmata.checks.experiments.cells import computed
from lemmata.checks.experiments.intervals import Estimate, errors_of_means, from_draws, mean_of
from lemmata.checks.experiments.setting import Cell, Finding, Outcome, Setting
from lemmata.checks.experiments.tables import Column, Table
from lemmata.numerics.batched.namespaces import cast, to_numpy
from lemmata.numerics.datasets.mixture import dense_grid, gaussian_mixture
from lemmata.numerics.datasets.splits import DataSet, nested_order, subset
from lemmata.numerics.errors import InputError, shorten
from lemmata.numerics.learners.linear import LinearFits, Samples
from lemmata.numerics.learners.logistic import fit_logistic
from lemmata.numerics.learners.naive_bayes import fit_gaussian
from lemmata.numerics.placement import library, placed, working_bytes
from lemmata.theorems.dis_vs_gen.poster import POSTER

TARGET_ERROR = 0.01
_NESTED_SIZES, _FRESH_SIZES = 64, 8
_EXPONENTS = np.linspace(-2, 4, 600)
Learner = Callable[[Samples, LinearFits | None], LinearFits]
LEARNERS: dict[str, Learner] = {
    "logistic": lambda samples, start: fit_logistic(samples, start=start),
    "naive_bayes": lambda samples, start: fit_gaussian(samples),
}


@dataclass(frozen=True)
class Protocol:
    classes: tuple[int, ...]
    sampling: str
    dimensions: tuple[int, ...] = (100, 200, 400, 1000)
    runs: int = 5


SCALES = {"quick": Protocol((5,), "nested"), "paper": Protocol((2, 3, 5, 7), "fresh")}
OPTIONS = ("sampling",)


def run(protocol: Protocol, setting: Setting) -> Outcome:
    protocol = replace(protocol, **setting.options)
    if protocol.sampling not in ("nested", "fresh"):
        raise InputError(f"the sampling is nested or fresh, not '{shorten(str(protocol.sampling))}'")
    shared = {"sampling": protocol.sampling, "seed": setting.seed, "device": setting.array_device}
    cells = [
        Cell(mixture_run, {"classes": classes, "n": n, "run": run, **shared})
        for classes in protocol.classes
        for n in protocol.dimensions
        for run in range(protocol.runs)
    ]
    return conclude(protocol, computed(cells, setting))


def mixture_run(classes: int, n: int, run: int, sampling: str, seed: int, device: str | None) -> dict[str, Any]:
    # The runs of a setting share one pool and one test set, as the authors' do.
    data = gaussian_mixture(classes, n, np.random.default_rng([seed, classes, n]))
    return {
        name: samples_needed(learner, data, sampling, np.random.default_rng([seed, classes, n, run + 1]), device)
        for name, learner in LEARNERS.items()
    }


def samples_needed(
    learner: Learner, data: DataSet, sampling: str, random: np.random.Generator, device: str | None
) -> dict[str, Any]:
    """The first size on the grid with a test error below the target, or else the last."""
    test_x, test_y = placed(data.test_x.astype(np.float64), device), placed(data.test_y, device)
    start, unconverged = None, 0
    for rows, sizes in (_nested if sampling == "nested" else _fresh)(data, random, device):
        x, y = placed(data.train_x[rows], device), placed(data.train_y[rows], device)
        fits = learner(Samples(cast(x, test_x.dtype), y, data.classes, sizes), start)
        mistakes = to_numpy(library(x).sum(fits.mistakes(test_x, test_y), axis=-1)).ravel()
        good = np.flatnonzero(mistakes < TARGET_ERROR * len(test_y))
        unconverged += int((~to_numpy(fits.converged)).ravel()[: good[0] + 1 if len(good) else None].sum())
        if len(good):
            return {"samples": int(sizes.flat[good[0]]), "reached": True, "unconverged": unconverged}
        start = LinearFits(*(part[-1:] for part in vars(fits).values()))
    return {"samples": int(sizes.max()), "reached": False, "unconverged": unconverged}


def _nested(data: DataSet, random: np.random.Generator, device: str | None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The rows of the pool, and the sizes, of each batch of fits."""
    grid = dense_grid(data.classes, data.train_x.shape[1])
    order = nested_order(data.train_y, grid[0], random)
    for first in range(0, len(grid), _NESTED_SIZES):
        sizes = grid[first : first + _NESTED_SIZES]
        yield order[None, : sizes[-1]], sizes[None]


def _fresh(data: DataSet, random: np.random.Generator, device: str | None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    n = data.train_x.shape[1]
    grid = dense_grid(data.classes, n)
    while len(grid):
        count = int(np.clip(working_bytes(device) // (64 * n * (grid[0] + 8 * n)), 1, _FRESH_SIZES))
        sizes, grid = grid[:count], grid[count:]
        # The smaller samples are padded with rows that they do not use.
        yield np.stack([np.resize(subset(data.train_y, size, random), sizes[-1]) for size in sizes]), sizes[:, None]


def conclude(protocol: Protocol, values: list[dict[str, Any]]) -> Outcome:
    def gathered(key: str) -> np.ndarray:
        """[classes, learner, dimension, run]"""
        flat = np.array([[value[name][key] for name in LEARNERS] for value in values])
        return np.moveaxis(flat.reshape(len(protocol.classes), len(protocol.dimensions), protocol.runs, -1), -1, 1)

    needed, reached, n = gathered("samples"), gathered("reached"), np.array(protocol.dimensions)
    findings = []
    for classes, (logistic, bayes), complete in zip(protocol.classes, needed, reached):
        tests = _linear(n, logistic), _logarithmic(n, bayes), _fewer(n, logistic, bayes)
        # Where logistic regression never got there, its true need is larger still, so the comparison stands.
        for finding, sound in zip(tests, complete[[0, 1, 1]].all(axis=(1, 2))):
            finding = replace(finding, id=f"disgen.exp-sim-K{classes}-{finding.id}")
            short = f"some runs never reached an error of {TARGET_ERROR}; with their last sizes, {finding.reason}"
            findings.append(finding if sound else replace(finding, holds=False, reason=short))
    rows = [
        [classes, dimension, *map(mean_of, needed[k, :, d]), int((~reached[k, :, d]).sum())]
        for k, classes in enumerate(protocol.classes)
        for d, dimension in enumerate(protocol.dimensions)
    ]
    columns = [
        Column("classes", "$K$"),
        Column("n", "$n$"),
        Column("logistic", "logistic regression", ".0f"),
        Column("naive_bayes", "naive Bayes", ".1f"),
        Column("unreached", "runs that fell short"),
    ]
    caption = f"Samples needed for a test error below {TARGET_ERROR}: means of {protocol.runs} runs, 95% intervals."
    unconverged = int(gathered("unconverged").sum())
    return Outcome(
        data=f"a Gaussian mixture, with {protocol.sampling} samples",
        source=f"{POSTER}, Figure 1",
        findings=findings,
        tables=[Table("table", caption, columns, rows)],
        draw=lambda figure: _draw(figure, protocol, needed),
        settings={"sampling": protocol.sampling},
        warnings=[f"{unconverged} fits of logistic regression did not converge"] if unconverged else [],
    )


def _linear(n: np.ndarray, needed: np.ndarray) -> Finding:
    means = needed.mean(axis=-1)
    draws = np.vstack([means, means + errors_of_means(needed, np.random.default_rng(0))])
    # Least squares in relative terms, since the spread of the runs grows with their mean.
    slopes, intercepts = np.polyfit(n, draws.T, 1, w=1 / means)
    misfits = [np.polyfit((n / n[0]) ** p, draws.T, 1, w=1 / means, full=True)[1] for p in _EXPONENTS]
    powers = _EXPONENTS[np.argmin(misfits, axis=0)]
    slope, power = from_draws(slopes[0], slopes[1:], among=2), from_draws(powers[0], powers[1:], among=2)
    return Finding(
        "logistic-linear",
        "The samples that logistic regression needs grow linearly with the dimension n.",
        slope.low > 0 and power.low > 0.5 and power.high < 1.5,
        power,
        f"a + b·n^p fits best with p = {power:.2f}, which must lie within (0.5, 1.5); "
        f"the best line is {slopes[0]:.2f}n {'-' if intercepts[0] < 0 else '+'} {abs(intercepts[0]):.0f}, "
        f"with slope {slope:.2f}",
    )


def _logarithmic(n: np.ndarray, needed: np.ndarray) -> Finding:
    scaled = needed / np.log(n)[:, None]
    means = scaled.mean(axis=-1)
    draws = means + errors_of_means(scaled, np.random.default_rng(0))
    change = from_draws(means[-1] / means[0], draws[:, -1] / np.maximum(draws[:, 0], 1e-9))
    # Growth as √n would multiply m/log n by this much; as with the line, the nearer of the two rates wins.
    limit = float(np.sqrt(np.sqrt(n[-1] / n[0]) * np.log(n[0]) / np.log(n[-1])))
    return Finding(
        "naive-bayes-logarithmic",
        "The samples that naive Bayes needs are O(log n).",
        change.high < limit,
        change,
        f"it needs {needed[0].mean():.1f} at n = {n[0]} and {needed[-1].mean():.1f} at n = {n[-1]}, so samples/log n "
        f"is multiplied by {change:.2f}, which must be below {limit:.2f}, halfway to growth as √n",
    )


def _fewer(n: np.ndarray, logistic: np.ndarray, bayes: np.ndarray) -> Finding:
    factors = [Estimate(*np.exp(mean_of(logs, among=len(n))).tolist()) for logs in np.log(logistic / bayes)]
    least = int(np.argmin([factor.low for factor in factors]))
    return Finding(
        "naive-bayes-fewer",
        "Naive Bayes needs fewer samples than logistic regression at every n.",
        factors[least].low > 1,
        factors[least],
        f"logistic regression needs {factors[least]:.1f} times as many at n = {n[least]}, the closest call",
    )


def _draw(figure: Any, protocol: Protocol, needed: np.ndarray) -> None:
    n, colours = protocol.dimensions, (plots.BLUE, plots.ORANGE, plots.GREEN, plots.PURPLE)
    for learner, (panel, title) in enumerate(zip(plots.panels(figure, 2), ("Logistic regression", "Naive Bayes"))):
        for classes, runs, colour in zip(protocol.classes, needed[:, learner], colours):
            plots.band(panel, n, [mean_of(row) for row in runs], colour, f"K = {classes}")
        panel.set(title=title, xlabel="dimension n", ylabel="samples needed", xticks=n, ylim=(0, None))
        panel.legend()
