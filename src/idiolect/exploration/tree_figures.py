"""The dendrogram and the consensus tree, as figures."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import dendrogram

from idiolect.exploration.analysis import Findings
from idiolect.exploration.looks import (
    LINE,
    PLAIN,
    QUESTIONED,
    SMALL,
    WIDTH,
    add_key,
    full_axes,
    group_looks,
    label_of,
)
from idiolect.exploration.trees import Cluster

Style = dict[str, Any]


def _leaves(found: Findings, order: Sequence[int]) -> Iterator[tuple[str, Style, Style]]:
    """Each leaf's label, the label's style, and the style of the symbol before it."""
    looks = group_looks(found)
    for leaf in found.points[found.points["in_trees"]].iloc[list(order)].itertuples():
        is_asked = pd.isna(leaf.author)
        ink, shape = QUESTIONED if is_asked else looks.get(leaf.group, PLAIN)
        weight = "bold" if is_asked else "normal"
        yield (
            label_of(leaf.author, leaf.title),
            {"color": ink, "size": SMALL, "weight": weight, "va": "center"},
            {"color": ink, "marker": shape, "ms": 7 if is_asked else 5, "mew": 0, "clip_on": False},
        )


def draw_dendrogram(figure: Figure, found: Findings) -> None:
    drawn = dendrogram(found.tree, no_plot=True)
    count = len(drawn["leaves"])
    axes = full_axes(figure, WIDTH - 1.7, LINE * max(count, 6))
    branches = np.stack([drawn["dcoord"], drawn["icoord"]], axis=2)
    axes.add_collection(LineCollection([*branches], colors="0.25", linewidths=0.8))
    for row, (label, style, symbol) in enumerate(_leaves(found, drawn["leaves"])):
        # SciPy puts the leaves at 5, 15, 25 and so on.
        axes.text(1.03, 10 * row + 5, label, transform=axes.get_yaxis_transform(), **style)
        axes.plot(1.012, 10 * row + 5, transform=axes.get_yaxis_transform(), **symbol)
    axes.set(xlim=(1.03 * found.tree[:, 2].max() or 1, 0), ylim=(10 * count, 0), yticks=[])
    axes.set_xlabel("Distance at which two branches join")
    axes.spines["left"].set_visible(False)
    add_key(axes, found)


def _children(cluster: Cluster, clusters: Sequence[Cluster]) -> list[Cluster]:
    """The clusters and the single leaves directly below one. `clusters` come largest first."""
    children, left = [], set(cluster)
    for other in clusters:
        if other < cluster and other <= left:
            children.append(other)
            left -= other
    return sorted([*children, *(frozenset([leaf]) for leaf in left)], key=min)


def draw_consensus(figure: Figure, found: Findings) -> None:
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
    axes = full_axes(figure, across, across)
    axes.set(xlim=(-1, 1), ylim=(-1, 1))
    axes.set_axis_off()
    axes.add_collection(LineCollection(lines, colors="0.25", linewidths=widths, clip_on=False))
    for position, (label, style, symbol) in enumerate(_leaves(found, order)):
        x, y = math.cos(step * position), math.sin(step * position)
        axes.plot(x * (1 + 0.1 / across), y * (1 + 0.1 / across), **symbol)
        x, y = x * (1 + 0.26 / across), y * (1 + 0.26 / across)
        turned, side = math.degrees(step * position) + 180 * (x < 0), "right" if x < 0 else "left"
        axes.text(x, y, label, rotation=turned, rotation_mode="anchor", ha=side, **style)
    add_key(axes, found, (axes.get_tightbbox().y1 - axes.bbox.y1) / figure.dpi)  # type: ignore[union-attr]
