"""Figure 1: texts and their shifted versions, on the first two principal components."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from idiolect.report.figures.style import COLOURS, numbers, say

DEGREES = {0: ("original", "o"), 0.5: ("half shifted", "s"), 1: ("wholly shifted", "X")}


def _panel(axes: Axes, rows: pd.DataFrame) -> None:
    axes.set_title(rows["shift"].iloc[0])
    points = numbers(rows, "degree", "x", "y")
    if points.empty:
        say(axes, rows["note"].iloc[0].rpartition("; ")[2])
        return
    for _, path in points.groupby("text"):
        axes.plot(path["x"], path["y"], color="0.7", linewidth=0.6, zorder=1)
    for colour, (degree, (label, marker)) in zip((0, 2, 1), DEGREES.items(), strict=True):
        if len(own := points[points["degree"] == degree]):
            axes.scatter(own["x"], own["y"], 22, COLOURS[colour], marker=marker, label=label, lw=0)
    axes.set(xlabel="First principal component", ylabel="Second principal component")
    axes.legend(
        loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=3, columnspacing=0.4, handletextpad=0
    )


def draw(rows: pd.DataFrame) -> tuple[Figure, pd.DataFrame]:
    figure = Figure(figsize=(7, 3.7))
    for axes, graded in zip(figure.subplots(1, 2), ("False", "True"), strict=True):
        _panel(axes, rows[rows["graded"] == graded])
    return figure, rows
