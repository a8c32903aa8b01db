"""The linear map that spreads authors apart and draws each one's texts together, in closed form.

It is Fisher's discriminant, shrunk towards the identity, with each direction weighted by the root
of how well it separates. It stands in for many epochs of training a linear head.
"""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize

from idiolect.errors import Unsupported
from idiolect.progress import progress
from idiolect.text.datasets import LabelledPairs, row_products

log = logging.getLogger(__name__)

SHRINKAGES = (0.3, 1, 3, 10)  # in units of the mean variance within an author
TEXTS_PER_SUM, DEV_PAIRS = 4096, 10_000
Matrix = NDArray[np.float32]


@dataclass(frozen=True)
class Scatter:
    """Of features that `(x - centre) * scale` has brought to a variance of 1 in each group."""

    centre: Matrix
    scale: Matrix
    within: Matrix
    between_root: Matrix  # its `R.T @ R` is the scatter between authors; few authors give few rows


def measure_scatter(
    features: Callable[[NDArray[np.int64]], Matrix],
    authors: NDArray[np.int64],
    groups: Sequence[int],
) -> Scatter:
    """`features` gives those of some texts, by position; `groups` counts each kind's columns."""
    codes = np.unique(authors, return_inverse=True)[1]
    counts, size = np.bincount(codes), sum(groups)
    if len(counts) == len(codes):
        raise Unsupported("no training author has two texts")
    sums, products = np.zeros((len(counts), size), np.float32), np.zeros((size, size))
    origin = np.zeros(size, np.float32)  # near the mean, or rounding would swamp the variances
    with progress("Measuring", "texts", len(codes)) as counter:
        for start in range(0, len(codes), TEXTS_PER_SUM):
            rows = np.arange(start, min(start + TEXTS_PER_SUM, len(codes)))
            values = features(rows)
            origin = origin if start else values.mean(axis=0)
            values = values - origin
            products += values.T @ values
            present, places = np.unique(codes[rows], return_inverse=True)
            ones = np.ones(len(rows), np.float32)
            sums[present] += sparse.csr_array((ones, (places, rows - start))) @ values
            counter.update(len(rows))
    mean, means = sums.sum(axis=0) / len(codes), sums / counts[:, None].astype(np.float32)
    within = (products - sums.T @ means) / (len(codes) - len(counts))
    between_root = linalg.qr((means - mean) / len(counts) ** 0.5, mode="r")[0][:size]
    variances = np.split(products.diagonal() / len(codes) - mean**2, np.cumsum(groups)[:-1])
    scale = np.repeat([max(group.sum(), 1e-12) ** -0.5 for group in variances], groups)
    parts = origin + mean, scale, within * np.outer(scale, scale), between_root * scale
    return Scatter(*(part.astype(np.float32) for part in parts))


def discriminant(scatter: Scatter, width: int, shrinkage: float) -> Matrix:
    """The map's matrix, with a row for each feature and `width` columns, the best first.

    The eigenproblem is solved among the rows of `between_root`, and not among the features: with
    a hundred authors that is a small one.
    """
    size, rank = len(scatter.within), len(scatter.between_root)
    ridge = shrinkage * max(float(scatter.within.trace()) / size, 1e-6)
    noise_root = linalg.cholesky(scatter.within + ridge * np.eye(size, dtype=np.float32))
    whitened = linalg.solve_triangular(noise_root, scatter.between_root.T, trans="T")
    best = [max(0, rank - width), rank - 1]
    _, mixtures = linalg.eigh(whitened.T @ whitened, subset_by_index=best)
    # Each of these already has the length of its eigenvalue's root, which is its weight.
    weighted = linalg.solve_triangular(noise_root, whitened @ mixtures[:, ::-1])
    return np.pad(weighted, [(0, 0), (0, width - weighted.shape[1])])


def best_discriminant(
    scatter: Scatter, width: int, dev: LabelledPairs, dev_features: Matrix
) -> tuple[Matrix, dict[str, float]]:
    """The one whose shrinkage does best on the development pairs, and the facts of that choice."""
    standardised, tried = (dev_features - scatter.centre) * scatter.scale, []
    for shrinkage in SHRINKAGES:
        projection = discriminant(scatter, width, shrinkage)
        scores = row_products(normalize(standardised @ projection), dev.rows)
        auc = float(roc_auc_score(dev.same_author, scores))
        log.info("Discriminant with shrinkage %g: development AUC %.3f", shrinkage, auc)
        tried.append((projection, {"shrinkage": shrinkage, "discriminant_dev_auc": auc}))
    return max(tried, key=lambda result: result[1]["discriminant_dev_auc"])
