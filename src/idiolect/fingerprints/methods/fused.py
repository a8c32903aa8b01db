"""An encoder's mean embedding beside TF-IDF of the words and marks as they were typed."""

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import normalize

from idiolect.fingerprints.documents import Documents
from idiolect.fingerprints.method import Method
from idiolect.fingerprints.methods.mean import mean_embeddings
from idiolect.fingerprints.methods.tfidf import tfidf
from idiolect.fingerprints.terms import words_as_typed
from idiolect.fingerprints.vectors import Fingerprints


def half_whitened(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """An encoder stresses what one text shows; in many texts, fainter habits show as well."""
    directions, spreads, axes = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    return np.asarray(normalize(directions * np.sqrt(spreads) @ axes))


def fingerprint(documents: Documents, method: Method) -> Fingerprints:
    vectors = half_whitened(mean_embeddings(documents, method))
    return Fingerprints(vectors, tfidf(documents, words_as_typed))
