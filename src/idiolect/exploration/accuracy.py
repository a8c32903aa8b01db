"""Delta's accuracy against the number of words, and which authors are mistaken for which."""

import numpy as np
import pandas as pd

from idiolect.exploration.distances import distances
from idiolect.exploration.documents import evenly
from idiolect.exploration.features import Frequencies

WORD_COUNTS = (10, 20, 50, 100, 200, 500, 1000, 2000)
MOST_TESTED = 300  # each is compared with every document, word by word


def accuracy_by_words(table: Frequencies, known: pd.DataFrame, distance: str) -> pd.DataFrame:
    """How often the nearest sample of another document is by the same author.

    `known` has the `author` and the `document` of the table's first rows.
    """
    able = np.flatnonzero(known.groupby("author")["document"].transform("nunique") > 1)
    authors, documents = known["author"].factorize()[0], known["document"].to_numpy()
    tested, rows = able[evenly(len(able), MOST_TESTED)], []
    for words in sorted({min(count, len(table.features)) for count in WORD_COUNTS if len(tested)}):
        for measure in dict.fromkeys(["cosine", "burrows", distance]):
            apart = distances(table.first(words), measure, tested)[:, : len(known)]
            apart[documents[tested, None] == documents] = np.inf
            correct = int(np.sum(authors[apart.argmin(axis=1)] == authors[tested]))
            rows.append((measure, words, correct, len(tested), correct / len(tested)))
    return pd.DataFrame(rows, columns=["measure", "words", "correct", "total", "accuracy"])


def confusion(documents: pd.DataFrame) -> pd.DataFrame:
    """The confusion matrix without its empty cells, which for 400 authors are nearly all."""
    return documents.value_counts(["author", "predicted"], sort=False).reset_index(name="documents")
