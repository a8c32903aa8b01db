"""What the methods that need no training share. Each compares texts in the light of samples: the
candidates' known texts, or other writers' from a reference. Its module also defines

    def comparer(samples: Samples, settings) -> Comparer
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import scipy
from numpy.typing import NDArray

from idiolect.methods.base import Fitted
from idiolect.text.datasets import LabelledPairs, TextPairs, TrainingData
from idiolect.text.samples import Samples, scrambled

Scores = NDArray[Any]
Rows = NDArray[np.intp]
# Given texts and pairs of their positions: a row for each pair, and a column for each part.
PairScorer = Callable[[Sequence[str], NDArray[np.int64]], Scores]
# Given a row of samples for each candidate, and some of the asked texts: a row for each of those
# texts and a column for each candidate.
CandidateScorer = Callable[[Rows, Rows], Scores]
UNUSED = -1  # in place of a sample's writer
PAIRS_AT_ONCE = 512
MOST_WRITERS, TEXTS_EACH, TRIALS, FOLDS = 200, 4, 3000, 3  # of a row of Table 1
WEIGHT_SPREAD = 0.35  # how far a part's weight is expected to lie from its default


class Ranker(Protocol):
    @property
    def ranking(self) -> str:
        """How it ranks candidates, in a few words."""

    def candidate_scorer(self, asked: Sequence[str], unused: Sequence[int] = ()) -> CandidateScorer:
        """The `unused` samples will be in no draw, and must not favour or harm an asked text."""


class Comparer(Ranker, Protocol):
    """Higher scores speak for one author."""

    @property
    def parts(self) -> Mapping[str, float]:
        """Of a pair's score, with their default weights."""

    def pair_scorer(self, writers: Rows) -> PairScorer:
        """`writers` has a number for the writer of each sample, or UNUSED."""


@dataclass(frozen=True)
class Untrained:
    """It stands where a loaded model does, until there are samples to compare with."""

    name: str
    comparer: Callable[[Samples], Comparer]


def pair_scores(scorer: PairScorer, texts: Sequence[str], pairs: NDArray[np.int64]) -> Scores:
    """In rounds, so that the memory does not grow with the pairs."""
    found = []
    for chunk in np.split(pairs, range(PAIRS_AT_ONCE, len(pairs), PAIRS_AT_ONCE)):
        used, places = np.unique(chunk, return_inverse=True)
        found.append(scorer([texts[row] for row in used], places.reshape(-1, 2)))
    return np.concatenate(found).astype(np.float64)


def fusion_weights(
    scores: Scores, same: NDArray[np.bool_], default: Scores, evidence: int
) -> Scores:
    """Of the parts' scores, by a logistic regression that is drawn to the default weights.

    None is negative. The trials count as `evidence` observations of each kind.
    """
    spreads = scores.std(axis=0) + 1e-9
    if len(default) == 1 or len(set(same)) < 2:
        return np.asarray(default / spreads)
    standard = (scores - scores.mean(axis=0)) / spreads
    shares, signs = evidence / np.where(same, same.sum(), (~same).sum()), np.where(same, 1, -1)

    def cost(values: Scores) -> tuple[float, Scores]:
        weights, offset = values[:-1], values[-1]
        margins = signs * (standard @ weights + offset)
        pulls = -shares * signs * scipy.special.expit(-margins)
        # Only the proportions are drawn to the default, and not the steepness.
        apart = (weights - weights.sum() * default) / WEIGHT_SPREAD
        penalty = (apart - apart @ default) / WEIGHT_SPREAD
        total = shares @ np.logaddexp(0, -margins) + apart @ apart / 2 + values @ values / 50
        return total, np.r_[pulls @ standard + penalty, pulls.sum()] + values / 25

    bounds = [*[(0, None)] * len(default), (None, None)]
    weights = scipy.optimize.minimize(cost, np.r_[default, 0], jac=True, bounds=bounds).x[:-1]
    return np.asarray((weights / weights.sum() if weights.any() else default) / spreads)


def default_weights(comparer: Comparer) -> Scores:
    weights = np.array([*comparer.parts.values()], float)
    return np.asarray(weights / weights.sum())


class WithReference:
    """A row of Table 1: some of the training authors are its reference."""

    reads_whole_sides = True

    def __init__(self, samples: Samples, comparer: Comparer) -> None:
        self.samples, self.scorer = samples, comparer.pair_scorer(samples.arrays["writers"])

    def score(self, pairs: TextPairs) -> Scores:
        parts = pair_scores(self.scorer, pairs.texts, pairs.rows)
        return np.asarray(parts @ self.samples.arrays["weights"])

    def save(self, folder: Path) -> None:
        self.samples.save(folder)


def _weights_across_folds(comparer: Comparer, writers: Rows, trials: LabelledPairs) -> Scores:
    """No trial is scored with a sample by one of its authors."""
    folds, found, same = trials.authors[trials.rows] % FOLDS, [], []
    for fold in range(FOLDS):
        held_out = np.flatnonzero((folds == fold).all(axis=1))[: TRIALS // FOLDS]
        others = np.where(writers % FOLDS == fold, UNUSED, writers)
        if len(held_out) and len(set(others) - {UNUSED}) > 1:
            found.append(
                pair_scores(comparer.pair_scorer(others), trials.texts, trials.rows[held_out])
            )
            same.append(trials.same_author[held_out])
    if not found:
        return default_weights(comparer)
    labels = np.concatenate(same)
    evidence = min(int(np.sum(~labels)), len(set(trials.authors)))
    return fusion_weights(np.concatenate(found), labels, default_weights(comparer), evidence)


def fitted(data: TrainingData, comparing: Callable[[Samples], Comparer], summary: str) -> Fitted:
    random, authors = np.random.default_rng(data.seed), data.authors
    chosen = random.permutation(np.unique(authors))[:MOST_WRITERS]
    rows = np.concatenate([np.flatnonzero(authors == author)[:TEXTS_EACH] for author in chosen])
    # The model stores what it counts in these, from which their words could be read back.
    samples = Samples(scrambled([data.texts[row] for row in rows], authors[rows].tolist()))
    comparer = comparing(samples)
    weights = default_weights(comparer)
    if len(weights) > 1:
        weights = _weights_across_folds(comparer, authors[rows], data.train)
    samples.arrays |= {"writers": authors[rows], "weights": weights}
    model = WithReference(samples, comparer)
    model.score(data.train.take(np.arange(1)))  # what it counts for this is what is stored
    reference = f" Its reference is {len(rows):,} scrambled texts by {len(chosen)} authors."
    return Fitted(model, summary + reference, data.train.size() | {"train_authors": len(chosen)})


def loaded(folder: Path, comparing: Callable[[Samples], Comparer]) -> WithReference:
    samples = Samples.load(folder)
    return WithReference(samples, comparing(samples))
