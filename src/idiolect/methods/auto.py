"""Our best without training: the classical methods and three kinds of n-gram, combined.

For a pair, the parts' scores are weighed by cross-validation on the reference. Among candidates,
one SVM reads all the features, unless cross-validation on the known texts finds a better option.
"""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import cast

import numpy as np
from scipy.linalg import block_diag, helmert

from idiolect.methods import delta, impostors, lambdag, svm
from idiolect.methods.base import Fitted, Hardware, Method, NoSettings
from idiolect.methods.comparing import (
    UNUSED,
    CandidateScorer,
    Comparer,
    PairScorer,
    WithReference,
    fitted,
    loaded,
)
from idiolect.methods.kernels import DampedCosine, Matrix, Rows, Space, least_squares_svm
from idiolect.text.datasets import TrainingData
from idiolect.text.samples import Features, Samples

METHOD = Method(needs_training=False)
KINDS: tuple[Features, ...] = ("words", "characters", "masked")
PARTS = {
    "word n-grams": 3.0,
    "character n-grams": 1.0,
    "masked n-grams": 4.0,
    "delta": 0.5,
    "impostors": 0.5,
    "lambdag": 1.5,
}
# What each option's SVM reads: 0 to 2 are KINDS, 3 to 5 the same by rarity, and 6 Delta's words.
OPTIONS = {
    "an SVM on word, character and masked n-grams": [0, 1, 2],
    "an SVM on word, character and masked n-grams, weighted by rarity": [3, 4, 5],
    "an SVM on word and masked n-grams": [0, 2],
    "an SVM on word and character n-grams": [0, 1],
    "an SVM on masked n-grams and Delta's words": [2, 6],
}
SHORT_GRAMMAR: lambdag.Settings = {"order": 4, "references": 10}  # as good here, and far quicker
RIDGE = 1


def within_writers(writers: Rows) -> Matrix:
    """The directions in which one writer's samples differ, such as their topics, as weights."""
    _, counts = np.unique(writers, return_counts=True)
    contrasts = block_diag(*(helmert(count) for count in counts))
    return np.asarray(contrasts[:, np.argsort(np.argsort(writers, kind="stable"))])


class Auto:
    def __init__(self, samples: Samples) -> None:
        self.parts, self.options = PARTS, [*OPTIONS, "Cosine Delta"]
        self.space = cache(partial(Space, samples))
        self.delta = delta.comparer(samples, cast(delta.Settings, delta.METHOD.defaults))
        self.classical: list[Comparer] = [
            self.delta,
            impostors.comparer(samples, cast(impostors.Settings, impostors.METHOD.defaults)),
            lambdag.comparer(samples, SHORT_GRAMMAR),
        ]

    def pair_scorer(self, writers: Rows) -> PairScorer:
        cohort = np.flatnonzero(writers != UNUSED)
        topics = within_writers(writers[cohort])
        scorers: list[PairScorer] = [
            DampedCosine(self.space(kind), cohort, topics, RIDGE) for kind in KINDS
        ]
        scorers += [method.pair_scorer(writers) for method in self.classical]
        return lambda texts, pairs: np.column_stack([scores(texts, pairs) for scores in scorers])

    def candidate_scorer(self, asked: Sequence[str]) -> CandidateScorer:
        plain, by_rarity = zip(
            *(self.space(k).kernels(asked, rarity=True) for k in KINDS), strict=True
        )
        kernels = [*plain, *by_rarity, self.delta.among(asked)]

        def scores(known: Rows, rows: Rows) -> Matrix:
            among, across = zip(
                *(kernel.cosines(known.ravel(), rows) for kernel in kernels), strict=True
            )
            found = [
                least_squares_svm(
                    sum(among[n] for n in read) / len(read),
                    sum(across[n] for n in read) / len(read),
                    len(known),
                    svm.METHOD.defaults["cost"],
                )
                for read in OPTIONS.values()
            ]
            return np.stack([*found, across[-1].reshape(len(rows), *known.shape).mean(axis=2) - 1])

        return scores


def comparer(samples: Samples, settings: NoSettings) -> Auto:
    return Auto(samples)


def fit(data: TrainingData, settings: NoSettings, hardware: Hardware) -> Fitted:
    summary = "A pair scores a weighted sum of six comparisons that need no training."
    return fitted(data, partial(comparer, settings=settings), summary)


def load(folder: Path, settings: NoSettings, hardware: Hardware) -> WithReference:
    return loaded(folder, partial(comparer, settings=settings))
