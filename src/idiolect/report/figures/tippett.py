"""A Tippett plot: how many ratios of each kind of trial point the wrong way, and how far."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from idiolect.report.figures.style import COLOURS, DASHES, numbers, panel_each

CURVES = {"same": "same author, at or below", "different": "different authors, at or above"}


def _panel(axes: Axes, points: pd.DataFrame) -> None:
    for (curve, label), colour, dashes in zip(CURVES.items(), COLOURS, DASHES, strict=False):
        own = points[points["curve"] == curve]
        axes.plot(own["x"], own["y"], dashes, color=colour, label=label)
    axes.axvline(0, color="0.6", linewidth=0.6)
    axes.set(xlabel="log10 likelihood ratio", ylabel="Share of trials")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.18))


def draw(rows: pd.DataFrame) -> tuple[Figure, pd.DataFrame]:
    return panel_each(rows, "model", numbers(rows, "x", "y"), _panel), rows
