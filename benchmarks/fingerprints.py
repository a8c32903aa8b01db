"""The memory of retrieval and of the backbone, against the dense matrix that neither holds."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from idiolect.experiments.influence import trace_influence
from idiolect.experiments.split_half import partner_ranks
from idiolect.fingerprints.vectors import Fingerprints, read_fingerprints, write_fingerprints
from measure import CONFIG, apart, require, timed

VOCABULARY, WORDS_A_DOCUMENT = 200_000, 2000


def write_simulated(folder: Path, count: int, fused: bool) -> None:
    """Rows 2i and 2i + 1 are alike. The fused kind has about 1,100 of Zipf's terms a row."""
    random, width = np.random.default_rng(0), 256 if fused else 100
    vectors = random.normal(size=(count // 2, width)).repeat(2, axis=0)
    vectors = normalize(vectors + random.normal(size=vectors.shape) / 2).astype(np.float32)
    terms = None
    if fused:
        ids = np.exp(random.random(count * WORDS_A_DOCUMENT) * np.log(VOCABULARY)).astype(np.int32)
        starts = np.arange(0, len(ids) + 1, WORDS_A_DOCUMENT, np.int32)
        terms = sparse.csr_array((np.ones(len(ids), np.float32), ids, starts))
        terms.sum_duplicates()
        terms.data = np.log(1 + terms.indices, dtype=np.float32)
        terms = normalize(terms)
    names = list(map(str, range(count)))
    write_fingerprints(Fingerprints(vectors, terms), names, "", folder / "prints")
    pd.DataFrame({"number": range(count), "author": names, "texts": 1}).to_parquet(folder / "names")


def retrieve(folder: Path) -> float:
    return float(np.mean(partner_ranks(read_fingerprints(folder / "prints")) == 1))


def trace(folder: Path) -> int:
    paths = folder / "prints", folder / "names", folder / "backbone"
    return trace_influence(*paths, CONFIG["influence"], False)["influence"][0]["backbone_edges"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fingerprints", type=int, default=40_000)
    count = parser.parse_args().fingerprints // 2 * 2
    print(
        f"{count:,} simulated fingerprints; a dense matrix would take {4 * count**2 / 1e9:.1f} GB"
    )
    for kind in ("pv-dm", "fused"):
        with TemporaryDirectory() as name:
            apart(write_simulated, Path(name), count, kind == "fused")
            (top_1, seconds), memory = apart(timed, retrieve, Path(name))
            require(top_1 > 0.9, "the planted partners")
            print(f"{kind}, retrieval: {memory:.2f} GB, {seconds:.0f} s", flush=True)
            (edges, seconds), memory = apart(timed, trace, Path(name))
            print(f"{kind}, backbone of {edges:,} edges: {memory:.2f} GB, {seconds:.0f} s")
