"""Dendrograms, and the bootstrap consensus of several (Eder, 2017)."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

Cluster = frozenset[int]
LINKAGES = {
    "ward": "Ward's linkage (ward.D)",
    "ward.D": "Ward's linkage (ward.D)",
    "ward.D2": "Ward's linkage (ward.D2)",
    "average": "average linkage",
    "complete": "complete linkage",
    "single": "single linkage",
}


def clustered(apart: NDArray[np.float64], method: str) -> NDArray[np.float64]:
    """A tree in SciPy's form, with the joins and the heights that R's `hclust` gives.

    SciPy's Ward squares the distances, as R's ward.D2 does. R's ward.D takes them to be squares
    already, so it is SciPy's on their roots.
    """
    pairs = squareform(apart, checks=False)
    if method in ("ward", "ward.D"):
        tree = np.asarray(linkage(np.sqrt(pairs), "ward"))
        tree[:, 2] **= 2
        return tree
    return np.asarray(linkage(pairs, method.removesuffix(".D2")))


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
