"""What the figures share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lemmata.checks.experiments.intervals import Estimate

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"


def panels(figure: Any, count: int, columns: int | None = None) -> list[Any]:
    columns = min(columns or count, count)
    rows = -(-count // columns)
    figure.set_size_inches(max(3.7 * columns, 6), 3 * rows + 0.3)
    axes = [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
    for panel in axes:
        panel.grid(alpha=0.25)
        panel.spines[["top", "right"]].set_visible(False)
    return axes


def band(panel: Any, x: Sequence[float], estimates: Sequence[Estimate], colour: str, label: str, **style: Any) -> None:
    values, lows, highs = np.array(estimates).T
    panel.plot(x, values, **({"color": colour, "label": label, "marker": "o", "markersize": 3.5} | style))
    panel.fill_between(x, lows, highs, color=colour, alpha=0.15, linewidth=0)


def log_axis(panel: Any, label: str, ticks: Sequence[int]) -> None:
    shown = ticks[:: 1 + len(ticks) // 8]
    panel.set_xscale("log")
    panel.set_xticks(shown, [str(tick) for tick in shown])
    panel.set_xticks([], minor=True)
    panel.set_xlabel(label)
