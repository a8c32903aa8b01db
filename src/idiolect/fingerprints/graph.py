"""The similarity graph of all authors: nearest neighbours, and the backbone of Serrano et al."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect.fingerprints.similarity import Rows, Scores, Similarity


class Graph:
    """Complete, and so never stored: each question is one more pass over its blocks."""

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
