"""Logistic regression and naive Bayes on frozen features: which nears its limit first, and which wins where."""

import base64
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lemmata.checks.experiments import plots
from lemmata.checks.experiments.cells import computed
from lemmata.checks.experiments.features import frozen_features
from lemmata.checks.experiments.intervals import REDRAWS, errors_of_means, from_draws
from lemmata.checks.experiments.setting import Cell, Finding, Outcome, Setting
from lemmata.checks.experiments.tables import Column, Table
from lemmata.numerics.batched.namespaces import cast, to_numpy
from lemmata.numerics.datasets.feature_files import read_features
from lemmata.numerics.datasets.images import load_images
from lemmata.numerics.datasets.splits import DataSet, subset
from lemmata.numerics.errors import InputError
from lemmata.numerics.learners.arguments import penalty
from lemmata.numerics.learners.linear import LinearFits, Samples
from lemmata.numerics.learners.logistic import fit_logistic
from lemmata.numerics.learners.naive_bayes import fit_gaussian
from lemmata.numerics.placement import library, placed, working_bytes
from lemmata.theorems.dis_vs_gen.experiments import BACKBONES, SIZES, SIZES_FOR_100_CLASSES
from lemmata.theorems.dis_vs_gen.poster import POSTER


@dataclass(frozen=True)
class Protocol:
    datasets: tuple[str, ...]
    backbones: tuple[str, ...]
    train_images: int | None
    test_images: int | None
    largest_sample: int
    repeats: int = 5


SCALES = {
    "quick": Protocol(("fashion-mnist",), ("microsoft/resnet-50", "facebook/dinov2-small"), 750, 500, 5_000),
    "paper": Protocol(("cifar-10", "cifar-100"), (*BACKBONES, "facebook/dinov2-small"), None, None, 50_000),
}
OPTIONS = ("data", "dataset", "download", "backbones", "features", "C")


class Curves(NamedTuple):
    """What was measured on one set of features."""

    dataset: str
    backbone: str
    n: int
    C: float
    sizes: list[int]
    # [learner, size, repeat, test example], with logistic regression first.
    mistakes: np.ndarray


def run(protocol: Protocol, setting: Setting) -> Outcome:
    options, curves, unconverged = setting.options, [], 0
    chosen_C = penalty(options["C"]) if "C" in options else None
    sources = _sources(protocol, setting)
    for data, backbone in sources:
        sizes = _sizes(data, protocol.largest_sample)
        features = frozen_features(data, backbone, setting) if backbone else data
        C = chosen_C or (BACKBONES[backbone].C if backbone in BACKBONES else 1.0)
        shared = {"repeats": protocol.repeats, "C": C, "seed": setting.seed, "device": setting.array_device}
        values = computed([Cell(mistakes_at, {"size": size, **shared}, (features,)) for size in sizes], setting)
        bits = np.array([np.frombuffer(base64.b64decode(value["mistakes"]), np.uint8) for value in values])
        mistakes = np.unpackbits(bits.reshape(len(sizes), 2, protocol.repeats, -1), axis=-1, count=len(data.test_y))
        curves.append(Curves(data.name, backbone, features.train_x.shape[1], C, sizes, mistakes.swapaxes(0, 1)))
        unconverged += sum(value["unconverged"] for value in values)
    outcome = conclude(curves, " and ".join(dict.fromkeys(repr(data) for data, _ in sources)), unconverged)
    used: dict[str, Any] = {
        "datasets": list(dict.fromkeys(one.dataset for one in curves)),
        "backbones": list(dict.fromkeys(one.backbone for one in curves if one.backbone)),
    }
    if "features" in options:
        used |= {"train_images": None, "test_images": None}
    return replace(outcome, settings=used)


def _sources(protocol: Protocol, setting: Setting) -> list[tuple[DataSet, str]]:
    """Images with the backbone that is to read them, or features with none."""
    options = setting.options
    if "features" in options:
        if others := sorted(set(options) - {"features", "C"}):
            option = others[0].removesuffix("s")
            raise InputError(f"--features takes the place of images, so --{option} cannot go with it")
        return [(read_features(Path(options["features"])), "")]
    names = [options["dataset"]] if "dataset" in options else protocol.datasets
    sets = [load_images(name, options.get("data"), download="download" in options) for name in names]
    return [
        (images.head(protocol.train_images, protocol.test_images), backbone)
        for images in sets
        for backbone in dict.fromkeys(options.get("backbones", protocol.backbones))
    ]


def _sizes(data: DataSet, largest: int) -> list[int]:
    last = min(len(data.train_y), largest)
    sizes = [size for size in (SIZES if data.classes < 100 else SIZES_FOR_100_CLASSES) if size >= 2 * data.classes]
    if not sizes or last <= sizes[0]:
        raise InputError(
            f"{data.name}: a learning curve for {data.classes:,} classes needs samples of more than "
            f"{(sizes or [2 * data.classes])[0]:,} training examples, and this scale has at most {last:,}"
        )
    return [*(size for size in sizes if size < last), last]


def mistakes_at(data: DataSet, size: int, repeats: int, C: float, seed: int, device: str | None) -> dict[str, Any]:
    """Which test examples each learner gets wrong after each of several random subsets, packed as bits."""
    random, n = np.random.default_rng([seed, size]), data.train_x.shape[1]
    # Every subset of the full size is the same one.
    subsets = np.array([subset(data.train_y, size, random) for _ in range(repeats if size < len(data.train_y) else 1)])
    test_x, test_y = placed(data.test_x, device), placed(data.test_y, device)
    step, by_chunk, unconverged = max(1, working_bytes(device) // (48 * size * n)), [], 0
    for start in range(0, len(subsets), step):
        rows, xp = subsets[start : start + step], library(test_x)
        x = cast(placed(data.train_x[rows], device), xp.float64)
        low, high = xp.min(x, axis=1, keepdims=True), xp.max(x, axis=1, keepdims=True)
        span = xp.where(high > low, high - low, 1.0)
        samples = Samples(
            (x - low) / span, placed(data.train_y[rows], device), data.classes, np.full((len(x), 1), size)
        )
        both = fit_logistic(samples, C), fit_gaussian(samples)
        by_chunk.append([to_numpy(_unscaled(fits, low, span).mistakes(test_x, test_y))[:, 0] for fits in both])
        unconverged += int((~to_numpy(both[0].converged)).sum())
    mistakes = np.broadcast_to(np.concatenate(by_chunk, axis=1), (2, repeats, len(data.test_y)))
    return {"mistakes": base64.b64encode(np.packbits(mistakes, axis=-1).tobytes()).decode(), "unconverged": unconverged}


def _unscaled(fits: LinearFits, low: Any, span: Any) -> LinearFits:
    """The same classifiers on the raw features, which saves scaling the test set for each subset."""
    weights = fits.weights / span[:, None]
    return LinearFits(weights, fits.intercepts - (weights @ low.mT[:, None])[..., 0], fits.converged)


class _Summary:
    """Intervals allow for both the random subsets and the finite test set, which is resampled."""

    def __init__(self, curves: Curves) -> None:
        random, tests, last = np.random.default_rng(0), curves.mistakes.shape[-1], len(curves.sizes) - 1
        runs, by_example = curves.mistakes.mean(axis=-1), curves.mistakes.mean(axis=2)
        multiplicities = (np.bincount(random.integers(tests, size=tests), minlength=tests) for _ in range(REDRAWS))
        resampled = np.array([by_example @ counts / tests for counts in multiplicities])
        means, draws = runs.mean(axis=-1), resampled + errors_of_means(runs, random)
        self.errors = [
            [from_draws(means[learner, size], draws[:, learner, size].clip(0, 1)) for size in range(last + 1)]
            for learner in range(2)
        ]
        # The learners share their subsets and test examples, so their difference is surer than either.
        lead = means[0] - means[1]
        leads = resampled[:, 0] - resampled[:, 1] + errors_of_means(runs[0] - runs[1], random)
        self.faster = from_draws(lead[:-1].mean() - lead[-1], leads[:, :-1].mean(axis=1) - leads[:, -1])
        early = [from_draws(lead[size], leads[:, size], among=last) for size in range(last)]
        best = max(range(last), key=lambda size: early[size].low)
        self.early, self.early_size, self.late = early[best], curves.sizes[best], from_draws(lead[-1], leads[:, -1])
        self.is_faster = _answer(self.faster.low > 0, self.faster.high < 0)
        contradicted = all(one.high < 0 for one in early) or self.late.low > 0
        self.has_two_regimes = _answer(self.early.low > 0 > self.late.high, contradicted)


def _answer(yes: bool, no: bool) -> str:
    return "yes" if yes else "no" if no else "unclear"


def conclude(curves: list[Curves], data: str, unconverged: int = 0) -> Outcome:
    summaries, findings = [_Summary(one) for one in curves], []
    rows: list[list[Any]] = []
    points: list[list[Any]] = []
    for one, summary in zip(curves, summaries):
        names = [one.dataset, one.backbone or "none"]
        answers = summary.faster, summary.is_faster, summary.has_two_regimes
        rows.append([*names, one.n, one.C, summary.errors[0][-1], summary.errors[1][-1], *answers])
        points += [[*names, *point] for point in zip(one.sizes, *summary.errors)]
        findings += _findings(one, summary)
    labels = Column("data", "data"), Column("backbone", "backbone")
    errors = Column("logistic_error", "LR error", ".3f"), Column("naive_bayes_error", "NB error", ".3f")
    verdicts = (
        Column("lead", "lead of NB", ".3f"),
        Column("nb_faster", "NB faster"),
        Column("two_regimes", "two regimes"),
    )
    caption = (
        "Test errors at the largest sample. The lead is how much nearer naive Bayes is to its own last error than "
        "logistic regression is to its own, on average over the smaller samples. 95% intervals."
    )
    return Outcome(
        data=data,
        source=f"{POSTER}, Table 1",
        findings=findings,
        tables=[
            Table("table", caption, [*labels, Column("n", "$n$"), Column("C", "$C$", "g"), *errors, *verdicts], rows),
            Table(
                "curves", "Test error by sample size, 95% intervals.", [*labels, Column("m", "$m$"), *errors], points
            ),
        ],
        draw=lambda figure: _draw(figure, curves, summaries),
        warnings=[f"{unconverged} fits of logistic regression did not converge"] if unconverged else [],
    )


def _findings(curves: Curves, summary: _Summary) -> list[Finding]:
    name = "-".join(filter(None, [curves.dataset.lower().removesuffix(".npz"), Path(curves.backbone).name]))
    faster = Finding(
        f"disgen.exp-deep-{name}-faster",
        "Naive Bayes nears its limiting error with fewer samples than logistic regression.",
        summary.is_faster == "yes",
        summary.faster,
        f"below m = {curves.sizes[-1]:,}, naive Bayes is on average {summary.faster:.3f} nearer to its last error than "
        "logistic regression is to its own, which must be above 0",
    )
    regimes = Finding(
        f"disgen.exp-deep-{name}-two-regimes",
        "After supervised pre-training, naive Bayes is the better on small samples, and logistic regression on large.",
        summary.has_two_regimes == "yes",
        summary.early,
        f"logistic regression's error minus naive Bayes's is {summary.early:.3f} at m = {summary.early_size:,}, the "
        f"best case, which must be above 0, and {summary.late:.3f} at m = {curves.sizes[-1]:,}, which must be below 0",
    )
    # The poster claims two regimes for supervised backbones alone.
    return [faster, regimes] if curves.backbone in BACKBONES and BACKBONES[curves.backbone].supervised else [faster]


def _draw(figure: Any, curves: list[Curves], summaries: list[_Summary]) -> None:
    several = len({one.dataset for one in curves}) > 1
    for panel, one, summary in zip(plots.panels(figure, len(curves), columns=2), curves, summaries):
        plots.band(panel, one.sizes, summary.errors[0], plots.BLUE, "logistic regression")
        plots.band(panel, one.sizes, summary.errors[1], plots.ORANGE, "naive Bayes", marker="s")
        plots.log_axis(panel, "training examples m", one.sizes)
        title = f"{one.backbone or one.dataset}, {one.dataset}" if several else one.backbone or one.dataset
        panel.set_title(title[-48:], parse_math=False)
        panel.set_ylabel("test error")
        panel.legend()
