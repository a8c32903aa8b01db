"""A t-SNE map of the authors' fingerprints, with each cluster's number at its middle."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from idiolect.report.figures.curves import MARKERS
from idiolect.report.figures.style import COLOURS, numbers, panel_each

LABEL = {"boxstyle": "circle", "facecolor": "white", "alpha": 0.85, "linewidth": 1.5}


def _map(axes: Axes, points: pd.DataFrame) -> None:
    size = min(25, max(1, 8000 / len(points)))
    for place, (number, own) in enumerate(points.groupby("cluster")):
        colour, marker = COLOURS[place % len(COLOURS)], MARKERS[place % len(MARKERS)]
        axes.scatter(own["x"], own["y"], size, colour, marker=marker, linewidths=0, rasterized=True)
        middle = own["x"].median(), own["y"].median()
        axes.text(*middle, f"{number:.0f}", ha="center", va="center", bbox=LABEL | {"ec": colour})
    axes.set_axis_off()


def draw(rows: pd.DataFrame) -> tuple[Figure, pd.DataFrame]:
    return panel_each(rows, "method", numbers(rows, "cluster", "x", "y"), _map), rows
