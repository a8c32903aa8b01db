"""The distinct texts behind a table of pairs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect.corpus.schema import read_texts

PAIRS_PER_CHUNK = 16_384


@dataclass(frozen=True)
class PairedTexts:
    texts: list[str]
    rows: NDArray[np.int64]  # for each pair, the two positions in `texts`


def paired_texts(pairs: pd.DataFrame, corpus: Path) -> PairedTexts:
    distinct, rows = np.unique(pairs[["a", "b"]].to_numpy(), return_inverse=True)
    ids = distinct.tolist()
    texts = read_texts(corpus, ids)
    return PairedTexts([texts[id_] for id_ in ids], rows.reshape(-1, 2))


def row_products(vectors: Any, pairs: NDArray[np.int64]) -> NDArray[np.float32]:
    """The dot product of each pair of rows, dense or sparse."""
    chunks = np.split(pairs, range(PAIRS_PER_CHUNK, len(pairs), PAIRS_PER_CHUNK))
    return np.concatenate([(vectors[c[:, 0]] * vectors[c[:, 1]]).sum(axis=1) for c in chunks])
