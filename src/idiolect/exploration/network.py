"""The bootstrap consensus network (Eder, 2017), as the tables that Gephi imports."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

NEIGHBOURS = 3


def votes(apart: NDArray[np.float64]) -> NDArray[np.int32]:
    """Each sample gives 3 to its nearest neighbour, 2 to the next and 1 to the third."""
    left, rows = apart.copy(), np.arange(len(apart))
    given = np.zeros(apart.shape, np.int32)
    np.fill_diagonal(left, np.inf)
    for rank in range(min(NEIGHBOURS, len(apart) - 1)):
        nearest = left.argmin(axis=1)
        given[rows, nearest], left[rows, nearest] = NEIGHBOURS - rank, np.inf
    return given


def network(points: pd.DataFrame, given: NDArray[np.int32]) -> dict[str, pd.DataFrame]:
    """An edge weighs the votes that its two ends gave each other."""
    weights, labels = np.triu(given + given.T), points["label"].to_numpy()
    a, b = weights.nonzero()
    edges = {"Source": labels[a], "Target": labels[b], "Weight": weights[a, b]}
    nodes = points[["label", "label", "author", "group"]]
    return {
        "edges": pd.DataFrame(edges).assign(Type="Undirected"),
        "nodes": nodes.set_axis(["Id", "Label", "author", "group"], axis=1),
    }
