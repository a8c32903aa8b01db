"""The map and its loadings, as figures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from idiolect.exploration.analysis import Findings
from idiolect.exploration.looks import (
    GREY,
    INKS,
    SMALL,
    WIDTH,
    add_key,
    author_looks,
    full_axes,
    group_looks,
    label_of,
    shortened,
)

MOST_SPOKES = 100  # lines from the authors' names to their documents
DIRECTIONS, NAMED_EACH = 8, 5  # the loadings that reach farthest in each direction are named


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


def _frame(axes: Axes, found: Findings, points: pd.DataFrame) -> None:
    """Names the axes, and fixes their limits so that labels can be placed."""
    if explained := found.summary["map"]["explained"]:
        axes.set_xlabel(f"First principal component ({explained[0]:.1%} of the variance)")
        axes.set_ylabel(f"Second principal component ({explained[1]:.1%})")
    else:
        axes.set(xlabel="First dimension", ylabel="Second dimension")
    axes.margins(0.1)
    reach = np.ptp(points["x"]) / 20 or 1  # two documents have no second component
    axes.update_datalim([(0, -reach), (0, reach)])
    axes.autoscale_view()
    axes.set_autoscale_on(False)


def draw_map(figure: Figure, found: Findings) -> None:
    axes, points = full_axes(figure, WIDTH - 0.6, 5.2), found.points
    authors, groups = author_looks(found), group_looks(found)
    known, asked = points[points["author"].notna()], points[points["author"].isna()]
    size = float(np.clip(3000 / len(known), 4, 26))
    crowded = len(known) > min(MOST_SPOKES, 10 * len(authors))
    rest = known[~known["group"].isin(groups)]
    axes.scatter(rest["x"], rest["y"], size / 2, "0.75", linewidths=0)
    for group, (ink, shape) in groups.items():
        own = known[known["group"] == group]
        axes.scatter(own["x"], own["y"], size, ink, marker=shape, lw=0, alpha=1 - 0.35 * crowded)
    axes.scatter(asked["x"], asked["y"], 55, "black", marker="*", linewidths=0, zorder=4)
    labels = [
        (label_of(None, row.title), (row.x, row.y), {"color": "black", "weight": "bold"})
        for row in asked[asked["in_trees"]].itertuples()
    ]
    for author, look in authors.items():
        ink, shape = (GREY, ".") if found.summary["colour_by"] else look
        spots = known[known["author"] == author][["x", "y"]].to_numpy()
        x, y = spots.mean(axis=0)
        if crowded:
            axes.scatter(x, y, 60, ink, marker=shape, ec="white", lw=0.6, zorder=3)
        else:
            spokes = [((x, y), spot) for spot in spots]
            axes.add_collection(LineCollection(spokes, colors=ink, linewidths=0.5, alpha=0.4))
        labels.append((shortened(author, 20), (x, y), {"color": ink}))
    _frame(axes, found, points)
    _annotate(axes, labels, (asked if crowded else points)[["x", "y"]].to_numpy())
    add_key(axes, found)


def draw_loadings(figure: Figure, found: Findings) -> None:
    axes, table = full_axes(figure, WIDTH - 0.6, 4.6), found.tables["loadings"]
    places = table["x"] + 1j * table["y"]
    direction = np.round(np.angle(places) / (2 * np.pi) * DIRECTIONS) % DIRECTIONS
    named = table[places.abs().groupby(direction).rank("first", ascending=False) <= NAMED_EACH]
    axes.axhline(0, color="0.85", lw=0.6, zorder=0)
    axes.axvline(0, color="0.85", lw=0.6, zorder=0)
    axes.scatter(table["x"], table["y"], 5, "0.75", lw=0)
    axes.scatter(named["x"], named["y"], 9, INKS[0], lw=0)
    _frame(axes, found, table)
    labels = [(shortened(w), (x, y), {"color": INKS[0]}) for w, x, y in named.to_numpy()]
    _annotate(axes, labels, [])
