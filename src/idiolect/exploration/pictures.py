"""An exploration's figures as Matplotlib objects, and as the bytes of SVG and PNG files."""

import io
import logging
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from idiolect.exploration import wording
from idiolect.exploration.analysis import Findings
from idiolect.exploration.charts import (
    draw_accuracy_by_words,
    draw_confusion,
    draw_rolling,
    draw_zeta,
)
from idiolect.exploration.looks import GREY, SMALL
from idiolect.exploration.map_figures import draw_loadings, draw_map
from idiolect.exploration.tree_figures import draw_consensus, draw_dendrogram
from idiolect.report.figures import CHARACTERS_PER_INCH, STYLE

log = logging.getLogger(__name__)

# Each with the table that it needs.
FIGURES: dict[str, tuple[Callable[[Figure, Findings], None], str]] = {
    "dendrogram": (draw_dendrogram, "distances"),
    "consensus": (draw_consensus, "consensus"),
    "map": (draw_map, "map"),
    "loadings": (draw_loadings, "loadings"),
    "confusion": (draw_confusion, "confusion"),
    "accuracy_by_words": (draw_accuracy_by_words, "accuracy_by_words"),
    "zeta": (draw_zeta, "zeta"),
    "rolling": (draw_rolling, "rolling"),
}
FORMATS = {"svg": {"Date": None}, "png": {}}  # no date: the same corpus gives the same files
DRAWING: dict[Any, Any] = {
    "svg.fonttype": "none",  # labels stay text, for which a browser has every script's font
    "svg.hashsalt": "idiolect",
    "savefig.dpi": 200,
    "figure.constrained_layout.use": False,  # it takes seconds over a hundred labels
}
MISSING_LETTERS = "Glyph .* missing|Matplotlib currently does not support"
MARGIN = 0.1  # inches


class ShownFigure(Figure):
    """A notebook shows a plain Figure only once pyplot has been used."""

    def _repr_svg_(self) -> str:
        return pictures_of({"figure": self}, "svg")["figure"].decode()


@contextmanager
def _styled() -> Iterator[list[warnings.WarningMessage]]:
    with rc_context(STYLE | DRAWING), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", MISSING_LETTERS)
        yield caught


def _fit(figure: Figure, note: str) -> None:
    """Grows the figure around its labels and a note below, so that any `savefig` keeps them."""
    bounds, inches = figure.get_tightbbox().padded(MARGIN), figure.get_size_inches().copy()
    lines = textwrap.wrap(note, int(CHARACTERS_PER_INCH * bounds.width))
    corner = bounds.p0 - (0, len(lines) * 1.3 * SMALL / 72 + MARGIN * bool(lines))
    size = bounds.p1 - corner
    figure.set_size_inches(*size)
    for axes in figure.axes:
        axes.set_position(Bbox((axes.get_position().get_points() * inches - corner) / size))
    figure.text(0.5, MARGIN / size[1], "\n".join(lines), size=SMALL, color=GREY, ha="center")


def drawn(found: Findings) -> dict[str, Figure]:
    """Each states its settings, so that it can be printed without the page."""
    figures, notes = dict[str, Figure](), wording.figure_notes(found.summary)
    with _styled():
        for name, (draw, table) in FIGURES.items():
            if table in found.tables:
                figures[name] = ShownFigure()
                draw(figures[name], found)
                _fit(figures[name], notes.get(name, ""))
    return figures


def pictures_of(figures: Mapping[str, Figure], suffix: str) -> dict[str, bytes]:
    files = {name: io.BytesIO() for name in figures}
    with _styled() as caught:
        for name, figure in figures.items():
            figure.savefig(files[name], format=suffix, metadata=FORMATS[suffix])
    if suffix == "png" and any(re.match(MISSING_LETTERS, str(w.message)) for w in caught):
        log.warning(
            "Warning: The font of the PNG figures lacks some letters of the labels. "
            "Use the page or the SVG figures."
        )
    return {name: file.getvalue() for name, file in files.items()}
