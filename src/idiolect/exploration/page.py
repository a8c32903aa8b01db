"""The page of an exploration, which needs no other file."""

import base64
from collections.abc import Mapping
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from idiolect.errors import printable
from idiolect.exploration import wording
from idiolect.exploration.analysis import Findings
from idiolect.exploration.charts import MOST_IN_MATRIX
from idiolect.exploration.distances import DISTANCES
from idiolect.exploration.pictures import FORMATS
from idiolect.exploration.trees import LINKAGES

TEMPLATE = Path(__file__).with_name("page.html")


def page_of(found: Findings, pictures: Mapping[str, bytes], has_files: bool) -> str:
    """`pictures` are SVG. The page links to the figures and tables only if it `has_files`."""
    markers: dict[str, dict[str, list[str]]] = {
        author: {"more": [], "less": []} for author in found.tables["documents"]["author"]
    }
    for row in found.tables["markers"].itertuples() if "markers" in found.tables else []:
        markers[row.author][row.use].append(row.word)
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {"count": "{:,}".format, "printable": printable}
    settings = found.summary["settings"]
    return environment.from_string(TEMPLATE.read_text("utf-8")).render(
        **found.summary,
        account=[*wording.account(found.summary)],
        accuracy=[*wording.accuracy(found.summary)],
        cautions=[*wording.cautions(found.summary)],
        features=wording.features(settings),
        points=wording.points(found.summary),
        distance=DISTANCES[settings["distance"]],
        linkage=LINKAGES[settings["linkage"]],
        projection=wording.projection(settings),
        pictures={name: base64.b64encode(svg).decode() for name, svg in pictures.items()},
        has_files=has_files,
        formats=FORMATS,
        tables=found.tables,
        most_in_matrix=MOST_IN_MATRIX,
        markers=markers,
        documents_of=found.tables["documents"]["author"].value_counts().to_dict(),
        named={*found.points["author"][found.points["in_trees"]].dropna()},
    )
