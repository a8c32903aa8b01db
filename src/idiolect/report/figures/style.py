"""Drawing one corpus's figure from a table's CSV, as PNG and PDF."""

import textwrap
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from idiolect.report.tidy import read_table

# Okabe and Ito's colours, which colour-blind readers tell apart. Shapes and dashes differ too.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#000000"]
DASHES = ["-", "--", "-.", ":"]
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "pdf.fonttype": 42,
    "savefig.dpi": 300,
    "text.parse_math": False,  # a `$` in a user's name for something is text
}
CHARACTERS_PER_INCH = 16


def numbers(rows: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """The rows that have all of these, with them as numbers."""
    converted = rows.reindex(columns=columns).apply(pd.to_numeric, errors="coerce")
    return rows.assign(**converted.to_dict("series")).dropna(subset=columns)


def say(axes: Axes, message: str) -> None:
    """In place of a panel that the corpus cannot support."""
    axes.set_axis_off()
    axes.text(0.5, 0.5, textwrap.fill(message, 45), ha="center", va="center")


def panel_each(
    rows: pd.DataFrame, key: str, points: pd.DataFrame, draw: Callable[[Axes, pd.DataFrame], None]
) -> Figure:
    """Side by side, one for each value of `key`. One that has no points gives the reason."""
    groups = rows.groupby(key, sort=False)
    figure = Figure(figsize=(3.7 * len(groups), 4))
    panels = figure.subplots(1, len(groups), squeeze=False).flat
    for axes, (name, own) in zip(panels, groups, strict=True):
        axes.set_title(str(name))
        if (drawn := points[points[key] == name]).empty:
            say(axes, own["note"].iloc[0].rpartition("; ")[2])
        else:
            draw(axes, drawn)
    return figure


def _footnote(corpus: str, rows: pd.DataFrame) -> str:
    parts = [f"Corpus: {corpus}"]
    if rows["note"].str.contains("simulated data").any():
        parts[0] += " (SIMULATED DATA)"
    if "model" in rows:
        for row in rows.drop_duplicates("model").to_dict("records"):
            shrunken = [note for note in row["note"].split("; ") if note.startswith("shrunken")]
            size = f"{int(row['train_pairs']):,} training pairs"
            parts.append(f"{row['model']}: {', '.join([size, *shrunken])}")
    if "method" in rows:
        shrunken = rows["note"].str.extract(r"encoder: ([^;]+); (shrunken[^;]+)").dropna()
        parts += dict.fromkeys(shrunken[0] + ": " + shrunken[1])
    return ". ".join(parts) + "."


def plot_figure(name: str, table: Path, corpus: str, outputs: Sequence[Path]) -> None:
    rows = read_table(table)
    with mpl.rc_context(STYLE):
        module = import_module(f"idiolect.report.figures.{name}")
        figure: Figure
        figure, shown = module.draw(rows[rows["corpus"] == corpus])
        width = int(figure.get_figwidth() * CHARACTERS_PER_INCH)
        footnote = textwrap.fill(_footnote(corpus, shown), width)
        figure.supxlabel(footnote, x=0.01, ha="left", fontsize=7, color="0.25")
        for path in outputs:
            figure.savefig(path, metadata={"CreationDate": None})  # the same data, the same file
