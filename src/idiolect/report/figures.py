"""Drawing one corpus's figure from a table's CSV, and what the figures share."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Sequence
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from idiolect.evaluation.rows import in_plain_words
from idiolect.report.tables import read_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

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
# It gets the cells as text. If it draws only some of the rows, it returns those.
Drawing = Callable[["Figure", pd.DataFrame], pd.DataFrame | None]


def numbers(rows: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """The rows that have all of these, with them as numbers."""
    converted = rows.reindex(columns=columns).apply(pd.to_numeric, errors="coerce")
    return rows.assign(**converted.to_dict("series")).dropna(subset=columns)


def say(axes: Axes, message: str) -> None:
    """In place of a panel that the corpus cannot support."""
    axes.set_axis_off()
    axes.text(0.5, 0.5, textwrap.fill(message, 45), ha="center", va="center")


def panel_each(
    figure: Figure,
    rows: pd.DataFrame,
    key: str,
    points: pd.DataFrame,
    draw: Callable[[Axes, pd.DataFrame], None],
) -> None:
    """Side by side, one for each value of `key`. One that has no points gives the reason."""
    groups = rows.groupby(key, sort=False)
    figure.set_size_inches(3.7 * len(groups), 4)
    panels = figure.subplots(1, len(groups), squeeze=False).flat
    for axes, (name, group) in zip(panels, groups, strict=True):
        axes.set_title(str(name))
        if (drawn := points[points[key] == name]).empty:
            say(axes, group["note"].iloc[0].rpartition("; ")[2])
        else:
            draw(axes, drawn)


def _footnote(corpus: str, rows: pd.DataFrame) -> str:
    parts = [f"Corpus: {corpus}"]
    if rows["note"].str.contains("simulated data").any():
        parts[0] += " (SIMULATED DATA)"
    if "model" in rows:
        for row in rows.drop_duplicates("model").to_dict("records"):
            shrunken = [note for note in row["note"].split("; ") if note.startswith("shrunken")]
            size = [f"{int(row['train_pairs']):,} training pairs"] if row.get("train_pairs") else []
            parts += [f"{row['model']}: {', '.join(size + shrunken)}"] if size + shrunken else []
    if "method" in rows:
        shrunken = rows["note"].str.extract(r"encoder: ([^;]+); (shrunken[^;]+)").dropna()
        parts += dict.fromkeys(shrunken[0] + ": " + shrunken[1])
    return in_plain_words(". ".join(parts) + ".")


def plot_figure(draw: Drawing, table: Path, corpus: str, outputs: Sequence[Path]) -> None:
    # Here, as an experiment's other jobs import this module where there is no matplotlib.
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    rows = read_table(table)
    rows = rows[rows["corpus"] == corpus]
    with rc_context(STYLE):
        figure = Figure(figsize=(5.5, 4))
        part = draw(figure, rows)
        shown = rows if part is None else part
        width = int(figure.get_figwidth() * CHARACTERS_PER_INCH)
        footnote = textwrap.fill(_footnote(corpus, shown), width)
        figure.supxlabel(footnote, x=0.01, ha="left", fontsize=7, color="0.25")
        for path in outputs:
            figure.savefig(path, metadata={"CreationDate": None})  # the same data, the same file


MARKERS = "osD^vP"


def curves(axes: Axes, rows: pd.DataFrame, x: str, y: str, methods: list[str]) -> None:
    """A method with no value of `x`, such as a dimension, is a dashed level."""
    measured = numbers(rows, y)
    if measured.empty:
        say(axes, rows["note"].iloc[0].rpartition("; ")[2] if len(rows) else "not asked for")
        return
    for method, colour, marker in zip(methods, cycle(COLOURS), cycle(MARKERS)):
        of_method = measured[measured["method"] == method]
        points = numbers(of_method, x).sort_values(x)
        if points.empty:
            for level in of_method[y]:
                axes.axhline(level, color=colour, linestyle="--", linewidth=1)
            continue
        axes.plot(points[x], points[y], color=colour, marker=marker, markersize=3.5, label=method)
        if f"{y}_low" in points:
            low, high = (points[f"{y}_{end}"].astype(float) for end in ("low", "high"))
            axes.fill_between(points[x], low, high, color=colour, alpha=0.1, linewidth=0)
    axes.set_ylim(-0.02, 1.02)


def method_legend(figure: Figure) -> None:
    lines = {
        label: line
        for axes in figure.axes
        for line, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if lines:
        figure.legend(lines.values(), lines, loc="outside upper center", ncols=6)
