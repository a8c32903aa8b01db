"""A linear support vector machine on word and character n-grams, in its least-squares form."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TypedDict

import numpy as np

from idiolect.config.schema import Amount
from idiolect.methods.base import Fitted, Hardware, Method
from idiolect.methods.comparing import (
    UNUSED,
    CandidateScorer,
    PairScorer,
    WithReference,
    fitted,
    loaded,
)
from idiolect.methods.kernels import DampedCosine, Matrix, Rows, Space, least_squares_svm
from idiolect.methods.terms import Sum, added
from idiolect.text.datasets import TrainingData
from idiolect.text.samples import Samples

# One text against hundreds needs a far softer margin than candidates with several each.
PAIR_RIDGE = 10


class Settings(TypedDict):
    cost: Amount


METHOD = Method(Settings, {"cost": 10.0}, needs_training=False)


class SupportVectors:
    def __init__(self, spaces: Sequence[Space], cost: float) -> None:
        self.spaces, self.cost = spaces, cost
        self.parts, self.ranking = {"svm": 1.0}, "an SVM on word and character n-grams"

    def pair_scorer(self, writers: Rows) -> PairScorer:
        """Each text is separated from the other writers' samples, and its partner is classified.

        That decision value is proportional to the two texts' product, once the directions in which
        the samples vary are damped. So all the pairs share one solution.
        """
        cohort = np.flatnonzero(writers != UNUSED)
        cosines = [
            DampedCosine(space, cohort, np.eye(len(cohort)), PAIR_RIDGE) for space in self.spaces
        ]
        return Sum(
            lambda texts, pairs: np.mean([of(texts, pairs) for of in cosines], axis=0)[:, None],
            lambda texts: [added(of.terms(texts) / len(cosines) for of in cosines)],
        )

    def candidate_scorer(self, asked: Sequence[str], unused: Sequence[int] = ()) -> CandidateScorer:
        kernels = [space.kernel(asked) for space in self.spaces]

        def scores(known: Rows, rows: Rows) -> Matrix:
            among, across = zip(
                *(kernel.cosines(known.ravel(), rows) for kernel in kernels), strict=True
            )
            means = np.mean(among, axis=0), np.mean(across, axis=0)
            return least_squares_svm(*means, len(known), self.cost)

        return scores


def comparer(samples: Samples, settings: Settings) -> SupportVectors:
    return SupportVectors([Space(samples, "words"), Space(samples, "characters")], settings["cost"])


def fit(data: TrainingData, settings: Settings, hardware: Hardware) -> Fitted:
    summary = (
        "A pair scores how an SVM, trained on one text against other writers, classifies the other."
    )
    return fitted(data, partial(comparer, settings=settings), summary)


def load(folder: Path, settings: Settings, hardware: Hardware) -> WithReference:
    return loaded(folder, partial(comparer, settings=settings))
