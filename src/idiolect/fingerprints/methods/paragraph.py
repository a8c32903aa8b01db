"""Paragraph vectors with one tag a document: the paper's PV-DM, or PV-DBOW."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from gensim.models.word2vec import MAX_WORDS_IN_BATCH
from sklearn.preprocessing import normalize

from idiolect.errors import Unsupported
from idiolect.fingerprints.documents import Documents
from idiolect.fingerprints.method import Method
from idiolect.fingerprints.terms import paper_tokens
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


def fingerprint(documents: Documents, method: Method) -> Fingerprints:
    settings, texts = method.settings, TaggedTexts(documents)
    assert settings is not None
    logging.getLogger("gensim").setLevel(logging.ERROR)
    model = Doc2Vec(
        dm=int(method.variant == "pv-dm"),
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
