"""Each author's nearest styles, the closest pairs, and the central authors of the graph."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TypedDict

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from idiolect.config.schema import Positive, Share
from idiolect.corpus.unsupported import write_unsupported
from idiolect.errors import Unsupported
from idiolect.evaluation.rows import Row, not_run, notes
from idiolect.experiments.base import (
    CorpusPlan,
    Experiment,
    Job,
    Request,
    Section,
    Step,
    Table,
)
from idiolect.experiments.population import (
    AUTHORS,
    FINGERPRINTS,
    ROWS,
    mapped,
)
from idiolect.fingerprints.similarity import Graph, Similarity
from idiolect.fingerprints.vectors import read_fingerprints, read_note
from idiolect.frames import read_frame


class Settings(TypedDict):
    neighbours: Positive
    alpha: Share
    listed: Positive


def _job(corpus: CorpusPlan, method: str) -> Job:
    return Job(
        {"fingerprints": corpus.file(FINGERPRINTS, method=method), "authors": corpus.file(AUTHORS)},
        {"settings": corpus.settings["influence"], "show_names": corpus.settings["show_names"]},
    )


_table = partial(Table, rows=ROWS, each=mapped, text_columns=["author", "neighbour", "nearest"])
TABLES = [
    _table(
        "influence",
        "The most central authors in the backbone of the similarity graph, with their nearest "
        "styles. Central means widely resembled: it does not show who copied whom.",
    ),
    _table(
        "doppelgangers",
        "The closest pairs of authors who are each other's nearest style.",
    ),
    _table(
        "neighbours",
    ),
]
BACKBONE = "fingerprints/{corpus}/{method}/backbone.parquet"
EXPERIMENT = Experiment(
    TABLES,
    [Step("trace_influence", _job, TABLES, {"backbone": BACKBONE}, minutes=Request(60))],
    sections={"influence": Section(Settings)},
    builds_on=["population"],
)


EDGES = pa.schema({"a": pa.int32(), "b": pa.int32(), "weight": pa.float32()})


def _write_backbone(
    graph: Graph, alpha: float, output: Path
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Each author's degree and strength in it. Its edges can outgrow memory, so none is kept."""
    degrees, strengths = np.zeros(graph.size, np.int64), np.zeros(graph.size)
    with pq.ParquetWriter(output, EDGES) as writer:
        for edges in graph.backbone(alpha):
            writer.write_table(pa.Table.from_pandas(edges, EDGES))
            for end in "ab":
                degrees += np.bincount(edges[end], minlength=graph.size)
                strengths += np.bincount(edges[end], edges["weight"], graph.size)
    return degrees, strengths


def _doppelgangers(graph: Graph, names: list[str], listed: int) -> list[Row]:
    nearest, scores, everyone = graph.nearest[:, 0], graph.scores[:, 0], np.arange(graph.size)
    mutual = everyone[(nearest[nearest] == everyone) & (everyone < nearest)]
    return [
        {"author": names[a], "neighbour": names[nearest[a]], "similarity": float(scores[a])}
        for a in mutual[np.argsort(-scores[mutual], kind="stable")[:listed]]
    ]


def trace_influence(
    fingerprints: Path,
    authors: Path,
    backbone: Path,
    settings: Settings,
    show_names: bool,
) -> dict[str, list[Row]]:
    note = read_note(fingerprints)
    try:
        graph = Graph(Similarity(read_fingerprints(fingerprints)), settings["neighbours"])
    except Unsupported as reason:
        write_unsupported(backbone, reason)
        rows: list[Row] = [{"note": notes(note, not_run(reason))}]
        return dict.fromkeys(("influence", "doppelgangers", "neighbours"), rows)

    people = read_frame(authors)
    names = [*people["author"]] if show_names else [f"author {n}" for n in people["number"]]
    degrees, strengths = _write_backbone(graph, settings["alpha"], backbone)
    size = {"authors": graph.size, "backbone_edges": int(degrees.sum()) // 2}
    central = [
        {
            "author": names[author],
            "texts": int(people["texts"][author]),
            "strength": float(strengths[author]),
            "degree": int(degrees[author]),
            "nearest": ", ".join(names[other] for other in graph.nearest[author]),
            **size,
        }
        for author in np.argsort(-strengths, kind="stable")[: settings["listed"]]
        if degrees[author]
    ]
    tables = {
        "influence": central,
        "doppelgangers": _doppelgangers(graph, names, settings["listed"]),
        "neighbours": [
            {"author": names[author], "rank": rank + 1, "neighbour": names[other]}
            | {"similarity": float(graph.scores[author, rank])}
            for (author, rank), other in np.ndenumerate(graph.nearest)
        ],
    }
    empty = [size | {"note": notes(note, not_run("no pair of authors stands out"))}]
    return {
        name: [row | {"note": note} for row in found] or empty for name, found in tables.items()
    }
