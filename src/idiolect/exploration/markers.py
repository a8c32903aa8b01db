"""The words that an author uses more, or less, than the others in document after document."""

from collections.abc import Container, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import rankdata

MARKERS_EACH = 10
# This share of the pairs of documents has to agree, or one so many standard errors above half.
CLEAR_SHARE, CLEAR_ERRORS = 0.75, 3
COLUMNS = ["author", "use", "word", "auc", "per_1000_words", "others_per_1000_words"]


def marker_words(
    frequencies: NDArray[np.float64],
    words: Sequence[str],
    names: Container[str],
    authors: pd.Series,
) -> pd.DataFrame:
    """By Mann and Whitney's U, as the share of pairs of her and another's document (an AUC).

    Ranks give a book one vote however often it names its hero, where a keyness test would not.
    """
    ranks, roots = rankdata(frequencies, axis=0), np.sqrt(frequencies)
    totals, root_totals = frequencies.sum(axis=0), roots.sum(axis=0)
    holders, found = np.count_nonzero(frequencies, axis=0), []
    widespread = 2 * holders > len(authors)
    # A hero can return in a sequel. `I` has a capital too, but everybody uses it.
    recurring = widespread | (holders > 1) & [word not in names for word in words]
    for author, rows in authors.groupby(authors).indices.items():
        hers, others = len(rows), len(authors) - len(rows)
        auc = (ranks[rows].sum(axis=0) - hers * (hers + 1) / 2) / (hers * others)
        rate, root = frequencies[rows].mean(axis=0), roots[rows].mean(axis=0)
        other_rate = ((totals - hers * rate) / others).clip(min=0)
        gap = root - (root_totals - hers * root) / others  # it breaks ties
        # A single document cannot tell its author's words from those of its topic.
        fit = widespread if min(hers, others) == 1 else recurring
        error = np.sqrt((len(authors) + 1) / (12 * hers * others))
        clear = min(CLEAR_SHARE, 0.5 + CLEAR_ERRORS * error)
        for use, share, sign in ("more", auc, 1), ("less", 1 - auc, -1):
            order = np.lexsort((-sign * gap, -share))
            found += [
                (author, use, words[n], auc[n], 1000 * rate[n], 1000 * other_rate[n])
                for n in order[(fit & (share >= clear))[order]][:MARKERS_EACH]
            ]
    return pd.DataFrame(found, columns=COLUMNS)
