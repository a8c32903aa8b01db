"""The distinct texts behind a table of pairs."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect.corpus.schema import read_texts


@dataclass(frozen=True)
class PairedTexts:
    texts: list[str]
    rows: NDArray[np.int64]  # for each pair, the two positions in `texts`


def paired_texts(pairs: pd.DataFrame, corpus: Path) -> PairedTexts:
    distinct, rows = np.unique(pairs[["a", "b"]].to_numpy(), return_inverse=True)
    ids = distinct.tolist()
    texts = read_texts(corpus, ids)
    return PairedTexts([texts[id_] for id_ in ids], rows.reshape(-1, 2))
