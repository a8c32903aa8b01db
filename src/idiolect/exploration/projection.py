"""The map: the samples on two axes, and how much each feature has to do with each axis."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from idiolect.exploration.features import Frequencies

Matrix = NDArray[np.float64]


@dataclass(frozen=True)
class Projection:
    places: Matrix  # a row for each sample
    loadings: Matrix  # a row for each feature
    explained: list[float] | None  # each principal component's share of the variance


def principal_components(rows: Matrix) -> Projection:
    """Questioned texts set the axes too: projected afterwards, they would shrink to the centre."""
    centred = np.pad(rows - rows.mean(axis=0), [(0, 0), (0, 1)])  # two axes, even for one word
    _, spread, axes = randomized_svd(centred, 2, n_iter=20, random_state=0)
    explained = spread**2 / (np.sum(centred**2) or 1)
    return Projection(centred @ axes.T, axes.T[:-1], explained.tolist())


def classical_scaling(apart: Matrix, rows: Matrix) -> Projection:
    """As R's `cmdscale`. The axes are no sums of features, so a loading is a correlation."""
    squares, count = apart**2, len(apart)
    means = squares.mean(axis=0)
    products = (means + means[:, None] - squares - means.mean()) / 2
    values, vectors = eigh(products, subset_by_index=(count - 2, count - 1))
    places = (vectors * np.sqrt(values.clip(min=0)))[:, ::-1]
    # An axis could point either way, so each is turned towards its farthest sample.
    places = places * np.sign(places[np.abs(places).argmax(axis=0), [0, 1]])
    features, axes = (normalize(part - part.mean(axis=0), axis=0) for part in (rows, places))
    return Projection(places, features.T @ axes, None)


def projected(table: Frequencies, apart: Matrix, kind: str) -> Projection:
    if kind == "mds":
        return classical_scaling(apart, table.z_scores)
    if kind == "pca-covariance":
        return principal_components(100 * table.relative)
    # Between z-scores of unit length, distances follow cosine Delta.
    return principal_components(normalize(table.z_scores) if kind == "pca-unit" else table.z_scores)
