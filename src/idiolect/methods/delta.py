"""Delta: the distance between z-scores of the commonest words' relative frequencies.

Burrows (2002) takes their mean absolute difference, and Evert et al. (2017) their cosine.
"""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Literal, TypedDict

import numpy as np
import scipy
from numpy.typing import NDArray

from idiolect.config.schema import Positive
from idiolect.errors import IdiolectError
from idiolect.methods.base import Fitted, Hardware, Method
from idiolect.methods.comparing import (
    UNUSED,
    CandidateScorer,
    PairScorer,
    WithReference,
    fitted,
    loaded,
)
from idiolect.methods.kernels import LEAST_DEVIATION, Matrix, Rows, standardised
from idiolect.methods.terms import Sum, Terms, by_expression
from idiolect.text.datasets import TrainingData, row_products, unit_rows
from idiolect.text.ngrams import SLOTS, commonest, selecting
from idiolect.text.samples import Samples


class Settings(TypedDict):
    measure: Literal["cosine", "burrows"]
    words: Positive


METHOD = Method(Settings, {"measure": "cosine", "words": 1000}, needs_training=False)
SPARE_WORDS = 4  # times as many are counted, from which each draw takes its commonest
MOST_TEXTS = 5000  # from which the z-scores of a corpus are estimated


def z_scores(frequencies: Matrix, known: Matrix | None = None, least: Matrix | float = 0) -> Matrix:
    """By the mean and deviation of `known`. A word that does not vary there gets zero."""
    known = frequencies if known is None else known
    deviations = np.maximum(known.std(axis=0, ddof=int(len(known) > 1)), least)
    return np.asarray(
        (frequencies - known.mean(axis=0)) / np.where(deviations > 1e-12, deviations, np.inf)
    )


def distances(a: Matrix, b: Matrix, measure: str) -> Matrix:
    if measure == "burrows":
        return np.asarray(scipy.spatial.distance.cdist(a, b, "cityblock") / a.shape[1])
    return np.asarray(1 - unit_rows(a) @ unit_rows(b).T)


def _standardised(known: Matrix, lengths: Matrix, *others: Matrix) -> list[Matrix]:
    """A few texts can agree on a word by luck, which would give it any weight. So no deviation is
    taken to be under half of what chance alone gives in texts of their length."""
    least = np.sqrt(known.mean(axis=0) / max(1.0, float(lengths.mean()))) / 2
    return [z_scores(rows, known, least) for rows in others]


class Frequencies:
    """Of the commonest words of some samples."""

    def __init__(self, samples: Samples, words: int, used: Rows | slice = slice(None)) -> None:
        self.samples, self.lengths, rows = (
            samples,
            samples.lengths[used],
            samples.rows("frequencies")[used],
        )
        slots = commonest(rows, words)
        self.slots = slots if len(slots) else np.zeros(1, np.intp)
        self.select = selecting(self.slots)
        self.known = self.select(rows).toarray()

    def of(self, texts: Sequence[str]) -> Matrix:
        return np.asarray(self.select(self.samples.read("frequencies", texts)).toarray())

    def z_scores(self, texts: Sequence[str]) -> list[Matrix]:
        """Those of the samples, and those of the texts."""
        return _standardised(self.known, self.lengths, self.known, self.of(texts))


class AmongCandidates:
    """The words and their z-scores come from the known texts of each draw alone."""

    def __init__(self, samples: Samples, words: int, asked: Sequence[str]) -> None:
        self.words, self.frequencies = words, Frequencies(samples, SPARE_WORDS * words)
        self.asked = self.frequencies.of(asked)

    def z_scores(self, known: Rows, asked: Rows) -> list[Matrix]:
        rows = self.frequencies.known[known]
        words = np.argsort(-rows.sum(axis=0), kind="stable")[: self.words]
        rows, lengths = rows[:, words], self.frequencies.lengths[known]
        return _standardised(rows, lengths, rows, self.asked[asked][:, words])


class DeltaVectors:
    """The z-scores as vectors, whose cosine is one less Cosine Delta."""

    def __init__(self, texts: Sequence[str], words: int) -> None:
        if len(texts) < 2:
            raise IdiolectError("`delta` embeds texts by how they differ, so it needs several.")
        self.frequencies = Frequencies(Samples(texts[:: math.ceil(len(texts) / MOST_TEXTS)]), words)

    def embed(self, texts: Sequence[str]) -> Matrix:
        return self.frequencies.z_scores(texts)[1]


class Delta:
    def __init__(self, samples: Samples, settings: Settings) -> None:
        self.samples, self.words, self.measure = samples, settings["words"], settings["measure"]
        self.parts, self.ranking = {"delta": 1.0}, f"{self.measure.title()} Delta"

    def pair_scorer(self, writers: Rows) -> PairScorer:
        frequencies = Frequencies(self.samples, self.words, np.flatnonzero(writers != UNUSED))

        def scores(texts: Sequence[str], pairs: NDArray[np.int64]) -> Matrix:
            of_samples, z = frequencies.z_scores(texts)
            apart: Matrix
            if self.measure == "burrows":
                apart = np.abs(z[pairs[:, 0]] - z[pairs[:, 1]]).mean(axis=1)
            else:
                apart = 1 - row_products(unit_rows(z), pairs)
            from_others = distances(z, of_samples, self.measure)
            return standardised(-apart, -from_others, pairs)[:, None]

        def terms(texts: Sequence[str]) -> list[Terms]:
            of_samples, z = frequencies.z_scores(texts)
            deviations = distances(z, of_samples, self.measure).std(axis=1) + LEAST_DEVIATION
            if self.measure == "burrows":
                usual = np.abs(z[:, None] - of_samples).mean(axis=1)
                nearer = (usual - np.abs(z[0] - z[1])) / z.shape[1]
            else:
                nearer = unit_rows(z) * (unit_rows(z)[::-1] - unit_rows(of_samples).mean(axis=0))
            by_slot = np.zeros((2, SLOTS))
            by_slot[:, frequencies.slots] = (1 / deviations) @ nearer / 2, np.square(z).sum(axis=0)
            return [by_expression(self.samples, "frequencies", texts, *by_slot)]

        return Sum(scores, terms)

    def candidate_scorer(self, asked: Sequence[str], unused: Sequence[int] = ()) -> CandidateScorer:
        """A candidate scores the mean Delta of her texts, with the sign turned."""
        among = AmongCandidates(self.samples, self.words, asked)

        def scores(known: Rows, rows: Rows) -> Matrix:
            of_known, of_asked = among.z_scores(known.ravel(), rows)
            apart = distances(of_asked, of_known, self.measure)
            return np.asarray(-apart.reshape(len(rows), *known.shape).mean(axis=2))

        return scores


def comparer(samples: Samples, settings: Settings) -> Delta:
    return Delta(samples, settings)


def fit(data: TrainingData, settings: Settings, hardware: Hardware) -> Fitted:
    summary = "A pair scores its Delta, standardised against other writers."
    return fitted(data, partial(comparer, settings=settings), summary)


def load(folder: Path, settings: Settings, hardware: Hardware) -> WithReference:
    return loaded(folder, partial(comparer, settings=settings))
