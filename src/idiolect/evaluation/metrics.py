"""Accuracy, F1 and AUC of scored pairs, with intervals bootstrapped over authors."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

METRICS = ("accuracy", "f1", "auc")


class WeightedMetrics:
    """scikit-learn's figures for any weighting of the pairs, with the scores sorted only once."""

    def __init__(
        self, same: NDArray[np.bool_], scores: NDArray[np.floating], threshold: float
    ) -> None:
        self.same = same
        levels, self.ranks = np.unique(scores, return_inverse=True)
        self.accepted = levels.astype(np.float64) > threshold

    def __call__(self, weights: NDArray[Any]) -> tuple[float, float, float]:
        positives = np.bincount(self.ranks, weights * self.same)
        negatives = np.bincount(self.ranks, weights * ~self.same)
        if not positives.any() or not negatives.any():
            return np.nan, np.nan, np.nan
        hits = positives[self.accepted].sum()
        errors = negatives[self.accepted].sum() + positives[~self.accepted].sum()
        outscored = np.cumsum(negatives) - negatives / 2  # a tie counts half
        return (
            1 - errors / weights.sum(),
            2 * hits / (2 * hits + errors),
            float(positives @ outscored) / (positives.sum() * negatives.sum()),
        )


def measure(scored: pd.DataFrame, threshold: float, samples: int, seed: int) -> dict[str, float]:
    """Each metric with its 95% percentile interval, as `auc`, `auc_low`, `auc_high` and so on.

    Authors are drawn with replacement. A same-author pair counts as often as its author was
    drawn, and a different-author pair as the product of its two authors' counts.
    """
    same = scored["same_author"].to_numpy()
    metrics = WeightedMetrics(same, scored["score"].to_numpy(), threshold)
    codes, authors = pd.factorize(pd.concat([scored["author_a"], scored["author_b"]]))
    a, b = np.split(codes, 2)
    random = np.random.default_rng(seed)
    resampled = []
    for _ in range(samples):
        drawn = np.bincount(
            random.integers(len(authors), size=len(authors)), minlength=len(authors)
        )
        resampled.append(metrics(drawn[a] * np.where(same, 1.0, drawn[b])))
    lows, highs = np.nanquantile(resampled, [0.025, 0.975], axis=0)
    result: dict[str, float] = {}
    for name, value, low, high in zip(METRICS, metrics(np.ones(len(a))), lows, highs, strict=True):
        result |= {name: float(value), f"{name}_low": float(low), f"{name}_high": float(high)}
    return result
