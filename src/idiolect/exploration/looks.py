"""What the figures share: their sizes, their labels, and a colour and a shape for each group."""

from collections.abc import Iterable
from itertools import cycle
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy.cluster.hierarchy import leaves_list

from idiolect.errors import printable
from idiolect.exploration.analysis import Findings
from idiolect.exploration.collection import MIXED, NO_GROUP
from idiolect.exploration.samples import short_title

WIDTH, LINE = 6.5, 0.135  # in inches; a line holds one label
GREY, SMALL = "0.4", 7.5
# Dark enough to read as text. With one shape more than colours, no pair recurs within 110 groups,
# and ten groups differ by shape alone, in print and for colour-blind readers.
INKS = [
    *("#1565D8", "#CC2E00", "#00703C", "#8A3FD6", "#B87800"),
    *("#D6288F", "#14246B", "#5E9400", "#5C3317", "#0096AA"),
]
SHAPES = ["o", "s", "^", "D", "v", "P", "X", "<", ">", "d", "p"]
MOST_IN_KEY, KEY_COLUMNS = 20, 3
OTHERS = "(others)"


class Look(NamedTuple):
    colour: str
    shape: str


QUESTIONED, PLAIN = Look("black", "*"), Look("0.55", ".")


def looks_of(names: Iterable[str]) -> dict[str, Look]:
    return dict(zip(names, map(Look, cycle(INKS), cycle(SHAPES)), strict=False))


def author_looks(found: Findings) -> dict[str, Look]:
    """For the authors in the trees, in the dendrogram's order so that neighbours differ."""
    authors = found.points["author"][found.points["in_trees"]].iloc[leaves_list(found.tree)]
    return looks_of(authors.dropna().unique())


def group_looks(found: Findings) -> dict[str, Look]:
    """For the authors, or for the commonest values of the column that colours the figures."""
    if not found.summary["colour_by"]:
        return author_looks(found)
    sizes = found.points["group"].value_counts().drop([NO_GROUP, MIXED], errors="ignore")
    return looks_of(sorted(sizes.index[:MOST_IN_KEY]))


def add_key(axes: Axes, found: Findings, inches_above: float = 0) -> None:
    """Only a column of metadata needs a key, as each author's name stands beside her colour."""
    if not (column := found.summary["colour_by"]):
        return
    looks = group_looks(found)
    if rest := {*found.points["group"].dropna()} - {*looks}:
        looks[rest.pop() if len(rest) == 1 else OTHERS] = PLAIN
    axes.legend(
        [Line2D([], [], color=ink, marker=shape, ls="", ms=5) for ink, shape in looks.values()],
        [shortened(name) for name in looks],
        title=shortened(column),
        loc="lower center",
        bbox_to_anchor=(0.5, 1 + inches_above * axes.figure.dpi / axes.bbox.height),
        ncols=KEY_COLUMNS,
        fontsize=SMALL,
        title_fontsize=SMALL,
        handletextpad=0.1,
    )


def shortened(name: str, most: int = 24) -> str:
    """A long name loses its middle, as names often differ only at one end."""
    name = printable(name)
    return name if len(name) <= most else f"{name[: most - 6]}…{name[-5:]}"


def label_of(author: Any, title: str) -> str:
    if pd.isna(author):
        return f"? {shortened(title)}"
    stem = short_title(title)
    named = stem.lower().startswith(f"{author.lower()}_")
    return shortened(stem, 30) if named else f"{shortened(author, 20)}: {shortened(stem, 18)}"


def full_axes(figure: Figure, width: float, height: float) -> Axes:
    """Axes of this size in inches. The figure is grown afterwards to hold their labels."""
    figure.set_size_inches(width, height)
    return figure.add_axes((0, 0, 1, 1))
