"""Split-half retrieval against the number of authors, the dimension and the amount of text."""

import pandas as pd
from matplotlib.figure import Figure

from idiolect.report.figures.curves import curves, method_legend
from idiolect.report.figures.style import numbers

VARIED = {
    "authors": ("authors", "Authors"),
    "dimension": ("dimension", "Dimensions"),
    "texts": ("texts_per_author", "Texts an author"),
}


def draw(rows: pd.DataFrame) -> tuple[Figure, pd.DataFrame]:
    figure, methods = Figure(figsize=(7.5, 6.8)), list(rows["method"].unique())
    k = next(iter(numbers(rows, "k")["k"]), 0)
    measures = {"top_1": "Top-1", "top_k": f"Top-{k:.0f}", "mrr": "Mean reciprocal rank"}
    for line, (measure, name) in zip(figure.subplots(3, 3), measures.items(), strict=True):
        for axes, (varied, (column, label)) in zip(line, VARIED.items(), strict=True):
            own = rows[rows["varied"] == varied]
            curves(axes, own, column, measure, methods)
            if ticks := sorted(set(numbers(own, column, measure)[column])):
                axes.set_xscale("log")
                axes.set_xticks(ticks, [f"{tick:,.0f}" for tick in ticks], fontsize=7)
                axes.minorticks_off()
            sizes = set(numbers(own, measure)["authors"])
            among = f", among {sizes.pop()} authors" if varied != "authors" and sizes else ""
            axes.set_xlabel(label + among if measure == "mrr" else "", fontsize=8)
        line[0].set_ylabel(name)
    method_legend(figure)
    return figure, rows
