"""Our best without training: the classical methods and three kinds of n-gram, combined.

For a pair, the parts' scores are weighed by cross-validation on the reference. Among candidates,
one SVM reads the same n-grams. Nothing is chosen by cross-validation on the known texts, which
stays within their topics.
"""

from collections.abc import Sequence
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import cast

import numpy as np
from scipy.linalg import block_diag, helmert

from idiolect.methods import delta, impostors, lambdag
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
from idiolect.methods.terms import Sum, terms_of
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
COST = 20
SHORT_GRAMMAR: lambdag.Settings = {"order": 4, "references": 10}  # as good here, and far quicker
RIDGE = 1


def within_writers(writers: Rows) -> Matrix:
    """The directions in which one writer's samples differ, such as their topics, as weights."""
    _, counts = np.unique(writers, return_counts=True)
    contrasts = block_diag(*(helmert(count) for count in counts))
    return np.asarray(contrasts[:, np.argsort(np.argsort(writers, kind="stable"))])


class Auto:
    def __init__(self, samples: Samples) -> None:
        self.parts = PARTS
        self.ranking = "an SVM on word, character and masked n-grams"
        self.space = cache(partial(Space, samples))
        self.flattened = lru_cache(2)(lambda unused: [Space(samples, k, unused) for k in KINDS])
        self.classical: list[Comparer] = [
            delta.comparer(samples, cast(delta.Settings, delta.METHOD.defaults)),
            impostors.comparer(samples, cast(impostors.Settings, impostors.METHOD.defaults)),
            lambdag.comparer(samples, SHORT_GRAMMAR),
        ]

    def pair_scorer(self, writers: Rows) -> PairScorer:
        cohort = np.flatnonzero(writers != UNUSED)
        topics = within_writers(writers[cohort])
        cosines = [DampedCosine(self.space(kind), cohort, topics, RIDGE) for kind in KINDS]
        classical = [method.pair_scorer(writers) for method in self.classical]
        scorers: list[PairScorer] = [*cosines, *classical]
        return Sum(
            lambda texts, pairs: np.column_stack([scores(texts, pairs) for scores in scorers]),
            lambda texts: [
                *(cosine.terms(texts) for cosine in cosines),
                *(terms for scorer in classical for terms in terms_of(scorer, texts)),
            ],
        )

    def candidate_scorer(self, asked: Sequence[str], unused: Sequence[int] = ()) -> CandidateScorer:
        kernels = [space.kernel(asked) for space in self.flattened(tuple(unused))]

        def scores(known: Rows, rows: Rows) -> Matrix:
            cosines = zip(*(kernel.cosines(known.ravel(), rows) for kernel in kernels), strict=True)
            among, across = (np.mean(found, axis=0) for found in cosines)
            return least_squares_svm(among, across, len(known), COST)

        return scores


def comparer(samples: Samples, settings: NoSettings) -> Auto:
    return Auto(samples)


def fit(data: TrainingData, settings: NoSettings, hardware: Hardware) -> Fitted:
    summary = "A pair scores a weighted sum of six comparisons that need no training."
    return fitted(data, partial(comparer, settings=settings), summary)


def load(folder: Path, settings: NoSettings, hardware: Hardware) -> WithReference:
    return loaded(folder, partial(comparer, settings=settings))
