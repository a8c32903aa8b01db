"""Figure 2: each author's distinctiveness against her consistency, under the main model."""

import pandas as pd
from matplotlib.figure import Figure, FigureBase

from idiolect.report.figures.style import COLOURS, numbers, say

MOST_DOTS = 3000  # more authors than this are binned


def joint_panel(figure: FigureBase, rows: pd.DataFrame) -> None:
    authors, model = numbers(rows, "distinctiveness", "consistency"), rows["model"].iloc[0]
    if authors.empty:
        say(figure.subplots(), f"{model}: no test author has two texts")
        return
    x, y = authors["distinctiveness"], authors["consistency"]
    grid = figure.add_gridspec(2, 2, width_ratios=(5, 1), height_ratios=(1, 5))
    main = figure.add_subplot(grid[1, 0], xlabel="Distinctiveness", ylabel="Consistency")
    top, side = (
        figure.add_subplot(grid[0, 0], sharex=main),
        figure.add_subplot(grid[1, 1], sharey=main),
    )
    if len(authors) > MOST_DOTS:
        cells = main.hexbin(x, y, gridsize=40, cmap="viridis", mincnt=1, linewidths=0.1)
        figure.colorbar(cells, ax=side, label="Authors")
    else:
        main.scatter(x, y, 10, COLOURS[0], alpha=0.6, lw=0)
    bins = min(40, max(8, round(len(authors) ** 0.5)))
    top.hist(x, bins, color=COLOURS[0], alpha=0.6)
    side.hist(y, bins, color=COLOURS[0], alpha=0.6, orientation="horizontal")
    main.ticklabel_format(useOffset=False)
    for margin in (top, side):
        margin.set_axis_off()
    varied = min(x.nunique(), y.nunique()) > 1
    rho = f", Spearman's \u03c1 = {x.corr(y, 'spearman'):.2f}" if varied else ""
    top.set_title(f"{model}\n{len(authors):,} authors{rho}", fontsize=9)


def draw(rows: pd.DataFrame) -> tuple[Figure, pd.DataFrame]:
    figure, own = Figure(figsize=(4, 4.2)), rows[rows["model"] == rows["model"].iloc[0]]
    joint_panel(figure, own)
    return figure, own
