"""Every method, trained or not, as a scorer of pairs of sides in the light of a population."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import count
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect.corpus.words import count_words, first_words, in_pieces
from idiolect.errors import IdiolectError
from idiolect.evaluation.calibration import Values
from idiolect.evaluation.register import FOLDS
from idiolect.evaluation.sides import LoadedEmbedder, LoadedModel, Side, compare, text_vectors
from idiolect.forensic.copies import Copies
from idiolect.forensic.population import Population
from idiolect.methods.comparing import UNUSED, PairScorer, Untrained, pair_scores
from idiolect.methods.kernels import standardised
from idiolect.methods.terms import Sum, Terms
from idiolect.text.datasets import row_products, unit_rows
from idiolect.text.samples import Samples

PIECE_WORDS = 50  # a side is a sum of pieces, so each piece is embedded once for any case
PIECES_REMEMBERED = 50_000
COHORT_DOCUMENTS, COHORT_WORDS = 8, 250  # of each member, and of each document
SHRINKAGE = 4  # in units of the mean variance within an author
MOST_SAMPLES, SAMPLES_EACH, SAMPLE_WORDS, FEWEST_SAMPLES = 1000, 8, 5000, 4
Vectors = NDArray[np.float32]
AnyMethod = Untrained | LoadedModel


class TooSmall(IdiolectError):
    """A reference that cannot support a ratio."""


class Effort(NamedTuple):
    """How many trials a scorer can pay for."""

    draws: int  # of each author
    rivals: int  # the different-author trials of each draw
    step: float  # from one length of side that has its own trials to the next


class Scorer(Protocol):
    """Higher scores speak for one author."""

    effort: Effort

    @property
    def parts(self) -> Mapping[str, float]:
        """Of a score, with their default weights."""

    def scores(self, a: Sequence[Side], b: Sequence[Side], without: frozenset[int]) -> Values:
        """A row for each pair and a column for each part, as if some members were not there."""


def _distinct(a: Sequence[Side], b: Sequence[Side]) -> tuple[list[Side], NDArray[np.int64]]:
    """Each side once, and the pairs as positions among them."""
    rows = {side: row for row, side in enumerate(dict.fromkeys(map(tuple, (*a, *b))))}
    return [*rows], np.array([rows[tuple(side)] for side in (*a, *b)]).reshape(2, -1).T


class PairModel:
    """A model of pairs, which has no use for the population."""

    effort, parts = Effort(1, 2, 2), {"the model": 1.0}

    def __init__(self, model: LoadedModel) -> None:
        self.model = model

    def scores(self, a: Sequence[Side], b: Sequence[Side], without: frozenset[int]) -> Values:
        return compare(self.model, *_distinct(a, b))[:, None]


class Cohort:
    """Other writers' documents. A cosine is taken about their mean, with the directions damped in
    which one writer's documents differ, and is standardised against each side's with them."""

    def __init__(self, writers: Sequence[Vectors]) -> None:
        residuals = np.vstack([own - own.mean(axis=0) for own in writers])
        _, spreads, self.axes = np.linalg.svd(residuals, full_matrices=False)
        ridge = SHRINKAGE * max(float(np.square(spreads).sum()), 1e-12) / residuals.shape[1]
        self.damping = 1 - np.sqrt(ridge / (np.square(spreads) + ridge))
        self.centre = np.vstack(writers).mean(axis=0)
        self.others = self._placed(np.vstack(writers))

    def _placed(self, vectors: Vectors) -> Vectors:
        centred = vectors - self.centre
        return unit_rows(centred - (centred @ self.axes.T * self.damping) @ self.axes)

    def scores(self, vectors: Vectors, pairs: NDArray[np.int64]) -> Values:
        placed = self._placed(vectors)
        return standardised(row_products(placed, pairs), placed @ self.others.T, pairs)


class VectorModel:
    effort, parts = Effort(4, 12, 2**0.5), {"the model": 1.0}

    def __init__(self, model: LoadedEmbedder, population: Population) -> None:
        self.model, self.population, self.known = model, population, dict[str, Vectors]()
        self.cohort = lru_cache(4 * FOLDS)(self._cohort)

    def _vectors(self, sides: Sequence[Side]) -> Vectors:
        """The mean of its pieces' vectors, which is about the same at any length."""
        if len(self.known) > PIECES_REMEMBERED:
            self.known.clear()
        cut = [[piece for text in side for piece in in_pieces(text, PIECE_WORDS)] for side in sides]
        if new := list(dict.fromkeys(p for side in cut for p in side if p not in self.known)):
            self.known |= zip(new, unit_rows(text_vectors(self.model, new)), strict=True)
        return np.array(
            [
                np.average([self.known[p] for p in side], 0, [count_words(p) + 1e-6 for p in side])
                for side in cut
            ],
            np.float32,
        )

    @cached_property
    def _writers(self) -> list[tuple[int, Vectors]]:
        members = enumerate(self.population.members)
        writers = [(n, own[:COHORT_DOCUMENTS]) for n, m in members for own in m.writers()]
        vectors = self._vectors([[first_words(t, COHORT_WORDS)] for _, own in writers for t in own])
        split = np.split(vectors, np.cumsum([len(own) for _, own in writers])[:-1])
        return [(member, own) for (member, _), own in zip(writers, split, strict=True)]

    def _cohort(self, without: frozenset[int]) -> Cohort:
        return Cohort([vectors for member, vectors in self._writers if member not in without])

    def scores(self, a: Sequence[Side], b: Sequence[Side], without: frozenset[int]) -> Values:
        sides, pairs = _distinct(a, b)
        return self.cohort(without).scores(self._vectors(sides), pairs).astype(float)[:, None]


class WithoutTraining:
    """It learns from samples of the population alone. Solved problems may share their texts, so a
    member that is left out takes the copies of its samples with it."""

    def __init__(self, method: Untrained, population: Population) -> None:
        members, rows, numbers = population.members, [], count()
        each = min(SAMPLES_EACH, max(2, MOST_SAMPLES // max(1, len(members))))
        for number, member in enumerate(members):
            for documents, writer in zip(member.writers(), numbers, strict=False):
                for part in np.array_split(np.arange(len(documents)), min(each, len(documents))):
                    text = " ".join(documents[n] for n in part)
                    rows.append((number, writer, first_words(text, SAMPLE_WORDS)))
        self.samples = pd.DataFrame(rows, columns=["member", "writer", "text"])
        self.distinct = self.samples.drop_duplicates("text")
        self.comparer = method.comparer(Samples([*self.distinct["text"]]))
        self.effort, self.parts = Effort(1 if len(members) > 150 else 2, 4, 2), self.comparer.parts
        self.scorer = lru_cache(FOLDS + 2)(self._scorer)

    @cached_property
    def _copies(self) -> list[set[int]]:
        copies = Copies([*self.distinct["text"]])
        return [set.union(*copies.relatives(text)) for text in self.samples["text"]]

    def _scorer(self, without: frozenset[int]) -> PairScorer:
        writers = self.distinct["writer"].to_numpy(copy=True)
        for row in np.flatnonzero(self.samples["member"].isin(without)):
            writers[list(self._copies[row])] = UNUSED
        if np.sum(writers != UNUSED) < FEWEST_SAMPLES:
            raise TooSmall("Nearly all the texts of the reference are copies of one another.")
        return self.comparer.pair_scorer(writers)

    def scores(self, a: Sequence[Side], b: Sequence[Side], without: frozenset[int]) -> Values:
        sides, pairs = _distinct(a, b)
        return pair_scores(self.scorer(without), [*map(" ".join, sides)], pairs)

    def terms(self, a: Side, b: Side, without: frozenset[int]) -> list[Terms] | None:
        """Of each part of one pair's score, if the method's score is a sum."""
        scorer = self.scorer(without)
        return scorer.terms([" ".join(a), " ".join(b)]) if isinstance(scorer, Sum) else None


def scorer_for(method: AnyMethod, population: Population) -> Scorer:
    if isinstance(method, Untrained):
        return WithoutTraining(method, population)
    return (
        VectorModel(method, population) if isinstance(method, LoadedEmbedder) else PairModel(method)
    )
