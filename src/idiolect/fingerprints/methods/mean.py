"""The mean of an encoder's embeddings of a document's texts."""

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import normalize

from idiolect.corpus.unsupported import require_supported
from idiolect.fingerprints.documents import Documents
from idiolect.fingerprints.method import Method
from idiolect.fingerprints.vectors import Fingerprints


def mean_embeddings(documents: Documents, method: Method) -> NDArray[np.float32]:
    assert method.embeddings is not None
    require_supported(method.embeddings)
    sums = None
    for tags, embeddings in documents.batches(method.embeddings):
        vectors = embeddings.flatten().to_numpy().reshape(len(tags), -1)
        if sums is None:
            sums = np.zeros((len(documents), vectors.shape[1]), np.float32)
        np.add.at(sums, tags, vectors.astype(np.float32))
    return np.asarray(normalize(sums))


def fingerprint(documents: Documents, method: Method) -> Fingerprints:
    return Fingerprints(mean_embeddings(documents, method))
