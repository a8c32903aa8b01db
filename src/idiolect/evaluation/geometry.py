"""Measures of unit vectors: equations 5 to 9 of Zhu & Jurgens (2021)."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.preprocessing import normalize

COSINES_PER_BLOCK = 1 << 25
Vectors = NDArray[np.float32]


def distinctiveness(vectors: Vectors, threshold: float) -> NDArray[np.float64]:
    """One less each unit vector's neighbours as a share of all vectors."""
    size = len(vectors)
    step, neighbours = max(1, COSINES_PER_BLOCK // size), np.empty(size)
    for start in range(0, size, step):
        close = vectors[start : start + step] @ vectors.T > threshold
        np.fill_diagonal(close[:, start:], False)
        neighbours[start : start + step] = np.count_nonzero(close, axis=1)
    return 1 - neighbours / size


def conicity(vectors: Vectors) -> float:
    """Unit vectors' mean cosine to their mean, which is that mean's length."""
    return float(np.linalg.norm(vectors.mean(axis=0))) if len(vectors) > 1 else np.nan


def score_authors(
    texts: pd.DataFrame, vectors: Vectors, threshold: float, settings: Mapping[str, int], seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each author, and one for each text that was drawn to stand for its author."""
    random, fixed = np.random.default_rng(seed), settings["fixed_texts"]
    rows_of = dict(sorted(texts.groupby("author").indices.items()))
    draws = []
    for _ in range(settings["draws"]):
        drawn = [random.choice(rows) for rows in rows_of.values()]
        scores = distinctiveness(vectors[drawn], threshold)
        draws.append(texts.iloc[drawn].assign(distinctiveness=scores))
    by_text = pd.concat(draws)

    def of_sample(rows: NDArray[np.int64] | int, size: int) -> float:
        return conicity(vectors[random.choice(rows, size, replace=False)])

    authors = pd.DataFrame(
        {
            "author": author,
            "texts": len(rows),
            "consistency": conicity(vectors[rows]),
            "random_group": of_sample(len(vectors), len(rows)),
            "consistency_fixed": of_sample(rows, fixed) if len(rows) >= fixed else np.nan,
            "random_group_fixed": of_sample(len(vectors), fixed) if len(rows) >= fixed else np.nan,
        }
        for author, rows in rows_of.items()
    )
    return (
        authors.join(by_text.groupby("author")["distinctiveness"].mean(), on="author"),
        by_text.groupby("text_id", as_index=False)["distinctiveness"].mean(),
    )


def mean_pairwise_cosine(offsets: Vectors) -> float:
    count, total = len(offsets), normalize(offsets.astype(np.float64)).sum(axis=0)
    return float((total @ total - count) / (count * (count - 1)))


def pairwise_cosine_error(offsets: Vectors) -> float:
    """The standard error of that mean, by leaving out each text in turn."""
    units, count = normalize(offsets.astype(np.float64)), len(offsets) - 1
    if count < 2:
        return np.nan
    without = (np.square(units.sum(axis=0) - units).sum(axis=1) - count) / (count * (count - 1))
    return float(without.std() * count**0.5)


def graded_change(original: Vectors, half: Vectors, whole: Vectors) -> tuple[Vectors, Vectors]:
    """For each text, the cosine of its two offsets and how much longer the whole shift's is."""
    small, large = half - original, whole - original
    cosines = (normalize(small) * normalize(large)).sum(axis=1)
    return cosines, np.linalg.norm(large, axis=1) - np.linalg.norm(small, axis=1)
