"""A reliability plot: the stated probability of one author, against how often that was so."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from idiolect.report.figures.style import COLOURS, numbers, panel_each


def _panel(axes: Axes, points: pd.DataFrame) -> None:
    axes.plot([0, 1], [0, 1], color="0.6", linewidth=0.6)
    axes.plot(points["x"], points["y"], color=COLOURS[0], linewidth=1)
    sizes = 10 + 90 * points["trials"] / points["trials"].max()
    axes.scatter(points["x"], points["y"], sizes, COLOURS[0], linewidths=0)
    axes.set(xlabel="Stated probability", ylabel="Share with one author", aspect="equal")


def draw(rows: pd.DataFrame) -> tuple[Figure, pd.DataFrame]:
    return panel_each(rows, "model", numbers(rows, "x", "y", "trials"), _panel), rows
