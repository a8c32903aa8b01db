"""The figures of the accuracy, of Zeta and of rolling attribution."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter, StrMethodFormatter

from idiolect.exploration import wording
from idiolect.exploration.analysis import Findings
from idiolect.exploration.distances import DISTANCES
from idiolect.exploration.looks import (
    LINE,
    OTHERS,
    PLAIN,
    SMALL,
    WIDTH,
    full_axes,
    group_looks,
    looks_of,
    shortened,
)
from idiolect.exploration.samples import questioned_titles

MOST_IN_MATRIX, MOST_LANES, MOST_PANELS, ZETA_BARS = 50, 5, 20, 25


def confusion_matrix(cells: pd.DataFrame) -> pd.DataFrame:
    """If there are too many authors, it shows those with the most errors and sums the others."""
    errors = cells["documents"].where(cells["author"] != cells["predicted"], 0)
    worst = errors.groupby(cells["author"]).sum().sort_values(ascending=False, kind="stable")
    rows = sorted(worst.index[:MOST_IN_MATRIX])
    shown = cells[cells["author"].isin(rows)]
    untested = sorted({*shown["predicted"]} - {*rows})
    columns = rows + untested * (len(rows) + len(untested) <= MOST_IN_MATRIX)
    matrix = shown.pivot(index="author", columns="predicted", values="documents").fillna(0)
    others = matrix.drop(columns=columns, errors="ignore").sum(axis=1).rename(OTHERS)
    matrix = matrix.reindex(index=rows, columns=columns, fill_value=0)
    return (pd.concat([matrix, others], axis=1) if others.any() else matrix).astype(int)


def draw_confusion(figure: Figure, found: Findings) -> None:
    matrix = confusion_matrix(found.tables["confusion"])
    counts, (rows, columns) = matrix.to_numpy(), matrix.shape
    shares, cell = counts / counts.sum(axis=1, keepdims=True), np.clip(5 / columns, 0.125, 0.5)
    axes, size = full_axes(figure, cell * columns, cell * rows), SMALL if columns < 35 else 6.5
    # From just below zero, so that a single error among hundreds still has a tint.
    filled = np.ma.masked_equal(shares, 0)
    axes.pcolormesh(filled, cmap="Blues", vmin=-0.15, vmax=1, edgecolors="0.92", linewidth=0.3)
    for row, column in np.argwhere(counts):
        ink, count = "white" if shares[row, column] > 0.55 else "black", str(counts[row, column])
        fitting = min(size, 100 * cell / len(count))
        axes.text(column + 0.5, row + 0.5, count, color=ink, size=fitting, ha="center", va="center")
    axes.set_xticks(np.arange(columns) + 0.5, [*map(shortened, matrix.columns)], rotation=90)
    axes.set_yticks(np.arange(rows) + 0.5, [*map(shortened, matrix.index)])
    axes.tick_params(length=0, labelsize=size)
    axes.spines[:].set_visible(False)
    axes.set(xlabel="Attributed to", ylabel="Written by", ylim=(rows, 0))


def draw_accuracy_by_words(figure: Figure, found: Findings) -> None:
    axes, table = full_axes(figure, WIDTH - 0.7, 2.6), found.tables["accuracy_by_words"]
    for measure, (colour, marker) in looks_of(table["measure"].unique()).items():
        rows, name = table[table["measure"] == measure], DISTANCES[measure]
        axes.semilogx(rows["words"], rows["accuracy"], color=colour, marker=marker, label=name)
    features = wording.features(found.summary["settings"])
    axes.set(xlabel=f"Commonest {features} used", ylabel="Attributed correctly", ylim=(-0.02, 1.04))
    axes.set_xticks(table["words"].unique(), map("{:,}".format, table["words"].unique()))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", color="0.9")
    axes.legend()


def draw_zeta(figure: Figure, found: Findings) -> None:
    table, names = found.tables["zeta"], found.summary["zeta"]["groups"]
    looks = group_looks(found)
    inks = [looks.get(name, PLAIN).colour for name in names]
    sides = [table[table["zeta"] > 0].head(ZETA_BARS), table[table["zeta"] < 0][::-1][:ZETA_BARS]]
    rows = max(6, *map(len, sides))
    axes, reach = full_axes(figure, WIDTH - 0.6, 1.15 * LINE * rows), table["zeta"].abs().max()
    for side, sign, name, ink in zip(sides, (1, -1), names, inks, strict=True):
        bars = axes.barh(np.arange(len(side)), side["zeta"], 0.7, color=ink)
        axes.bar_label(bars, [*map(shortened, side["word"])], padding=3, size=SMALL)
        heading = f"Preferred by {shortened(name)}"
        axes.set_title(heading, loc="right" if sign > 0 else "left", color=ink, size=9)
    axes.axvline(0, color="white", lw=1.5)
    axes.set(xlim=(-1.3 * reach, 1.3 * reach), ylim=(rows, -1), yticks=[], xlabel="Zeta")
    axes.spines["left"].set_visible(False)


def _lanes(windows: pd.DataFrame, best: Sequence[str]) -> pd.Series:
    """Each window's row in its panel. The whole text's two best authors always have one."""
    names = [*dict.fromkeys([*best, *windows["author"].value_counts().index])]
    kept = names if len(names) <= MOST_LANES else [*names[: MOST_LANES - 1], OTHERS]
    lanes = windows["author"].where(windows["author"].isin(kept), OTHERS)
    return lanes.astype(pd.CategoricalDtype([*dict.fromkeys(kept)]))


def draw_rolling(figure: Figure, found: Findings) -> None:
    asked, table = found.tables["questioned"], found.tables["rolling"]
    texts = asked.assign(title=questioned_titles([*asked["questioned"]])).dropna().head(MOST_PANELS)
    titles, looks = texts["title"], group_looks(found)
    parts = [table[table["questioned"] == name] for name in texts["questioned"]]
    lanes = [*map(_lanes, parts, texts[["author", "runner_up"]].to_numpy().tolist())]
    heights = np.array([0.22 * len(rows.cat.categories) for rows in lanes])
    tops, largest = np.cumsum(heights[::-1] + 0.55)[::-1], pd.concat(parts)["lead"].max() or 1
    figure.set_size_inches(WIDTH - 1.2, tops[0])
    for windows, rows, title, height, top in zip(parts, lanes, titles, heights, tops, strict=False):
        axes = figure.add_axes((0, (top - height) / tops[0], 1, height / tops[0]))
        middles = ((windows["first_word"] - 1 + windows["last_word"]) / 2).to_numpy()
        edges = np.r_[0, (middles[1:] + middles[:-1]) / 2, windows["last_word"].max()]
        thickness = 0.12 + 0.8 * windows["lead"].to_numpy() / largest
        for lane, name in enumerate(rows.cat.categories):
            won, ink = np.where(rows == name, thickness / 2, 0), looks.get(name, PLAIN).colour
            axes.stairs(lane + won, edges, baseline=lane - won, fill=True, color=ink, lw=0)
        axes.set_yticks(range(len(rows.cat.categories)), map(shortened, rows.cat.categories))
        axes.set(xlim=(0, edges[-1]), ylim=(len(rows.cat.categories) - 0.5, -0.5), axisbelow=True)
        axes.set_title(shortened(title, 60), loc="left", y=1, pad=3, size=8.5, weight="bold")
        axes.locator_params(axis="x", nbins=5, integer=True)
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.tick_params(labelsize=SMALL, length=2)
        axes.grid(axis="y", color="0.9")
    axes.set_xlabel("Words from the start")
