"""How distinctive and how consistent each test author is (equations 5 to 7 of Zhu & Jurgens)."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from numpy.typing import NDArray

if TYPE_CHECKING:
    from idiolect.config.schema import Idiolects

COSINES_PER_BLOCK = 1 << 25
Vectors = NDArray[np.float32]


def read_embeddings(path: Path) -> tuple[pd.DataFrame, Vectors]:
    """Group by group into one array, so that the vectors are in memory only once."""
    file = pq.ParquetFile(path)
    width = file.schema_arrow.field("vector").type.list_size
    vectors, start = np.empty((file.metadata.num_rows, width), np.float32), 0
    for group in range(file.num_row_groups):
        flat = file.read_row_group(group, ["vector"])["vector"].combine_chunks().flatten()
        rows = flat.to_numpy().reshape(-1, width)
        vectors[start : start + len(rows)] = rows
        start += len(rows)
    return pd.read_parquet(path, columns=["text_id", "author"]), vectors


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
    texts: pd.DataFrame, vectors: Vectors, threshold: float, settings: Idiolects, seed: int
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
