"""How far a mean over a few seeds may lie from the mean over all the seeds that could be drawn."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import stats

from idiolect.evaluation.rows import Row
from idiolect.seeds import derive_seed


def seed_errors(figures: ArrayLike, samples: int, seed: int) -> NDArray[Any]:
    """Draws of that error from Student's t, to add to a bootstrap's values. One seed gives zeros.

    `figures` has a row for each seed. The draws are linear in it, so those of two results with the
    same `seed` differ as the draws of their difference would, and they can be compared in pairs.
    """
    figures = np.asarray(figures, float)
    if (seeds := len(figures)) == 1:
        return np.zeros((samples, *figures.shape[1:]))
    random = np.random.default_rng(derive_seed(seed, "seeds"))
    weights = random.normal(size=(samples, seeds))
    weights /= np.sqrt(seeds * random.chisquare(seeds - 1, (samples, 1)))
    return np.asarray(weights @ (figures - figures.mean(axis=0)))


def mean_over_seeds(rows: list[Row], *names: str) -> Row:
    """The first row, with each named figure averaged over the rows, and its interval widened by
    the error of that mean."""
    if len(rows) == 1:
        return rows[0]
    pooled = rows[0] | {"seeds": len(rows)}
    for name in names:
        figures = [[row.get(name + end) for end in ("", "_low", "_high")] for row in rows]
        values, lows, highs = np.array(figures, float).T
        pooled[name] = mean = float(values.mean())
        if f"{name}_low" in pooled:
            between = stats.t.ppf(0.975, len(rows) - 1) * values.std(ddof=1) / len(rows) ** 0.5
            pooled[f"{name}_low"] = mean - float(np.hypot(mean - lows.mean(), between))
            pooled[f"{name}_high"] = mean + float(np.hypot(highs.mean() - mean, between))
    return pooled
