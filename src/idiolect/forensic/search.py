"""A search of all pairs among many sides, and what its scores are worth."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

from idiolect.evaluation.calibration import Values
from idiolect.evaluation.sides import Side
from idiolect.forensic.population import Population
from idiolect.forensic.scorers import AnyMethod, Vectors
from idiolect.forensic.spaces import MANY, SIDES_AT_ONCE, Spaces
from idiolect.forensic.trials import Shape, draw_sides
from idiolect.progress import progress

COHORT, RIVALS, KEPT = 1000, 4, 10  # sides: to standardise against; to compete with; to list
MOST_USUAL = 0.8  # quantile
FEW = 200  # sides, of which every pair is listed
CELLS_AT_ONCE = 1 << 25
Pairs = NDArray[np.intp]


class Search:
    """A pair's score is a sum of cosines, each in deviations of its two sides' cosines with others.

    Among many sides, it is lowered by how high each side's best matches are anyway, as they are
    for a side on a popular subject.
    """

    def __init__(self, method: AnyMethod, sides: Sequence[Side]) -> None:
        self.spaces, self.count = Spaces(method, sides, len(sides)), len(sides)
        self.writers = np.arange(len(sides))  # sides of one number are not each other's rivals
        self.members = np.arange(0, len(sides), 1 + len(sides) // COHORT)
        self.cohort = self.spaces.vectors(cohort := [sides[row] for row in self.members.tolist()])
        self.whole: Vectors | None = None
        self.whole = self.placed(cohort, self.members)
        self.vectors = np.empty((len(sides), self.whole.shape[1]), np.float32)
        with progress("Reading", "accounts", len(sides)) as counter:
            for start in range(0, len(sides), SIDES_AT_ONCE):
                rows = np.arange(start, min(len(sides), start + SIDES_AT_ONCE))
                self.vectors[rows] = self.placed(sides[start : rows[-1] + 1], rows)
                counter.update(len(rows))
        self.nearest, self.rivals = self._nearest()
        self.usual = self._usual()

    def placed(self, sides: Sequence[Side], rows: NDArray[np.intp]) -> Vectors:
        """Vectors whose products are standardised. `rows` are the sides that they come from."""

        def scaled(vectors: Vectors, others: Vectors, weight: float) -> Vectors:
            apart = self.writers[rows, None] != self.writers[self.members]
            spreads = (vectors @ others.T).std(axis=1, where=apart)
            return np.asarray(vectors * np.sqrt(weight / (spreads + 1e-4))[:, None], np.float32)

        spaces = self.spaces
        joined = np.hstack([*map(scaled, spaces.vectors(sides), self.cohort, spaces.weights)])
        if self.whole is None:
            return joined
        return np.asarray(scaled(joined, self.whole, 1))

    def _nearest(self) -> tuple[Pairs, Values]:
        """Each side's best matches, the best first, and the mean score of the first few."""
        kept, step = min(KEPT, self.count - 1), max(1, CELLS_AT_ONCE // self.count)
        nearest, rivals = np.empty((self.count, kept), np.intp), np.empty(self.count)
        with progress("Comparing", "accounts", self.count) as counter:
            for start in range(0, self.count, step):
                products = self.vectors[start : start + step] @ self.vectors.T
                np.fill_diagonal(products[:, start:], -np.inf)
                best = products.argpartition(-kept)[:, -kept:]
                scores = np.take_along_axis(products, best, axis=1)
                order = (-scores).argsort()
                nearest[start : start + step] = np.take_along_axis(best, order, axis=1)
                highest = np.take_along_axis(scores, order[:, :RIVALS], axis=1)
                rivals[start : start + step] = highest.mean(axis=1)
                counter.update(len(best))
        return nearest, rivals

    def _usual(self) -> Values:
        # Limited, or a few accounts of one writer would explain each other away.
        usual = self.rivals.clip(max=np.quantile(self.rivals, MOST_USUAL))
        return np.asarray((usual - usual.mean()) / 2 * (self.count >= MANY))

    def set_apart(self, groups: Sequence[NDArray[np.intp]], sides: Sequence[Side]) -> None:
        """Measure the sides of each group against the sides outside it alone."""
        for rows in groups:
            self.writers[rows] = rows[0]
            self.vectors[rows] = self.placed([sides[row] for row in rows.tolist()], rows)
            outside = np.delete(self.vectors[rows] @ self.vectors.T, rows, axis=1)
            self.rivals[rows] = np.sort(outside)[:, -RIVALS:].mean(axis=1)
        self.usual = self._usual()

    def among(self, rows: NDArray[np.intp]) -> Values:
        """The scores of some sides, each with each."""
        vectors, usual = self.vectors[rows], self.usual[rows]
        return np.asarray(vectors @ vectors.T - usual - usual[:, None])

    def best_pairs(self) -> tuple[Pairs, Values]:
        """All pairs of a few sides, and otherwise each side's best; with their scores."""
        if self.count <= FEW:
            pairs = np.transpose(np.triu_indices(self.count, 1))
            return pairs, self.among(np.arange(self.count))[*pairs.T]
        own = np.arange(self.count).repeat(self.nearest.shape[1])
        pairs = np.unique(np.sort(np.c_[own, self.nearest.ravel()]), axis=0)
        parts = np.array_split(pairs, 1 + len(pairs) // 2048)
        products = [np.einsum("pf,pf->p", *self.vectors[part.T]) for part in parts]
        return pairs, np.concatenate(products) - self.usual[pairs].sum(axis=1)


@dataclass(frozen=True)
class SearchLine:
    """From a search's score to a log ratio. It is fitted to the same search among the two halves
    of some writers, with every pair at its own weight, since only the very best pairs matter."""

    slope: float
    offset: float
    writers: int
    different: int  # trials, which bound the ratio

    @staticmethod
    def fit(method: AnyMethod, population: Population, shape: Shape) -> SearchLine:
        halves = [
            side for both in draw_sides(population, (shape, shape), 0).values() for side in both
        ]
        search = Search(method, [[document.text for document in side] for side in halves])
        a, b = np.triu_indices(len(halves), 1)
        scores, same = search.among(np.arange(len(halves)))[a, b], a // 2 == b // 2
        # Scores that round alike are one point, or millions of trials would be slow.
        points, kinds = np.unique(scores.round(2), return_inverse=True)
        ones, zeros = np.bincount(kinds, same), np.bincount(kinds, ~same)

        def cost(values: Values) -> float:
            """Some writers are in the population twice, so not every true pair is known as one."""
            slope, offset, known = values
            stated = known * scipy.special.expit(slope * points + offset)
            return float(
                slope**2 / 8 - ones @ np.log(stated + 1e-300) - zeros @ np.log1p(1e-12 - stated)
            )

        prior = np.log(same.sum() / (~same).sum())
        bounds = [(0, None), (None, None), (0.5, 1)]
        slope, offset, known = scipy.optimize.minimize(cost, [1, prior, 0.9], bounds=bounds).x
        return SearchLine(
            slope, offset - prior + np.log(known), len(halves) // 2, int((~same).sum())
        )

    def llr(self, scores: Values) -> Values:
        bounds = -np.log(self.writers), np.log(self.different)
        return np.asarray(np.clip(self.slope * scores + self.offset, *bounds))
