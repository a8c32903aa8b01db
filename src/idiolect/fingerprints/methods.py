"""A way to make fingerprints, and those that need no fitting: TF-IDF, mean embeddings, and both."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize

from idiolect.corpus.unsupported import require_supported, write_unsupported
from idiolect.definitions import imported
from idiolect.errors import Unsupported
from idiolect.evaluation.rows import notes
from idiolect.fingerprints.documents import Documents, Writing
from idiolect.fingerprints.terms import Splitter, count_terms, words, words_as_typed
from idiolect.fingerprints.vectors import Fingerprints, write_fingerprints
from idiolect.methods.folder import read_description
from idiolect.seeds import derive_seed

QUICK_WORDS = 20_000_000  # over all epochs: under a minute of one core for paragraph vectors


@dataclass(frozen=True)
class Method:
    function: str  # the import path of one that takes the documents and this
    seed: int
    settings: dict[str, int] | None = None  # of a method that fits its vectors to the corpus
    name: str | None = None
    embeddings: Path | None = None  # of each text, for a method that uses an encoder
    note: str = ""
    seeds: int = 1  # of a quick fit

    def __call__(self, documents: Documents) -> Fingerprints:
        prints: Fingerprints = imported(self.function)(documents, self)
        return prints

    def with_seeds(self, documents: Documents) -> list[Method]:
        """This method and, if fitting it to the documents takes seconds, its further seeds."""
        quick = self.settings and self.settings["epochs"] * documents.words.sum() <= QUICK_WORDS
        further = range(2, self.seeds + 1) if quick else ()
        return [self, *(replace(self, seed=derive_seed(self.seed, number)) for number in further)]

    @property
    def dimension(self) -> int | None:
        return self.settings["dimension"] if self.settings else None

    def with_dimension(self, dimension: int | None) -> Method:
        if not self.settings or not dimension:
            return self
        return replace(self, settings=self.settings | {"dimension": dimension})


def given_method(planned: dict[str, Any], encoder: Sequence[Path]) -> Method:
    """`encoder` is empty, or a model's folder and its embeddings of the texts."""
    if not encoder:
        several = planned["settings"] and planned["settings"]["workers"] > 1
        return Method(**planned, note="several workers: not repeatable" if several else "")
    folder, embeddings = encoder
    shrunken = read_description(folder).facts.get("shrunken")
    note = notes(f"encoder: {folder.name}", shrunken and f"shrunken: {shrunken}")
    return Method(**planned, embeddings=embeddings, note=note)


def fingerprint_authors(
    texts: Path, authors: Path, encoder: Sequence[Path], method: dict[str, Any], output: Path
) -> None:
    writing, given = Writing(texts, authors), given_method(method, encoder)
    try:
        prints = given(writing.whole())
    except Unsupported as reason:
        write_unsupported(output, reason)
    else:
        write_fingerprints(prints, writing.authors["author"].tolist(), given.note, output)


def tfidf(documents: Documents, split: Splitter) -> sparse.csr_array:
    """(1 + log count) times log((n + 1) / the documents that have the term), at unit length."""
    counts, _ = count_terms(documents, split)
    rarity = np.log((len(documents) + 1) / counts.count_nonzero(axis=0), dtype=np.float32)
    counts.data = (1 + np.log(counts.data)) * rarity[counts.indices]
    return normalize(counts, copy=False)


def tfidf_fingerprints(documents: Documents, method: Method) -> Fingerprints:
    return Fingerprints(terms=tfidf(documents, words))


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


def mean_fingerprints(documents: Documents, method: Method) -> Fingerprints:
    return Fingerprints(mean_embeddings(documents, method))


def half_whitened(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """An encoder stresses what one text shows; in many texts, fainter habits show as well."""
    directions, spreads, axes = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    return np.asarray(normalize(directions * np.sqrt(spreads) @ axes))


def fused_fingerprints(documents: Documents, method: Method) -> Fingerprints:
    vectors = half_whitened(mean_embeddings(documents, method))
    return Fingerprints(vectors, tfidf(documents, words_as_typed))
