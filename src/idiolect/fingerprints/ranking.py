"""Where an author's own document ranks among the candidates, and what many such ranks come to."""

import numpy as np
from numpy.typing import NDArray

from idiolect.evaluation.rows import Z_95, Row
from idiolect.fingerprints.similarity import Scores


def rank_of_own(scores: Scores, own: NDArray[np.bool_]) -> NDArray[np.int64]:
    """One more than the others' documents that reach the best own one: a tie is no match."""
    best = scores.max(axis=1, where=own, initial=-np.inf, keepdims=True)
    return np.asarray(1 + np.count_nonzero((scores >= best) & ~own, axis=1))


def wilson(share: float, size: int) -> tuple[float, float]:
    spread = Z_95**2 / size
    reach = np.sqrt(spread * share * (1 - share) + spread**2 / 4)
    low, high = (share + spread / 2 + np.array([-reach, reach])) / (1 + spread)
    return max(0.0, float(low)), min(1.0, float(high))


def accuracy(ranks: NDArray[np.int64], k: int, authors: int) -> Row:
    """Intervals count authors and not queries, since one author's queries are not independent."""
    row: Row = {}
    for name, worst in {"top_1": 1, "top_k": k}.items():
        share = float(np.mean(ranks <= worst))
        low, high = wilson(share, authors)
        row |= {name: share, f"{name}_low": low, f"{name}_high": high}
    return row | {"k": k, "mrr": float(np.mean(1 / ranks))}
