"""Scores between fingerprints, a block of rows at a time, and the ranks and the graph they give."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from idiolect.evaluation.rows import Z_95, Row
from idiolect.evaluation.seeds import mean_over_seeds
from idiolect.fingerprints.vectors import Fingerprints

SCORES_PER_BLOCK = 1 << 22
COMMON_TERMS = 1024  # nearly all pairs share these, so a dense product is many times faster
COHORT = 4096  # a candidate's mean and deviation come from at most so many others
Rows = NDArray[np.int64]
Scores = NDArray[np.float32]


class _Cosines:
    def __init__(self, part: Scores | sparse.csr_array) -> None:
        self.part, self.dense, self.rare = part, part, None
        if sparse.issparse(part):
            order = np.argsort(-sparse.csr_array(part).count_nonzero(axis=0), kind="stable")
            self.dense = sparse.csr_array(part[:, order[:COMMON_TERMS]]).toarray()
            self.rare = sparse.csr_array(part.T)
            for term in order[:COMMON_TERMS]:
                self.rare.data[self.rare.indptr[term] : self.rare.indptr[term + 1]] = 0
            self.rare.eliminate_zeros()

    def __call__(self, rows: Rows) -> Scores:
        cosines: Scores = self.dense[rows] @ self.dense.T
        if self.rare is not None:
            cosines += (self.part[rows] @ self.rare).toarray()
        return cosines


class Similarity:
    """The cosine; with two parts, the mean of their cosines standardised for each candidate.

    Some candidates resemble everyone. Standardising takes that advantage from them, and puts the
    two parts on one scale.
    """

    def __init__(self, prints: Fingerprints) -> None:
        self.size = len(prints)
        self.cosines = [_Cosines(part) for part in prints.parts]
        self.scales = [self._scale(part) for part in self.cosines] if len(self.cosines) > 1 else []

    def _split(self, rows: Rows) -> list[Rows]:
        step = max(1, SCORES_PER_BLOCK // self.size)
        return [rows[start : start + step] for start in range(0, len(rows), step)]

    def _scale(self, cosines: _Cosines) -> tuple[Scores, Scores]:
        cohort = np.linspace(0, self.size - 1, min(self.size, COHORT)).round().astype(np.int64)
        sums, squares = np.zeros((2, self.size))
        for rows in self._split(cohort):
            block = cosines(rows)
            block[np.arange(len(rows)), rows] = 0
            sums += block.sum(axis=0, dtype=float)
            squares += np.square(block, dtype=float).sum(axis=0)
        others = len(cohort) - np.isin(np.arange(self.size), cohort)
        means = sums / others
        deviations = np.sqrt(np.maximum(squares / others - means**2, 1e-10))
        return means.astype(np.float32), deviations.astype(np.float32)

    def _scores(self, rows: Rows, symmetric: bool) -> Scores:
        if not self.scales:
            return self.cosines[0](rows)
        total = np.zeros((len(rows), self.size), np.float32)
        for cosines, (means, deviations) in zip(self.cosines, self.scales, strict=True):
            block = cosines(rows)
            total += (block - means) / deviations
            if symmetric:
                total += (block - means[rows, None]) / deviations[rows, None]
        return total / np.float32(len(self.scales) * (1 + symmetric))

    def blocks(self, rows: Rows, symmetric: bool = False) -> Iterator[tuple[Rows, Scores]]:
        """Each of `rows` against every fingerprint, with minus infinity against itself."""
        for block in self._split(rows):
            scores = self._scores(block, symmetric)
            scores[np.arange(len(block)), block] = -np.inf
            yield block, scores


def rank_of_target(scores: Scores, targets: NDArray[np.bool_]) -> NDArray[np.int64]:
    """One more than the others' documents that reach the author's best: a tie is no match."""
    best = scores.max(axis=1, where=targets, initial=-np.inf, keepdims=True)
    return np.asarray(1 + np.count_nonzero((scores >= best) & ~targets, axis=1))


def wilson(share: float, size: int) -> tuple[float, float]:
    spread = Z_95**2 / size
    reach = np.sqrt(spread * share * (1 - share) + spread**2 / 4)
    low, high = (share + spread / 2 + np.array([-reach, reach])) / (1 + spread)
    return max(0.0, float(low)), min(1.0, float(high))


def accuracy_over_seeds(ranks: Sequence[NDArray[np.int64]], k: int, authors: int) -> Row:
    row = mean_over_seeds([accuracy(own, k, authors) for own in ranks], "top_1", "top_k", "mrr")
    return row | {name: min(1.0, max(0.0, row[name])) for name in row if name.startswith("top_")}


def accuracy(ranks: NDArray[np.int64], k: int, authors: int) -> Row:
    """Intervals count authors and not queries, since one author's queries are not independent."""
    row: Row = {}
    for name, worst in {"top_1": 1, "top_k": k}.items():
        share = float(np.mean(ranks <= worst))
        low, high = wilson(share, authors)
        row |= {name: share, f"{name}_low": low, f"{name}_high": high}
    return row | {"k": k, "mrr": float(np.mean(1 / ranks))}


class Graph:
    """The complete graph of all authors, with the backbone of Serrano et al. (2009).

    It is never stored: each question is one more pass over its blocks.
    """

    def __init__(self, similarity: Similarity, neighbours: int) -> None:
        self.similarity, self.size = similarity, similarity.size
        wanted = min(neighbours, self.size - 1)
        self.nearest = np.empty((self.size, wanted), np.int64)
        self.scores = np.empty((self.size, wanted), np.float32)
        total = 0.0
        for rows, scores in self._blocks():
            best = np.argpartition(scores, -wanted)[:, -wanted:]
            order = np.argsort(-np.take_along_axis(scores, best, 1), kind="stable")
            self.nearest[rows] = np.take_along_axis(best, order, 1)
            self.scores[rows] = np.take_along_axis(scores, self.nearest[rows], 1)
            scores[np.arange(len(rows)), rows] = 0
            total += float(scores.sum(dtype=float))
        self.mean = total / (self.size * (self.size - 1))

    def _blocks(self) -> Iterator[tuple[Rows, Scores]]:
        return self.similarity.blocks(np.arange(self.size), symmetric=True)

    def _weights(self) -> Iterator[tuple[Rows, Scores]]:
        """An edge joins two authors who are more alike than the mean, and weighs the excess."""
        for rows, scores in self._blocks():
            scores -= self.mean
            yield rows, np.maximum(scores, 0, out=scores)

    def _cuts(self, alpha: float) -> NDArray[np.float32]:
        """For each author, the weight w above which (1 - w / strength) ^ (degree - 1) < alpha."""
        cuts = np.full(self.size, np.inf, np.float32)
        for rows, weights in self._weights():
            others = np.count_nonzero(weights, axis=1) - 1
            share = 1 - alpha ** (1 / np.maximum(others, 1))
            cuts[rows] = np.where(others > 0, share * weights.sum(axis=1, dtype=float), np.inf)
        return cuts

    def backbone(self, alpha: float) -> Iterator[pd.DataFrame]:
        """The edges that are significant at either end, each once."""
        cuts = self._cuts(alpha)
        for rows, weights in self._weights():
            a, b = np.nonzero((weights > cuts) | (weights > cuts[rows, None]))
            a, b = a[rows[a] < b], b[rows[a] < b]
            yield pd.DataFrame({"a": rows[a], "b": b, "weight": weights[a, b]})
