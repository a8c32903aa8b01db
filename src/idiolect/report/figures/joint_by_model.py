"""Figure 3: the joint distribution of Figure 2, under every model that is compared."""

import math

import pandas as pd
from matplotlib.figure import Figure

from idiolect.report.figures.joint import joint_panel


def draw(rows: pd.DataFrame) -> tuple[Figure, pd.DataFrame]:
    models = rows.groupby("model", sort=False)
    across = min(2, len(models))
    down = math.ceil(len(models) / across)
    figure = Figure(figsize=(3.5 * across, 3.4 * down + 0.4))
    panels = figure.subfigures(down, across, squeeze=False).flat
    for panel, (_, own) in zip(panels, models, strict=False):
        joint_panel(panel, own)
    return figure, rows
