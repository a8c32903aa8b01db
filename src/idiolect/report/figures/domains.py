"""Figure 5: the domains in which each probed group writes."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from idiolect.report.figures.style import COLOURS, numbers, say

MOST_DOMAINS, MOST_GROUPS = 30, 4


def _shares(rows: pd.DataFrame) -> pd.DataFrame:
    """Domains by groups, in per cent of each group's texts, the commonest domain first."""
    counts = numbers(rows, "texts")
    if counts.empty:
        return counts
    table = counts.pivot(index="domain", columns="group", values="texts").fillna(0)
    domains = table.sum(axis=1).nlargest(MOST_DOMAINS).index
    return (100 * table / table.sum()).loc[domains, sorted(table.sum().nlargest(MOST_GROUPS).index)]


def _bars(axes: Axes, shares: pd.DataFrame) -> None:
    places, height = np.arange(len(shares)), 0.8 / shares.shape[1]
    for number, (group, hatch) in enumerate(zip(shares, cycle(["", "////", "....", "xxxx"]))):
        offsets = places - 0.4 + height * (number + 0.5)
        style = {"color": COLOURS[number], "hatch": hatch, "edgecolor": "white", "linewidth": 0}
        axes.barh(offsets, shares[group], height, label=group, **style)  # type: ignore[arg-type]
    axes.set_yticks(places, [domain.replace("_", " ") for domain in shares.index])
    axes.set(xlabel="Share of the group's texts (%)", ylim=(len(shares) - 0.5, -0.5))
    axes.legend(title="Group", loc="upper left", bbox_to_anchor=(1, 1))


def draw(rows: pd.DataFrame) -> tuple[Figure, pd.DataFrame]:
    attributes = [(name, own, _shares(own)) for name, own in rows.groupby("attribute", sort=False)]
    heights = [0.8 + (0.6 + 0.2 * len(shares) if len(shares) else 0) for *_, shares in attributes]
    figure = Figure(figsize=(5.5, sum(heights) + 0.3))
    panels = figure.subplots(len(heights), squeeze=False, height_ratios=heights).flat
    for axes, (name, own, shares) in zip(panels, attributes, strict=True):
        axes.set_title(f"Domains by {'SES' if name == 'ses' else name}")
        if shares.empty:
            say(axes, own["note"].iloc[0].rpartition("; ")[2])
        else:
            _bars(axes, shares)
    return figure, rows
