"""The error of a function over its domain, as a picture."""

from __future__ import annotations

import io
import math
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lemmata.checks.oracle.judgement import Judgement
from lemmata.checks.oracle.regions import Measure, measures
from lemmata.checks.oracle.report import Audit
from lemmata.checks.oracle.trials import Trials
from lemmata.numerics.errors import InputError
from lemmata.numerics.files import write_bytes

_SUFFIXES = (".png", ".svg", ".pdf")
_MOST_PANELS = 6
_LEAST_ULPS = 0.01
# The label, colour and marker of each kind. Colours are Okabe and Ito's, which the colour-blind can tell apart.
_STYLES = {
    "accurate": ("accurate", "#0072B2", "."),
    "explained": ("explained by conditioning", "#009E73", "."),
    "tolerated": ("within the tolerance", "#56B4E9", "."),
    "reading": ("depends on reading", "#999999", "."),
    "inaccurate": ("inaccurate", "#D55E00", "."),
    "unstable": ("unstable", "#D55E00", "."),
    "unsafe": ("on the unsafe side", "#E69F00", "v"),
    "impossible": ("impossible value", "#CC79A7", "d"),
    "infinite": ("infinite", "#E69F00", "^"),
    "nan": ("nan", "#000000", "x"),
    "exception": ("exception", "#CC79A7", "s"),
}


def require_drawable(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path}: a plot is written as {', '.join(_SUFFIXES)}")


def draw(trials: Trials, witnesses: Sequence[Judgement], result: Audit, path: Path) -> None:
    from matplotlib.figure import Figure

    judgements = [x for x in trials.judgements if x.kind in _STYLES]
    shown = measures(trials.space) or [Measure("the first variable", lambda point: point[-1][0])]
    shown = shown[-1:] + shown[: min(len(shown), _MOST_PANELS) - 1]
    # A lone variable is also shown on a linear axis, where a narrow fault at an ordinary number stands out.
    panels = [(shown[0], True), (shown[0], False)] if len(shown) == 1 else [(measure, True) for measure in shown]
    columns = 3 if len(panels) in (3, 5, 6) else 2
    rows = math.ceil(len(panels) / columns)
    figure = Figure(figsize=(12, 1.4 + 3.2 * rows), layout="constrained")
    grid = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
    # All digits lost, and above that a row for what is no number at all.
    ceiling = 2.0**trials.space.format.bits
    for axes, (measure, by_scale) in zip(grid, panels):
        _panel(axes, measure, by_scale, judgements, witnesses, ceiling)
        axes.axhline(trials.judge.allowed_ulps(((0,),)) or _LEAST_ULPS, color="#555555", linestyle="--", linewidth=0.8)
    for axes in grid[len(panels) :]:
        axes.remove()
    for axes in grid[: len(panels) : columns]:
        axes.set_ylabel("error in ulps")
    handles = dict(zip(*reversed(grid[0].get_legend_handles_labels())))
    figure.legend(handles.values(), handles, loc="outside lower center", ncols=min(len(handles), 7) or 1, frameon=False)
    figure.suptitle(textwrap.fill(f"{result.verdict}: {result.headline}", 130, max_lines=3), parse_math=False)
    data = io.BytesIO()
    # A later run knows the plot by its size, which a user's matplotlibrc must not crop.
    figure.savefig(data, format=path.suffix[1:].lower(), dpi=110, bbox_inches=figure.bbox_inches)
    write_bytes(path, data.getvalue())


def _panel(
    axes: Any, measure: Measure, by_scale: bool, all_: Sequence[Judgement], witnesses: Sequence[Judgement], top: float
) -> None:
    values = np.array([measure.of(x.point) for x in all_], dtype=float)
    low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
    is_wide = high / 2 - low / 2 > 500

    def scatter(group: Sequence[Judgement], **style: Any) -> None:
        places = np.array([measure.of(x.point) for x in group], dtype=float)
        heights = np.array([_height(x, top) for x in group])
        kept = np.full(len(group), True) if by_scale or not is_wide else abs(places - np.clip(0, low, high)) <= 50
        axes.scatter(_spread(places[kept]) if by_scale else places[kept], heights[kept], rasterized=True, **style)

    for kind, (label, colour, marker) in _STYLES.items():
        if group := [x for x in all_ if x.kind == kind]:
            scatter(group, s=22, color=colour, marker=marker, linewidths=0.8 * (marker == "x"), label=label)
    if witnesses:
        scatter(witnesses, s=130, facecolors="none", edgecolors="black", label="reported")
    axes.set_yscale("log")
    decades = [k for k in range(0, int(math.log10(top)), 3 if top > 1e9 else 2 if top > 1e4 else 1) if 10**k < top / 8]
    names = ["≤ 0.01", *(f"1e{k}" if k else "1" for k in decades), "all digits", "no number"]
    axes.set_yticks([_LEAST_ULPS, *(10.0**k for k in decades), top, top**1.1 * 2], names)
    axes.set_ylim(_LEAST_ULPS / 3, top**1.15 * 4)
    axes.minorticks_off()
    axes.set_xlabel(f"{measure.name}, by scale" if by_scale else measure.name, parse_math=False)
    if by_scale:
        _mark_scales(axes, low, high, abs(values[values != 0]).min(initial=math.inf))


def _height(x: Judgement, top: float) -> float:
    if x.kind in ("nan", "infinite", "exception") or (x.kind == "reading" and not math.isfinite(x.returned)):
        return top**1.1 * 2
    return min(max(x.ulps, _LEAST_ULPS), top)


def _spread(x: np.ndarray) -> np.ndarray:
    """Signed, and logarithmic twice over, so that 600 decades leave room for the ordinary ones."""
    decades = np.log10(np.where(x == 0, 1, abs(x)))
    return np.sign(x) * (np.arcsinh(decades / 3) + 6)


def _mark_scales(axes: Any, low: float, high: float, finest: float) -> None:
    decades = (-300, -100, -30, -10, -3, 0, 3, 10, 30, 100, 300) if low >= 0 or high <= 0 else (-30, -3, 3, 30)
    marks = [0.0, *(sign * 10.0**k for k in decades for sign in (1, -1))]
    marks = [x for x in marks if low <= x <= high and not 0 < abs(x) < finest]
    marks = marks if len(marks) > 2 else sorted({low, high})
    axes.set_xticks(
        _spread(np.array(marks)),
        [f"{x:.3g}".replace("e+", "e").replace("e0", "e") for x in marks],
        fontsize=8,
        rotation=45,
        ha="right",
        rotation_mode="anchor",
    )
