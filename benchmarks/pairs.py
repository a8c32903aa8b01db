"""Pairs for as many authors as the paper has on Amazon, against a tenth of them."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from idiolect.corpus.pairs import read_text_index, sample_pairs, split_authors
from measure import CONFIG, apart, require, timed


def write_index(path: Path, authors: int) -> None:
    """Each author has 5 or more texts, 12 on average, in each of 2 of 29 domains."""
    random = np.random.default_rng(0)
    first = random.integers(29, size=authors)
    domains = np.stack([first, (first + random.integers(1, 29, authors)) % 29], axis=1).ravel()
    cells = np.repeat(np.arange(2 * authors), 4 + random.geometric(1 / 8, 2 * authors))
    names = {
        "author": cells // 2,
        "domain": domains[cells],
        "thread": np.arange(len(cells)) % 10**6,
    }
    columns = {name: pa.array(values).cast(pa.string()) for name, values in names.items()}
    columns |= {"text_id": np.arange(len(cells)), "document": pa.nulls(len(cells), pa.string())}
    pq.write_table(pa.table(columns), path)


def sample(path: Path) -> tuple[int, int]:
    texts = read_text_index(path)
    split_of = split_authors((text.author for text in texts), CONFIG["splits"], 0)
    return len(texts), len(sample_pairs(texts, split_of, CONFIG["pairs"], 0)[0])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--authors", type=int, default=128_945)
    most = parser.parse_args().authors
    for authors in (most // 10, most):
        with TemporaryDirectory() as name:
            write_index(Path(name, "index"), authors)
            ((texts, pairs), seconds), memory = apart(timed, sample, Path(name, "index"))
        require(pairs > 11 * authors, "the number of pairs")
        print(
            f"{authors:,} simulated authors, {texts:,} texts, {pairs:,} pairs: {seconds:.1f} s, "
            f"{seconds / authors * 1e6:.0f} µs an author, {memory:.2f} GB"
        )
