"""Example 4.3: the law of W against χ², 2n·gap ≤ W, and how often g/n bounds the gap, as n grows."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import chdtr, chdtri

from lemmata.checks.experiments import plots
from lemmata.checks.experiments.cells import computed
from lemmata.checks.experiments.intervals import RATE, Estimate, frequency, mean_of
from lemmata.checks.experiments.setting import Cell, Finding, Outcome, Setting
from lemmata.checks.experiments.tables import Column, Table
from lemmata.numerics.batched.chernoff import g
from lemmata.numerics.batched.namespaces import to_numpy
from lemmata.numerics.learners.likelihood_ratio import conditionals, gap, wilks_statistic
from lemmata.numerics.placement import library, placed, working_bytes
from lemmata.theorems.pacman.paper import PAPER

# The hypotheses are all tables h(y|x), so there are nu = inputs × (labels − 1) parameters.
LAWS = {1: [[0.5, 0.5]], 4: [[0.3, 0.2, 0.1], [0.05, 0.15, 0.2]]}
DELTAS = (0.05, 0.5, 0.99)
# A limit cannot be seen at a finite n, so closeness stands for it.
CLOSE_IN_LAW, CLOSE_IN_MEAN = 0.02, 0.05
_LEVELS = np.concatenate([np.arange(0.02, 0.99, 0.04), [0.99, 0.995]])
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Protocol:
    sizes: tuple[int, ...]
    draws: int


SCALES = {
    "quick": Protocol(tuple(10**power for power in range(6)), 100_000),
    "paper": Protocol(tuple(lead * 10**power for power in range(7) for lead in (1, 3)), 2_000_000),
}
OPTIONS = ()


def run(protocol: Protocol, setting: Setting) -> Outcome:
    shared = {"draws": protocol.draws, "seed": setting.seed, "device": setting.array_device}
    cells = [Cell(wilks_draws, {"nu": nu, "joint": LAWS[nu], "n": n, **shared}) for nu in LAWS for n in protocol.sizes]
    values = iter(computed(cells, setting))
    return conclude(protocol, {nu: [next(values) for _ in protocol.sizes] for nu in LAWS})


def wilks_draws(nu: int, joint: list[list[float]], n: int, draws: int, seed: int, device: str | None) -> dict[str, Any]:
    random, law = np.random.default_rng([seed, nu, n]), np.array(joint)
    samples = random.multinomial(n, law.ravel(), draws).reshape(-1, *law.shape).astype(np.float64)
    tables = random.dirichlet(np.ones(law.shape[1]), samples.shape[:2])
    step, parts = max(1, working_bytes(device) // (256 * law.size)), []
    for start in range(0, draws, step):
        counts, any_table, there = (placed(x, device) for x in (samples[start:][:step], tables[start:][:step], law))
        statistic, best = wilks_statistic(counts, there)
        gaps = [gap(counts, there, table) for table in (conditionals(counts), best, any_table)]
        parts.append(to_numpy(library(counts).stack([statistic, *gaps])))
    statistic, *gaps = np.concatenate(parts, axis=1)
    excess, ordered = 2 * n * np.max(gaps, axis=0) - statistic, np.sort(statistic.clip(min=0))
    misfit = chdtr(nu, ordered) - np.arange(draws) / draws
    return {
        "mean": mean_of(statistic),
        "distance": float(max(misfit.max(), 1 / draws - misfit.min())),
        "quantiles": np.quantile(ordered, _LEVELS).tolist(),
        "excess": float(excess.max()),
        "violations": int((~(excess <= _ROUNDING * n)).sum()),
        # W/(2n) is the gap of the worst learner there is.
        "covered": [int((statistic / 2 <= g(delta, nu)).sum()) for delta in DELTAS],
    }


def conclude(protocol: Protocol, values: dict[int, list[dict[str, Any]]]) -> Outcome:
    rows = {nu: [_row(n, value, protocol.draws) for n, value in zip(protocol.sizes, values[nu])] for nu in values}
    columns = [
        Column("nu", r"$\nu$"),
        Column("n", "$n$"),
        Column("mean_W", r"$\mathrm{E}\,W$", ".3f"),
        Column("distance", r"distance from $\chi^2_\nu$", ".4f"),
        Column("largest_excess", r"$\max(2n\,\mathrm{gap} - W)$", ".0e"),
        *(Column(f"coverage_{delta}", rf"coverage, $\delta = {delta}$", ".3f") for delta in DELTAS),
    ]
    caption = (
        f"{protocol.draws:,} samples a row, 95% intervals. The distance is Kolmogorov's. "
        "The coverage is how often g/n bounds the gap of every table."
    )
    entries = [[nu, row.n, row.mean, row.distance, row.excess, *row.coverage] for nu in rows for row in rows[nu]]
    findings = [finding for nu in rows for finding in _limits(nu, rows[nu])]
    return Outcome(
        data=f"two finite laws, with {protocol.draws:,} samples of each size",
        source=f"{PAPER}, Example 4.3",
        findings=[_inequality([value for listed in values.values() for value in listed], protocol.draws), *findings],
        tables=[Table("table", caption, columns, entries)],
        draw=lambda figure: _draw(figure, protocol, values, rows),
    )


@dataclass(frozen=True)
class _Row:
    n: int
    mean: Estimate
    distance: Estimate
    excess: float
    coverage: list[Estimate]


def _row(n: int, value: dict[str, Any], draws: int) -> _Row:
    # The inequality of Dvoretzky, Kiefer and Wolfowitz.
    reach, seen = math.sqrt(math.log(2 / RATE) / (2 * draws)), value["distance"]
    distance = Estimate(seen, max(0.0, seen - reach), min(1.0, seen + reach))
    coverage = [frequency(hits, draws, RATE / len(DELTAS)) for hits in value["covered"]]
    return _Row(n, Estimate(*value["mean"]), distance, value["excess"], coverage)


def _inequality(values: list[dict[str, Any]], draws: int) -> Finding:
    violations, total = sum(value["violations"] for value in values), draws * len(values)
    rate = frequency(violations, total)
    return Finding(
        "pacman.ex-4.3-rerun-gap-below-W",
        "2n·gap ≤ W for every hypothesis.",
        not violations,
        rate,
        f"ERM, the maximiser and a random table break it in {violations:,} of {total:,} samples, a rate of {rate:.1g}; "
        f"the largest 2n·gap − W is {max(value['excess'] for value in values):.1g}, and {_ROUNDING:g}·n is rounding",
    )


def _limits(nu: int, rows: list[_Row]) -> list[Finding]:
    first, last = rows[0], rows[-1]
    short = [
        f"n = {row.n:,} for δ = {delta}"
        for row in rows
        for delta, covered in zip(DELTAS, row.coverage)
        if covered.high < 1 - delta
    ]
    margin, delta, covered = min((covered.low - (1 - d), d, covered) for d, covered in zip(DELTAS, last.coverage))
    return [
        Finding(
            f"pacman.ex-4.3-rerun-nu{nu}-law",
            f"W tends in law to χ² with ν = {nu}.",
            last.distance.high < CLOSE_IN_LAW,
            last.distance,
            f"Kolmogorov's distance is {first.distance.value:.2f} at n = {first.n:,} and {last.distance:.4f} at "
            f"n = {last.n:,}, where it must be below {CLOSE_IN_LAW}",
        ),
        Finding(
            f"pacman.ex-4.3-rerun-nu{nu}-mean",
            f"The mean of W tends to ν = {nu}, so the mean gap is at most about ν/(2n).",
            max(nu - last.mean.low, last.mean.high - nu) < CLOSE_IN_MEAN * nu,
            last.mean,
            f"it is {last.mean:.3f} at n = {last.n:,}, and must be within {CLOSE_IN_MEAN:.0%} of {nu}",
        ),
        Finding(
            f"pacman.ex-4.3-rerun-nu{nu}-coverage",
            f"For large n, g(δ, {nu})/n bounds the gap of any learner with probability 1 − δ.",
            margin >= 0,
            covered,
            f"at n = {last.n:,} the closest call is a coverage of {covered:.4f} for δ = {delta}; "
            f"it falls short at {', '.join(short) or 'no n that was tried'}",
        ),
    ]


def _draw(figure: Any, protocol: Protocol, values: dict[int, list[Any]], rows: dict[int, list[_Row]]) -> None:
    law, distance, coverage = plots.panels(figure, 3)
    sizes, early = protocol.sizes, min(sum(n < 10 for n in protocol.sizes), len(protocol.sizes) - 1)
    for nu, colour in zip(rows, (plots.BLUE, plots.ORANGE)):
        expected = chdtri(nu, 1 - _LEVELS)
        for place, marker in ((early, "x"), (-1, ".")):
            law.plot(
                expected, values[nu][place]["quantiles"], marker, color=colour, label=f"ν = {nu}, n = {sizes[place]:,}"
            )
        plots.band(distance, sizes, [row.distance for row in rows[nu]], colour, f"ν = {nu}")
        for place, marker in enumerate("os^"):
            plots.band(coverage, sizes, [row.coverage[place] for row in rows[nu]], colour, "", marker=marker)
    for delta, marker in zip(DELTAS, "os^"):
        coverage.axhline(1 - delta, color="0.4", linewidth=0.8, linestyle="--")
        coverage.plot([], [], marker, color="0.4", markersize=4, label=f"δ = {delta}")
    law.axline((0, 0), slope=1, color="0.4", linewidth=0.8)
    law.set(xlabel="quantile of χ²", ylabel="quantile of W")
    distance.set(xscale="log", yscale="log", xlabel="n", ylabel="Kolmogorov's distance from χ²", ylim=(1e-4, 1))
    coverage.set(xscale="log", xlabel="n", ylabel="coverage of g/n (dashed: 1 − δ)")
    law.legend()
    distance.legend()
    coverage.legend(loc="center right", bbox_to_anchor=(1, 0.27))
