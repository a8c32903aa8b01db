"""The distances between samples, defined as in the R package stylo."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from idiolect.exploration.features import Frequencies
from idiolect.methods import delta

DISTANCES = {
    "cosine": "cosine Delta",
    "burrows": "Burrows's Delta",
    "eder": "Eder's Delta",
    "minmax": "min-max distance",
}


def distances(
    table: Frequencies, distance: str, rows: NDArray[np.int64] | slice = slice(None)
) -> NDArray[np.float64]:
    """From each of `rows` to every sample."""
    if distance == "minmax":
        # One less the sum of the minima over the sum of the maxima. Both sums follow from the
        # totals and the Manhattan distance, for which SciPy has a fast loop.
        apart = cdist(table.relative[rows], table.relative, "cityblock")
        totals = table.relative.sum(axis=1)
        return np.asarray(2 * apart / (totals[rows, None] + totals + apart).clip(min=1e-300))
    z, count = table.z_scores, len(table.features)
    if distance == "eder":
        weighted = z * (count + 1 - np.arange(count)) / count  # the commonest weighs most
        return np.asarray(cdist(weighted[rows], weighted, "cityblock"))
    return delta.distances(z[rows], z, distance).astype(np.float64).clip(min=0)
