"""Macro-F1 over several trials, with an interval bootstrapped over authors."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

SAMPLES = 500


class Outcome(NamedTuple):
    """Of one trial, for each test text."""

    authors: NDArray[np.int64]
    truth: NDArray[np.int64]
    predicted: NDArray[np.int64]


def macro_f1(outcome: Outcome, author_weights: NDArray[Any]) -> float:
    """scikit-learn's figure, at a cost that a bootstrap can pay."""
    weights, (_, truth, predicted) = author_weights[outcome.authors], outcome
    size = 1 + int(max(truth.max(), predicted.max()))
    hits = np.bincount(truth, weights * (truth == predicted), size)
    totals = np.bincount(truth, weights, size) + np.bincount(predicted, weights, size)
    return float(np.mean(2 * hits[totals > 0] / totals[totals > 0]))


def mean_f1(outcomes: Sequence[Outcome], seed: int) -> dict[str, float]:
    """Exponential weights (the Bayesian bootstrap) leave no small group empty."""
    authors, random = 1 + max(own.authors.max() for own in outcomes), np.random.default_rng(seed)

    def mean(weights: NDArray[Any]) -> float:
        return float(np.mean([macro_f1(own, weights) for own in outcomes]))

    resampled = [mean(random.exponential(size=authors)) for _ in range(SAMPLES)]
    low, high = np.quantile(resampled, [0.025, 0.975]).tolist()
    return {"f1": mean(np.ones(authors)), "f1_low": low, "f1_high": high}
