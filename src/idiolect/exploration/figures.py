"""The figures of an exploration. A name stands beside every colour, as the colours repeat."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import cycle
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter, StrMethodFormatter
from matplotlib.transforms import Bbox
from scipy.cluster.hierarchy import dendrogram, leaves_list

from idiolect.errors import printable
from idiolect.exploration.accuracy import MEASURES
from idiolect.exploration.analysis import MOST_LEAVES, MOST_QUESTIONED, Exploration
from idiolect.exploration.trees import Cluster
from idiolect.report.figures import COLOURS, MARKERS

WIDTH, LINE = 6.5, 0.135  # in inches; a line holds one label
# Dark enough to read as text. Black is for the questioned texts.
INKS = ["#0072B2", "#B87800", "#00835F", "#B0508A", "#C43C00", "#5B4FC4", "#6B7A00"]
GREY, SMALL = "0.45", 7.5
MOST_IN_MATRIX, MOST_LANES = 50, 5
OTHERS = "(others)"


def shortened(name: str, most: int = 24) -> str:
    """The middle goes, as names often differ only at one end."""
    name = printable(name)
    return name if len(name) <= most else f"{name[: most - 6]}…{name[-5:]}"


def _label(author: Any, title: str) -> str:
    if pd.isna(author):
        return f"? {shortened(title)}"
    stem = PurePosixPath(title).name.removesuffix(".txt")
    named = stem.lower().startswith(f"{author.lower()}_")
    return shortened(stem, 30) if named else f"{shortened(author, 20)}: {shortened(stem, 14)}"


def _inks(found: Exploration) -> dict[str, str]:
    """An author keeps her colour. They go round along the dendrogram, so that neighbours differ."""
    authors = found.points["author"][found.points["in_trees"]].iloc[leaves_list(found.tree)]
    return dict(zip(authors.dropna().unique(), cycle(INKS), strict=False))


def _leaves(found: Exploration, order: Sequence[int]) -> list[tuple[str, dict[str, Any]]]:
    """Labels and their styles."""
    leaves, inks = found.points[found.points["in_trees"]].iloc[list(order)], _inks(found)
    return [
        (
            _label(author, title),
            {"color": inks.get(author, "black"), "size": SMALL}
            | {"weight": "normal" if author in inks else "bold", "va": "center"},
        )
        for author, title in zip(leaves["author"], leaves["title"], strict=True)
    ]


def _axes(figure: Figure, width: float, height: float) -> Axes:
    """The labels lie outside, and the figure grows to hold them when it is saved."""
    figure.set_size_inches(width, height)
    return figure.add_axes((0, 0, 1, 1))


def draw_dendrogram(figure: Figure, found: Exploration) -> None:
    drawn = dendrogram(found.tree, no_plot=True)
    count = len(drawn["leaves"])
    axes = _axes(figure, WIDTH - 1.7, LINE * max(count, 6))
    branches = np.stack([drawn["dcoord"], drawn["icoord"]], axis=2)
    axes.add_collection(LineCollection([*branches], colors="0.25", linewidths=0.8))
    for row, (label, style) in enumerate(_leaves(found, drawn["leaves"])):
        # SciPy puts the leaves at 5, 15, 25 and so on.
        axes.text(1.01, 10 * row + 5, label, transform=axes.get_yaxis_transform(), **style)
    axes.set(xlim=(1.03 * found.tree[:, 2].max() or 1, 0), ylim=(10 * count, 0), yticks=[])
    axes.set_xlabel("Ward's distance")
    axes.spines["left"].set_visible(False)


def _children(cluster: Cluster, clusters: Sequence[Cluster]) -> list[Cluster]:
    """`clusters` come largest first. A leaf is a cluster of one."""
    children, left = [], set(cluster)
    for other in clusters:
        if other < cluster and other <= left:
            children.append(other)
            left -= other
    return sorted([*children, *(frozenset([leaf]) for leaf in left)], key=min)


def draw_consensus(figure: Figure, found: Exploration) -> None:
    clusters = [*found.consensus]
    children = {cluster: _children(cluster, clusters) for cluster in clusters}
    order: list[int] = []
    step, places = 2 * math.pi / len(clusters[0]), {}

    def place(cluster: Cluster) -> tuple[float, int]:
        """Its angle, and how many joins lie between it and its farthest leaf."""
        if below := [*map(place, children.get(cluster, []))]:
            places[cluster] = (below[0][0] + below[-1][0]) / 2, 1 + max(up for _, up in below)
        else:
            places[cluster] = step * len(order), 0
            order.extend(cluster)
        return places[cluster]

    height, lines, widths = place(clusters[0])[1], [], []

    def path(angles: Any, heights: Any) -> Any:
        radii = 1 - np.asarray(heights) / height
        return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])

    for cluster, below in children.items():
        up = places[cluster][1]
        lines.append(path(np.linspace(places[below[0]][0], places[below[-1]][0], 40), up))
        lines += [path(places[child][0], [up, places[child][1]]) for child in below]
        widths += [0.6, *(2.2 if found.consensus.get(child) == 1 else 0.6 for child in below)]
    across = max(2.0, 1.05 * LINE * len(order) / math.pi)
    axes = _axes(figure, across, across)
    axes.set(xlim=(-1, 1), ylim=(-1, 1))
    axes.set_axis_off()
    axes.add_collection(LineCollection(lines, colors="0.25", linewidths=widths, clip_on=False))
    for position, (label, style) in enumerate(_leaves(found, order)):
        x, y = 1.02 * math.cos(step * position), 1.02 * math.sin(step * position)
        turned, side = math.degrees(step * position) + 180 * (x < 0), "right" if x < 0 else "left"
        axes.text(x, y, label, rotation=turned, rotation_mode="anchor", ha=side, **style)


def _annotate(axes: Axes, labels: Sequence[tuple[str, Any, dict[str, Any]]], avoided: Any) -> None:
    """Each label takes the nearest free place around its point, with a line if that is far."""
    frame, pixels = axes.get_window_extent(), axes.figure.dpi / 72
    turns = np.exp(2j * np.pi * np.array([3, 9, 0, 6, 1.5, 4.5, 7.5, 10.5]) / 12)
    marks = axes.transData.transform([*avoided, *(point for _, point, _ in labels)])
    taken = [Bbox([mark - 2.5 * pixels, mark + 2.5 * pixels]) for mark in marks]
    for label, point, style in labels:
        text = axes.text(
            point[0], point[1], label, size=SMALL, ha="center", va="center", zorder=5, **style
        )
        box = text.get_window_extent().padded(pixels)
        spots = (
            box.translated(t.real * (gap + box.width / 2), t.imag * (gap + box.height / 2))
            for gap in np.arange(4, 160, 6) * pixels
            for t in turns
        )
        inside = (spot for spot in spots if all(frame.contains(*c) for c in spot.get_points()))
        taken.append(next((spot for spot in inside if not spot.count_overlaps(taken)), box))
        corners, back = taken[-1].get_points(), axes.transData.inverted().transform
        text.set_position(tuple(back(corners.mean(axis=0))))
        text.set_bbox({"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 0.5})
        edge = back(axes.transData.transform(point).clip(*corners))
        axes.plot(*zip(point, edge, strict=True), color=style["color"], lw=0.5, scalex=False)


def draw_map(figure: Figure, found: Exploration) -> None:
    axes, points, inks = _axes(figure, WIDTH - 0.6, 5.2), found.points, _inks(found)
    known, asked = points[points["author"].notna()], points[points["author"].isna()]
    named = known[known["author"].isin(inks)]
    size = float(np.clip(2000 / len(known), 3, 18))
    faint = len(known) > min(MOST_LEAVES, 10 * len(inks))  # too many for a line to each
    rest = known.drop(named.index)
    axes.scatter(rest["x"], rest["y"], size, "0.8", linewidths=0)
    axes.scatter(asked["x"], asked["y"], 55, "black", marker="*", linewidths=0, zorder=4)
    labels = [
        (_label(None, row.title), (row.x, row.y), {"color": "black", "weight": "bold"})
        for row in asked[asked["in_trees"]].itertuples()
    ]
    for (author, ink), marker in zip(inks.items(), cycle(MARKERS)):
        spots = named[named["author"] == author][["x", "y"]].to_numpy()
        (xs, ys), (x, y) = spots.T, spots.mean(axis=0)
        axes.scatter(xs, ys, size, ink, marker=marker, lw=0, alpha=0.55 if faint else 1)
        if faint:
            axes.scatter(x, y, 32, ink, marker=marker, ec="white", lw=0.6, zorder=3)
        else:
            spokes = [((x, y), spot) for spot in spots]
            axes.add_collection(LineCollection(spokes, colors=ink, linewidths=0.5, alpha=0.4))
        labels.append((shortened(author, 20), (x, y), {"color": ink}))
    first, second = found.explained
    axes.set_xlabel(f"First principal component ({first:.1%} of the variance)")
    axes.set_ylabel(f"Second principal component ({second:.1%})")
    axes.margins(0.1)
    reach = np.ptp(points["x"]) / 20 or 1  # two documents have no second component
    axes.update_datalim([(0, -reach), (0, reach)])
    axes.autoscale_view()
    axes.set_autoscale_on(False)
    _annotate(axes, labels, [] if faint else known[["x", "y"]].to_numpy())


def confusion_matrix(cells: pd.DataFrame) -> pd.DataFrame:
    """Of too many authors, those with the most errors. A last column holds all the others."""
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


def draw_confusion(figure: Figure, found: Exploration) -> None:
    matrix = confusion_matrix(found.tables["confusion"])
    counts, (rows, columns) = matrix.to_numpy(), matrix.shape
    shares, cell = counts / counts.sum(axis=1, keepdims=True), np.clip(5 / columns, 0.125, 0.5)
    axes, size = _axes(figure, cell * columns, cell * rows), SMALL if columns < 35 else 6.5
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


def draw_accuracy_by_words(figure: Figure, found: Exploration) -> None:
    axes, table = _axes(figure, WIDTH - 0.7, 2.6), found.tables["accuracy_by_words"]
    for (measure, name), colour, marker in zip(MEASURES.items(), COLOURS, MARKERS, strict=False):
        rows = table[table["measure"] == measure]
        axes.semilogx(rows["words"], rows["accuracy"], color=colour, marker=marker, label=name)
    axes.set(xlabel="Commonest words used", ylabel="Attributed correctly", ylim=(-0.02, 1.04))
    axes.set_xticks(table["words"].unique(), map("{:,}".format, table["words"].unique()))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", color="0.9")
    axes.legend()


def _lanes(windows: pd.DataFrame, best: Sequence[str]) -> pd.Series:
    """Each window's row in its panel. The whole text's two best authors always have one."""
    names = [*dict.fromkeys([*best, *windows["author"].value_counts().index])]
    kept = names if len(names) <= MOST_LANES else [*names[: MOST_LANES - 1], OTHERS]
    lanes = windows["author"].where(windows["author"].isin(kept), OTHERS)
    return lanes.astype(pd.CategoricalDtype([*dict.fromkeys(kept)]))


def draw_rolling(figure: Figure, found: Exploration) -> None:
    texts, table = (
        found.tables["questioned"].dropna().head(MOST_QUESTIONED),
        found.tables["rolling"],
    )
    titles = found.points["title"][found.points["author"].isna()].iloc[texts.index]
    parts = [table[table["questioned"] == name] for name in texts["questioned"]]
    lanes = [*map(_lanes, parts, texts[["author", "runner_up"]].to_numpy().tolist())]
    inks = defaultdict(lambda: GREY, _inks(found))
    heights = np.array([0.22 * len(rows.cat.categories) for rows in lanes])
    tops, largest = np.cumsum(heights[::-1] + 0.55)[::-1], pd.concat(parts)["lead"].max() or 1
    figure.set_size_inches(WIDTH - 1.2, tops[0])
    for windows, rows, title, height, top in zip(parts, lanes, titles, heights, tops, strict=False):
        axes = figure.add_axes((0, (top - height) / tops[0], 1, height / tops[0]))
        middles = ((windows["first_word"] - 1 + windows["last_word"]) / 2).to_numpy()
        edges = np.r_[0, (middles[1:] + middles[:-1]) / 2, windows["last_word"].max()]
        thickness = 0.12 + 0.8 * windows["lead"].to_numpy() / largest
        for lane, name in enumerate(rows.cat.categories):
            won = np.where(rows == name, thickness / 2, 0)
            axes.stairs(lane + won, edges, baseline=lane - won, fill=True, color=inks[name], lw=0)
        axes.set_yticks(range(len(rows.cat.categories)), map(shortened, rows.cat.categories))
        axes.set(xlim=(0, edges[-1]), ylim=(len(rows.cat.categories) - 0.5, -0.5), axisbelow=True)
        axes.set_title(shortened(title, 60), loc="left", y=1, pad=3, size=8.5, weight="bold")
        axes.locator_params(axis="x", nbins=5, integer=True)
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.tick_params(labelsize=SMALL, length=2)
        axes.grid(axis="y", color="0.9")
    axes.set_xlabel("Words from the start")


# Each with the table that it needs.
FIGURES: dict[str, tuple[Callable[[Figure, Exploration], None], str]] = {
    "dendrogram": (draw_dendrogram, "distances"),
    "consensus": (draw_consensus, "consensus"),
    "map": (draw_map, "map"),
    "confusion": (draw_confusion, "confusion"),
    "accuracy_by_words": (draw_accuracy_by_words, "accuracy_by_words"),
    "rolling": (draw_rolling, "rolling"),
}
