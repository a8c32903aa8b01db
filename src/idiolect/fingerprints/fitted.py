"""Fingerprints that are fitted to the corpus: paragraph vectors, and GloVe."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from gensim.models.word2vec import MAX_WORDS_IN_BATCH
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize

from idiolect.errors import Unsupported
from idiolect.fingerprints.documents import Documents
from idiolect.fingerprints.methods import Method
from idiolect.fingerprints.terms import count_terms, paper_tokens
from idiolect.fingerprints.vectors import Fingerprints


@dataclass(frozen=True)
class TaggedTexts:
    """Read anew in each epoch. gensim ignores, unannounced, what follows a text's 10,000th word."""

    documents: Documents

    def __iter__(self) -> Iterator[TaggedDocument]:
        for tags, texts in self.documents.batches():
            for tag, tokens in zip(tags.tolist(), paper_tokens(texts).to_list(), strict=True):
                for start in range(0, len(tokens) or 1, MAX_WORDS_IN_BATCH):
                    yield TaggedDocument(tokens[start : start + MAX_WORDS_IN_BATCH], [tag])


def paragraph_fingerprints(documents: Documents, method: Method) -> Fingerprints:
    """With one tag a document: the paper's PV-DM, or PV-DBOW."""
    settings, texts = method.settings, TaggedTexts(documents)
    assert settings is not None
    logging.getLogger("gensim").setLevel(logging.ERROR)
    model = Doc2Vec(
        dm=int(method.name == "pv-dm"),
        vector_size=settings["dimension"],
        window=settings["window"],
        min_count=settings["min_count"],
        epochs=settings["epochs"],
        workers=settings["workers"],
        seed=method.seed % 2**31,
    )
    model.build_vocab(texts)
    if not len(model.wv):
        raise Unsupported(f"no word occurs {settings['min_count']} times")
    model.train(texts, total_examples=model.corpus_count, epochs=model.epochs)
    return Fingerprints(normalize(model.dv.vectors))


FULL_WEIGHT_AT, WEIGHT_POWER, WEIGHT_OF_ZERO = 10, 0.75, 0.05
LEARNING_RATE, STEPS_AN_EPOCH = 0.05, 5
MOST_WORDS, PRODUCTS_PER_BLOCK = 20_000, 1 << 23
Matrix = NDArray[np.float32]


def _products_at(counts: sparse.csr_array, rows: Matrix, columns: Matrix) -> Matrix:
    """`rows @ columns.T` where `counts` has an entry, in the order of its data."""
    step, found = max(1, PRODUCTS_PER_BLOCK // len(columns)), []
    for start in range(0, len(rows), step):
        places = counts[start : start + step].tocoo().coords
        found.append((rows[start : start + step] @ columns.T)[places])
    return np.concatenate(found)


def factorise(
    counts: sparse.csr_array, dimension: int, steps: int, seed: int
) -> tuple[Matrix, Matrix]:
    """By AdaGrad on the whole matrix. Each factor ends in its bias and a 1 for the other's."""
    targets = np.log1p(counts.data)
    weights = np.minimum(1, counts.data / FULL_WEIGHT_AT) ** WEIGHT_POWER
    rows, columns = (np.zeros((size, dimension + 2), np.float32) for size in counts.shape)
    columns[:, :-2] = np.random.default_rng(seed).normal(0, 0.01, (len(columns), dimension))
    rows[:, -1] = columns[:, -2] = 1
    errors = counts.copy()
    errors.data = weights - WEIGHT_OF_ZERO
    weight_of_word, errors.data = errors.sum(axis=0) + WEIGHT_OF_ZERO * len(rows), weights * targets
    columns[:, -1] = errors.sum(axis=0) / weight_of_word
    squares = [np.full_like(factor, 1e-8) for factor in (rows, columns)]
    for _ in range(steps):
        # As if every count were zero, which small products give, and then put right.
        products = _products_at(counts, rows, columns)
        errors.data = weights * (products - targets) - WEIGHT_OF_ZERO * products
        gradients = (
            errors @ columns + WEIGHT_OF_ZERO * rows @ (columns.T @ columns),
            errors.T @ rows + WEIGHT_OF_ZERO * columns @ (rows.T @ rows),
        )
        gradients[0][:, -1] = gradients[1][:, -2] = 0
        for factor, gradient, total in zip((rows, columns), gradients, squares, strict=True):
            total += gradient**2
            factor -= LEARNING_RATE * gradient / np.sqrt(total)
    return rows, columns


def glove_fingerprints(documents: Documents, method: Method) -> Fingerprints:
    """GloVe's weighted least squares on log counts, for documents by words.

    GloVe leaves out the counts that are zero. A word that an author never uses says much about
    her, so here the target is log(1 + count), and a zero keeps a small weight.
    """
    settings = method.settings
    assert settings is not None
    counts, _ = count_terms(documents, paper_tokens)
    totals = counts.sum(axis=0)
    commonest = np.argsort(-totals, kind="stable")[:MOST_WORDS]
    kept = np.sort(commonest[totals[commonest] >= settings["min_count"]])
    if not kept.size:
        raise Unsupported(f"no shared word occurs {settings['min_count']} times")
    steps = STEPS_AN_EPOCH * settings["epochs"]
    vectors = factorise(counts[:, kept], settings["dimension"], steps, method.seed)[0][:, :-2]
    return Fingerprints(normalize(vectors - vectors.mean(axis=0)))
