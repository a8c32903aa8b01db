"""A panel for each benchmark and metric, with a bar for each method."""

import math

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from idiolect.report.figures import COLOURS, numbers, say

PANELS_ACROSS = 3
PUBLISHED = "published; the table says on which problems"


def _bars(axes: Axes, rows: pd.DataFrame) -> None:
    labels = [
        model if words == "all" else f"{model}\n({int(words):,} words)"
        for model, words in zip(rows["model"], rows["words_read"], strict=True)
    ]
    colours = [COLOURS[bool(pairs)] for pairs in rows["train_pairs"]]
    bars = axes.barh(labels, rows["score"], 0.7, color=colours)
    if len(bounded := numbers(rows.assign(place=range(len(rows))), "score_low", "score_high")):
        axes.hlines(bounded["place"], bounded["score_low"], bounded["score_high"], "black", lw=1)
    # In a column of their own, where no line crosses them.
    for bar, score in zip(bars, rows["score"], strict=True):
        axes.text(1.03, bar.get_center()[1], f"{score:.3f}", va="center", fontsize=8)
    for published in numbers(rows, "published_score")["published_score"].unique():
        axes.axvline(published, color="black", linestyle="--", linewidth=1, label="published")
    axes.set(xlim=(0, 1.25), xticks=[0, 0.5, 1], ylim=(max(len(rows), 3) - 0.4, -0.6))
    axes.spines["bottom"].set_bounds(0, 1)
    axes.tick_params(labelsize=8)


def draw_panels(figure: Figure, rows: pd.DataFrame) -> None:
    measured = numbers(rows[rows["subset"] == ""], "score")
    if measured.empty:
        say(figure.subplots(), rows["note"].iloc[0].rpartition("; ")[2])
        return
    panels = measured.groupby(["benchmark", "metric"], sort=False)
    down, height = math.ceil(len(panels) / PANELS_ACROSS), 1 + 0.28 * panels.size().max()
    figure.set_size_inches(3.2 * PANELS_ACROSS, 0.7 + down * height)
    for place, ((benchmark, metric), part) in enumerate(panels, 1):
        axes = figure.add_subplot(down, PANELS_ACROSS, place)
        axes.set_title(f"{benchmark}\n{metric}", fontsize=9)
        _bars(axes, part)
    keys = [
        Patch(color=COLOURS[0], label="needs no training"),
        Patch(color=COLOURS[1], label="trained on the corpus"),
        Line2D([], [], color="black", linewidth=1, label="95% interval"),
        Line2D([], [], color="black", linestyle="--", linewidth=1, label=PUBLISHED),
    ]
    figure.legend(handles=keys, loc="outside upper center", ncols=len(keys))
