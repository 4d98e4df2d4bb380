"""Figure 1: the bias term 1 − exp(−CE_S) beside the training and test errors of ResNet-18, by width."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lemmata.checks.experiments import plots
from lemmata.checks.experiments.cells import computed
from lemmata.checks.experiments.intervals import mean_of
from lemmata.checks.experiments.setting import Cell, Finding, Outcome, Setting
from lemmata.checks.experiments.tables import Column, Table
from lemmata.numerics.datasets.images import load_images
from lemmata.numerics.datasets.splits import DataSet
from lemmata.numerics.learners.networks import require_resnet_size
from lemmata.numerics.placement import require
from lemmata.theorems.pacman.paper import PAPER

# The paper says "very small" and "not appreciable". We read both as: below this share of the test error.
SMALL = 0.1
_CURVES = {
    "bias": (r"$1 - e^{-\mathrm{CE}_S}$", "1 − exp(−training loss)", plots.GREEN),
    "train_error": ("$R^*_S$", "training error", plots.BLUE),
    "test_error": ("$R^*$", "test error", plots.ORANGE),
}


@dataclass(frozen=True)
class Protocol:
    dataset: str
    widths: tuple[int, ...]
    train_images: int | None
    test_images: int | None
    epochs: int
    batch_size: int
    learning_rate: float
    augment: bool
    runs: int = 3
    optimiser: str = "Adam"


SCALES = {
    "quick": Protocol("fashion-mnist", (1, 2, 4, 8, 16), 1_000, 2_000, 20, 64, 1e-3, False),
    "paper": Protocol("cifar-100", (1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64), None, None, 4_000, 128, 1e-4, True),
}
OPTIONS = ("data", "dataset", "download")


def run(protocol: Protocol, setting: Setting) -> Outcome:
    require("torch", "resnet-width", "torch")
    name = setting.options.get("dataset", protocol.dataset)
    images = load_images(name, setting.options.get("data"), download="download" in setting.options)
    images = images.head(protocol.train_images, protocol.test_images)
    require_resnet_size(images.train_x)
    shared = {
        "schedule": [protocol.epochs, protocol.batch_size, protocol.learning_rate],
        "augment": protocol.augment,
        "seed": setting.seed,
        "device": setting.device,
    }
    cells = [
        Cell(resnet_run, {"width": width, "run": run, **shared}, (images,))
        for width in protocol.widths
        for run in range(protocol.runs)
    ]
    values = computed(cells, setting)
    measures = {key: np.reshape([value[key] for value in values], (-1, protocol.runs)) for key in values[0]}
    return replace(conclude(protocol.widths, measures, repr(images)), settings={"dataset": name})


def resnet_run(
    images: DataSet, width: int, run: int, schedule: list[Any], augment: bool, seed: int, device: str
) -> dict[str, float]:
    from lemmata.numerics.learners.training import Schedule, fit_resnet, measured, run_random

    random, plan = run_random(seed, width, run), Schedule(*schedule)
    network = fit_resnet(images.train_x, images.train_y, images.classes, width, random, plan, augment, device)
    train, test = (
        measured(network, x, y, 4 * width * x[0].size, device)
        for x, y in ((images.train_x, images.train_y), (images.test_x, images.test_y))
    )
    return {"train_ce": float(train.cross_entropy), "train_error": float(train.error), "test_error": float(test.error)}


def conclude(widths: tuple[int, ...], measures: dict[str, np.ndarray], data: str) -> Outcome:
    """Each measure is [width, run]."""
    measures = measures | {"bias": -np.expm1(-measures["train_ce"])}
    means = {name: [mean_of(runs) for runs in measures[name]] for name in _CURVES}
    errors = np.maximum(measures["test_error"], 1e-9)
    bias, apart = mean_of(measures["bias"][-1] / errors[-1]), abs(measures["bias"] - measures["train_error"]) / errors
    narrow, wide = mean_of(apart[0], among=2), mean_of(apart[-1], among=2)
    findings = [
        Finding(
            "pacman.fig-1-rerun-small-bias",
            "For a wide network, the bias term 1 − exp(−CE_S) is very small.",
            bias.high < SMALL,
            bias,
            f"at width {widths[-1]} it is {bias:.3f} of the test error, and must be below {SMALL}",
        ),
        Finding(
            "pacman.fig-1-rerun-biases-meet",
            "The bias term and the training error differ for narrow networks, and not appreciably for wide ones.",
            wide.high < SMALL < narrow.low,
            wide,
            f"they differ by {narrow:.3f} of the test error at width {widths[0]}, which must be above {SMALL}, and by "
            f"{wide:.3f} at width {widths[-1]}, which must be below it",
        ),
    ]
    columns = [Column("width", "$k$"), *(Column(name, curve[0], ".3f") for name, curve in _CURVES.items())]
    caption = f"ResNet-18 of widths k, 2k, 4k, 8k: means of {errors.shape[1]} runs with 95% intervals."
    diverged = int((~np.isfinite(measures["train_ce"])).sum())
    return Outcome(
        data=data,
        source=f"{PAPER}, Figure 1",
        findings=findings,
        tables=[Table("table", caption, columns, list(zip(widths, *means.values())))],
        draw=lambda figure: _draw(figure, widths, means),
        warnings=[f"{diverged} runs diverged"] if diverged else [],
    )


def _draw(figure: Any, widths: tuple[int, ...], means: dict[str, Any]) -> None:
    (panel,) = plots.panels(figure, 1)
    for (name, (_, label, colour)), marker in zip(_CURVES.items(), "os^"):
        plots.band(panel, widths, means[name], colour, label, marker=marker)
    plots.log_axis(panel, "width k", widths)
    panel.set(ylim=(0, min(1, panel.get_ylim()[1])), ylabel="probability")
    panel.legend()
