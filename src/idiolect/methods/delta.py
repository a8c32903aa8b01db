"""Delta: the distance between z-scores of the commonest words' relative frequencies.

Burrows (2002) takes their mean absolute difference, and Evert et al. (2017) their cosine.
"""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Literal, TypedDict

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from sklearn.preprocessing import normalize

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
from idiolect.methods.kernels import Kernel, Matrix, Rows, standardised
from idiolect.text.datasets import TrainingData, row_products
from idiolect.text.ngrams import commonest, selecting
from idiolect.text.samples import Samples


class Settings(TypedDict):
    measure: Literal["cosine", "burrows"]
    words: Positive


METHOD = Method(Settings, {"measure": "cosine", "words": 1000}, needs_training=False)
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
        return np.asarray(cdist(a, b, "cityblock") / a.shape[1])
    return np.asarray(1 - normalize(a) @ normalize(b).T)


class Standardiser:
    """The z-scores of any texts, on some of the samples."""

    def __init__(self, samples: Samples, words: int, used: Rows | slice = slice(None)) -> None:
        self.samples, rows = samples, samples.rows("frequencies")[used]
        slots = commonest(rows, words)
        self.select = selecting(slots if len(slots) else np.zeros(1, np.intp))
        self.known = self.select(rows).toarray()
        # A few texts can agree on a word by luck, which would give it any weight. So no deviation
        # is taken to be under half of what chance alone gives in texts of their length.
        self.least = np.sqrt(self.known.mean(axis=0) / max(1, samples.lengths[used].mean())) / 2
        self.of_samples = z_scores(self.known, least=self.least)

    def __call__(self, texts: Sequence[str]) -> Matrix:
        frequencies = self.select(self.samples.read("frequencies", texts)).toarray()
        return z_scores(frequencies, self.known, self.least)


class DeltaVectors:
    """The z-scores as vectors, whose cosine is one less Cosine Delta."""

    def __init__(self, texts: Sequence[str], words: int) -> None:
        if len(texts) < 2:
            raise IdiolectError(
                "`delta` embeds texts by how they differ, so give it several at once."
            )
        self.embed = Standardiser(Samples(texts[:: math.ceil(len(texts) / MOST_TEXTS)]), words)


class Delta:
    def __init__(self, samples: Samples, settings: Settings) -> None:
        self.samples, self.words, self.measure = samples, settings["words"], settings["measure"]
        self.parts, self.options = {"delta": 1.0}, [f"{self.measure.title()} Delta"]

    def pair_scorer(self, writers: Rows) -> PairScorer:
        standardise = Standardiser(self.samples, self.words, np.flatnonzero(writers != UNUSED))

        def scores(texts: Sequence[str], pairs: NDArray[np.int64]) -> Matrix:
            z = standardise(texts)
            if self.measure == "burrows":
                apart = np.abs(z[pairs[:, 0]] - z[pairs[:, 1]]).mean(axis=1)
            else:
                apart = 1 - row_products(normalize(z), pairs)
            from_others = distances(z, standardise.of_samples, self.measure)
            return standardised(-apart, -from_others, pairs)[:, None]

        return scores

    def kernel(self, asked: Sequence[str]) -> Kernel:
        standardise = Standardiser(self.samples, self.words)
        return Kernel.of_vectors(standardise.of_samples, standardise(asked))

    def candidate_scorer(self, asked: Sequence[str]) -> CandidateScorer:
        """A candidate scores the mean Delta of her texts, with the sign turned."""
        if self.measure == "burrows":
            standardise = Standardiser(self.samples, self.words)
            apart = distances(standardise(asked), standardise.of_samples, self.measure)
            return lambda known, rows: -apart[rows][:, known].mean(axis=2)[None]
        kernel = self.kernel(asked)

        def scores(known: Rows, rows: Rows) -> Matrix:
            _, cosines = kernel.cosines(known.ravel(), rows)
            return np.asarray(cosines.reshape(1, len(rows), *known.shape).mean(axis=3) - 1)

        return scores


def comparer(samples: Samples, settings: Settings) -> Delta:
    return Delta(samples, settings)


def fit(data: TrainingData, settings: Settings, hardware: Hardware) -> Fitted:
    summary = "A pair scores its Delta, standardised against other writers."
    return fitted(data, partial(comparer, settings=settings), summary)


def load(folder: Path, settings: Settings, hardware: Hardware) -> WithReference:
    return loaded(folder, partial(comparer, settings=settings))
