"""Distinctiveness of the paper's number of test authors, against the bare matrix product."""

import argparse

import numpy as np

from idiolect.evaluation.geometry import distinctiveness
from measure import CORES, apart, require, timed

THRESHOLD, ROWS_A_BLOCK = 0.05, 1024


def unit_vectors(authors: int) -> np.ndarray:
    vectors = np.random.default_rng(0).standard_normal((authors, 768), np.float32)
    return np.divide(vectors, np.linalg.norm(vectors, axis=1, keepdims=True), out=vectors)


def product(authors: int) -> tuple[float, float]:
    """The first author's score, and the time of multiplying alone."""
    vectors, block = unit_vectors(authors), np.empty((ROWS_A_BLOCK, authors), np.float32)

    def multiply() -> None:
        for rows in np.split(vectors, range(ROWS_A_BLOCK, authors, ROWS_A_BLOCK)):
            np.matmul(rows, vectors.T, out=block[: len(rows)])

    return 1 - (vectors[1:] @ vectors[0] > THRESHOLD).sum() / authors, timed(multiply)[1]


def ours(authors: int) -> tuple[np.ndarray, float]:
    return timed(distinctiveness, unit_vectors(authors), THRESHOLD)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--authors", type=int, default=64_248)
    count = parser.parse_args().authors
    (expected, baseline), _ = apart(product, count)
    (scores, seconds), memory = apart(ours, count)
    require(abs(scores[0] - expected) < 2 / count, "a score")
    print(
        f"{count:,} simulated authors, 768 dimensions, {CORES} cores\n"
        f"matrix product: {baseline:.1f} s\nours: {seconds:.1f} s, {memory:.2f} GB\n"
        f"ratio: {seconds / baseline:.2f}"
    )
