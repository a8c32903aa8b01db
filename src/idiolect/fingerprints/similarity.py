"""Scores between fingerprints, a block of rows at a time: no n by n matrix is ever held."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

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
        self.scales = [self._scale(own) for own in self.cosines] if len(self.cosines) > 1 else []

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
        for own in self._split(rows):
            scores = self._scores(own, symmetric)
            scores[np.arange(len(own)), own] = -np.inf
            yield own, scores
