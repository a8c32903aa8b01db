"""Similarities between texts, and the two ways to use them: among candidates, and in pairs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from idiolect.methods.terms import Terms, by_expression
from idiolect.text.datasets import row_products
from idiolect.text.ngrams import SLOTS, selecting
from idiolect.text.samples import Features, Samples

Matrix = NDArray[Any]
Rows = NDArray[np.intp]
DENSE_SHARE, DENSE_CELLS = 0.04, 1 << 24
TINY, LEAST_DEVIATION = 1e-9, 1e-6


@dataclass(frozen=True)
class Kernel:
    """The dot products of the samples, and of some asked texts with them."""

    among: Matrix
    asked: Matrix
    squares: Matrix  # of each asked text with itself

    @staticmethod
    def of_vectors(samples: Matrix, asked: Matrix) -> Kernel:
        return Kernel(samples @ samples.T, asked @ samples.T, np.square(asked).sum(axis=1))

    def cosines(self, known: Rows, asked: Rows) -> tuple[Matrix, Matrix]:
        """Among the known, and of the asked with them, after the known ones' mean is taken off."""
        among, across = self.among[known][:, known], self.asked[asked][:, known]
        means, of_asked = among.mean(axis=1), across.mean(axis=1)
        offsets = means - means.mean()
        among, across = among - means[:, None] - offsets, across - of_asked[:, None] - offsets
        lengths = np.sqrt(among.diagonal().clip(TINY))
        asked_lengths = np.sqrt((self.squares[asked] - 2 * of_asked + means.mean()).clip(TINY))
        return among / lengths / lengths[:, None], across / lengths / asked_lengths[:, None]


def least_squares_svm(among: Matrix, across: Matrix, candidates: int, cost: float) -> Matrix:
    """Each candidate against the rest (Suykens & Vandewalle, 1999), with targets of 1 and -1.

    The samples lie candidate by candidate, and each has equally many.
    """
    targets = 2 * np.eye(candidates).repeat(len(among) // candidates, axis=0) - 1
    system = among + np.eye(len(among), dtype=among.dtype) / cost
    sides = np.c_[targets, np.ones(len(among))].astype(among.dtype)
    solved = scipy.linalg.cho_solve(scipy.linalg.cho_factor(system, check_finite=False), sides)
    offsets = solved[:, :-1].sum(axis=0) / solved[:, -1].sum()
    return np.asarray(across @ (solved[:, :-1] - solved[:, -1:] * offsets) + offsets)


class Space:
    """One kind of n-gram, in which texts are unit vectors.

    With `flattened_without`, each n-gram counts as a share of the most that any other sample has of
    it. The commonest then weigh no more than the rest, which carries better across topics.
    """

    def __init__(
        self, samples: Samples, features: Features, flattened_without: Sequence[int] | None = None
    ) -> None:
        self.samples, self.features, self.maxima = samples, features, None
        rows = samples.rows(features)
        if flattened_without is not None:
            used = rows[np.delete(np.arange(rows.shape[0]), list(flattened_without))]
            self.maxima = np.zeros(SLOTS, np.float32)
            np.maximum.at(self.maxima, used.indices, used.data)
        rows = self._weighted(rows)
        count, having = rows.shape[0], np.bincount(rows.indices)
        # N-grams that many texts have are multiplied far quicker as a dense matrix.
        many = max(1, DENSE_SHARE * count)
        while np.sum(having > many) * count > DENSE_CELLS:
            many *= 1.5
        slots = np.flatnonzero(having > many), np.flatnonzero((having > 0) & (having <= many))
        self.selections = [*map(selecting, slots)]
        self.common, self.rare = self._parts(rows)
        self.by_rare = self.rare.T.tocsr()

    def _weighted(self, rows: scipy.sparse.csr_array) -> scipy.sparse.csr_array:
        if self.maxima is None:
            return rows
        rows, counts = rows.copy(), np.diff(rows.indptr)
        rows.data /= np.maximum(rows.data, self.maxima.take(rows.indices))
        rows.data /= np.sqrt(rows.power(2).sum(axis=1)).repeat(counts)
        return rows

    def _parts(self, rows: scipy.sparse.csr_array) -> tuple[Matrix, scipy.sparse.csr_array]:
        common, rare = (select(rows) for select in self.selections)
        return common.toarray(), rare

    def read(self, texts: Sequence[str]) -> scipy.sparse.csr_array:
        return self._weighted(self.samples.read(self.features, texts))

    @property
    def of_samples(self) -> scipy.sparse.csr_array:
        return self._weighted(self.samples.rows(self.features))

    def _products(self, common: Matrix, rare: scipy.sparse.csr_array) -> Matrix:
        return np.asarray(common @ self.common.T + (rare @ self.by_rare).toarray())

    def products(self, rows: scipy.sparse.csr_array) -> Matrix:
        """Of each row with each sample."""
        return self._products(*self._parts(rows))

    @cached_property
    def among(self) -> Matrix:
        return self._products(self.common, self.rare)

    def kernel(self, texts: Sequence[str]) -> Kernel:
        are_samples = list(texts) == list(self.samples.texts)
        across = self.among if are_samples else self.products(self.read(texts))
        return Kernel(self.among, across, np.ones(len(texts), np.float32))


def standardised(scores: Matrix, with_cohort: Matrix, pairs: NDArray[np.int64]) -> Matrix:
    """Symmetric score normalisation: by how many deviations a pair's score exceeds those of
    each of its texts with other writers. What a whole register shares then counts for nothing."""
    means, deviations = with_cohort.mean(axis=1), with_cohort.std(axis=1) + LEAST_DEVIATION
    return np.asarray(((scores[:, None] - means[pairs]) / deviations[pairs]).mean(axis=1))


class DampedCosine:
    """The standardised cosine of two texts, about the cohort's mean, with some directions damped.

    Each row of `directions` is one, as weights on the cohort's samples. With D for their vectors,
    two texts' product is x (I + D'D / ridge)^-1 y, which needs only products with the samples.
    """

    def __init__(self, space: Space, cohort: Rows, directions: Matrix, ridge: float) -> None:
        self.space, self.cohort = space, cohort
        among = space.among[cohort][:, cohort].astype(np.float64)
        self.means = among.mean(axis=1)
        centred = self._centred(among)
        spread = directions @ centred @ directions.T
        typical = max(TINY, float(spread.trace()) / max(1, len(spread)))
        factor = scipy.linalg.cholesky(spread + ridge * typical * np.eye(len(spread)), lower=True)
        self.axes = scipy.linalg.solve_triangular(factor, directions, lower=True).T
        along = centred @ self.axes
        self.damping = np.eye(len(cohort)) - self.axes @ along.T
        self.lengths = np.sqrt((centred.diagonal() - np.square(along).sum(axis=1)).clip(TINY))

    def _centred(self, products: Matrix) -> Matrix:
        return products - products.mean(axis=1, keepdims=True) - self.means + self.means.mean()

    def _placed(self, rows: scipy.sparse.csr_array) -> tuple[Matrix, Matrix, Matrix, Matrix]:
        """Each text's product with the cohort's mean, its extent along the damped directions, its
        length, and its cosines with the cohort."""
        products = self.space.products(rows)[:, self.cohort].astype(np.float64)
        centred, means = self._centred(products), products.mean(axis=1)
        along = centred @ self.axes
        squares = 1 - 2 * means + self.means.mean() - np.square(along).sum(axis=1)
        lengths = np.sqrt(squares.clip(TINY))
        return means, along, lengths, centred @ self.damping / lengths[:, None] / self.lengths

    def __call__(self, texts: Sequence[str], pairs: NDArray[np.int64]) -> Matrix:
        means, along, lengths, with_cohort = self._placed(rows := self.space.read(texts))
        raw = row_products(rows, pairs) - means[pairs].sum(axis=1) + self.means.mean()
        cosines = (raw - row_products(along, pairs)) / lengths[pairs].prod(axis=1)
        return standardised(cosines, with_cohort, pairs)

    def terms(self, texts: Sequence[str]) -> Terms:
        """Of two texts' score. An n-gram's term is how far one text is from the cohort in it, times
        how far the other is once damped; so one at the cohort's rate in both has none."""
        _, along, lengths, with_cohort = self._placed(rows := self.space.read(texts))
        samples, count = self.space.of_samples[self.cohort].T, len(self.cohort)
        centred = (rows.toarray() - samples @ np.full(count, 1 / count)) / lengths[:, None]
        usual, terms = self.damping @ (1 / self.lengths) / count, np.zeros(SLOTS)
        for own, other in ((0, 1), (1, 0)):
            weights = self.axes @ along[other] / lengths[other] + usual
            partner = centred[other] - samples @ (weights - weights.mean())
            terms += centred[own] * partner / (2 * (with_cohort[own].std() + LEAST_DEVIATION))
        prominence = np.square(centred).sum(axis=0)
        return by_expression(self.space.samples, self.space.features, texts, terms, prominence)
