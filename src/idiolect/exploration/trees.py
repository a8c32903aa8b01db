"""Dendrograms of cosine Delta, and the bootstrap consensus of several (Eder, 2017)."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from idiolect.methods.delta import distances

Cluster = frozenset[int]


def ward(z_scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """SciPy's linkage. Ward's method needs Euclidean distances: those between unit vectors."""
    delta = squareform(distances(z_scores, z_scores, "cosine"), checks=False)
    return np.asarray(linkage(np.sqrt(2 * delta.clip(min=0)), "ward"))


def clusters(tree: NDArray[np.float64]) -> list[Cluster]:
    """The leaves under each of a linkage's joins."""
    found = [frozenset([leaf]) for leaf in range(len(tree) + 1)]
    for a, b in tree[:, :2].astype(int):
        found.append(found[a] | found[b])
    return found[len(tree) + 1 :]


def consensus(trees: Sequence[NDArray[np.float64]]) -> dict[Cluster, float]:
    """The clusters that most trees have, largest first, each with its share of the trees.

    Any two of them are in one tree together, so they nest or lie apart, and make a tree.
    """
    votes = Counter(cluster for tree in trees for cluster in clusters(tree))
    agreed = [cluster for cluster, count in votes.items() if 2 * count > len(trees)]
    return {cluster: votes[cluster] / len(trees) for cluster in sorted(agreed, key=len)[::-1]}
