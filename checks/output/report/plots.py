"""Curves as SVG images. Each is small enough to be read whole on a phone."""

from __future__ import annotations

import base64
import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from matplotlib import colormaps, colors, style, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lemmata.checks.output.report.curves import Slice, Tail
from lemmata.checks.results import plural
from lemmata.numerics.errors import shorten

_STYLE = {
    "font.size": 9,
    "legend.fontsize": 8,
    "legend.framealpha": 0.7,
    "legend.edgecolor": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.markersize": 3.5,
    "svg.fonttype": "none",
    "svg.hashsalt": "lemmata",
    "text.parse_math": False,
}
_FAILS = "#c62828"
# No red, which is kept for failures.
_COLOURS = ("#1f5fa8", "#d98200", "#2e7d55", "#7b4fa3", "#7a5c3e", "#0f8b9c")
_MOST_IN_LEGEND = 6


def sides_plot(curves: Slice) -> str:
    count = len(curves.sides)
    names = ["left side", "right side"] if count == 2 else [f"side {place + 1}" for place in range(count)]
    with _axes(curves.variable) as axes:
        for place, (name, side) in enumerate(zip(names, curves.sides)):
            _draw(axes, curves, side, place, name, dashes=(4, 2) if place % 2 else (None, None))
        _frame(axes, curves, curves.sides, "The sides", labelled=count <= _MOST_IN_LEGEND)
        return _image(axes)


def slack_plot(curves: Slice) -> str:
    count = len(curves.slacks)
    with _axes(curves.variable) as axes:
        axes.axhline(0, color="0.6", linewidth=0.8)
        for place, slack in enumerate(curves.slacks):
            _draw(axes, curves, slack, place, f"step {place + 1}" if count > 1 else "_")
            if (slack < 0).any():
                axes.fill_between(curves.x, np.minimum(slack, 0), color=_FAILS, alpha=0.3, linewidth=0)
        finite = curves.slacks[np.isfinite(curves.slacks)]
        least, most, title = finite.min(initial=0), finite.max(initial=0), "The slack"
        if 1e-200 < -least < 0.05 * most < 1e100:  # A slight failure would not show.
            axes.set_yscale("symlog", linthresh=-least, linscale=max(1, np.log10(-most / least) / 3))
            axes.set_yticks([least, 0, most], [f"{y:.2g}" for y in (least, 0, most)])
            axes.minorticks_off()
            title += ", magnified near 0"
        if least:
            title += ": it fails below 0"
        _frame(axes, curves, curves.slacks, title, 1 < count <= _MOST_IN_LEGEND)
        return _image(axes)


def tails_plot(tails: Sequence[Tail], refuted: Sequence[bool]) -> str:
    """All bound the same quantile. Several are told apart by `tail_colour` and their numbers."""
    longest, alone = max(tails, key=lambda tail: len(tail.n)), len(tails) == 1
    with _axes("n", height=2.7 if alone else 4.4) as axes:
        for place, (tail, is_refuted) in enumerate(zip(tails, refuted)):
            label = "_" if not alone else "the bound, on average" if tail.is_random else "the bound"
            axes.plot(tail.n, tail.bound, "--" if is_refuted else "-", color=tail_colour(place), label=label)
        axes.plot(longest.n, longest.quantile, "o-", color="black", label="the exact quantile")
        axes.set_xscale("log")
        axes.set_xticks(longest.n, map(str, longest.n))
        if min(*longest.quantile, *[min(tail.bound) for tail in tails]) > 0:
            axes.set_yscale("log")
            axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
            axes.yaxis.set_major_formatter(_number)
        axes.minorticks_off()
        axes.set_title(f"{plural('Bound', len(tails))} on {shorten(longest.quantity, 40)}", loc="left", fontsize=9)
        axes.legend(loc="best" if alone else "lower left")
        if not alone:
            _number_the_ends(axes, tails)
        return _image(axes)


def tail_colour(place: int) -> str:
    return _COLOURS[place] if place < len(_COLOURS) else colors.to_hex(colormaps["tab20b"](7 * place % 20))


def _number_the_ends(axes: Axes, tails: Sequence[Tail]) -> None:
    """From the lowest up, and moved apart where they would overlap."""
    axes.autoscale_view()
    to_axes, height = axes.transData + axes.transAxes.inverted(), -1.0
    for place, tail in enumerate(tails):
        end = tail.n[-1], tail.bound[-1]
        height = max(height + 0.032, to_axes.transform(end)[1])
        line = {"arrowstyle": "-", "color": tail_colour(place), "linewidth": 0.4}
        axes.annotate(str(place + 1), end, (1.02, height), "data", "axes fraction", line, fontsize=7.5, va="center")


def _draw(axes: Axes, curves: Slice, y: np.ndarray, place: int, label: str, **more: object) -> None:
    y, colour = np.where(np.abs(y) < 1e300, y, np.nan), _COLOURS[place % len(_COLOURS)]
    axes.plot(curves.x, y, marker="o" if curves.is_discrete else "", color=colour, label=label, **more)  # type: ignore[arg-type]
    if curves.mark is not None:
        axes.plot(curves.x[curves.x == curves.mark], y[curves.x == curves.mark], "o", color=colour, markersize=5)


def _frame(axes: Axes, curves: Slice, rows: np.ndarray, title: str, labelled: bool) -> None:
    axes.set_title(title, loc="left", fontsize=9)
    if curves.is_logarithmic:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(ticker.LogLocator(numticks=6))
        axes.xaxis.set_major_formatter(_number)
        axes.minorticks_off()
    else:
        axes.xaxis.set_major_locator(ticker.MaxNLocator(6, integer=curves.is_discrete, steps=[1, 2, 2.5, 5, 10]))
    if curves.mark is not None:
        axes.axvline(curves.mark, color=_FAILS, linewidth=0.9, linestyle=":", label="the witness")
    if axes.get_yscale() == "linear":
        axes.yaxis.set_major_formatter(lambda y, _: f"{y:.6g}" if 1e-3 < abs(y) < 1e6 else _number(y))
        _leave_out_poles(axes, rows, rows[:, curves.x == curves.mark])
    if labelled:
        axes.legend()


def _leave_out_poles(axes: Axes, rows: np.ndarray, kept: np.ndarray) -> None:
    finite = rows[np.abs(rows) < 1e300]
    if finite.size < 40:
        return
    low, high = np.quantile(finite, [0.08, 0.92])
    room, kept = high - low, kept[np.abs(kept) < 1e300]
    if room > 0 and np.ptp(finite) > 4 * room:
        low = min([max(finite.min(), low - room), *kept])
        high = max([min(finite.max(), high + room), *kept])
        axes.set_ylim(low - 0.05 * (high - low), high + 0.05 * (high - low))


def _number(value: float, place: object = None) -> str:
    return f"{value:.3g}"


@contextmanager
def _axes(variable: str, height: float = 2.7) -> Iterator[Axes]:
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        # The browser draws the letters, so a glyph that matplotlib lacks is no loss.
        warnings.simplefilter("ignore")
        axes = Figure(figsize=(4.2, height)).add_axes((0.17, 0.45 / height, 0.76, 1 - 0.72 / height))
        axes.set_xlabel(shorten(variable, 40))
        yield axes


def _image(axes: Axes) -> str:
    """A data address. As an image, an SVG can run nothing."""
    buffer = io.StringIO()
    axes.figure.figure.savefig(buffer, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    text = re.sub(r"(?<=\.[0-9]{2})[0-9]{4}(?=[ \"])", "", buffer.getvalue())
    text = re.sub(r"'DejaVu Sans',[^;\"]*sans-serif", "system-ui, sans-serif", re.sub(r"\s*\n\s*", " ", text))
    return "data:image/svg+xml;base64," + base64.b64encode(text.encode()).decode()
