"""Run one experiment, write its folder, and give a verdict on each of its claims."""

from __future__ import annotations

import os
import shlex
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict
from functools import partial
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lemmata.checks import experiments
from lemmata.checks.experiments.folder import output_folder, write_folder
from lemmata.checks.experiments.setting import Cell, Outcome, Progress, Setting
from lemmata.checks.experiments.tables import plain_number
from lemmata.checks.results import Result
from lemmata.checks.runner.cells import locally
from lemmata.numerics.batched.devices import resolve_device
from lemmata.numerics.errors import InputError, shorten, suggestion
from lemmata.numerics.files import require_writable
from lemmata.numerics.learners.arguments import whole
from lemmata.theorems.verdicts import Verdict

Folder = str | os.PathLike[str]


def reproduce(
    name: str,
    *,
    scale: str = "quick",
    output: Folder | None = None,
    seed: int = 0,
    device: str = "auto",
    jobs: int | None = None,
    scheduler: str | None = None,
    data: Folder | None = None,
    dataset: str | None = None,
    download: bool = False,
    backbones: str | Sequence[str] | None = None,
    features: Folder | None = None,
    C: float | None = None,
    sampling: str | None = None,
    progress: Progress | None = None,
) -> list[Result]:
    """One Result for each claim that the paper draws from the experiment.

    The table, the figure and result.json go to `output`, by default results/NAME-SCALE. Finished cells are kept
    there, so a second call resumes. `progress` is told what is counted, how many are done, and how many there are.
    """
    started, experiment = time.monotonic(), _experiment(name, scale)
    listed = [backbones] if isinstance(backbones, str) else list(backbones or ())
    given: dict[str, Any] = {
        "data": data,
        "dataset": dataset,
        "download": download or None,
        "backbones": listed or None,
    }
    given |= {"features": features, "C": C, "sampling": sampling}
    options = {key: value for key, value in given.items() if value is not None}
    for key in options:
        if key not in experiment.OPTIONS:
            raise InputError(f"{name} takes no {_flag(key)}")
    seed, jobs = whole(seed, "the seed", 0), None if jobs is None else whole(jobs, "the number of jobs")
    folder = output_folder(name, scale, output)
    require_writable(folder / "result.json")
    with ExitStack() as stack:
        device, runner = _machines(device, jobs, scheduler, stack)

        def execute(cells: Sequence[Cell]) -> Iterator[tuple[int, Any]]:
            return stack.enter_context(closing(runner(cells)))

        report = progress or (lambda what, done, total: None)
        setting = Setting(folder=folder, seed=seed, device=device, options=options, execute=execute, progress=report)
        outcome = experiment.run(experiment.SCALES[scale], setting)
    facts = {"experiment": name, "scale": scale, "data": outcome.data, "seed": seed, "device": device}
    results = _results(outcome, facts, folder, round(time.monotonic() - started, 3))
    record = {
        "command": _command(name, scale, seed, options),
        "lemmata": version("lemmata"),
        "protocol": asdict(experiment.SCALES[scale]) | dict(outcome.settings),
        "warnings": list(outcome.warnings),
        "results": [result.to_dict() for result in results],
    }
    write_folder(folder, outcome, facts | record)
    for message in outcome.warnings:
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return results


def _experiment(name: str, scale: str) -> Any:
    if name not in experiments.NAMES:
        hint = suggestion(str(name), experiments.NAMES)
        raise InputError(
            f"there is no experiment '{shorten(str(name))}'; there are {', '.join(experiments.NAMES)}{hint}"
        )
    if scale not in ("quick", "paper"):
        raise InputError(f"the scale is quick or paper, not '{shorten(str(scale))}'")
    return import_module(f"{experiments.__name__}.{name.replace('-', '_')}")


def _machines(device: str, jobs: int | None, scheduler: str | None, stack: ExitStack) -> tuple[str, Any]:
    """The device, and what runs a list of cells."""
    if scheduler is None:
        from joblib import cpu_count

        device = resolve_device(device)
        return device, partial(locally, jobs=jobs or (1 if device == "cuda" else cpu_count()))
    if jobs is not None:
        raise InputError("--jobs is for this machine; with --scheduler, the workers' threads decide")
    from lemmata.checks.runner.cluster import Cluster

    cluster = stack.enter_context(closing(Cluster(scheduler)))
    return cluster.device(device), cluster.cells


def _results(outcome: Outcome, facts: Mapping[str, Any], folder: Path, seconds: float) -> list[Result]:
    about = {"name": facts["experiment"], "scale": facts["scale"], "data": outcome.data, "folder": str(folder)}
    return [
        Result(
            id=finding.id,
            verdict=Verdict.REPRODUCED if finding.holds else Verdict.NOT_REPRODUCED,
            statement=finding.statement,
            reason=f"{finding.reason} (95% intervals; {facts['scale']} scale, on {outcome.data})",
            source=outcome.source,
            note="; ".join(outcome.warnings) or None,
            experiment=about | dict(zip(("estimate", "low", "high"), map(plain_number, finding.estimate))),
            seconds=seconds,
        )
        for finding in outcome.findings
    ]


def _flag(key: str) -> str:
    return "--backbone" if key == "backbones" else f"--{key}"


def _command(name: str, scale: str, seed: int, options: Mapping[str, Any]) -> str:
    words = ["lemmata", "reproduce", name, "--scale", scale, "--seed", str(seed)]
    for key, value in options.items():
        for one in value if isinstance(value, list) else [value]:
            words += [_flag(key)] if one is True else [_flag(key), str(one)]
    return shlex.join(words)
