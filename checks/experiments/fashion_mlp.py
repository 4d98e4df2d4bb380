"""Table A.1: the training loss, both risks and the gap of a fully connected network, by width."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lemmata.checks.experiments import plots
from lemmata.checks.experiments.cells import computed
from lemmata.checks.experiments.intervals import mean_of
from lemmata.checks.experiments.setting import Cell, Finding, Outcome, Setting
from lemmata.checks.experiments.tables import Column, Table
from lemmata.numerics.datasets.images import load_images
from lemmata.numerics.datasets.splits import DataSet
from lemmata.numerics.placement import require
from lemmata.theorems.pacman.experiments import TABLE_A1, WIDTHS
from lemmata.theorems.pacman.paper import PAPER

# Runs share a cell for as long as their weights number at most this.
_STACKED_WEIGHTS = 2**24
_SYMBOLS = {"train_ce": r"$\mathrm{CE}_S$", "error": "$R^*$", "risk": "$R$", "gap": "gap"}
_PUBLISHED = {name: dict(zip(WIDTHS, map(float, means.split(",")))) for name, means in TABLE_A1.items()}


@dataclass(frozen=True)
class Protocol:
    widths: tuple[int, ...]
    runs: int
    train_images: int | None
    epochs: int
    batch_size: int = 128
    learning_rate: float = 1e-3
    optimiser: str = "Adam"


SCALES = {"quick": Protocol(WIDTHS[:7], 5, 10_000, 50), "paper": Protocol(WIDTHS, 20, None, 100)}
OPTIONS = ("data", "download")


def run(protocol: Protocol, setting: Setting) -> Outcome:
    require("torch", "fashion-mlp", "torch")
    images = load_images("fashion-mnist", setting.options.get("data"), download="download" in setting.options)
    images, cells = images.head(protocol.train_images, None), []
    shared = {
        "schedule": [protocol.epochs, protocol.batch_size, protocol.learning_rate],
        "seed": setting.seed,
        "device": setting.device,
    }
    for width in protocol.widths:
        step, runs = max(1, _STACKED_WEIGHTS // (width * (images.train_x[0].size + width))), list(range(protocol.runs))
        for start in runs[::step]:
            cells.append(Cell(mlp_runs, {"width": width, "runs": runs[start : start + step], **shared}, (images,)))
    values = computed(cells, setting)
    measures = {
        name: np.concatenate([value[name] for value in values]).reshape(len(protocol.widths), -1) for name in values[0]
    }
    return conclude(protocol.widths, measures, repr(images))


def mlp_runs(
    images: DataSet, width: int, runs: list[int], schedule: list[Any], seed: int, device: str
) -> dict[str, list[float]]:
    from lemmata.numerics.learners.training import Schedule, fit_mlps, measured, run_random

    randoms = [run_random(seed, width, run) for run in runs]
    network = fit_mlps(images.train_x, images.train_y, images.classes, width, randoms, Schedule(*schedule), device)
    train, test = (
        measured(network, x, y, len(runs) * (x[0].size + width), device)
        for x, y in ((images.train_x, images.train_y), (images.test_x, images.test_y))
    )
    return {"train_ce": train.cross_entropy.tolist(), "error": test.error.tolist(), "risk": test.risk.tolist()}


def conclude(widths: tuple[int, ...], measures: dict[str, np.ndarray], data: str) -> Outcome:
    """Each measure is [width, run]."""
    measures = measures | {"gap": -np.log1p(-measures["risk"]) - measures["train_ce"]}
    means = {name: [mean_of(runs) for runs in measures[name]] for name in _SYMBOLS}
    columns = [Column("width", "width")]
    for name, symbol in _SYMBOLS.items():
        columns += [Column(name, symbol, ".3f"), Column(f"paper_{name}", "paper", ".3f")]
    rows = [
        [width, *(entry for name in _SYMBOLS for entry in (means[name][row], _PUBLISHED[name].get(width)))]
        for row, width in enumerate(widths)
    ]
    caption = f"Means of {measures['gap'].shape[1]} runs with 95% intervals, each beside the mean in Table A.1."
    diverged = int((~np.isfinite(measures["train_ce"])).sum())
    return Outcome(
        data=data,
        source=f"{PAPER}, Table A.1",
        findings=[_hard_below_soft(widths, measures), _sign_change(widths, measures["gap"])],
        tables=[Table("table", caption, columns, rows)],
        draw=lambda figure: _draw(figure, widths, means),
        warnings=[f"{diverged} runs diverged"] if diverged else [],
    )


def _hard_below_soft(widths: tuple[int, ...], measures: dict[str, np.ndarray]) -> Finding:
    differences = measures["risk"] - measures["error"]
    margins = [mean_of(runs, among=len(widths)) for runs in differences]
    least = int(np.argmin([margin.low for margin in margins]))
    return Finding(
        "pacman.table-A.1-rerun-hard-below-soft",
        "At every width the hard risk R* is below the soft risk R.",
        margins[least].low > 0,
        margins[least],
        f"R − R* is {margins[least]:.4f} at width {widths[least]}, the closest call, and is positive in "
        f"{(differences > 0).sum()} of {differences.size} runs",
    )


def _sign_change(widths: tuple[int, ...], gaps: np.ndarray) -> Finding:
    narrow, wide = mean_of(gaps[0], among=2), mean_of(gaps[-1], among=2)
    turns = np.flatnonzero(np.diff(gaps.mean(axis=1) > 0))
    where = " and ".join(f"between widths {widths[turn]} and {widths[turn + 1]}" for turn in turns) or "nowhere"
    return Finding(
        "pacman.table-A.1-rerun-sign",
        "The gap is negative for narrow networks and positive for wide ones.",
        narrow.high < 0 < wide.low,
        wide,
        f"the gap is {narrow:.3f} at width {widths[0]} and {wide:.3f} at width {widths[-1]}; its mean changes sign "
        f"{where}, and the paper's between 16 and 32",
    )


def _draw(figure: Any, widths: tuple[int, ...], means: dict[str, Any]) -> None:
    risks, gap = plots.panels(figure, 2)
    for panel, name, colour, label in (
        (risks, "risk", plots.ORANGE, "soft risk R"),
        (risks, "error", plots.BLUE, "hard risk R*"),
        (gap, "train_ce", plots.PURPLE, "training loss"),
        (gap, "gap", plots.GREEN, "gap"),
    ):
        plots.band(panel, widths, means[name], colour, label)
        published = [_PUBLISHED[name].get(width, np.nan) for width in widths]
        panel.plot(widths, published, "--", color=colour, linewidth=1, label=f"{label}, Table A.1")
    gap.axhline(0, color="0.4", linewidth=0.8)
    for panel, unit in ((risks, "risk on the test set"), (gap, "nats")):
        plots.log_axis(panel, "width", widths)
        panel.set_ylabel(unit)
        panel.legend()
