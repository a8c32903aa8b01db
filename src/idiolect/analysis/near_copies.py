"""Groups of texts that are nearly the same, found by MinHash in time linear in the corpus."""

from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

HASHES, SHINGLE_WORDS = 48, 3
LEAST_OVERLAP = 0.5  # the share of two texts' shingles that both have


def _signatures(texts: pl.Series) -> NDArray[np.uint32]:
    words = texts.str.to_lowercase().str.extract_all(r"\w+|^\W+$")
    lengths = words.list.len().to_numpy().astype(np.int64)
    hashes, ends = words.explode(empty_as_null=False).hash().to_numpy(), np.cumsum(lengths)
    room, shingles = np.repeat(ends, lengths) - np.arange(len(hashes)), hashes.copy()
    for step in range(1, SHINGLE_WORDS):
        shingles = shingles * np.uint64(1_000_003) + np.roll(hashes, -step) * (room > step)
    factors = np.random.default_rng(0).integers(1 << 63, size=HASHES, dtype=np.uint64) * 2 + 1
    smallest = [np.minimum.reduceat(shingles * factor, ends - lengths) for factor in factors]
    return np.asarray(np.stack(smallest, axis=1) >> 16, np.uint32)


def near_copy_groups(batches: Iterable[pl.Series]) -> NDArray[np.int32]:
    """A number for each text, which its near copies share. No text may be empty."""
    signatures = np.concatenate([*map(_signatures, batches)])
    links = []
    for band in signatures.view(np.uint64).T:
        _, firsts, bucket = np.unique(band, return_index=True, return_inverse=True)
        later = np.flatnonzero(firsts[bucket] != np.arange(len(band)))
        first = firsts[bucket[later]]
        alike = (signatures[later] == signatures[first]).mean(axis=1) >= LEAST_OVERLAP
        links.append(np.stack([later[alike], first[alike]]))
    ends, size = np.hstack(links), len(signatures)
    graph = sparse.coo_array((np.ones(ends.shape[1], bool), tuple(ends)), (size, size))
    return np.asarray(connected_components(graph, directed=False)[1])
