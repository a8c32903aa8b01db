"""A t-SNE map of the authors' fingerprints, with each cluster's number at its middle."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from idiolect.report.figures.curves import MARKERS
from idiolect.report.figures.style import COLOURS, numbers, say

LABEL = {"boxstyle": "circle", "facecolor": "white", "alpha": 0.85, "linewidth": 1.5}


def _map(axes: Axes, rows: pd.DataFrame) -> None:
    points = numbers(rows, "cluster", "x", "y")
    if points.empty:
        say(axes, rows["note"].iloc[0].rpartition("; ")[2])
        return
    size = min(25, max(1, 8000 / len(points)))
    for place, (number, own) in enumerate(points.groupby("cluster")):
        colour, marker = COLOURS[place % len(COLOURS)], MARKERS[place % len(MARKERS)]
        axes.scatter(own["x"], own["y"], size, colour, marker=marker, linewidths=0, rasterized=True)
        middle = own["x"].median(), own["y"].median()
        axes.text(*middle, f"{number:.0f}", ha="center", va="center", bbox=LABEL | {"ec": colour})
    axes.set_axis_off()


def draw(rows: pd.DataFrame) -> tuple[Figure, pd.DataFrame]:
    methods = rows.groupby("method", sort=False)
    figure = Figure(figsize=(3.7 * len(methods), 4))
    panels = figure.subplots(1, len(methods), squeeze=False).flat
    for axes, (method, own) in zip(panels, methods, strict=True):
        axes.set_title(str(method))
        _map(axes, own)
    return figure, rows
