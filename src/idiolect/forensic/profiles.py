"""An author's style against the others' in her corpus."""

from typing import Any

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from idiolect.evaluation.geometry import Vectors, mean_pairwise_cosine, score_authors
from idiolect.fingerprints.similarity import Graph, Similarity
from idiolect.fingerprints.vectors import Fingerprints
from idiolect.text.datasets import unit_rows

DRAWS, NEAREST, FEWEST_TEXTS, RANDOM_HALVINGS = 20, 5, 3, 20


def _cosine(a: Vectors, b: Vectors) -> float:
    first, second = unit_rows([a.sum(axis=0), b.sum(axis=0)])
    return float(first @ second)


def drift(times: pd.Series, vectors: Vectors) -> dict[str, Any] | None:
    """How alike her early and late texts are, against halves drawn at random; and year by year."""
    dated = times.reset_index(drop=True).dropna().sort_values(kind="stable")
    if len(dated) < 2 * FEWEST_TEXTS or dated.nunique() == 1:
        return None

    def halves(rows: NDArray[np.int64]) -> float:
        return _cosine(*(vectors[half] for half in np.array_split(rows, 2)))

    random, rows = np.random.default_rng(0), dated.index.to_numpy()
    years = [year for _, year in dated.groupby(dated.dt.year) if len(year) >= FEWEST_TEXTS]
    return {
        "early_against_late": halves(rows),
        "random_halves": np.mean(
            [halves(random.permutation(rows)) for _ in range(RANDOM_HALVINGS)]
        ),
        "years": [
            {"year": year.iloc[0].year, "texts": len(year)}
            | {"like_first_year": _cosine(vectors[years[0].index], vectors[year.index])}
            for year in years
        ],
    }


def _percentiles(values: list[float]) -> list[float | None]:
    """The share of the other authors who are lower, with half of those who tie."""
    ranks, known = scipy.stats.rankdata(values, nan_policy="omit"), np.isfinite(values).sum()
    return [
        None if np.isnan(rank) or known < 2 else 100 * (rank - 1) / (known - 1) for rank in ranks
    ]


def profiles(texts: pd.DataFrame, vectors: Vectors, threshold: float) -> dict[str, dict[str, Any]]:
    """Consistency is the mean cosine between her texts, which their number does not bias."""
    units, rows_of = unit_rows(vectors), dict(sorted(texts.groupby("author").indices.items()))
    names, settings = list(rows_of), {"draws": DRAWS, "fixed_texts": 2}
    scored, _ = score_authors(texts[["text_id", "author"]], units, threshold, settings, 0)
    measures = {
        "distinctiveness": scored["distinctiveness"].tolist(),
        "consistency": [
            mean_pairwise_cosine(units[rows]) if len(rows) > 1 else np.nan
            for rows in rows_of.values()
        ],
    }
    means = unit_rows([vectors[rows].sum(axis=0) for rows in rows_of.values()]).astype(np.float32)
    graph = Graph(Similarity(Fingerprints(means)), NEAREST)
    found: dict[str, dict[str, Any]] = {
        name: {"author": name, "texts": len(rows)} for name, rows in rows_of.items()
    }
    for measure, values in measures.items():
        for name, value, percentile in zip(names, values, _percentiles(values), strict=True):
            found[name][measure] = None if np.isnan(value) else float(value)
            found[name][f"{measure}_percentile"] = percentile
    for (name, rows), nearest, scores in zip(
        rows_of.items(), graph.nearest, graph.scores, strict=True
    ):
        found[name]["drift"] = drift(texts["time"].iloc[rows], vectors[rows])
        found[name]["nearest"] = [
            {"author": names[other], "cosine": float(score)}
            for other, score in zip(nearest, scores, strict=True)
        ]
    return found
