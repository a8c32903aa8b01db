"""Clusters of authors who write alike: their words, their map, and what else they share."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.manifold import TSNE
from sklearn.metrics import adjusted_mutual_info_score, silhouette_score
from sklearn.preprocessing import normalize

from idiolect.config.schema import Positive, Several
from idiolect.errors import Unsupported
from idiolect.evaluation.rows import Row, not_run, notes
from idiolect.experiments.base import (
    CorpusPlan,
    Experiment,
    Job,
    Plot,
    Request,
    Section,
    Step,
    Table,
)
from idiolect.experiments.population import (
    AUTHORS,
    FINGERPRINTS,
    ROWS,
    TEXTS,
    mapped,
)
from idiolect.fingerprints.documents import Writing
from idiolect.fingerprints.terms import count_terms, words
from idiolect.fingerprints.vectors import Fingerprints, read_fingerprints, read_note
from idiolect.frames import read_frame
from idiolect.report.figures import COLOURS, MARKERS, numbers, panel_each

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Settings(TypedDict):
    clusters: Several | None
    words: Positive


def _job(corpus: CorpusPlan, method: str) -> Job:
    return Job(
        {
            "texts": corpus.file(TEXTS),
            "authors": corpus.file(AUTHORS),
            "fingerprints": corpus.file(FINGERPRINTS, method=method),
            "attributes": {name: corpus.attribute_values(name) for name in corpus.attributes},
        },
        {"settings": corpus.settings["sociolects"], "seed": corpus.seed("sociolects")},
    )


_table = partial(Table, rows=ROWS, each=mapped, text_columns=["words", "attribute"])
TABLES = [
    _table(
        "sociolects",
        "Clusters of authors' fingerprints, and the words that set each apart.",
    ),
    _table(
        "sociolect_agreement",
        "Whether the clusters follow a known attribute. Adjusted mutual information is 0 by "
        "chance; purity is at least the largest group's share.",
    ),
    _table(
        "sociolect_points",
    ),
]
EXPERIMENT = Experiment(
    TABLES,
    [Step("find_sociolects", _job, TABLES, memory_mb=Request(8000), minutes=Request(60))],
    [
        Plot(
            "sociolects",
            "sociolect_points",
            "A t-SNE map of the authors' fingerprints, with their clusters numbered.",
        )
    ],
    sections={"sociolects": Section(Settings)},
    builds_on=["population"],
)


AUTHORS_A_CLUSTER, MOST_CLUSTERS = 5, 12
TERM_DIMENSIONS, SILHOUETTE_SAMPLE = 100, 2000
FEWEST_USERS = 3  # of a characteristic word; one that fewer use may be someone's name
NUMERIC_GROUPS = 3
Points = NDArray[np.float32]
Labels = NDArray[np.int64]


def _points(prints: Fingerprints, seed: int) -> Points:
    parts = [
        TruncatedSVD(min(TERM_DIMENSIONS, *part.shape), random_state=seed).fit_transform(part)
        if sparse.issparse(part)
        else part
        for part in prints.parts
    ]
    return np.hstack([normalize(part - part.mean(axis=0)) for part in parts])


def cluster(points: Points, wanted: int | None, seed: int) -> tuple[Labels, float]:
    """By k-means, numbered from the largest, with the silhouette. That chooses k, if none does."""
    needed = AUTHORS_A_CLUSTER * (wanted or 2)
    if (distinct := len(np.unique(points, axis=0))) < needed:
        raise Unsupported(f"there are {distinct} different fingerprints, of {needed} needed")
    found = []
    most = min(MOST_CLUSTERS, distinct // AUTHORS_A_CLUSTER)
    for k in [wanted] if wanted else range(2, most + 1):
        labels = KMeans(k, n_init=4, random_state=seed).fit_predict(points)
        fit = silhouette_score(points, labels, sample_size=SILHOUETTE_SAMPLE, random_state=seed)
        found.append((labels, float(fit)))
    labels, fit = max(found, key=lambda clustering: clustering[1])
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels], fit


def characteristic_words(
    counts: sparse.csr_array, terms: list[str], members: NDArray[np.bool_], wanted: int
) -> list[str]:
    """Those whose root frequency correlates most with membership. Each author counts once."""
    rates = normalize(counts, "l1").sqrt().astype(float)
    means = rates.mean(axis=0)
    deviations = np.sqrt(np.maximum(rates.power(2).mean(axis=0) - means**2, 1e-12))
    excess = (rates[members].mean(axis=0) - means) / deviations
    excess[counts[members].count_nonzero(axis=0) < FEWEST_USERS] = 0
    excess[[any(map(str.isdigit, term)) for term in terms]] = 0  # no telephone numbers
    best = np.argsort(-excess, kind="stable")[:wanted]
    return [terms[term] for term in best if excess[term] > 0]


def agreement(clusters: pd.Series, values: pd.DataFrame) -> Row:
    """An author with two values has none. Numbers with many values are cut into terciles."""
    known = values[values["author"].isin(clusters.index)].drop_duplicates("author", keep=False)
    groups = known.set_index("author")["value"]
    numbers = pd.to_numeric(groups, errors="coerce")
    if numbers.count() > len(groups) / 2 and numbers.nunique() > NUMERIC_GROUPS:
        groups = pd.qcut(numbers.dropna(), NUMERIC_GROUPS, labels=False, duplicates="drop")
    if groups.nunique() < 2:
        raise Unsupported("fewer than 2 values of this attribute are known")
    table = pd.crosstab(clusters[groups.index], groups)
    return {
        "authors": len(groups),
        "groups": groups.nunique(),
        "ami": adjusted_mutual_info_score(groups, clusters[groups.index]),
        "purity": table.max(axis=1).sum() / len(groups),
        "largest_group": table.sum().max() / len(groups),
    }


def find_sociolects(
    texts: Path,
    authors: Path,
    fingerprints: Path,
    attributes: Mapping[str, Path],
    settings: Settings,
    seed: int,
) -> dict[str, list[Row]]:
    writing, seed, note = Writing(texts, authors), seed % 2**32, read_note(fingerprints)
    try:
        points = _points(read_fingerprints(fingerprints), seed)
        labels, fit = cluster(points, settings["clusters"], seed)
        counts, terms = count_terms(writing.whole(), words)
    except Unsupported as reason:
        rows: list[Row] = [{"note": notes(note, not_run(reason))}]
        return dict.fromkeys(("sociolects", "sociolect_agreement", "sociolect_points"), rows)

    described = [
        {
            "cluster": number + 1,
            "authors": int(size),
            "silhouette": fit,
            "words": ", ".join(
                characteristic_words(counts, terms, labels == number, settings["words"])
            ),
            "note": note,
        }
        for number, size in enumerate(np.bincount(labels))
    ]
    clusters, agreed = pd.Series(labels, writing.authors["author"]), []
    for name, path in attributes.items():
        try:
            found = agreement(clusters, read_frame(path)) | {"note": note}
        except Unsupported as reason:
            found = {"note": notes(note, not_run(reason))}
        agreed.append({"attribute": name, "clusters": len(described)} | found)
    mapper = TSNE(perplexity=min(30, len(points) / 4), max_iter=500, random_state=seed)
    plane = mapper.fit_transform(points).tolist()
    return {
        "sociolects": described,
        "sociolect_agreement": agreed
        or [{"note": notes(note, not_run("the authors have no known groups"))}],
        "sociolect_points": [
            {"cluster": label + 1, "x": x, "y": y, "note": note}
            for label, (x, y) in zip(labels.tolist(), plane, strict=True)
        ],
    }


LABEL = {"boxstyle": "circle", "facecolor": "white", "alpha": 0.85, "linewidth": 1.5}


def _map(axes: Axes, points: pd.DataFrame) -> None:
    size = min(25, max(1, 8000 / len(points)))
    for place, (number, members) in enumerate(points.groupby("cluster")):
        colour, marker = COLOURS[place % len(COLOURS)], MARKERS[place % len(MARKERS)]
        axes.scatter(
            members["x"], members["y"], size, colour, marker=marker, linewidths=0, rasterized=True
        )
        middle = members["x"].median(), members["y"].median()
        axes.text(*middle, f"{number:.0f}", ha="center", va="center", bbox=LABEL | {"ec": colour})
    axes.set_axis_off()


def draw_sociolects(figure: Figure, rows: pd.DataFrame) -> None:
    panel_each(figure, rows, "method", numbers(rows, "cluster", "x", "y"), _map)
