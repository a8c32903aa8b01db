"""Figure 4: the distributions of distinctiveness and of consistency, by model."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from idiolect.report.figures.style import COLOURS, DASHES, numbers, say


def draw(rows: pd.DataFrame) -> tuple[Figure, pd.DataFrame]:
    figure = Figure(figsize=(5.5, 5))
    for axes, measure in zip(figure.subplots(2), ("distinctiveness", "consistency"), strict=True):
        scored = numbers(rows, measure)
        if scored.empty:
            say(axes, "no test author has two texts")
            continue
        models = scored.groupby("model", sort=False)
        chance = numbers(rows[rows["model"] == rows["model"].iloc[0]], "random_group")
        pooled = [*scored[measure], *(chance["random_group"] if measure == "consistency" else [])]
        edges = np.histogram_bin_edges(pooled, min(50, max(15, round(models.size().max() ** 0.5))))

        def shares(values: pd.Series, edges: np.ndarray = edges) -> np.ndarray:
            return np.asarray(100 * np.histogram(values, edges)[0] / len(values))

        if measure == "consistency":
            label = f"random groups, {chance['model'].iloc[0]}"
            axes.stairs(shares(chance["random_group"]), edges, fill=True, color="0.85", label=label)
        for (model, own), colour, dashes in zip(models, cycle(COLOURS), cycle(DASHES)):
            axes.stairs(shares(own[measure]), edges, color=colour, ls=dashes, lw=1.5, label=model)
        axes.set(xlabel=measure.capitalize(), ylabel="Test authors (%)")
    handles = figure.axes[-1].get_legend_handles_labels()
    figure.legend(*handles, loc="outside upper center", ncols=3, fontsize=8)
    return figure, rows
