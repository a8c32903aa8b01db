"""The page that shows documents with their stretches coloured."""

from collections.abc import Mapping
from functools import partial

from matplotlib.axes import Axes

from idiolect.forensic.changes import Changes
from idiolect.report.figures import COLOURS
from idiolect.report.pages import NotebookFigure, drawn, rendered


def _draw_evidence(found: Changes, axes: Axes) -> None:
    table = found.table
    values = table["score" if found.probabilities is None else "probability"]
    axes.plot(table.index, values, color=COLOURS[0], marker="o", markersize=4)
    axes.set(xlabel="Boundary after paragraph", ylabel="Unlikeness", xlim=(0.5, len(table) + 0.5))
    axes.locator_params(axis="x", integer=True)
    if found.threshold is not None:
        axes.axhline(found.threshold, color=COLOURS[1], linestyle="--", label="claimed above this")
        axes.set(ylabel="Probability of a change", ylim=(0, 1.03))
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1))


def change_figures(found: Changes) -> dict[str, NotebookFigure]:
    return {"evidence": drawn(partial(_draw_evidence, found), (7.5, 2.4))} if found.scores else {}


def changes_page(documents: Mapping[str, Changes]) -> str:
    shown = [(name, own, change_figures(own).get("evidence")) for name, own in documents.items()]
    return rendered("changes.html", documents=shown, colours=COLOURS)
