"""The decision threshold of a model that has no margins to take one from."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import roc_curve


def equal_error_threshold(same_author: ArrayLike, scores: ArrayLike) -> float:
    """Midway between two scores, where false accepts and false rejects are closest in rate."""
    false_accepts, accepts, cuts = roc_curve(same_author, scores, drop_intermediate=False)
    # The first cut accepts nothing and the last everything: neither lies between two scores.
    imbalance = np.abs(false_accepts - (1 - accepts))[1:-1]
    if not imbalance.size:
        return float(cuts[-1])
    best = 1 + int(imbalance.argmin())
    return (float(cuts[best]) + float(cuts[best + 1])) / 2
