"""A pair's score as a sum of terms, one for each expression that its two texts use."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect.methods.comparing import PairScorer, Scores
from idiolect.text.expressions import Expressions
from idiolect.text.samples import Features, Samples

# The n-grams that neither text has, and a part that is no sum. No expression is written so.
IN_NEITHER, UNDIVIDED = "", "\t"
# By expression: its `term`, and its `prominence`, which is its share of how far the two texts
# stand out from other writers'. The terms add up to the score, and the prominences to 1.
Terms: TypeAlias = pd.DataFrame


@dataclass(frozen=True)
class Sum:
    """A scorer of pairs that can also divide each part of one pair's score into its terms."""

    scores: PairScorer
    terms: Callable[[Sequence[str]], list[Terms]]

    def __call__(self, texts: Sequence[str], pairs: NDArray[np.int64]) -> Scores:
        return self.scores(texts, pairs)


def added(terms: Iterable[Terms]) -> Terms:
    return pd.concat(terms).groupby(level=0).sum()


def terms_of(scorer: PairScorer, texts: Sequence[str]) -> list[Terms]:
    """Of the parts of two texts' score. A part that is no sum, such as a rank, stays whole."""
    if isinstance(scorer, Sum):
        return scorer.terms(texts)
    parts = scorer(texts, np.array([[0, 1]]))[0]
    return [pd.DataFrame({"term": [part], "prominence": 1.0}, [UNDIVIDED]) for part in parts]


def by_expression(
    samples: Samples, features: Features, texts: Sequence[str], terms: Scores, prominence: Scores
) -> Terms:
    """From a value for each slot. An n-gram's is shared among its occurrences in the two texts."""
    kept = samples.kept if features == "masked" else None
    found = pd.concat([Expressions(text, kept).of_ngrams(features) for text in texts])
    slots, prominence = found["slot"].to_numpy(), prominence / (prominence.sum() or 1)
    uses = np.bincount(slots)[slots]
    shared = found.assign(term=terms[slots] / uses, prominence=prominence[slots] / uses)
    summed = shared.groupby("expression")[["term", "prominence"]].sum()
    summed.loc[IN_NEITHER] = np.array([terms.sum(), 1]) - summed.sum().to_numpy()
    return summed
