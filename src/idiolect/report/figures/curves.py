"""One line for each fingerprint method, as the figures of retrieval draw them."""

from itertools import cycle

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from idiolect.report.figures.style import COLOURS, numbers, say

MARKERS = "osD^vP"


def curves(axes: Axes, rows: pd.DataFrame, x: str, y: str, methods: list[str]) -> None:
    """A method with no value of `x`, such as a dimension, is a dashed level."""
    measured = numbers(rows, y)
    if measured.empty:
        say(axes, rows["note"].iloc[0].rpartition("; ")[2] if len(rows) else "not asked for")
        return
    for method, colour, marker in zip(methods, cycle(COLOURS), cycle(MARKERS)):
        own = measured[measured["method"] == method]
        points = numbers(own, x).sort_values(x)
        if points.empty:
            for level in own[y]:
                axes.axhline(level, color=colour, linestyle="--", linewidth=1)
            continue
        axes.plot(points[x], points[y], color=colour, marker=marker, markersize=3.5, label=method)
        if f"{y}_low" in points:
            low, high = (points[f"{y}_{end}"].astype(float) for end in ("low", "high"))
            axes.fill_between(points[x], low, high, color=colour, alpha=0.1, linewidth=0)
    axes.set_ylim(-0.02, 1.02)


def method_legend(figure: Figure) -> None:
    lines = {
        label: line
        for axes in figure.axes
        for line, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if lines:
        figure.legend(lines.values(), lines, loc="outside upper center", ncols=6)
