"""Finding an author's earlier year, against how long before it lies."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from idiolect.report.figures.curves import curves, method_legend
from idiolect.report.figures.style import numbers


def draw(rows: pd.DataFrame) -> tuple[Figure, pd.DataFrame]:
    figure, gaps = Figure(figsize=(7, 3.6)), numbers(rows, "years_before", "chance")
    axes = figure.subplots()
    curves(axes, gaps if len(gaps) else rows, "years_before", "top_1", [*rows["method"].unique()])
    if len(chance := gaps.drop_duplicates("years_before")):
        axes.plot(chance["years_before"], chance["chance"], ":", color="0.4", label="chance")
    axes.set(xlabel="Years between the query and the candidates", ylabel="Top-1")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    method_legend(figure)
    return figure, rows
