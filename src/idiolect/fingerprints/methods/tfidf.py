"""The baseline: TF-IDF of lower-cased words."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from idiolect.fingerprints.documents import Documents
from idiolect.fingerprints.method import Method
from idiolect.fingerprints.terms import Splitter, count_terms, words
from idiolect.fingerprints.vectors import Fingerprints


def tfidf(documents: Documents, split: Splitter) -> sparse.csr_array:
    """(1 + log count) times log((n + 1) / the documents that have the term), at unit length."""
    counts, _ = count_terms(documents, split)
    rarity = np.log((len(documents) + 1) / counts.count_nonzero(axis=0), dtype=np.float32)
    counts.data = (1 + np.log(counts.data)) * rarity[counts.indices]
    return normalize(counts, copy=False)


def fingerprint(documents: Documents, method: Method) -> Fingerprints:
    return Fingerprints(terms=tfidf(documents, words))
