"""Delta's accuracy against the number of words, and what is taken for what."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from idiolect.exploration.documents import evenly
from idiolect.methods.delta import distances

WORD_COUNTS = (10, 20, 50, 100, 200, 500, 1000, 2000)
MEASURES = {"cosine": "cosine Delta", "burrows": "Burrows's Delta"}
MOST_TESTED = 300  # each is compared with every document, word by word


def accuracy_by_words(z_scores: NDArray[np.float64], authors: pd.Series) -> pd.DataFrame:
    """How often the nearest other document is by the same author, where there is one."""
    able, codes = np.flatnonzero(authors.duplicated(keep=False)), authors.factorize()[0]
    tested, rows = able[evenly(len(able), MOST_TESTED)], []
    for words in sorted({min(count, z_scores.shape[1]) for count in WORD_COUNTS if len(tested)}):
        for measure in MEASURES:
            apart = distances(z_scores[tested, :words], z_scores[:, :words], measure)
            apart[np.arange(len(tested)), tested] = np.inf
            correct = int(np.sum(codes[apart.argmin(axis=1)] == codes[tested]))
            rows.append((measure, words, correct, len(tested), correct / len(tested)))
    return pd.DataFrame(rows, columns=["measure", "words", "correct", "total", "accuracy"])


def confusion(documents: pd.DataFrame) -> pd.DataFrame:
    """The cells that are not empty: of 400 authors' matrix, nearly all are."""
    return documents.value_counts(["author", "predicted"], sort=False).reset_index(name="documents")
