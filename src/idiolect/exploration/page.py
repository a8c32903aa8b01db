"""The page of an exploration, which needs no other file, and its figures as files."""

import base64
import logging
import re
import warnings
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined
from matplotlib import rc_context
from matplotlib.figure import Figure

from idiolect.errors import printable
from idiolect.exploration import wording
from idiolect.exploration.analysis import Exploration
from idiolect.exploration.figures import FIGURES, MOST_IN_MATRIX
from idiolect.report.figures import STYLE

log = logging.getLogger(__name__)

TEMPLATE = Path(__file__).with_name("page.html")
FORMATS = {"svg": {"Date": None}, "png": {}}  # no date: the same corpus gives the same files
DRAWING: dict[Any, Any] = {
    "svg.fonttype": "none",  # labels stay text, for which a browser has every script's font
    "svg.hashsalt": "idiolect",
    "savefig.dpi": 200,
    "figure.constrained_layout.use": False,  # it takes seconds over a hundred labels
}
MISSING_LETTERS = "Glyph .* missing|Matplotlib currently does not support"


def _save(figure: Figure, stem: Path) -> None:
    bounds = figure.get_tightbbox().padded(0.1)
    for suffix, metadata in FORMATS.items():
        figure.savefig(stem.with_suffix(f".{suffix}"), bbox_inches=bounds, metadata=metadata)


def write_figures(found: Exploration, folder: Path) -> None:
    with rc_context(STYLE | DRAWING), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", MISSING_LETTERS)
        for name, (draw, table) in FIGURES.items():
            if table in found.tables:
                draw(figure := Figure(), found)
                _save(figure, folder / name)
    if any(re.match(MISSING_LETTERS, str(warning.message)) for warning in caught):
        log.warning(
            "Warning: The font of the PNG figures lacks some letters of the names. "
            "Use the page or the SVG figures."
        )


def write_page(found: Exploration, figures: Path, output: Path) -> None:
    markers: dict[str, dict[str, list[str]]] = {
        author: {"more": [], "less": []} for author in found.tables["documents"]["author"]
    }
    for row in found.tables["markers"].itertuples() if "markers" in found.tables else []:
        markers[row.author][row.use].append(row.word)
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {"count": "{:,}".format, "printable": printable}
    page = environment.from_string(TEMPLATE.read_text("utf-8")).render(
        **found.summary,
        account=[*wording.account(found.summary)],
        accuracy=[*wording.accuracy(found.summary)],
        cautions=[*wording.cautions(found.summary)],
        pictures={
            path.stem: base64.b64encode(path.read_bytes()).decode()
            for path in figures.glob("*.svg")
        },
        formats=FORMATS,
        tables=found.tables,
        most_in_matrix=MOST_IN_MATRIX,
        markers=markers,
        documents_of=found.tables["documents"]["author"].value_counts().to_dict(),
        named={*found.points["author"][found.points["in_trees"]].dropna()},
    )
    output.write_text(page, "utf-8")
